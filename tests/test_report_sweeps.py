"""Small sweeps with numbers chosen by hand, and how the report reads them, whole or damaged."""

import csv
import json
import re
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))

from report.loading import load_sweep
from report.records import InputError

MIB = 1 << 20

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
DETAIL_COLUMNS = (
    "pauses,median_pause_cycles,p90_pause_cycles,p99_pause_cycles,max_pause_cycles,"
    "missed_deadlines,live_footprint,floating_footprint,metadata_footprint,reserve_footprint,"
    "internal_footprint,block_internal_footprint,external_footprint"
)
KEY_COLUMNS = "trace,manager,oracle,heap"
SITE = {
    "site": "f (a.c:10) < g (b.c:20)",
    "objects": 1200,
    "allocated_bytes": 3 * MIB,
    "peak_bytes": {"live": 512, "reach": 1536, "program": 2 * MIB},
    "drag": 4.0 * MIB * MIB,
    "late_drag": 2 * MIB * MIB,
    "leaked_drag": 1.5 * MIB * MIB,
    "unused_drag": MIB * MIB // 2,
    "late_saving_bytes": MIB,
    "leaked_saving_bytes": 2048,
    "unused_saving_bytes": 0,
}


def describe_trace(name, native):
    peak = MIB if native else 2 * MIB
    return {
        "name": name,
        "checksum": "00ff",
        "objects": 1234,
        "allocated_bytes": 10 * MIB,
        "instructions": 300,
        "measured": {"allocated_bytes": 8 * MIB},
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


def detail_cells(manager, heap, footprint):
    """A collector pauses four times. The parts are 1/2, 1/4, 1/8, 1/16, 1/32, 0 and 1/32."""
    if footprint is None:
        return [""] * 13
    pauses = [4, 3, 30, 30, 31, 7 * (manager == "metronome")] if heap else [0] * 6
    return [*pauses, *(footprint * MIB * share // 32 for share in (16, 8, 4, 2, 1, 0, 1))]


def write_sweep(folder, runs=RUNS, names=("a", "b"), version=1, change=lambda description: None):
    """The first trace is native and the second Java, until `change` edits the description."""
    guarded = {
        key: "'" * (name[0] in "=+-@'\t\r") + name for key, name in zip("ab", names, strict=False)
    }
    description = {
        "format": version,
        "version": "0.1.0",
        "machine": {"name": "g5", "clock_hz": 1000, "l1": {"bytes": 32768, "ways": 2}},
        "traces": [describe_trace(name, native=name == names[0]) for name in names],
    }
    if version > 1:
        description |= {"options": {"heaps": "1x:2x:1,10x"}, "skipped": []}
        description["traces"][0]["sites"] = [dict(SITE)]
    change(description)
    (folder / "sweep.json").write_text(json.dumps(description))
    results, paging, pauses, utilisation = [], [], [], []
    for trace, manager, oracle, heap, heap_size, footprint, cycles, paged in runs:
        key = [guarded[trace], manager, oracle, heap]
        details = detail_cells(manager, heap, footprint) if version > 1 else []
        results.append(key + result_cells(heap, heap_size, footprint, cycles) + details)
        if cycles:
            paging += [[*key, 64 * MIB, 0, cycles], [*key, 4 * MIB, 1, paged]]
        if cycles and heap:
            pauses += [[*key, 4, 3], [*key, 32, 1]]
            utilisation += [[*key, 10, 0], [*key, 32, 0.03125], [*key, 64, 0.5]]
    columns = RESULT_COLUMNS if version == 1 else f"{RESULT_COLUMNS},{DETAIL_COLUMNS}"
    write_csv(folder / "results.csv", columns, results)
    write_csv(folder / "paging.csv", f"{KEY_COLUMNS},ram_bytes,page_faults,cycles", paging)
    if version > 1:
        write_csv(folder / "pauses.csv", f"{KEY_COLUMNS},up_to_cycles,pauses", pauses)
        write_csv(
            folder / "utilisation.csv", f"{KEY_COLUMNS},window_cycles,utilisation", utilisation
        )
    return folder


def all_native(description):
    for trace in description["traces"]:
        trace["notes"]["source"] = "native"


def on_one_trace(*runs):
    """From (manager, oracle or heap, footprint MiB, cycles)."""
    return [
        ("a", manager, "", how, 32 * int(how[:-1]), footprint, cycles, cycles)
        if how.endswith("x")
        else ("a", manager, how, "", 0, footprint, cycles, cycles)
        for manager, how, footprint, cycles in runs
    ]


@pytest.fixture
def folder(tmp_path):
    return write_sweep(tmp_path)


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


def assert_refused(path, old, new, message):
    edit(path, old, new)
    with pytest.raises(InputError, match=re.escape(message)):
        load_sweep(path.parent)


def test_a_byte_order_mark_and_empty_rows_change_nothing(folder):
    sweep = load_sweep(folder)
    edit(folder / "results.csv", "trace", "\ufefftrace")
    edit(folder / "paging.csv", "\r\n", "\n\n,,,,,,\n")
    assert load_sweep(folder) == sweep


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("sweep.json", '"format": 1', '"format": 4', "format is 4, and this heapsim reads format"),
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
    assert_refused(folder / file, old, new, message)


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("sweep.json", '"skipped": []', '"skipped": [{}]', "skipped[0] has no 'trace'"),
        ("sweep.json", '"late_drag": ', '"late_drag": -', "sites[0].late_drag is not a number"),
        ("results.csv", ",0,65536", ",1,65536", "results.csv:2: the parts of the footprint do"),
        ("results.csv", ",30,31,", ",32,31,", "results.csv:5: the median, p90, p99 and max"),
        ("pauses.csv", ",4,3", ",4,2", "genms at 10x on 'a' do not add up to the 4 pauses"),
        ("pauses.csv", ",32,1", ",4,1", "pauses.csv:3: a second row for genms at 10x"),
        ("pauses.csv", "genms,,10x", "lea,live,", "pauses.csv:2: results.csv has no pauses"),
        ("utilisation.csv", "0.5", "1.5", "utilisation.csv:4: utilisation is '1.5', not a"),
        ("utilisation.csv", "0.5", "nan", "utilisation.csv:4: utilisation is 'nan', not a"),
        ("utilisation.csv", ",10,", ",0,", "utilisation.csv:2: window_cycles is 0"),
    ],
)
def test_damage_to_format_2_is_refused_with_its_place(tmp_path, file, old, new, message):
    assert_refused(write_sweep(tmp_path, version=2) / file, old, new, message)


def test_bad_input_is_one_line_and_no_report(heapsim, folder):
    (folder / "paging.csv").unlink()
    missing = f"heapsim: {folder / 'paging.csv'}: No such file or directory"
    assert heapsim.error("report", folder) == missing
    (folder / "results.csv").write_text("")
    empty = f"heapsim: {folder / 'results.csv'}: no row for the trace 'a'"
    assert heapsim.error("report", folder) == empty
    assert not list(folder.glob("report.*"))
