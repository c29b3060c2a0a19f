"""Tables and a figure that set our study beside the 2005 paper."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib
from matplotlib.lines import Line2D
from report.scales import tick_log_axis
from report.sheet import SETTINGS, Captions, Panel, Sheet
from report.statistics import LEA_LIVE, LEA_REACH, Point, best_paged_seconds, mean_points
from report.style import BLACK, VERMILION
from report.sweep import Series, Setting, Sweep, Trace

from . import paper
from .headline import GENMS, genms_curve, time_at
from .tools import table

LEA = Setting(LEA_REACH, "")
TOLERANCE = 0.05  # a claim holds if our time is within this much of Lea's time of it


def percent(ratio: float | None) -> str:
    return "off the curve" if ratio is None else f"{100 * ratio:.0f}"


def time_cell(points: dict[str, Point], heap: str) -> str:
    """There is no mean at a heap in which some program did not fit."""
    return percent(points[heap].time) if heap in points else "did not fit"


def suite_table(study: Sweep, infos: Sequence[Any]) -> str:
    rows = []
    for trace, info in zip(study.traces, infos, strict=True):
        measured, peak = info["measured"], trace.peak_bytes["reach"]
        rows.append(
            [
                trace.name,
                f"{measured['allocated_bytes'] / 1e6:.0f}",
                f"{peak / 1e6:.1f}",
                f"{measured['instructions'] / measured['allocated_bytes']:.1f}",
                f"{trace.runs[LEA].footprint_bytes / peak:.2f}",
                f"{trace.minimum_heaps['genms'] / peak:.2f}",
            ]
        )
    header = [
        "Program",
        "Allocated, MB",
        "Peak reachable, MB",
        "Instructions a byte",
        "Lea's footprint / peak",
        "GenMS's minimum heap / peak",
    ]
    return table(header, rows)


def paging_slowdowns(study: Sweep, trace: Trace) -> tuple[float, float]:
    """GenMS over Lea: in the least memory that holds Lea's footprint, and at its worst."""
    lea = best_paged_seconds(study, trace, LEA_REACH)
    genms = best_paged_seconds(study, trace, GENMS)
    snug = min(ram for ram in lea if ram >= trace.runs[LEA].footprint_bytes)
    return genms[snug] / lea[snug], max(genms[ram] / lea[ram] for ram in lea)


def paging_table(study: Sweep) -> str:
    header = [f"`{study.machine}`, {where}" for where in ("where Lea just fits", "worst")]
    rows = [
        [trace.name, *(f"{each:.1f}" for each in paging_slowdowns(study, trace))]
        for trace in study.traces
    ]
    return table(["Program", *header], rows)


def claims_table(study: Sweep) -> str:
    def verdict(footprint: int) -> str:
        points = list(genms_curve(study).values())
        reached = min(footprint, points[-1].footprint)
        time = time_at(points, reached)
        if time is None:
            return percent(time)
        holds = abs(time - paper.CLAIMS[footprint]) <= TOLERANCE
        where = f" at {reached:.1f}x" if reached < footprint else ""
        return f"{percent(time)}{where}: {'holds' if holds else 'does not hold'}"

    rows = [
        [f"Time at {footprint}x Lea's footprint, %", percent(time), verdict(footprint)]
        for footprint, time in paper.CLAIMS.items()
    ]
    worst = [paging_slowdowns(study, trace)[1] for trace in study.traces]
    holding = sum(each >= paper.PAGING_SLOWDOWN for each in worst)
    paging = f"{geometric_mean(worst):.1f}x: holds on {holding} of {len(worst)} programs"
    rows.append(["Worst slowdown under paging", f"{paper.PAGING_SLOWDOWN}x", paging])
    return table(["GenMS against Lea", "Paper", f"`{study.machine}`"], rows, 3)


def genms_table(study: Sweep, oracle: str) -> str:
    points = genms_curve(study, Series("lea", oracle))

    def ours(field: str) -> list[str]:
        return [
            percent(getattr(points[heap], field)) if heap in points else "" for heap in paper.HEAPS
        ]

    rows: list[list[object]] = [
        ["Footprint, paper", *paper.GENMS_FOOTPRINT[oracle]],
        ["Footprint, ours", *ours("footprint")],
        ["Time, paper", *paper.GENMS_TIME[oracle]],
        [f"Time, `{study.machine}`", *ours("time")],
    ]
    return table(["Heap", *paper.HEAPS], rows)


def allocator_table(study: Sweep) -> str:
    def ours(series: Series, baseline: Series) -> str:
        point = mean_points(study, baseline)[Setting(series, "")]
        return f"{percent(point.footprint)} / {percent(point.time)}"

    rows = [
        [
            f"MSExplicit against Lea, `{oracle}`",
            f"{footprint} / {time}",
            ours(Series("msexplicit", oracle), Series("lea", oracle)),
        ]
        for oracle, (footprint, time) in paper.MSEXPLICIT.items()
    ]
    saved = percent(1 - paper.LEA_FOOTPRINT_SAVED_BY_LIVE)
    rows.append(["Lea, `live` against `reach`", f"{saved} / about 100", ours(LEA_LIVE, LEA_REACH)])
    return table(["Footprint / time, %", "Paper", f"`{study.machine}`"], rows)


def sensitivity_table(cases: dict[str, Sweep]) -> str:
    footprints = [1.5, 2, 3]
    rows = []
    for name, study in cases.items():
        points = genms_curve(study)
        times = [time_at(list(points.values()), footprint) for footprint in footprints]
        rows.append([name, time_cell(points, "1x"), *map(percent, times), time_cell(points, "6x")])
    header = [
        "At a heap of `1x`",
        *(f"At {each}x Lea's footprint" for each in footprints),
        "At a heap of `6x`",
    ]
    return table(["GenMS's time, %", *header], rows)


def draw_beside_paper(study: Sweep, path: Path) -> None:
    curves = {
        "paper": [
            (footprint / 100, time / 100)
            for footprint, time in zip(
                paper.GENMS_FOOTPRINT["reach"], paper.GENMS_TIME["reach"], strict=True
            )
        ],
        f"ours, {study.machine}": [
            (each.footprint, each.time) for each in genms_curve(study).values()
        ],
    }
    looks = {
        name: {"color": colour, "marker": marker}
        for name, colour, marker in zip(curves, (BLACK, VERMILION), "so", strict=True)
    }
    captions = Captions(
        "GenMS against Lea",
        "Geometric means, with the reach oracle",
        "Footprint, relative to Lea",
        "Time, relative to Lea",
    )
    with matplotlib.rc_context(SETTINGS):
        sheet = Sheet(
            captions,
            [""],
            Panel(5.2, 3.2),
            {name: Line2D([], [], **look) for name, look in looks.items()},
        )
        (axes,) = sheet.panels
        axes.axhline(1, color=BLACK, linewidth=0.8)
        for name, points in curves.items():
            axes.semilogy(*zip(*points, strict=True), **looks[name])
        tick_log_axis(axes.yaxis, "x")
        sheet.save(path)
