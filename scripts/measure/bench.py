"""Speed, as ratios of CPU time to Valgrind's tools on the same programs. Run it on an idle machine.

The argument is `native` or `java`. Workloads may be named instead. Only the first two
rewrite docs/performance.md.
"""

import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .timing import SCRATCH, best, empty_scratch, fresh_sweep, heapsim_usage, usage_of
from .tools import (
    HEAPSIM,
    PERFORMANCE,
    agent_flags,
    heapsim_json,
    judged,
    managers,
    publish,
    run_workload,
    table,
    trace_of,
    workloads,
)

CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=/dev/null"]
CACHEGRIND += ["--D1=32768,2,128", "--LL=524288,8,128"]
DHAT = ["valgrind", "--tool=dhat", "--dhat-out-file=/dev/null"]
# Compiled Java checks for null by faulting, and resumes with the registers that it had.
# The recorder's stricter setting would slow Cachegrind, and so flatter our ratios.
EXACT_REGISTERS = [
    "--px-default=allregs-at-mem-access",
    "--px-file-backed=unwindregs-at-mem-access",
]
MANAGER_WORKLOADS = ["gawk", "gcbench", "xsltproc", "fop"]
# These need heaps of another size than the rest.
AT_OWN_HEAP = ["nogc", "markcompact", "mscompact", "serial", "metronome", "fixedblock"]
SWEEP_POINTS = 13


class Times(NamedTuple):
    """CPU seconds, except for the count of events and the bytes."""

    events: int
    trace_bytes: int
    replay_bytes: int
    cachegrind: float
    dhat: float | None
    recording: float | None
    oracle: float
    first_use: float
    replay: float
    modern_replay: float
    sweep: float


def java_cachegrind_seconds(workload: str) -> float:
    """Of the measured run alone, which the recorder's agent times when no recorder is present."""
    flags = agent_flags(workload)
    command = run_workload(
        workload, "env", f"JDK_JAVA_OPTIONS={flags}", *CACHEGRIND, *EXACT_REGISTERS
    )
    log = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"measured cpu_seconds=([\d.]+)", log)[0])


def measure(workload: str) -> Times:
    trace = SCRATCH / "trace.hst"
    if workload not in workloads("java"):
        cachegrind = usage_of(*run_workload(workload, *CACHEGRIND)).cpu_seconds
        dhat = usage_of(*run_workload(workload, *DHAT)).cpu_seconds
        recording = usage_of(
            *run_workload(workload, HEAPSIM, "record", "-o", trace, "--")
        ).cpu_seconds
    else:
        cachegrind, dhat, recording = java_cachegrind_seconds(workload), None, None
        trace = trace_of(workload)

    oracle = heapsim_usage("oracle", trace, "--csv")
    first_use = heapsim_usage("info", trace)
    run = ["run", trace, "--manager", "genms", "--heap", "3x"]
    heapsim_usage(*run)  # this finds the minimum heap
    replay = best(lambda: heapsim_usage(*run))
    return Times(
        events=heapsim_json("info", trace_of(workload))["events"],
        trace_bytes=trace.stat().st_size,
        replay_bytes=replay.peak_bytes,
        cachegrind=cachegrind,
        dhat=dhat,
        recording=recording,
        oracle=oracle.cpu_seconds,
        first_use=first_use.cpu_seconds,
        replay=replay.cpu_seconds,
        modern_replay=heapsim_usage(*run, "--machine", "modern").cpu_seconds,
        sweep=fresh_sweep(trace, "--managers", "genms", "-j", 1).cpu_seconds,
    )


class Column(NamedTuple):
    title: str
    value: Callable[[Times], float | None]
    form: str
    target: float | None = None


def over(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator and denominator else None


REPLAY_COLUMNS = [
    Column("Events, M", lambda times: times.events / 1e6, ".0f"),
    Column("Cachegrind, s", lambda times: times.cachegrind, ".1f"),
    Column("`run`", lambda times: times.replay / times.cachegrind, ".3f", 0.25),
    Column("`run` on `modern`", lambda times: times.modern_replay / times.cachegrind, ".3f", 0.25),
    Column(
        "Sweep, a point", lambda times: times.sweep / SWEEP_POINTS / times.cachegrind, ".3f", 0.1
    ),
    Column("Memory, MB", lambda times: times.replay_bytes / 1e6, ".0f", 500),
]
TRACE_COLUMNS = [
    Column("Bytes an event", lambda times: times.trace_bytes / times.events, ".2f", 1),
    Column("DHAT, s", lambda times: times.dhat, ".1f"),
    Column("Recording / DHAT", lambda times: over(times.recording, times.dhat), ".2f", 0.5),
    Column("Recording, s", lambda times: times.recording, ".1f"),
    Column("Oracle pass / recording", lambda times: over(times.oracle, times.recording), ".2f", 1),
    Column("With the tape", lambda times: over(times.first_use, times.recording), ".2f"),
]


def cell(column: Column, value: float | None) -> str:
    if value is None:
        return ""
    return judged(format(value, column.form), column.target is None or value <= column.target)


def print_progress(workload: str, times: Times) -> None:
    figures = [
        f"{column.title}: {text}"
        for column in REPLAY_COLUMNS + TRACE_COLUMNS
        if (text := cell(column, column.value(times)))
    ]
    print(workload, *figures, sep="\n    ", file=sys.stderr)


def ratio_table(columns: list[Column], measured: dict[str, Times]) -> str:
    """A figure that misses its target is in bold."""
    rows = [
        [name, *(cell(each, each.value(times)) for each in columns)]
        for name, times in measured.items()
    ]
    worst = [max(column.value(times) or 0 for times in measured.values()) for column in columns]
    rows.append(
        [
            "*worst*",
            *(
                cell(each, value if each.target else None)
                for each, value in zip(columns, worst, strict=True)
            ),
        ]
    )
    rows.append(["*target*", *(cell(each, each.target) for each in columns)])
    return table(["Workload", *(column.title for column in columns)], rows)


def manager_table() -> str:
    """Each manager's replay time over genms's, in the heap that is `3x` for genms."""

    def column(workload: str) -> list[str]:
        run = ["run", trace_of(workload), "--manager"]
        heap = heapsim_json(*run, "genms", "--heap", "3x")["heap_bytes"]
        heaps = dict.fromkeys(names, heap) | dict.fromkeys(AT_OWN_HEAP, "3x")
        seconds = {
            name: best(partial(usage_of, HEAPSIM, *run, name, "--heap", heaps[name])).cpu_seconds
            for name in names
        }
        ratios = {name: f"{each / seconds['genms']:.1f}" for name, each in seconds.items()}
        print(f"{workload}:", ", ".join(map(" ".join, ratios.items())), file=sys.stderr)
        return list(ratios.values())

    names = [*managers("allocator"), *managers("collector"), "rc-standard:cycles=trial"]
    columns = [column(workload) for workload in MANAGER_WORKLOADS]
    return table(
        ["Manager", *MANAGER_WORKLOADS], zip((f"`{name}`" for name in names), *columns, strict=True)
    )


def window_table() -> str:
    """A window that never opens leaves no trace, which is an error."""

    def row(workload: str) -> list[str]:
        record = [HEAPSIM, "record", "-o", SCRATCH / "trace.hst"]
        ways: list[tuple[list[object], int]] = [
            (["valgrind", "--tool=none"], 0),
            ([*record, "--start=1h", "--"], 1),
            ([*record, "--"], 0),
        ]
        plain = best(lambda: usage_of(*run_workload(workload))).cpu_seconds
        others = [
            usage_of(*run_workload(workload, *way), status=status).cpu_seconds
            for way, status in ways
        ]
        return [workload, f"{plain:.2f}", *(f"{each / plain:.1f}" for each in others)]

    with empty_scratch():
        header = [
            "Workload",
            "Plain run, s",
            "Valgrind with no tool",
            "Outside the window",
            "Inside it",
        ]
        return table(header, map(row, workloads("native")))


def main() -> None:
    kind = sys.argv[1] if sys.argv[1] in ("native", "java") else None
    measured = {}
    for workload in workloads(kind) if kind else sys.argv[1:]:
        with empty_scratch():
            measured[workload] = measure(workload)
        print_progress(workload, measured[workload])
    publish(PERFORMANCE if kind else None, f"{kind} replay", ratio_table(REPLAY_COLUMNS, measured))
    if kind == "native":
        publish(PERFORMANCE, "traces", ratio_table(TRACE_COLUMNS, measured))
        publish(PERFORMANCE, "window", window_table())
        publish(PERFORMANCE, "managers", manager_table())


if __name__ == "__main__":
    main()
