"""Kills, interruptions and full disks at each step that writes, and outputs that are inputs."""

import os
import resource
import shutil
import signal
import subprocess
from itertools import count

import pytest
from random_traces import ALL_SIZES, as_text, random_trace
from test_sweep import TABLES, tables

EARLIER = ["--managers", "genms", "--heaps", "4M"]
LATER = ["--managers", "genms", "--heaps", "2x", "-j1"]
FAULTS = ["signal=KILL", "signal=INT", "error=ENOSPC"]

# So that the calls that a test counts are all for its own files.
NO_CACHE = {"HEAPSIM_CACHE": "/dev/null/none"}


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(as_text(random_trace(1, 2000, 100, ALL_SIZES)))
    return path


def each_fault(heapsim, fault, calls, arguments, reset):
    """Runs the command with the fault at the first such system call, then at the second, and so
    on. Yields after each run that it stopped."""
    # LeakSanitizer cannot work under strace.
    variables = NO_CACHE | {"ASAN_OPTIONS": "detect_leaks=0"}
    for call in calls:
        for number in count(1):
            reset()
            strace = ["strace", "-o/dev/null", f"--inject={call}:{fault}:when={number}"]
            result = subprocess.run(
                [*strace, heapsim.path, *arguments],
                env=os.environ | variables,
                capture_output=True,
                text=True,
                timeout=120,
            )
            if result.returncode == 0:
                assert number > 1, f"no {call} was made"
                break
            if fault.startswith("error"):
                assert result.returncode == 1
                assert "No space left" in result.stderr.splitlines()[-1]
            yield call


def visible(folder):
    return {path.name for path in folder.iterdir() if not path.name.startswith(".")}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("command", ["import", "record"])
def test_a_trace_is_the_earlier_one_or_whole(heapsim, trace, tmp_path, command, fault):
    output = tmp_path / "out.hst"
    arguments = [
        command,
        "-o",
        output,
        *([trace] if command == "import" else ["sort", "/dev/null"]),
    ]
    calls = ["fsync", "linkat", "rename"] + ["write"] * (command == "import")
    for _ in each_fault(heapsim, fault, calls, arguments, lambda: output.write_text("earlier")):
        assert visible(tmp_path) == {trace.name, output.name}
        if output.read_bytes() != b"earlier":
            assert fault == "signal=INT"  # which arrives once the call is done
            heapsim("info", output)
        if fault.startswith("error"):
            assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_sweeps_tables_are_never_a_mixture_and_it_resumes(heapsim, trace, tmp_path, fault):
    out = tmp_path / "out"
    heapsim("sweep", trace, "-o", tmp_path / "earlier", *EARLIER)
    heapsim("sweep", trace, "-o", tmp_path / "later", *LATER)
    earlier, later = tables(tmp_path / "earlier"), tables(tmp_path / "later")

    def reset():
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(tmp_path / "earlier", out)

    arguments = ["sweep", trace, "-o", out, *LATER]
    for call in each_fault(heapsim, fault, ["fsync", "linkat", "rename"], arguments, reset):
        if (out / "sweep.json").exists():
            assert tables(out) in (earlier, later)
        else:
            assert call == "rename" and fault != "signal=INT"
        heapsim(*arguments)
        assert tables(out) == later


def test_a_sweep_killed_as_it_stores_a_point_resumes(heapsim, trace, tmp_path):
    options = [trace, "--managers", "lea,genms,rc", "-j1", "-o"]
    heapsim("sweep", *options, tmp_path / "whole")
    strace = ["strace", "-f", "-o/dev/null", "--inject=rename:signal=KILL:when=6"]
    killed = subprocess.run(
        [*strace, heapsim.path, "sweep", *options, tmp_path / "out"],
        env=os.environ | NO_CACHE,
    )
    assert killed.returncode == -signal.SIGKILL
    assert not visible(tmp_path / "out") & set(TABLES)
    resumed = heapsim("sweep", *options, tmp_path / "out").stderr
    assert "[3/29 points] already done" in resumed
    assert "minimum heaps" not in resumed
    assert tables(tmp_path / "out") == tables(tmp_path / "whole")


def test_a_limit_on_file_sizes_is_an_error(heapsim, trace, tmp_path):
    result = subprocess.run(
        [heapsim.path, "import", trace, "-o", tmp_path / "out.hst"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "out.hst: File too large" in result.stderr
    assert list(tmp_path.iterdir()) == [trace]


@pytest.fixture
def long_trace(heapsim, trace, tmp_path):
    """Long enough for its tape to be kept."""
    text = trace.read_text() + "new 0xfff 64\n" + "load 0xfff 0 8\n" * 200_000
    heapsim("import", "-", "-o", tmp_path / "long.hst", input=text)
    return tmp_path / "long.hst"


@pytest.mark.parametrize("call", ["write:when=1", "write:when=9", "fsync", "linkat"])
def test_a_full_cache_changes_no_result(heapsim, long_trace, tmp_path, call):
    command = ["run", long_trace, "--manager", "genms", "--heap", "8M"]
    result = subprocess.run(
        ["strace", "-o/dev/null", f"--inject={call}:error=ENOSPC", heapsim.path, *command],
        env=os.environ
        | {"HEAPSIM_CACHE": str(tmp_path / "cache"), "ASAN_OPTIONS": "detect_leaks=0"},
        capture_output=True,
        text=True,
    )
    assert result.stdout == heapsim(*command).stdout, result.stderr
    assert not list((tmp_path / "cache").iterdir())


def test_a_cache_that_cannot_be_made_changes_no_result(heapsim, long_trace):
    without = heapsim("info", long_trace, env={"HEAPSIM_CACHE": str(long_trace / "cache")})
    assert without.stdout == heapsim("info", long_trace).stdout


@pytest.mark.parametrize(
    "command",
    [
        "sweep trace.txt -o . --machine results.csv",
        "sweep results.csv -o .",
        "sweep - -o . < results.csv",
        "study trace.txt -o . --machine results.csv",
        "import - -o results.csv < results.csv",
        "record -o results.csv -- sort < results.csv",
        "record -o results.csv -- sort --files0-from=results.csv",
    ],
)
def test_an_output_that_is_an_input_is_refused(heapsim, trace, tmp_path, command):
    (tmp_path / "results.csv").write_text("base = g5\n")
    result = subprocess.run(
        ["sh", "-c", f'"$0" {command}', heapsim.path], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 2
    assert "both an input and the output" in result.stderr
    assert (tmp_path / "results.csv").read_text() == "base = g5\n"


def test_a_warning_to_a_closed_stream_lands_in_no_file(heapsim, tmp_path):
    (tmp_path / "t").write_text("note lacks instructions\nnew 1 8\n")
    command = '"$0" run t --manager genms --gc-log log.csv 2>&-'
    environment = {"HEAPSIM_CACHE": str(heapsim.cache)}
    subprocess.run(["sh", "-c", command, heapsim.path], cwd=tmp_path, env=environment, check=True)
    (header,) = (tmp_path / "log.csv").read_text().splitlines()
    assert header.startswith("clock,")
