"""What a report is made of. Every string is plain text, which each renderer escapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple, TypeAlias

from .style import Style

FIGURE_FORMATS = ("png", "pdf")
OUTLIER = 5


class Heading(NamedTuple):
    text: str
    level: int = 2


class Notice(NamedTuple):
    """A paragraph that the reader must not miss."""

    text: str


class Strong(str):
    """A table cell that stands out."""


class Table(NamedTuple):
    """The columns after the first `text_columns` hold numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


class Files(NamedTuple):
    """Links to files beside the page."""

    names: Sequence[str]


class Scale(NamedTuple):
    """An axis. One that is not logarithmic starts at 0; one with `steps` has those at 0, 1, ..."""

    label: str
    unit: str = ""
    is_log: bool = False
    steps: Sequence[str] = ()

    @property
    def title(self) -> str:
        return f"{self.label}, log scale" if self.is_log else self.label


class Mark(NamedTuple):
    """A point of a curve. Without an x it is a level line."""

    x: float | None
    y: float
    remark: str = ""


class Bar(NamedTuple):
    """A stack of parts, or the reason why there is none."""

    parts: Sequence[float]
    remark: str = ""


@dataclass(frozen=True)
class View:
    """A chart's data for one program, or for the mean if that is None, at one heap or at all."""

    program: str | None
    heap: str = ""
    curves: dict[str, list[Mark]] = field(default_factory=dict)
    bars: dict[str, Bar] = field(default_factory=dict)

    @property
    def bar_limit(self) -> float:
        """Where bars are cut, so that one many times the median does not squeeze the rest."""
        totals = [sum(bar.parts) for bar in self.bars.values() if bar.parts] or [1]
        usual = [total for total in totals if total <= OUTLIER * median(totals)]
        return max(usual) * (1 if len(usual) == len(totals) else 1.25)


@dataclass(frozen=True)
class Chart:
    """Curves or, without `y`, stacked bars. `looks` is by curve, or by part of a bar.

    `heap` is the one that the figures show, and the page at first. `scope` says what the mean is
    over, `level` is the y of a reference line, and `hidden` has the curves that start unselected.
    """

    name: str
    title: str
    subtitle: str
    x: Scale
    y: Scale | None
    looks: dict[str, Style]
    views: list[View]
    notes: Sequence[str] = ()
    heap: str = ""
    scope: str = ""
    level: float | None = None
    adoptable: Sequence[str] = ()
    hidden: Sequence[str] = ()
    draws_programs: bool = True

    @property
    def figures(self) -> dict[str, list[View]]:
        """The panels of each figure, by the stem of its files."""
        means = [view for view in self.views if view.program is None]
        programs = [view for view in self.views if view.program and view.heap == self.heap]
        if not means:
            return {self.name: programs}
        panels = {f"{self.name}-programs": programs} if self.draws_programs else {}
        return {self.name: means} | panels


class Choice(NamedTuple):
    """Parallel passages: the web page shows one at a time, and Markdown all."""

    label: str
    options: "dict[str, list[Block]]"


# A bare string is a paragraph, and is dropped if empty.
Block: TypeAlias = str | Heading | Notice | Table | Files | Chart | Choice


def per_program(options: dict[str, list[Block]], programs: int) -> list[Block]:
    """A sweep of one program needs no choice."""
    if programs == 1:
        return next(iter(options.values()), [])
    return [Choice("Program", options)] if options else []


def charts_in(blocks: list[Block]) -> Iterator[Chart]:
    return (block for block in blocks if isinstance(block, Chart))
