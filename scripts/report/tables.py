"""The report's tables, after the answer's."""

from statistics import geometric_mean

from . import statistics
from .comparison import UNTIMED, Comparison
from .content import Block, Folded, Row, Table
from .fixes import known_kinds
from .sweep import ORACLES, Pauses, Setting, Site, Sweep, Trace
from .wording import ABSENT, TIMES, duration, listed, mebibytes, significant, size

# Past the first few, a site is shown only if it could change the peak.
FEWEST_SITES, LEAST_SHARE_OF_PEAK = 5, 0.002
WINDOWS_IN_MILLISECONDS = (1, 10, 100)

Column = dict[Setting, str]


def _row(setting: Setting, cells: list[str]) -> Row:
    return Row(cells, str(setting.series), setting.heap)


def _mean_sizes(sizes: dict[Setting, list[int | None]]) -> Column:
    return {
        setting: size(round(geometric_mean(filter(None, each))))
        for setting, each in sizes.items()
        if all(each)
    }


def _overheads(comparison: Comparison) -> Column:
    traces = comparison.plain.traces
    runs = [run for trace in traces for run in trace.runs.values()]
    has_work = bool(runs) and all(run.mutator_cycles for run in runs)
    if comparison.plain.format == 1 or comparison.sort == UNTIMED or not has_work:
        return {}
    return {key: f"{each:.3f}" for key, each in statistics.lower_bound_overheads(traces).items()}


def _columns(comparison: Comparison) -> list[tuple[str, Column]]:
    """Each figure in its unit and as a ratio. A column with nothing in it is left out."""
    traces = comparison.plain.traces
    heaps = [setting for setting in comparison.points if setting.heap]
    limits: dict[Setting, list[int | None]] = {
        key: [trace.runs[key].heap_bytes for trace in traces] for key in heaps
    }
    minima = {key: [each.minimum_heaps.get(key.series.manager) for each in traces] for key in heaps}
    columns = [("Heap", _mean_sizes(limits)), ("Least heap", _mean_sizes(minima))]
    quantities = [
        (comparison.time_noun.capitalize(), comparison.sweep, "time", duration),
        *[("Resident", comparison.sweep, "footprint", mebibytes)] * comparison.is_resident,
        ("Footprint", comparison.plain, "footprint", mebibytes),
    ]
    for title, sweep, field, spell in quantities:
        points = statistics.mean_points(sweep, None).items()
        columns.append((title, {key: spell(getattr(point, field)) for key, point in points}))
        if comparison.malloc:
            points = statistics.mean_points(sweep, comparison.malloc).items()
            ratios = {key: f"{getattr(point, field):.3f}{TIMES}" for key, point in points}
            columns.append(("Ratio", ratios))
    columns.append(("Lower-bound overhead", _overheads(comparison)))
    return [(title, column) for title, column in columns if column]


def managers(comparison: Comparison, has_all_heaps: bool = False) -> list[Block]:
    """Every manager at the chosen heap, or the collectors at all."""
    columns, sweep = _columns(comparison), comparison.plain

    def cells(setting: Setting) -> list[str]:
        if setting in comparison.points:
            return [column.get(setting, ABSENT) for _, column in columns]
        is_misfit = any(setting in trace.misfits for trace in sweep.traces)
        return ["did not fit" if is_misfit else "not run", *[ABSENT] * (len(columns) - 1)]

    def rank(setting: Setting) -> tuple[int, float]:
        point = comparison.points.get(setting)
        return order.index(setting.series), point.heap if point else 0

    order = sweep.series
    settings = [each for each in sorted(sweep.settings, key=rank) if each.heap or not has_all_heaps]
    rows = [_row(setting, [str(setting), *cells(setting)]) for setting in settings]
    header = ["Manager", *(title for title, _ in columns)]
    return [Table(header, rows, has_all_heaps=has_all_heaps)] if columns and rows else []


def omissions(sweep: Sweep) -> list[Block]:
    def names(traces: list[Trace]) -> str:
        return ", ".join(trace.name for trace in traces) or ABSENT

    rows = [
        _row(
            setting,
            [
                str(setting),
                names([trace for trace in traces if setting in trace.misfits]),
                names([trace for trace in traces if setting not in trace.misfits]),
            ],
        )
        for setting, traces in statistics.left_out(sweep).items()
    ]
    header = ["Point without a mean", "Did not fit", "Was not run"]
    return [Table(header, rows, 3, has_all_heaps=True)] if rows and len(sweep.traces) > 1 else []


def skipped(sweep: Sweep) -> list[Block]:
    traces: dict[tuple[str, str], list[str]] = {}
    for each in sweep.skipped:
        if any(trace.name == each.trace for trace in sweep.traces):
            traces.setdefault((each.manager, each.reason), []).append(each.trace)
    rows = [Row([manager, ", ".join(names), why]) for (manager, why), names in traces.items()]
    return [Table(["Skipped manager", "Programs", "Reason"], rows, text_columns=3)] if rows else []


def _size(count: int | None) -> str:
    return ABSENT if count is None else size(count)


def programs(sweep: Sweep) -> list[Block]:
    """The second table says which process, and which part of its run, each trace covers."""
    header = ["Program", "Source", "Checksum", "Instructions", "Objects", "Allocated"]
    header += [f"Peak, {oracle}" for oracle in ORACLES]
    rows = [
        Row(
            [
                trace.name,
                trace.source or ABSENT,
                trace.checksum,
                ABSENT if "instructions" in trace.lacks else f"{trace.instructions:,}",
                f"{trace.objects:,}",
                size(trace.allocated_bytes),
                *(_size(trace.peak_bytes.get(oracle)) for oracle in ORACLES),
            ]
        )
        for trace in sweep.traces
    ]
    notes = [Row([trace.name, *note]) for trace in sweep.traces for note in trace.extent.items()]
    both = [Table(header, rows, 3), Table(["Program", "Note", "What was recorded"], notes, 3)]
    return [table for table in both if table.rows]


def sites(trace: Trace) -> Table:
    """A column that the trace cannot fill is left out."""
    kinds = known_kinds(trace)
    oracle = "program" if "program" in trace.peak_bytes else "reach"
    has_unread = all(site.unread_bytes is not None for site in trace.sites)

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
        peak = max(trace.peak_bytes.values(), default=0)
        return max(amounts, default=0) >= LEAST_SHARE_OF_PEAK * peak

    header = ["Site"]
    if kinds:
        header += ["Mean idle", *map(str.capitalize, kinds), *(f"Saving, {each}" for each in kinds)]
    header += [*["Written, never read"] * has_unread, "Objects", "Allocated", "At the peak"]
    rows = [
        Row(
            [
                Folded(site.name or "(no site)", site.stack if site.stack != [site.name] else []),
                *(drag_cells(site) if kinds else []),
                *[_size(site.unread_bytes)] * has_unread,
                f"{site.objects:,}",
                size(site.allocated_bytes),
                _size(site.peak_bytes.get(oracle)),
            ]
        )
        for rank, site in enumerate(trace.sites)
        if rank < FEWEST_SITES or matters(site)
    ]
    return Table(header, rows)


def memory_left(trace: Trace) -> list[Block]:
    """As in the chart, it is the whole process's only if every run has that."""
    is_whole = all(run.process for run in trace.runs.values())
    rows = []
    for setting, run in trace.runs.items():
        if run.memory:
            last = run.memory[-1]
            peak, left = run.footprint_bytes, last.footprint_bytes
            if is_whole and run.process:
                peak, left = run.process.resident_bytes, last.resident_bytes
            rows.append(_row(setting, [str(setting), size(peak), size(left)]))
    return [Table(["Manager", "At its peak", "At the end"], rows)] if rows else []


def _utilisation(sweep: Sweep, pauses: Pauses, milliseconds: float) -> str:
    """It does not rise steadily with the window, so it is never interpolated."""
    cycles = milliseconds * sweep.clock_hz / 1000
    shares = (share for window, share in pauses.utilisation.items() if abs(window - cycles) < 1)
    return next((f"{share:.1%}" for share in shares), ABSENT)


def pauses(sweep: Sweep, trace: Trace) -> list[Block]:
    windows = () if trace.lacks else WINDOWS_IN_MILLISECONDS

    def cells(each: Pauses) -> list[str]:
        lengths = (each.median, each.p90, each.p99, each.longest)
        return [
            f"{each.number:,}",
            *(significant(sweep.milliseconds(cycles)) for cycles in lengths),
            *(_utilisation(sweep, each, window) for window in windows),
            f"{each.missed_deadlines:,}",
        ]

    header = ["Collector", "Pauses", "Median, ms", "90%, ms", "99%, ms", "Longest, ms"]
    header += [*(f"Utilisation in {window} ms" for window in windows), "Missed deadlines"]
    none = ["0", *[ABSENT] * (len(header) - 2)]
    rows = [
        _row(setting, [str(setting), *(cells(run.pauses) if run.pauses else none)])
        for setting, run in trace.runs.items()
        if run.pauses or setting.heap
    ]
    late = [
        str(key) for key, run in trace.runs.items() if run.pauses and run.pauses.missed_deadlines
    ]
    remark = f"Deadlines were missed by {listed(late)}." if late else ""
    return [Table(header, rows), remark] if rows else []
