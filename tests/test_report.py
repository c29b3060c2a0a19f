"""The report's numbers, tables and figures, on sweeps whose results are worked out by hand."""

import re
import shutil
from pathlib import Path

import pytest
from test_report_sweeps import MIB, RUNS, all_native, edit, on_one_trace, write_sweep

# isort: split
from report import figures, statistics
from report.comparison import compare_all
from report.content import charts_in
from report.loading import load_sweep
from report.markdown import render_markdown
from report.page import compose_page
from report.scales import log_ticks
from report.style import manager_looks
from report.sweep import Series, Setting
from report.webpage import render_webpage

GENMS = Series("genms", "")
DELAYS = on_one_trace(
    ("lea:delay=1M", "reach", 6, 1500),
    ("lea", "reach", 2, 1000),
    ("lea:delay=64K", "reach", 3, 1100),
    ("msexplicit:delay=1M", "reach", 9, 900),
)


@pytest.fixture
def sweep(tmp_path):
    return load_sweep(write_sweep(tmp_path))


def page_of(folder):
    return compose_page(compare_all(load_sweep(folder)))


def markdown(folder):
    """With an ASCII sign for times."""
    return render_markdown(page_of(folder)).replace("\N{MULTIPLICATION SIGN}", "*")


def panels(folder, stem):
    """The axes of the figure that would be written under that name."""
    charts = charts_in(page_of(folder).blocks)
    (chart,) = (chart for chart in charts if stem in chart.figures)
    return figures.draw(chart, chart.figures[stem]).panels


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


def test_the_figures_plot_those_numbers(tmp_path):
    folder = write_sweep(tmp_path)
    assert drawn(panels(folder, "time-footprint")[0], "o") == [(4, 2), (6, 1)]
    assert drawn(panels(folder, "time-heap")[0], "o") == [(8, 2), (40, 1)]
    first, second = panels(folder, "time-footprint-programs")
    assert drawn(first, "o") == [(1, 7), (2, 1), (4.5, 0.5)]
    assert drawn(second, "o") == [(8, 4), (8, 2)]
    assert drawn(panels(folder, "paging")[1], "o") == [(4, 70), (64, 6)]
    held = panels(folder, "held")
    assert [[line.get_ydata()[-1] for line in axes.lines] for axes in held] == [[1, 0.5, 3], [2, 1]]


def test_pauses_and_windows_are_milliseconds_and_empty_buckets_stay_flat(tmp_path):
    folder = write_sweep(tmp_path, version=2)
    assert drawn(panels(folder, "pauses")[0], "o") == [
        (2, 0),
        (4, 75),
        (8, 75),
        (16, 75),
        (32, 100),
    ]
    edit(folder / "sweep.json", '"clock_hz": 1000', '"clock_hz": 2000')
    assert drawn(panels(folder, "utilisation")[0], "o") == [(5, 0), (16, 3.125), (32, 50)]


def test_the_footprint_is_stacked_from_its_parts(tmp_path):
    write_sweep(tmp_path, on_one_trace(("genms", "2x", 32, 1000)), ["a"], version=2)
    (boxes,) = panels(tmp_path, "footprint")[0].collections
    spans = [tuple(box.get_extents().intervalx) for box in boxes.get_paths()]
    assert spans == [(0, 16), (16, 24), (24, 28), (28, 30), (30, 31), (31, 31), (31, 32)]


def test_one_huge_footprint_does_not_squeeze_the_rest(tmp_path):
    runs = [("lea", "reach", 2, 1000), ("genms", "2x", 4, 1000), ("nogc", "2x", 200, 1000)]
    write_sweep(tmp_path, on_one_trace(*runs), ["a"], version=2)
    assert panels(tmp_path, "time-footprint")[0].get_xscale() == "log"
    (bars,) = panels(tmp_path, "footprint")
    assert 4 <= bars.get_xlim()[1] <= 8
    assert [text.get_text() for text in bars.texts] == ["cut short: 200"]


def test_an_allocator_at_several_delays_is_a_curve(tmp_path):
    write_sweep(tmp_path, DELAYS, ["a"], version=2)
    (axes,) = panels(tmp_path, "delay-footprint")
    assert len(axes.lines) == 1
    assert drawn(axes, "D") == [(0, 1), (1, 1.5), (2, 3)]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0 B", "64 KiB", "1 MiB"]
    assert drawn(panels(tmp_path, "delay-time")[0], "D") == [(0, 1), (1, 1.1), (2, 1.5)]


def test_the_page_has_the_tables(tmp_path):
    lines = markdown(write_sweep(tmp_path)).splitlines()
    for expected in [
        "| genms at 2x | 4 MiB | 2 MiB | 1.00 s | 1.000* | 4 MiB | 2.000* |",
        "| genms at 10x | 160 MiB | 16 MiB | 6.00 s | 2.000* | 32 MiB | 8.000* |",
        "| genms at 1x | did not fit | - | - | - | - | - |",
        "| lea (program) | - | - | 1.10 s | 1.100* | 3 MiB | 1.500* |",
        "| b | java | 00ff | 300 | 1,234 | 10 MiB | 1 MiB | 2 MiB | - |",
        "| heapsim version | 0.1.0 |",
        "| --managers | lea,genms |",
        r"| Machine | name: g5; clock\_hz: 1000; l1: bytes 32768, ways 2 |",
    ]:
        assert expected in lines


def test_format_2_adds_sections(tmp_path):
    def skip(description):
        description["skipped"] = [
            {"trace": name, "manager": "jemalloc", "reason": "not installed"} for name in "ab"
        ]

    runs = [*RUNS, ("a", "metronome", "", "10x", 20, 9, 800, 800)]
    before = markdown(write_sweep(tmp_path, runs)).splitlines()
    after = markdown(write_sweep(tmp_path, runs, version=2, change=skip)).splitlines()
    for expected in [
        "## Footprint by part",
        "| --heaps | 1x:2x:1,10x |",
        "| jemalloc | a | not installed |",
        # Of the windows of 1, 10 and 100 ms, this sweep has only the second.
        "| genms at 2x | 4 | 3.00 | 30.0 | 30.0 | 31.0 | - | 0.0% | - | 0 |",
        "Deadlines were missed by metronome at 10x.",
        r"| f (a.c:10) \< g (b.c:20) | 512 KiB | 50% | 38% | 12% | 1 MiB | 2 KiB | 0 B | 1,200 "
        "| 3 MiB | 2 MiB |",
    ]:
        assert expected in after
        assert expected not in before


def test_the_lower_bound_is_over_the_least_time_outside_any_manager(tmp_path):
    write_sweep(tmp_path, version=2, change=all_native)
    # lea (program) spends 250 cycles outside the manager on a. Every other run spends 400.
    edit(tmp_path / "results.csv", ",1100,400,700,", ",1100,250,850,")
    section = markdown(tmp_path).split("## Managers")[1].split("\n## ")[0]
    # The mean is the root of 4 x 30.
    assert re.findall(r"genms at 2x .* (\S+) \|\n", section) == ["10.954", "4.000", "30.000"]


def test_only_native_programs_have_an_ideal_collector(tmp_path):
    assert "ideal precise collector" in markdown(write_sweep(tmp_path))
    edit(tmp_path / "sweep.json", "native", "java")
    assert "ideal precise collector" not in markdown(tmp_path)


def test_the_command_writes_every_figure_and_keeps_names_as_text(heapsim, tmp_path):
    folder = tmp_path / "a folder"
    folder.mkdir()
    runs = [*RUNS, *DELAYS[2:], ("a", "/$\\bad{$/*x*.so", "program", "", 0, 1, 900, 900)]
    write_sweep(folder, runs, names=("=$\\bad{$|<b>", '_漢,"../x"'), version=2)
    result = heapsim("report", folder)
    assert (result.stdout, result.stderr) == (f"{folder / 'report.html'}\n", "")
    page = (folder / "report.md").read_text()
    assert r"| =\$\\bad{\$\|\<b\> | native |" in page
    assert r'| \_漢,"../x" | java |' in page
    assert r"| /\$\\bad{\$/\*x\*.so (program): 900 ms" in page
    linked = set(re.findall(r"\]\((.*)\.png\)", page))
    assert len(linked) == 14  # all but answer-untimed
    for ending, magic in {"png": b"\x89PNG", "pdf": b"%PDF"}.items():
        files = {path.stem: path.read_bytes()[:4] for path in folder.glob(f"*.{ending}")}
        assert files == dict.fromkeys(linked, magic)
    # The next report knows every one of them for its own, and so removes those that it lacks.
    write_sweep(folder, [(trace, "genms", "", "1x", 1, None, None, None) for trace in "ab"])
    heapsim("report", folder)
    assert {path.name for path in folder.glob("*.p[nd][gf]")} == {
        f"{stem}.{ending}" for stem in ("cycles", "held") for ending in ("png", "pdf")
    }


def test_without_the_baseline_on_every_trace_figures_are_absolute(tmp_path):
    write_sweep(tmp_path, [run for run in RUNS if run[:2] != ("b", "lea")], change=all_native)
    # The roots of 4 x 32 MiB and of 1 x 12 seconds.
    assert "| genms at 2x | 11.3 MiB | 5.66 MiB | 3.46 s | 11.3 MiB |" in markdown(tmp_path)


def test_a_mean_names_the_points_that_it_lacks(tmp_path):
    lines = markdown(write_sweep(tmp_path, change=all_native)).splitlines()
    assert {"| genms at 1x | b | - |", "| lea (program) | - | b |"} <= set(lines)


def test_one_baseline_serves_the_whole_report_and_can_be_chosen(heapsim, tmp_path):
    def baselines(*texts):
        text = " ".join(texts)
        return set(re.findall(r"(?:relative to|is to|are to|matches) (\w+ \(\w+\))", text))

    write_sweep(tmp_path, [run for run in RUNS if run[0] == "a"], ["a"])
    assert baselines(markdown(tmp_path), render_webpage(page_of(tmp_path))) == {"lea (program)"}
    heapsim("report", tmp_path, "--baseline=lea@live")
    assert baselines(*(path.read_text() for path in tmp_path.glob("report.*"))) == {"lea (live)"}
    assert "lea@reach, lea@live" in heapsim.error("report", tmp_path, "--baseline=lea")


def test_a_sweep_in_which_nothing_fits_says_so(heapsim, tmp_path):
    write_sweep(tmp_path, [(trace, "genms", "", "1x", 1, None, None, None) for trace in "ab"])
    assert heapsim("report", tmp_path).stderr == ""
    page = (tmp_path / "report.md").read_text()
    assert page.count("No recommendation: no manager finished.") == 2


def test_a_trace_may_have_had_every_manager_skipped(heapsim, tmp_path):
    def skip(description):
        description["skipped"] = [{"trace": "b", "manager": "genms", "reason": "no pointers"}]

    write_sweep(tmp_path, on_one_trace(("genms", "1x", 4, 1000)), version=2, change=skip)
    assert heapsim("report", tmp_path).stderr == ""
    assert "| genms | b | no pointers |" in (tmp_path / "report.md").read_text()


def test_stored_version_2_results_open(heapsim, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "data/sweep-version-2", tmp_path / "old")
    heapsim("report", folder)
    page = (folder / "report.md").read_text()
    for expected in [
        "Every ratio in this report is to glibc (program)",
        r"| log\_line (log.c:7) |",
        "| metronome at",
    ]:
        assert expected in page


def test_a_legend_keeps_a_name_that_begins_with_an_underscore(tmp_path):
    write_sweep(tmp_path, [(trace, "_own", "", "2x", 4, 4, 1000, 1000) for trace in "ab"])
    (axes,) = panels(tmp_path, "time-footprint")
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


def test_labels_along_a_logarithmic_axis_keep_apart():
    assert log_ticks(0.025, 60) == [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50]
    assert log_ticks(0.025, 60, is_horizontal=True) == pytest.approx([0.03, 0.1, 0.3, 1, 3, 10, 30])


def test_the_causes_of_a_real_sweep_add_up_to_its_time(heapsim, tmp_path):
    trace = "".join(f"new {n} 900\nroot 0 {n}\nstore {n} 0 900\nwork 50\n" for n in range(1, 200))
    options = ["--managers=lea,genms", "--oracles=reach", "--heaps=2x", "--machine=modern"]
    heapsim("sweep", "-", "-o", tmp_path, *options, input=trace)
    bars = {chart.name: chart.views[0].bars for chart in charts_in(page_of(tmp_path).blocks)}
    assert sum(bars["causes"]["lea (reach)"].parts) == pytest.approx(1, rel=1e-3)
    total = sum(bars["cycles"]["genms"].parts)
    assert sum(bars["causes"]["genms"].parts) == pytest.approx(total, rel=1e-3)
