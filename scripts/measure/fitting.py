"""Fits one manager's prices to its native runs.

A few totals cannot tell thirty prices apart: a rare operation would soak up the errors of the
common ones, and two that go together could share their price in any way. So each source line's
instructions are first given to the operations that the line runs in step with. The totals then
only adjust the prices that this yields.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy
from numpy.typing import NDArray
from scipy.optimize import nnls

Array = NDArray[numpy.float64]

# Giving an operation one instruction of a line counts as much as this relative error in the line.
# So a rare operation cannot explain a busy line, and operations that go together share it equally.
LINE_PENALTY = 0.003
# Doubling a price counts as much as this relative error in the total of one run.
ADJUSTMENT_PENALTY = 0.2
LEAST_PRICE = 0.01  # a price of zero would read as none


class Sample(NamedTuple):
    operations: dict[str, int]
    lines: Mapping[Hashable, int]  # instructions, by source line

    def instructions(self) -> int:
        return sum(self.lines.values())


def solve_near(equations: Array, wanted: Array, centre: float, penalty: float) -> Array:
    """Least squares with no unknown negative, and each pulled towards `centre`."""
    count = equations.shape[1]
    stacked = numpy.vstack([equations, penalty * numpy.eye(count)])
    padded = numpy.concatenate([wanted, numpy.full(count, penalty * centre)])
    return numpy.array(nnls(stacked, padded, maxiter=100 * count)[0])


def price_line(counts: Array, line: Array) -> Array:
    """One line's instructions for each operation. Both are by run, as shares of the run's total."""
    scale = numpy.linalg.norm(line)
    return solve_near(counts / scale, line / scale, 0, LINE_PENALTY)


def fit(samples: list[Sample]) -> dict[str, float]:
    """The price of each operation that the runs perform."""
    names = sorted({name for each in samples for name, count in each.operations.items() if count})
    lines = dict.fromkeys(line for each in samples for line in each.lines)
    totals = numpy.array([[each.instructions()] for each in samples])
    counts = numpy.array([[each.operations[name] for name in names] for each in samples]) / totals
    by_line = (
        numpy.array([[each.lines.get(line, 0) for line in lines] for each in samples]) / totals
    )
    prices = numpy.sum([price_line(counts, line) for line in by_line.T], axis=0)
    prices *= solve_near(counts * prices, numpy.ones(len(samples)), 1, ADJUSTMENT_PENALTY)
    return {
        name: max(round(float(price), 2), LEAST_PRICE)
        for name, price in zip(names, prices, strict=True)
    }
