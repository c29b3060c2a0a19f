"""Groups a sweep's managers: by whether a real program could use them, and by their delays."""

from enum import Enum

from .sweep import Series, Sweep

# The managers that model a Java VM's collectors with their default options, and what selects each.
VM_FLAGS = {
    "serial": "-XX:+UseSerialGC",
    "parallel": "-XX:+UseParallelGC",
    "g1": "-XX:+UseG1GC",
}
# The others' pauses are too far from real ones for a recommendation: see docs/validation.md.
RECOMMENDED_VM_COLLECTORS = ["serial"]


class Kind(Enum):
    ADOPTABLE = "adoptable"
    ROUGHLY_TIMED = "real collector, roughly timed"
    IDEAL_COLLECTOR = "ideal collector"
    IDEAL_ALLOCATOR = "ideal or modelled allocator"


def is_usable(sweep: Sweep, series: Series) -> bool:
    """Whether it is a library that a native program could be run with, as it was simulated."""
    manager = sweep.managers[series.manager]
    return manager.is_real and not manager.is_aided and series.oracle in ("", "program")


def kinds(sweep: Sweep) -> dict[Series, Kind]:
    is_java = {trace.is_java for trace in sweep.traces}

    def kind(series: Series) -> Kind:
        is_in_vm = True in is_java and series.manager in VM_FLAGS
        if is_in_vm and series.manager not in RECOMMENDED_VM_COLLECTORS:
            return Kind.ROUGHLY_TIMED
        if is_in_vm or (False in is_java and is_usable(sweep, series)):
            return Kind.ADOPTABLE
        return Kind.IDEAL_COLLECTOR if series.is_collector else Kind.IDEAL_ALLOCATOR

    return {series: kind(series) for series in sweep.series}


def delay_families(sweep: Sweep) -> dict[Series, dict[int, Series]]:
    """Each allocator that was swept at several delays, with its variants by bytes of delay."""
    families: dict[Series, dict[int, Series]] = {}
    for series in sweep.series:
        manager = sweep.managers[series.manager]
        plain = series._replace(manager=manager.undelayed)
        families.setdefault(plain, {})[manager.delay_bytes] = series
    return {plain: dict(sorted(each.items())) for plain, each in families.items() if len(each) > 1}
