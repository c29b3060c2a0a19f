"""Supplies what formats 1 and 2 left unsaid. Their managers' names are parsed here alone."""

import re

from .sweep import Manager, Series

# These describe the releases that wrote those formats, so they do not grow with heapsim.
LIBRARIES = ("glibc", "jemalloc", "mimalloc", "tcmalloc", "boehm")
OPTIONS = re.compile(r"(:[a-z_-]+=[^:/]*)+$")
SIMULATED_OPTION = re.compile(r":(delay|sizing)=")
DELAY = re.compile(r":delay=([0-9]{1,20})([KMGT]?)(?=:|$)")
EARLY_JAVA = (
    "The trace leaves out start-up and what only references hold; record the program again."
)


def manager_of(series: Series) -> Manager:
    name = series.manager
    family, delay = OPTIONS.sub("", name), DELAY.search(name)
    return Manager(
        is_collector=series.is_collector,
        family=family,
        is_real=family in LIBRARIES or "/" in family or ".so" in family,
        is_aided=bool(SIMULATED_OPTION.search(name)),
        delay_bytes=int(delay[1]) << 10 * ("", *"KMGT").index(delay[2]) if delay else 0,
        undelayed=DELAY.sub("", name),
    )
