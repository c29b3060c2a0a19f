"""Sweeps the Java suite as the 2005 study did, and rewrites results/ from it."""

import math
import shutil
from dataclasses import replace
from pathlib import Path

from report.sweep import Run, Setting, Sweep

from . import causes, comparison, paper
from .headline import GENMS, repriced
from .tools import (
    BUILD,
    HEAPSIM,
    RESULTS,
    heapsim_json,
    in_parallel,
    output_of,
    publish,
    second_trace_of,
    sweep,
    trace_of,
    workloads,
)

PAGE = RESULTS / "README.md"
STUDY = BUILD / "study"
MACHINES = ["g5", "modern"]
# Past the paper's heaps, to come nearer to five times Lea's footprint.
HEADLINE = ["--managers", "lea,genms", "--heaps", ",".join([*paper.HEAPS, "5x", "6x"])]
COARSE_MULTIPLES = [1, 1.25, 1.5, 2, 3, 4, 6]


def keep_report(folder: Path, target: Path) -> None:
    output_of(HEAPSIM, "report", folder)
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns("points"))


def with_coarser_minimum(study: Sweep, name: str, grain_of_peak: float) -> Sweep:
    """GenMS again, with its minimum heap rounded up to a coarser grid."""

    def rerun(index: int) -> dict[Setting, Run]:
        trace = study.traces[index]
        grain = grain_of_peak * trace.peak_bytes["reach"]
        minimum = math.ceil(trace.minimum_heaps["genms"] / grain - 1e-6) * grain
        heaps = ",".join(str(math.ceil(minimum * each)) for each in COARSE_MULTIPLES)
        again = sweep(
            [trace_of(trace.name)],
            STUDY / name / trace.name,
            "--managers",
            "genms",
            "--heaps",
            heaps,
            "-j",
            1,
        )
        runs = {setting: run for setting, run in trace.runs.items() if setting.series != GENMS}
        for each, setting in zip(COARSE_MULTIPLES, again.settings, strict=True):
            runs[Setting(GENMS, f"{each:g}x")] = again.traces[0].runs[setting]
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
        "Minimum heap on a grid of 10%": with_coarser_minimum(study, "grain-10", 0.1),
        "Minimum heap on a grid of 25%": with_coarser_minimum(study, "grain-25", 0.25),
        "A second recording": sweep(again, STUDY / "again", *HEADLINE),
    }


def main() -> None:
    traces = [trace_of(name) for name in workloads("java")]
    headlines, wholes = {}, {}
    for machine in MACHINES:
        headlines[machine] = sweep(traces, STUDY / machine, "--machine", machine, *HEADLINE)
        wholes[machine] = sweep(traces, STUDY / machine, "--machine", machine)
        keep_report(STUDY / machine, RESULTS / machine)
    comparison.draw_beside_paper(headlines, RESULTS / "beside-the-paper.png")
    sections = {
        "suite": comparison.suite_table(
            wholes["g5"], [heapsim_json("info", each) for each in traces]
        ),
        "claims": comparison.claims_table(headlines),
        "reach": comparison.genms_table(headlines, "reach"),
        "live": comparison.genms_table(headlines, "live"),
        "allocators": comparison.allocator_table(wholes),
        "paging": comparison.paging_table(wholes),
        "causes": causes.time_table(wholes["g5"]),
        "lea": causes.lea_table(wholes["g5"]),
        "sensitivity": comparison.sensitivity_table(sensitivity_cases(headlines["g5"])),
    }
    for name, text in sections.items():
        publish(PAGE, name, text)


if __name__ == "__main__":
    main()
