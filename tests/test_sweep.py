import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from random_traces import ALL_SIZES, as_text, random_trace

TABLES = ["results.csv", "paging.csv", "sweep.json"]
OPTIONS = ["--managers", "lea,semispace,genms", "--heaps", "0.5x,1x:2x:0.5,2M"]

# A block of 1 MiB and a pool of 4 MiB outside the heap, all used in turn three times.
POOLED = "new 1 1048576\nroot 0 1\n" + "store 1 0 1048576\ntouch 0 4194304\n" * 3


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("traces") / name for name in ("one.txt", '=two, "2".txt')]
    for seed, path in enumerate(paths):
        path.write_text(as_text(random_trace(seed, 8000, 100, ALL_SIZES)))
    return paths


def tables(folder):
    return [(folder / name).read_bytes() for name in TABLES]


def rows(path):
    return list(csv.DictReader(path.open(newline="")))


def test_each_row_is_what_run_gives(heapsim, traces, tmp_path):
    heapsim("sweep", *traces, "-o", tmp_path, *OPTIONS)
    results = rows(tmp_path / "results.csv")
    assert [row["trace"] for row in results] == ["one"] * 13 + ['\'=two, "2"'] * 13
    for row in results[:13]:
        command = ["run", traces[0], "--manager", row["manager"]]
        command += ["--heap", row["heap"]] if row["heap"] else ["--oracle", row["oracle"]]
        if row["heap"] == "0.5x":
            assert (row["status"], row["cycles"]) == ("heap-too-small", "")
            continue
        alone = heapsim.json(*command)
        alone |= {f"{level}_misses": count for level, count in alone.pop("misses").items()}
        for group in ("footprint", "time", "kernel"):
            alone |= {f"{part}_{group}": count for part, count in alone.pop(group).items()}
        del alone["seconds"], alone["pause_lengths"], alone["utilisation"], alone["memory"]
        assert row == {"trace": "one"} | {
            key: "" if value is None else str(value) for key, value in alone.items()
        }


def test_each_paging_row_is_what_run_gives_in_that_memory(heapsim, traces, tmp_path):
    heapsim("sweep", traces[0], "-o", tmp_path, "--managers", "genms", "--heaps", "3x")
    paging = rows(tmp_path / "paging.csv")
    assert int(paging[0]["page_faults"]) > int(paging[-1]["page_faults"]) == 0
    for row in paging:
        alone = heapsim.json(
            "run", traces[0], "--manager", "genms", "--heap", "3x", "--ram", row["ram_bytes"]
        )
        assert (alone["page_faults"], alone["cycles"]) == (
            int(row["page_faults"]),
            int(row["cycles"]),
        )


def test_paging_covers_the_process_unless_it_is_the_heap_alone(heapsim, tmp_path):
    trace = tmp_path / "pooled.txt"
    trace.write_text(POOLED)

    def curve(what):
        options = ["--managers=lea", "--oracles=reach", "--paging", what]
        assert "already done" not in heapsim("sweep", trace, "-o", tmp_path, *options).stderr
        assert json.loads((tmp_path / "sweep.json").read_text())["options"]["paging"] == what
        faults = {
            int(row["ram_bytes"]): int(row["page_faults"]) for row in rows(tmp_path / "paging.csv")
        }
        for ram, count in faults.items():
            command = ["run", trace, "--manager=lea", "--ram", ram, "--paging", what]
            assert heapsim.json(*command)["page_faults"] == count
        return faults

    process, heap = curve("process"), curve("heap")
    assert 2.5 * 2**20 <= min(process) < 3 << 20 < 5 << 20 < max(process) < 7 << 20
    assert process[min(process)] > 1024 and process[max(process)] == 0
    assert max(heap) < 2 << 20


@pytest.mark.parametrize("text, is_whole", [(POOLED, True), ("new 1 4096\nstore 1 0 8\n", False)])
def test_only_a_trace_with_more_than_the_heap_is_reported_as_a_process(
    heapsim, tmp_path, text, is_whole
):
    heapsim("sweep", "-", "-o", tmp_path, "--managers=lea", input=text)
    heapsim("report", tmp_path)
    page = (tmp_path / "report.md").read_text()
    assert ("of which 4 MiB (80%) is outside the heap" in page) == is_whole
    assert ("Footprint is the heap alone, and not the memory" in page) != is_whole


def test_the_same_bytes_at_any_j_resumed_or_side_by_side(heapsim, traces, tmp_path):
    def sweep(folder, jobs):
        return heapsim("sweep", *traces, "-o", tmp_path / folder, *OPTIONS, f"-j{jobs}").stderr

    sweep("one", 1)
    sweep("many", 5)
    expected = tables(tmp_path / "one")
    assert tables(tmp_path / "many") == expected

    lost, damaged, *_ = sorted((tmp_path / "many/points").iterdir())
    lost.unlink()
    damaged.write_text(damaged.read_text().replace('"heap_bytes": ', '"heap_bytes": 1'))
    assert "[24/26 points] already done" in sweep("many", 2)
    assert tables(tmp_path / "many") == expected

    command = [heapsim.path, "sweep", *traces, "-o", tmp_path / "shared", *OPTIONS]
    children = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [child.wait() for child in children] == [0, 0]
    assert tables(tmp_path / "shared") == expected


def test_a_changed_trace_or_machine_reuses_nothing(heapsim, traces, tmp_path):
    trace, machine = tmp_path / "trace.txt", tmp_path / "machine"

    def sweep():
        return heapsim(
            "sweep", trace, "-o", tmp_path / "out", *OPTIONS, "--machine", machine
        ).stderr

    shutil.copy(traces[0], trace)
    machine.write_text("base = g5\n")
    sweep()
    assert "[13/13 points] already done" in sweep()
    machine.write_text("base = g5\ncpi = 1.5\n")
    assert "already done" not in sweep()
    trace.write_text(trace.read_text() + "work 1\n")
    assert "already done" not in sweep()


def test_a_sweep_can_be_reported(heapsim, traces, tmp_path):
    heapsim("sweep", *traces, "-o", tmp_path, *OPTIONS)
    heapsim("report", tmp_path)
    assert (tmp_path / "time-footprint.png").read_bytes().startswith(b"\x89PNG")


def test_stored_version_1_results_open(heapsim, tmp_path):
    shutil.copytree(Path(__file__).parent / "data/sweep-version-1", tmp_path / "old")
    heapsim("report", tmp_path / "old")
    assert "genms" in (tmp_path / "old/report.md").read_text()


@pytest.mark.parametrize("heaps", ["1x:4x", "4x:1x:1", "1x:4M:1", "1x:4x:0", "1x,,2x", "1:1G:1"])
def test_a_bad_list_of_heaps_is_bad_usage(heapsim, traces, tmp_path, heaps):
    assert heapsim.error("sweep", traces[0], "-o", tmp_path, "--heaps", heaps, status=2)


def test_the_manifest_records_the_options(heapsim, traces, tmp_path):
    heapsim("sweep", traces[0], "-o", tmp_path, "--heaps", "3x", "--oracles", "live")
    manifest = json.loads((tmp_path / "sweep.json").read_text())
    managers = ",".join(row["manager"] for row in rows(tmp_path / "results.csv"))
    assert manifest["options"] == {
        "managers": managers,
        "heaps": "3x",
        "oracles": "live",
        "paging": "process",
    }
    assert manifest["skipped"] == []


@pytest.mark.parametrize(
    "options", [["-j0"], ["--paging=all"], ["--sbatch=-p x"], ["--slurm", "--array-size=0"]]
)
def test_options_that_make_no_sense_are_bad_usage(heapsim, traces, tmp_path, options):
    assert heapsim.error("sweep", traces[0], "-o", tmp_path, *options, status=2)


def test_what_cannot_run_is_skipped_if_a_default_and_refused_if_named(heapsim, tmp_path):
    trace, out = tmp_path / "blind.txt", tmp_path / "out"
    trace.write_text("note lacks pointers\nnew 1 8\nnew 2 8\nfree 1\n")
    for named in (["--managers", "lea,genms"], ["--oracles", "reach,program"]):
        assert "lacks pointers" in heapsim.error("sweep", trace, "-o", out, *named)
        assert not out.exists()
    heapsim("sweep", trace, "-o", out, "--managers", "lea")
    heapsim("sweep", trace, "-o", out, "--oracles", "program")

    errors = heapsim("sweep", trace, "-o", out).stderr
    results = rows(out / "results.csv")
    assert [(row["manager"], row["oracle"]) for row in results] == [
        ("lea", "program"),
        ("msexplicit", "program"),
    ]
    skipped = json.loads((out / "sweep.json").read_text())["skipped"]
    assert {"lea", "genms", "semispace"} < {entry["manager"] for entry in skipped}
    assert all(entry["trace"] == "blind" and entry["reason"] in errors for entry in skipped)
    assert errors.count("skipped for") == 3  # for two oracles, and for all the collectors


def test_a_missing_library_is_skipped_unless_it_is_named(heapsim, traces, tmp_path):
    absent = {"HEAPSIM_LIBRARIES": str(tmp_path)}
    named = [
        "study",
        "--machine=modern",
        "-o",
        tmp_path / "out",
        "--managers=jemalloc",
        "--",
        "sort",
        "/dev/null",
    ]
    assert "libjemalloc2" in heapsim.error(*named, env=absent)
    assert not (tmp_path / "out").exists()
    errors = heapsim(
        "study", "--machine=modern", traces[0], "-o", tmp_path, "--heaps=2x", env=absent
    ).stderr
    assert errors.count("libjemalloc2") == 1
    assert "jemalloc" not in {row["manager"] for row in rows(tmp_path / "results.csv")}


def test_traces_that_would_share_a_name_are_refused(heapsim, tmp_path):
    paths = [tmp_path / name for name in ("a\udcfe.txt", "a\udcff.txt")]  # neither is UTF-8
    for path in paths:
        path.write_text("new 1 8\n")
    assert "rename one" in heapsim.error("sweep", *paths, "-o", tmp_path / "out", status=2)
    assert "twice" in heapsim.error("sweep", paths[0], paths[0], "-o", tmp_path / "out", status=2)


def test_the_manifest_says_what_each_manager_is(heapsim, traces, tmp_path):
    names = "lea:delay=1024K,glibc,rc:bits=3,genms:sizing=jikes"
    heapsim(
        "sweep", traces[0], "-o", tmp_path, "--heaps=8M", "--oracles=reach", "--managers", names
    )
    manifest = json.loads((tmp_path / "sweep.json").read_text())
    assert manifest["format"] == 3
    keys = ["name", "kind", "family", "real", "aided", "delay_bytes", "undelayed"]
    assert [[each[key] for key in keys] for each in manifest["managers"]] == [
        ["lea:delay=1M", "allocator", "lea", False, True, 1 << 20, "lea"],
        ["glibc", "allocator", "glibc", True, False, 0, "glibc"],
        ["rc:bits=3", "collector", "rc", False, False, 0, "rc:bits=3"],
        ["genms:sizing=jikes", "collector", "genms", False, True, 0, "genms:sizing=jikes"],
    ]
