"""Holds Java recordings, and `serial` on them, against real VMs.

A figure that misses its limit is in bold, and makes the exit status 1. With programs named, as NAME
or NAME@VERSION, it checks only those and leaves docs/validation.md alone. Recordings and real runs
are kept in build/traces/java-VERSION; delete that to measure again.
"""

import csv
import math
import sys
import tempfile
from collections.abc import Callable
from typing import Any

from report.sweep import MEBIBYTE

from . import hotspot
from .hotspot import GRAIN, TRIES, Collections
from .java_programs import CASES, CHURN, FULLY_COMPILED, OTHERS, PROBED_CASES, Program, java_homes, prepare
from .tools import BUILD, VALIDATION, heapsim_json, judged, publish, table, workloads

MODELLED_VERSION = 17  # `serial` follows this one's policy
ON_EVERY_VERSION = ["gcbench-java", "ecj", "lucene", "bsh", *PROBED_CASES]
MULTIPLES = (1.15, 1.6)
PROBES = 7
REASONS = {
    "asks how large": "reads its heap's size",
    "soft or weak": "soft cache",
    "finalizers": "finalizers",
}


def round_up(heap: float) -> int:
    return math.ceil(heap / GRAIN) * GRAIN


def replay(program: Program, manager: str, heap: object, *options: object) -> Any:
    return heapsim_json("run", program.trace, "--manager", manager, "--heap", heap, *options)


def label(program: Program) -> list[str]:
    compilers = "" if program.name in FULLY_COMPILED else ", C1"
    return [f"`{program.name}`", f"{program.version}{compilers}"]


def least_heap(program: Program) -> tuple[Any, int]:
    """A replay that has the stated heap, and the real least."""
    run = replay(program, "serial", "4x")
    return run, hotspot.least_heap(program, round_up(run["minimum_heap_bytes"]))


def heap_row(program: Program) -> list[str]:
    run, least = least_heap(program)
    stated = run["least_xmx_bytes"]
    row = [*label(program), f"{run['minimum_heap_bytes'] / MEBIBYTE:.1f}", str(least // MEBIBYTE)]
    if stated is None:
        sentence = run["withheld"]["least_xmx_bytes"]
        reason = next(short for words, short in REASONS.items() if words in sentence)
        return [*row, judged(f"none: {reason}", reason != "finalizers"), ""]
    runs = hotspot.successes(program, stated)
    is_near = stated - least <= max(GRAIN, 0.1 * least)
    return [
        *row,
        judged(str(stated // MEBIBYTE), is_near),
        judged(f"{runs} of {TRIES}", runs == TRIES),
    ]


def deviation(share: float, limit: float) -> str:
    return judged(f"{share:+.2%}", abs(share) <= limit)


def replayed_live_bytes(program: Program, allocated: int) -> dict[int, int]:
    """By the bytes allocated, at some collections in a heap that may grow, and so keeps what soft
    references hold."""
    with tempfile.NamedTemporaryFile("r") as log:
        replay(program, "markcompact:sizing=membalancer:balance=4M", "2G", "--gc-log", log.name)
        live = {int(row["allocated_bytes"]): int(row["live_bytes"]) for row in csv.DictReader(log)}
    wanted = (allocated * (index + 0.5) / (PROBES + 0.5) for index in range(PROBES))
    nearest = {min(live, key=lambda point: abs(point - goal)) for goal in wanted}
    return {point: live[point] for point in sorted(nearest)}


def slowdown(program: Program) -> tuple[float, float]:
    """The recording's CPU time, and that over a plain run's."""
    plain = program.remembered("plain", lambda: program.usage().cpu_seconds)
    return program.record().cpu_seconds, program.record().cpu_seconds / plain


def reach_row(program: Program) -> list[str]:
    info = heapsim_json("info", program.trace)
    allocated = info["measured"]["allocated_bytes"]
    ours = replayed_live_bytes(program, allocated)
    real = hotspot.live_bytes(program, list(ours))
    errors = [one / other - 1 for one, other in zip(ours.values(), real, strict=False)]
    return [
        *label(program),
        f"{allocated / MEBIBYTE:.1f}",
        deviation(allocated / info["notes"]["vm_allocated_bytes"] - 1, 0.01),
        judged(str(len(errors)), len(errors) >= 4),
        f"{min(ours.values()) / MEBIBYTE:.1f}-{max(ours.values()) / MEBIBYTE:.1f}",
        *(deviation(min(errors), 0.02), deviation(max(errors), 0.02)),
        *(f"{figure:.0f}" for figure in slowdown(program)),
    ]


def count_points(program: Program) -> list[tuple[int, Collections, Collections]]:
    """Each is a heap, the predicted collections, and the real ones."""
    run, least = least_heap(program)
    points = []
    for multiple in MULTIPLES:
        heap = round_up(multiple * max(least, run["minimum_heap_bytes"]))
        ours = replay(program, "serial", heap)
        predicted = Collections(
            ours["collections"] - ours["full_collections"], ours["full_collections"]
        )
        points.append((heap, predicted, hotspot.collections_in(program, heap)))
    return points


def is_close(ours: int, real: int) -> bool:
    return abs(ours - real) <= max(1, 0.15 * real)


def count_table(programs: list[Program]) -> str:
    rows, reals, misses = [], [], 0
    for program in programs:
        rows.append([f"`{program.name}`"])
        for heap, predicted, real in count_points(program):
            pairs = list(zip(predicted, real, strict=True))
            rows[-1] += [str(heap // MEBIBYTE)]
            rows[-1] += [judged(f"{one} / {other}", is_close(one, other)) for one, other in pairs]
            reals.append(real)
            misses += not all(is_close(*pair) for pair in pairs)
    return (
        f"{table(['Program', *['Heap, MB', 'Young', 'Full'] * len(MULTIPLES)], rows)}\n\n"
        f"{sum(real.full > 0 for real in reals)} of the {len(reals)} points have full collections, "
        f"and {len(reals) - misses} are within the limit in both counts."
    )


def churn_sentence(program: Program) -> str:
    info = heapsim_json("info", program.trace)
    allocated, notes = info["measured"]["allocated_bytes"], info["notes"]
    seconds, times = slowdown(program)
    peak = program.record().peak_bytes
    return (
        f"It allocated {allocated / 2**30:.1f} GB in {info['measured']['objects'] / 1e6:.0f} "
        f"million objects, {deviation(allocated / notes['vm_allocated_bytes'] - 1, 0.01)} against "
        f"the VM's count, through {notes['vm_collections']} collections. Recording took "
        f"{judged(f'{peak / 2**30:.2f} GB', peak < 4 * 2**30)} of memory and {seconds:.0f} s of "
        f"CPU time, which is {judged(f'{times:.0f} times', times <= 30)} a plain run."
    )


def rows_of(make: Callable[[Program], list[str]], programs: list[Program]) -> list[list[str]]:
    rows = []
    for program in programs:
        rows.append(make(program))
        print(*rows[-1], sep=" | ", file=sys.stderr)
    return rows


def chosen_programs(names: list[str]) -> list[Program]:
    if not names:
        if missing := {17, 21, 25} - java_homes().keys():
            sys.exit(f"OpenJDK {min(missing)} is missing; name its folder in JDKS")
        names = [*workloads("java"), *OTHERS, *CASES, *PROBED_CASES, *CHURN]
        names += [f"{name}@{version}" for version in (21, 25) for name in ON_EVERY_VERSION]
    parts = (name.partition("@") for name in names)
    return [prepare(name, int(version or MODELLED_VERSION), BUILD) for name, _, version in parts]


def main() -> int:
    programs = chosen_programs(sys.argv[1:])
    for program in programs:
        program.record()
    real = [each for each in programs if each.name not in CASES | PROBED_CASES | CHURN]
    heap_columns = ["Replay's least, MB", "Real least", "Stated", "Runs in it"]
    reach_columns = ["Allocated, MB", "Against the VM's count", "Points", "Live, MB"]
    reach_columns += ["Against the VM: least", "greatest", "CPU, s", "Times a plain run"]
    heap_rows = rows_of(heap_row, [each for each in programs if each in real or each.name in CASES])
    reach_rows = rows_of(
        reach_row, [each for each in programs if each in real or each.name in PROBED_CASES]
    )
    sections = {
        "java heaps": table(["Program", "JDK", *heap_columns], heap_rows),
        "java": table(["Program", "JDK", *reach_columns], reach_rows),
        "serial": count_table([each for each in real if each.version == MODELLED_VERSION]),
        "churn": " ".join(churn_sentence(each) for each in programs if each.name in CHURN),
    }
    for name, text in sections.items():
        publish(None if sys.argv[1:] else VALIDATION, name, text)
    return int(any("**" in text for text in sections.values()))


if __name__ == "__main__":
    sys.exit(main())
