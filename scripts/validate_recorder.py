#!/usr/bin/python3
"""Holds the recorder against DHAT and against real Java VMs, and prints Markdown tables.

The exit status is 1 if any figure misses its limit; such figures are in bold.
"""

import argparse
import bisect
import itertools
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKLOAD = ROOT / "traces/workloads/workload"
TEST_PROGRAMS = ["Locals", "Weak"]
PROBES = 7

# Every collection compacts fully, so that the bytes in use after it are the reachable bytes.
# Small buffers keep the ones that other threads take at once from counting.
SERIAL_FLAGS = [
    "-XX:-UseEpsilonGC",
    "-XX:+UseSerialGC",
    "-XX:MarkSweepDeadRatio=0",
    "-XX:MarkSweepAlwaysCompactCount=1",
    "-XX:TLABSize=8k",
    "-XX:-ResizeTLAB",
]
NATIVE_COLUMNS = [
    *("Objects", "DHAT's", "Bytes", "DHAT's"),
    *("CPU, s", "DHAT's", "Ratio", "Trace, bytes an event"),
]
JAVA_COLUMNS = [
    *("Allocated, MB", "Against the VM's count", "Points", "Reachable, MB"),
    *("Against Serial: least", "greatest", "CPU, s", "Times a plain run"),
]


@dataclass
class Run:
    output: str
    errors: str
    cpu_seconds: float


@dataclass
class Program:
    """A command, prepared in a folder of its own."""

    folder: Path
    command: list[str]

    def run(
        self,
        prefix: list[str | Path],
        flags: list[str] | None = None,
        added: dict[str, str] | None = None,
    ) -> Run:
        before = children_cpu_seconds()
        result = subprocess.run(
            [*prefix, self.command[0], *(flags or []), *self.command[1:]],
            cwd=self.folder,
            env={**os.environ, "LC_ALL": "C.UTF-8", "TZ": "UTC", **(added or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            text=True,
        )
        if result.returncode:
            sys.exit(f"{' '.join(self.command)} failed:\n{result.stderr}")
        return Run(result.stdout, result.stderr, children_cpu_seconds() - before)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def prepare(name: str, folder: Path) -> Program:
    if name in TEST_PROGRAMS:
        output_of("javac", "-d", folder, ROOT / f"tests/programs/{name}.java")
        return Program(folder, ["java", "-cp", ".", name])
    output_of(WORKLOAD, "prepare", name, folder)
    output_of(WORKLOAD, "run", name, folder, "echo")
    return Program(folder, (folder / "stdout.txt").read_text().split())


def judged(text: str, within_limit: bool) -> str:
    return text if within_limit else f"**{text}**"


def deviation(share: float, limit: float) -> str:
    return judged(f"{share:+.2%}", abs(share) <= limit)


def matching_variables(prefixes: list[list[str | Path]], folder: Path) -> list[dict[str, str]]:
    """What to add under each prefix so that the program gets environments of the same shape.

    Each tool sets variables of its own, and a program such as gawk copies them all to its heap.
    """

    def seen(prefix: list[str | Path], added: dict[str, str]) -> dict[str, str]:
        text = Program(folder, ["env", "-0"]).run(prefix, added=added).output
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


def native_row(heapsim: Path, program: Program) -> list[str]:
    trace = program.folder / "trace.hst"
    prefixes: list[list[str | Path]] = [
        [heapsim, "record", "-o", trace, "--"],
        ["valgrind", "--tool=dhat", "--dhat-out-file=/dev/null"],
    ]
    variables = matching_variables(prefixes, program.folder)
    recording, dhat = (
        program.run(prefix, added=added) for prefix, added in zip(prefixes, variables, strict=True)
    )
    (totals,) = re.findall(r"Total: +([\d,]+) bytes in ([\d,]+) blocks", dhat.errors)
    info = json.loads(output_of(heapsim, "info", trace, "--json"))
    objects, allocated = f"{info['objects']:,}", f"{info['allocated_bytes']:,}"
    ratio = recording.cpu_seconds / dhat.cpu_seconds
    return [
        *(judged(objects, objects == totals[1]), totals[1]),
        *(judged(allocated, allocated == totals[0]), totals[0]),
        *(f"{recording.cpu_seconds:.1f}", f"{dhat.cpu_seconds:.1f}"),
        judged(f"{ratio:.2f}", ratio <= 0.5),
        f"{trace.stat().st_size / info['events']:.2f}",
    ]


def nearest_index(ascending: list[int], value: int) -> int:
    above = bisect.bisect(ascending, value, lo=1, hi=len(ascending) - 1)
    return min(above - 1, above, key=lambda index: abs(ascending[index] - value))


def reachable_bytes(heapsim: Path, trace: Path, survivors: int, points: list[int]) -> list[int]:
    """What the oracle keeps when each point's bytes have been allocated in the measured part."""
    rows = (line.split(",") for line in output_of(heapsim, "oracle", trace, "--csv").split()[1:])
    objects = [(int(row[1]), int(row[3] or sys.maxsize)) for row in rows]
    totals = list(itertools.accumulate(size for size, _ in objects[survivors:]))
    clocks = [survivors + 1 + nearest_index(totals, point) for point in points]
    return [sum(size for size, death in objects[:clock] if death >= clock) for clock in clocks]


def java_row(heapsim: Path, program: Program, warmup: int) -> list[str]:
    trace = program.folder / "trace.hst"
    agent = f"-agentpath:{heapsim.parent}/recorder/agent.so=warmup={warmup}"
    recording = program.run([heapsim, "record", "-o", trace, f"--warmup={warmup}", "--"])
    plain = program.run([], [agent])
    info = json.loads(output_of(heapsim, "info", trace, "--json"))
    allocated = info["measured"]["allocated_bytes"]

    interval = int(allocated / (PROBES + 0.5))
    flags = [f"@{heapsim.parent}/recorder/vm.flags", *SERIAL_FLAGS, f"{agent},probe={interval}"]
    probes = re.findall(r"allocated_bytes=(\d+) live_bytes=(\d+)", program.run([], flags).errors)
    survivors = info["objects"] - info["measured"]["objects"]
    reachable = reachable_bytes(heapsim, trace, survivors, [int(point) for point, _ in probes])
    errors = [ours / int(real) - 1 for ours, (_, real) in zip(reachable, probes, strict=True)]
    slowdown = recording.cpu_seconds / plain.cpu_seconds
    return [
        f"{allocated / 1e6:.1f}",
        deviation(allocated / info["notes"]["vm_allocated_bytes"] - 1, 0.01),
        judged(str(len(probes)), len(probes) >= 5),
        f"{min(reachable) / 1e6:.1f}-{max(reachable) / 1e6:.1f}",
        *(deviation(min(errors), 0.02), deviation(max(errors), 0.02)),
        f"{recording.cpu_seconds:.0f}",
        # The limit is for workloads: a test program takes less time than translating the VM does.
        judged(f"{slowdown:.0f}", slowdown <= 30 or program.command[-1] in TEST_PROGRAMS),
    ]


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(names: list[str], is_java: bool, heapsim: Path, warmup: int) -> bool:
    """Returns whether every figure is within its limit."""
    columns = JAVA_COLUMNS if is_java else NATIVE_COLUMNS
    print_row(["Program", *columns])
    print_row(["---", *["---:"] * len(columns)])
    passed = True
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["HEAPSIM_CACHE"] = f"{folder}/cache"
            program = prepare(name, Path(folder))
            row = java_row(heapsim, program, warmup) if is_java else native_row(heapsim, program)
        print_row([f"`{name}`", *row])
        passed &= not any(cell.startswith("**") for cell in row)
    print()
    return passed


def main() -> int:
    native = output_of(WORKLOAD, "list", "native").split()
    java = output_of(WORKLOAD, "list", "java").split() + TEST_PROGRAMS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(native + java)}")
    parser.add_argument("--heapsim", type=Path, default=ROOT / "build/heapsim")
    parser.add_argument("--warmup", type=int, default=2, help="Java runs before the measured one")
    options = parser.parse_args()
    names = options.names or native + java
    for name in set(names) - set(native + java):
        parser.error(f"unknown program '{name}'")

    passed = True
    for group in native, java:
        if chosen := [name for name in names if name in group]:
            passed &= print_table(chosen, group is java, options.heapsim.resolve(), options.warmup)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
