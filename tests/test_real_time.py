"""The incremental collectors, and the figures of pauses."""

import csv
import json

import pytest
from random_traces import as_text, shuffling_trace

SIZES = (16, 24, 16, 40, 64, 200, 24, 16, 16, 5000)
INTERLEAVINGS = [
    "metronome:schedule=work:quantum=64",
    "metronome:schedule=work:quantum=1K:barrier=lazy",
    "metronome:window=100:utilisation=90",
    "fixedblock:quantum=64",
    "fixedblock:quantum=1K:words=4:arrays=tree",
    "fixedblock:schedule=time:window=100:utilisation=90:words=16",
]


@pytest.fixture(scope="module", params=range(4))
def trace(request, heapsim, tmp_path_factory):
    path = tmp_path_factory.mktemp("traces") / "shuffling.hst"
    heapsim("import", "-", "-o", path, input=as_text(shuffling_trace(request.param, 6000, SIZES)))
    return path


@pytest.fixture(scope="module")
def steady(heapsim, tmp_path_factory):
    """Keeps the last 20,000 of its objects in a table."""
    lines = ["new 1 160000", "root 0 1"]
    for index in range(300_000):
        lines.append(f"work 400\nnew 2 48\nlink 1 {index % 20_000 * 8} 2")
    path = tmp_path_factory.mktemp("traces") / "steady.hst"
    heapsim("import", "-", "-o", path, input="\n".join(lines))
    return path


def utilisation(result, window_cycles):
    return next(
        each["utilisation"]
        for each in result["utilisation"]
        if each["window_cycles"] == window_cycles
    )


@pytest.mark.parametrize("manager", INTERLEAVINGS)
def test_no_interleaving_loses_an_object(heapsim, trace, manager):
    runs = [
        heapsim.json("run", trace, "--manager", manager, "--heap", heap, "--check")
        for heap in ("1x", "1.2x", "1.6x")
    ]
    assert (
        sum(run["pauses"] for run in runs)
        > 2 * sum(run["collections"] - run["full_collections"] for run in runs)
        > 0
    )


@pytest.mark.parametrize("percent", [20, 45, 80])
def test_metronome_holds_its_utilisation_when_the_heap_allows(heapsim, steady, percent):
    manager = f"metronome:utilisation={percent}:window=1000"
    process = heapsim("run", steady, "--manager", manager, "--heap", "8live", "--json")
    result = json.loads(process.stdout)
    assert (result["missed_deadlines"], process.stderr) == (0, "")
    assert result["collections"] > 1
    assert percent / 100 <= utilisation(result, 2_000_000) < percent / 100 + 0.1


def test_metronome_says_when_it_cannot(heapsim, steady):
    command = ("run", steady, "--manager", "metronome:utilisation=80:window=1000", "--heap", "1.1x")
    result = heapsim.json(*command)
    assert result["missed_deadlines"] > 0
    assert utilisation(result, 2_000_000) < 0.8
    assert f"schedule {result['missed_deadlines']} times" in heapsim(*command).stderr


def test_a_burst_of_allocation_breaks_the_work_schedule_and_not_the_time_schedule(
    heapsim, steady, tmp_path
):
    burst = tmp_path / "burst.txt"
    burst.write_text(heapsim("dump", steady).stdout + "work 100000\nnew 3 20000\n" * 600)
    by_time, by_work = (
        heapsim.json("run", burst, "--manager", f"metronome:schedule={schedule}", "--heap", "40M")
        for schedule in ("time", "work")
    )
    assert utilisation(by_time, 4_000_000) >= 0.45 > utilisation(by_work, 4_000_000)


def thinning_trace(sizes):
    """Each round allocates 1 MB in objects of one size, and keeps one in sixteen."""
    lines = ["new 1 64"]
    for size in sizes:
        count = (1 << 20) // size
        lines += [f"new {10 + index} {size}\nstore {10 + index} 0 {size}" for index in range(count)]
        lines += [f"use {10 + index}" for index in range(count)]
        lines += [f"root {size << 32 | index} {10 + index}" for index in range(0, count, 16)]
    return "\n".join(lines)


def test_only_mark_sweep_is_defeated_by_fragmentation(heapsim, tmp_path):
    path = tmp_path / "thinning.txt"
    path.write_text(thinning_trace([104, 168, 232, 360, 488, 744, 1000]))
    runs = {
        name: heapsim.json("run", path, "--manager", name, "--heap", "1x", "--check")
        for name in ("marksweep", "mscompact", "markcompact", "metronome", "fixedblock")
    }
    assert runs.pop("marksweep")["heap_bytes"] > 6 << 20
    assert all(run["heap_bytes"] < 2.2 * (1 << 20) for run in runs.values())
    assert {name for name, run in runs.items() if not run["copied_bytes"]} == {"fixedblock"}
    assert runs["fixedblock"]["footprint"]["external"] == 0


def operations(heapsim, tmp_path, manager, text):
    (tmp_path / "trace.txt").write_text(text)
    return heapsim.json(
        "run", tmp_path / "trace.txt", "--manager", manager, "--heap", "8M", "--operations"
    )["operations"]


def test_fixed_blocks_charge_each_access_for_its_walk(heapsim, tmp_path):
    # Blocks of 32 bytes hold 28 of a record. An array's first block has 4 links, and the rest 8.
    record = "layout 12 4\nnew 1 96\nload 1 16 4\nload 1 32 4\nload 1 32 4\nload 1 88 4\n"
    assert operations(heapsim, tmp_path, "fixedblock", record)["FIXED_LINK"] == 0 + 1 + 1 + 3
    for leaves, depth in ((4, 1), (5, 2), (32, 2), (33, 3), (257, 4)):
        array = f"layout 12 4\nnew 1 {16 + 32 * leaves} [I\n"
        array += f"load 1 12 4\nload 1 16 4\nload 1 {32 * leaves} 4"
        tree = operations(heapsim, tmp_path, "fixedblock:arrays=tree", array)
        assert (tree["FIXED_INDEX"], tree["FIXED_LEVEL"]) == (2, 2 * depth)
        assert operations(heapsim, tmp_path, "fixedblock", array)["FIXED_LEVEL"] == 0


def test_read_barriers_run_on_loads_of_pointers_or_on_turning_to_an_object(heapsim, tmp_path):
    text = "note source java\nnew 1 32\nnew 2 9000\nlink 1 0 2\nload 1 0 8\nload 1 8 8\n"
    text += "load 2 8 8\nload 2 8000 8\nload 1 0 8"
    eager = operations(heapsim, tmp_path, "metronome", text)
    lazy = operations(heapsim, tmp_path, "metronome:barrier=lazy", text)
    assert (eager["READ_BARRIER_EAGER"], eager["READ_BARRIER_LAZY"]) == (2, 0)
    assert (lazy["READ_BARRIER_EAGER"], lazy["READ_BARRIER_LAZY"]) == (0, 3)
    assert eager["ARRAYLET_ACCESS"] == 1


@pytest.mark.parametrize("manager", ["genms", "semispace", "serial"])
def test_the_figures_of_pauses_follow_from_the_log(heapsim, steady, manager, tmp_path):
    result = heapsim.json(
        "run", steady, "--manager", manager, "--heap", "1.3x", "--gc-log", tmp_path / "log"
    )
    pauses = [
        (int(row["start_cycles"]), int(row["pause_cycles"]))
        for row in csv.DictReader((tmp_path / "log").open())
    ]
    lengths = sorted(length for _, length in pauses)
    assert result["median_pause_cycles"] == lengths[(len(lengths) - 1) // 2]
    for bucket in result["pause_lengths"]:
        most = bucket["up_to_cycles"]
        assert bucket["pauses"] == sum(most / 2 < length <= most for length in lengths)

    assert result["utilisation"][-1]["window_cycles"] == result["cycles"]
    for point in result["utilisation"]:
        window = point["window_cycles"]
        edges = [edge for start, length in pauses for edge in (start, start + length - window)]
        starts = [min(max(edge, 0), result["cycles"] - window) for edge in edges]
        worst = max(
            sum(
                max(0, min(start + length, at + window) - max(start, at))
                for start, length in pauses
            )
            for at in starts
        )
        assert point["utilisation"] == pytest.approx(1 - worst / window, abs=1e-4)


def test_a_long_cascade_of_frees_is_a_pause(heapsim, tmp_path):
    lines = ["new 1 16", *(f"new {name} 16\nlink {name} 0 {name - 1}" for name in range(2, 5000))]
    (tmp_path / "list.txt").write_text("\n".join([*lines, "new 1 16", "new 1 16"]))
    result = heapsim.json("run", tmp_path / "list.txt", "--manager", "rc-naive", "--heap", "8M")
    assert (result["collections"], result["pauses"]) == (0, 1)
    assert result["max_pause_cycles"] > 4000 * 50
