"""What a report is made of. Every string is plain text, which each renderer escapes.

A reader of the web page chooses one program, one heap and some managers. Whatever depends on that
choice says so here, by naming its program, heap or manager.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple, TypeAlias

from .style import Style
from .wording import TIMES

FIGURE_FORMATS = ("png", "pdf")
OUTLIER = 5


class Heading(NamedTuple):
    text: str
    level: int = 2


class Notice(NamedTuple):
    """A paragraph that the reader must not miss."""

    text: str


class Verdict(NamedTuple):
    """The one sentence to act on."""

    text: str


class Command(NamedTuple):
    text: str


class Folded(NamedTuple):
    """A table cell whose lines open on request. Markdown has only its text."""

    text: str
    lines: Sequence[str]


class Ranked(NamedTuple):
    """A table cell that shows the first of its texts whose manager is chosen, or the fallback."""

    texts: dict[str, str]
    fallback: str


Cell: TypeAlias = str | Folded | Ranked


class Row(NamedTuple):
    """It shows if its manager and its heap, where it has them, are chosen."""

    cells: Sequence[Cell]
    manager: str = ""
    heap: str = ""


class Table(NamedTuple):
    """The columns after the first `text_columns` hold numbers.

    One that `has_all_heaps` marks the rows of the chosen heap, and keeps the others.
    """

    header: Sequence[str]
    rows: Sequence[Row]
    text_columns: int = 1
    has_all_heaps: bool = False


class Files(NamedTuple):
    """Files beside the report. The web page may be sent without them, so it does not link them."""

    names: Sequence[str]


class Scale(NamedTuple):
    """An axis. One that is not logarithmic starts at 0; one with `steps` has those at 0, 1, ...

    With a `baseline`, values are multiples of that, and a view's `units` turn them into `unit`.
    """

    quantity: str
    unit: str = ""
    baseline: str = ""
    is_log: bool = False
    steps: Sequence[str] = ()

    @property
    def suffix(self) -> str:
        return TIMES if self.baseline else ""

    @property
    def title(self) -> str:
        parts = [self.quantity, self.unit]
        if self.baseline:
            parts = [f"{self.quantity} relative to {self.baseline}"]
        return ", ".join(filter(None, [*parts, "log scale" * self.is_log]))


class Mark(NamedTuple):
    """A point of a curve, perhaps with a label above or below. Without an x it is a level line."""

    x: float | None
    y: float
    heap: str = ""
    label: str = ""
    is_label_below: bool = False


class Bar(NamedTuple):
    """A stack of parts, or the reason why there is none."""

    parts: Sequence[float]
    remark: str = ""


@dataclass(frozen=True)
class View:
    """A chart's data for one program or mean, at one heap or at all."""

    program: str
    heap: str = ""
    curves: dict[str, list[Mark]] = field(default_factory=dict)
    bars: dict[str, Bar] = field(default_factory=dict)
    units: tuple[float, float] = (1, 1)

    @property
    def bar_limit(self) -> float:
        """Where a figure cuts its bars, so that one of many times the median squeezes no other."""
        totals = [sum(bar.parts) for bar in self.bars.values() if bar.parts] or [1]
        usual = [total for total in totals if total <= OUTLIER * median(totals)]
        return max(usual) * (1 if len(usual) == len(totals) else 1.25)


@dataclass(frozen=True)
class Chart:
    """Curves or, without `y`, stacked bars. `looks` is by curve, or by part of a bar.

    The web page shows the one of `views` that is chosen. `figures` has the panels of each file, by
    its stem; `figure_notes` say there what the page says elsewhere. `level` is the y of a reference
    line.
    """

    name: str
    title: str
    x: Scale
    y: Scale | None
    looks: dict[str, Style]
    views: list[View]
    figures: dict[str, list[View]]
    subtitle: str = ""
    notes: Sequence[str] = ()
    figure_notes: Sequence[str] = ()
    level: float | None = None


class Beside(NamedTuple):
    """Words, and the chart that goes next to them where there is room."""

    words: "list[Block]"
    chart: Chart | None


class ByProgram(NamedTuple):
    """A passage for each program or mean that has one.

    Markdown has them all or, if `is_brief`, only the page's `summaries`.
    """

    passages: "dict[str, list[Block]]"
    is_brief: bool = False


# A bare string is a paragraph, and is dropped if empty.
Block: TypeAlias = (
    str | Heading | Notice | Verdict | Command | Table | Files | Chart | Beside | ByProgram
)


class Page(NamedTuple):
    """The blocks, and what a reader can choose.

    `programs` has the means too, each with what a saved chart must say of its traces. The
    `summaries` among them cover every trace once, and the page starts with the first. `managers`
    are in groups, and say if they start chosen.
    """

    title: str
    blocks: list[Block]
    programs: dict[str, str]
    summaries: list[str]
    means: list[str]
    heaps: list[str]
    heap: str
    managers: dict[str, dict[str, bool]]


def charts_in(blocks: list[Block]) -> Iterator[Chart]:
    for block in blocks:
        match block:
            case Chart():
                yield block
            case Beside(_, Chart() as chart):
                yield chart
            case ByProgram(passages):
                yield from charts_in([each for passage in passages.values() for each in passage])
