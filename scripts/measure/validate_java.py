"""Holds Java recordings, and `serial` on them, against real VMs.

A figure that misses its limit is in bold, and makes the exit status 1. With programs named, as NAME
or NAME@VERSION, it checks only those and leaves docs/validation.md alone. Recordings and real runs
are kept in STORE/traces/java-VERSION; delete that to measure again.
"""

import argparse
import csv
import math
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from report.sweep import MEBIBYTE

from . import hotspot
from .hotspot import GRAIN, TRIES, Collections
from .java_programs import (
    CASES,
    CHURN,
    OTHERS,
    PROBED_CASES,
    REFERENTS,
    Program,
    java_homes,
    prepare,
)
from .tools import BUILD, HEAPSIM, VALIDATION, heapsim_json, judged, publish, table, workloads

MODELLED_VERSION = 17  # `serial` follows this one's policy
ON_EVERY_VERSION = ["gcbench-java", "bsh", *PROBED_CASES]
MULTIPLES = (1.15, 1.6)
PROBES = 7
REFERENCES = 8000  # as in Referents.java
REASONS = {
    "asks how large": "reads its heap's size",
    "soft or weak": "soft cache",
    "finalizers": "finalizers",
}


def round_up(heap: float) -> int:
    return math.ceil(heap / GRAIN) * GRAIN


def until_changed(program: Program, key: str, measure: Callable[[], Any]) -> Any:
    """Keeps the result until heapsim or the trace changes."""
    stamps = [path.stat().st_mtime_ns for path in (HEAPSIM, program.trace)]
    return program.remembered(f"{key} {stamps}", measure)


def info_of(program: Program) -> Any:
    return until_changed(program, "info", lambda: heapsim_json("info", program.trace))


def replay(program: Program, heap: object) -> Any:
    command = ["run", program.trace, "--manager", "serial", "--heap", heap]
    return until_changed(program, f"serial {heap}", lambda: heapsim_json(*command))


def label(program: Program) -> list[str]:
    return [f"`{program.name}`", str(program.version)]


def heap_row(program: Program) -> list[str]:
    run = replay(program, "4x")
    stated, guess = run["least_xmx_bytes"], round_up(run["minimum_heap_bytes"])
    least = hotspot.least_heap(program, stated or guess, stated or 0)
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


def replayed_live_bytes(program: Program, info: Any) -> list[tuple[int, int]]:
    """By the bytes allocated since `begin`, at some collections that keep what soft references
    hold. The heap is made to follow the live bytes closely, so that there are enough of those."""
    allocated = info["measured"]["allocated_bytes"]
    before: int = info["allocated_bytes"] - allocated
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        manager = "markcompact:soft=keep:sizing=membalancer:balance=4M"
        heapsim_json("run", program.trace, "--manager", manager, "--heap", "2G", "--gc-log", log)
        rows = list(csv.DictReader(log.read_text().splitlines()))
    live = {int(row["allocated_bytes"]) - before: int(row["live_bytes"]) for row in rows}
    goals = (int(allocated * (index + 0.5) / (PROBES + 0.5)) for index in range(PROBES))
    nearest = {min((abs(point - goal), point) for point in live)[1] for goal in goals}
    return [(point, live[point]) for point in sorted(nearest)]


def reach_row(program: Program) -> list[str]:
    info = info_of(program)
    allocated = info["measured"]["allocated_bytes"]
    ours = dict(until_changed(program, "live", lambda: replayed_live_bytes(program, info)))
    real = hotspot.live_bytes(program, list(ours))
    errors = [one / other - 1 for one, other in zip(ours.values(), real, strict=False)]
    return [
        *label(program),
        f"{allocated / MEBIBYTE:.1f}",
        deviation(allocated / info["notes"]["vm_allocated_bytes"] - 1, 0.01),
        judged(str(len(errors)), len(errors) >= 4),
        f"{min(ours.values()) / MEBIBYTE:.1f}-{max(ours.values()) / MEBIBYTE:.1f}",
        *(deviation(min(errors), 0.02), deviation(max(errors), 0.02)),
    ]


def count_points(program: Program) -> list[tuple[int, Collections, Collections]]:
    """Each is a heap, the predicted collections, and the real ones."""
    minimum = replay(program, "4x")["minimum_heap_bytes"]
    least = max(minimum, hotspot.least_heap(program, round_up(minimum)))
    points = []
    for multiple in MULTIPLES:
        heap = round_up(multiple * least)
        ours = replay(program, heap)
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
    info = info_of(program)
    allocated, notes = info["measured"]["allocated_bytes"], info["notes"]
    seconds, _, peak = program.record()
    times = seconds / program.remembered("plain", lambda: program.usage().cpu_seconds)
    return (
        f"It allocated {allocated / 2**30:.1f} GB in {info['measured']['objects'] / 1e6:.0f} "
        f"million objects, {deviation(allocated / notes['vm_allocated_bytes'] - 1, 0.01)} against "
        f"the VM's count, through {notes['vm_collections']} collections. Recording took "
        f"{judged(f'{peak / 2**30:.2f} GB', peak < 4 * 2**30)} of memory and {seconds:.0f} s of "
        f"CPU time, which is {judged(f'{times:.0f} times', times <= 30)} a plain run."
    )


def referent_sentence(programs: list[Program]) -> str:
    notes = {each.name: info_of(each)["notes"] for each in programs}
    work = {name: note["vm_collection_instructions"] for name, note in notes.items()}
    early, late, dead = (
        (work[name] - work["none"]) / REFERENCES for name in ("early", "late", "dead")
    )
    return (
        f"A reference adds {early:.0f} instructions to a full collection if its referent has been "
        f"marked by then, {late:.0f} if that is marked later, and {dead:.0f} if it is cleared."
    )


def rows_of(make: Callable[[Program], list[str]], programs: list[Program]) -> list[list[str]]:
    rows = []
    for program in programs:
        rows.append(make(program))
        print(*rows[-1], sep=" | ", file=sys.stderr)
    return rows


def all_names() -> list[str]:
    if missing := {17, 21, 25} - java_homes().keys():
        sys.exit(f"OpenJDK {min(missing)} is missing; name its folder in JDKS")
    names = [*workloads("java"), *OTHERS, *CASES, *PROBED_CASES, *REFERENTS, *CHURN]
    return names + [f"{name}@{version}" for version in (21, 25) for name in ON_EVERY_VERSION]


def sections_for(programs: list[Program]) -> dict[str, str]:
    def among(*groups: Iterable[str]) -> list[Program]:
        return [each for each in programs if any(each.name in group for group in groups)]

    real = [*workloads("java"), *OTHERS]
    heap_columns = ["Replay's least, MB", "Real least", "Stated", "Runs in it"]
    reach_columns = ["Allocated, MB", "Against the VM's count", "Points", "Live, MB"]
    reach_columns += ["Against the VM: least", "greatest"]
    heap_rows = rows_of(heap_row, among(real, CASES))
    reach_rows = rows_of(reach_row, among(real, PROBED_CASES))
    has_referents = len(among(REFERENTS)) == len(REFERENTS)
    return {
        "java heaps": table(["Program", "JDK", *heap_columns], heap_rows),
        "java": table(["Program", "JDK", *reach_columns], reach_rows),
        "serial": count_table([each for each in among(real) if each.version == MODELLED_VERSION]),
        "referents": referent_sentence(among(REFERENTS)) if has_referents else "",
        "churn": " ".join(map(churn_sentence, among(CHURN))),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME[@VERSION]")
    parser.add_argument("--store", type=Path, default=BUILD)
    options = parser.parse_args()
    programs = []
    for name, _, version in (each.partition("@") for each in options.names or all_names()):
        programs.append(prepare(name, int(version or MODELLED_VERSION), options.store))
        if not programs[-1].is_of_suite:
            programs[-1].record()
    sections = sections_for(programs)
    for name, text in sections.items():
        publish(None if options.names else VALIDATION, name, text)
    return int(any("**" in text for text in sections.values()))


if __name__ == "__main__":
    sys.exit(main())
