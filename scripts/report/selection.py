"""Which managers the web page starts with."""

from .comparison import Comparisons, fastest, ranked_collectors
from .managers import Kind
from .sweep import Series

FEW = 10
LEADING_COLLECTORS = 3
BRIEFEST_PAUSERS = 2


def first_selection(comparisons: Comparisons) -> set[Series]:
    """All, if they are few; else those that the answer turns on, and those that pause least."""
    sweep = comparisons.sweep
    if len(sweep.series) <= FEW:
        return set(sweep.series)
    chosen: set[Series] = set()
    for comparison in comparisons.summaries:
        chosen.update(setting.series for setting in comparison.of_kind(Kind.ADOPTABLE))
        chosen.update(ranked_collectors(comparison)[:LEADING_COLLECTORS])
        chosen.update(best.series for kind in Kind if (best := fastest(comparison.of_kind(kind))))
        if comparison.malloc:
            chosen.add(comparison.malloc)
    longest: dict[Series, int] = {}
    for trace in sweep.traces:
        for (series, _), run in trace.runs.items():
            if run.pauses:
                longest[series] = max(longest.get(series, 0), run.pauses.longest)
    return chosen.union(sorted(longest, key=longest.__getitem__)[:BRIEFEST_PAUSERS])
