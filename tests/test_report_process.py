"""Format 3 in the report: managers' kinds, the whole process, today's malloc, and cautions."""

import csv
import html
import re

import pytest
from test_report import markdown, page_of, panels
from test_report_sweeps import (
    KEY_COLUMNS,
    MIB,
    assert_refused,
    edit,
    on_one_trace,
    write_csv,
    write_sweep,
)

# isort: split
from report.webpage import render_webpage

# In the heap alone jemalloc has half of glibc's memory; with 12 MiB outside it, four fifths.
MALLOCS = on_one_trace(
    ("glibc", "program", 8, 1000),
    ("jemalloc", "program", 4, 800),
    ("jemalloc", "live", 1, 500),
    ("lea", "reach", 2, 900),
)
REAL = ("glibc", "jemalloc", "mimalloc", "tcmalloc")
BOTH = [*MALLOCS, *(("b", *run[1:]) for run in MALLOCS)]


def write_format_3(folder, runs=MALLOCS, outside=(12,), real=REAL, error=None, **first):
    """`outside` has each native trace's MiB outside the heap, and `first` the first's keys."""
    names = "ab"[: len(outside)]

    def change(description):
        description["machine"]["time_error"] = error
        for trace in description["traces"]:
            trace["notes"] = {"source": "native", "allocator": "glibc"}
            trace |= {"covers_process": True, "events_by_kind": {"sample": 9}}
        description["traces"][0]["notes"] |= first.pop("notes", {})
        description["traces"][0] |= first
        description["managers"] = [
            {"name": name, "kind": "collector" if heap else "allocator", "family": name}
            | {"real": name in real, "aided": False, "delay_bytes": 0, "undelayed": name}
            | {"environment": [f"LD_PRELOAD=/my libs/{name}.so"] * (name in real)}
            for name, heap in {run[1]: run[3] for run in runs}.items()
        ]

    write_sweep(folder, runs, names, version=3, change=change)
    header, *rows = csv.reader((folder / "results.csv").read_text().splitlines())
    for row in rows:
        extra, heap = outside[names.index(row[0])], int(row[header.index("footprint_bytes")])
        row += ["", ""] if extra is None else [heap + extra * MIB, extra * MIB]
    write_csv(folder / "results.csv", ",".join([*header, "resident_bytes,unmanaged_bytes"]), rows)
    points = [[*row[:4], cycles, MIB, row[-2]] for row in rows for cycles in (0, 400)]
    write_csv(folder / "memory.csv", f"{KEY_COLUMNS},cycles,footprint_bytes,resident_bytes", points)
    return folder


def section(folder, title="The answer"):
    return markdown(folder).split(f"\n## {title}\n")[1].split("\n## ")[0]


def test_native_programs_are_compared_by_the_whole_process(tmp_path):
    text = markdown(write_format_3(tmp_path))
    assert "Use jemalloc: 20% faster, 4 MiB less memory." in text
    assert "peaks at 20 MiB, of which 12 MiB (60%) is outside the heap" in text
    assert "| glibc (program), today | 20 MiB | 8 MiB | 12 MiB |" in text
    assert "| jemalloc (program) | 16 MiB | 4 MiB | 12 MiB |" in text
    assert "cannot help" not in text
    (axes,) = panels(tmp_path, "answer-native")
    assert [line.get_xdata()[0] for line in axes.lines[:4]] == pytest.approx([1, 0.8, 0.65, 0.7])
    assert "| jemalloc (program) | 800 ms | 0.800* | 16 MiB | 0.800* | 4 MiB | 0.500* |" in text


def test_what_stays_resident_is_beside_the_peak(tmp_path):
    edit(write_format_3(tmp_path) / "memory.csv", f"400,{MIB},{20 * MIB}", f"400,{MIB},{13 * MIB}")
    assert "| glibc (program) | 20 MiB | 13 MiB |" in section(tmp_path, "Memory over time")


@pytest.mark.parametrize("outside, is_said", [(71, False), (72, True)])
def test_a_malloc_cannot_help_when_nearly_all_is_outside_the_heap(tmp_path, outside, is_said):
    assert ("cannot help" in section(write_format_3(tmp_path, outside=[outside]))) == is_said


def test_malloc_is_the_one_that_the_program_ran_with(tmp_path):
    text = markdown(write_format_3(tmp_path, notes={"allocator": "jemalloc"}))
    assert "this report is to jemalloc (program)" in text
    assert "That is today's malloc" in text
    assert "Keep jemalloc" in text
    assert "peaks at 16 MiB, of which 12 MiB (75%)" in text


@pytest.mark.parametrize("note, name", [("tcmalloc", "tcmalloc"), ("own", "a malloc of its own")])
def test_a_stand_in_for_todays_malloc_draws_a_caution(tmp_path, note, name):
    text = section(write_format_3(tmp_path, notes={"allocator": note}))
    assert "No recommendation" in text
    assert f"For a, today's malloc is {name}. The report's ratios are to glibc (program)" in text


def test_programs_with_different_mallocs_are_each_advised_against_their_own(tmp_path):
    write_format_3(tmp_path, BOTH, (12, 12), notes={"allocator": "jemalloc"})
    verdicts = re.findall(r"^\*\*(.*?):", section(tmp_path), re.M)
    assert verdicts == ["No recommendation", "Keep jemalloc", "Use jemalloc"]


def test_a_withheld_figure_gives_way_to_its_reason(tmp_path):
    reasons = {"resident_bytes": "It shares memory.", "leaked_bytes": "It hides pointers."}
    text = section(write_format_3(tmp_path, withheld=reasons))
    assert "resident memory is withheld. It shares memory." in text
    assert "20% faster, 4 MiB less heap." in text
    assert "20 MiB" not in markdown(tmp_path)
    sites = section(tmp_path, "Allocation sites")
    assert "leaked memory is withheld. It hides pointers." in sites
    assert "| Site | Mean idle | Late | Unused | Saving, late | Saving, unused |" in sites


def test_a_mean_never_mixes_heaps_with_processes(tmp_path):
    write_format_3(tmp_path, BOTH, (12, None))
    assert re.findall(r"4 MiB less (\w+)", section(tmp_path)) == ["heap", "memory", "heap"]


def test_memory_over_time_is_the_process_where_that_is_known_and_else_the_heap(tmp_path):
    whole, heap = panels(write_format_3(tmp_path, BOTH, (12, None)), "memory")
    assert whole.lines[0].get_xydata().tolist() == [[0, 20], [0.4, 20]]
    assert heap.lines[0].get_xydata().tolist() == [[0, 1], [0.4, 1]]


def test_every_caution_is_beside_its_answers_as_text(tmp_path):
    write_format_3(tmp_path, BOTH, (12, 12), cautions=["It has a <b> pool.", "It forked.\x1b"])
    _, mean, first, second = section(tmp_path).split("### ")
    for text in (mean, first):
        assert r"> **Caution.** a: It has a \<b\> pool." in text
        assert r"> **Caution.** a: It forked.\\x1b" in text
    assert "Caution" not in second
    page = render_webpage(page_of(tmp_path))
    assert page.count(f"</strong> {html.escape('a: It has a <b> pool.')}</p>") == 2


def test_a_kind_comes_from_the_manifest_and_never_from_the_name(tmp_path):
    library = "jemalloc:MALLOC_CONF=a:1,delay=2:sizing=<3>"
    runs = on_one_trace(
        ("glibc", "program", 8, 1000), (library, "program", 4, 800), ("x.so", "program", 1, 500)
    )
    text = section(write_format_3(tmp_path, runs, real=("glibc", library)))
    assert r"Use jemalloc:MALLOC\_CONF=a:1,delay=2:sizing=\<3\>: 20% faster" in text


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("sweep.json", '"name": "lea"', '"name": "tea"', ":5: sweep.json has no allocator 'lea'"),
        ("sweep.json", '"kind": "allocator"', '"kind": "collector"', "has no allocator 'glibc'"),
        ("sweep.json", '"kind": "allocator"', '"kind": "pool"', "managers[0].kind is 'pool'"),
        ("sweep.json", '"cautions": []', '"cautions": [1]', "cautions[0] is not text"),
        ("memory.csv", ",,0,", ",,401,", "memory.csv:3: cycles is less than"),
        ("results.csv", f",{20 * MIB},", f",{9 * MIB},", ":2: resident_bytes is less than"),
    ],
)
def test_damage_to_format_3_is_refused_with_its_place(tmp_path, file, old, new, message):
    assert_refused(write_format_3(tmp_path, cautions=[]) / file, old, new, message)
