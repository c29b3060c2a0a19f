import json
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from random_traces import ALL_SIZES, as_text, random_trace
from test_report_sweeps import load_sweep
from test_sweep import rows

PRESET = "--machine=modern"  # the default takes seconds to measure
QUICK = ["--managers", "lea,genms", "--heaps", "2x", PRESET]
SORT = ["--", "sort", "/dev/null"]


def managers_in(folder):
    """Those that ran, and those that were skipped."""
    skipped = json.loads((folder / "sweep.json").read_text())["skipped"]
    return {row["manager"] for row in rows(folder / "results.csv") + skipped}


def test_a_native_program_gets_a_report_and_each_study_a_folder(heapsim, tmp_path):
    result = heapsim(
        "study", "--heaps=2x", "--oracles=program", "--", "sort", "-r", input="a\nb\n", cwd=tmp_path
    )
    *output, report = result.stdout.splitlines()
    folder = tmp_path / "sort-study"
    assert output[:2] == ["b", "a"]
    early = result.stderr.partition("Predicted for the real mallocs")[2].splitlines()[1:5]
    assert [line.split()[0] for line in early] == ["glibc", "jemalloc", "mimalloc", "tcmalloc"]
    answer = json.loads((folder / "answer.json").read_text())
    assert output[2] == answer["summary"]
    assert answer["recommended"] in ("glibc", "jemalloc", "mimalloc", "tcmalloc")
    for name in ("report.md", "report.html"):
        assert answer["summary"] in (folder / name).read_text()
    sweep = load_sweep(folder)
    assert sweep.measured_error == answer["time_error"] > 0
    for run in sweep.traces[0].runs.values():  # so the report knows of each of the kernel's tasks
        kernel = sum(run.kernel_counts[task] * each for task, each in sweep.kernel_seconds.items())
        assert kernel * sweep.clock_hz == pytest.approx(run.cycles_by_cause[-1], abs=2)
    assert (tmp_path / report).parent == folder
    assert "genimmix" in (tmp_path / report).read_text()
    assert managers_in(folder) >= {"lea", "genms", "genimmix", "marksweep"}
    assert {row["machine"] for row in rows(folder / "results.csv")} == {"host"}

    earlier = (folder / "sort.hst").read_bytes()
    assert "another study" in heapsim.error("study", PRESET, "-o", folder, *SORT, status=2)
    heapsim("study", "--", "sort", "-c", input="b\na\n", status=1, cwd=tmp_path)
    assert (tmp_path / "sort-study-2/sort.hst").exists()
    assert (folder / "sort.hst").read_bytes() == earlier


def test_a_real_malloc_gets_only_the_programs_frees_and_boehms_points_are_its_runs(
    heapsim, tmp_path
):
    heapsim(
        "study", "--managers=glibc,lea,boehm", "--heaps=1x,4x,8x", PRESET, "-o", tmp_path, *SORT
    )
    found = rows(tmp_path / "results.csv")
    assert [row["oracle"] for row in found if row["manager"] == "glibc"] == ["program"]
    assert sum(row["manager"] == "lea" for row in found) == 3
    for row in (row for row in found if row["manager"] == "boehm"):
        alone = heapsim.json(
            "run", tmp_path / "sort.hst", "--manager=boehm", PRESET, "--heap", row["heap"]
        )
        assert (alone["heap_bytes"], alone["cycles"]) == (
            int(row["heap_bytes"]),
            int(row["cycles"]),
        )


def test_real_runs_confirm_a_study_of_the_same_trace(heapsim, tmp_path):
    mallocs = ["--managers=glibc,mimalloc", PRESET, "-o", tmp_path]
    heapsim("study", *mallocs, "--oracles=program", *SORT)
    assert not json.loads((tmp_path / "answer.json").read_text())["confirmed"]
    confirm = ["confirm", tmp_path / "sort.hst", *mallocs]
    assert "at least 6 runs" in heapsim.error(*confirm, "--runs=5", *SORT, status=2)
    assert "holds no study" in heapsim.error(*confirm[:-1], tmp_path / "points", *SORT, status=2)
    assert "Confirmed by 6 real runs" in heapsim(*confirm, "--runs=6", *SORT).stdout
    answer = tmp_path / "answer.json"
    assert json.loads(answer.read_text())["confirmed"]
    answer.write_text(answer.read_text().replace("true", "false"))
    assert "answer.json has changed since" in heapsim.error("report", tmp_path, status=2)


def test_a_java_program_gets_javas_managers(heapsim, tmp_path):
    source = ROOT / "tests/programs/Chain.java"
    subprocess.run(["javac", "--release", "17", "-d", tmp_path, source], check=True)
    java = ["java", "-cp", tmp_path, "Chain", 0]
    result = heapsim("study", "--warmup=1", "--heaps=2x", PRESET, "--", *java, cwd=tmp_path)
    assert result.stdout.splitlines()[:2] == ["1", "2"]
    assert managers_in(tmp_path / "Chain-study") >= {"semispace", "rcimmix", "lea"}
    assert heapsim.json("info", tmp_path / "Chain-study/Chain.hst")["notes"]["warmup"] == 1


def test_a_failing_program_stops_the_study_and_its_trace_can_go_on(heapsim, tmp_path):
    folder = tmp_path / "my study"
    stopped = heapsim("study", *QUICK, "-o", folder, "--", "sort", "-c", input="b\na\n", status=1)
    advice = stopped.stderr.splitlines()[-1]
    assert "sort ended with status 1" in advice
    assert [path.name for path in folder.iterdir()] == ["sort.hst"]
    assert advice.endswith(f"heapsim study -o '{folder}' '{folder}/sort.hst'")
    report = heapsim("study", "-o", folder, folder / "sort.hst", *QUICK).stdout
    assert Path(report.splitlines()[-1]).exists()
    assert managers_in(folder) == {"lea", "genms"}


def test_a_study_of_a_trace_is_its_sweep(heapsim, tmp_path):
    (tmp_path / "random.txt").write_text(as_text(random_trace(1, 4000, 100, ALL_SIZES)))
    heapsim("study", "random.txt", *QUICK, cwd=tmp_path)
    heapsim("sweep", "random.txt", "-o", "swept", *QUICK, cwd=tmp_path)
    assert rows(tmp_path / "random-study/results.csv") == rows(tmp_path / "swept/results.csv")


def test_a_folder_is_taken_while_a_study_records_there(heapsim, tmp_path):
    command = [heapsim.path, "study", PRESET, "-o", tmp_path, "--", "sort"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as first:
        assert first.stderr.readline().startswith(b"[recording]")
        assert "another study" in heapsim.error("study", PRESET, "-o", tmp_path, *SORT, status=2)
        first.kill()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "variables", "status", "cause"),
    [
        (SORT, {"HEAPSIM_PYTHON": "/bin/false"}, 1, "python3-matplotlib"),
        (SORT, {"HEAPSIM_VEGA": "none"}, 1, "libjs-vega"),
        (["--managers=none", *SORT], {}, 2, "unknown manager"),
        (["--heaps=much", *SORT], {}, 2, "not a heap size"),
        (["--machine=none", *SORT], {}, 2, "unknown machine"),
        (["--warmup=1", *SORT], {}, 2, "--warmup"),
        (["--", "./none"], {}, 1, "no such program"),
        (["sort"], {}, 1, "a program goes after --"),
        (["a.hst", *SORT], {}, 2, "one trace, or a program"),
        (["--"], {}, 2, "one trace, or a program"),
    ],
)
def test_mistakes_are_refused_before_any_work(
    heapsim, tmp_path, arguments, variables, status, cause
):
    assert cause in heapsim.error(
        "study", PRESET, *arguments, status=status, env=variables, cwd=tmp_path
    )
    assert not list(tmp_path.iterdir())
