"""Sweeps the Java suite as the 2005 study did, and rewrites results/ from it."""

import math
from dataclasses import replace

from report.sweep import Run, Setting, Sweep

from . import causes, comparison, paper
from .headline import GENMS, repriced
from .studies import MACHINE, STUDY, keep_report, sole_study, sweep
from .tools import (
    RESULTS,
    heapsim_json,
    in_parallel,
    publish,
    second_trace_of,
    trace_of,
    workloads,
)

PAGE = RESULTS / "README.md"
# Past the paper's heaps, to come nearer to five times Lea's footprint.
HEADLINE = ["--managers", "lea,genms", "--heaps", ",".join([*paper.HEAPS, "5x", "6x"])]
COARSE_MULTIPLES = [1, 1.25, 1.5, 2, 3, 4, 6]


def with_coarser_minimum(study: Sweep, grain_of_peak: float) -> Sweep:
    """GenMS again, with its minimum heap rounded up to a coarser grid."""

    def rerun(index: int) -> dict[Setting, Run]:
        trace = study.traces[index]
        grain = grain_of_peak * trace.peak_bytes["reach"]
        # It was rounded up to a whole byte, which must not lift it off a point of this grid.
        minimum = math.ceil((trace.minimum_heaps["genms"] - 1) / grain) * grain
        heaps = [str(math.ceil(minimum * each)) for each in COARSE_MULTIPLES]
        options = ["--managers", "genms", "--heaps", ",".join(heaps), "-j", 1]
        (again,) = sweep([trace_of(trace.name)], STUDY / "grids" / trace.name, *options).traces
        runs = {setting: run for setting, run in trace.runs.items() if setting.series != GENMS}
        # A heap above the minimum may still be too small, and then has no run.
        by_heap = {str(run.heap_bytes): run for run in again.runs.values()}
        for each, heap in zip(COARSE_MULTIPLES, heaps, strict=True):
            if heap in by_heap:
                runs[Setting(GENMS, f"{each:g}x")] = by_heap[heap]
        return runs

    reruns = in_parallel(rerun, range(len(study.traces)))
    traces = [replace(trace, runs=runs) for trace, runs in zip(study.traces, reruns, strict=True)]
    return replace(study, traces=traces)


def sensitivity_cases(study: Sweep) -> dict[str, Sweep]:
    again = [second_trace_of(trace.name) for trace in study.traces]
    return {
        "As measured": study,
        "All managers' costs -25%": repriced(study, 1, 0.75, 0.75),
        "All managers' costs +25%": repriced(study, 1, 1.25, 1.25),
        "Lea's -25%, GenMS's +25%": repriced(study, 1, 0.75, 1.25),
        "Lea's +25%, GenMS's -25%": repriced(study, 1, 1.25, 0.75),
        "CPI -25%": repriced(study, 0.75, 0.75, 0.75),
        "CPI +25%": repriced(study, 1.25, 1.25, 1.25),
        "Minimum heap on a grid of 10%": with_coarser_minimum(study, 0.1),
        "Minimum heap on a grid of 25%": with_coarser_minimum(study, 0.25),
        "A second recording": sweep(again, STUDY / "again", *HEADLINE),
    }


def main() -> None:
    traces = [trace_of(name) for name in workloads("java")]
    headline = sweep(traces, STUDY / MACHINE, *HEADLINE)
    whole = sweep(traces, STUDY / MACHINE)
    keep_report(STUDY / MACHINE, RESULTS / MACHINE)
    comparison.draw_beside_paper(whole, RESULTS / "beside-the-paper.png")
    infos = [heapsim_json("info", each) for each in traces]
    publish(PAGE, "suite", comparison.suite_table(whole, infos))
    publish(PAGE, "claims", comparison.claims_table(headline))
    publish(PAGE, "reach", comparison.genms_table(headline, "reach"))
    publish(PAGE, "live", comparison.genms_table(headline, "live"))
    publish(PAGE, "allocators", comparison.allocator_table(whole))
    publish(PAGE, "paging", comparison.paging_table(whole))
    publish(PAGE, "causes", causes.time_table(whole))
    publish(PAGE, "lea", causes.lea_table(whole))
    publish(PAGE, "sensitivity", comparison.sensitivity_table(sensitivity_cases(headline)))


if __name__ == "__main__":
    with sole_study():
        main()
