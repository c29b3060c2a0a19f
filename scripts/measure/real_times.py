"""Times whole programs under each malloc, and measures the machine among the same runs."""

import json
import random
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .timed_programs import Program
from .timing import usage_of
from .tools import BUILD, HEAPSIM, PRELOADS, output_of

STORE = BUILD / "validation/real-times.json"
HUGE = "glibc:GLIBC_TUNABLES=glibc.malloc.hugetlb=1"
ENVIRONMENTS = {name: f"LD_PRELOAD={library}" for name, library in PRELOADS.items()}
ENVIRONMENTS[HUGE] = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"
WITH_HUGE_PAGES = ("gawk", "lua", "buffers", "xmllint")

Settings = dict[str, str]  # of a machine file


class Round(NamedTuple):
    machine: Settings
    seconds: dict[str, dict[str, float]]  # of CPU time, by program and manager


def managers_for(program: Program) -> list[str]:
    return [*PRELOADS, *([HUGE] if program.name in WITH_HUGE_PAGES else [])]


def measure_machine() -> Settings:
    lines = output_of(HEAPSIM, "machine").splitlines()[1:]
    return {key: value for key, _, value in (line.partition(" = ") for line in lines)}


def run_round(programs: Sequence[Program]) -> Round:
    seconds = {
        program.name: {
            manager: usage_of(*program.command("env", ENVIRONMENTS[manager])).cpu_seconds
            for manager in random.sample(managers_for(program), len(managers_for(program)))
        }
        for program in programs
    }
    return Round(measure_machine(), seconds)


def real_rounds(programs: Sequence[Program], count: int) -> list[Round]:
    """Rounds that the build folder holds are not run again."""
    STORE.parent.mkdir(exist_ok=True)
    rounds = [Round(*each) for each in json.loads(STORE.read_text())] if STORE.exists() else []
    while len(rounds) < count:
        print(f"round {len(rounds) + 1} of {count}", file=sys.stderr)
        rounds.append(run_round(programs))
        STORE.write_text(json.dumps(rounds))
    return rounds


def mean_setting(key: str, machines: Sequence[Settings]) -> str:
    """Cycles are averaged as times, since the clock changes too. A size is the median's."""
    values = [machine[key] for machine in machines]
    if key == "huge_pages" or key == "prefetch_lines" or "," in values[0]:
        return sorted(values, key=lambda text: (len(text.split(",")[0]), text))[len(values) // 2]
    numbers = [float(value) for value in values]
    if key.endswith("_cycles") or key == "issue_cpi":
        periods = [1 / float(machine["clock_ghz"]) for machine in machines]
        return f"{statistics.fmean(numbers, periods):.3f}"
    mean = statistics.harmonic_mean(numbers) if key == "clock_ghz" else statistics.fmean(numbers)
    return f"{mean:.3f}"


def write_mean_machine(machines: Sequence[Settings], path: Path) -> Settings:
    settings = {key: mean_setting(key, machines) for key in machines[0]}
    path.write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
    return settings
