"""Chooses the manager to recommend. docs/report.md gives the rules."""

from typing import NamedTuple

from . import statistics
from .comparison import JAVA, Comparison, present_malloc
from .managers import Kind
from .sweep import MEBIBYTE, Confirmation, RealFigure, Series, Setting

# Nearly all the peaks in docs/validation.md are predicted within one of these: a share, and MiB.
MEMORY_ERROR, LEAST_MEMORY_ERROR = 0.05, 1
# Where no error in time has been measured, only less than this is taken for no difference.
NEGLIGIBLE = 0.01
# A replay does not charge for loading a malloc. Any other is taken to be as slow as the slowest.
LOADING_SECONDS = {"glibc": 0, "mimalloc": 0.0002, "jemalloc": 0.0013, "tcmalloc": 0.0038}
# Speed may be bought with up to so many MiB, however small the program.
SMALL_PRICE = 16
# A larger Java heap is not worth less of a gain in time.
WORTHWHILE = 0.05
USUAL_MALLOC = Series("glibc", "program")


class Option(NamedTuple):
    """Seconds and MiB, and the shares of them within which another's figure is a tie.

    Its time may leave out `unseen_seconds`, so it is faster only if it would be with those too.
    """

    setting: Setting
    time: float
    memory: float
    time_error: float
    memory_error: float
    unseen_seconds: float = 0

    def time_against(self, other: "Option") -> int:
        """-1 if this is less, 1 if it is more, and 0 for a tie."""
        error = max(self.time_error, other.time_error)
        if _order(self.time + self.unseen_seconds, other.time, error) < 0:
            return -1
        return int(_order(self.time, other.time + other.unseen_seconds, error) > 0)

    def memory_against(self, other: "Option") -> int:
        if abs(self.memory - other.memory) < LEAST_MEMORY_ERROR:
            return 0
        return _order(self.memory, other.memory, max(self.memory_error, other.memory_error))


class Recommendation(NamedTuple):
    """`today` is what a native program's options are set against, and may itself be `chosen`.

    With a `confirmation`, the options' figures are those of its real runs.
    """

    chosen: Option
    today: Option | None
    options: list[Option]
    confirmation: Confirmation | None


def _order(one: float, other: float, error: float) -> int:
    if max(one, other) <= (1 + error) * min(one, other):
        return 0
    return -1 if one < other else 1


def _loading(comparison: Comparison, setting: Setting) -> float:
    """Only a recorded native program is a whole process, whose time would include it."""
    if not any(trace.source == "native" for trace in comparison.sweep.traces):
        return 0
    family = comparison.sweep.managers[setting.series.manager].family
    return LOADING_SECONDS.get(family, max(LOADING_SECONDS.values()))


def _simulated(comparison: Comparison) -> dict[Setting, Option]:
    """Boehm's collector is no drop-in, so a native program's options are mallocs."""
    error = comparison.sweep.time_error or NEGLIGIBLE
    confirmations = [trace.confirmation for trace in comparison.sweep.traces]
    misfits = {setting for each in confirmations if each for setting in each.misfits}
    is_java = comparison.sort == JAVA
    return {
        setting: Option(
            setting, point.time, point.footprint, error, MEMORY_ERROR, _loading(comparison, setting)
        )
        for setting, point in statistics.mean_points(comparison.sweep, None).items()
        if comparison.kinds[setting.series] == Kind.ADOPTABLE
        and setting.series.is_collector == is_java
        and setting not in misfits
    }


def _noise(figure: RealFigure) -> float:
    """The interval's reach towards 1, so that an interval that holds 1 is a tie."""
    reach = figure.high / figure.ratio if figure.ratio < 1 else figure.ratio / figure.low
    return max(reach - 1, NEGLIGIBLE)


def _confirmed(confirmation: Confirmation) -> dict[Setting, Option]:
    """Ratios were taken within rounds, which cancels drift, so they and not the medians count."""
    seconds, resident = confirmation.seconds, confirmation.resident_bytes
    if confirmation.baseline not in seconds.keys() & resident.keys():
        return {}
    time = seconds[confirmation.baseline].median
    memory = resident[confirmation.baseline].median / MEBIBYTE
    return {
        key: Option(key, time * each.ratio, memory * peak.ratio, _noise(each), _noise(peak))
        for key, each in seconds.items()
        if (peak := resident.get(key))
    }


def _is_gain(option: Option, today: Option) -> bool:
    if option.time_against(today) < 0:
        growth = option.memory - today.memory
        return growth <= SMALL_PRICE or option.memory * option.time <= today.memory * today.time
    return option.time_against(today) == 0 and option.memory_against(today) < 0


def _best(options: list[Option]) -> Option:
    """The fastest, unless one that ties with it takes less memory."""
    quickest = min(options, key=lambda each: each.time)
    level = [each for each in options if not each.time_against(quickest)]
    least = min(level, key=lambda each: each.memory)
    return min((each for each in level if not each.memory_against(least)), key=lambda e: e.time)


def todays_malloc(comparison: Comparison) -> Series | None:
    """A trace that does not say is taken to be of the usual one."""
    traces = comparison.sweep.traces
    if all(trace.allocator in ("", USUAL_MALLOC.manager) for trace in traces):
        return USUAL_MALLOC
    return present_malloc(traces)


def _for_native(comparison: Comparison, options: dict[Setting, Option]) -> Recommendation | None:
    malloc = todays_malloc(comparison)
    if malloc is None:
        return None
    setting = Setting(malloc, "")
    confirmation = None if comparison.is_mean else comparison.sweep.traces[0].confirmation
    if confirmation and confirmation.baseline == setting and len(_confirmed(confirmation)) > 1:
        options = _confirmed(confirmation)
    else:
        confirmation = None
    if setting not in options or len(options) < 2:
        return None
    today = options[setting]
    gains = [option for option in options.values() if _is_gain(option, today)]
    return Recommendation(_best(gains or [today]), today, list(options.values()), confirmation)


def _for_java(comparison: Comparison, options: list[Option]) -> Recommendation:
    """The least heap that is nearly as fast as any, of those that a real run would fit if any."""

    def fits(setting: Setting) -> bool:
        manager = setting.series.manager
        traces = comparison.sweep.traces
        return all(
            each.runs[setting].heap_bytes >= each.least_xmx.get(manager, 0) for each in traces
        )

    options = [each for each in options if fits(each.setting)] or options
    quickest = min(options, key=lambda each: each.time)
    margin = 1 + max(WORTHWHILE, quickest.time_error)
    level = [each for each in options if each.time <= margin * quickest.time]
    chosen = min(level, key=lambda each: (comparison.points[each.setting].heap, each.time))
    return Recommendation(chosen, None, options, None)


def recommend(comparison: Comparison) -> Recommendation | None:
    options = _simulated(comparison)
    if comparison.sort != JAVA:
        return _for_native(comparison, options)
    return _for_java(comparison, list(options.values())) if options else None
