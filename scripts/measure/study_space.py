"""Rewrites results/space.md: compaction and resizing, the real-time collectors, and what every
manager's footprint is made of."""

import csv
import shutil
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, mean, median

from matplotlib.figure import Figure
from report.statistics import lower_bound_overheads
from report.style import COLOURS
from report.sweep import FOOTPRINT_PARTS, MEBIBYTE, Series, Setting, Sweep, Trace

from .calibrate import read_costs
from .study import STUDY
from .tools import (
    HEAPSIM,
    RESULTS,
    heapsim_json,
    in_parallel,
    managers,
    output_of,
    publish,
    sweep,
    table,
    trace_of,
    workloads,
)

PAGE = RESULTS / "space.md"
FOLDER = STUDY / "space"
RESIZING_WORKLOADS = ["gcbench-java", "fop"]
COMMON_HEAP = "3.5live"
METRONOME_HEAPS = ["1.4live", "1.6live", "2live", "2.5live", "3live", COMMON_HEAP, "5live", "8live"]
VARIANTS = [
    "metronome:barrier=lazy",
    "metronome:schedule=work",
    "fixedblock:words=4",
    "fixedblock:words=16",
    "fixedblock:arrays=tree",
    "fixedblock:schedule=time",
]
FRAGMENT_MANAGERS = [
    "lea",
    "msexplicit",
    "marksweep",
    "genms",
    "immix",
    "mscompact",
    "markcompact",
    "semispace",
    "metronome",
    "fixedblock",
    "fixedblock:words=4",
]
PART_TITLES = [part.replace("_", "-").capitalize() for part in FOOTPRINT_PARTS]


def setting_of(manager: str, heap: str = COMMON_HEAP) -> Setting:
    return (
        Setting(Series(manager, "reach"), "")
        if manager in managers("allocator")
        else Setting(Series(manager, ""), heap)
    )


def logged_run(
    workload: str, manager: str, heap: int, *options: object
) -> tuple[dict[str, int], list[dict[str, str]]]:
    log = FOLDER / f"{workload}-{manager}.csv"
    run = heapsim_json(
        "run", trace_of(workload), "--manager", manager, "--heap", heap, "--gc-log", log, *options
    )
    with log.open() as file:
        return run, list(csv.DictReader(file))


def compare_resizing() -> str:
    """A fixed heap is a quarter over mark-sweep's minimum; the others start there."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    rows = []
    for workload, axes in zip(RESIZING_WORKLOADS, figure.subplots(1, 2), strict=True):
        start = heapsim_json(
            "run", trace_of(workload), "--manager", "marksweep", "--heap", "1.25x"
        )["heap_bytes"]
        jikes, balanced = (f"sizing={rule}:initial={start}" for rule in ("jikes", "membalancer"))
        set_ups = {
            "Mark-sweep": ("marksweep", start),
            "with compaction": ("mscompact", start),
            "Mark-sweep, resizing": (f"marksweep:{jikes}", 1 << 30),
            "with compaction, resizing": (f"mscompact:{jikes}", 1 << 30),
            "Resizing, no collection": (f"nogc:{jikes}", 1 << 30),
            "Sliding compaction": ("markcompact", start),
            "Mark-sweep, MemBalancer": (f"marksweep:{balanced}", 1 << 30),
        }
        runs = {title: logged_run(workload, *set_up) for title, set_up in set_ups.items()}
        baseline = runs["Mark-sweep"][0]["cycles"]
        memory = max(run["footprint_bytes"] for run, log in runs.values() if log)
        for colour, (title, (run, log)) in zip(COLOURS, runs.items(), strict=False):
            paged = logged_run(workload, *set_ups[title], "--ram", memory)[0]
            cells = [
                f"{run['cycles'] / baseline:.2f}",
                f"{paged['cycles'] / baseline:.2f}",
                f"{run['footprint_bytes'] / MEBIBYTE:.1f}",
            ]
            rows.append(
                [
                    workload,
                    title,
                    *cells,
                    run["collections"],
                    f"{run['copied_bytes'] / MEBIBYTE:.1f}",
                ]
            )
            if log and title != "with compaction" and title != "Sliding compaction":
                times = [
                    0,
                    *(int(row["start_cycles"]) + int(row["pause_cycles"]) for row in log),
                    run["cycles"],
                ]
                sizes = [
                    start,
                    *(int(row["heap_bytes"]) for row in log),
                    int(log[-1]["heap_bytes"]),
                ]
                axes.step(
                    [time / run["clock_hz"] for time in times],
                    [size / MEBIBYTE for size in sizes],
                    where="post",
                    color=colour,
                    linestyle="--" if "compaction" in title else "-",
                    label=title,
                )
        axes.set(title=workload, xlabel="Seconds", ylabel="Heap size, MiB", ylim=(0, None))
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(RESULTS / "heap-size.png", dpi=100)
    return table(
        [
            "Program",
            "Set-up",
            "Time",
            "With paging",
            "Footprint, MiB",
            "Collections",
            "Copied, MiB",
        ],
        rows,
        2,
    )


def read_rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "results.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["status"] == "ok"]


def spread(values: Iterable[float], form: str) -> str:
    ordered = sorted(values)
    return f"{median(ordered):{form}} ({ordered[0]:{form}}-{ordered[-1]:{form}})"


def metronome_table(study: Sweep, rows: list[dict[str, str]]) -> str:
    lines = []
    for heap in METRONOME_HEAPS:
        own = [row for row in rows if row["heap"] == heap]
        held = [row for row in own if row["missed_deadlines"] == "0"]
        copied = (int(row["copied_bytes"]) / max(int(row["traced_bytes"]), 1) for row in own)
        longest = (study.milliseconds(int(row["max_pause_cycles"])) for row in own)
        lines.append(
            [
                f"`{heap}`",
                len(own),
                len(held),
                spread(copied, ".1%") if own else "",
                spread(longest, ".1f") if own else "",
            ]
        )
    return table(
        [
            "Heap",
            "Programs that fit",
            "and miss no deadline",
            "Copied / traced",
            "Longest pause, ms",
        ],
        lines,
    )


def access_table(study: Sweep) -> str:
    """The instructions of barriers and walks, over the program's cycles with no manager's."""
    costs = read_costs()
    kinds = {
        "Eager read barrier": ("metronome", ["READ_BARRIER_EAGER"]),
        "Lazy read barrier": ("metronome:barrier=lazy", ["READ_BARRIER_LAZY"]),
        "Arraylets": ("metronome", ["ARRAYLET_ACCESS"]),
        "Fixed blocks: chains": ("fixedblock", ["FIXED_LINK"]),
        "arrays, flat when they can be": (
            "fixedblock",
            ["FIXED_INDEX", "FIXED_TREE", "FIXED_LEVEL"],
        ),
        "arrays, always trees": (
            "fixedblock:arrays=tree",
            ["FIXED_INDEX", "FIXED_TREE", "FIXED_LEVEL"],
        ),
    }

    def shares(trace: Trace) -> list[float]:
        run = ["run", trace_of(trace.name), "--heap", COMMON_HEAP, "--operations", "--manager"]
        counts = {
            name: heapsim_json(*run, name)["operations"]
            for name in {name for name, _ in kinds.values()}
        }
        cycles = trace.runs[setting_of("marksweep")].mutator_cycles
        return [
            sum(counts[name][each] * costs[each] for each in operations) / cycles
            for name, operations in kinds.values()
        ]

    columns = zip(*in_parallel(shares, study.traces), strict=True)
    return table(
        ["Added to each access", "Share of the program's time"],
        [[title, spread(column, ".1%")] for title, column in zip(kinds, columns, strict=True)],
    )


def overview_table(study: Sweep, names: list[str]) -> str:
    bounds = lower_bound_overheads(study.traces)

    def typical_milliseconds(cycles: list[int]) -> str:
        return f"{study.milliseconds(median(cycles)):.2f}" if cycles else ""

    def row(name: str) -> list[str]:
        setting = setting_of(name)
        runs = [trace.runs[setting] for trace in study.traces if setting in trace.runs]
        if len(runs) < len(study.traces):
            return [f"`{name}`", f"{len(runs)} fit", *[""] * 6]
        pauses = [run.pauses for run in runs if run.pauses]

        def least_utilisation(milliseconds: int) -> str:
            window = round(study.clock_hz * milliseconds / 1000)
            return f"{median(each.utilisation[window] for each in pauses):.2f}" if pauses else ""

        paused = mean(run.collection_cycles / run.cycles for run in runs)
        footprint = geometric_mean(
            trace.runs[setting].footprint_bytes / trace.peak_bytes["reach"]
            for trace in study.traces
        )
        return [
            f"`{name}`",
            f"{bounds[setting]:.2f}",
            f"{paused:.0%}",
            f"{footprint:.2f}",
            typical_milliseconds([each.median for each in pauses]),
            typical_milliseconds([each.longest for each in pauses]),
            least_utilisation(2),
            least_utilisation(128),
        ]

    header = [
        "Manager",
        "Lower-bound overhead",
        "Time in pauses",
        "Footprint / live",
        "Median pause, ms",
        "Longest",
        "Utilisation, 2 ms",
        "128 ms",
    ]
    return table(header, map(row, names))


def parts_table(traces: list[Trace], names: list[str], heap: str) -> str:
    """Means, in multiples of each trace's peak reachable bytes."""
    rows = []
    for name in names:
        setting = setting_of(name, heap)
        if all(setting in trace.runs for trace in traces):
            scaled = [
                [part / trace.peak_bytes["reach"] for part in trace.runs[setting].footprint_parts]
                for trace in traces
            ]
            parts = list(map(mean, zip(*scaled, strict=True)))
            rows.append([f"`{name}`", *(f"{part:.2f}" for part in (sum(parts), *parts))])
    return table(["Manager", "Total", *PART_TITLES], rows)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    traces = [trace_of(name) for name in workloads("java")]
    names = [name for name in managers("allocator") + managers("collector") if name != "nogc"]
    publish(PAGE, "resizing", compare_resizing())

    stress = sweep(
        [trace_of("fragment")],
        FOLDER / "fragment",
        "--managers",
        ",".join(FRAGMENT_MANAGERS),
        "--heaps",
        "1x",
        "--oracles",
        "reach",
    )
    publish(PAGE, "fragment", parts_table(stress.traces, FRAGMENT_MANAGERS, "1x"))

    by_heap = sweep(traces, FOLDER, "--managers", "metronome", "--heaps", ",".join(METRONOME_HEAPS))
    publish(PAGE, "metronome", metronome_table(by_heap, read_rows(FOLDER)))

    options = ["--heaps", COMMON_HEAP, "--oracles", "reach"]
    sweep(
        traces,
        FOLDER,
        "--managers",
        "lea,genms,markcompact,metronome,fixedblock,metronome:schedule=work,rc-naive",
        *options,
    )
    output_of(HEAPSIM, "report", FOLDER)
    shutil.copy(FOLDER / "utilisation.png", RESULTS)

    study = sweep(traces, FOLDER, "--managers", ",".join(names + VARIANTS), *options)
    publish(PAGE, "accesses", access_table(study))
    publish(PAGE, "overview", overview_table(study, names + VARIANTS))
    publish(PAGE, "parts", parts_table(study.traces, names + VARIANTS[2:4], COMMON_HEAP))


if __name__ == "__main__":
    main()
