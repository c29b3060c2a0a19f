"""Holds `serial` against the real collector: the least -Xmx, the collections, and their time.

A figure that misses its limit is in bold. With programs named, it checks only those and leaves
docs/validation.md alone. The times need an idle machine.
"""

import bisect
import functools
import itertools
import math
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from report.style import manager_looks
from report.sweep import MEBIBYTE

from .tools import (
    BUILD,
    HEAPSIM,
    VALIDATION,
    agent_flags,
    heapsim_json,
    in_parallel,
    judged,
    output_of,
    publish,
    run_workload,
    table,
    trace_of,
    warm_up_runs,
    workloads,
)

GRAIN = 2 * MEBIBYTE  # the VM rounds -Xmx up to this
MULTIPLES = (1.5, 2.5, 4)
OUT_OF_MEMORY = 3
# The metaspace and the program start no collection, as they start none in a trace.
FLAGS = "-XX:MarkSweepDeadRatio=5 -XX:+ExitOnOutOfMemoryError -XX:MetaspaceSize=1g"
FLAGS += " -XX:+DisableExplicitGC"
# A soft reference is cleared only as a last resort.
FLAGS += " -XX:SoftRefLRUPolicyMSPerMB=1000000"


class Collections(NamedTuple):
    young: int
    full: int
    seconds: float


class Point(NamedTuple):
    workload: str
    real: Collections
    predicted: Collections


def count_real(log: str) -> Collections:
    """Since the agent's last. The VM also logs a young collection that it decides not to make."""
    measured = log.rsplit("ForceGarbageCollection) ", 1)[1]
    pauses = re.findall(r"Pause (Young|Full) .*M\) ([\d.]+)ms", measured)
    young = measured.count("Desired survivor size")
    full = sum(kind == "Full" for kind, _ in pauses)
    return Collections(young, full, sum(float(time) for _, time in pauses) / 1000)


def run_real(workload: str, heap: int) -> Collections | None:
    """None if it runs out of memory."""
    with tempfile.NamedTemporaryFile("r") as log:
        flags = f"{agent_flags(workload)},collect=1 {FLAGS} -Xms{heap} -Xmx{heap}"
        flags += f" -Xlog:gc,gc+age=debug:file={log.name}::filecount=0"
        command = run_workload(workload, "env", f"JDK_JAVA_OPTIONS={flags}")
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if result.returncode not in (0, OUT_OF_MEMORY):
            sys.exit(f"{workload} failed in {heap} bytes:\n{result.stderr}")
        return None if result.returncode else count_real(log.read())


def real_minimum(workload: str, guess: int) -> int:
    fits = functools.cache(lambda heap: run_real(workload, heap) is not None)
    if not fits(guess):
        return next(heap for heap in itertools.count(guess, GRAIN) if fits(heap))
    if not fits(guess - GRAIN):
        return guess
    heaps = range(GRAIN, guess, GRAIN)
    return heaps[bisect.bisect_left(heaps, True, key=fits)]


def predict(workload: str, heap: int) -> Collections:
    run = heapsim_json(
        "run", trace_of(workload), "--manager", "serial", "--heap", heap, "--machine", "host"
    )
    full = run["full_collections"]
    return Collections(run["collections"] - full, full, run["collection_cycles"] / run["clock_hz"])


def round_up(heap: float) -> int:
    return math.ceil(heap / GRAIN) * GRAIN


def predict_minimum(trace: Path) -> int:
    return int(
        heapsim_json("run", trace, "--manager", "serial", "--heap", "4x")["minimum_heap_bytes"]
    )


def weakened_trace(workload: str) -> Path:
    trace = BUILD / "traces/weak-soft" / f"{workload}.hst"
    if not trace.exists():
        trace.parent.mkdir(exist_ok=True)
        options = ["-o", trace, "--weak-soft", "--warmup", warm_up_runs(workload)]
        output_of(*run_workload(workload, HEAPSIM, "record", *options, "--"))
    return trace


def minimum_cell(ours: int, real: int) -> str:
    error = round_up(ours) / real - 1
    return f"{ours / MEBIBYTE:.1f}, " + judged(f"{error:+.0%}", abs(error) <= 0.1)


def minimum_row(workload: str, ours: int) -> tuple[int, list[str]]:
    """Also returns the greater of our minimum and the real one."""
    real = real_minimum(workload, round_up(ours))
    weakened = (
        minimum_cell(predict_minimum(weakened_trace(workload)), real)
        if round_up(ours) > real
        else ""
    )
    return max(real, ours), [
        f"`{workload}`",
        f"{real // MEBIBYTE}",
        minimum_cell(ours, real),
        weakened,
    ]


def measure_real(workload: str, heap: int) -> Collections:
    real = run_real(workload, heap)
    if not real:
        sys.exit(f"{workload} ran out of memory in {heap} bytes, above its minimum")
    return real


def measure_points(workload: str, heaps: list[int]) -> list[Point]:
    """The VM is timed, so it runs alone; the replays need not."""
    reals = [measure_real(workload, heap) for heap in heaps]
    predictions = in_parallel(functools.partial(predict, workload), heaps)
    return [Point(workload, *pair) for pair in zip(reals, predictions, strict=True)]


def count_cell(point: Point) -> str:
    pairs = list(zip(point.predicted[:2], point.real[:2], strict=True))
    return ", ".join(
        judged(f"{ours} / {real}", abs(ours - real) <= max(1, 0.15 * real)) for ours, real in pairs
    )


def draw_times(points: list[Point]) -> None:
    figure = Figure(figsize=(6.4, 5), layout="constrained")
    axes = figure.subplots()
    names = list(dict.fromkeys(point.workload for point in points))
    looks = manager_looks(names)
    for name in names:
        own = [point for point in points if point.workload == name]
        axes.plot(
            [1000 * point.real.seconds for point in own],
            [1000 * point.predicted.seconds for point in own],
            color=looks[name][0],
            marker=looks[name][1],
            linewidth=0.7,
            label=name,
        )
    axes.set(xscale="log", yscale="log", xlabel="Measured, ms", ylabel="Predicted, ms")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.set_title("Time in Serial's collections, at three heap sizes")
    axes.axline((10, 10), (100, 100), color="grey", linewidth=0.7, label="equal")
    axes.legend(fontsize="small", frameon=False)
    figure.savefig(VALIDATION.with_name("serial-time.png"), dpi=110)


def time_summary(points: list[Point]) -> str:
    ratios = sorted(point.predicted.seconds / point.real.seconds for point in points)
    return (
        f"Predicted over measured time is {statistics.geometric_mean(ratios):.2f} as a geometric "
        f"mean, and from {ratios[0]:.2f} to {ratios[-1]:.2f}."
    )


def main() -> None:
    names = sys.argv[1:] or workloads("java")
    rows, points = [], []
    predicted_minima = in_parallel(predict_minimum, map(trace_of, names))
    for workload, ours in zip(names, predicted_minima, strict=True):
        minimum, row = minimum_row(workload, ours)
        own = measure_points(workload, [round_up(minimum * multiple) for multiple in MULTIPLES])
        rows.append([*row, *map(count_cell, own)])
        points += [point for point in own if point.real.seconds and point.predicted.seconds]
        print(*rows[-1], sep=" | ", file=sys.stderr)
    header = ["Program", "Least -Xmx, MB", "Predicted", "With `--weak-soft`"]
    header += [f"At {multiple} times it" for multiple in MULTIPLES]
    page = None if sys.argv[1:] else VALIDATION
    publish(page, "serial", table(header, rows))
    publish(page, "serial time", time_summary(points))
    if page:
        draw_times(points)


if __name__ == "__main__":
    main()
