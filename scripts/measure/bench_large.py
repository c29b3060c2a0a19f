"""What heapsim costs on programs with 40 MB or more live, in plain runs of the program. Run it on
an idle machine.

With programs or large workloads named it prints their rows alone. Otherwise it rewrites
docs/performance.md.
"""

import json
import sys
from statistics import geometric_mean
from typing import NamedTuple

from .timed_programs import PERL, PYTHON, Program, plain, timed_programs, workload
from .timing import SCRATCH, best, empty_scratch, heapsim_usage, usage_of
from .tools import HEAPSIM, PERFORMANCE, judged, output_of, publish, table

TUNED_ON = ["lua", "perl", "tclsh"]
ADDED_LATER = ["jq", "python", "xmllint"]
STUDIED = "perl"
HEAPS = ["2live", "3live", "4live", "5.5live"]
MOST_POINT, MOST_MEAN_POINT, MOST_FIRST_POINT, MOST_SEARCH, MOST_STUDY = 2, 1, 25, 3, 150


class Times(NamedTuple):
    """CPU seconds, apart from the first two."""

    live_bytes: int
    events: int
    plain: float
    recording: float
    first_run: float  # it makes the tape
    replay: float
    point: float
    search: float


def find_program(name: str) -> Program:
    """Perl gets a larger input, and Python calls malloc for its small objects too."""
    programs = [
        *timed_programs(),
        plain("perl", "perl", "-e", PERL.replace("110000", "140000")),
        Program(
            "python",
            lambda *prefix: (
                ["env", "PYTHONMALLOC=malloc", *prefix, "/usr/bin/python3", "-c", PYTHON]
            ),
        ),
    ]
    return {program.name: program for program in programs}.get(name) or workload(name)


def untimed(*arguments: object) -> str:
    return output_of("env", f"HEAPSIM_CACHE={SCRATCH / 'cache'}", HEAPSIM, *arguments)


def plain_seconds(program: Program) -> float:
    return best(lambda: usage_of(*program.command())).cpu_seconds


def measure(program: Program) -> Times:
    trace = SCRATCH / "trace.hst"
    recording = usage_of(*program.command(HEAPSIM, "record", "-o", trace, "--")).cpu_seconds
    run = ["run", trace, "--machine", "modern", "--manager", "genms", "--heap"]
    first_run, replay = (heapsim_usage(*run, "3live").cpu_seconds for _ in range(2))
    # The run ends at once in this heap, which leaves only the search.
    search = heapsim_usage(*run, "0.01x", status=3).cpu_seconds
    sweep = ["sweep", trace, "-o", SCRATCH / "sweep", "--machine=modern", "--managers=genms", "-j1"]
    untimed(*sweep, "--heaps=6live")  # this ranks the sites, which a sweep does once for a trace
    point = heapsim_usage(*sweep, "--heaps", ",".join(HEAPS)).cpu_seconds / len(HEAPS)
    info = json.loads(untimed("info", trace, "--json"))
    size = info["peak_bytes"]["reach"], info["events"]
    return Times(*size, plain_seconds(program), recording, first_run, replay, point, search)


def ratio_cell(ratio: float, most: float = float("inf")) -> str:
    return judged(f"{ratio:.{int(ratio < 10)}f}", ratio <= most)


def row_of(name: str, times: Times) -> list[str]:
    return [
        name,
        f"{times.live_bytes / 1e6:.0f}",
        f"{times.events / 1e6:.0f}",
        f"{times.plain:.2f}",
        ratio_cell(times.point / times.plain, MOST_POINT),
        ratio_cell(times.recording / times.plain),
        ratio_cell((times.recording + times.first_run) / times.plain, MOST_FIRST_POINT),
        ratio_cell(times.search / times.replay, MOST_SEARCH),
    ]


def table_of(names: list[str]) -> str:
    measured = {}
    for name in names:
        with empty_scratch():
            measured[name] = measure(find_program(name))
        print(name, measured[name], file=sys.stderr)
    mean = geometric_mean(times.point / times.plain for times in measured.values())
    rows = [row_of(name, times) for name, times in measured.items()]
    rows.append(["*geometric mean*", "", "", "", ratio_cell(mean, MOST_MEAN_POINT), "", "", ""])
    header = ["Program", "Live, MB", "Events, M", "Plain run, s", "A point", "Recording"]
    return table([*header, "First point", "Search, replays"], rows)


def study_table() -> str:
    program = find_program(STUDIED)
    with empty_scratch():
        study = ["study", "-o", SCRATCH / "study", "--machine=modern", "--"]
        usage = heapsim_usage(*program.command(*study))
    row = [
        STUDIED,
        f"{usage.cpu_seconds:.0f}",
        ratio_cell(usage.cpu_seconds / plain_seconds(program), MOST_STUDY),
        f"{usage.peak_bytes / 1e6:.0f}",
    ]
    return table(["Program", "`study`, s", "Plain runs", "Memory, MB"], [row])


def main() -> None:
    if sys.argv[1:]:
        publish(None, "large", table_of(sys.argv[1:]))
        return
    publish(PERFORMANCE, "large", table_of(TUNED_ON))
    publish(PERFORMANCE, "added later", table_of(ADDED_LATER))
    publish(PERFORMANCE, "study", study_table())


if __name__ == "__main__":
    main()
