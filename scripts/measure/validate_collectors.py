"""Holds `parallel` and `g1` against the real collectors: their pauses, and their least heaps.

With programs named, it checks only those and leaves docs/validation.md alone. The logged runs need
an idle machine. All real runs are kept with those of validate_java.
"""

import re
import statistics
import sys
from functools import partial
from typing import Any, NamedTuple

from report.sweep import MEBIBYTE

from . import hotspot
from .hotspot import GRAIN
from .java_programs import SUITE_VERSION, Program, prepare
from .tools import BUILD, VALIDATION, heapsim_json, judged, publish, table
from .validate_pauses import heaps_for

COLLECTORS = ("parallel", "g1")
SEEN = ["gcbench-java", "xalan", "h2", "checkstyle", "bsh"]
UNSEEN = ["rhino", "saxon", "bsh-large"]  # until the models' rules were fixed
# Only their stated heaps are tried.
TRIED = ["batik", "fop", "initialiser", "lazy-table", "direct-buffers", "dead-local", "workers"]
MULTIPLES = (1.5, 2, 3, 5)  # of the peak of reachable bytes
COUNT_LIMIT, TIME_LIMIT, HEAP_LIMIT = 0.2, 0.3, 0.1


class Point(NamedTuple):
    """The pauses in one heap: predicted, and then real."""

    heap: int
    counts: tuple[int, int]
    seconds: tuple[float, float]


def error_of(pair: tuple[float, float]) -> float:
    return pair[0] / pair[1] - 1


def point_of(program: Program, collector: str, heap: int) -> Point:
    run_once = partial(hotspot.collection_log, program, heap, "gc,gc+heap", collector)
    log = program.remembered(f"log {collector} {heap}", run_once)
    pauses = re.findall(r"Pause .*M\) ([\d.]+)ms", log)
    options = ["--manager", collector, "--machine", "host", "--heap", heap]
    run = heapsim_json("run", program.trace, *options)
    seconds = run["collection_cycles"] / run["clock_hz"], sum(map(float, pauses)) / 1000
    return Point(heap, (run["pauses"], len(pauses)), seconds)


def label(program: Program) -> str:
    return f"`{program.name}`{' (unseen)' * (program.name in UNSEEN)}"


def cell(point: Point) -> str:
    error = error_of(point.seconds)
    counts = judged("{} / {}".format(*point.counts), abs(error_of(point.counts)) <= COUNT_LIMIT)
    time = judged(f"{error:+.0%}", abs(error) <= TIME_LIMIT)
    return f"{point.heap // MEBIBYTE} MB: {counts}, {time}"


def mean_errors(points: list[Point]) -> list[str]:
    count = statistics.fmean(abs(error_of(point.counts)) for point in points)
    times = [error_of(point.seconds) for point in points]
    time = statistics.fmean(map(abs, times))
    return [
        judged(f"{count:.0%}", count <= COUNT_LIMIT),
        judged(f"{time:.0%}", time <= TIME_LIMIT),
        f"{statistics.fmean(times):+.0%}",
    ]


def pause_tables(programs: list[Program]) -> str:
    rows, means = [], []
    for collector in COLLECTORS:
        groups: dict[str, list[Point]] = {}
        for program in programs:
            points = [point_of(program, collector, heap) for heap in heaps_for(program, MULTIPLES)]
            groups.setdefault("unseen" if program.name in UNSEEN else "seen", []).extend(points)
            rows.append([f"`{collector}`", label(program), *map(cell, points)])
        means += [[f"`{collector}`", name, *mean_errors(own)] for name, own in groups.items()]
    summary = ["Collector", "Programs", "Mean error of the number", "Of the time", "With its sign"]
    header = ["Collector", "Program", *(f"{multiple}x" for multiple in MULTIPLES)]
    return f"{table(summary, means, 2)}\n\n{table(header, rows, 2)}"


def stated_heap(program: Program, collector: str) -> Any:
    run = heapsim_json("run", program.trace, "--manager", collector, "--heap", "3x")
    return run["least_xmx_bytes"]


def heap_cells(program: Program, collector: str) -> list[str]:
    stated = stated_heap(program, collector)
    if stated is None:
        return ["none", ""]
    least = hotspot.least_heap(program, stated, stated, collector)
    is_near = 0 <= stated - least <= max(GRAIN, HEAP_LIMIT * least)
    return [judged(str(stated // MEBIBYTE), is_near), str(least // MEBIBYTE)]


def heap_table(programs: list[Program]) -> str:
    rows = [
        [label(program), *(cell for each in COLLECTORS for cell in heap_cells(program, each))]
        for program in programs
    ]
    columns = [name for each in COLLECTORS for name in (f"`{each}`: stated, MB", "Real least")]
    return table(["Program", *columns], rows)


def tried_sentence(programs: list[Program]) -> str:
    fits = [
        hotspot.fits(program, stated_heap(program, collector), 0, collector)
        for program in programs
        for collector in COLLECTORS
    ]
    count = judged(f"{sum(fits)} of {len(fits)}", all(fits))
    return f"Run once in each stated heap, {', '.join(map(label, programs))} fit in {count}."


def recorded(names: list[str]) -> list[Program]:
    programs = [prepare(name, SUITE_VERSION, BUILD) for name in names]
    for program in programs:
        if not program.trace.exists():
            program.record()
    return programs


def main() -> None:
    programs = recorded(sys.argv[1:] or SEEN + UNSEEN)
    page = None if sys.argv[1:] else VALIDATION
    publish(page, "collector pauses", pause_tables(programs))
    tried = f"\n\n{tried_sentence(recorded(TRIED))}" if page else ""
    publish(page, "collector heaps", heap_table(programs) + tried)


if __name__ == "__main__":
    main()
