"""Rewrites results/counting.md from the Java suite.

It repeats "Down for the Count?" (Shahriyar, Blackburn and Frampton, ISMM 2012), and asks how much
memory the generational and Immix collectors need to match malloc.
"""

from collections.abc import Callable
from statistics import geometric_mean, mean
from typing import Any

from report.statistics import LEA_REACH, Point, curve, mean_points
from report.sweep import Run, Series, Sweep, Trace

from .headline import footprint_at
from .studies import MACHINE, STUDY, keep_report, sole_study, sweep
from .tools import RESULTS, heapsim_json, in_parallel, publish, table, trace_of, workloads

PAGE = RESULTS / "counting.md"
STUCK = "rc-standard:bits=4:overflow=stuck"
RESTORED = "rc-standard:bits=4"

# The published time of the first over that of the second.
RATIOS = [
    ("Standard against mark-sweep", "rc-standard", "marksweep", 1.30),
    ("An overflow table", "rc-standard:bits=4:overflow=table", "rc-standard", 1.01),
    ("Stuck counts", STUCK, "rc-standard", 0.96),
    ("Stuck and restored", RESTORED, "rc-standard", 0.95),
    ("Born clean", "rc-standard:born=clean", "rc-standard", 0.84),
    ("Born clean and dead", "rc-age", "rc-standard", 0.81),
    ("All of them", "rc", "rc-standard", 0.76),
    ("`rc` against mark-sweep", "rc", "marksweep", 1.00),
    ("against sticky mark-sweep", "rc", "stickyms", 1.00),
    ("against Ulterior", "rc", "urc", 1.02),
    ("against Immix", "rc", "immix", 1.03),
    ("against Sticky Immix", "rc", "stickyimmix", 1.10),
    ("RC Immix against `rc` (2013)", "rcimmix", "rc", 0.88),
    ("against GenImmix (2013)", "rcimmix", "genimmix", 0.97),
]
MATCHED_COLLECTORS = ["genms", "genimmix", "stickyimmix", "rcimmix"]
HEAPS = "2live,2.5live,3.5live,5live,7live"


def only_run(trace: Trace, manager: str) -> Run | None:
    return next(
        (run for setting, run in trace.runs.items() if setting.series.manager == manager), None
    )


def at_common_heap(baseline: Sweep) -> list[Trace]:
    """All collectors get the same heap: twice mark-sweep's minimum."""
    names = ",".join(
        dict.fromkeys(name for _, first, second, _ in RATIOS for name in (first, second))
    )

    def run(trace: Trace) -> Trace:
        heap = 2 * trace.minimum_heaps["marksweep"]
        options = ["--managers", names, "--heaps", heap, "-j", 1]
        return sweep([trace_of(trace.name)], STUDY / "counting" / trace.name, *options).traces[0]

    return in_parallel(run, baseline.traces)


def mean_ratio(traces: list[Trace], first: str, second: str) -> str:
    pairs = [(only_run(trace, first), only_run(trace, second)) for trace in traces]
    ratios = [one.cycles / other.cycles for one, other in pairs if one and other]
    return f"{geometric_mean(ratios):.2f}" + (
        f" ({len(ratios)} fit)" if len(ratios) < len(pairs) else ""
    )


def ratio_table(baseline: Sweep) -> str:
    traces = at_common_heap(baseline)
    rows = [
        [title, f"`{first}` / `{second}`", f"{published:.2f}", mean_ratio(traces, first, second)]
        for title, first, second, published in RATIOS
    ]
    return table(["", "Time of", "Paper", f"`{baseline.machine}`"], rows, 2)


def analysis_table(names: list[str]) -> str:
    def of_new_objects(counts: Any) -> float:
        up, down = counts["increments"], counts["decrements"]
        new = (
            up["new_objects"] * up["total"] + (down["births"] + down["new_deaths"]) * down["total"]
        )
        return float(new / (up["total"] + down["total"]))

    columns: dict[str, tuple[Callable[[Any], Any], str]] = {
        "Overflow 3 bits": (lambda counts: counts["overflowed_objects_by_bits"]["3"], "0.65"),
        "Overflow 4 bits": (lambda counts: counts["overflowed_objects_by_bits"]["4"], "0.11"),
        "Their operations": (lambda counts: counts["their_operations_by_bits"]["4"], "18"),
        "Operations due to new objects": (of_new_objects, "71"),
        "Survival": (lambda counts: counts["byte_survival"], "10"),
        "Cyclic garbage": (lambda counts: counts["cyclic_garbage"], ""),
    }
    analyses: list[Any] = in_parallel(
        lambda name: heapsim_json("counts", trace_of(name), "--heap", "1.75live"), names
    )
    shares = [[100 * share(counts) for share, _ in columns.values()] for counts in analyses]
    rows = [
        [name, *(f"{each:.2f}" for each in row)] for name, row in zip(names, shares, strict=True)
    ]
    rows.append(["*mean*", *(f"{mean(column):.2f}" for column in zip(*shares, strict=True))])
    rows.append(["*paper*", *(published for _, published in columns.values())])
    return table(["%", *columns], rows)


def matching_table(study: Sweep) -> str:
    def cell(points: list[Point], time: float) -> str:
        if points[0].time <= time:
            return f"{points[0].footprint:.1f}x or less"
        footprint = footprint_at(points, time)
        return f"over {points[-1].footprint:.1f}x" if footprint is None else f"{footprint:.1f}x"

    means = mean_points(study, LEA_REACH)
    (msexplicit,) = curve(means, Series("msexplicit", "reach")).values()
    rows = []
    for name in MATCHED_COLLECTORS:
        points = list(curve(means, Series(name, "")).values())
        rows.append([f"`{name}`", cell(points, 1), cell(points, msexplicit.time)])
    header = [f"`{study.machine}`, to match {rival}" for rival in ("Lea", "MSExplicit")]
    return table(["Footprint over Lea's", *header], rows)


def main() -> None:
    names = workloads("java")
    traces = [trace_of(name) for name in names]
    baseline = sweep(traces, STUDY / MACHINE, "--managers", "marksweep", "--heaps", "2x")
    publish(PAGE, "ratios", ratio_table(baseline))
    publish(PAGE, "analyses", analysis_table(names))
    managers = ",".join(["lea", "msexplicit", *MATCHED_COLLECTORS])
    study = sweep(traces, STUDY / MACHINE, "--managers", managers, "--heaps", HEAPS)
    keep_report(STUDY / MACHINE, RESULTS / f"immix-{MACHINE}")
    publish(PAGE, "matching", matching_table(study))


if __name__ == "__main__":
    with sole_study():
        main()
