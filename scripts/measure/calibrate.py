"""Derives the instructions that each operation takes, and rewrites allocators/costs.inc.

Each manager runs natively under Cachegrind on synthetic traces. The simulator counts the operations
of the same runs, and least squares on the relative error gives their costs.
"""

import subprocess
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
VARIANTS = ["rc:bits=2:overflow=table", "rc-deferred:cycles=trial"]
TOO_SMALL = 3
# Operations that go together can share their price in any way. A faint pull towards a typical
# price, and a floor, keep the fit from making one of them free.
TYPICAL_COST, PULL, LEAST_COST = 15, 5e-4, 2


class Sample(NamedTuple):
    manager: str
    operations: dict[str, int]
    instructions: int


def write_trace(folder: Path, index: int) -> Path:
    text, binary = folder / f"{index}.txt", folder / f"{index}.hst"
    text.write_text(synthetic_trace(index))
    output_of(HEAPSIM, "import", text, "-o", binary)
    return binary


def fitting_heap(trace: Path, manager: str, heap: int) -> int:
    command = [str(word) for word in (HEAPSIM, "run", trace, "--manager", manager, "--operations")]
    while subprocess.run([*command, f"--heap={heap}"], capture_output=True).returncode == TOO_SMALL:
        heap += heap // 2
    return heap


def runs_on(index: int, trace: Path) -> list[list[object]]:
    """Tight and roomy heaps take turns."""
    runs: list[list[object]] = [
        [trace, "--manager", name, "--oracle", oracle]
        for name in managers("allocator")
        for oracle in ("live", "reach")
    ]
    peak = heapsim_json("info", trace)["peak_bytes"]["reach"]
    for turn, name in enumerate(managers("collector"), index):
        heap = (peak * 2 + 300_000, peak * 3 + 700_000, peak * 5 + 1_200_000)[turn % 3]
        runs.append([trace, "--manager", name, "--heap", fitting_heap(trace, name, heap)])
    tight = peak + peak // 2 + 100_000  # so that cycles have to be collected
    return runs + [
        [trace, "--manager", name, "--heap", fitting_heap(trace, name, tight)] for name in VARIANTS
    ]


def take_sample(run: list[object]) -> Sample:
    operations = heapsim_json("run", *run, "--operations")["operations"]
    instructions = manager_share(native_profile(run))["Ir"]
    return Sample(str(run[2]).split(":")[0], operations, instructions)


def fit(samples: list[Sample]) -> dict[str, float]:
    names = list(samples[0].operations)
    shares = numpy.array(
        [[each.operations[name] / each.instructions for name in names] for each in samples]
    )
    unseen = [name for name, column in zip(names, shares.T, strict=True) if not column.any()]
    if unseen:
        sys.exit(f"no calibration run performs {', '.join(unseen)}; add a recipe that does")
    equations = numpy.vstack([shares, PULL * numpy.eye(len(names))])
    wanted = [1.0] * len(samples) + [PULL * TYPICAL_COST] * len(names)
    fitted = lsq_linear(equations, wanted, (LEAST_COST, numpy.inf), "bvls", tol=1e-14).x
    return {name: round(float(cost), 2) for name, cost in zip(names, fitted, strict=True)}


def errors_by_manager(samples: list[Sample], costs: dict[str, float]) -> dict[str, list[float]]:
    errors: dict[str, list[float]] = {}
    for sample in samples:
        predicted = sum(count * costs[name] for name, count in sample.operations.items())
        errors.setdefault(sample.manager, []).append(abs(predicted / sample.instructions - 1))
    return errors


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        traces = [write_trace(Path(folder), index) for index in range(len(RECIPES))]
        samples = in_parallel(
            take_sample, [run for each in enumerate(traces) for run in runs_on(*each)]
        )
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
