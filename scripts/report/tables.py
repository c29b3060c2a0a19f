"""The report's tables, after the answer's."""

from . import statistics
from .content import Block, Table
from .statistics import LEA_LIVE, Point, Points
from .sweep import DRAG_KINDS, MEBIBYTE, ORACLES, Series, Setting, Site, Sweep, Trace
from .wording import ABSENT, significant, size

# Past the first few, a site is shown only if it could change the peak.
FEWEST_SITES, LEAST_SHARE_OF_PEAK = 5, 0.002


def headings(baseline: Series | None) -> list[str]:
    if baseline is None:
        return ["Footprint, MiB", "Time, s"]
    return [f"Footprint, % of {baseline}", f"Time, % of {baseline}"]


def _cells(point: Point | None, baseline: Series | None) -> list[str]:
    if point is None:
        return [ABSENT, ABSENT]
    if baseline is None:
        return [f"{point.footprint:.2f}", f"{point.time:.4g}"]
    return [f"{100 * point.footprint:.0f}", f"{100 * point.time:.0f}"]


def collectors(sweep: Sweep) -> dict[str, list[Block]]:
    baselines = [statistics.common_baseline(sweep)]
    if baselines[0] and statistics.common_baseline(sweep, LEA_LIVE):
        baselines.append(LEA_LIVE)
    means = {baseline: statistics.mean_points(sweep, baseline) for baseline in baselines}
    return {str(key): [_collector(key, means)] for key in sweep.series if key.is_collector}


def _collector(series: Series, means: dict[Series | None, Points]) -> Block:
    curve = statistics.curve(next(iter(means.values())), series)
    header = ["Heap", *(text for baseline in means for text in headings(baseline))]
    rows = [
        [setting.heap, *(cell for base in means for cell in _cells(means[base][setting], base))]
        for setting in curve
    ]
    return Table(header, rows) if rows else "No heap size finished on every program."


def allocators(sweep: Sweep) -> Table:
    baseline = statistics.common_baseline(sweep)
    settings = [Setting(series, "") for series in sweep.series if not series.is_collector]
    groups = [(item.name, statistics.trace_points(sweep, item, baseline)) for item in sweep.traces]
    if len(groups) > 1:
        groups.insert(0, ("Geometric mean", statistics.mean_points(sweep, baseline)))
    rows = [
        [name, *(" / ".join(_cells(points.get(setting), baseline)) for setting in settings)]
        for name, points in groups
    ]
    return Table(["Program", *map(str, settings)], rows)


def omissions(sweep: Sweep) -> Table:
    def names(traces: list[Trace]) -> str:
        return ", ".join(trace.name for trace in traces) or ABSENT

    rows = [
        [
            str(setting),
            names([trace for trace in traces if setting in trace.misfits]),
            names([trace for trace in traces if setting not in trace.misfits]),
        ]
        for setting, traces in statistics.left_out(sweep).items()
    ]
    return Table(["Point", "Did not fit", "Was not run"], rows, text_columns=3)


def skipped(sweep: Sweep) -> list[Block]:
    traces: dict[tuple[str, str], list[str]] = {}
    for each in sweep.skipped:
        traces.setdefault((each.manager, each.reason), []).append(each.trace)
    rows = [[manager, ", ".join(names), reason] for (manager, reason), names in traces.items()]
    return [Table(["Manager", "Programs", "Reason"], rows, text_columns=3)] if rows else []


def _mebibytes(count: int | None) -> str:
    return ABSENT if count is None else f"{count / MEBIBYTE:.2f}"


def programs(sweep: Sweep) -> Table:
    header = ["Program", "Source", "Checksum", "Instructions", "Objects", "Allocated, MiB"]
    header += [f"Peak {oracle}, MiB" for oracle in ORACLES]
    rows = [
        [
            trace.name,
            trace.source or ABSENT,
            trace.checksum,
            ABSENT if "instructions" in trace.lacks else f"{trace.instructions:,}",
            f"{trace.objects:,}",
            _mebibytes(trace.allocated_bytes),
            *(_mebibytes(trace.peak_bytes.get(oracle)) for oracle in ORACLES),
        ]
        for trace in sweep.traces
    ]
    return Table(header, rows, text_columns=3)


def extents(sweep: Sweep) -> list[Block]:
    """Which process, and which part of its run, each trace covers."""
    rows = [[trace.name, *note] for trace in sweep.traces for note in trace.extent.items()]
    return [Table(["Program", "Note", "What was recorded"], rows, text_columns=3)] if rows else []


def minimum_heaps(sweep: Sweep) -> list[Block]:
    names = list(dict.fromkeys(name for trace in sweep.traces for name in trace.minimum_heaps))
    rows = [
        [trace.name, *(_mebibytes(trace.minimum_heaps.get(name)) for name in names)]
        for trace in sweep.traces
    ]
    return [Table(["Program", *names], rows)] if names else []


def sites(trace: Trace) -> Table:
    """A column that the trace cannot fill is left out."""
    kinds = [kind for kind in DRAG_KINDS if all(kind in site.idle_bytes for site in trace.sites)]
    if "leaked_bytes" in trace.withheld:
        kinds = [kind for kind in kinds if kind != "leaked"]
    oracles = [key for key in ORACLES if all(key in site.peak_bytes for site in trace.sites)]

    def drag_cells(site: Site) -> list[str]:
        idle = sum(site.idle_bytes[kind] for kind in kinds)
        return [
            size(round(idle)),
            *(f"{site.idle_bytes[kind] / idle:.0%}" if idle else ABSENT for kind in kinds),
            *(size(site.saving_bytes[kind]) for kind in kinds),
        ]

    def matters(site: Site) -> bool:
        amounts = (
            [*site.saving_bytes.values(), sum(site.idle_bytes.values())]
            if kinds
            else site.peak_bytes.values()
        )
        return max(amounts, default=0) >= LEAST_SHARE_OF_PEAK * max(trace.peak_bytes.values())

    header = ["Site"]
    if kinds:
        header += ["Mean idle", *map(str.capitalize, kinds), *(f"Saving, {each}" for each in kinds)]
    header += ["Objects", "Allocated", *(f"At peak, {oracle}" for oracle in oracles)]
    rows = [
        [
            site.name or "(no site)",
            *(drag_cells(site) if kinds else []),
            f"{site.objects:,}",
            size(site.allocated_bytes),
            *(size(site.peak_bytes[oracle]) for oracle in oracles),
        ]
        for rank, site in enumerate(trace.sites)
        if rank < FEWEST_SITES or matters(site)
    ]
    return Table(header, rows)


def pauses(sweep: Sweep, trace: Trace, heap: str) -> list[Block]:
    rows = [
        [
            str(setting),
            f"{each.number:,}",
            *(
                significant(sweep.milliseconds(cycles))
                for cycles in (each.median, each.p90, each.p99, each.longest)
            ),
            f"{each.missed_deadlines:,}",
        ]
        for setting, run in trace.runs.items()
        if (each := run.pauses) and (setting.heap in (heap, "") or each.missed_deadlines)
    ]
    header = ["Collector", "Pauses", "Median, ms", "90%, ms", "99%, ms", "Longest, ms"]
    return [Table([*header, "Missed deadlines"], rows) if rows else "No run at that heap paused."]


def overheads(sweep: Sweep, traces: list[Trace]) -> list[Block]:
    """Collectors by heap, then allocators by oracle."""
    bounds = statistics.lower_bound_overheads(traces)

    def cell(manager: str, oracle: str, heap: str) -> str:
        bound = bounds.get(Setting(Series(manager, oracle), heap))
        return f"{bound:.3f}" if bound else ABSENT

    series, heaps = sweep.series, sweep.heaps
    oracles = [oracle for oracle in ORACLES if any(key.oracle == oracle for key in series)]
    by_heap = [
        [key.manager, *(cell(key.manager, "", heap) for heap in heaps)]
        for key in series
        if key.is_collector
    ]
    by_oracle = [
        [manager, *(cell(manager, oracle, "") for oracle in oracles)]
        for manager in dict.fromkeys(key.manager for key in series if key.oracle)
    ]
    both = [Table(["Collector", *heaps], by_heap), Table(["Allocator", *oracles], by_oracle)]
    return [table for table in both if table.rows]
