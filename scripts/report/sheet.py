"""A figure's layout: a heading, a grid of panels, a legend on the right, and notes below.

Lengths are inches, fixed in advance: matplotlib's own layout would draw everything twice more.
"""

import io
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .files import FIGURE_MARK

SETTINGS = {
    "text.parse_math": False,
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "savefig.dpi": 130,
    "svg.hashsalt": "heapsim",
}
# Without a date, the same sweep gives the same bytes.
METADATA = {
    "png": {"Software": FIGURE_MARK},
    "pdf": {"Creator": FIGURE_MARK, "CreationDate": None},
    "svg": {"Creator": FIGURE_MARK, "Date": None},
}
MUTED = "#555555"
MARGIN = 0.2
LINE = 0.19
LEGEND_LINE = 0.22
CHARACTER = 0.075
NOTE_CHARACTER = 0.063
LEGEND_SAMPLE = 0.55
AXIS_LABEL = 0.3
TICKS_WIDTH = 0.55
TICKS_HEIGHT = 0.35
PANEL_TITLE = 0.3
LONGEST_NAME = 32


class Captions(NamedTuple):
    title: str
    subtitle: str
    x_label: str
    y_label: str
    notes: Sequence[str] = ()


class Panel(NamedTuple):
    """The size of the plotting area, and the room on its left for tick labels."""

    width: float
    height: float
    indent: float = TICKS_WIDTH


def shorten(name: str) -> str:
    """One line that fits a panel. Names tend to differ at their ends, so the middle goes."""
    name = " ".join(name.split())
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def label_width(labels: Sequence[str]) -> float:
    return CHARACTER * max((len(shorten(label)) for label in labels), default=0)


class Sheet:
    """`panels` has an Axes for each title, to draw on before `save`."""

    def __init__(
        self, captions: Captions, titles: Sequence[str], panel: Panel, legend: dict[str, Artist]
    ) -> None:
        columns = len(titles) if len(titles) <= 3 else min(4, math.ceil(math.sqrt(len(titles))))
        step_x = panel.indent + panel.width + MARGIN
        step_y = (PANEL_TITLE if any(titles) else 0) + panel.height + TICKS_HEIGHT
        left, top = MARGIN + AXIS_LABEL, MARGIN + 3 * LINE
        right, bottom = left + columns * step_x, top + math.ceil(len(titles) / columns) * step_y
        legend_columns = math.ceil(len(legend) * LEGEND_LINE / (bottom - top))
        self._width = right + legend_columns * (LEGEND_SAMPLE + label_width(list(legend))) + MARGIN
        note_length = int((self._width - 2 * MARGIN) / NOTE_CHARACTER)
        notes = textwrap.wrap(" ".join(filter(None, captions.notes)), note_length)
        self._height = bottom + AXIS_LABEL + len(notes) * LINE + MARGIN
        self._figure = Figure(figsize=(self._width, self._height))

        self._text(MARGIN, MARGIN, captions.title, size=14, weight="bold")
        self._text(MARGIN, MARGIN + 1.5 * LINE, captions.subtitle, color=MUTED)
        self._text((left + panel.indent + right) / 2, bottom, captions.x_label, ha="center")
        self._text(MARGIN, (top + bottom) / 2, captions.y_label, va="center", rotation=90)
        self._text(MARGIN, bottom + AXIS_LABEL + 0.05, "\n".join(notes), size=8.5, color=MUTED)
        self._add_legend(right, top, legend, legend_columns)
        self.panels = [
            self._add_panel(
                left + index % columns * step_x + panel.indent,
                top + (index // columns + 1) * step_y - TICKS_HEIGHT,
                panel,
                title,
            )
            for index, title in enumerate(titles)
        ]

    def render(self, ending: str) -> bytes:
        content = io.BytesIO()
        self._figure.savefig(content, format=ending, metadata=METADATA[ending])
        return content.getvalue()

    def save(self, path: Path) -> None:
        path.write_bytes(self.render(path.suffix[1:]))

    def _place(self, from_left: float, from_top: float) -> tuple[float, float]:
        return from_left / self._width, 1 - from_top / self._height

    def _text(self, from_left: float, from_top: float, text: str, **style: object) -> None:
        style.setdefault("va", "top")
        self._figure.text(*self._place(from_left, from_top), text, **style)

    def _add_panel(self, left: float, bottom: float, panel: Panel, title: str) -> Axes:
        size = panel.width / self._width, panel.height / self._height
        axes = self._figure.add_axes((*self._place(left, bottom), *size))
        axes.set_title(shorten(title))
        # The sheet labels the axes. Left to place their own empty labels, they measure every tick.
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0, 0)
        return axes

    def _add_legend(self, left: float, top: float, legend: dict[str, Artist], columns: int) -> None:
        box = self._figure.legend(
            legend.values(),
            [" "] * len(legend),
            loc="upper left",
            bbox_to_anchor=self._place(left - 0.1, top),
            ncols=columns,
            columnspacing=1,
        )
        # Given as labels, names that begin with an underscore would be dropped.
        for text, label in zip(box.get_texts(), legend, strict=True):
            text.set_text(shorten(label))
