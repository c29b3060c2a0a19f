"""Statements that both the figures and the page make."""

from .sweep import Sweep

ORACLE_NOTE = (
    "An allocator frees each object after its last use (live), when it becomes unreachable "
    "(reach), or where the program did (program)."
)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def scope(sweep: Sweep) -> str:
    """What a mean is over."""
    programs = f"Geometric mean of {len(sweep.traces)} programs"
    subject = sweep.traces[0].name if len(sweep.traces) == 1 else programs
    return f"{subject}, simulated on the {sweep.machine} machine."


def ideal_collector_note(sweep: Sweep) -> str:
    """Empty unless a collector was run on a native program."""
    has_native = any(trace.source == "native" for trace in sweep.traces)
    if has_native and any(series.is_collector for series in sweep.series):
        return "Collector results on native programs are those of an ideal precise collector."
    return ""
