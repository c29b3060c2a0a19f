"""The report, on a small sweep whose ratios and means are worked out here by hand."""

import csv
import json
import re
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))

from report import figures, statistics
from report.loading import load_sweep
from report.page import compose_page
from report.records import InputError
from report.scales import log_ticks
from report.style import manager_looks
from report.sweep import Series, Setting

MIB = 1 << 20
GENMS = Series("genms", "")

# trace, manager, oracle, heap, heap MiB, footprint MiB, cycles, cycles in 4 MiB of memory.
# Relative to lea (reach), genms has footprints and times of
#   at 2x:  2 and 8 (mean 4),      1 and 4 (mean 2);
#   at 10x: 4.5 and 8 (mean 6),    0.5 and 2 (mean 1).
RUNS = [
    ("a", "lea", "reach", "", 0, 2, 1000, 1000),
    ("a", "lea", "live", "", 0, 1, 1000, 1000),
    ("a", "lea", "program", "", 0, 3, 1100, 1100),
    ("a", "genms", "", "10x", 20, 9, 500, 90000),
    ("a", "genms", "", "1x", 2, 2, 7000, 7000),
    ("a", "genms", "", "2x", 4, 4, 1000, 3000),
    ("b", "lea", "reach", "", 0, 4, 3000, 3000),
    ("b", "lea", "live", "", 0, 2, 750, 750),
    ("b", "genms", "", "10x", 160, 32, 6000, 80000),
    ("b", "genms", "", "1x", 16, None, None, None),
    ("b", "genms", "", "2x", 32, 32, 12000, 70000),
]
RESULT_COLUMNS = (
    "trace,manager,oracle,heap,status,machine,heap_bytes,minimum_heap_bytes,footprint_bytes,"
    "cycles,mutator_cycles,manager_cycles,collection_cycles,manager_stall_cycles,"
    "mutator_stall_cycles,later_column"
)


def describe_trace(name, native):
    peak = MIB if native else 2 * MIB
    return {
        "name": name,
        "checksum": "00ff",
        "objects": 1234,
        "allocated_bytes": 10 * MIB,
        "instructions": 300,
        "peak_bytes": {"live": peak // 2, "reach": peak, "program": 3 * peak},
        "has_frees": native,
        "notes": {"source": "native" if native else "java"},
        "held": {
            "allocated_bytes": [0, 10 * MIB],
            "live": [0, peak // 2],
            "reach": [0, peak],
            "program": [0, 3 * peak] if native else [],
        },
    }


def result_cells(heap, heap_size, footprint, cycles):
    sizes = ["g5", heap_size * MIB, heap_size * MIB // int(heap[:-1]) if heap else ""]
    if cycles is None:
        return ["heap-too-small", *sizes, *[""] * 8]
    pauses = cycles - 450 if heap else 0
    return ["ok", *sizes, footprint * MIB, cycles, 400, cycles - 400, pauses, 20, 100, "x"]


def write_csv(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def write_sweep(folder, runs=RUNS, names=("a", "b")):
    guarded = {
        key: "'" * (name[0] in "=+-@'\t\r") + name for key, name in zip("ab", names, strict=True)
    }
    description = {
        "format": 1,
        "version": "0.1.0",
        "machine": {"name": "g5", "clock_hz": 1000},
        "traces": [describe_trace(name, native=name == names[0]) for name in names],
    }
    (folder / "sweep.json").write_text(json.dumps(description))
    results, paging = [], []
    for trace, manager, oracle, heap, heap_size, footprint, cycles, paged in runs:
        key = [guarded[trace], manager, oracle, heap]
        results.append(key + result_cells(heap, heap_size, footprint, cycles))
        if cycles:
            paging += [[*key, 64 * MIB, 0, cycles], [*key, 4 * MIB, 1, paged]]
    write_csv(folder / "results.csv", RESULT_COLUMNS, results)
    write_csv(
        folder / "paging.csv", "trace,manager,oracle,heap,ram_bytes,page_faults,cycles", paging
    )
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_sweep(tmp_path)


@pytest.fixture
def sweep(folder):
    return load_sweep(folder)


def drawn(axes, marker):
    """The points of the first line with that marker."""
    line = next(line for line in axes.lines if line.get_marker() == marker)
    return [pytest.approx(tuple(point)) for point in line.get_xydata()]


def test_means_are_geometric_and_only_over_points_that_every_trace_has(sweep):
    curve = statistics.curve(statistics.mean_points(sweep, statistics.LEA_REACH), GENMS)
    assert [setting.heap for setting in curve] == ["2x", "10x"]
    assert list(curve.values()) == [pytest.approx((8, 4, 2)), pytest.approx((40, 6, 1))]


def test_paging_takes_the_best_heap_at_each_memory_size(sweep):
    times = statistics.best_paged_seconds(sweep, sweep.traces[0], GENMS)
    assert list(times.items()) == [(4 * MIB, 3.0), (64 * MIB, 0.5)]


def test_cycle_parts_do_not_overlap(sweep):
    trace = sweep.traces[0]
    run = trace.runs[Setting(GENMS, "1x")]
    parts = statistics.cycle_parts(sweep, trace, run, statistics.LEA_REACH)
    assert parts == pytest.approx((0.3, 0.1, 0.05, 6.55))


def test_the_figures_plot_those_numbers(sweep):
    assert drawn(figures.mean_time_figure(sweep, "footprint").panels[0], "o") == [(4, 2), (6, 1)]
    assert drawn(figures.mean_time_figure(sweep, "heap").panels[0], "o") == [(8, 2), (40, 1)]
    first, second = figures.program_time_figure(sweep, "footprint").panels
    assert drawn(first, "o") == [(1, 7), (2, 1), (4.5, 0.5)]
    assert drawn(second, "o") == [(8, 4), (8, 2)]
    assert drawn(figures.paging_figure(sweep).panels[1], "o") == [(4, 70), (64, 6)]
    held = figures.held_figure(sweep).panels
    assert [[line.get_ydata()[-1] for line in axes.lines] for axes in held] == [[1, 0.5, 3], [2, 1]]


def test_the_page_has_the_tables(sweep):
    lines = compose_page(sweep).splitlines()
    for expected in [
        "| 2x | 400 | 200 | 800 | 400 |",
        "| 10x | 600 | 100 | 1200 | 200 |",
        "| Geometric mean | 100 / 100 | 50 / 50 | - / - |",
        "| a | 100 / 100 | 50 / 100 | 150 / 110 |",
        "| genms at 1x | b | - |",
        "| lea (program) | - | b |",
        "| b | java | 00ff | 300 | 1,234 | 10.00 | 1.00 | 2.00 | - |",
        "| b | 16.00 |",
    ]:
        assert expected in lines


def test_only_native_programs_have_an_ideal_collector(folder, sweep):
    assert "ideal precise collector" in compose_page(sweep)
    edit(folder / "sweep.json", "native", "java")
    assert "ideal precise collector" not in compose_page(load_sweep(folder))


def test_the_command_writes_every_figure_and_keeps_names_as_text(heapsim, tmp_path):
    folder = tmp_path / "a folder"
    folder.mkdir()
    write_sweep(folder, names=("=$\\bad{$|<b>", '_漢,"../x"'))
    result = heapsim("report", folder)
    assert (result.stdout, result.stderr) == (f"{folder / 'report.md'}\n", "")
    page = (folder / "report.md").read_text()
    assert r"| =\$\\bad{\$\|\<b\> | native |" in page
    assert r'| \_漢,"../x" | java |' in page
    linked = set(re.findall(r"\]\((.*\.png)\)", page))
    assert linked == {path.name for path in folder.glob("*.png")}
    assert "time-footprint.png" in linked


def test_without_the_baseline_on_every_trace_figures_are_absolute(heapsim, tmp_path):
    write_sweep(tmp_path, [run for run in RUNS if run[:3] != ("b", "lea", "reach")])
    heapsim("report", tmp_path)
    # The roots of 4 x 32 MiB and of 1 x 12 seconds.
    assert "| 2x | 11.31 | 3.464 |" in (tmp_path / "report.md").read_text()


def test_a_sweep_in_which_nothing_fits_says_so(heapsim, tmp_path):
    write_sweep(tmp_path, [(trace, "genms", "", "1x", 1, None, None, None) for trace in "ab"])
    assert heapsim("report", tmp_path).stderr == ""
    assert "| genms at 1x | a, b | - |" in (tmp_path / "report.md").read_text()


def test_a_legend_keeps_a_name_that_begins_with_an_underscore(tmp_path):
    write_sweep(tmp_path, [(trace, "_own", "", "2x", 4, 4, 1000, 1000) for trace in "ab"])
    (axes,) = figures.mean_time_figure(load_sweep(tmp_path), "footprint").panels
    assert [text.get_text() for text in axes.figure.legends[0].get_texts()] == ["_own"]


def test_forty_managers_look_different_and_a_look_follows_the_name():
    names = ["genms", *(f"manager-{number}" for number in range(39))]
    looks = manager_looks(names)
    assert len({looks[name] for name in names}) == len(names)
    assert manager_looks(reversed(names)) == looks
    assert manager_looks(["immix"])["immix"] == manager_looks(["genimmix", "immix"])["immix"]


@pytest.mark.parametrize("low, high", [(0.99, 1.01), (0.9, 2.4), (0.8, 30), (3e-4, 2e4)])
def test_a_log_axis_has_readable_ticks(low, high):
    assert 3 <= sum(low <= tick <= high for tick in log_ticks(low, high)) <= 10


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


def test_a_byte_order_mark_and_empty_rows_change_nothing(folder, sweep):
    edit(folder / "results.csv", "trace", "\ufefftrace")
    edit(folder / "paging.csv", "\r\n", "\n\n,,,,,,\n")
    assert load_sweep(folder) == sweep


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("sweep.json", '"format": 1', '"format": 2', "format is 2, and this heapsim reads format"),
        ("sweep.json", "{", "", "sweep.json: not JSON"),
        ("sweep.json", '"clock_hz": 1000', '"clock_hz": NaN', "machine.clock_hz is not a positive"),
        ("sweep.json", '"objects"', '"things"', "traces[0] has no 'objects'"),
        ("sweep.json", '"live": [0, ', '"live": [', "traces[0].held.live has 1 samples"),
        ("sweep.json", '"name": "b"', '"name": "a"', "two traces of one name"),
        ("sweep.json", '"name": "b"', '"name": "c"', "results.csv:8: sweep.json has no trace 'b'"),
        ("sweep.json", '"g5"', '"modern"', "results.csv:2: the machine is 'g5'"),
        ("results.csv", "footprint_bytes", "size", ":1: the header has no column 'footprint_b"),
        ("results.csv", "later_column", "cycles", ":1: the header names a column twice"),
        ("results.csv", ",1100,", ",1.1E3,", "results.csv:4: cycles is '1.1E3'"),
        ("results.csv", ",1100,", ",1101,", "results.csv:4: cycles is not mutator_cycles +"),
        ("results.csv", ",6550,", ",6601,", "results.csv:6: collection_cycles exceeds"),
        ("results.csv", ",100,x", ",401,x", "results.csv:2: mutator_stall_cycles exceeds"),
        ("results.csv", ",2097152,1000", ",0,1000", "results.csv:2: a finished run has no"),
        ("results.csv", ",100,x", "", "results.csv:2: 14 cells under a header of 16"),
        ("results.csv", "heap-too-small", "crashed", "results.csv:11: unknown status 'crashed'"),
        ("results.csv", "a,lea,live", "a,lea,reach", "results.csv:3: a second row for lea (reach)"),
        ("results.csv", "a,lea,live", "a,lea,", "results.csv:3: a run needs"),
        ("results.csv", "a,lea,live", "a,lea,dead", "results.csv:3: unknown oracle 'dead'"),
        ("paging.csv", "a,genms,,1x", "b,genms,,1x", "paging.csv:10: results.csv has no finished"),
        ("paging.csv", ",1,70000", ",1,700", "paging.csv:21: 700 cycles with paging"),
        ("paging.csv", "a,genms,,2x,4194304,1,3000\r\n", "", "rows are missing for genms at 2x"),
    ],
)
def test_damage_is_refused_with_its_place(folder, file, old, new, message):
    edit(folder / file, old, new)
    with pytest.raises(InputError, match=re.escape(message)):
        load_sweep(folder)


def test_bad_input_is_one_line_and_no_report(heapsim, folder):
    (folder / "paging.csv").unlink()
    missing = f"heapsim: {folder / 'paging.csv'}: No such file or directory"
    assert heapsim.error("report", folder) == missing
    (folder / "results.csv").write_text("")
    empty = f"heapsim: {folder / 'results.csv'}: no row for the trace 'a'"
    assert heapsim.error("report", folder) == empty
    assert not (folder / "report.md").exists()
