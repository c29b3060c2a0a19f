"""Rewrites results/space.md: compaction and resizing, the real-time collectors, and what every
manager's footprint is made of."""

from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, mean, median

from report.records import read_rows
from report.statistics import lower_bound_overheads
from report.sweep import FOOTPRINT_PARTS, Series, Setting, Sweep, Trace

from .prices import read_prices
from .resizing import compare_resizing
from .studies import MACHINE, STUDY, shrink_figure, sole_study, sweep
from .tools import (
    HEAPSIM,
    RESULTS,
    heapsim_json,
    in_parallel,
    managers,
    output_of,
    publish,
    table,
    trace_of,
    workloads,
)

PAGE = RESULTS / "space.md"
# The other studies sweep here too, and have some of the same points.
SUITE_FOLDER = STUDY / MACHINE
COMMON_HEAP = "3.5live"
METRONOME_HEAPS = ["1.4live", "1.6live", "2live", "2.5live", "3live", COMMON_HEAP, "5live", "8live"]
BLOCK_SIZES = ["fixedblock:words=4", "fixedblock:words=16"]
VARIANTS = [
    "metronome:barrier=lazy",
    "metronome:schedule=work",
    *BLOCK_SIZES,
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
UTILISATION_MANAGERS = "lea,genms,markcompact,metronome,fixedblock,metronome:schedule=work,rc-naive"
PART_TITLES = [part.replace("_", "-").capitalize() for part in FOOTPRINT_PARTS]


def setting_of(manager: str, heap: str = COMMON_HEAP) -> Setting:
    return (
        Setting(Series(manager, "reach"), "")
        if manager in managers("allocator")
        else Setting(Series(manager, ""), heap)
    )


def spread(values: Iterable[float], form: str) -> str:
    ordered = sorted(values)
    return f"{median(ordered):{form}} ({ordered[0]:{form}}-{ordered[-1]:{form}})"


def metronome_table(traces: list[Path]) -> str:
    options = ["--managers", "metronome", "--heaps", ",".join(METRONOME_HEAPS)]
    study = sweep(traces, SUITE_FOLDER, *options)
    # A loaded run lacks the bytes copied and traced.
    rows = [row for row in read_rows(SUITE_FOLDER / "results.csv") if row.text("status") == "ok"]
    lines = []
    for heap in METRONOME_HEAPS:
        own = [row for row in rows if row.text("heap") == heap]
        held = [row for row in own if not row.count("missed_deadlines")]
        copied = (row.count("copied_bytes") / max(row.count("traced_bytes"), 1) for row in own)
        longest = (study.milliseconds(row.count("max_pause_cycles")) for row in own)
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
            read_prices(name).predict({each: counts[name][each] for each in operations}) / cycles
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
            # A run's longest window is the whole of it.
            shares = [each.utilisation[min(window, max(each.utilisation))] for each in pauses]
            return f"{median(shares):.2f}" if shares else ""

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
    traces = [trace_of(name) for name in workloads("java")]
    names = [name for name in managers("allocator") + managers("collector") if name != "nogc"]
    publish(PAGE, "resizing", compare_resizing(RESULTS / "heap-size.png"))

    stress = sweep(
        [trace_of("fragment")],
        STUDY / "fragment",
        "--managers",
        ",".join(FRAGMENT_MANAGERS),
        "--heaps",
        "1x",
        "--oracles",
        "reach",
    )
    publish(PAGE, "fragment", parts_table(stress.traces, FRAGMENT_MANAGERS, "1x"))

    publish(PAGE, "metronome", metronome_table(traces))

    options = ["--heaps", COMMON_HEAP, "--oracles", "reach"]
    sweep(traces, SUITE_FOLDER, "--managers", UTILISATION_MANAGERS, *options)
    output_of(HEAPSIM, "report", SUITE_FOLDER)
    shrink_figure(SUITE_FOLDER / "utilisation.png", RESULTS / "utilisation.png")

    study = sweep(traces, SUITE_FOLDER, "--managers", ",".join(names + VARIANTS), *options)
    publish(PAGE, "accesses", access_table(study))
    publish(PAGE, "overview", overview_table(study, names + VARIANTS))
    publish(PAGE, "parts", parts_table(study.traces, names + BLOCK_SIZES, COMMON_HEAP))


if __name__ == "__main__":
    with sole_study():
        main()
