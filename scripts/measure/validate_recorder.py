"""Holds the recorder against DHAT and against real Java VMs.

A figure that misses its limit is in bold, and makes the exit status 1. With programs named, it
checks only those and leaves docs/validation.md alone.
"""

import bisect
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .timing import usage_of
from .tools import (
    BUILD,
    HEAPSIM,
    ROOT,
    VALIDATION,
    WORKLOAD,
    heapsim_json,
    in_parallel,
    judged,
    output_of,
    publish,
    second_trace_of,
    table,
    warm_up_runs,
    workloads,
)

# Each with its warm-up runs. A workload has as many as its first recording had.
TEST_PROGRAMS = {"Locals": 2, "Weak": 2}
PROBES = 7

# Every collection compacts fully, so that the bytes in use after it are the reachable bytes.
# Small buffers keep the ones that other threads take at once from counting.
SERIAL_FLAGS = [
    "-XX:MarkSweepAlwaysCompactCount=1",
    "-XX:TLABSize=8k",
    "-XX:-ResizeTLAB",
]
NATIVE_COLUMNS = ["Objects", "DHAT's", "Bytes", "DHAT's"]
JAVA_COLUMNS = [
    *("Allocated, MB", "Against the VM's count", "Points", "Reachable, MB"),
    *("Against Serial: least", "greatest", "CPU, s", "Times a plain run"),
]

Words = Sequence[str | Path]


@dataclass
class Program:
    """A command, prepared in a folder of its own. A prefix goes before it, and flags after its
    first word."""

    name: str
    folder: Path
    command: list[str]

    def run(
        self, prefix: Words = (), flags: Words = (), added: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            self._words(prefix, flags),
            capture_output=True,
            errors="replace",
            text=True,
            **self._surroundings(added or {}),
        )
        if result.returncode:
            sys.exit(f"{' '.join(self.command)} failed:\n{result.stderr}")
        return result

    def cpu_seconds(self, prefix: Words = (), flags: Words = ()) -> float:
        return usage_of(*self._words(prefix, flags), **self._surroundings({})).cpu_seconds

    def _words(self, prefix: Words, flags: Words) -> Words:
        return [*prefix, self.command[0], *flags, *self.command[1:]]

    def _surroundings(self, added: dict[str, str]) -> dict[str, Any]:
        variables = os.environ | {"LC_ALL": "C.UTF-8", "TZ": "UTC"} | added
        return {"cwd": self.folder, "env": variables, "stdin": subprocess.DEVNULL}


def prepare(name: str, folder: Path) -> Program:
    if name in TEST_PROGRAMS:
        output_of("javac", "-d", folder, ROOT / f"tests/programs/{name}.java")
        return Program(name, folder, ["java", "-cp", ".", name])
    output_of(WORKLOAD, "prepare", name, folder)
    output_of(WORKLOAD, "run", name, folder, "echo")
    return Program(name, folder, (folder / "stdout.txt").read_text().split())


def deviation(share: float, limit: float) -> str:
    return judged(f"{share:+.2%}", abs(share) <= limit)


def matching_variables(prefixes: list[Words], folder: Path) -> list[dict[str, str]]:
    """What to add under each prefix so that the program gets environments of the same shape.

    Each tool sets variables of its own, and a program such as gawk copies them all to its heap.
    """

    def seen(prefix: Words, added: dict[str, str]) -> dict[str, str]:
        text = Program("env", folder, ["env", "-0"]).run(prefix, added=added).stdout
        return dict(entry.split("=", 1) for entry in text.split("\0")[:-1])

    library = folder / "fixed_time.so"
    output_of("cc", "-shared", "-fPIC", "-o", library, ROOT / "tests/programs/fixed_time.c")
    first, second = (seen(prefix, {}) for prefix in prefixes)
    differing = {name: ":" for name, _ in first.items() ^ second.items()}
    differing["LD_PRELOAD"] = str(library)
    views = [seen(prefix, differing) for prefix in prefixes]
    longest = {name: max(len(view[name]) for view in views) for name in differing}
    return [
        {
            name: differing[name] + ":" * (length - len(view[name]))
            for name, length in longest.items()
        }
        for view in views
    ]


def native_row(program: Program, trace: Path) -> list[str]:
    prefixes: list[Words] = [
        [HEAPSIM, "record", "-o", trace, "--"],
        ["valgrind", "--tool=dhat", "--dhat-out-file=/dev/null"],
    ]
    variables = matching_variables(prefixes, program.folder)
    _, dhat = (
        program.run(prefix, added=added) for prefix, added in zip(prefixes, variables, strict=True)
    )
    (totals,) = re.findall(r"Total: +([\d,]+) bytes in ([\d,]+) blocks", dhat.stderr)
    info = heapsim_json("info", trace)
    objects, allocated = f"{info['objects']:,}", f"{info['allocated_bytes']:,}"
    return [
        judged(objects, objects == totals[1]),
        totals[1],
        judged(allocated, allocated == totals[0]),
        totals[0],
    ]


def nearest_index(ascending: list[int], value: int) -> int:
    above = bisect.bisect(ascending, value, lo=1, hi=len(ascending) - 1)
    return min(above - 1, above, key=lambda index: abs(ascending[index] - value))


def reachable_bytes(trace: Path, survivors: int, points: list[int]) -> list[int]:
    """What the oracle keeps when each point's bytes have been allocated in the measured part."""
    rows = (line.split(",") for line in output_of(HEAPSIM, "oracle", trace, "--csv").split()[1:])
    objects = [(int(row[1]), int(row[3] or sys.maxsize)) for row in rows]
    totals = list(itertools.accumulate(size for size, _ in objects[survivors:]))
    clocks = [survivors + 1 + nearest_index(totals, point) for point in points]
    return [sum(size for size, death in objects[:clock] if death >= clock) for clock in clocks]


def java_row(program: Program, trace: Path) -> list[str]:
    is_test = program.name in TEST_PROGRAMS
    warm_up = TEST_PROGRAMS[program.name] if is_test else warm_up_runs(program.name)
    agent = f"-agentpath:{BUILD}/recorder/agent.so=warmup={warm_up}"
    seconds = program.cpu_seconds([HEAPSIM, "record", "-o", trace, f"--warmup={warm_up}", "--"])
    slowdown = seconds / program.cpu_seconds(flags=[agent])
    info = heapsim_json("info", trace)
    allocated = info["measured"]["allocated_bytes"]

    interval = int(allocated / (PROBES + 0.5))
    flags = [f"@{BUILD}/recorder/vm.flags", *SERIAL_FLAGS, f"{agent},probe={interval}"]
    probes = re.findall(r"allocated_bytes=(\d+) live_bytes=(\d+)", program.run(flags=flags).stderr)
    survivors = info["objects"] - info["measured"]["objects"]
    reachable = reachable_bytes(trace, survivors, [int(point) for point, _ in probes])
    errors = [ours / int(real) - 1 for ours, (_, real) in zip(reachable, probes, strict=True)]
    return [
        f"{allocated / 1e6:.1f}",
        deviation(allocated / info["notes"]["vm_allocated_bytes"] - 1, 0.01),
        judged(str(len(probes)), len(probes) >= 5),
        f"{min(reachable) / 1e6:.1f}-{max(reachable) / 1e6:.1f}",
        *(deviation(min(errors), 0.02), deviation(max(errors), 0.02)),
        f"{seconds:.0f}",
        # The limit is for workloads: a test program takes less time than translating the VM does.
        judged(f"{slowdown:.0f}", slowdown <= 30 or is_test),
    ]


def row_for(name: str) -> list[str]:
    """A Java workload's trace is kept, to serve as the study's second recording."""
    with tempfile.TemporaryDirectory() as folder:
        program = prepare(name, Path(folder))
        trace = second_trace_of(name) if name in workloads("java") else Path(folder) / "trace.hst"
        trace.parent.mkdir(parents=True, exist_ok=True)
        row = native_row if name in workloads("native") else java_row
        return [f"`{name}`", *row(program, trace)]


def main() -> int:
    chosen = sys.argv[1:]
    native = workloads("native")
    names = chosen or [*native, *workloads("java"), *TEST_PROGRAMS]
    page = None if chosen else VALIDATION
    native_rows = in_parallel(row_for, [name for name in names if name in native])
    native_table = table(["Program", *NATIVE_COLUMNS], native_rows)
    publish(page, "dhat", native_table)
    # One at a time, since they are timed.
    java_rows = [row_for(name) for name in names if name not in native]
    java_table = table(["Program", *JAVA_COLUMNS], java_rows)
    publish(page, "java", java_table)
    return int("**" in native_table + java_table)


if __name__ == "__main__":
    sys.exit(main())
