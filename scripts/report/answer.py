"""Puts a comparison into words and tables: the opening of the report."""

import math

from . import comparison as numbers
from . import process
from .cautions import cautions
from .comparison import Comparison, find_match
from .content import Block, Notice, Strong, Table
from .managers import Kind
from .statistics import Points
from .sweep import MEBIBYTE, Series, Setting
from .wording import ABSENT, TIMES, counted, listed, significant, size

# Curves are flat where they meet malloc, so the match alone can hide a near miss.
NEAR = 1.05
MALLOC_DESCRIPTIONS = {"glibc": "the real GNU C library", "lea": "a model of Doug Lea's allocator"}
PLACEMENTS = {
    "program": "freeing where the program did",
    "reach": "freeing each object as it becomes unreachable, which is an ideal",
    "live": "freeing each object after its last use, which is an ideal",
}


def answer(comparison: Comparison) -> list[Block]:
    notices = cautions(comparison.sweep.traces)
    if not comparison.points:
        return ["No manager finished on every program, so there is no mean to compare.", *notices]
    return [
        _terms(comparison),
        *process.present_allocator(comparison),
        _decision(comparison),
        *notices,
        *process.unmanaged_memory(comparison),
        *_serial(comparison),
        _collectors(comparison),
        *_uncollected(comparison),
        *process.adoptable_table(comparison),
        *_budget_table(comparison),
        *_match_table(comparison),
    ]


def time_noun(comparison: Comparison) -> str:
    return "manager time" if comparison.sort == numbers.UNTIMED else "time"


def _footprint(comparison: Comparison, footprint: float) -> str:
    return f"{footprint:.2f}{TIMES}" if comparison.malloc else size(round(footprint * MEBIBYTE))


def _time(comparison: Comparison, time: float) -> str:
    return f"{time:.3f}{TIMES}" if comparison.malloc else f"{significant(time, 4)} s"


def _cost(comparison: Comparison, setting: Setting) -> str:
    point = comparison.points[setting]
    time, footprint = _time(comparison, point.time), _footprint(comparison, point.footprint)
    memory = "memory" if comparison.is_resident else "footprint"
    return f"{time_noun(comparison)} {time}, {memory} {footprint}"


def _named(comparison: Comparison, setting: Setting) -> str:
    heap = f" with heap {setting.heap}" if setting.heap else ""
    return f"{setting.series}{heap}:\n{_cost(comparison, setting)}"


def _terms(comparison: Comparison) -> str:
    traces, malloc = comparison.sweep.traces, comparison.malloc
    subject = f"geometric means of {len(traces)} programs"
    if len(traces) == 1:
        subject = f"for {traces[0].name}"
    if malloc is None:
        return (
            "There is no malloc to match: neither glibc nor lea was run on every program. "
            f"The figures are absolute, and are {subject}."
        )
    footprint = size(traces[0].runs[Setting(malloc, "")].footprint_bytes)
    description = MALLOC_DESCRIPTIONS.get(malloc.manager, "the real library")
    memory = comparison.memory_noun
    return (
        f"Here malloc is {malloc}: {description}, "
        f"{PLACEMENTS[malloc.oracle]}. "
        f"The figures are multiples of its {time_noun(comparison)} and {memory}, and are {subject}"
        + (f", where its {memory} is {footprint}." if len(traces) == 1 else ".")
    )


def _leaders(comparison: Comparison, points: Points) -> str:
    quickest, least = numbers.fastest(points), numbers.smallest(points)
    if quickest is None or quickest == least:
        return f"the fastest and smallest is {_named(comparison, least)}."
    return (
        f"the fastest is {_named(comparison, quickest)}. "
        f"The smallest is {_named(comparison, least)}."
    )


def _decision(comparison: Comparison) -> str:
    adoptable = comparison.of_kind(Kind.ADOPTABLE)
    if len(adoptable) > 1:
        return f"Of the managers that you can adopt, {_leaders(comparison, adoptable)}"
    overall = f"Of all the managers, {_leaders(comparison, comparison.points)}"
    if adoptable:
        (only,) = adoptable
        return f"The one manager here that you can adopt is {_named(comparison, only)}. {overall}"
    if all(trace.is_java for trace in comparison.sweep.traces):
        return f"No Java VM has these managers as they stand. {overall}"
    return (
        "No manager compared here is one that you can adopt; those are the real libraries, such as "
        f"glibc and jemalloc, under the program oracle. {overall}"
    )


def _serial(comparison: Comparison) -> list[Block]:
    """The one collector here that is a model of a VM's, so its heap is a flag to pass."""
    trace, *others = comparison.sweep.traces
    if others or not trace.is_java or "serial" not in trace.minimum_heaps:
        return []
    runs = [run for setting, run in trace.runs.items() if setting.series == Series("serial", "")]
    choices = [
        f"{run.collection_cycles / run.cycles:.0%} in {size(run.heap_bytes)}"
        for run in sorted(runs, key=lambda run: run.heap_bytes)
    ]
    megabytes = 2 * math.ceil(trace.minimum_heaps["serial"] / (2 * MEBIBYTE))  # as the VM rounds
    return [
        f"With -XX:+UseSerialGC, which serial models, it needs -Xmx{megabytes}m. "
        f"Its share of time in collections is {listed(choices)}."
    ]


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


def _match(comparison: Comparison, curve: Points, time: float = 1) -> str:
    match = find_match(curve, time)
    footprints = [point.footprint for point in curve.values()]
    if match is None:
        return f"never, up to {_footprint(comparison, max(footprints))}"
    is_bound = match.footprint <= min(footprints)
    return _footprint(comparison, match.footprint) + (" or less" if is_bound else "")


def _collectors(comparison: Comparison) -> str:
    curves = {series: curve for series, curve in comparison.curves.items() if curve}
    if not comparison.malloc or not curves:
        return ""
    ranked = [series for series in numbers.ranked_collectors(comparison) if series in curves]
    matching = [series for series in ranked if find_match(curves[series])]
    first, noun = ranked[0], time_noun(comparison)
    leader = f"{first} ({comparison.kinds[first].value})"
    if not matching:
        best = numbers.fastest(curves[first])
        assert best
        return (
            f"No collector matches malloc's {noun} at any heap swept. The nearest is {leader} "
            f"at a heap of {best.heap}: {_cost(comparison, best)}."
        )
    adoptable = [series for series in ranked if comparison.kinds[series] == Kind.ADOPTABLE]
    rival = ""
    if adoptable and adoptable[0] != first:
        where = _match(comparison, curves[adoptable[0]])
        rival = f" For {adoptable[0]}, which is adoptable: {where}."
    return (
        f"Malloc's {noun} is matched by {len(matching)} of {counted(len(ranked), 'collector')}, "
        f"with the least memory by {leader}, at a {comparison.memory_noun} of "
        f"{_match(comparison, curves[first])}.{rival}"
    )


def _budget_table(comparison: Comparison) -> list[Block]:
    winners = numbers.winners_by_budget(comparison)
    adoptable = comparison.of_kind(Kind.ADOPTABLE)
    rows = []
    for budget, by_kind in winners.items():
        label = "no limit" if budget == math.inf else _footprint(comparison, budget)
        if budget == max(winners) != math.inf:
            label += " or more"
        best = numbers.fastest(adoptable or comparison.points, budget)
        cells = [
            (Strong if setting == best else str)(_named(comparison, setting))
            if setting
            else "none fits"
            for setting in by_kind.values()
        ]
        rows.append([label, *cells])
    caveat = " A mean within a budget may exceed it on some programs."
    header = [
        f"{comparison.memory_noun.capitalize()} budget",
        *(f"Fastest {kind.value}" for kind in winners[max(winners)]),
    ]
    return [
        Table(header, rows, text_columns=len(header)),
        f"Each cell is a measured point; the fastest {'to adopt' if adoptable else 'in a row'} is "
        "bold. Only an adoptable manager is a library that a native program can use. The others "
        "need an oracle or knowledge of every pointer, or are models."
        + (caveat if len(comparison.sweep.traces) > 1 else ""),
    ]


def _match_row(comparison: Comparison, series: Series, curve: Points) -> list[str]:
    name, kind = str(series), comparison.kinds[series].value
    if not curve:
        return [name, "no heap finished on every program", kind, ABSENT, ABSENT, ABSENT]
    match, cell = find_match(curve), _match(comparison, curve)
    if match and any(each.footprint > match.footprint and each.time > 1 for each in curve.values()):
        cell += ", but slower again above"
    return [
        name,
        cell,
        kind,
        " to ".join(match.heaps) if match else ABSENT,
        _match(comparison, curve, NEAR),
        _time(comparison, min(point.time for point in curve.values())),
    ]


def _match_table(comparison: Comparison) -> list[Block]:
    curves = comparison.curves
    if not comparison.malloc or not curves:
        return []
    memory = comparison.memory_noun.capitalize()
    header = ["Collector", f"{memory} that matches {comparison.malloc}", "Kind", "Heap there"]
    header += [f"{memory} for time within {NEAR - 1:.0%}", f"Best {time_noun(comparison)}"]
    ranked = numbers.ranked_collectors(comparison)
    return [
        Table(header, [_match_row(comparison, series, curves[series]) for series in ranked], 5),
        "A match is interpolated between two swept heaps, on logarithmic scales, and never "
        'extrapolated: "or less" marks a collector that already matches in the least memory '
        "measured.",
    ]
