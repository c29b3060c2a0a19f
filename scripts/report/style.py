"""Colours and markers. A manager keeps its look from figure to figure and from sweep to sweep."""

import itertools
import zlib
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
}
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, GREY, BLACK)
OTHER_LOOKS = [(colour, marker) for marker in "X<>p*hd" for colour in COLOURS]

ORACLE_FILLS = {"": "full", "reach": "full", "live": "none", "program": "left"}
ORACLE_DASHES = {"": "-", "reach": "-", "live": "--", "program": ":"}
ORACLE_COLOURS = {"reach": BLUE, "live": GREEN, "program": VERMILION}

# Keyword arguments of matplotlib's lines.
Style = dict[str, Any]


def manager_looks(managers: Iterable[str]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each: by a hash of the name, or the next if another has that."""
    looks = dict(CLASSIC_LOOKS)
    for manager in sorted(set(managers) - looks.keys()):
        start = zlib.crc32(manager.encode()) % len(OTHER_LOOKS)
        candidates = itertools.chain(OTHER_LOOKS[start:], OTHER_LOOKS[:start])
        unused = (look for look in candidates if look not in looks.values())
        looks[manager] = next(unused, OTHER_LOOKS[start])
    return looks


def series_styles(all_series: list[Series]) -> dict[Series, Style]:
    looks = manager_looks(series.manager for series in all_series)
    return {
        series: {
            "color": looks[series.manager][0],
            "marker": looks[series.manager][1],
            "fillstyle": ORACLE_FILLS[series.oracle],
            "linestyle": ORACLE_DASHES[series.oracle],
            "zorder": 2 if series.is_collector else 3,
        }
        for series in all_series
    }
