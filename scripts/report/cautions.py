"""What the traces miss, and the figures that they cannot support."""

from collections.abc import Callable, Iterable

from . import process
from .comparison import Comparison
from .sweep import Trace
from .wording import listed

FIGURE_NAMES = {
    "resident_bytes": "resident memory",
    "leaked_bytes": "leaked memory",
    "least_xmx_bytes": "-Xmx",
}


def _attributed(traces: list[Trace], sentences: Callable[[Trace], Iterable[str]]) -> list[str]:
    """Each sentence once, after the programs that it holds for."""
    programs: dict[str, list[str]] = {}
    for trace in traces:
        for sentence in sentences(trace):
            programs.setdefault(sentence, []).append(trace.name)
    return [f"{listed(names)}: {sentence}" for sentence, names in programs.items()]


def withheld(traces: list[Trace], only: str | None = None) -> list[str]:
    """The reasons for one figure, or for all."""
    return _attributed(
        traces,
        lambda trace: (
            f"The figure for {FIGURE_NAMES.get(figure, figure)} is withheld. {reason}"
            for figure, reason in trace.withheld.items()
            if only in (None, figure)
        ),
    )


def _of_trace(trace: Trace) -> Iterable[str]:
    """One that is also the reason for withholding a figure is given there."""
    if trace.lacks:
        yield (
            f"The trace lacks {listed(trace.lacks)}, so it has no meaningful program time. Its "
            "answer compares the managers' own time, which is no speed-up of the program; read any "
            "other time for it in the same light."
        )
    if trace.is_partial:
        yield (
            "The trace is salvaged: its figures cover only the start of a run, and objects that "
            "the rest would have used die early."
        )
    confirmed = trace.confirmation.cautions if trace.confirmation else []
    for sentence in dict.fromkeys([*trace.cautions, *confirmed]):
        if sentence not in trace.withheld.values():
            yield sentence


def cautions(comparison: Comparison) -> list[str]:
    traces = comparison.sweep.traces
    tried = {
        trace.name: {key.series.manager for key in [*trace.runs, *trace.misfits]}
        for trace in traces
    }
    absent = {
        each.manager: None
        for each in comparison.sweep.skipped
        if each.trace in tried and each.manager not in tried[each.trace]
    }
    return [
        *withheld(traces),
        *_attributed(traces, _of_trace),
        *process.cautions(comparison),
        *[f"The sweep skipped {listed(list(absent))}; the report says why under Managers."]
        * bool(absent),
    ]
