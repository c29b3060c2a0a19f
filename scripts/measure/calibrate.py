"""Derives the instructions that each operation takes, and rewrites allocators/costs.inc.

Each manager runs natively under Cachegrind on synthetic traces. The simulator counts the operations
of the same runs, and least squares on the relative error gives their costs.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy
from scipy.optimize import lsq_linear

from .cachegrind import manager_share, native_profile
from .synthetic import RECIPES, synthetic_trace
from .tools import HEAPSIM, ROOT, heapsim_json, in_parallel, managers, output_of, publish, table

COSTS = ROOT / "allocators/costs.inc"
LEAST_COST = 0.5  # no operation is free, however the fit shares out those that go together


class Sample(NamedTuple):
    manager: str
    operations: dict[str, int]
    instructions: int


def write_trace(folder: Path, index: int) -> Path:
    text, binary = folder / f"{index}.txt", folder / f"{index}.hst"
    text.write_text(synthetic_trace(index))
    output_of(HEAPSIM, "import", text, "-o", binary)
    return binary


def runs_on(trace: Path) -> list[list[object]]:
    runs: list[list[object]] = [
        [trace, "--manager", name, "--oracle", oracle]
        for name in managers("allocator")
        for oracle in ("live", "reach")
    ]
    for name in managers("collector"):
        runs += [[trace, "--manager", name, "--heap", heap] for heap in ("1.2x", "3x")]
    return runs


def take_sample(run: list[object]) -> Sample:
    counted = heapsim_json("run", *run, "--operations")
    profile = native_profile([*run, "--heap", counted["heap_bytes"] or "1x"])
    return Sample(str(run[2]), counted["operations"], manager_share(profile)["Ir"])


def fit(samples: list[Sample]) -> dict[str, float]:
    names = list(samples[0].operations)
    shares = numpy.array(
        [[each.operations[name] / each.instructions for name in names] for each in samples]
    )
    unseen = [name for name, column in zip(names, shares.T, strict=True) if not column.any()]
    if unseen:
        sys.exit(f"no calibration run performs {', '.join(unseen)}; add a recipe that does")
    scales = shares.max(axis=0)
    fitted = lsq_linear(
        shares / scales, numpy.ones(len(samples)), (LEAST_COST * scales, numpy.inf), "bvls"
    )
    return {
        name: round(float(cost), 2) for name, cost in zip(names, fitted.x / scales, strict=True)
    }


def errors_by_manager(samples: list[Sample], costs: dict[str, float]) -> dict[str, list[float]]:
    errors: dict[str, list[float]] = {}
    for sample in samples:
        predicted = sum(count * costs[name] for name, count in sample.operations.items())
        errors.setdefault(sample.manager, []).append(abs(predicted / sample.instructions - 1))
    return errors


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        traces = [write_trace(Path(folder), index) for index in range(len(RECIPES))]
        samples = in_parallel(take_sample, [run for trace in traces for run in runs_on(trace)])
    costs = fit(samples)
    lines = [f"[OPERATION_{name}] = {cost},\n" for name, cost in costs.items()]
    COSTS.write_text(
        "/* Instructions for each operation. `make calibrate` writes this file. */\n"
        + "".join(lines)
    )
    rows = [
        (f"`{manager}`", len(errors), f"{numpy.mean(errors):.1%}", f"{max(errors):.1%}")
        for manager, errors in errors_by_manager(samples, costs).items()
    ]
    publish(ROOT / "docs/costs.md", "fit", table(["Manager", "Runs", "Mean error", "Worst"], rows))


if __name__ == "__main__":
    main()
