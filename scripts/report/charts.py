"""Says what each chart plots. The figures and the web page both draw from these descriptions."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median_low

from . import statistics, style, wording
from .comparison import Comparison, Comparisons
from .content import Bar, Chart, Mark, Scale, View
from .managers import Kind, delay_families, kinds
from .recommendation import recommend
from .statistics import Point, Points
from .style import Style
from .sweep import MEBIBYTE, Pauses, Run, Series, Setting, Sweep, Trace
from .time_stack import CAUSE_NAMES

ALLOCATOR_MARKER: Style = {"linestyle": "none", "markersize": 7}
ALLOCATOR_LEVEL: Style = {"linewidth": 1, "zorder": 1.8, "clip_on": False}
MARKER_TURNS = 4
# Past this ratio of largest to median, as with nogc, a linear axis squeezes most curves flat.
WIDE_RANGE = 8
CYCLE_COLOURS = {
    "program: instructions and kernel": style.BLUE,
    "program: cache and TLB misses": style.SKY,
    "manager: outside pauses": style.ORANGE,
    "manager: in pauses": style.VERMILION,
}
# In the order of a run's `cycles_by_cause`.
CAUSE_COLOURS = {
    CAUSE_NAMES["issue"]: style.BLUE,
    CAUSE_NAMES["dependence"]: style.SKY,
    CAUSE_NAMES["branches"]: style.GREEN,
    CAUSE_NAMES["code"]: style.GREY,
    CAUSE_NAMES["caches"]: style.ORANGE,
    CAUSE_NAMES["tlb"]: style.PURPLE,
    CAUSE_NAMES["bandwidth"]: style.VERMILION,
    CAUSE_NAMES["kernel"]: style.BLACK,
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


def _fills(colours: dict[str, str]) -> dict[str, Style]:
    return {name: {"color": colour} for name, colour in colours.items()}


def _is_wide(view: View) -> bool:
    places = [mark.x for marks in view.curves.values() for mark in marks if mark.x]
    return bool(places) and max(places) > WIDE_RANGE * median_low(places)


def _label(view: View, labels: dict[Setting, str]) -> None:
    """Two labels lie away from each other, the lower mark's below it.

    Real runs may have confirmed a manager that was not swept, and so has no mark.
    """
    found = [
        (marks, index, f"{label}: {setting if setting.heap else setting.series.manager}")
        for setting, label in labels.items()
        for marks in [view.curves.get(str(setting.series), [])]
        for index, mark in enumerate(marks)
        if mark.heap == setting.heap
    ]
    found.sort(key=lambda each: each[0][each[1]].y)
    for rank, (marks, index, label) in enumerate(found):
        marks[index] = marks[index]._replace(label=label, is_label_below=not rank)


class Charts:
    """The charts of a sweep, relative to its baseline or, without one, absolute."""

    def __init__(self, comparisons: Comparisons) -> None:
        self.comparisons = comparisons
        self.sweep, self.baseline = comparisons.sweep, comparisons.baseline
        self.series, self.heaps = self.sweep.series, self.sweep.heaps or [""]
        self.styles = style.series_styles(self.series)
        self.time = Scale("Time", "seconds", str(self.baseline or ""), is_log=True)
        self.footprint = Scale("Footprint", "MiB", str(self.baseline or ""))

    def _of_managers(self, chart: Chart, changes: Callable[[Series], Style] | None = None) -> Chart:
        """The chart, with looks for the managers that it has curves of."""
        drawn = {name for view in chart.views for name, marks in view.curves.items() if marks}
        own = [series for series in self.series if str(series) in drawn]
        kind_of = kinds(self.sweep)
        adoptable = [str(series) for series in own if kind_of[series] == Kind.ADOPTABLE]
        note = f"Adoptable: {wording.listed(adoptable)}." if adoptable else ""
        return replace(
            chart,
            looks={str(key): self.styles[key] | (changes(key) if changes else {}) for key in own},
            figure_notes=[*chart.figure_notes, note],
        )

    def _chart(
        self, name: str, title: str, x: Scale, y: Scale | None, views: list[View], *notes: str
    ) -> Chart:
        """Its figure has a panel for each program, at the usual heap."""
        sweep, heaps = self.sweep, ("", statistics.typical_heap(self.sweep))
        return Chart(
            name=name,
            title=title,
            x=x,
            y=y,
            looks={},
            views=views,
            figures={name: [view for view in views if view.heap in heaps]},
            subtitle=f"Simulated on the {sweep.machine} machine.",
            notes=[note for note in notes if note],
            figure_notes=[
                wording.ideal_collector_note(sweep),
                wording.untimed_note(sweep),
                wording.partial_note(sweep),
                wording.caution_note(sweep),
            ],
        )

    def _with_means(self, chart: Chart, view_of: Callable[[str, Sweep], View]) -> Chart:
        """Its figures are the mean over all the programs, and a panel for each."""
        sweep, count = self.sweep, len(self.sweep.traces)
        views = {each.name: view_of(each.name, each.plain) for each in self.comparisons.each}
        name = f"Geometric mean of {count} programs" if count > 1 else sweep.traces[0].name
        omitted = len(statistics.left_out(sweep)) if count > 1 else 0
        note = f"The mean lacks {wording.counted(omitted, 'point')} that not all programs have."
        return replace(
            chart,
            views=list(views.values()),
            figures={
                chart.name: [view_of(name, sweep)],
                f"{chart.name}-programs": [views[trace.name] for trace in sweep.traces],
            },
            figure_notes=[*chart.figure_notes, note if omitted else ""],
        )

    def _points(self, sweep: Sweep) -> tuple[Points, Point]:
        baseline = self.baseline
        return statistics.mean_points(sweep, baseline), statistics.units_of(sweep, baseline)

    def _time_view(self, name: str, sweep: Sweep, across: str) -> View:
        """Across a field of Point. An allocator has one `footprint`, and is level across `heap`."""
        points, units = self._points(sweep)
        curves = {
            str(series): [
                Mark(getattr(point, across) or None, point.time, setting.heap)
                for setting, point in statistics.curve(points, series).items()
            ]
            for series in self.series
        }
        return View(name, curves=curves, units=(getattr(units, across), units.time))

    def _time_chart(self, name: str, title: str, x: Scale, y: Scale) -> Chart:
        curve = "A curve is a collector over a range of heap sizes." if self.sweep.heaps else ""
        oracles = wording.ORACLE_NOTE if any(series.oracle for series in self.series) else ""
        return self._chart(name, title, x, y, [], curve, oracles)

    def answer(self, comparison: Comparison) -> Chart:
        """Both scales are logarithmic, so a curve crosses malloc's time where the table says."""
        time, memory = comparison.time_noun.capitalize(), comparison.memory_noun
        name = f"answer-{comparison.sort}"
        x = self.footprint._replace(quantity=memory.capitalize(), is_log=True)
        chart = self._time_chart(
            name, f"{time} against {memory}", x, self.time._replace(quantity=time)
        )
        views = [self._time_view(comparison.name, comparison.sweep, "footprint")]
        if choice := recommend(comparison):
            labels = [(choice.today, "today"), (choice.chosen, "recommended")]
            _label(views[0], {option.setting: label for option, label in labels if option})
        is_summary = any(each is comparison for each in self.comparisons.summaries)
        figures = {name: views} if is_summary else {}
        chart = replace(chart, views=views, figures=figures, level=1 if self.baseline else None)
        return self._of_managers(chart, lambda key: {} if key.is_collector else ALLOCATOR_MARKER)

    def time_against(self, across: str) -> Chart:
        is_heap = across == "heap"
        chart = self._time_chart(
            f"time-{across}",
            "Time against heap size" if is_heap else "Time against the heap's footprint",
            Scale("Heap size", "MiB", "peak reachable bytes") if is_heap else self.footprint,
            self.time,
        )
        chart = self._with_means(chart, lambda name, sweep: self._time_view(name, sweep, across))
        if any(map(_is_wide, chart.views)):
            chart = replace(chart, x=chart.x._replace(is_log=True))
        allocator = ALLOCATOR_LEVEL if is_heap else ALLOCATOR_MARKER
        chart = replace(chart, level=1 if self.baseline and not is_heap else None)
        return self._of_managers(chart, lambda series: {} if series.is_collector else allocator)

    def _run_views(self, marks: Callable[[Trace, Run], list[Mark]]) -> list[View]:
        """A curve for each run, by program and heap."""
        return [
            View(
                trace.name,
                heap,
                curves={
                    str(setting.series): marks(trace, run)
                    for setting, run in trace.runs.items()
                    if setting.heap in (heap, "")
                },
            )
            for trace in self.sweep.traces
            for heap in self.heaps
        ]

    def paging(self) -> Chart:
        def marks(_: Trace, run: Run) -> list[Mark]:
            sizes = sorted(run.paged_cycles.items())
            return [Mark(ram / MEBIBYTE, cycles / self.sweep.clock_hz) for ram, cycles in sizes]

        def best(trace: Trace, series: Series) -> list[Mark]:
            times = statistics.best_paged_seconds(self.sweep, trace, series)
            return [Mark(memory / MEBIBYTE, time) for memory, time in times.items()]

        def taking_turns(series: Series) -> Style:
            """The curves share their memory sizes and often their times."""
            turn = self.series.index(series) % MARKER_TURNS
            return {"markevery": (turn, MARKER_TURNS), "linewidth": 1.2}

        chart = self._chart(
            "paging",
            "Time against physical memory",
            Scale("Physical memory", "MiB", is_log=True),
            Scale("Time", "seconds", is_log=True),
            self._run_views(marks),
            "With page faults.",
            wording.paging_note(self.sweep),
        )
        panels = [
            View(trace.name, curves={str(key): best(trace, key) for key in self.series})
            for trace in self.sweep.traces
        ]
        notes = ["At each size, a collector has its fastest swept heap.", *chart.figure_notes]
        chart = replace(chart, figures={chart.name: panels}, figure_notes=notes)
        return self._of_managers(chart, taking_turns)

    def memory(self) -> Chart:
        """As in an answer, a heap is never set against a whole process."""
        runs = {trace.name: trace.runs.values() for trace in self.sweep.traces}
        heaps_alone = [name for name, own in runs.items() if not all(run.process for run in own)]

        def marks(trace: Trace, run: Run) -> list[Mark]:
            return [
                Mark(
                    cycles / self.sweep.clock_hz,
                    (heap if trace.name in heaps_alone else resident) / MEBIBYTE,
                )
                for cycles, heap, resident in run.memory
            ]

        def in_steps(series: Series) -> Style:
            """One marker, at the end, tells the curves apart and shows what stays."""
            steps: Style = {"drawstyle": "steps-post", "markevery": [-1], "markersize": 6}
            is_adoptable = kinds(self.sweep)[series] == Kind.ADOPTABLE
            return steps | (
                {"linestyle": "-", "linewidth": 2} if is_adoptable else {"linewidth": 1}
            )

        scope = "It is that of the whole process."
        if len(heaps_alone) == len(runs):
            scope = "It is the heap's alone."
        elif heaps_alone:
            scope = f"It is the whole process's, but for {wording.listed(heaps_alone)} the heap's."
        chart = self._chart(
            "memory",
            "Each manager's memory as the program runs",
            Scale("Time", "seconds"),
            Scale("Resident memory", "MiB"),
            self._run_views(marks),
            f"Memory that is touched and not given back. {scope} Time in which the program waits "
            "is left out. A marker is the end of a run, and a thick line an adoptable manager.",
        )
        return self._of_managers(chart, in_steps)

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
            Scale("Allocated so far", "MiB"),
            Scale("Held", "MiB"),
            [View(trace.name, curves=curves(trace)) for trace in self.sweep.traces],
            "The objects not yet freed, without any manager's overhead.",
        )
        looks: dict[str, Style] = {
            oracle: {"color": colour, "linestyle": style.ORACLE_DASHES[oracle]}
            for oracle, colour in style.ORACLE_COLOURS.items()
            if any(oracle in trace.held_bytes for trace in self.sweep.traces)
        }
        notes = [wording.partial_note(self.sweep), wording.caution_note(self.sweep)]
        return replace(chart, looks=looks, subtitle="", figure_notes=notes)

    def _bar_views(self, bar_of: Callable[[Trace, Run], Bar]) -> list[View]:
        def bar(trace: Trace, series: Series, heap: str) -> Bar:
            setting = Setting(series, heap if series.is_collector else "")
            if setting in trace.runs:
                return bar_of(trace, trace.runs[setting])
            return Bar((), "did not fit" if setting in trace.misfits else "not run")

        def unit(trace: Trace) -> float:
            return statistics.units_of(replace(self.sweep, traces=[trace]), self.baseline).time

        return [
            View(
                trace.name,
                heap,
                {},
                {str(key): bar(trace, key, heap) for key in self.series},
                units,
            )
            for trace in self.sweep.traces
            for units in [(unit(trace), 1.0)]
            for heap in self.heaps
        ]

    def cycles(self) -> Chart:
        def bar(trace: Trace, run: Run) -> Bar:
            return Bar(statistics.cycle_parts(self.sweep, trace, run, self.baseline))

        chart = self._chart(
            "cycles",
            "Time in the program and in the manager",
            self.time._replace(is_log=False),
            None,
            self._bar_views(bar),
            "A manager's time includes its own cache and TLB misses.",
            "The kernel's time for a new page goes to whichever of the two touches it first."
            * bool(self.sweep.kernel_seconds),
        )
        return replace(chart, looks=_fills(CYCLE_COLOURS))

    def causes(self) -> Chart:
        def bar(trace: Trace, run: Run) -> Bar:
            total = sum(statistics.cycle_parts(self.sweep, trace, run, self.baseline))
            return Bar([total * cycles / run.cycles for cycles in run.cycles_by_cause])

        chart = self._chart(
            "causes",
            "What the time is spent on",
            self.time._replace(is_log=False),
            None,
            self._bar_views(bar),
            "The program's and the manager's together.",
        )
        return replace(chart, looks=_fills(CAUSE_COLOURS))

    def footprint_parts(self) -> Chart:
        def bar(_: Trace, run: Run) -> Bar:
            parts = [part / MEBIBYTE for part in run.footprint_parts]
            return Bar(parts, "" if parts else "no breakdown")

        chart = self._chart(
            "footprint",
            "Where the footprint goes",
            Scale("Footprint", "MiB"),
            None,
            self._bar_views(bar),
            "The parts are those of a moment at or near the peak.",
        )
        return replace(chart, looks=_fills(FOOTPRINT_COLOURS))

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
                Mark(self.sweep.milliseconds(end), 100 * count / pauses.number)
                for end, count in zip(ends, counts, strict=True)
            ]

        chart = self._chart(
            "pauses",
            "Distribution of pauses",
            Scale("Pause length", "ms", is_log=True),
            Scale("Pauses no longer than that", "%"),
            self._run_views(lambda _, run: marks(run.pauses) if run.pauses else []),
            "Pauses are counted in buckets that double, so a curve is exact only at its markers. "
            "A run with no pauses has no curve.",
        )
        return self._of_managers(chart)

    def utilisation(self) -> Chart:
        def marks(trace: Trace, run: Run) -> list[Mark]:
            windows = (
                sorted(run.pauses.utilisation.items()) if run.pauses and not trace.lacks else []
            )
            return [Mark(self.sweep.milliseconds(cycles), 100 * share) for cycles, share in windows]

        chart = self._chart(
            "utilisation",
            "Minimum mutator utilisation",
            Scale("Window", "ms", is_log=True),
            Scale("Utilisation", "%"),
            self._run_views(marks),
            "The least share of any window of that length in which the program runs. Higher is "
            "better. A run with no pauses has no curve.",
        )
        return self._of_managers(chart)

    def delay(self, quantity: str) -> Chart:
        """A field of Point, `footprint` or `time`, against the delay of each free.

        A curve goes by its least delayed variant, which is then the manager to choose for it.
        """
        families = {min(each.items())[1]: each for each in delay_families(self.sweep).values()}
        delays = sorted({delay for family in families.values() for delay in family})

        def view_of(name: str, sweep: Sweep) -> View:
            points, units = self._points(sweep)
            curves = {
                str(key): [
                    Mark(delays.index(delay), getattr(points[Setting(series, "")], quantity))
                    for delay, series in family.items()
                    if Setting(series, "") in points
                ]
                for key, family in families.items()
            }
            return View(name, curves=curves, units=(1, getattr(units, quantity)))

        chart = self._chart(
            f"delay-{quantity}",
            f"{quantity.capitalize()} against the delay of each free",
            Scale("Delay, in bytes allocated", steps=[wording.size(delay) for delay in delays]),
            self.time if quantity == "time" else self.footprint,
            [],
            "The swept delays are evenly spaced. A curve has the name of its first point.",
        )
        chart = self._of_managers(self._with_means(chart, view_of))
        return replace(chart, figures={chart.name: chart.figures[chart.name]})
