"""Experiments on why our study and the 2005 paper differ. Each changes one thing on `g5`."""

from dataclasses import replace
from statistics import geometric_mean, mean, median

from report.statistics import LEA_REACH
from report.sweep import Run, Series, Setting, Sweep, Trace

from . import paper
from .comparison import percent, time_cell
from .headline import genms_curve, repriced, with_runs
from .tools import heapsim_json, in_parallel, table, trace_of

HEAPS = ["1.25x", "1.5x", "2x", "3x", "4x"]


def with_dearer_pauses(study: Sweep, factor: int) -> Sweep:
    def change(_: Trace, __: Setting, run: Run) -> Run:
        return replace(run, cycles=run.cycles + (factor - 1) * run.collection_cycles)

    return with_runs(study, change)


def hungrier_half(study: Sweep) -> Sweep:
    def intensity(trace: Trace) -> float:
        return trace.allocated_bytes / trace.instructions

    middle = median(map(intensity, study.traces))
    return replace(study, traces=[each for each in study.traces if intensity(each) > middle])


def time_table(study: Sweep) -> str:
    cases = {
        "Ours": (study, LEA_REACH),
        "Only the half that allocates fastest": (hungrier_half(study), LEA_REACH),
        "The programs' own instructions halved": (repriced(study, mutator=0.5), LEA_REACH),
        "Against MSExplicit, not Lea": (study, Series("msexplicit", "reach")),
        "Collections twice as dear": (with_dearer_pauses(study, 2), LEA_REACH),
        "Collections three times as dear": (with_dearer_pauses(study, 3), LEA_REACH),
    }
    rows: list[list[object]] = [
        ["Paper", *(paper.GENMS_TIME["reach"][paper.HEAPS.index(heap)] for heap in HEAPS)]
    ]
    for name, (changed, baseline) in cases.items():
        points = genms_curve(changed, baseline)
        rows.append([name, *(time_cell(points, heap) for heap in HEAPS)])
    return table(["GenMS's time, %", *HEAPS], rows)


def lea_table(study: Sweep) -> str:
    def row(oracle: str) -> list[object]:
        def steps(trace: Trace) -> float:
            options = ["--manager", "lea", "--oracle", oracle, "--operations"]
            counts = heapsim_json("run", trace_of(trace.name), *options)["operations"]
            return float(counts["LEA_STEP"] / trace.objects)

        runs = [(trace, trace.runs[Setting(Series("lea", oracle), "")]) for trace in study.traces]
        return [
            f"`{oracle}`",
            percent(
                geometric_mean(
                    each.peak_bytes[oracle] / each.peak_bytes["reach"] for each in study.traces
                )
            ),
            percent(
                geometric_mean(
                    run.footprint_bytes / trace.peak_bytes[oracle] for trace, run in runs
                )
            ),
            f"{mean(in_parallel(steps, study.traces)):.2f}",
            percent(mean(run.manager_cycles / run.cycles for _, run in runs)),
        ]

    header = [
        "Lea",
        "Peak / `reach`'s, %",
        "Footprint / peak, %",
        "Steps along sorted bins, an object",
        "Share of the time, %",
    ]
    return table(header, [row("reach"), row("live")])
