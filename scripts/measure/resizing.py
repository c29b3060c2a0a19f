"""Sets compaction and heap resizing beside mark-sweep in a fixed heap."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from report.records import Row, read_rows
from report.style import COLOURS
from report.sweep import MEBIBYTE

from .tools import heapsim_json, in_parallel, table, trace_of

WORKLOADS = ["gcbench-java", "fop"]
NO_LIMIT = 1 << 30


class LoggedRun(NamedTuple):
    result: dict[str, int]
    collections: list[Row]


def logged_run(workload: str, manager: str, heap: int, *options: object) -> LoggedRun:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "collections.csv"
        options = ("--manager", manager, "--heap", heap, "--gc-log", log, *options)
        return LoggedRun(heapsim_json("run", trace_of(workload), *options), list(read_rows(log)))


def plot_heap_size(axes: Axes, run: LoggedRun, start: int, **look: object) -> None:
    ends = [row.count("start_cycles") + row.count("pause_cycles") for row in run.collections]
    sizes = [row.count("heap_bytes") for row in run.collections]
    axes.step(
        [cycles / run.result["clock_hz"] for cycles in (0, *ends, run.result["cycles"])],
        [size / MEBIBYTE for size in (start, *sizes, sizes[-1])],
        where="post",
        **look,
    )


def resizing_rows(workload: str, axes: Axes) -> list[list[object]]:
    """A fixed heap is a quarter over mark-sweep's minimum; the others start there."""
    fixed = heapsim_json("run", trace_of(workload), "--manager", "marksweep", "--heap", "1.25x")
    start = fixed["heap_bytes"]
    jikes, balanced = (f"sizing={rule}:initial={start}" for rule in ("jikes", "membalancer"))
    set_ups = {
        "Mark-sweep": ("marksweep", start),
        "with compaction": ("mscompact", start),
        "Mark-sweep, resizing": (f"marksweep:{jikes}", NO_LIMIT),
        "with compaction, resizing": (f"mscompact:{jikes}", NO_LIMIT),
        "Resizing, no collection": (f"nogc:{jikes}", NO_LIMIT),
        "Sliding compaction": ("markcompact", start),
        "Mark-sweep, MemBalancer": (f"marksweep:{balanced}", NO_LIMIT),
    }

    def run_all(*options: object) -> list[LoggedRun]:
        return in_parallel(lambda each: logged_run(workload, *each, *options), set_ups.values())

    runs = run_all()
    memory = max(run.result["footprint_bytes"] for run in runs if run.collections)
    for colour, title, run in zip(COLOURS, set_ups, runs, strict=False):
        # The fixed heaps would all lie on mark-sweep's line.
        if run.collections and title not in ("with compaction", "Sliding compaction"):
            dashes = "--" if "compaction" in title else "-"
            plot_heap_size(axes, run, start, color=colour, linestyle=dashes, label=title)
    return [
        [
            workload,
            title,
            f"{result['cycles'] / fixed['cycles']:.2f}",
            f"{paged['cycles'] / fixed['cycles']:.2f}",
            f"{result['footprint_bytes'] / MEBIBYTE:.1f}",
            result["collections"],
            f"{result['copied_bytes'] / MEBIBYTE:.1f}",
        ]
        for title, (result, _), (paged, _) in zip(
            set_ups, runs, run_all("--ram", memory), strict=True
        )
    ]


def compare_resizing(figure_path: Path) -> str:
    """Returns the table, and draws the heap sizes."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    rows = []
    for workload, axes in zip(WORKLOADS, figure.subplots(1, 2), strict=True):
        rows += resizing_rows(workload, axes)
        axes.set(title=workload, xlabel="Seconds", ylabel="Heap size, MiB", ylim=(0, None))
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(figure_path, dpi=100)
    header = ["Program", "Set-up", "Time", "With paging", "Footprint, MiB", "Collections"]
    return table([*header, "Copied, MiB"], rows, 2)
