"""Runs a manager's native copy on the reference core, to learn the pace of its code."""

import functools
import os
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .samples import calibrated_variants, fits, listed_managers
from .tools import BUILD, HEAPSIM, heapsim_json, output_of

OBJECTS = 400_000
KEPT_TREES = 5_000
SIZES = (32, 32, 32, 48, 64, 120)


def tree_lines(chance: random.Random, first: int, count: int) -> Iterator[str]:
    """A list, or a tree with two or three children to a node. Two types of node take turns."""
    width, sizes = chance.randrange(1, 4), chance.sample(SIZES, 2)
    for index in range(count):
        yield f"new {first + index} {sizes[index % 2]}"
        if index:
            parent, field = divmod(index - 1, width)
            yield f"link {first + parent} {8 * field} {first + index}"


def forest_lines() -> Iterator[str]:
    """Half of the trees replace a random one in a table. The live ones far exceed the core's L2."""
    chance = random.Random(0)
    yield f"new 1 {8 * KEPT_TREES}\nroot 0 1"
    first = 2
    while first < OBJECTS:
        count = chance.randrange(1, 40)
        yield from tree_lines(chance, first, count)
        if chance.random() < 0.5:
            yield f"link 1 {8 * chance.randrange(KEPT_TREES)} {first}"
        first += count


@functools.cache
def forest_trace() -> Path:
    trace = BUILD / "calibration/forest.hst"
    trace.parent.mkdir(exist_ok=True)
    text = trace.with_suffix(".txt")
    text.write_text("\n".join(forest_lines()))
    output_of(HEAPSIM, "import", text, "-o", trace)
    text.unlink()
    return trace


def pace_of(manager: str) -> dict[str, int]:
    """The counts of its two samples, by their names in its file of prices."""
    run: list[object] = [forest_trace(), "--manager", calibrated_variants(manager)[0]]
    heap = 3 * int(heapsim_json("info", forest_trace())["peak_bytes"]["reach"])
    if listed_managers()[manager]["kind"] == "collector":
        while not fits([*run, "--heap", heap]):
            heap += heap // 4
        run += ["--heap", heap]
    command = [BUILD / "pacer", "--tool=heapsim-pacer", "--quiet", HEAPSIM, "run", *run]
    printed = subprocess.run(
        [*map(str, command), "--native-only"],
        env=os.environ | {"VALGRIND_LAUNCHER": "heapsim"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    return {name: int(count) for name, count in map(str.split, printed.splitlines()) if int(count)}
