"""Behind the recommendation: which manager is best in a budget, and where malloc is matched."""

import pytest
from test_report import markdown
from test_report_sweeps import RUNS, on_one_trace, write_sweep

# isort: split
from report.loading import load_sweep
from report.managers import is_usable

GLIBC = ("glibc", "program", 4, 1000)
DECISION = on_one_trace(
    ("lea", "reach", 2, 500),
    ("glibc", "live", 2, 600),
    GLIBC,
    ("jemalloc", "program", 6, 900),
    ("/usr/lib/libfoo.so", "program", 3, 1200),
    ("boehm", "1x", None, None),
    ("boehm", "2x", 8, 1500),
    ("boehm", "3x", 12, 800),
    ("genms", "1x", 4, 2000),
    ("genms", "2x", 16, 480),
)


def opening(folder, runs, names=("a",), **options):
    return markdown(write_sweep(folder, runs, names, **options)).split("\n## Managers")[0]


def test_adoptable_managers_are_ranked_apart_from_ideal_ones(tmp_path):
    text = opening(tmp_path, DECISION)
    assert "For boehm, which is adoptable: 10.4 MiB (2.60*)." in text
    assert "| boehm at 3x: 800 ms (0.800*), 12 MiB (3.00*) |" in text
    rows = [line.split(" | ") for line in text.splitlines() if "(reach): " in line]
    assert [[cell.split(":")[0] for cell in row] for row in rows] == [
        ["| 2 MiB (0.50*)", "none fits", "none fits", "lea (reach)"],
        ["| 3 MiB (0.75*)", "/usr/lib/libfoo.so (program)", "none fits", "lea (reach)"],
        ["| 4 MiB (1.00*)", "glibc (program)", "genms at 1x", "lea (reach)"],
        ["| 5 MiB (1.25*)", "glibc (program)", "genms at 1x", "lea (reach)"],
        ["| 6 MiB (1.50*)", "jemalloc (program)", "genms at 1x", "lea (reach)"],
        ["| 8 MiB (2.00*)", "jemalloc (program)", "genms at 1x", "lea (reach)"],
        ["| 12 MiB (3.00*)", "boehm at 3x", "genms at 1x", "lea (reach)"],
        ["| 20 MiB (5.00*) or more", "boehm at 3x", "genms at 2x", "lea (reach)"],
    ]


@pytest.mark.parametrize(
    "manager, oracle, expected",
    [
        ("mimalloc", "program", True),
        ("./libfoo.so", "program", True),
        ("libfoo.so.2", "program", True),
        ("boehm:grows=yes", "2x", True),
        ("tcmalloc", "reach", False),
        ("glibc:delay=1M", "program", False),
        ("/usr/lib/libfoo.so:delay=1M", "program", False),
        ("lea", "program", False),
        ("boehm:sizing=jikes", "2x", False),
    ],
)
def test_an_old_sweeps_names_tell_which_are_usable(tmp_path, manager, oracle, expected):
    sweep = load_sweep(write_sweep(tmp_path, on_one_trace((manager, oracle, 4, 1000)), ["a"]))
    assert is_usable(sweep, *sweep.series) == expected


@pytest.mark.parametrize(
    "allocators, malloc",
    [
        ([("lea", "reach"), ("lea", "program"), ("glibc", "program")], "glibc (program)"),
        ([("glibc", "reach"), ("lea", "reach"), ("lea", "program")], "lea (program)"),
        ([("lea:delay=1M", "program"), ("lea", "live"), ("lea", "reach")], "lea (reach)"),
    ],
)
def test_malloc_is_the_nearest_to_the_real_one(tmp_path, allocators, malloc):
    runs = on_one_trace(*((*allocator, 4, 1000) for allocator in allocators))
    assert f"this report is to {malloc}:" in opening(tmp_path, runs)


@pytest.mark.parametrize(
    "points, match",
    [
        # Halfway, on logarithmic scales, from twice the time to half of it.
        ([(4, 2000), (16, 500)], "8 MiB (2.00*) | ideal collector | 1x to 2x"),
        ([(4, 2000), (16, 1000)], "16 MiB (4.00*) | ideal collector |"),
        # A larger heap may have the smaller footprint.
        (
            [(4, 2000), (16, 1500), (12, 500)],
            "12 MiB (3.00*), but slower again above | ideal collector | 3x |",
        ),
        ([(4, 2000), (8, 1001)], "never, up to 8 MiB (2.00*) | ideal collector | -"),
        ([(8, 900), (16, 800)], "8 MiB (2.00*) or less | ideal collector | 1x |"),
        ([(None, None), (8, 900)], "8 MiB (2.00*) or less | ideal collector | 2x |"),
        ([(4, 2000), (16, 500), (20, 1100), (24, 500)], "8 MiB (2.00*), but slower again above |"),
        ([(None, None)], "no heap finished on every program"),
    ],
)
def test_a_match_is_interpolated_and_never_extrapolated(tmp_path, points, match):
    curve = [("genms", f"{index}x", *point) for index, point in enumerate(points, 1)]
    assert f"| genms | {match}" in opening(tmp_path, on_one_trace(GLIBC, *curve))


def test_collectors_alone_have_budgets_in_bytes_and_nothing_to_match(tmp_path):
    text = opening(tmp_path, on_one_trace(("genms", "1x", 4, 2000), ("immix", "1x", 5, 1000)))
    assert "There is no baseline" in text
    assert "| 5 MiB or more | immix at 1x: 1.00 s, 5 MiB |" in text
    assert "that matches" not in text


def test_programs_of_one_sort_share_a_mean_and_java_has_its_own(tmp_path):
    assert "Mean of" not in opening(tmp_path, RUNS, "ab")

    def all_java(description):
        description["traces"][0]["notes"]["source"] = "java"

    runs = [*RUNS, *((trace, "boehm", "", "2x", 4, 4, 9000, 9000) for trace in "ab")]
    text = opening(tmp_path, runs, "ab", change=all_java)
    assert "### Mean of 2 Java programs" in text
    assert "| genms | 17.0 MiB (6.00*) | ideal collector |" in text
    assert "Fastest adoptable" not in text


def test_a_trace_without_program_time_compares_the_managers_own(tmp_path):
    def imported(description):
        (trace,) = description["traces"]
        trace["notes"] = {"lacks": "pointers accesses", "partial": "cut short"}
        trace["lacks"] = {"instructions": "time is the manager's"}
        trace["peak_bytes"] |= {"live": None, "reach": None}
        trace["instructions"] = trace["held"]["live"] = None
        del trace["held"]["reach"]
        (site,) = trace["sites"]
        site |= {key: None for key in site if "drag" in key or "saving" in key}

    runs = on_one_trace(GLIBC, ("jemalloc", "program", 4, 700))
    text = opening(tmp_path, runs, version=2, change=imported)
    assert "lacks accesses and instructions, so it has no meaningful program time" in text
    assert "a: The trace is salvaged" in text
    # 300 cycles against 600: both runs spend 400 outside the manager.
    assert "Use jemalloc: 50% less time in malloc, a tie in heap." in text
    page = markdown(tmp_path)
    assert "| a | - | 00ff | - | 1,234 | 10 MiB | - | - | 3 MiB |" in page
    assert "| Site | Objects | Allocated | At the peak |" in page
    assert "| Lower-bound" not in page


def test_a_match_that_never_collects_draws_a_caution(tmp_path):
    assert "without ever collecting" not in opening(tmp_path, DECISION)
    runs = on_one_trace(GLIBC, ("genms", "3x", 8, 900))
    page = write_sweep(tmp_path, runs, ("a",))
    results = tmp_path / "results.csv"
    results.write_text(results.read_text().replace(",500,450,", ",500,0,"))
    assert "On a the run is so short that genms can match malloc without" in markdown(page)
