"""What heapsim costs on programs with 40 MB or more live, in plain runs of the program. Run it on
an idle machine.

With programs named it prints their rows alone. Otherwise it rewrites docs/performance.md.
"""

import json
import shutil
import sys
from collections.abc import Iterable
from statistics import geometric_mean
from typing import NamedTuple

from .timed_programs import Program, timed_programs, workload
from .timing import SCRATCH, best, empty_scratch, fresh_sweep, heapsim_usage, usage_of
from .tools import HEAPSIM, PERFORMANCE, judged, output_of, publish, table

TUNED_ON = ["python", "perl", "lua", "jq", "h2-large", "xalan-large"]
ADDED_LATER = ["xmllint", "tclsh"]
HEAPS = ["2live", "3live", "4live", "5.5live"]
TITLES = ["A point", "First point", "`study`", "Search, replays"]
TARGETS = [2, 25, 150, 3]


class Row(NamedTuple):
    name: str
    live_bytes: int
    plain_seconds: float
    ratios: list[float | None]  # under TITLES


def measure(program: Program) -> Row:
    trace = SCRATCH / "trace.hst"
    plain = best(lambda: usage_of(*program.command())).cpu_seconds
    recording = usage_of(*program.command(HEAPSIM, "record", "-o", trace, "--")).cpu_seconds
    first_use = heapsim_usage("info", trace).cpu_seconds
    options = ["--machine", "modern", "--managers", "genms", "--heaps", ",".join(HEAPS), "-j", 1]
    point = fresh_sweep(trace, *options).cpu_seconds / len(HEAPS)
    run = ["run", trace, "--machine", "modern", "--manager", "genms"]
    with_search, replay = (heapsim_usage(*run).cpu_seconds for _ in range(2))
    info = json.loads(
        output_of("env", f"HEAPSIM_CACHE={SCRATCH}/cache", HEAPSIM, "info", trace, "--json")
    )
    study = None
    if info["has_frees"]:
        folder = SCRATCH / "study"
        study = recording + first_use + heapsim_usage("study", "-o", folder, trace).cpu_seconds
        shutil.rmtree(folder)
    ratios = [point / plain, (recording + first_use + point) / plain, study and study / plain]
    return Row(
        program.name, info["peak_bytes"]["reach"], plain, [*ratios, with_search / replay - 1]
    )


def cells(ratios: Iterable[float | None], targets: Iterable[float]) -> list[str]:
    return [
        judged(f"{ratio:.{int(ratio < 10)}f}", ratio <= target) if ratio else ""
        for ratio, target in zip(ratios, targets, strict=True)
    ]


def table_of(names: list[str]) -> str:
    native = {program.name: program for program in timed_programs()}
    rows = []
    for name in names:
        with empty_scratch():
            rows.append(measure(native.get(name) or workload(name)))
        print(rows[-1], file=sys.stderr)
    lines = [
        [
            row.name,
            f"{row.live_bytes / 1e6:.0f}",
            f"{row.plain_seconds:.2f}",
            *cells(row.ratios, TARGETS),
        ]
        for row in rows
    ]
    points = [row.ratios[0] or 0 for row in rows]
    lines.append(["*geometric mean*", "", "", *cells([geometric_mean(points)], [1]), "", "", ""])
    return table(["Program", "Live, MB", "Plain run, s", *TITLES], lines)


def main() -> None:
    if sys.argv[1:]:
        publish(None, "large", table_of(sys.argv[1:]))
    else:
        publish(PERFORMANCE, "large", table_of(TUNED_ON))
        publish(PERFORMANCE, "added later", table_of(ADDED_LATER))


if __name__ == "__main__":
    main()
