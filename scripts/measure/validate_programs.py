"""Holds the simulated time of whole native programs, under four mallocs, against real runs.

With programs named, it checks only those and leaves docs/validation.md alone. The real runs need an
idle machine.
"""

import math
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .real_times import (
    HUGE,
    Round,
    Settings,
    managers_for,
    real_rounds,
    write_mean_machine,
)
from .timed_programs import Program, timed_programs
from .tools import (
    BUILD,
    HEAPSIM,
    PRELOADS,
    VALIDATION,
    heapsim_json,
    in_parallel,
    judged,
    output_of,
    publish,
    table,
)

ROUNDS = 16
MACHINE = BUILD / "validation/mean.machine"
OTHERS = [name for name in PRELOADS if name != "glibc"]

Result = dict[str, Any]  # as `heapsim run` gives it
Model = Callable[[Result], float]  # its seconds


class Estimate(NamedTuple):
    mean: float
    noise: float  # two standard errors


class Subject(NamedTuple):
    program: Program
    live_bytes: int
    real: dict[str, list[float]]  # by manager, the seconds of each round
    simulated: dict[str, Result]

    def seconds(self, manager: str) -> Estimate:
        return estimate(self.real[manager])

    def ratio(self, manager: str, base: str = "glibc") -> Estimate:
        """Within each round, so that the machine's drift cancels."""
        pairs = zip(self.real[manager], self.real[base], strict=True)
        logarithm = estimate([math.log(own / other) for own, other in pairs])
        return Estimate(math.exp(logarithm.mean), math.exp(logarithm.mean) * logarithm.noise)

    def time_error(self, manager: str, model: Model) -> float:
        return model(self.simulated[manager]) / self.seconds(manager).mean - 1

    def predicted_ratio(self, manager: str, model: Model) -> float:
        return model(self.simulated[manager]) / model(self.simulated["glibc"])

    def real_winner(self) -> str | None:
        """If it leads each of the others by more than the noise."""
        best = min(PRELOADS, key=lambda name: self.ratio(name).mean)
        leads = (self.ratio(name, best) for name in PRELOADS if name != best)
        return best if all(lead.mean - lead.noise > 1 for lead in leads) else None


def estimate(values: Sequence[float]) -> Estimate:
    return Estimate(statistics.fmean(values), 2 * statistics.stdev(values) / math.sqrt(len(values)))


def whole_model(result: Result) -> float:
    return float(result["cycles"] / result["clock_hz"])


def trace_of(program: Program) -> Path:
    trace = BUILD / "traces/timed" / f"{program.name}.hst"
    if not trace.exists():
        trace.parent.mkdir(parents=True, exist_ok=True)
        output_of(*program.command(HEAPSIM, "record", "-o", trace, "--"))
    return trace


def study(program: Program, rounds: Sequence[Round]) -> Subject:
    trace, managers = trace_of(program), managers_for(program)
    options = ["--oracle", "program", "--machine", MACHINE]
    print(f"simulating {program.name}", file=sys.stderr)
    return Subject(
        program,
        heapsim_json("info", trace)["peak_bytes"]["program"],
        {name: [each.seconds[program.name][name] for each in rounds] for name in managers},
        {name: heapsim_json("run", trace, "--manager", name, *options) for name in managers},
    )


def ratio_cell(subject: Subject, manager: str) -> str:
    ours, real = subject.predicted_ratio(manager, whole_model), subject.ratio(manager)
    text = f"{100 * ours:.0f} / {100 * real.mean:.0f} ±{100 * real.noise:.0f}"
    return judged(text, abs(ours - real.mean) <= max(0.04, real.noise))


def winner_cell(subject: Subject) -> str:
    real = subject.real_winner()
    ours = min(PRELOADS, key=lambda name: whole_model(subject.simulated[name]))
    return judged(f"{ours} / {real}", ours == real) if real else ""


def program_row(subject: Subject) -> list[str]:
    real, error = subject.seconds("glibc"), subject.time_error("glibc", whole_model)
    return [
        f"`{subject.program.name}`",
        f"{subject.live_bytes / 2**20:.0f}",
        f"{1000 * real.mean:.0f} ±{1000 * real.noise:.0f}",
        judged(f"{error:+.0%}", abs(error) <= 0.15),
        *(ratio_cell(subject, name) for name in OTHERS),
        winner_cell(subject),
    ]


def mean_errors(subjects: Sequence[Subject], model: Model) -> tuple[float, float]:
    """Of the time, and of each malloc's time over glibc's."""
    return (
        statistics.fmean(
            abs(each.time_error(name, model)) for each in subjects for name in PRELOADS
        ),
        statistics.fmean(
            abs(each.predicted_ratio(name, model) - each.ratio(name).mean)
            for each in subjects
            for name in OTHERS
        ),
    )


def programs_table(subjects: Sequence[Subject]) -> str:
    header = [
        "Program",
        "Live, MB",
        "Real, ms",
        "Error",
        *(f"`{name}`" for name in OTHERS),
        "Winner",
    ]
    time, ratio = mean_errors(subjects, whole_model)
    noise = statistics.fmean(each.ratio(name).noise for each in subjects for name in OTHERS)
    return (
        f"{table(header, map(program_row, subjects))}\n\nOver all four mallocs, the mean error is "
        f"{time:.1%} in time, and {100 * ratio:.1f} points in the ratios, whose mean noise is "
        f"{100 * noise:.1f}."
    )


def without(*parts: str) -> Model:
    return lambda result: float(
        (result["cycles"] - sum(result["time"][part] for part in parts)) / result["clock_hz"]
    )


def with_flat_core(machine: Settings) -> Model:
    def seconds(result: Result) -> float:
        instructions = result["mutator_instructions"] + result["manager_instructions"]
        rest = without("issue", "dependence", "branches", "code")(result)
        return rest + float(instructions * float(machine["cpi"]) / result["clock_hz"])

    return seconds


def with_flat_overlap(machine: Settings) -> Model:
    latencies = [float(machine[f"{level}_cycles"]) for level in ("l1", "l2", "l3", "memory")]
    costs = {f"l{level}": latencies[level] - latencies[level - 1] for level in (1, 2, 3)}
    costs["tlb"] = float(machine["tlb_miss_cycles"])

    def seconds(result: Result) -> float:
        stalls = sum(result["misses"][level] * cost for level, cost in costs.items())
        rest = without("caches", "tlb")(result)
        return rest + float(stalls / float(machine["overlap"]) / result["clock_hz"])

    return seconds


def parts_table(subjects: Sequence[Subject], machine: Settings) -> str:
    parts = ("kernel", "caches", "tlb", "bandwidth", "branches", "dependence", "code")
    models = {
        "The whole model": whole_model,
        **{f"Without `{part}`": without(part) for part in parts},
        "With a flat `cpi`": with_flat_core(machine),
        "With a flat `overlap`": with_flat_overlap(machine),
    }
    rows = []
    for name, model in models.items():
        time, ratio = mean_errors(subjects, model)
        worst = max(abs(each.time_error(name, model)) for each in subjects for name in PRELOADS)
        rows.append([name, f"{time:.1%}", f"{worst:.0%}", f"{100 * ratio:.1f}"])
    return table(["", "Mean error in time", "Worst", "In ratios, points"], rows)


def main() -> None:
    programs = timed_programs()
    rounds = real_rounds(programs, ROUNDS)
    machine = write_mean_machine([each.machine for each in rounds], MACHINE)
    chosen = [each for each in programs if each.name in sys.argv[1:]] or programs
    subjects = in_parallel(lambda program: study(program, rounds), chosen)
    page = None if sys.argv[1:] else VALIDATION
    for name, is_unseen in (("programs seen", False), ("programs unseen", True)):
        if group := [each for each in subjects if each.program.is_unseen == is_unseen]:
            publish(page, name, programs_table(group))
    publish(page, "parts", parts_table(subjects, machine))
    huge = [each for each in subjects if HUGE in each.real]
    header = ["", *(f"`{each.program.name}`" for each in huge)]
    row = ["With huge pages, over `glibc`", *(ratio_cell(each, HUGE) for each in huge)]
    publish(page, "huge pages", table(header, [row]))


if __name__ == "__main__":
    main()
