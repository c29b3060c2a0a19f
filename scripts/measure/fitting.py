"""Fits one manager's prices to its native runs.

A few totals cannot tell thirty prices apart: a rare operation would soak up the errors of the
common ones, and two that go together could share their price in any way. So each source line's
instructions are first given to the operations that the line runs in step with, by preference those
that are counted beside it. The totals then only adjust the prices that this yields.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy
from numpy.typing import NDArray
from scipy.optimize import nnls

from .attribution import Place

Array = NDArray[numpy.float64]

# Giving an operation one instruction of a line counts as much as this relative error in the line.
# So a rare operation cannot explain a busy line, and operations that go together share it equally.
NEAR_PENALTY, FAR_PENALTY = 0.003, 0.01
# Doubling a price counts as much as this relative error in the total of one run.
ADJUSTMENT_PENALTY = 0.1
LEAST_PRICE = 0.01  # a price of zero would read as none


class Sample(NamedTuple):
    operations: dict[str, int]
    places: dict[Place, int]  # instructions

    def instructions(self) -> int:
        return sum(self.places.values())


def solve_near(equations: Array, wanted: Array, centre: float, penalties: Array) -> Array:
    """Least squares with no unknown negative, and each pulled towards `centre`."""
    stacked = numpy.vstack([equations, numpy.diag(penalties)])
    padded = numpy.concatenate([wanted, penalties * centre])
    return numpy.array(nnls(stacked, padded, maxiter=100 * len(penalties))[0])


def merge_copies(places: list[Place], shares: Array) -> dict[Place, Array]:
    """Adds up the inlined copies of each line, since only together do they follow an operation.
    `shares` has a column for each place."""
    copies = defaultdict(list)
    for column, place in enumerate(places):
        copies[place.line, place.is_in_replay_loop].append(column)
    merged = {}
    for (line, is_in_replay_loop), columns in copies.items():
        operations = frozenset(name for column in columns for name in places[column].operations)
        merged[Place(line, operations, is_in_replay_loop)] = shares[:, columns].sum(axis=1)
    return merged


def price_place(place: Place, instructions: Array, names: list[str], counts: Array) -> Array:
    """Its instructions for each operation. The arrays are by run, as shares of the run's total."""
    scale = numpy.linalg.norm(instructions)
    penalties = [NEAR_PENALTY if name in place.operations else FAR_PENALTY for name in names]
    return solve_near(counts / scale, instructions / scale, 0, numpy.array(penalties))


def fit(samples: list[Sample]) -> dict[str, float]:
    """The price of each operation that the runs perform."""
    names = sorted({name for each in samples for name, count in each.operations.items() if count})
    places = list(dict.fromkeys(place for each in samples for place in each.places))
    totals = numpy.array([[each.instructions()] for each in samples])
    counts = numpy.array([[each.operations[name] for name in names] for each in samples]) / totals
    shares = numpy.array([[each.places.get(at, 0) for at in places] for each in samples]) / totals

    # A real program makes far more accesses than these traces do, so the operations that go with
    # accesses must take on none of the manager's other work.
    of_loops = {name for place in places if place.is_in_replay_loop for name in place.operations}
    others = counts * [name not in of_loops for name in names]
    prices = numpy.zeros(len(names))
    for place, share in merge_copies(places, shares).items():
        prices += price_place(place, share, names, counts if place.is_in_replay_loop else others)

    penalties = numpy.full(len(names), ADJUSTMENT_PENALTY)
    prices *= solve_near(counts * prices, numpy.ones(len(samples)), 1, penalties)
    return {
        name: max(round(float(price), 2), LEAST_PRICE)
        for name, price in zip(names, prices, strict=True)
    }
