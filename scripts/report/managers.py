"""What a manager's name tells: its options, and whether a real program could use it."""

import re
from enum import Enum

from .sweep import Series, Sweep

REAL_MANAGERS = ("glibc", "jemalloc", "mimalloc", "tcmalloc", "boehm")
# The simulator applies these itself, so no library comes with them.
SIMULATED_OPTION = re.compile(r":(delay|sizing)=")
OPTIONS = re.compile(r"(:[a-z_-]+=[^:/]*)+$")
DELAY = re.compile(r":delay=([0-9]{1,20})([KMG]?)(?=:|$)")


class Kind(Enum):
    ADOPTABLE = "adoptable"
    IDEAL_COLLECTOR = "ideal collector"
    IDEAL_ALLOCATOR = "ideal or modelled allocator"


def is_real(series: Series) -> bool:
    """Whether it is a library that a native program could be run with, as it was simulated."""
    name = OPTIONS.sub("", series.manager)
    is_library = name in REAL_MANAGERS or "/" in name or ".so" in name
    is_unaided = series.oracle in ("", "program") and not SIMULATED_OPTION.search(series.manager)
    return is_library and is_unaided


def kinds(sweep: Sweep) -> dict[Series, Kind]:
    has_native = not all(trace.is_java for trace in sweep.traces)

    def kind(series: Series) -> Kind:
        if has_native and is_real(series):
            return Kind.ADOPTABLE
        return Kind.IDEAL_COLLECTOR if series.is_collector else Kind.IDEAL_ALLOCATOR

    return {series: kind(series) for series in sweep.series}


def delay_families(sweep: Sweep) -> dict[Series, dict[int, Series]]:
    """Each allocator that was swept at several delays, with its variants by bytes of delay."""
    families: dict[Series, dict[int, Series]] = {}
    for series in sweep.series:
        found = DELAY.search(series.manager)
        delay = int(found[1]) << 10 * ("", "K", "M", "G").index(found[2]) if found else 0
        plain = series._replace(manager=DELAY.sub("", series.manager))
        families.setdefault(plain, {})[delay] = series
    return {plain: dict(sorted(each.items())) for plain, each in families.items() if len(each) > 1}
