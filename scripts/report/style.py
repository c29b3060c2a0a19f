"""Colours and markers. A manager keeps its look from figure to figure and from sweep to sweep."""

import zlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

from .sweep import Series

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLACK = "#000000"
GREY = "#777777"
ORANGE = "#E69F00"
SKY = "#56B4E9"
GREEN = "#009E73"
BLUE = "#0072B2"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"

# The managers that are most often seen together differ in both colour and marker.
CLASSIC_LOOKS = {
    "lea": (BLACK, "D"),
    "msexplicit": (ORANGE, "s"),
    "semispace": (PURPLE, "v"),
    "marksweep": (GREEN, "s"),
    "copyms": (SKY, "P"),
    "gencopy": (BLUE, "^"),
    "genms": (VERMILION, "o"),
    "glibc": (GREY, "o"),
    "jemalloc": (BLUE, "D"),
    "mimalloc": (GREEN, "^"),
    "tcmalloc": (PURPLE, "s"),
    "boehm": (ORANGE, "v"),
}
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, GREY, BLACK)
OTHER_LOOKS = [(colour, marker) for marker in "X<>p*hd" for colour in COLOURS]

ORACLE_FILLS = {"": "full", "reach": "full", "live": "none", "program": "left"}
ORACLE_DASHES = {"reach": "-", "live": "--", "program": ":"}
# At a marker's size these pass for a circle, so a collector's line tells them apart.
MARKER_DASHES = {"p": "--", "h": "-."}
ORACLE_COLOURS = {"reach": BLUE, "live": GREEN, "program": VERMILION}

# Keyword arguments of matplotlib's lines. web/specs.js reads the same ones.
Style = dict[str, Any]


def manager_looks(managers: Iterable[str]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each: by a hash of the name, or the next that is less used."""
    names = set(managers)
    looks = dict(CLASSIC_LOOKS)
    for manager in sorted(names - looks.keys()):
        start = zlib.crc32(manager.encode()) % len(OTHER_LOOKS)
        taken = [looks[name] for name in names & looks.keys()]
        uses = Counter[object]([*taken, *(colour for colour, _ in taken)])
        candidates = [*OTHER_LOOKS[start:], *OTHER_LOOKS[:start]]
        crowding = [(uses[look], uses[look[0]]) for look in candidates]
        looks[manager] = candidates[crowding.index(min(crowding))]
    return looks


def series_styles(all_series: list[Series]) -> dict[Series, Style]:
    looks = manager_looks(series.manager for series in all_series)
    return {series: _style(series, *looks[series.manager]) for series in all_series}


def _style(series: Series, colour: str, marker: str) -> Style:
    return {
        "color": colour,
        "marker": marker,
        "fillstyle": ORACLE_FILLS[series.oracle],
        "linestyle": ORACLE_DASHES.get(series.oracle, MARKER_DASHES.get(marker, "-")),
        "zorder": 2 if series.is_collector else 3,
    }
