"""Statements and spellings that several parts of the report share."""

import math
from collections.abc import Sequence

from .managers import Kind, kinds
from .sweep import MEBIBYTE, Sweep

ABSENT = "-"
TIMES = "\N{MULTIPLICATION SIGN}"
ORACLE_NOTE = (
    "An allocator frees each object after its last use (live), when it becomes unreachable "
    "(reach), or where the program did (program)."
)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def significant(value: float, digits: int = 3) -> str:
    """At least that many digits, and no exponent."""
    if not value:
        return "0"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value)))}f}"


def size(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, 3)
    if not power:
        return f"{count} B"
    scaled, rest = divmod(count, 1024**power)
    return f"{significant(count / 1024**power) if rest else scaled} {'KMG'[power - 1]}iB"


def duration(seconds: float) -> str:
    return f"{significant(seconds)} s" if seconds >= 1 else f"{significant(1000 * seconds)} ms"


def mebibytes(amount: float) -> str:
    return size(round(amount * MEBIBYTE))


def ideal_collector_note(sweep: Sweep) -> str:
    """Empty unless a simulated collector was run on a native program."""
    collectors = {series: kind for series, kind in kinds(sweep).items() if series.is_collector}
    has_native = any(trace.source == "native" for trace in sweep.traces)
    if not has_native or Kind.IDEAL_COLLECTOR not in collectors.values():
        return ""
    real = [str(series) for series, kind in collectors.items() if kind == Kind.ADOPTABLE]
    exception = f", except for {listed(real)}" if real else ""
    return (
        f"Collector results on native programs are those of an ideal precise collector{exception}."
    )


def untimed_note(sweep: Sweep) -> str:
    names = [trace.name for trace in sweep.traces if trace.lacks]
    return f"There is no meaningful program time for {listed(names)}." if names else ""


def partial_note(sweep: Sweep) -> str:
    names = [trace.name for trace in sweep.traces if trace.is_partial]
    return f"Salvaged, and only part of a run: {listed(names)}." if names else ""


def caution_note(sweep: Sweep) -> str:
    """A figure may be published without its page."""
    names = [trace.name for trace in sweep.traces if trace.cautions]
    return f"The report has cautions on {listed(names)}." if names else ""


def paging_note(sweep: Sweep) -> str:
    """Sweeps before format 3 have no such option, and paged the heap."""
    if sweep.options.get("paging", "heap") == "heap":
        return "The memory holds the heap alone."
    names = [
        trace.name for trace in sweep.traces if not all(run.process for run in trace.runs.values())
    ]
    if len(names) == len(sweep.traces):
        return "The memory holds the heap, and only as much of the rest as the trace shows."
    exception = f", except what the trace misses of {listed(names)}" if names else ""
    return f"The memory holds the whole process{exception}."
