"""What the traces miss, and the figures that they cannot support."""

from collections.abc import Callable, Iterable

from .content import Block, Notice
from .sweep import Trace
from .wording import listed

FIGURE_NAMES = {"resident_bytes": "resident memory", "leaked_bytes": "leaked memory"}


def _notices(traces: list[Trace], sentences: Callable[[Trace], Iterable[str]]) -> list[Block]:
    """Each sentence once, after the programs that it holds for."""
    programs: dict[str, list[str]] = {}
    for trace in traces:
        for sentence in sentences(trace):
            programs.setdefault(sentence, []).append(trace.name)
    return [Notice(f"{listed(names)}: {sentence}") for sentence, names in programs.items()]


def withheld(traces: list[Trace], only: str | None = None) -> list[Block]:
    """The reasons for one figure, or for all."""
    return _notices(
        traces,
        lambda trace: (
            f"The figure for {FIGURE_NAMES.get(figure, figure)} is withheld. {reason}"
            for figure, reason in trace.withheld.items()
            if only in (None, figure)
        ),
    )


def cautions(traces: list[Trace]) -> list[Block]:
    """One that is also the reason for withholding a figure is given there."""

    def own(trace: Trace) -> list[str]:
        return [each for each in trace.cautions if each not in trace.withheld.values()]

    return [*withheld(traces), *_notices(traces, own)]
