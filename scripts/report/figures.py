"""Draws charts with matplotlib, as PNG and PDF files."""

import ctypes
import multiprocessing
import os
import signal
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .content import FIGURE_FORMATS, Chart, Scale, View
from .scales import label_plainly, tick_log_axis
from .sheet import MUTED, SETTINGS, Captions, Panel, Sheet, label_width, shorten
from .wording import significant

LARGE_PANEL = Panel(6.4, 4.3)
MEDIUM_PANEL = Panel(4.2, 3.2)
SMALL_PANEL = Panel(3.0, 2.2)
BAR_PITCH = 0.18
HALF_BAR = 0.38
LABEL_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 1}
PR_SET_PDEATHSIG = 1


def draw_figures(charts: list[Chart]) -> dict[str, bytes]:
    """Returns each file's content by its name.

    A process draws a figure, the largest first. They are forked, so matplotlib is imported once.
    """
    jobs = [
        (replace(chart, views=views, figures={}), stem)
        for chart in charts
        for stem, views in chart.figures.items()
    ]
    jobs.sort(key=lambda job: -len(job[0].views))
    workers = max(1, min(len(jobs), len(os.sched_getaffinity(0))))
    forking = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, forking, _end_with_parent, (os.getpid(),)) as pool:
        drawings = [pool.submit(_render_figure, *job) for job in jobs]
        return {name: content for each in drawings for name, content in each.result().items()}


def _end_with_parent(parent: int) -> None:
    """A worker would otherwise wait for ever for a parent that was killed."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        signal.raise_signal(signal.SIGKILL)


@contextmanager
def drawing_style() -> Iterator[None]:
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box; the page has the name in full.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _render_figure(chart: Chart, stem: str) -> dict[str, bytes]:
    with drawing_style():
        sheet = draw(chart, chart.views)
        return {f"{stem}.{ending}": sheet.render(ending) for ending in FIGURE_FORMATS}


def draw(chart: Chart, views: list[View]) -> Sheet:
    """A panel for each view."""
    subtitles = [
        chart.subtitle,
        f"Collectors have a heap of {views[0].heap}." if views[0].heap else "",
        "Each program has scales of its own." if len(views) > 1 else "",
    ]
    captions = Captions(
        chart.title,
        " ".join(filter(None, subtitles)),
        chart.x.title,
        chart.y.title if chart.y else "",
        [*chart.notes, *chart.figure_notes],
    )
    titles = [view.program for view in views]
    sheet = Sheet(captions, titles, _panel(chart, views), _legend(chart, views))
    for axes, view in zip(sheet.panels, views, strict=True):
        if chart.y:
            _plot_curves(axes, chart, chart.y, view)
        else:
            _plot_bars(axes, chart, view)
    return sheet


def _panel(chart: Chart, views: list[View]) -> Panel:
    panel = LARGE_PANEL if len(views) == 1 else MEDIUM_PANEL if len(views) <= 4 else SMALL_PANEL
    if chart.y:
        return panel
    labels = list(views[0].bars)
    return Panel(panel.width - 0.6, max(1.0, BAR_PITCH * len(labels)), label_width(labels))


def _legend(chart: Chart, views: list[View]) -> dict[str, Artist]:
    if not chart.y:
        return {name: Patch(**look) for name, look in chart.looks.items()}
    return {
        name: Line2D([], [], **look)
        for name, look in chart.looks.items()
        if any(view.curves.get(name) for view in views)
    }


def _plot_curves(axes: Axes, chart: Chart, y: Scale, view: View) -> None:
    if not any(view.curves.values()):
        axes.text(0.5, 0.5, "no runs to show", ha="center", color=MUTED)
        axes.set(xticks=[], yticks=[])
        return
    if chart.x.is_log:
        axes.set_xscale("log")
    if y.is_log:
        axes.set_yscale("log")
    for name, look in chart.looks.items():
        marks = view.curves.get(name)
        if marks and marks[0].x is None:
            axes.axhline(marks[0].y, **look)
        elif marks:
            axes.plot([mark.x for mark in marks], [mark.y for mark in marks], **look)
        for mark in (mark for mark in marks or [] if mark.label):
            offset = (0, -14 if mark.is_label_below else 7)
            label = shorten(mark.label)
            axes.annotate(label, mark[:2], offset, textcoords="offset points", ha="center")
            axes.margins(0.12)
    if chart.level:
        axes.axhline(chart.level, color=MUTED, linewidth=0.8, zorder=1.8)
    # The origin joins the data, so that the far margin is a share of the whole axis.
    axes.update_datalim([(0, 0)], updatex=not chart.x.is_log, updatey=not y.is_log)
    axes.autoscale_view()
    if not chart.x.is_log and not chart.x.steps:
        axes.set_xlim(left=0)
    if not y.is_log:
        axes.set_ylim(bottom=0)
    _tick(axes.xaxis, chart.x)
    _tick(axes.yaxis, y)


def _tick(axis: Axis, scale: Scale) -> None:
    if scale.steps:
        axis.set_ticks(range(len(scale.steps)), scale.steps)
    elif scale.is_log:
        tick_log_axis(axis, scale.suffix)
    else:
        label_plainly(axis, scale.suffix)


def _plot_bars(axes: Axes, chart: Chart, view: View) -> None:
    boxes, colours, limit = [], [], view.bar_limit
    for row, bar in enumerate(view.bars.values()):
        if bar.remark:
            axes.text(0, row, f" {bar.remark}", va="center", size=8, color=MUTED)
        if sum(bar.parts) > limit:
            total = f"cut short: {significant(sum(bar.parts))}{chart.x.suffix}"
            axes.text(limit, row, total, ha="right", va="center", size=7, bbox=LABEL_BOX)
        low, high = row - HALF_BAR, row + HALF_BAR
        for end, part, look in zip(
            accumulate(bar.parts), bar.parts, chart.looks.values(), strict=False
        ):
            boxes.append([(end - part, low), (end, low), (end, high), (end - part, high)])
            colours.append(look["color"])
    axes.add_collection(PolyCollection(boxes, facecolors=colours, linewidths=0))
    axes.set_xlim(0, 1.03 * limit)
    axes.set_yticks(range(len(view.bars)), map(shorten, view.bars))
    axes.set_ylim(len(view.bars) - 0.4, -0.6)
    axes.grid(visible=False, axis="y")
    _tick(axes.xaxis, chart.x)
