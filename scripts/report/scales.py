"""Logarithmic axes labelled with plain numbers, however narrow or wide their range."""

import itertools
import math

from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

MOST_TICKS = 10
MOST_CHARACTERS = 28
AXIS_CHARACTERS = 40  # that would fit along a small panel
NARROW_RANGE = 2.5
# Ever sparser sets of ticks within a decade.
MANTISSAS = ((1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


def labels_collide(ticks: list[float], low: float, high: float) -> bool:
    """Were they side by side."""
    return any(
        AXIS_CHARACTERS * math.log(right / left, high / low) < len(f"{left:g} {right:g}") / 2
        for left, right in itertools.pairwise(ticks)
    )


def log_ticks(low: float, high: float, is_horizontal: bool = False) -> list[float]:
    if high / low < NARROW_RANGE:
        return list(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high))
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for mantissas in MANTISSAS:
        candidates = (mantissa * 10.0**exponent for exponent in exponents for mantissa in mantissas)
        ticks = [tick for tick in candidates if low <= tick <= high]
        if is_horizontal and labels_collide(ticks, low, high):
            continue
        if len(ticks) <= MOST_TICKS and sum(len(f"{tick:g}") for tick in ticks) <= MOST_CHARACTERS:
            break
    return ticks


def label_plainly(axis: Axis, suffix: str) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}{suffix}"))


def tick_log_axis(axis: Axis, suffix: str = "") -> None:
    """Call this once the axis has its final limits."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(FixedLocator(log_ticks(low, high, axis.axis_name == "x")))
    axis.set_minor_locator(NullLocator())
    label_plainly(axis, suffix)
