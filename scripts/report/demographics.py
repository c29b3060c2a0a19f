"""Draws what `heapsim stats --json` prints: a row of panels for all objects, sites and classes."""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator, PercentFormatter

from .figures import SMALL_PANEL, drawing_style
from .records import spell_controls
from .sheet import Captions, Sheet
from .style import BLACK, COLOURS, Style
from .sweep import FRAME_SEPARATOR
from .wording import size

LARGEST_GROUPS = 5
JAVA_CLUTTER = re.compile(r"^([a-z]\w*\.)+(?=[A-Z])| at \S+(?= [(\[])")

Group = dict[str, Any]
# A group's counts by bucket, and what they are shares of. The unit is `objects` or `bytes`.
Measure = Callable[[Group, str], tuple[list[int], int]]


def _brief(name: str) -> str:
    """For a legend: a site's first frame and, of Java's, only the plain class and the place."""
    return JAVA_CLUTTER.sub("", name.partition(FRAME_SEPARATOR)[0])


def _total(group: Group, unit: str) -> int:
    return int(group["objects" if unit == "objects" else "allocated_bytes"])


def _sizes(group: Group, unit: str) -> tuple[list[int], int]:
    return list(accumulate(bucket[unit] for bucket in group["buckets"])), _total(group, unit)


def _survival(group: Group, unit: str) -> tuple[list[int], int]:
    return [bucket[f"surviving_{unit}"] for bucket in group["buckets"]], _total(group, unit)


def _writes(group: Group, unit: str) -> tuple[list[int], int]:
    counts = (bucket["pointer_writes"] or 0 for bucket in group["buckets"])
    return list(accumulate(counts)), unit == "bytes" and group["pointer_writes"]


def _plot(axes: Axes, measure: Measure, group: Group, unit: str, look: Style) -> None:
    """The bucket of 0 is drawn at 1 byte, since the axis is logarithmic."""
    counts, total = measure(group, unit)
    if total:
        ends = [max(bucket["up_to_bytes"], 1) for bucket in group["buckets"]]
        shares = [float(measure is _survival), *(count / total for count in counts)]
        axes.plot([0.5, *ends, 2.0**64], [*shares, shares[-1]], drawstyle="steps-post", **look)


def _label(axes: Axes, longest: int) -> None:
    axes.set_xscale("log", base=2)
    axes.set(xlim=(0.8, 2 * longest), ylim=(-0.03, 1.03))
    axes.xaxis.set_major_locator(LogLocator(base=32 if longest < 2**25 else 1024))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: size(round(value))))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_demographics(figures: dict[str, Any]) -> Sheet:
    whole = figures["all"]
    rows: dict[str, list[tuple[str, Group, str, Style]]] = {
        "all": [
            ("all, by bytes", whole, "bytes", {"color": BLACK}),
            ("all, by objects", whole, "objects", {"color": BLACK, "linestyle": ":"}),
        ]
    }
    for kind, dashes in {"sites": "-", "classes": "--"}.items():
        if len(figures[kind]) > 1:
            groups = zip(figures[kind][:LARGEST_GROUPS], COLOURS, strict=False)
            rows[kind] = [
                (
                    f"{rank}. {_brief(group['name'])}",
                    group,
                    "bytes",
                    {"color": colour, "linestyle": dashes},
                )
                for rank, (group, colour) in enumerate(groups, 1)
            ]
    legend: dict[str, Artist] = {
        spell_controls(name): Line2D([], [], **look)
        for curves in rows.values()
        for name, _, _, look in curves
    }
    captions = Captions(
        "Sizes, survival and pointer writes",
        f"Deaths are by '{figures['oracle']}'. Sites and classes are the largest, by bytes.",
        "Size, or age in bytes allocated since birth, log scale",
        "Share",
        ["Buckets double. A write counts at the age of the object that is written to."],
    )
    titles = ("Sizes", "Survival", "Pointer writes")
    sheet = Sheet(
        captions, [f"{title}: {row}" for row in rows for title in titles], SMALL_PANEL, legend
    )
    longest = max((bucket["up_to_bytes"] for bucket in whole["buckets"]), default=0)
    panels = iter(sheet.panels)
    for curves in rows.values():
        for measure, axes in zip((_sizes, _survival, _writes), panels, strict=False):
            for _, group, unit, look in curves:
                _plot(axes, measure, group, unit, look)
            _label(axes, max(longest, 32))
    return sheet


def render_demographics(figures: dict[str, Any], ending: str) -> bytes:
    with drawing_style():
        return draw_demographics(figures).render(ending)
