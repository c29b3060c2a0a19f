"""Runs every manager under --check on real traces. A failure ends it, with the cause."""

from itertools import product

from .tools import VALIDATION, heapsim_json, in_parallel, managers, publish, trace_of, workloads

JAVA_WORKLOADS = ["ecj", "fop", "h2"]
HEAP = "3.5live"  # room for every collector, and little enough that they collect


def check(pair: tuple[str, str]) -> tuple[int, int]:
    workload, manager = pair
    heap = "1x" if manager == "nogc" else HEAP
    run = heapsim_json("run", trace_of(workload), "--manager", manager, "--heap", heap, "--check")
    return run["collections"], run["full_collections"]


def main() -> None:
    names, programs = (
        managers("allocator") + managers("collector"),
        workloads("native") + JAVA_WORKLOADS,
    )
    collections, complete = map(
        sum, zip(*in_parallel(check, product(programs, names)), strict=True)
    )
    summary = (
        f"All {len(names)} managers pass on {', '.join(programs)},\nthrough "
        f"{collections:,} collections. Each of the {complete:,} full ones kept exactly what "
        "`reach` keeps."
    )
    publish(VALIDATION, "managers", summary)


if __name__ == "__main__":
    main()
