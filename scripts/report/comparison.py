"""The numbers of the answer: the fastest manager in a budget, and where a collector ties malloc."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from . import statistics
from .managers import Kind, kinds
from .statistics import Point, Points
from .sweep import Series, Setting, Sweep, Trace

# Where the program's own malloc is unknown or was not swept, the first of these stands for it.
MALLOCS = [
    Series("glibc", "program"),
    *(Series("lea", oracle) for oracle in ("program", "reach", "live")),
    *(Series("glibc", oracle) for oracle in ("reach", "live")),
]
OWN_MALLOC = "own"
BUDGETS = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5, 10, math.inf)
NATIVE, JAVA, UNTIMED = "native", "java", "untimed"
SORT_NOUNS = {NATIVE: "native programs", JAVA: "Java programs", UNTIMED: "untimed traces"}


class Match(NamedTuple):
    """The least footprint at which a curve reaches a time.

    It lies between two heaps, or was simulated at one.
    """

    footprint: float
    heaps: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """One program, or means over several of one sort: relative to `malloc`, or else absolute.

    `plain` is the sweep of those programs. In `sweep` and `points`, a footprint is the peak of the
    whole process if `is_resident`, and an untimed trace's time is its manager's.
    """

    name: str
    plain: Sweep
    sweep: Sweep
    sort: str
    is_resident: bool
    malloc: Series | None
    points: Points
    kinds: dict[Series, Kind]

    @property
    def is_mean(self) -> bool:
        return len(self.sweep.traces) > 1

    @property
    def time_noun(self) -> str:
        return "manager time" if self.sort == UNTIMED else "time"

    @property
    def memory_noun(self) -> str:
        return "resident memory" if self.is_resident else "footprint"

    def of_kind(self, kind: Kind) -> Points:
        points = self.points.items()
        return {setting: point for setting, point in points if self.kinds[setting.series] == kind}

    @property
    def curves(self) -> dict[Series, Points]:
        collectors = [series for series in self.kinds if series.is_collector]
        return {series: statistics.curve(self.points, series) for series in collectors}


def _sort_of(trace: Trace) -> str:
    return UNTIMED if trace.lacks else JAVA if trace.is_java else NATIVE


def _with_manager_time(trace: Trace) -> Trace:
    """Without the program's own work, the total is no program's time; the manager's part stands."""
    runs = {key: replace(run, cycles=max(run.manager_cycles, 1)) for key, run in trace.runs.items()}
    return replace(trace, runs=runs)


def _with_resident_memory(trace: Trace) -> Trace:
    runs = {
        key: replace(run, footprint_bytes=run.process.resident_bytes, footprint_parts=())
        for key, run in trace.runs.items()
        if run.process
    }
    return replace(trace, runs=runs)


def present_malloc(traces: list[Trace]) -> Series | None:
    """The one that all these programs ran with, freeing as they did."""
    name, *others = {trace.allocator for trace in traces}
    return None if others or name in ("", OWN_MALLOC) else Series(name, "program")


def stand_in(sweep: Sweep) -> Series | None:
    """The malloc nearest to the programs' own that ran on them all."""
    ran = replace(sweep, traces=[trace for trace in sweep.traces if trace.runs])
    if not ran.traces:
        return None
    candidates = filter(None, [present_malloc(ran.traces), *MALLOCS])
    return next((each for each in candidates if statistics.common_baseline(ran, each)), None)


def compare(name: str, sweep: Sweep, traces: list[Trace], malloc: Series | None) -> Comparison:
    """The traces must be of one sort."""
    plain, sort = replace(sweep, traces=traces), _sort_of(traces[0])
    if sort == UNTIMED:
        traces = list(map(_with_manager_time, traces))
    # A heap is never set against a whole process, so every run must have the figure.
    runs = [run for trace in traces for run in trace.runs.values()]
    is_resident = sort != JAVA and bool(runs) and all(run.process for run in runs)
    own = replace(sweep, traces=list(map(_with_resident_memory, traces)) if is_resident else traces)
    # A mean goes through logarithms, whose last bit could put a point outside a budget it equals.
    points = {
        setting: Point(*(round(value, 12) for value in point))
        for setting, point in statistics.mean_points(own, malloc).items()
    }
    return Comparison(name, plain, own, sort, is_resident, malloc, points, kinds(own))


class Comparisons(NamedTuple):
    """All that a report compares, against its one baseline.

    `each` has the means and then the programs. The `summaries` among them cover every trace once.
    """

    sweep: Sweep
    baseline: Series | None
    each: list[Comparison]
    summaries: list[Comparison]


def compare_all(sweep: Sweep, baseline: Series | None = None) -> Comparisons:
    """A mean across sorts would lose `program`, which Java lacks, or mix two meanings of time."""
    baseline = baseline or stand_in(sweep)
    programs = {trace.name: compare(trace.name, sweep, [trace], baseline) for trace in sweep.traces}
    summaries = []
    for sort, noun in SORT_NOUNS.items():
        traces = [trace for trace in sweep.traces if trace.runs and _sort_of(trace) == sort]
        name = f"Mean of {len(traces)} {noun}"
        while name in programs:
            name += "*"
        if len(traces) > 1:
            summaries.append(compare(name, sweep, traces, baseline))
        elif traces:
            summaries.append(programs[traces[0].name])
    summaries += [programs[trace.name] for trace in sweep.traces if not trace.runs]
    means = [each for each in summaries if each.is_mean]
    return Comparisons(sweep, baseline, [*means, *programs.values()], summaries)


def fastest(points: Points, budget: float = math.inf) -> Setting | None:
    """Among the points whose footprint is within the budget. A tie goes to the smaller."""
    return next(iter(_ranking(points, budget)), None)


def smallest(points: Points) -> Setting:
    return min(points, key=lambda key: (points[key].footprint, points[key].time))


def _ranking(points: Points, budget: float) -> list[Setting]:
    """Each manager's fastest point within the budget, the fastest first."""
    fitting = [setting for setting, point in points.items() if point.footprint <= budget]
    fitting.sort(key=lambda setting: (points[setting].time, points[setting].footprint))
    best: dict[Series, Setting] = {}
    for setting in fitting:
        best.setdefault(setting.series, setting)
    return list(best.values())


def rankings_by_budget(comparison: Comparison) -> dict[float, dict[Kind, list[Setting]]]:
    """From the first budget that anything fits, to the last that changes a ranking."""
    points = comparison.points
    unit = 1 if comparison.malloc else points[smallest(points)].footprint
    rivals = {kind: own for kind in Kind if (own := comparison.of_kind(kind))}
    rows = [
        (budget, {kind: _ranking(own, budget) for kind, own in rivals.items()})
        for budget in (unit * multiple for multiple in BUDGETS)
        if fastest(points, budget)
    ]
    while len(rows) > 1 and rows[-1][1] == rows[-2][1]:
        rows.pop()
    return dict(rows)


def find_match(curve: Points, time: float = 1) -> Match | None:
    """A curve need not fall steadily, so every point and every stretch of it is a candidate."""
    candidates = []
    for (first, before), (second, after) in pairwise(curve.items()):
        stretch = [(before.time, before.footprint), (after.time, after.footprint)]
        if footprint := statistics.interpolate(stretch, time):
            candidates.append(Match(footprint, (first.heap, second.heap)))
    for setting, point in curve.items():
        if point.time <= time:
            candidates.append(Match(point.footprint, (setting.heap,)))
    return min(candidates, default=None)


def ranked_collectors(comparison: Comparison) -> list[Series]:
    """By the footprint that matches malloc; those that never do follow, by their best time."""
    curves = comparison.curves

    def rank(series: Series) -> tuple[float, float]:
        best = min((point.time for point in curves[series].values()), default=math.inf)
        found = find_match(curves[series])
        if found is None or comparison.malloc is None:
            return math.inf, best
        return found.footprint, best

    return sorted(curves, key=rank)
