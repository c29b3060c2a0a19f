"""Says what each chart plots. The figures and the web page both draw from these descriptions."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from statistics import median_low

from . import statistics, style, wording
from .answer import time_noun
from .comparison import Comparison
from .content import Bar, Chart, Mark, Scale, View
from .managers import Kind, delay_families, kinds
from .selection import first_selection
from .statistics import Points
from .style import Style
from .sweep import MEBIBYTE, Pauses, Run, Series, Setting, Sweep, Trace
from .wording import TIMES

ALLOCATOR_MARKER: Style = {"linestyle": "none", "markersize": 7}
ALLOCATOR_LEVEL: Style = {"linewidth": 1, "zorder": 1.8, "clip_on": False}
MARKER_TURNS = 4
# Past this ratio of largest to median, as with nogc, a linear axis squeezes most curves flat.
WIDE_RANGE = 8
CYCLE_COLOURS = {
    "program: instructions": style.BLUE,
    "program: cache and TLB misses": style.SKY,
    "manager: outside pauses": style.ORANGE,
    "manager: in pauses": style.VERMILION,
}
# In the order of a run's `footprint_parts`.
FOOTPRINT_COLOURS = {
    "live objects": style.BLUE,
    "floating garbage": style.SKY,
    "metadata": style.BLACK,
    "reserve": style.GREEN,
    "internal fragmentation": style.ORANGE,
    "block-internal fragmentation": style.PURPLE,
    "external fragmentation": style.VERMILION,
}


def _scale(quantity: str, unit: str, baseline: Series | None, is_log: bool = False) -> Scale:
    if baseline:
        return Scale(f"{quantity} relative to {baseline}", TIMES, is_log)
    return Scale(f"{quantity}, {unit}", is_log=is_log)


def _fills(colours: dict[str, str]) -> dict[str, Style]:
    return {name: {"color": colour} for name, colour in colours.items()}


def _is_wide(view: View) -> bool:
    places = [mark.x for marks in view.curves.values() for mark in marks if mark.x]
    return bool(places) and max(places) > WIDE_RANGE * median_low(places)


def answer_chart(comparison: Comparison) -> Chart:
    """Both scales are logarithmic, so a curve crosses malloc's time where the table says."""
    chart = Charts(comparison.sweep, comparison.malloc).time_against("footprint")
    quantity = time_noun(comparison).capitalize()
    memory = "resident memory" if comparison.is_resident else "memory footprint"
    return replace(
        chart,
        name=f"answer-{comparison.sort}",
        title=f"{quantity} against {memory}",
        x=_scale(comparison.memory_noun.capitalize(), "MiB", comparison.malloc, is_log=True),
        y=_scale(quantity, "seconds", comparison.malloc, is_log=True),
        draws_programs=False,
    )


class Charts:
    """The charts of a sweep, relative to one baseline or, without one, absolute."""

    def __init__(self, sweep: Sweep, baseline: Series | None) -> None:
        self.sweep, self.baseline = sweep, baseline
        self.series, self.heaps = sweep.series, sweep.heaps or [""]
        self.styles = style.series_styles(self.series)
        self.time = _scale("Time", "seconds", baseline, is_log=True)
        self.footprint = _scale("Footprint", "MiB", baseline)
        self.time_notes = [wording.ideal_collector_note(sweep), wording.untimed_note(sweep)]
        self.trace_notes = [wording.partial_note(sweep), wording.caution_note(sweep)]

    @cached_property
    def _points(self) -> dict[str | None, Points]:
        """By program, the mean first."""
        sweep, baseline = self.sweep, self.baseline
        points: dict[str | None, Points] = {None: statistics.mean_points(sweep, baseline)}
        for trace in sweep.traces:
            points[trace.name] = statistics.trace_points(sweep, trace, baseline)
        return points

    @cached_property
    def _selected(self) -> set[Series]:
        return first_selection(self.sweep) | ({self.baseline} if self.baseline else set())

    def _of_managers(self, chart: Chart, changes: Callable[[Series], Style] | None = None) -> Chart:
        """The chart, with looks and a first selection for the managers that it has curves of."""
        drawn = {name for view in chart.views for name, marks in view.curves.items() if marks}
        own = [series for series in self.series if str(series) in drawn]
        kind_of = kinds(self.sweep)
        return replace(
            chart,
            looks={str(key): self.styles[key] | (changes(key) if changes else {}) for key in own},
            adoptable=[str(series) for series in own if kind_of[series] == Kind.ADOPTABLE],
            hidden=[str(series) for series in own if series not in self._selected],
        )

    def _chart(
        self, name: str, title: str, x: Scale, y: Scale | None, views: list[View], *notes: str
    ) -> Chart:
        return Chart(
            name=name,
            title=title,
            subtitle=f"Simulated on the {self.sweep.machine} machine.",
            x=x,
            y=y,
            looks={},
            views=views,
            notes=[note for note in (*notes, *self.trace_notes) if note],
            heap=statistics.typical_heap(self.sweep) if any(view.heap for view in views) else "",
            scope=wording.scope(self.sweep),
        )

    def time_against(self, across: str) -> Chart:
        """Across a field of Point. An allocator has one `footprint`, and is level across `heap`."""
        is_heap = across == "heap"

        def marks(points: Points, series: Series) -> list[Mark]:
            return [
                Mark(getattr(point, across), point.time, f"heap {setting.heap}")
                if series.is_collector
                else Mark(None if is_heap else point.footprint, point.time)
                for setting, point in statistics.curve(points, series).items()
            ]

        omitted = len(statistics.left_out(self.sweep)) if len(self.sweep.traces) > 1 else 0
        omissions = (
            f"The mean lacks {wording.counted(omitted, 'point')} that not all programs have."
        )
        chart = self._chart(
            f"time-{across}",
            "Time against heap size" if is_heap else "Time against memory footprint",
            Scale("Heap size relative to peak reachable bytes", TIMES)
            if is_heap
            else self.footprint,
            self.time,
            [
                View(program, curves={str(series): marks(points, series) for series in self.series})
                for program, points in self._points.items()
            ],
            "A curve is a collector over a range of heap sizes." if self.sweep.heaps else "",
            wording.ORACLE_NOTE if any(series.oracle for series in self.series) else "",
            *self.time_notes,
            omissions if omitted else "",
        )
        if any(map(_is_wide, chart.views)):
            chart = replace(chart, x=chart.x._replace(is_log=True))
        allocator = ALLOCATOR_LEVEL if is_heap else ALLOCATOR_MARKER
        chart = replace(chart, level=1 if self.baseline and not is_heap else None)
        return self._of_managers(chart, lambda series: {} if series.is_collector else allocator)

    def paging(self) -> Chart:
        def marks(trace: Trace, series: Series) -> list[Mark]:
            times = statistics.best_paged_seconds(self.sweep, trace, series)
            return [Mark(memory / MEBIBYTE, time) for memory, time in times.items()]

        def taking_turns(series: Series) -> Style:
            """The curves share their memory sizes and often their times."""
            turn = self.series.index(series) % MARKER_TURNS
            return {"markevery": (turn, MARKER_TURNS), "linewidth": 1.2}

        chart = self._chart(
            "paging",
            "Time against physical memory",
            Scale("Physical memory, MiB", is_log=True),
            Scale("Time, seconds", is_log=True),
            [
                View(trace.name, curves={str(key): marks(trace, key) for key in self.series})
                for trace in self.sweep.traces
            ],
            "With page faults. At each size, a collector has its fastest swept heap.",
            wording.paging_note(self.sweep),
            *self.time_notes,
        )
        return self._of_managers(chart, taking_turns)

    def held(self) -> Chart:
        def curves(trace: Trace) -> dict[str, list[Mark]]:
            return {
                oracle: [
                    Mark(clock / MEBIBYTE, held / MEBIBYTE)
                    for clock, held in zip(trace.held_clock, samples, strict=True)
                ]
                for oracle, samples in trace.held_bytes.items()
            }

        chart = self._chart(
            "held",
            "Bytes held under each oracle",
            Scale("Allocated so far, MiB"),
            Scale("Held, MiB"),
            [View(trace.name, curves=curves(trace)) for trace in self.sweep.traces],
            "The objects not yet freed, without any manager's overhead.",
        )
        looks: dict[str, Style] = {
            oracle: {"color": colour, "linestyle": style.ORACLE_DASHES[oracle]}
            for oracle, colour in style.ORACLE_COLOURS.items()
            if any(oracle in trace.held_bytes for trace in self.sweep.traces)
        }
        return replace(chart, looks=looks, subtitle="")

    def _bar_views(self, bar_of: Callable[[Trace, Run], Bar]) -> list[View]:
        def bar(trace: Trace, series: Series, heap: str) -> Bar:
            setting = Setting(series, heap if series.is_collector else "")
            if setting in trace.runs:
                return bar_of(trace, trace.runs[setting])
            return Bar((), "did not fit" if setting in trace.misfits else "not run")

        return [
            View(trace.name, heap, bars={str(key): bar(trace, key, heap) for key in self.series})
            for trace in self.sweep.traces
            for heap in self.heaps
        ]

    def cycles(self) -> Chart:
        def bar(trace: Trace, run: Run) -> Bar:
            return Bar(statistics.cycle_parts(self.sweep, trace, run, self.baseline))

        chart = self._chart(
            "cycles",
            "Where the cycles go",
            self.time._replace(is_log=False),
            None,
            self._bar_views(bar),
            "A manager's time includes its own cache and TLB misses.",
            *self.time_notes,
        )
        return replace(chart, looks=_fills(CYCLE_COLOURS))

    def footprint_parts(self) -> Chart:
        def bar(_: Trace, run: Run) -> Bar:
            parts = [part / MEBIBYTE for part in run.footprint_parts]
            return Bar(parts, "" if parts else "no breakdown")

        chart = self._chart(
            "footprint",
            "Where the footprint goes",
            Scale("Footprint, MiB"),
            None,
            self._bar_views(bar),
            "The parts are those of a moment at or near the peak.",
            wording.ideal_collector_note(self.sweep),
        )
        return replace(chart, looks=_fills(FOOTPRINT_COLOURS))

    def _pause_views(
        self, traces: list[Trace], marks: Callable[[Pauses], list[Mark]]
    ) -> list[View]:
        return [
            View(
                trace.name,
                heap,
                curves={
                    str(setting.series): marks(run.pauses)
                    for setting, run in trace.runs.items()
                    if run.pauses and setting.heap in (heap, "")
                },
            )
            for trace in traces
            for heap in self.heaps
        ]

    def pauses(self) -> Chart:
        def marks(pauses: Pauses) -> list[Mark]:
            # Empty buckets are put back, or a line across them would invent pauses there.
            ends = [min(pauses.histogram) / 2]
            while ends[-1] < max(pauses.histogram):
                ends.append(2 * ends[-1])
            counts = [
                sum(count for end, count in pauses.histogram.items() if end <= top) for top in ends
            ]
            return [
                Mark(
                    self.sweep.milliseconds(end),
                    100 * count / pauses.number,
                    f"{count:,} of {wording.counted(pauses.number, 'pause')}",
                )
                for end, count in zip(ends, counts, strict=True)
            ]

        chart = self._chart(
            "pauses",
            "Distribution of pauses",
            Scale("Pause length, ms", is_log=True),
            Scale("Pauses no longer than that", "%"),
            self._pause_views(self.sweep.traces, marks),
            "Pauses are counted in buckets that double, so a curve is exact only at its markers. "
            "A run with no pauses has no curve.",
        )
        return self._of_managers(chart)

    def utilisation(self) -> Chart:
        def marks(pauses: Pauses) -> list[Mark]:
            windows = sorted(pauses.utilisation.items())
            return [Mark(self.sweep.milliseconds(cycles), 100 * share) for cycles, share in windows]

        chart = self._chart(
            "utilisation",
            "Minimum mutator utilisation",
            Scale("Window, ms", is_log=True),
            Scale("Utilisation", "%"),
            self._pause_views([trace for trace in self.sweep.traces if not trace.lacks], marks),
            "The least share of any window of that length in which the program runs. Higher is "
            "better. A run with no pauses has no curve.",
            wording.untimed_note(self.sweep),
        )
        return self._of_managers(chart)

    def delay(self, quantity: str) -> Chart:
        """A field of Point, `footprint` or `time`, against the delay of each free."""
        families = delay_families(self.sweep)
        delays = sorted({delay for family in families.values() for delay in family})

        def marks(points: Points, family: dict[int, Series]) -> list[Mark]:
            return [
                Mark(delays.index(delay), getattr(points[Setting(series, "")], quantity))
                for delay, series in family.items()
                if Setting(series, "") in points
            ]

        chart = self._chart(
            f"delay-{quantity}",
            f"{quantity.capitalize()} against the delay of each free",
            Scale("Delay, in bytes allocated", steps=[wording.size(delay) for delay in delays]),
            self.time if quantity == "time" else self.footprint,
            [
                View(program, curves={str(key): marks(points, families[key]) for key in families})
                for program, points in self._points.items()
            ],
            "The swept delays are evenly spaced.",
            wording.untimed_note(self.sweep) if quantity == "time" else "",
        )
        styles = style.series_styles([*self.series, *families])
        return replace(
            chart, looks={str(key): styles[key] for key in families}, draws_programs=False
        )
