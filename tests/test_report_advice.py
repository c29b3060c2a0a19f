"""The recommendation and answer.json, on sweeps whose numbers are chosen by hand."""

import csv
import json

import pytest
from test_report_process import section, write_format_3
from test_report_sweeps import MIB, SITE, edit, on_one_trace, write_csv, write_sweep

# isort: split
from report.advice import advise
from report.answer_file import render_answer
from report.comparison import compare_all
from report.loading import CAUSE_COLUMNS, load_sweep


def answer(folder):
    return json.loads(render_answer(compare_all(load_sweep(folder))))


def lines(folder):
    return advise(compare_all(load_sweep(folder)).summaries[0]).lines


def write_mallocs(folder, error=0.05, **mallocs):
    """glibc takes 100 MiB and a second. Each other malloc has its MiB and milliseconds."""
    mallocs = {"glibc": (100, 1000), "lea": (1, 500)} | mallocs
    runs = on_one_trace(*((name, "program", *figures) for name, figures in mallocs.items()))
    return write_format_3(folder, runs, outside=[0], error=error)


@pytest.mark.parametrize(
    "mallocs, recommended, summary",
    [
        ({"mimalloc": (94, 880)}, "mimalloc", "Use mimalloc: 12% faster, 6 MiB less memory."),
        ({"mimalloc": (98, 960)}, "glibc", "Keep glibc: no other malloc is better."),
        ({"jemalloc": (70, 1040)}, "jemalloc", "Use jemalloc: a tie in time, 30 MiB less memory."),
        ({"jemalloc": (70, 1060)}, "glibc", "Keep glibc: no other malloc is worth the change."),
        ({"tcmalloc": (116, 940)}, "tcmalloc", "Use tcmalloc: 6% faster, 16 MiB more memory."),
        ({"tcmalloc": (150, 900)}, "glibc", "Keep glibc: no other malloc is worth the change."),
        ({"tcmalloc": (150, 450)}, "tcmalloc", "Use tcmalloc: 2.2 times as fast, 50 MiB more"),
        # Of two that tie in time, the smaller; and of two that tie in both, the faster.
        ({"mimalloc": (100, 800), "jemalloc": (80, 820)}, "jemalloc", "Use jemalloc: 18% faster"),
        ({"mimalloc": (82, 800), "jemalloc": (80, 820)}, "mimalloc", "Use mimalloc: 20% faster"),
        ({}, None, "No recommendation: that takes a sweep of glibc and another real malloc"),
    ],
)
def test_a_difference_counts_only_beyond_the_error(tmp_path, mallocs, recommended, summary):
    found = answer(write_mallocs(tmp_path, **mallocs))
    assert found["recommended"] == recommended
    assert found["summary"].startswith(summary)
    assert (found["confirmed"], found["least_xmx_bytes"]) == (False, {})


def test_the_lines_have_the_command_the_trade_off_the_basis_and_the_fix(tmp_path):
    assert lines(write_mallocs(tmp_path, mimalloc=(104, 880), jemalloc=(60, 1200))) == [
        "Use mimalloc: 12% faster, a tie in memory.",
        "    LD_PRELOAD='/my libs/mimalloc.so' PROGRAM",
        "It takes 880 ms and 104 MiB, against 1.00 s and 100 MiB for glibc, today's malloc.",
        "For memory alone, jemalloc: 20% slower, 40 MiB less memory.",
        "Simulated on the g5 machine, not confirmed by real runs. A difference in time within the "
        "model's measured error, 5%, is a tie.",
        "Top fix in the program: free sooner, right after its last use, the memory from f "
        "(a.c:10). That lowers the peak of its data by 1 MiB.",
    ]


@pytest.mark.parametrize(
    "malloc, microseconds, is_gain",
    [("tcmalloc", 5600, True), ("tcmalloc", 5900, False), ("mimalloc", 9000, True)],
)
def test_a_gain_must_outlast_the_loading_of_the_malloc(tmp_path, malloc, microseconds, is_gain):
    write_mallocs(tmp_path, glibc=(100, 10_000), **{malloc: (100, microseconds)})
    edit(tmp_path / "sweep.json", '"clock_hz": 1000', '"clock_hz": 1000000')
    assert answer(tmp_path)["recommended"] == (malloc if is_gain else "glibc")
    assert ("too short to show a gain" in " ".join(lines(tmp_path))) != is_gain


def test_without_a_measured_error_it_says_so(tmp_path):
    text = " ".join(lines(write_mallocs(tmp_path, error=None, mimalloc=(100, 960))))
    assert "4% faster" in text
    assert "No error has been measured" in text
    assert answer(tmp_path)["time_error"] is None


@pytest.mark.parametrize("samples, error", [(0, None), (1, 0.05)])
def test_the_error_is_measured_only_for_a_trace_with_samples(tmp_path, samples, error):
    runs = on_one_trace(("glibc", "program", 9, 1000), ("mimalloc", "program", 9, 960))
    found = answer(write_format_3(tmp_path, runs, error=0.05, events_by_kind={"sample": samples}))
    assert (found["recommended"], found["time_error"]) == ("glibc", error)
    assert ("No error has been measured for a trace" in " ".join(lines(tmp_path))) == (not samples)


def add_time_stacks(folder, **stacks):
    """Cycles of issue, caches and the kernel. The last are all for new pages, at 2 cycles each."""
    edit(folder / "sweep.json", '"time_error"', '"first_touch_ns": 2e6, "time_error"')
    header, *rows = csv.reader((folder / "results.csv").read_text().splitlines())
    for row in rows:
        issue, caches, kernel = stacks.get(row[1], (500, 0, 0))
        row += [issue, 0, 0, 0, caches, 0, 0, kernel, kernel // 2]
    header += [*CAUSE_COLUMNS, "first_touches_kernel"]
    write_csv(folder / "results.csv", ",".join(header), rows)


@pytest.mark.parametrize(
    "stack, sentence",
    [
        ((610, 160, 100), "It spends 200 ms less on the kernel and 60.0 ms more on cache misses."),
        ((600, 99, 290), "goes mostly on issuing instructions (600 ms) and the kernel (300 ms)."),
    ],
)
def test_the_time_stack_and_the_kernels_work_are_in_seconds(tmp_path, stack, sentence):
    write_mallocs(tmp_path, mimalloc=(100, sum(stack)))
    add_time_stacks(tmp_path, glibc=(600, 100, 300), mimalloc=stack)
    assert sentence in " ".join(lines(tmp_path))
    tables = section(tmp_path, "Time by part")
    assert "| glibc (program) | 1,000.0 ms | 600.0 ms | 100.0 ms | 300.0 ms |" in tables
    assert "| glibc (program) | 300.0 ms (150) |" in tables


@pytest.mark.parametrize(
    "changes, withheld, fix",
    [
        (
            {"leaked_saving_bytes": 2 * MIB},
            {},
            "which leaks. That lowers the peak of its data by 2",
        ),
        ({"leaked_saving_bytes": 2 * MIB}, {"leaked_bytes": "Unknown."}, "sooner, right after"),
        ({"unread_bytes": 3 * MIB}, {}, "is written and never read"),
        ({"unread_bytes": MIB}, {}, "Of what is allocated there, 1 MiB is written and never"),
        ({"late_saving_bytes": 4096}, {}, "would lower the peak by at most 4 KiB"),
    ],
)
def test_the_top_fix_is_the_largest_saving_that_is_known(tmp_path, changes, withheld, fix):
    write_format_3(tmp_path, sites=[SITE | changes], withheld=withheld)
    assert fix in answer(tmp_path)["top_fix"]


def test_the_top_fix_names_the_callers_that_tell_two_sites_apart(tmp_path):
    other = SITE | {"site": "f (a.c:10) < h (c.c:1)", "late_saving_bytes": 0}
    write_format_3(tmp_path, sites=[other, SITE])
    assert "from f (a.c:10), called from g (b.c:20). " in answer(tmp_path)["top_fix"]


def test_only_a_manager_with_no_run_at_all_gets_a_caution(tmp_path):
    skipped = [{"trace": "a", "manager": name, "reason": "none"} for name in ("glibc", "boehm")]
    edit(
        write_mallocs(tmp_path) / "sweep.json", '"skipped": []', f'"skipped": {json.dumps(skipped)}'
    )
    (caution,) = answer(tmp_path)["cautions"]
    assert caution.startswith("The sweep skipped boehm;")


def real_result(manager, seconds, spread, oracle="program", heap=None, status="ok"):
    def figure(median, ratio, spread):
        ends = {"ratio_low": ratio - spread, "ratio_high": ratio + spread}
        return {"median": median, "ratio": ratio} | ends

    return {
        **{"label": manager, "manager": manager, "oracle": oracle, "heap": heap, "runs": 10},
        "status": status,
        "elapsed_seconds": figure(seconds, seconds / 2, spread),
        "resident_bytes": figure(90 * MIB, 1, 0),
    }


def write_confirmation(folder, *results, checksum="00ff"):
    (folder / "confirmed").mkdir(exist_ok=True)
    confirmation = {"baseline": results[0]["label"], "results": results, "cautions": []}
    (folder / f"confirmed/{checksum}.json").write_text(json.dumps(confirmation))


@pytest.mark.parametrize(
    "spread, summary", [(0.09, "Use jemalloc: 10% faster"), (0.11, "Keep glibc")]
)
def test_real_runs_overrule_the_model(tmp_path, spread, summary):
    write_mallocs(tmp_path, mimalloc=(94, 880), jemalloc=(100, 1200))
    results = [("glibc", 2, 0), ("mimalloc", 2.2, 0.01), ("jemalloc", 1.8, spread)]
    results = [real_result(*each) for each in results]
    write_confirmation(tmp_path, *results, checksum="11aa")
    assert answer(tmp_path)["recommended"] == "mimalloc"
    write_confirmation(tmp_path, *results)
    found = answer(tmp_path)
    assert found["summary"].startswith(summary)
    assert (found["confirmed"], found["today"]["seconds"]) == (True, 2)
    assert any(line.startswith("Confirmed by 10 real runs") for line in lines(tmp_path))


def write_java(folder, **changes):
    """serial's least heap is 7 MiB. A model that no VM has is faster than it."""

    def change(description):
        java = {"notes": {"source": "java"}, "least_xmx_bytes": {"serial": 8 * MIB}}
        description["traces"][0] |= java | changes

    times = {2: 900, 3: 520, 4: 500}
    runs = [("a", "serial", "", f"{n}x", 7 * n, 7 * n, time, time) for n, time in times.items()]
    runs.append(("a", "genms", "", "2x", 8, 8, 460, 460))
    return write_sweep(folder, runs, ["a"], version=2, change=change)


def test_java_gets_the_least_heap_that_is_nearly_as_fast_as_any(tmp_path):
    found = answer(write_java(tmp_path))
    assert found["summary"].startswith(
        "Use serial with a heap of 22 MiB: 13% of the time in pauses"
    )
    assert found["command"] == "java -XX:+UseSerialGC -Xms22m -Xmx22m ..."
    assert (found["xmx_bytes"], found["least_xmx_bytes"]) == (22 * MIB, {"serial": 8 * MIB})
    write_confirmation(tmp_path, real_result("serial", 2, 0, None, "3x", "heap-too-small"))
    assert answer(tmp_path)["xmx_bytes"] == 28 * MIB


def test_a_roughly_timed_collector_gets_its_least_heap_but_no_recommendation(tmp_path):
    def change(description):
        least = {"serial": 8 * MIB, "g1": 12 * MIB}
        description["traces"][0] |= {"notes": {"source": "java"}, "least_xmx_bytes": least}

    runs = [("a", name, "", "2x", 24, 24, n, n) for name, n in [("serial", 900), ("g1", 500)]]
    found = answer(write_sweep(tmp_path, runs, ["a"], version=2, change=change))
    assert (found["recommended"], found["least_xmx_bytes"]["g1"]) == ("serial", 12 * MIB)


@pytest.mark.parametrize("least, stated, remark", [(24, 28, "pauses"), (44, 44, "at least")])
def test_no_heap_is_recommended_below_what_a_real_run_needs(tmp_path, least, stated, remark):
    found = answer(write_java(tmp_path, least_xmx_bytes={"serial": least * MIB}))
    assert found["xmx_bytes"] == stated * MIB
    assert remark in found["summary"]


@pytest.mark.parametrize(
    "changes, reason",
    [
        ({"least_xmx_bytes": {}, "withheld": {"least_xmx_bytes": "It adapts."}}, "It adapts."),
        ({"least_xmx_bytes": None}, "record the program again"),
    ],
)
def test_a_heap_that_the_trace_cannot_tell_is_not_stated(tmp_path, changes, reason):
    found = answer(write_java(tmp_path, **changes))
    assert (found["xmx_bytes"], found["least_xmx_bytes"]) == (None, {"serial": None})
    assert found["command"] == "java -XX:+UseSerialGC ..."
    (caution,) = found["cautions"]
    assert "The figure for -Xmx is withheld" in caution
    assert reason in caution
