"""Holds `serial`'s time in collections against that of the real collector.

With programs named, it checks only those and leaves docs/validation.md alone. The real runs need an
idle machine, and are kept with those of validate_java.
"""

import math
import re
import statistics
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from report.sweep import MEBIBYTE

from . import hotspot
from .java_programs import LARGER, OTHERS, SUITE_VERSION, Program, prepare
from .real_times import measure_machine, write_mean_machine
from .tools import BUILD, VALIDATION, heapsim_json, judged, publish, table

PROGRAMS = ["gcbench-java", "h2", "fop", "xalan", "batik", *OTHERS, *LARGER]
MULTIPLES = (1.5, 3)  # of the peak of reachable bytes
RUNS = 3
LIMIT = 0.25


class Point(NamedTuple):
    heap: int
    logs: list[str]  # of each real run
    replay: Any

    def real(self) -> list[float]:
        return [seconds_in(log) for log in self.logs]

    def error(self) -> float:
        simulated = float(self.replay["collection_cycles"] / self.replay["clock_hz"])
        return simulated / statistics.median(self.real()) - 1


def live_bytes(program: Program) -> int:
    return int(heapsim_json("info", program.trace)["peak_bytes"]["reach"])


def heaps_for(program: Program, multiples: Sequence[float]) -> list[int]:
    live = program.remembered("live", partial(live_bytes, program))
    return [
        math.ceil(multiple * live / hotspot.GRAIN + 1) * hotspot.GRAIN for multiple in multiples
    ]


def real_logs(program: Program) -> dict[int, list[str]]:
    """The heaps take turns, and the machine is measured between the rounds."""
    logs: dict[int, list[str]] = {heap: [] for heap in heaps_for(program, MULTIPLES)}
    for run in range(RUNS):
        if run:
            program.remembered(f"machine {run}", measure_machine)
        for heap, own in logs.items():
            run_once = partial(hotspot.collection_log, program, heap, "gc,gc+phases,gc+heap")
            own.append(program.remembered(f"log {heap} {run}", run_once))
    return logs


def seconds_in(log: str) -> float:
    return sum(map(float, re.findall(r"Pause (?:Young|Full) .*M\) ([\d.]+)ms", log))) / 1000


def points_of(program: Program) -> list[Point]:
    logs_by_heap = real_logs(program)
    machine = BUILD / f"validation/{program.name}.machine"
    machine.parent.mkdir(exist_ok=True)
    measured = [program.remembered(f"machine {run}", measure_machine) for run in range(1, RUNS)]
    write_mean_machine(measured, machine)
    options = ["--manager", "serial", "--machine", machine, "--heap"]
    return [
        Point(heap, logs, heapsim_json("run", program.trace, *options, heap))
        for heap, logs in logs_by_heap.items()
    ]


def cells(point: Point) -> list[str]:
    real = point.real()
    full = statistics.median(map(hotspot.count_full, point.logs))
    return [
        str(point.heap // MEBIBYTE),
        f"{point.replay['full_collections']} / {full}",
        f"{1000 * statistics.median(real):.0f} ±{500 * (max(real) - min(real)):.0f}",
        judged(f"{point.error():+.0%}", abs(point.error()) <= LIMIT),
    ]


def main() -> None:
    rows, errors = [], []
    for name in sys.argv[1:] or PROGRAMS:
        program = prepare(name, SUITE_VERSION, BUILD)
        points = points_of(program)
        rows.append([f"`{name}`", f"{live_bytes(program) / MEBIBYTE:.0f}"])
        rows[-1] += [cell for point in points for cell in cells(point)]
        errors += [point.error() for point in points]
        print(*rows[-1], sep=" | ", file=sys.stderr)
    header = ["Program", "Live, MB", *["Heap, MB", "Full", "Real, ms", "Error"] * len(MULTIPLES)]
    summary = (
        f"The mean error is {statistics.fmean(map(abs, errors)):.0%}, and with its sign "
        f"{statistics.fmean(errors):+.0%}."
    )
    publish(None if sys.argv[1:] else VALIDATION, "pauses", f"{table(header, rows)}\n\n{summary}")


if __name__ == "__main__":
    main()
