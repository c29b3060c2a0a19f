"""The runs that calibration makes of a manager, each counted in the simulator and natively."""

import functools
import hashlib
import subprocess
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from . import synthetic
from .attribution import attribute, count_natively, learn_stacks
from .fitting import Sample
from .tools import BUILD, HEAPSIM, heapsim_json, in_parallel, output_of

TOO_SMALL = 3  # heapsim's status
WITNESS_RECIPE = 7  # brief, and yet it has pointers, zeroing and objects of many sizes
# As a multiple of the peak and bytes more. Recipes take turns, so that collections vary in number.
HEAPS = [(1.5, 100_000), (2, 300_000), (3, 700_000), (5, 1_200_000)]

Run = list[object]


@functools.cache
def listed_managers() -> dict[str, Any]:
    """Those that need prices, by name."""
    return {each["name"]: each for each in heapsim_json("list")["managers"] if not each["real"]}


def calibrated_variants(manager: str) -> list[str]:
    """The names of the variants that its class asks for. The first reads no clock, so natively it
    does the same work as in the simulator."""
    settings = listed_managers()[manager]["calibrations"] or [""]
    return [f"{manager}:{each}" if each else manager for each in settings]


def recipe_trace(index: int) -> Path:
    """Makes the trace, unless the build folder has it from the same recipes."""
    edition = hashlib.sha256(Path(synthetic.__file__).read_bytes()).hexdigest()[:8]
    binary = BUILD / "calibration" / f"{edition}-{index}.hst"
    if not binary.exists():
        binary.parent.mkdir(exist_ok=True)
        text = binary.with_suffix(".txt")
        text.write_text(synthetic.synthetic_trace(index))
        output_of(HEAPSIM, "import", text, "-o", binary)
        text.unlink()
    return binary


def make_traces() -> None:
    with ProcessPoolExecutor() as pool:
        list(pool.map(recipe_trace, range(len(synthetic.RECIPES))))


@functools.cache
def peak_bytes(index: int) -> int:
    return int(heapsim_json("info", recipe_trace(index))["peak_bytes"]["reach"])


def fits(run: Run) -> bool:
    command = [str(word) for word in (HEAPSIM, "run", *run, "--native-only")]
    return subprocess.run(command, capture_output=True).returncode != TOO_SMALL


def runs_on(variant: str, index: int) -> list[Run]:
    """The arguments of `heapsim run` for one recipe."""
    run: Run = [recipe_trace(index), "--manager", variant]
    if listed_managers()[variant.split(":")[0]]["kind"] == "allocator":
        return [[*run, "--oracle", oracle] for oracle in ("reach", "live")]
    multiple, more = HEAPS[(index + 1) % len(HEAPS)]
    heap = int(multiple * peak_bytes(index)) + more
    while not fits([*run, "--heap", heap]):
        heap += heap // 4
    return [[*run, "--heap", heap]]


def witness_run(manager: str) -> Run:
    """The run by which stale prices are noticed."""
    return runs_on(calibrated_variants(manager)[0], WITNESS_RECIPE)[0]


def operations_of(run: Run) -> dict[str, int]:
    return dict(heapsim_json("run", *run, "--operations")["operations"])


def take_samples(runs: Sequence[Run]) -> list[Sample]:
    counts = in_parallel(count_natively, runs)
    learn_stacks(address for each in counts for address in each)
    return [
        Sample(operations, {at: events["Ir"] for at, events in attribute(each).places.items()})
        for operations, each in zip(in_parallel(operations_of, runs), counts, strict=True)
    ]
