"""What a run's time goes on, in seconds: a sentence for the answer, and tables."""

import math
from collections.abc import Callable

from .content import Block, Row, Table
from .sweep import TIME_CAUSES, Run, Sweep, Trace
from .wording import ABSENT, duration, listed

CAUSE_NAMES = dict(
    zip(
        TIME_CAUSES,
        [
            "issuing instructions",
            "waiting for results",
            "mispredicted branches",
            "fetching code",
            "cache misses",
            "TLB misses",
            "memory bandwidth",
            "the kernel",
        ],
        strict=True,
    )
)
TASK_NAMES = {
    "first_touches": "New pages",
    "huge_touches": "New huge pages",
    "released_pages": "Pages given back",
    "read_faults": "Pages only read",
    "file_faults": "Faults on files",
    "mapping_calls": "Mapping calls",
    "system_calls": "Other system calls",
    "copied_bytes": "Bytes copied",
    "wakings": "Wakings of workers",
}
# A sentence names at most so many causes, each with at least this share of the largest.
MOST_CAUSES, LEAST_SHARE = 3, 0.2


def _seconds(sweep: Sweep, run: Run) -> dict[str, float]:
    seconds = (cycles / sweep.clock_hz for cycles in run.cycles_by_cause)
    return dict(zip(CAUSE_NAMES.values(), seconds, strict=False))


def _largest(seconds: dict[str, float]) -> list[tuple[str, float]]:
    ranked = sorted(seconds.items(), key=lambda each: -abs(each[1]))[:MOST_CAUSES]
    return [each for each in ranked if abs(each[1]) > LEAST_SHARE * abs(ranked[0][1])]


def where_time_goes(sweep: Sweep, run: Run) -> str:
    """Empty for a sweep that does not say."""
    parts = [f"{cause} ({duration(time)})" for cause, time in _largest(_seconds(sweep, run))]
    return f"Its time goes mostly on {listed(parts)}." if parts else ""


def where_time_differs(sweep: Sweep, run: Run, other: Run) -> str:
    others = _seconds(sweep, other)
    changes = {cause: time - others[cause] for cause, time in _seconds(sweep, run).items()}
    parts = [
        f"{duration(abs(change))} {'less' if change < 0 else 'more'} on {cause}"
        for cause, change in _largest(changes)
    ]
    return f"It spends {listed(parts)}." if parts else ""


def _speller(sweep: Sweep, trace: Trace) -> Callable[[float], str]:
    """A table has one unit and one precision, which gives its shortest run four digits."""
    least = min((run.cycles for run in trace.runs.values()), default=1) / sweep.clock_hz
    scale, unit = (1, "s") if least >= 1 else (1000, "ms")
    decimals = max(0, 3 - math.floor(math.log10(least * scale)))
    return lambda seconds: f"{seconds * scale:,.{decimals}f} {unit}"


def _table(trace: Trace, columns: dict[str, list[str]]) -> Table:
    """Each column has a cell for each run."""
    rows = [
        Row([str(key), *cells], str(key.series), key.heap)
        for key, *cells in zip(trace.runs, *columns.values(), strict=True)
    ]
    return Table(["Manager", *columns], rows)


def cause_table(sweep: Sweep, trace: Trace) -> list[Block]:
    """A cause that takes no time in any run is left out."""
    spell = _speller(sweep, trace)
    stacks = [_seconds(sweep, run) for run in trace.runs.values()]
    columns = {
        cause[0].upper() + cause[1:]: [spell(stack[cause]) for stack in stacks]
        for cause in CAUSE_NAMES.values()
        if any(stack.get(cause) for stack in stacks)
    }
    totals = [spell(run.cycles / sweep.clock_hz) for run in trace.runs.values()]
    return [_table(trace, {"Time": totals} | columns)] if columns else []


def kernel_table(sweep: Sweep, trace: Trace) -> list[Block]:
    spell = _speller(sweep, trace)
    columns = {
        TASK_NAMES[task]: [
            f"{spell(count * price)}\n({count:,})" if count else ABSENT for count in counts
        ]
        for task, price in sweep.kernel_seconds.items()
        if any(counts := [run.kernel_counts.get(task, 0) for run in trace.runs.values()])
    }
    caption = "The kernel's time by task, with the number of pages, calls or bytes."
    return [_table(trace, columns), caption] if columns else []
