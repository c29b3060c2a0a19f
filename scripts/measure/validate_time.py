"""Sets simulated time against that of native replays. Run it on an idle machine."""

import sys
from typing import NamedTuple

import matplotlib
from matplotlib.lines import Line2D
from report.sheet import SETTINGS, Captions, Panel, Sheet
from report.style import manager_looks
from scipy.stats import spearmanr

from .tools import BUILD, ROOT, VALIDATION, heapsim_json, publish, sweep, table, trace_of

WORKLOADS = ["gcbench", "xsltproc", "h2", "ecj"]
HEAPS = "1.1x,1.25x,1.5x,2x,4x"


class Timing(NamedTuple):
    manager: str
    simulated: float
    measured: float


def time_workload(workload: str) -> list[Timing]:
    """The program's own instructions are left out of the simulated time, as no replay runs them."""
    study = sweep(
        [trace_of(workload)],
        BUILD / "validation",
        "--machine",
        "host",
        "--heaps",
        HEAPS,
        "--oracles",
        "reach",
    )
    timings = []
    for setting, run in study.traces[0].runs.items():
        options = ["--manager", setting.series.manager, "--heap", run.heap_bytes or "1x"]
        native = heapsim_json("run", trace_of(workload), *options, "--native")["native"]
        simulated = (run.manager_cycles + run.mutator_stall_cycles) / study.clock_hz
        timings.append(Timing(setting.series.manager, simulated, native["net_seconds"]))
    print(f"timed {workload}", file=sys.stderr)
    return timings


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
        "Simulated on host: the manager's cycles and the program's stalls, ms",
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
    publish(VALIDATION, "time", table(["", *timings], rows))


if __name__ == "__main__":
    main()
