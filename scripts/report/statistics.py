"""The report's numbers: ratios to a baseline, their means, and best times under paging."""

import math
from itertools import pairwise
from statistics import geometric_mean
from typing import NamedTuple

from .sweep import MEBIBYTE, Run, Series, Setting, Sweep, Trace

LEA_REACH = Series("lea", "reach")
LEA_LIVE = Series("lea", "live")
DEFAULT_HEAP = "2x"


class Point(NamedTuple):
    """Footprint and time are ratios to a baseline or, without one, MiB and seconds.

    The heap is a multiple of the peak reachable bytes, and 0 for an allocator. It is MiB on a
    trace that cannot tell what is reachable.
    """

    heap: float
    footprint: float
    time: float


Points = dict[Setting, Point]


class CycleParts(NamedTuple):
    """Disjoint parts that add up to a run's time."""

    mutator_work: float
    mutator_stalls: float
    outside_pauses: float
    pauses: float


def common_baseline(sweep: Sweep, series: Series = LEA_REACH) -> Series | None:
    """That allocator, if every trace was run with it."""
    return series if all(Setting(series, "") in trace.runs for trace in sweep.traces) else None


def _units(sweep: Sweep, trace: Trace, baseline: Series | None) -> tuple[float, float]:
    """The bytes and the cycles that count as 1."""
    if baseline is None:
        return MEBIBYTE, sweep.clock_hz
    run = trace.runs[Setting(baseline, "")]
    return run.footprint_bytes, run.cycles


def units_of(sweep: Sweep, baseline: Series | None) -> Point:
    """What turns the sweep's mean points into MiB and seconds."""
    peaks = [max(trace.peak_bytes.get("reach", MEBIBYTE), 1) for trace in sweep.traces]
    absolute = mean_points(sweep, None).get(Setting(baseline, "")) if baseline else None
    return (absolute or Point(1, 1, 1))._replace(heap=geometric_mean(peaks) / MEBIBYTE)


def trace_points(sweep: Sweep, trace: Trace, baseline: Series | None) -> Points:
    if not trace.runs:
        return {}
    unit_bytes, unit_cycles = _units(sweep, trace, baseline)
    return {
        setting: Point(
            heap=run.heap_bytes / trace.peak_bytes.get("reach", MEBIBYTE),
            footprint=run.footprint_bytes / unit_bytes,
            time=run.cycles / unit_cycles,
        )
        for setting, run in trace.runs.items()
    }


def left_out(sweep: Sweep) -> dict[Setting, list[Trace]]:
    """The settings that have no mean, each with the traces that lack a finished run."""
    lacking = {
        setting: [trace for trace in sweep.traces if setting not in trace.runs]
        for setting in sweep.settings
    }
    return {setting: traces for setting, traces in lacking.items() if traces}


def mean_points(sweep: Sweep, baseline: Series | None) -> Points:
    """Geometric means, only where every trace has a run: over the rest they would flatter."""
    by_trace = [trace_points(sweep, trace, baseline) for trace in sweep.traces]
    incomplete = left_out(sweep)
    return {
        setting: _mean([points[setting] for points in by_trace], setting.series)
        for setting in sweep.settings
        if setting not in incomplete
    }


def _mean(points: list[Point], series: Series) -> Point:
    return Point(
        heap=geometric_mean(point.heap for point in points) if series.is_collector else 0,
        footprint=geometric_mean(point.footprint for point in points),
        time=geometric_mean(point.time for point in points),
    )


def curve(points: Points, series: Series) -> Points:
    """The points of one series, smallest heap first."""
    own = [(setting, point) for setting, point in points.items() if setting.series == series]
    return dict(sorted(own, key=lambda item: item[1].heap))


def interpolate(pairs: list[tuple[float, float]], wanted: float) -> float | None:
    """On logarithmic axes, the second value where the first reaches `wanted`, if it does."""
    for (start, before), (end, after) in pairwise(pairs):
        if min(start, end) <= wanted <= max(start, end) and start != end:
            return float(
                before * (after / before) ** (math.log(wanted / start) / math.log(end / start))
            )
    return None


def lower_bound_overheads(traces: list[Trace]) -> dict[Setting, float]:
    """Cai et al.'s bound: a run's cycles over the least that any run spent outside its manager.

    Over several traces it is the geometric mean, for the settings that finished on them all.
    """
    floors = [min(run.mutator_cycles for run in trace.runs.values()) for trace in traces]
    return {
        setting: geometric_mean(
            trace.runs[setting].cycles / floor for trace, floor in zip(traces, floors, strict=True)
        )
        for setting in traces[0].runs
        if all(setting in trace.runs for trace in traces)
    }


def best_paged_seconds(sweep: Sweep, trace: Trace, series: Series) -> dict[int, float]:
    """By bytes of physical memory, ascending: the time at whichever heap is fastest in it."""
    runs = [run for setting, run in trace.runs.items() if setting.series == series]
    return {
        memory: min(run.paged_cycles[memory] for run in runs) / sweep.clock_hz
        for memory in sorted({memory for run in runs for memory in run.paged_cycles})
    }


def typical_heap(sweep: Sweep) -> str:
    """The heap of `heapsim run` if it was swept, else the middle one; empty if there is none."""
    heaps = sweep.heaps
    if DEFAULT_HEAP in heaps:
        return DEFAULT_HEAP
    return heaps[len(heaps) // 2] if heaps else ""


def cycle_parts(sweep: Sweep, trace: Trace, run: Run, baseline: Series | None) -> CycleParts:
    _, unit = _units(sweep, trace, baseline)
    return CycleParts(
        mutator_work=(run.mutator_cycles - run.mutator_stall_cycles) / unit,
        mutator_stalls=run.mutator_stall_cycles / unit,
        outside_pauses=(run.manager_cycles - run.collection_cycles) / unit,
        pauses=run.collection_cycles / unit,
    )
