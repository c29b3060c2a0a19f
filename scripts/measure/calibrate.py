"""Derives the instructions that each operation takes, and rewrites sim/interface/costs.inc.

Each manager runs natively under Cachegrind on synthetic traces. The simulator counts the operations
of the same runs, and least squares on the relative error gives their costs.

With managers named, it runs those alone, and refits only the operations that no other performs.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy
from scipy.optimize import lsq_linear

from .cachegrind import access_share, manager_share, native_profile
from .synthetic import RECIPES, synthetic_trace
from .tools import HEAPSIM, ROOT, heapsim_json, in_parallel, managers, output_of, publish, table

COSTS = ROOT / "sim/interface/costs.inc"
VARIANTS = [
    "rc:bits=2:overflow=table",
    "rc-deferred:cycles=trial",
    "metronome:barrier=lazy",
    "fixedblock:arrays=tree:words=4",
]
ACCESS_OPERATIONS = {
    "READ_BARRIER_EAGER",
    "READ_BARRIER_LAZY",
    "ARRAYLET_ACCESS",
    "FIXED_LINK",
    "FIXED_INDEX",
    "FIXED_TREE",
    "FIXED_LEVEL",
}
FEWEST_ACCESSES = 10_000
TOO_SMALL = 3
# Operations that go together can share their price in any way. A faint pull towards a typical
# price, and a floor, keep the fit from making one of them free.
TYPICAL_COST, PULL, LEAST_COST = 15, 5e-4, 2


class Sample(NamedTuple):
    manager: str
    operations: dict[str, int]
    instructions: int


def read_costs() -> dict[str, float]:
    return {
        name: float(cost)
        for name, cost in re.findall(r"OPERATION_(\w+)\] = ([\d.]+)", COSTS.read_text())
    }


def predict(operations: dict[str, int], costs: dict[str, float]) -> float:
    return sum(operations[name] * cost for name, cost in costs.items())


def write_trace(folder: Path, index: int) -> Path:
    text, binary = folder / f"{index}.txt", folder / f"{index}.hst"
    text.write_text(synthetic_trace(index))
    output_of(HEAPSIM, "import", text, "-o", binary)
    return binary


def repeatable(manager: str) -> str:
    """A schedule by time would do other work natively than in the simulator."""
    return f"{manager}:schedule=work" if manager.startswith("metronome") else manager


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
        name = repeatable(name)
        heap = (peak * 2 + 300_000, peak * 3 + 700_000, peak * 5 + 1_200_000)[turn % 3]
        runs.append([trace, "--manager", name, "--heap", fitting_heap(trace, name, heap)])
    tight = peak + peak // 2 + 100_000  # so that cycles have to be collected
    return runs + [
        [trace, "--manager", name, "--heap", fitting_heap(trace, name, tight)]
        for name in map(repeatable, VARIANTS)
    ]


def manager_of(run: list[object]) -> str:
    return str(run[2]).split(":")[0]


def operations_of(run: list[object]) -> dict[str, int]:
    operations = heapsim_json("run", *run, "--operations")["operations"]
    return {name: count for name, count in operations.items() if name != "MEASURED"}


def take_samples(run: list[object]) -> list[Sample]:
    """What is added to accesses is a sample of its own, or its small prices would be lost."""
    operations, profile = operations_of(run), native_profile(run)
    whole = Sample(manager_of(run), operations, manager_share(profile)["Ir"])
    accesses = {name: count * (name in ACCESS_OPERATIONS) for name, count in operations.items()}
    if sum(accesses.values()) < FEWEST_ACCESSES:
        return [whole]
    return [whole, Sample("accesses", accesses, access_share(profile)["Ir"])]


def fit(samples: list[Sample], kept: dict[str, float]) -> dict[str, float]:
    """The costs of all operations, of which those in `kept` stay as they are."""
    names = [name for name in samples[0].operations if name not in kept]
    shares = numpy.array(
        [[each.operations[name] / each.instructions for name in names] for each in samples]
    )
    unseen = [name for name, column in zip(names, shares.T, strict=True) if not column.any()]
    if unseen:
        sys.exit(f"no calibration run performs {', '.join(unseen)}; add a recipe that does")
    equations = numpy.vstack([shares, PULL * numpy.eye(len(names))])
    wanted = [1 - predict(each.operations, kept) / each.instructions for each in samples]
    wanted += [PULL * TYPICAL_COST] * len(names)
    fitted = lsq_linear(equations, wanted, (LEAST_COST, numpy.inf), "bvls", tol=1e-14).x
    costs = kept | {name: round(float(cost), 2) for name, cost in zip(names, fitted, strict=True)}
    return {name: costs[name] for name in samples[0].operations}


def errors_by_manager(samples: list[Sample], costs: dict[str, float]) -> dict[str, list[float]]:
    errors: dict[str, list[float]] = {}
    for sample in samples:
        predicted = predict(sample.operations, costs)
        errors.setdefault(sample.manager, []).append(abs(predicted / sample.instructions - 1))
    return errors


def main() -> None:
    only = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        traces = in_parallel(lambda index: write_trace(Path(folder), index), range(len(RECIPES)))
        runs = [
            run
            for each in in_parallel(lambda each: runs_on(*each), enumerate(traces))
            for run in each
        ]
        others = [run for run in runs if only and manager_of(run) not in only]
        shared = {
            name for each in in_parallel(operations_of, others) for name in each if each[name]
        }
        taken = in_parallel(take_samples, [run for run in runs if run not in others])
    samples = [sample for each in taken for sample in each]
    kept = {name: cost for name, cost in read_costs().items() if name in shared}
    costs = fit(samples, kept)
    lines = [f"[OPERATION_{name}] = {cost},\n" for name, cost in costs.items()]
    COSTS.write_text(
        "/* Instructions for each operation. `make calibrate` writes this file. */\n"
        + "".join(lines)
    )
    rows = [
        (f"`{manager}`", len(errors), f"{numpy.mean(errors):.1%}", f"{max(errors):.1%}")
        for manager, errors in errors_by_manager(samples, costs).items()
    ]
    publish(
        None if only else ROOT / "docs/costs.md",
        "fit",
        table(["Manager", "Runs", "Mean error", "Worst"], rows),
    )


if __name__ == "__main__":
    main()
