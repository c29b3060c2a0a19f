"""Puts a comparison into words and tables: what lies behind the recommendation."""

import math

from . import comparison as numbers
from . import process, statistics
from .comparison import Comparison, find_match
from .content import Block, Notice, Ranked, Row, Table
from .managers import Kind
from .statistics import Point, Points
from .sweep import Series, Setting
from .wording import ABSENT, TIMES, counted, duration, listed, mebibytes

# Curves are flat where they meet malloc, so the match alone can hide a tie. This share stands for
# the model's error where none has been measured.
NEAR = 0.05
MALLOC_DESCRIPTIONS = {"glibc": "the real GNU C library", "lea": "a model of Doug Lea's allocator"}
PLACEMENTS = {
    "program": "freeing where the program did",
    "reach": "freeing each object as it becomes unreachable, which is an ideal",
    "live": "freeing each object after its last use, which is an ideal",
}


def explain(comparison: Comparison) -> list[Block]:
    if not comparison.points:
        return []
    units = statistics.units_of(comparison.sweep, comparison.malloc)
    return [
        _terms(comparison, units),
        process.unmanaged_memory(comparison),
        *process.adoptable_table(comparison),
        *_budget_table(comparison, units),
        _collectors(comparison, units),
        *_uncollected(comparison),
        *_match_table(comparison, units),
    ]


def _footprint(comparison: Comparison, units: Point, footprint: float) -> str:
    amount = mebibytes(footprint * units.footprint)
    return f"{amount} ({footprint:.2f}{TIMES})" if comparison.malloc else amount


def _time(comparison: Comparison, units: Point, time: float) -> str:
    amount = duration(time * units.time)
    return f"{amount} ({time:.3f}{TIMES})" if comparison.malloc else amount


def _cost(comparison: Comparison, units: Point, setting: Setting) -> str:
    _, footprint, time = comparison.points[setting]
    return f"{_time(comparison, units, time)}, {_footprint(comparison, units, footprint)}"


def _terms(comparison: Comparison, units: Point) -> str:
    malloc = comparison.malloc
    means = " Means are geometric." * comparison.is_mean
    if malloc is None:
        return f"There is no baseline: neither glibc nor lea was run on every program.{means}"
    is_real = comparison.sweep.managers[malloc.manager].is_real
    description = MALLOC_DESCRIPTIONS.get(
        malloc.manager, "the real library" if is_real else "a model"
    )
    is_present = malloc == numbers.present_malloc(comparison.sweep.traces)
    return (
        f"Every ratio in this report is to {malloc}: {description}, {PLACEMENTS[malloc.oracle]}. "
        + "That is today's malloc. " * is_present
        + f"Its {comparison.time_noun} is {duration(units.time)}, and its "
        f"{comparison.memory_noun} {mebibytes(units.footprint)}.{means}"
    )


def _uncollected(comparison: Comparison) -> list[Block]:
    """A match is worth little if it comes of never collecting."""
    managers = comparison.sweep.managers
    idle = [
        (trace.name, str(series))
        for series, curve in comparison.curves.items()
        if comparison.malloc
        and managers[series.manager].family != "nogc"
        and (match := find_match(curve))
        for trace in comparison.sweep.traces
        if not trace.runs[Setting(series, match.heaps[-1])].collection_cycles
    ]
    if not idle:
        return []
    programs, collectors = (listed(list(dict.fromkeys(names))) for names in zip(*idle, strict=True))
    return [
        Notice(
            f"On {programs} the run is so short that {collectors} can match malloc without ever "
            "collecting. A longer one would need more memory or time: record a longer input."
        )
    ]


def _match(comparison: Comparison, units: Point, curve: Points, time: float = 1) -> str:
    match = find_match(curve, time)
    footprints = [point.footprint for point in curve.values()]
    if match is None:
        return f"never, up to {_footprint(comparison, units, max(footprints))}"
    is_bound = match.footprint <= min(footprints)
    return _footprint(comparison, units, match.footprint) + (" or less" if is_bound else "")


def _collectors(comparison: Comparison, units: Point) -> str:
    curves = {series: curve for series, curve in comparison.curves.items() if curve}
    if not comparison.malloc or not curves:
        return ""
    ranked = [series for series in numbers.ranked_collectors(comparison) if series in curves]
    matching = [series for series in ranked if find_match(curves[series])]
    first, noun = ranked[0], comparison.time_noun
    leader = f"{first} ({comparison.kinds[first].value})"
    if not matching:
        best = numbers.fastest(curves[first])
        assert best
        return (
            f"No collector matches malloc's {noun} at any heap swept. The nearest is {leader} "
            f"at a heap of {best.heap}: {_cost(comparison, units, best)}."
        )
    adoptable = [series for series in ranked if comparison.kinds[series] == Kind.ADOPTABLE]
    rival = ""
    if adoptable and adoptable[0] != first:
        where = _match(comparison, units, curves[adoptable[0]])
        rival = f" For {adoptable[0]}, which is adoptable: {where}."
    return (
        f"Malloc's {noun} is matched by {len(matching)} of the "
        f"{counted(len(ranked), 'collector')} swept, with the least memory by {leader}, at a "
        f"{comparison.memory_noun} of {_match(comparison, units, curves[first])}.{rival}"
    )


def _budget_table(comparison: Comparison, units: Point) -> list[Block]:
    def cell(ranking: list[Setting]) -> Ranked:
        texts = {str(key.series): f"{key}:\n{_cost(comparison, units, key)}" for key in ranking}
        return Ranked(texts, "none fits")

    rankings = numbers.rankings_by_budget(comparison)
    rows = []
    for budget, by_kind in rankings.items():
        label = "no limit" if budget == math.inf else _footprint(comparison, units, budget)
        if budget == max(rankings) != math.inf:
            label += " or more"
        rows.append(Row([label, *map(cell, by_kind.values())]))
    header = [
        f"{comparison.memory_noun.capitalize()} budget",
        *(f"Fastest {kind.value}" for kind in rankings[max(rankings)]),
    ]
    return [
        Table(header, rows, text_columns=len(header)),
        f"Each cell is a simulated point, at whichever heap is fastest: its {comparison.time_noun} "
        f"and {comparison.memory_noun}. Only an adoptable manager is one that the program can use. "
        "The others need an oracle or knowledge of every pointer, or are models."
        + " A mean within a budget may exceed it on some programs."
        * comparison.is_mean,
    ]


def _match_row(comparison: Comparison, units: Point, series: Series) -> Row:
    name, kind, curve = str(series), comparison.kinds[series].value, comparison.curves[series]
    if not curve:
        return Row([name, "no heap finished on every program", kind, *[ABSENT] * 3], name)
    match, cell = find_match(curve), _match(comparison, units, curve)
    if match and any(each.footprint > match.footprint and each.time > 1 for each in curve.values()):
        cell += ", but slower again above"
    heaps = " to ".join(match.heaps) if match else ABSENT
    best = _time(comparison, units, min(point.time for point in curve.values()))
    tie = _match(comparison, units, curve, 1 + (comparison.sweep.time_error or NEAR))
    return Row([name, cell, kind, heaps, tie, best], name)


def _match_table(comparison: Comparison, units: Point) -> list[Block]:
    if not comparison.malloc or not comparison.curves:
        return []
    memory, near = comparison.memory_noun.capitalize(), comparison.sweep.time_error or NEAR
    header = ["Collector", f"{memory} that matches {comparison.malloc}", "Kind", "Heap there"]
    header += [f"{memory} for time within {near:.0%}", f"Best {comparison.time_noun}"]
    ranked = numbers.ranked_collectors(comparison)
    return [
        Table(header, [_match_row(comparison, units, series) for series in ranked], 5),
        "A match is interpolated between two swept heaps, on logarithmic scales, and never "
        'extrapolated: "or less" marks a collector that already matches in the least memory swept.',
    ]
