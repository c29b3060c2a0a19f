"""Readings off a curve of time against footprint, and what-if changes to a sweep."""

from collections.abc import Callable
from dataclasses import replace

from report.statistics import LEA_REACH, Point, curve, interpolate, mean_points
from report.sweep import Run, Series, Setting, Sweep, Trace

GENMS = Series("genms", "")


def genms_curve(study: Sweep, baseline: Series = LEA_REACH) -> dict[str, Point]:
    points = curve(mean_points(study, baseline), GENMS)
    return {setting.heap: point for setting, point in points.items()}


def time_at(points: list[Point], footprint: float) -> float | None:
    return interpolate([(each.footprint, each.time) for each in points], footprint)


def footprint_at(points: list[Point], time: float) -> float | None:
    return interpolate([(each.time, each.footprint) for each in points], time)


def with_runs(study: Sweep, change: Callable[[Trace, Setting, Run], Run]) -> Sweep:
    traces = [
        replace(
            trace,
            runs={setting: change(trace, setting, run) for setting, run in trace.runs.items()},
        )
        for trace in study.traces
    ]
    return replace(study, traces=traces)


def repriced(
    study: Sweep, mutator: float = 1, allocators: float = 1, collectors: float = 1
) -> Sweep:
    """With each party's instructions costing so many times as much. Time is linear in them, and no
    decision of these managers depends on time, so this equals running the sweep again."""

    def change(_: Trace, setting: Setting, run: Run) -> Run:
        manager = collectors if setting.series.is_collector else allocators
        extra = (mutator - 1) * (run.mutator_cycles - run.mutator_stall_cycles)
        extra += (manager - 1) * (run.manager_cycles - run.manager_stall_cycles)
        return replace(run, cycles=run.cycles + round(extra))

    return with_runs(study, change)
