"""Draws the report's figures."""

import warnings
from pathlib import Path

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from . import statistics, style
from .scales import label_plainly, tick_log_axis
from .sheet import MUTED, SETTINGS, Captions, Panel, Sheet, label_width, shorten
from .statistics import Points
from .style import Style
from .sweep import MEBIBYTE, Series, Setting, Sweep, Trace
from .wording import ORACLE_NOTE, counted, ideal_collector_note, scope

LARGE_PANEL = Panel(6.4, 4.3)
SMALL_PANEL = Panel(3.0, 2.2)
TIMES = "\N{MULTIPLICATION SIGN}"
ALLOCATOR_MARKER_SIZE = 7
MARKER_TURNS = 4
CYCLE_PARTS = {
    "program: instructions": style.BLUE,
    "program: cache and TLB misses": style.SKY,
    "manager: outside pauses": style.ORANGE,
    "manager: in pauses": style.VERMILION,
}


def draw_figures(sweep: Sweep, folder: Path) -> None:
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box; the page has the name in full.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for across in ("footprint", "heap"):
            mean_time_figure(sweep, across).save(folder / f"time-{across}.png")
            program_time_figure(sweep, across).save(folder / f"time-{across}-programs.png")
        cycles_figure(sweep).save(folder / "cycles.png")
        paging_figure(sweep).save(folder / "paging.png")
        held_figure(sweep).save(folder / "held.png")


def _program_sheet(
    sweep: Sweep, captions: Captions, legend: dict[str, Artist], panel: Panel = SMALL_PANEL
) -> tuple[Sheet, list[tuple[Axes, Trace]]]:
    titles = [trace.name for trace in sweep.traces]
    # A lone small panel would leave the figure narrower than its heading.
    widened = panel._replace(width=LARGE_PANEL.width) if len(titles) == 1 else panel
    sheet = Sheet(captions, titles, widened, legend)
    return sheet, list(zip(sheet.panels, sweep.traces, strict=True))


def _legend(styles: dict[Series, Style]) -> dict[str, Artist]:
    return {str(series): Line2D([], [], **look) for series, look in styles.items()}


def _time_label(baseline: Series | None) -> str:
    return f"Time relative to {baseline}" if baseline else "Time, seconds"


def _time_captions(sweep: Sweep, across: str, subtitle: str, omissions: str = "") -> Captions:
    baseline = statistics.common_baseline(sweep)
    if across == "heap":
        title, x_label = "Time against heap size", "Heap size relative to peak reachable bytes"
    else:
        title = "Time against memory footprint"
        x_label = f"Footprint relative to {baseline}" if baseline else "Footprint, MiB"
    notes = [
        "A curve is a collector over a range of heap sizes.",
        ORACLE_NOTE,
        ideal_collector_note(sweep),
        omissions,
    ]
    return Captions(title, subtitle, x_label, f"{_time_label(baseline)}, log scale", notes)


def _time_styles(sweep: Sweep, across: str) -> dict[Series, Style]:
    """An allocator has one footprint and no heap size: it is a lone marker, or a level line."""
    allocator: Style = {"linestyle": "none", "markersize": ALLOCATOR_MARKER_SIZE}
    if across == "heap":
        allocator = {"marker": "", "linewidth": 1, "zorder": 1.8}
    return {
        series: look if series.is_collector else look | allocator
        for series, look in style.series_styles(sweep.series).items()
    }


def _plot_times(
    axes: Axes, points: Points, across: str, styles: dict[Series, Style], baseline: Series | None
) -> None:
    axes.set_yscale("log")
    for series, look in styles.items():
        curve = statistics.curve(points, series).values()
        times = [point.time for point in curve]
        if across == "heap" and not series.is_collector:
            for time in times:
                axes.axhline(time, **look)
        else:
            axes.plot([getattr(point, across) for point in curve], times, **look)
    if baseline and across == "footprint":
        axes.axhline(1, color=MUTED, linewidth=0.8, zorder=1.8)
    axes.set_xlim(left=0)
    label_plainly(axes.xaxis, TIMES if baseline or across == "heap" else "")
    tick_log_axis(axes.yaxis, TIMES if baseline else "")


def mean_time_figure(sweep: Sweep, across: str) -> Sheet:
    """Time against a field of Point: `footprint` or `heap`."""
    baseline = statistics.common_baseline(sweep)
    points = statistics.mean_points(sweep, baseline)
    omitted = len(statistics.left_out(sweep))
    omissions = f"Left out: {counted(omitted, 'point')} that not every program has."
    captions = _time_captions(sweep, across, scope(sweep), omissions if omitted else "")
    shown = {setting.series for setting in points}
    styles = {key: look for key, look in _time_styles(sweep, across).items() if key in shown}
    sheet = Sheet(captions, [""], LARGE_PANEL, _legend(styles))
    _plot_times(sheet.panels[0], points, across, styles, baseline)
    return sheet


def program_time_figure(sweep: Sweep, across: str) -> Sheet:
    baseline = statistics.common_baseline(sweep)
    styles = _time_styles(sweep, across)
    captions = _time_captions(sweep, across, "Each program has scales of its own.")
    sheet, panels = _program_sheet(sweep, captions, _legend(styles))
    for axes, trace in panels:
        _plot_times(axes, statistics.trace_points(sweep, trace, baseline), across, styles, baseline)
    return sheet


def cycles_figure(sweep: Sweep) -> Sheet:
    heap = statistics.typical_heap(sweep)
    settings = [Setting(series, heap if series.is_collector else "") for series in sweep.series]
    labels = [shorten(str(setting.series)) for setting in settings]
    captions = Captions(
        "Where the cycles go",
        f"Collectors have a heap of {heap}." if heap else "",
        _time_label(statistics.common_baseline(sweep)),
        "",
        [ideal_collector_note(sweep), "A manager's time includes its own cache and TLB misses."],
    )
    legend: dict[str, Artist] = {name: Patch(color=colour) for name, colour in CYCLE_PARTS.items()}
    panel = Panel(2.4, max(1.0, 0.18 * len(labels)), indent=label_width(labels))
    sheet, panels = _program_sheet(sweep, captions, legend, panel)
    for axes, trace in panels:
        _plot_cycles(axes, sweep, trace, settings)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.grid(visible=False, axis="y")
        label_plainly(axes.xaxis, "")
    return sheet


def _plot_cycles(axes: Axes, sweep: Sweep, trace: Trace, settings: list[Setting]) -> None:
    baseline = statistics.common_baseline(sweep)
    for row, setting in enumerate(settings):
        if setting not in trace.runs:
            cause = " did not fit" if setting in trace.misfits else " not run"
            axes.text(0, row, cause, va="center", size=8, color=MUTED)
            continue
        parts = statistics.cycle_parts(sweep, trace, trace.runs[setting], baseline)
        spans = [(sum(parts[:index]), part) for index, part in enumerate(parts)]
        axes.broken_barh(spans, (row - 0.38, 0.76), facecolors=list(CYCLE_PARTS.values()))
    axes.set_xlim(left=0)


def paging_figure(sweep: Sweep) -> Sheet:
    # The curves share their memory sizes and often their times, so their markers take turns.
    styles = {
        series: look | {"markevery": (index % MARKER_TURNS, MARKER_TURNS), "linewidth": 1.2}
        for index, (series, look) in enumerate(style.series_styles(sweep.series).items())
    }
    captions = Captions(
        "Time against physical memory",
        "With page faults. At each size, a collector has its fastest swept heap.",
        "Physical memory, MiB, log scale",
        "Time, seconds, log scale",
        [ideal_collector_note(sweep)],
    )
    sheet, panels = _program_sheet(sweep, captions, _legend(styles))
    for axes, trace in panels:
        axes.set(xscale="log", yscale="log")
        for series, look in styles.items():
            times = statistics.best_paged_seconds(sweep, trace, series)
            axes.plot([size / MEBIBYTE for size in times], list(times.values()), **look)
        tick_log_axis(axes.xaxis)
        tick_log_axis(axes.yaxis)
    return sheet


def held_figure(sweep: Sweep) -> Sheet:
    styles: dict[str, Style] = {
        oracle: {"color": style.ORACLE_COLOURS[oracle], "linestyle": style.ORACLE_DASHES[oracle]}
        for oracle in ("reach", "live", "program")
        if any(oracle in trace.held_bytes for trace in sweep.traces)
    }
    captions = Captions(
        "Bytes held under each oracle",
        "The objects not yet freed, without any manager's overhead.",
        "Allocated so far, MiB",
        "Held, MiB",
    )
    legend: dict[str, Artist] = {name: Line2D([], [], **look) for name, look in styles.items()}
    sheet, panels = _program_sheet(sweep, captions, legend)
    for axes, trace in panels:
        clock = [size / MEBIBYTE for size in trace.held_clock]
        for oracle, look in styles.items():
            if oracle in trace.held_bytes:
                axes.plot(clock, [size / MEBIBYTE for size in trace.held_bytes[oracle]], **look)
        axes.set_ylim(bottom=0)
    return sheet
