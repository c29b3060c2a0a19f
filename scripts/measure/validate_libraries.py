"""Holds the real malloc libraries' runs against plain processes that make the same calls, and
measures how far the runs repeat. The arguments are native workloads; with none, all of them."""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .tools import (
    BUILD,
    HEAPSIM,
    PRELOADS,
    ROOT,
    calls_of,
    in_parallel,
    output_of,
    publish,
    table,
    trace_of,
    workloads,
)

PAGE = ROOT / "docs/libraries.md"
REPLAY = BUILD / "real/resident_replay"
# As under heapsim: Valgrind would count an instruction for each byte of a `rep movsb`.
TUNABLES = ":".join(
    f"glibc.cpu.x86_{name}_threshold={1 << 47}"
    for name in ("rep_movsb", "rep_stosb", "non_temporal")
)
REPEATS = 3


def write_calls(workload: str, folder: Path) -> int:
    """As a trace that touches all of each object, and for the plain process. Returns how many
    objects there are."""
    objects = 0
    with (folder / "trace").open("w") as trace, (folder / "calls").open("wb") as calls:
        for kind, name, *rest in calls_of(workload):
            if kind in ("work", "free"):
                print(kind, name, file=trace)
                calls.write(struct.pack("3Q", int(name), 0, 0) if kind == "free" else b"")
                continue
            size, old = max(int(rest[0]), 1), rest[1] if kind == "realloc" else ""
            print(f"{kind} {name} {size} {old}\nstore {name} 0 {size}", file=trace)
            calls.write(struct.pack("3Q", int(name), int(old or 0), size))
            objects += 1
    output_of(HEAPSIM, "import", folder / "trace", "-o", folder / "trace.hst")
    return objects


def plainly(manager: str, *command: object) -> str:
    settings = [f"LD_PRELOAD={PRELOADS[manager]}", f"GLIBC_TUNABLES={TUNABLES}"]
    return output_of("env", *settings, *command)


def callgrind_count(manager: str, folder: Path) -> int:
    """Of all that `main` calls, which but for a few calls is the library."""
    path = folder / f"{manager}.callgrind"
    options = ["--tool=callgrind", "--compress-strings=no", f"--callgrind-out-file={path}"]
    plainly(manager, "valgrind", *options, REPLAY, folder / "calls")
    mains = re.findall(r"^fn=main\n(.*?)\n\n", path.read_text(), re.MULTILINE | re.DOTALL)
    return sum(map(int, re.findall(r"^calls=.*\n\S+ (\d+)", "\n".join(mains), re.MULTILINE)))


def fresh_run(trace: Path, manager: str, *prefix: str) -> Any:
    """With an empty cache, so that the library runs again."""
    command = [*prefix, HEAPSIM, "run", trace, "--manager", manager, "--json"]
    with tempfile.TemporaryDirectory() as cache:
        output = subprocess.check_output(
            [*map(str, command), "--oracle", "program", "--heap", "8live"],
            env=os.environ | {"HEAPSIM_CACHE": cache},
        )
    return json.loads(output)


def compare(workload: str) -> list[list[object]]:
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        objects = write_calls(workload, folder)
        for manager in PRELOADS:
            run = fresh_run(folder / "trace.hst", manager)
            ours, our_work = run["footprint_bytes"], run["manager_instructions"] / objects
            theirs = int(plainly(manager, REPLAY, folder / "calls", "resident"))
            their_work = callgrind_count(manager, folder) / objects
            sizes = [f"{ours / 1e6:.2f}", f"{theirs / 1e6:.2f}", f"{ours / theirs - 1:+.1%}"]
            work = [f"{our_work:.1f}", f"{their_work:.1f}", f"{our_work / their_work - 1:+.1%}"]
            rows.append([workload, f"`{manager}`", *sizes, *work])
    return rows


def count_repeats(workload: str) -> int:
    """The managers whose every figure is the same each time, on one processor or on all."""
    one_processor = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    same = 0
    for manager in [*PRELOADS, "boehm"]:
        first = fresh_run(trace_of(workload), manager, *one_processor)
        same += all(fresh_run(trace_of(workload), manager) == first for _ in range(REPEATS - 1))
    return same


def main() -> None:
    names = sys.argv[1:] or workloads("native")
    header = ["Workload", "Library", "Footprint, MB", "Resident, MB", "Gap"]
    header += ["Instructions an object", "Callgrind's", "Gap"]
    rows = [row for rows in in_parallel(compare, names) for row in rows]
    publish(PAGE, "judges", table(header, rows, text_columns=2))
    same, pairs = sum(in_parallel(count_repeats, names)), len(names) * (len(PRELOADS) + 1)
    publish(
        PAGE,
        "repeats",
        f"Each library was run {REPEATS} times from an empty cache, once on a single processor, on "
        f"{' and '.join(names)}.\n"
        f"Every figure was the same each time for {same} of the {pairs} pairs.",
    )


if __name__ == "__main__":
    main()
