"""The few lines that open a report, that `study` prints, and that answer.json holds."""

import math
import shlex
from typing import NamedTuple

from .cautions import cautions
from .comparison import JAVA, OWN_MALLOC, UNTIMED, Comparison
from .content import Block, Command, Verdict
from .fixes import top_fix
from .managers import RECOMMENDED_VM_COLLECTORS, VM_FLAGS
from .recommendation import Option, Recommendation, recommend, todays_malloc
from .sweep import MEBIBYTE, Trace
from .time_stack import where_time_differs, where_time_goes
from .wording import counted, duration, listed, mebibytes, significant

# The VM rounds -Xmx up to this.
VM_HEAP_GRAIN = 2 * MEBIBYTE
# Past this ratio, a percentage is harder to read than a multiple.
LARGE_RATIO = 2


class Advice(NamedTuple):
    """Each text but the verdict may be empty. `basis` says where the figures come from."""

    recommendation: Recommendation | None
    verdict: str
    command: str
    remarks: list[str]
    basis: str
    fix: str
    cautions: list[str]

    @property
    def blocks(self) -> list[Block]:
        command = [Command(self.command)] if self.command else []
        return [Verdict(self.verdict), *command, " ".join(self.remarks), self.basis, self.fix]

    @property
    def lines(self) -> list[str]:
        command = self.command and f"    {self.command}"
        texts = [self.verdict, command, *self.remarks, self.basis, self.fix]
        return [*filter(None, texts), *(f"Caution: {each}" for each in self.cautions)]


def states_heap(trace: Trace) -> bool:
    return trace.is_java and "least_xmx_bytes" not in trace.withheld


def least_xmx(traces: list[Trace], manager: str) -> int | None:
    """What fits them all, if every trace can tell."""
    if not all(manager in trace.least_xmx for trace in traces):
        return None
    return max(trace.least_xmx[manager] for trace in traces)


def xmx_bytes(comparison: Comparison, choice: Recommendation) -> int | None:
    """Only a heap that is known to be enough is stated."""
    trace, *others = comparison.sweep.traces
    least = least_xmx([trace], _name(choice.chosen))
    if others or least is None:
        return None
    simulated = trace.runs[choice.chosen.setting].heap_bytes
    return max(least, VM_HEAP_GRAIN * math.ceil(simulated / VM_HEAP_GRAIN))


def _time_change(comparison: Comparison, option: Option, other: Option) -> str:
    order, ratio = option.time_against(other), option.time / other.time
    if comparison.sort == UNTIMED:
        change = f"{abs(ratio - 1):.0%} {'less' if order < 0 else 'more'} time in malloc"
        return change if order else "a tie in malloc's time"
    if not order:
        return "a tie in time"
    if max(ratio, 1 / ratio) >= LARGE_RATIO:
        return f"{significant(max(ratio, 1 / ratio), 2)} times as {'fast' if order < 0 else 'slow'}"
    return f"{abs(ratio - 1):.0%} {'faster' if order < 0 else 'slower'}"


def _change(comparison: Comparison, option: Option, other: Option) -> str:
    order = option.memory_against(other)
    noun = "memory" if comparison.is_resident else "heap"
    amount = mebibytes(abs(option.memory - other.memory))
    memory = f"{amount} {'less' if order < 0 else 'more'}" if order else "a tie in"
    return f"{_time_change(comparison, option, other)}, {memory} {noun}"


def _name(option: Option) -> str:
    return option.setting.series.manager


def _trade_offs(comparison: Comparison, choice: Recommendation, today: Option) -> list[str]:
    """What beats the choice in one respect."""
    quickest = min(choice.options, key=lambda each: each.time)
    least = min(choice.options, key=lambda each: each.memory)
    rivals = {
        "speed": quickest.time_against(choice.chosen) and quickest,
        "memory": least.memory_against(choice.chosen) and least,
    }
    return [
        f"For {aim} alone, {_name(rival)}: {_change(comparison, rival, today)}."
        for aim, rival in rivals.items()
        if rival and rival != today
    ]


def _time_stack(comparison: Comparison, choice: Recommendation) -> str:
    """Only for the simulated time of one program."""
    if comparison.is_mean or comparison.sort == UNTIMED or choice.confirmation:
        return ""
    sweep, runs = comparison.plain, comparison.plain.traces[0].runs
    if choice.today and choice.chosen.time_against(choice.today):
        return where_time_differs(sweep, runs[choice.chosen.setting], runs[choice.today.setting])
    return where_time_goes(sweep, runs[choice.chosen.setting])


def _too_short(choice: Recommendation, today: Option) -> str:
    """Names the mallocs that would be faster than today's, but for the time they take to load."""
    names = [
        _name(each)
        for each in choice.options
        if each._replace(unseen_seconds=0).time_against(today) < each.time_against(today)
    ]
    return bool(names) * (
        f"The run is too short to show a gain from {listed(names)}: loading a malloc takes time "
        "that is not simulated. Record a longer one."
    )


def _preload(comparison: Comparison, option: Option) -> str:
    """Sweeps before format 3 do not say where a library is."""
    manager = comparison.sweep.managers.get(_name(option))
    variables = (each.partition("=") for each in (manager.environment if manager else ()))
    words = [f"{name}={shlex.quote(value)}" for name, _, value in variables]
    return f"{' '.join(words)} PROGRAM" if words else ""


def _for_native(comparison: Comparison, choice: Recommendation, today: Option) -> list[str]:
    """The verdict, the command and the remarks."""
    chosen, rivals = choice.chosen, _trade_offs(comparison, choice, today)

    def cost(option: Option) -> str:
        scope = " in malloc" * (comparison.sort == UNTIMED)
        return f"{duration(option.time)}{scope} and {mebibytes(option.memory)}"

    is_known = all(trace.allocator for trace in comparison.sweep.traces)
    present = f"{_name(today)}, today's malloc" if is_known else _name(today)
    mean = "On average it" if comparison.is_mean else "It"
    if chosen != today:
        return [
            f"Use {_name(chosen)}: {_change(comparison, chosen, today)}.",
            _preload(comparison, chosen),
            f"{mean} takes {cost(chosen)}, against {cost(today)} for {present}.",
            _time_stack(comparison, choice),
            *rivals,
        ]
    ties = [
        _name(each)
        for each in choice.options
        if each != today and not each.time_against(today) and not each.memory_against(today)
    ]
    too_short = _too_short(choice, today)
    reason = "no other malloc is worth the change" if rivals else "no other malloc is better"
    reason = "no other malloc is shown to be better" if too_short else reason
    tie = f", a tie with {listed(ties)}" if ties else ""
    return [
        f"Keep {_name(today)}: {reason}.",
        "",
        f"{mean} takes {cost(today)}{tie}.",
        _time_stack(comparison, choice),
        *rivals,
        too_short,
    ]


def _for_java(comparison: Comparison, choice: Recommendation) -> list[str]:
    setting, name = choice.chosen.setting, _name(choice.chosen)
    trace, *others = comparison.sweep.traces
    loss = choice.chosen.time / min(each.time for each in choice.options) - 1
    speed = f"within {math.ceil(100 * loss)}% of the fastest" if loss else "the fastest"
    swept = " and ".join(RECOMMENDED_VM_COLLECTORS)
    speed = f"It is {speed} of the heaps that were swept for {swept}."
    speed += " `heapsim confirm` times the VM's other collectors."
    xmx, least = xmx_bytes(comparison, choice), least_xmx([trace], name)
    if not xmx or not least:
        can_tell = all(map(states_heap, [trace, *others]))
        heap = f" with a heap of {setting.heap}" if others and can_tell else ""
        hint = "For its -Xmx, add a multiple of the least heap, such as 2x, to --heaps."
        flags = f"java {VM_FLAGS[name]} ..."
        return [f"Use {name}{heap}.", flags, speed, hint if can_tell and not others else ""]
    run, megabytes = trace.runs[setting], xmx // MEBIBYTE
    flags = f"java {VM_FLAGS[name]} -Xms{megabytes}m -Xmx{megabytes}m ..."
    if xmx >= run.heap_bytes + VM_HEAP_GRAIN:
        return [
            f"Use {name} with a heap of at least {megabytes} MiB.",
            flags,
            "Start-up or direct buffers need that, which is more than any heap that was swept. "
            f"For its time, add {megabytes}M to --heaps.",
        ]
    pauses = "no pauses"
    if run.collection_cycles:
        longest = duration(run.pauses.longest / comparison.sweep.clock_hz) if run.pauses else ""
        pauses = (
            f"{significant(100 * run.collection_cycles / run.cycles, 2)}% of the time in pauses"
        )
        pauses += longest and f", the longest {longest}"
    real = trace.confirmation and trace.confirmation.seconds.get(setting)
    return [
        f"Use {name} with a heap of {megabytes} MiB: {pauses}.",
        flags,
        f"It takes {duration(choice.chosen.time)}. {speed}",
        _time_stack(comparison, choice),
        f"The least heap that works is -Xmx{least // MEBIBYTE}m.",
        f"Real runs confirm that this heap fits: they took {duration(real.median)}, start-up "
        "included."
        if real
        else "",
    ]


def _why_none(comparison: Comparison) -> str:
    if not comparison.points:
        return f"no manager finished{' on every program' * comparison.is_mean}"
    if comparison.sort == JAVA:
        return f"that takes a sweep of {' or '.join(RECOMMENDED_VM_COLLECTORS)}"
    if any(trace.allocator == OWN_MALLOC for trace in comparison.sweep.traces):
        return "a preloaded library would not replace the program's own malloc"
    if (malloc := todays_malloc(comparison)) is None:
        return "these programs use different mallocs, so see each one's"
    return (
        f"that takes a sweep of {malloc.manager} and another real malloc, with the program's frees"
    )


def _basis(comparison: Comparison, choice: Recommendation | None) -> str:
    if choice and choice.confirmation:
        runs = counted(choice.confirmation.runs, "real run")
        return f"Confirmed by {runs} of each malloc. A difference within their noise is a tie."
    sweep = comparison.sweep
    source = f"Simulated on the {sweep.machine} machine, not confirmed by real runs."
    if not sweep.time_error:
        return (
            f"{source} No error has been measured for that machine, so a difference in time may "
            "not be real."
        )
    error = f"{sweep.time_error:.0%}"
    if sweep.measured_error:
        return (
            f"{source} A difference in time within the model's measured error, {error}, is a tie."
        )
    name = next(trace.name for trace in sweep.traces if not trace.is_sampled)
    return (
        f"{source} No error has been measured for a trace without samples of its code's speed, "
        f"such as {name}: a difference in time within {error} is a tie, and a larger one may not "
        "be real."
    )


def advise(comparison: Comparison) -> Advice:
    choice = recommend(comparison)
    if choice is None:
        texts = [f"No recommendation: {_why_none(comparison)}.", ""]
    elif choice.today:
        texts = _for_native(comparison, choice, choice.today)
    else:
        texts = _for_java(comparison, choice)
    verdict, command, *remarks = texts
    fix = "" if comparison.is_mean else top_fix(comparison.sweep.traces[0])
    basis = _basis(comparison, choice)
    return Advice(
        choice, verdict, command, [*filter(None, remarks)], basis, fix, cautions(comparison)
    )
