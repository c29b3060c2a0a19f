"""Composes report.md. Each section is a list of paragraphs, of which empty ones are dropped."""

from . import statistics
from .markdown import escape, image, table
from .statistics import LEA_LIVE, LEA_REACH, Point, Points
from .sweep import MEBIBYTE, ORACLES, Series, Setting, Sweep, Trace
from .wording import ORACLE_NOTE, counted, ideal_collector_note

ABSENT = "-"


def compose_page(sweep: Sweep) -> str:
    sections = [
        _introduction,
        _collectors,
        _allocators,
        _omissions,
        _programs,
        _minimum_heaps,
        _further_figures,
    ]
    return "\n\n".join(filter(None, (text for part in sections for text in part(sweep)))) + "\n"


def _introduction(sweep: Sweep) -> list[str]:
    if statistics.common_baseline(sweep):
        units = f"Time and footprint are relative to {LEA_REACH} on the same program."
    else:
        units = f"Time and footprint are absolute: not every program was run with {LEA_REACH}."
    return [
        "# Time against memory",
        f"Simulated by heapsim {escape(sweep.version)}: {counted(len(sweep.traces), 'program')} "
        f"on the {escape(sweep.machine)} machine at {sweep.clock_hz / 1e9:g} GHz. {units} "
        "Footprint is the peak memory touched, metadata included. Means are geometric.",
        ideal_collector_note(sweep),
        image("Mean time against footprint", "time-footprint.png"),
    ]


def _headings(baseline: Series | None) -> list[str]:
    if baseline is None:
        return ["Footprint, MiB", "Time, s"]
    return [f"Footprint, % of {baseline}", f"Time, % of {baseline}"]


def _cells(point: Point | None, baseline: Series | None) -> list[str]:
    if point is None:
        return [ABSENT, ABSENT]
    if baseline is None:
        return [f"{point.footprint:.2f}", f"{point.time:.4g}"]
    return [f"{100 * point.footprint:.0f}", f"{100 * point.time:.0f}"]


def _collectors(sweep: Sweep) -> list[str]:
    baselines = [statistics.common_baseline(sweep)]
    if baselines[0] and statistics.common_baseline(sweep, LEA_LIVE):
        baselines.append(LEA_LIVE)
    means = {baseline: statistics.mean_points(sweep, baseline) for baseline in baselines}
    paragraphs = [
        text
        for series in sweep.series
        if series.is_collector
        for text in (f"### {escape(str(series))}", _collector_table(series, means))
    ]
    if not paragraphs:
        return []
    return [
        "## Collectors by heap size",
        "Means over the programs. A heap of 2x is twice that collector's minimum on each program, "
        "and 2live is twice the program's peak reachable bytes.",
        image("Mean time against heap size", "time-heap.png"),
        *paragraphs,
    ]


def _collector_table(series: Series, means: dict[Series | None, Points]) -> str:
    curve = statistics.curve(next(iter(means.values())), series)
    header = ["Heap", *(text for baseline in means for text in _headings(baseline))]
    rows = [
        [setting.heap, *(cell for base in means for cell in _cells(means[base][setting], base))]
        for setting in curve
    ]
    return table(header, rows) if rows else "No heap size finished on every program."


def _allocators(sweep: Sweep) -> list[str]:
    baseline = statistics.common_baseline(sweep)
    settings = [Setting(series, "") for series in sweep.series if not series.is_collector]
    if not settings:
        return []
    groups = [(item.name, statistics.trace_points(sweep, item, baseline)) for item in sweep.traces]
    if len(groups) > 1:
        groups.insert(0, ("Geometric mean", statistics.mean_points(sweep, baseline)))
    rows = [
        [name, *(" / ".join(_cells(points.get(setting), baseline)) for setting in settings)]
        for name, points in groups
    ]
    return [
        "## Allocators by oracle",
        f"{ORACLE_NOTE} Each cell is: {' / '.join(_headings(baseline))}.",
        table(["Program", *map(str, settings)], rows),
    ]


def _omissions(sweep: Sweep) -> list[str]:
    rows = [
        [
            str(setting),
            _names([trace for trace in traces if setting in trace.misfits]),
            _names([trace for trace in traces if setting not in trace.misfits]),
        ]
        for setting, traces in statistics.left_out(sweep).items()
    ]
    heading = "## Points left out of the means"
    if not rows:
        return [heading, "None: every point finished on every program."]
    return [
        heading,
        "A point has a mean only if it finished on every program.",
        table(["Point", "Did not fit", "Was not run"], rows, text_columns=3),
    ]


def _names(traces: list[Trace]) -> str:
    return ", ".join(trace.name for trace in traces) or ABSENT


def _mebibytes(size: int | None) -> str:
    return ABSENT if size is None else f"{size / MEBIBYTE:.2f}"


def _programs(sweep: Sweep) -> list[str]:
    header = ["Program", "Source", "Checksum", "Instructions", "Objects", "Allocated, MiB"]
    header += [f"Peak {oracle}, MiB" for oracle in ORACLES]
    rows = [
        [
            trace.name,
            trace.source or ABSENT,
            trace.checksum,
            f"{trace.instructions:,}",
            f"{trace.objects:,}",
            _mebibytes(trace.allocated_bytes),
            *(_mebibytes(trace.peak_bytes.get(oracle)) for oracle in ORACLES),
        ]
        for trace in sweep.traces
    ]
    return [
        "## Programs",
        table(header, rows, text_columns=3),
        image("Bytes held under each oracle", "held.png"),
    ]


def _minimum_heaps(sweep: Sweep) -> list[str]:
    collectors = list(dict.fromkeys(name for trace in sweep.traces for name in trace.minimum_heaps))
    if not collectors:
        return []
    rows = [
        [trace.name, *(_mebibytes(trace.minimum_heaps.get(name)) for name in collectors)]
        for trace in sweep.traces
    ]
    return ["## Minimum heaps, MiB", table(["Program", *collectors], rows)]


def _further_figures(_sweep: Sweep) -> list[str]:
    return [
        "## Each program",
        image("Time against footprint", "time-footprint-programs.png"),
        image("Time against heap size", "time-heap-programs.png"),
        "## Where the cycles go",
        image("Cycles by cause", "cycles.png"),
        "## Paging",
        image("Time against physical memory", "paging.png"),
    ]
