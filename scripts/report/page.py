"""The report's outline: its sections in order, each with its words, tables and charts."""

from . import statistics, tables
from .answer import answer
from .cautions import cautions, withheld
from .charts import Charts, answer_chart
from .comparison import JAVA, NATIVE, UNTIMED, compare, compare_by_sort
from .content import Block, Chart, Choice, Files, Heading, Notice, Table, per_program
from .managers import delay_families
from .statistics import LEA_REACH
from .sweep import Sweep
from .wording import ORACLE_NOTE, counted, ideal_collector_note, listed

SORTS = {
    NATIVE: "Native programs",
    JAVA: "Java programs",
    UNTIMED: "Traces without program time",
}


def compose_page(sweep: Sweep) -> list[Block]:
    charts = Charts(sweep, statistics.common_baseline(sweep))
    sections: dict[str, list[Block]] = {
        "The answer": _answers(sweep),
        "The answer for each program": _program_answers(sweep),
        "Managers that were skipped": tables.skipped(sweep),
        "Allocation sites": _sites(sweep),
        "The details": _overview(sweep, charts),
        "Collectors by heap size": _collectors(sweep, charts),
        "Allocators by oracle": _allocators(sweep),
        "Delayed frees": _delays(sweep, charts),
        "Pauses": _pauses(sweep, charts),
        "Footprint by part": _footprints(sweep, charts),
        "Time by part": [charts.cycles()] if sweep.series else [],
        "Lower-bound overhead": _overheads(sweep),
        "Paging": _if_drawn(charts.paging()),
        "Points left out of the means": _omissions(sweep),
        "Minimum heaps, MiB": tables.minimum_heaps(sweep),
        "Programs": [tables.programs(sweep), *tables.extents(sweep), *_if_drawn(charts.held())],
        "How this was made": _provenance(sweep),
    }
    blocks = [Heading("Time against memory", 1), *_introduction(sweep)]
    for title, section in sections.items():
        if section:
            blocks += [Heading(title), *section]
    return blocks


def _if_drawn(chart: Chart) -> list[Block]:
    return [chart] if chart.looks else []


def _introduction(sweep: Sweep) -> list[Block]:
    blocks: list[Block] = [
        f"Simulated by heapsim {sweep.version}: {counted(len(sweep.traces), 'program')} on the "
        f"{sweep.machine} machine at {sweep.clock_hz / 1e9:g} GHz. Footprint is the peak memory "
        "touched in the heap, metadata included."
    ]
    for trace in sweep.traces:
        if trace.lacks:
            text = (
                f"The trace {trace.name} lacks {listed(trace.lacks)}, so it has no meaningful "
                "program time. Its answer compares the managers' own time, which is no speed-up of "
                "the program; read any other time for it, or mean with it, in the same light."
            )
            blocks.append(Notice(text))
        if trace.is_partial:
            text = (
                f"The trace {trace.name} is salvaged: its figures cover only the start of a run, "
                "and objects that the rest would have used die early."
            )
            blocks.append(Notice(text))
    if sweep.skipped:
        names = list(dict.fromkeys(skipped.manager for skipped in sweep.skipped))
        blocks.append(Notice(f"Some runs of {listed(names)} were skipped; the reasons are below."))
    return blocks


def _answers(sweep: Sweep) -> list[Block]:
    comparisons = compare_by_sort(sweep)
    blocks: list[Block] = []
    for comparison in comparisons:
        if len(comparisons) > 1:
            blocks.append(Heading(SORTS[comparison.sort], 3))
        blocks += [*answer(comparison), answer_chart(comparison)]
    unanswered = cautions([trace for trace in sweep.traces if not trace.runs])
    return (blocks or ["No run finished, so there is nothing to compare."]) + unanswered


def _program_answers(sweep: Sweep) -> list[Block]:
    if len(sweep.traces) == 1:
        return []
    answers = {trace.name: answer(compare(sweep, [trace])) for trace in sweep.traces if trace.runs}
    return per_program(answers, len(sweep.traces))


def _sites(sweep: Sweep) -> list[Block]:
    options: dict[str, list[Block]] = {
        trace.name: [*withheld([trace], "leaked_bytes"), tables.sites(trace)]
        for trace in sweep.traces
        if trace.sites
    }
    if not options:
        return []
    return [
        "The sites with the most drag: bytes held after they were last needed, times bytes "
        "allocated meanwhile. Mean idle is that over all the bytes allocated. It is late if the "
        "program freed the object after it could have, leaked if the object was unreachable and "
        "never freed, and unused if it was reachable but never used again. A saving is how far the "
        "peak would fall if that were fixed at that site alone. A trace that cannot tell when "
        "objects are used has no drag, and ranks its sites by their bytes at the peak.",
        *per_program(options, len(sweep.traces)),
    ]


def _overview(sweep: Sweep, charts: Charts) -> list[Block]:
    if charts.baseline:
        units = f"time and footprint are relative to {LEA_REACH} on the same program"
    else:
        units = f"time and footprint are absolute: not every program was run with {LEA_REACH}"
    return [
        f"From here on, {units}. Footprint is the heap alone, and means are geometric. "
        f"{ideal_collector_note(sweep)}".strip(),
        *_if_drawn(charts.time_against("footprint")),
    ]


def _collectors(sweep: Sweep, charts: Charts) -> list[Block]:
    if not sweep.heaps:
        return []
    has_scale = all("reach" in trace.peak_bytes for trace in sweep.traces)
    return [
        "Means over the programs. A heap of 2x is twice that collector's minimum on each program, "
        "and 2live is twice the program's peak reachable bytes.",
        *(_if_drawn(charts.time_against("heap")) if has_scale else []),
        Choice("Collector", tables.collectors(sweep)),
    ]


def _allocators(sweep: Sweep) -> list[Block]:
    if all(series.is_collector for series in sweep.series):
        return []
    units = " / ".join(tables.headings(statistics.common_baseline(sweep)))
    return [f"{ORACLE_NOTE} Each cell is: {units}.", tables.allocators(sweep)]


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
    if not distribution:
        return []
    heap = statistics.typical_heap(sweep)
    options = {trace.name: tables.pauses(sweep, trace, heap) for trace in sweep.traces}
    return [
        *distribution,
        *_if_drawn(charts.utilisation()),
        f"Pauses at a heap of {heap}, and at any other at which a collector missed a deadline: a "
        "time that it could not hold its utilisation.",
        *per_program(options, len(sweep.traces)),
    ]


def _footprints(sweep: Sweep, charts: Charts) -> list[Block]:
    has_parts = any(run.footprint_parts for trace in sweep.traces for run in trace.runs.values())
    return [charts.footprint_parts()] if has_parts else []


def _overheads(sweep: Sweep) -> list[Block]:
    timed = [
        trace
        for trace in sweep.traces
        if trace.runs and not trace.lacks and all(run.mutator_cycles for run in trace.runs.values())
    ]
    if sweep.format == 1 or not timed:
        return []
    groups = {f"Geometric mean of {len(timed)} programs": timed} if len(timed) > 1 else {}
    groups |= {trace.name: [trace] for trace in timed}
    options = {name: tables.overheads(sweep, traces) for name, traces in groups.items()}
    return [
        "A run's cycles over the least that any run of that program spent outside its manager "
        "(Cai et al., 2022). The true overhead is at least this. The baseline depends on which "
        "managers were swept. A dash is a point that did not finish on every program shown.",
        *per_program(options, len(sweep.traces)),
    ]


def _omissions(sweep: Sweep) -> list[Block]:
    table = tables.omissions(sweep)
    if not table.rows:
        return ["None: every point finished on every program."]
    return ["A point has a mean only if it finished on every program.", table]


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
    rows += [[f"Machine: {key}", value] for key, value in sweep.machine_settings.items()]
    files = ["results.csv", "paging.csv", *["pauses.csv", "utilisation.csv"] * (sweep.format > 1)]
    return [Table(["Setting", "Value"], rows, text_columns=2), Files([*files, "sweep.json"])]
