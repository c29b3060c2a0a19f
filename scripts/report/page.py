"""The report's outline: its sections in order, each with its words, tables and charts."""

from collections.abc import Callable

from . import statistics, tables, time_stack, wording
from .advice import advise
from .answer import explain
from .cautions import withheld
from .charts import Charts
from .comparison import Comparison, Comparisons
from .content import Beside, Block, ByProgram, Chart, Files, Heading, Notice, Page, Row, Table
from .managers import Kind, delay_families, kinds
from .selection import first_selection
from .sweep import Sweep, Trace


def compose_page(comparisons: Comparisons) -> Page:
    sweep, charts = comparisons.sweep, Charts(comparisons)
    runs = [run for trace in sweep.traces for run in trace.runs.values()]
    has_parts = any(run.footprint_parts for run in runs)
    sections: dict[str, list[Block]] = {
        "The answer": _for_each(comparisons, lambda each: _answer(each, charts)),
        "Memory over time": [*_if_drawn(charts.memory()), *_for_traces(sweep, tables.memory_left)],
        "Allocation sites": _sites(sweep),
        "Budgets and matches": _for_each(comparisons, explain),
        "Managers": _managers(comparisons, charts),
        "Collectors by heap size": _collectors(comparisons, charts),
        "Delayed frees": _delays(sweep, charts),
        "Pauses": _pauses(sweep, charts),
        "Footprint by part": [charts.footprint_parts()] if has_parts else [],
        "Time by part": _time_parts(sweep, charts) if sweep.series else [],
        "Paging": _if_drawn(charts.paging()),
        "Programs": [
            *_for_each(comparisons, lambda each: tables.programs(each.plain), is_brief=True),
            *_if_drawn(charts.held()),
        ],
        "How this was made": _provenance(sweep),
    }
    chosen = first_selection(comparisons)
    groups = {
        kind.value.capitalize(): {
            str(series): series in chosen for series, own in kinds(sweep).items() if own == kind
        }
        for kind in Kind
    }
    return Page(
        title="Time against memory",
        blocks=[each for title, own in sections.items() if own for each in (Heading(title), *own)],
        programs={each.name: _caveat(each.plain) for each in comparisons.each},
        summaries=[each.name for each in comparisons.summaries],
        means=[each.name for each in comparisons.each if each.is_mean],
        heaps=sweep.heaps,
        heap=statistics.typical_heap(sweep),
        managers={title: group for title, group in groups.items() if group},
    )


def _caveat(sweep: Sweep) -> str:
    notes = (wording.untimed_note, wording.partial_note, wording.caution_note)
    return " ".join(filter(None, (note(sweep) for note in notes)))


def _if_drawn(chart: Chart) -> list[Block]:
    return [chart] if chart.looks else []


def _for_each(
    comparisons: Comparisons, passage: Callable[[Comparison], list[Block]], is_brief: bool = False
) -> list[Block]:
    passages = {each.name: blocks for each in comparisons.each if (blocks := passage(each))}
    return [ByProgram(passages, is_brief)] if passages else []


def _for_traces(sweep: Sweep, passage: Callable[[Trace], list[Block]]) -> list[Block]:
    passages = {trace.name: blocks for trace in sweep.traces if (blocks := passage(trace))}
    return [ByProgram(passages)] if passages else []


def _answer(comparison: Comparison, charts: Charts) -> list[Block]:
    advice = advise(comparison)
    chart = charts.answer(comparison) if comparison.points else None
    return [Beside([*advice.blocks, *map(Notice, advice.cautions)], chart)]


def _sites(sweep: Sweep) -> list[Block]:
    def passage(trace: Trace) -> list[Block]:
        reasons = map(Notice, withheld([trace], "leaked_bytes"))
        return [*reasons, tables.sites(trace), trace.how_to_name_sites] if trace.sites else []

    passages = _for_traces(sweep, passage)
    return passages and [
        "The sites that hold the most touched memory after it was last needed. Mean idle is that "
        "memory, averaged over the bytes allocated. It is late if the program freed the object "
        "after it could have, leaked if the object was unreachable and never freed, and unused if "
        "it was reachable but never used again. A saving is how far the peak would fall if that "
        "were fixed at that site alone. A trace that cannot tell when objects are used ranks its "
        "sites by their bytes at the peak.",
        *passages,
    ]


def _managers(comparisons: Comparisons, charts: Charts) -> list[Block]:
    def passage(comparison: Comparison) -> list[Block]:
        sweep = comparison.plain
        return [
            *tables.managers(comparison),
            wording.ideal_collector_note(sweep),
            *tables.omissions(sweep),
            *tables.skipped(sweep),
        ]

    ratios = f" Ratios are to {comparisons.baseline}." if comparisons.baseline else ""
    return [
        "Footprint is the peak memory touched in the heap, metadata included, and resident memory "
        "the peak of the whole process. The lower-bound overhead is a run's time over the least "
        "that any run of that program spent outside its manager (Cai et al., 2022). A point has a "
        f"mean only if it finished on every program.{ratios}",
        *_for_each(comparisons, passage),
        *_if_drawn(charts.time_against("footprint")),
    ]


def _collectors(comparisons: Comparisons, charts: Charts) -> list[Block]:
    if not comparisons.sweep.heaps:
        return []
    has_scale = all("reach" in trace.peak_bytes for trace in comparisons.sweep.traces)
    return [
        "A heap of 2x is twice that collector's least heap on each program, and 2live is twice the "
        "program's peak reachable bytes.",
        *(_if_drawn(charts.time_against("heap")) if has_scale else []),
        *_for_each(comparisons, lambda each: tables.managers(each, True), is_brief=True),
    ]


def _delays(sweep: Sweep, charts: Charts) -> list[Block]:
    if not delay_families(sweep):
        return []
    return [
        "Each free is put off until so many more bytes have been allocated.",
        charts.delay("footprint"),
        charts.delay("time"),
    ]


def _pauses(sweep: Sweep, charts: Charts) -> list[Block]:
    distribution = _if_drawn(charts.pauses())
    return distribution and [
        "Utilisation is the least share of any window of that length in which the program runs. A "
        "dash marks a window that is longer than the run, or that an older sweep lacks. A missed "
        "deadline is a time that a real-time collector could not hold its utilisation.",
        *_for_traces(sweep, lambda trace: tables.pauses(sweep, trace)),
        *distribution,
        *_if_drawn(charts.utilisation()),
    ]


def _time_parts(sweep: Sweep, charts: Charts) -> list[Block]:
    def passage(trace: Trace) -> list[Block]:
        return [*time_stack.cause_table(sweep, trace), *time_stack.kernel_table(sweep, trace)]

    passages = _for_traces(sweep, passage)
    return [charts.cycles(), *(passages and [charts.causes(), *passages])]


def _provenance(sweep: Sweep) -> list[Block]:
    rows = [["heapsim version", sweep.version], ["Sweep format", str(sweep.format)]]
    if sweep.fingerprint:
        rows.append(["Simulator fingerprint", sweep.fingerprint])
    # Where a sweep kept no options, they are read off its rows.
    options = sweep.options or {
        "managers": ",".join(dict.fromkeys(series.manager for series in sweep.series)),
        "heaps": ",".join(sweep.heaps),
        "oracles": ",".join(dict.fromkeys(key.oracle for key in sweep.series if key.oracle)),
    }
    rows += [[f"--{option}", value] for option, value in options.items() if value]
    settings = "; ".join(f"{key}: {value}" for key, value in sweep.machine_settings.items())
    rows.append(["Machine", settings])
    files = ["results.csv", "paging.csv", *["pauses.csv", "utilisation.csv"] * (sweep.format > 1)]
    files += ["memory.csv"] * (sweep.format > 2)
    return [
        "Every figure is simulated, unless the answer says that real runs confirmed it.",
        Table(["Setting", "Value"], list(map(Row, rows)), text_columns=2),
        Files([*files, "sweep.json"]),
    ]
