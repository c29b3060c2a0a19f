"""Holds sampled replays against `--exact` ones, for every manager that samples.

With workloads named it takes those alone. It rewrites docs/performance.md.
"""

import csv
import sys

from .tools import (
    BUILD,
    PERFORMANCE,
    heapsim_json,
    judged,
    publish,
    sweep,
    table,
    trace_of,
    workloads,
)

NEVER_SAMPLED = {"metronome", "fixedblock", "parallel", "g1"}
UNCHANGED = [
    "status",
    "collections",
    "traced_bytes",
    "manager_instructions",
    "footprint_bytes",
    "resident_bytes",
]
MOST_GAP = 0.01

Row = dict[str, str]


def results(workload: str, *options: str) -> list[Row]:
    names = [each["name"] for each in heapsim_json("list")["managers"]]
    managers = ",".join(name for name in names if name not in NEVER_SAMPLED)
    folder = BUILD / "sampling" / workload
    setting = ["--machine=modern", "--heaps=4live", "--oracles=reach", f"--managers={managers}"]
    sweep([trace_of(workload)], folder, *setting, *options)
    with (folder / "results.csv").open() as file:
        return list(csv.DictReader(file))


def worst_gap(pairs: list[tuple[Row, Row]], figure: str) -> float:
    return max((int(sampled[figure]) / int(exact[figure]) - 1 for sampled, exact in pairs), key=abs)


def row_of(workload: str) -> list[object]:
    pairs = list(zip(results(workload), results(workload, "--exact"), strict=True))
    for sampled, exact in pairs:
        changed = [figure for figure in UNCHANGED if sampled[figure] != exact[figure]]
        if changed or sampled["accesses"] != "sampled":
            sys.exit(
                f"{workload}, {exact['manager']}: {sampled['accesses']}, and differs in {changed}"
            )
    pairs = [pair for pair in pairs if pair[0]["status"] == "ok"]
    gap = worst_gap(pairs, "cycles")
    misses = [f"{worst_gap(pairs, f'{level}_misses'):+.2%}" for level in ("l1", "l2", "l3", "tlb")]
    return [workload, len(pairs), judged(f"{gap:+.3%}", abs(gap) <= MOST_GAP), *misses]


def main() -> None:
    rows = [row_of(name) for name in sys.argv[1:] or workloads("native") + workloads("java")]
    header = ["Workload", "Managers", "Cycles", "L1 misses", "L2", "L3", "TLB"]
    publish(PERFORMANCE, "sampling", table(header, rows))


if __name__ == "__main__":
    main()
