"""Sets simulated time against that of native replays. Run it on an idle machine."""

import sys
from statistics import fmean, median
from typing import NamedTuple

import matplotlib
from matplotlib.lines import Line2D
from report.sheet import SETTINGS, Captions, Panel, Sheet
from report.style import manager_looks
from report.sweep import Sweep
from scipy.stats import spearmanr

from .tools import BUILD, ROOT, VALIDATION, heapsim_json, publish, sweep, table, trace_of

WORKLOADS = ["gcbench", "xsltproc", "h2", "fop"]
HEAPS = "1.1x,1.25x,1.5x,2x,4x"
ROUNDS = 3


class Timing(NamedTuple):
    manager: str
    simulated: float
    measured: float


def simulate(workload: str) -> Sweep:
    options = ["--machine", "host", "--heaps", HEAPS, "--oracles", "reach"]
    return sweep([trace_of(workload)], BUILD / "validation" / workload, *options)


def time_workload(workload: str) -> list[Timing]:
    """A native replay has its own loop in place of the program's instructions. Both are the same
    for every manager, so the simulated times are shifted until the medians agree."""
    study = simulate(workload)
    runs = study.traces[0].runs
    commands = [
        [
            "run",
            trace_of(workload),
            "--manager",
            each.series.manager,
            "--heap",
            run.heap_bytes or "1x",
        ]
        for each, run in runs.items()
    ]
    loop = heapsim_json(*commands[0], "--native")["native"]["loop_seconds"]
    rounds = [
        [heapsim_json(*command, "--native-only")["seconds"] - loop for command in commands]
        for _ in range(ROUNDS)
    ]
    measured = [median(seconds) for seconds in zip(*rounds, strict=True)]
    simulated = [run.cycles / study.clock_hz for run in runs.values()]
    shift = median(measured) - median(simulated)
    print(f"timed {workload}", file=sys.stderr)
    return [
        Timing(setting.series.manager, ours + shift, real)
        for setting, ours, real in zip(runs, simulated, measured, strict=True)
    ]


def bias(timings: list[Timing], manager: str) -> str:
    """Its mean error, as a share of the mean time of all runs."""
    errors = [each.simulated - each.measured for each in timings if each.manager == manager]
    return f"{fmean(errors) / fmean(each.measured for each in timings):+.0%}"


def correlation(timings: list[Timing]) -> float:
    _, simulated, measured = zip(*timings, strict=True)
    return float(spearmanr(simulated, measured)[0])


def draw(timings: dict[str, list[Timing]]) -> None:
    names = list(dict.fromkeys(each.manager for group in timings.values() for each in group))
    looks = {
        name: {"color": colour, "marker": marker, "linestyle": ""}
        for name, (colour, marker) in manager_looks(names).items()
    }
    captions = Captions(
        "Simulated against measured time",
        f"Each manager at heaps of {HEAPS.replace(',', ', ')}",
        "Simulated on host, less a constant for the program, ms",
        "Native replay, less its loop, ms",
    )
    titles = [
        f"{workload}: rank correlation {correlation(group):.2f}"
        for workload, group in timings.items()
    ]
    sheet = Sheet(
        captions, titles, Panel(2.4, 2.0), {name: Line2D([], [], **looks[name]) for name in names}
    )
    for axes, group in zip(sheet.panels, timings.values(), strict=True):
        for each in group:
            axes.plot(1000 * each.simulated, 1000 * each.measured, **looks[each.manager])
    sheet.save(ROOT / "docs/native-time.png")


def main() -> None:
    timings = {workload: time_workload(workload) for workload in WORKLOADS}
    with matplotlib.rc_context(SETTINGS):
        draw(timings)
    rows: list[list[object]] = [
        ["Runs", *(len(group) for group in timings.values())],
        [
            "Spearman's rank correlation",
            *(f"{correlation(group):.2f}" for group in timings.values()),
        ],
    ]
    for manager in dict.fromkeys(each.manager for each in timings[WORKLOADS[0]]):
        rows.append([f"`{manager}`", *(bias(group, manager) for group in timings.values())])
    publish(VALIDATION, "time", table(["", *timings], rows))


if __name__ == "__main__":
    main()
