"""Real runs beside the predictions. No test depends on how long a run takes."""

import json
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from recordings import MB, PROGRAMS, build

NATIVE = "note source native\nnote program {}\ntouch 0 4096\nnew 1 100\nstore 1 0 8\nfree 1\n"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("confirm"), "confirmed.c", "-fno-builtin")


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(NATIVE.format("confirmed"))
    return path


@pytest.fixture
def confirm(heapsim, trace, tmp_path):
    """Returns the result; with a status, the complaint."""

    def confirm(*command, options=(), managers="glibc", runs=1, **settings):
        words = ["confirm", trace, "--json", "--managers", managers, "--runs", runs, *options]
        result = heapsim(*words, "--", *command, cwd=tmp_path, **settings)
        return result.stderr.splitlines()[-1] if "status" in settings else json.loads(result.stdout)

    return confirm


def logged(folder):
    return [line.split("|") for line in (folder / "log").read_text().splitlines()]


def test_real_figures_stand_beside_the_predictions(heapsim, program, trace, confirm):
    heapsim("record", "-o", trace, "--", program, "hold", 30)
    glibc, tcmalloc = confirm(program, "hold", 30, managers="glibc,tcmalloc", runs=6)["results"]
    for result in glibc, tcmalloc:
        options = ("--manager", result["manager"], "--oracle", "program", "--machine", "host")
        run = heapsim.json("run", trace, *options)
        assert result["cpu_seconds"]["predicted"] == pytest.approx(run["cycles"] / run["clock_hz"])
        assert result["resident_bytes"]["predicted"] == run["resident_bytes"]
        assert 30 * MB < result["resident_bytes"]["median"] < 45 * MB
    assert tcmalloc["resident_bytes"]["within_noise"] is False
    assert tcmalloc["resident_bytes"]["predicted_ratio"] == pytest.approx(
        tcmalloc["resident_bytes"]["predicted"] / glibc["resident_bytes"]["predicted"]
    )


@pytest.mark.parametrize(("runs", "rank"), [(5, None), (6, 1), (9, 2), (20, 6)])
def test_the_noise_is_judged_by_the_sign_test(program, confirm, runs, rank):
    """The ranks are those of the published tables, for 95%."""
    first, second = confirm(program, "hold", managers="glibc,glibc:arenas=1", runs=runs)["results"]
    figure = second["elapsed_seconds"]
    values = figure["values"]
    ratios = sorted(a / b for a, b in zip(values, first["elapsed_seconds"]["values"], strict=True))
    assert [figure[key] for key in ("least", "median", "most", "ratio")] == pytest.approx(
        [min(values), statistics.median(values), max(values), statistics.median(ratios)]
    )
    if rank:
        bounds = [ratios[rank - 1], ratios[-rank]]
        assert [figure["ratio_low"], figure["ratio_high"]] == pytest.approx(bounds)
    assert figure["within_noise"] == (bounds[0] <= 1 <= bounds[1] if rank else None)


def test_the_size_is_not_heapsims_own(program, trace, confirm):
    trace.write_text(trace.read_text() + "".join(f"new {n} 64\n" for n in range(2, 50_000)))
    assert confirm(program, "hold")["results"][0]["resident_bytes"]["most"] < 2.5 * MB


def test_runs_take_turns_with_only_their_own_settings(program, confirm, tmp_path):
    shell = {"MALLOC_CONF": "tcache:false", "GLIBC_TUNABLES": "glibc.malloc.mxfast=0:other=1"}
    confirm(program, "tell", managers="glibc:arenas=3,jemalloc:decay=7", runs=2, env=shell)
    glibc = (False, "", "other=1:glibc.malloc.arena_max=3")
    jemalloc = (True, "dirty_decay_ms:7", "other=1")
    runs = [("jemalloc" in run[0], run[1], run[2]) for run in logged(tmp_path)]
    assert runs == [glibc, jemalloc, glibc, jemalloc, jemalloc, glibc]


def test_a_file_is_read_again_and_a_pipe_refused(heapsim, program, trace, confirm, tmp_path):
    (tmp_path / "input").write_text("words")
    command = ["confirm", trace, "--managers=glibc", "--runs=2", "--", program, "tell"]
    with open(tmp_path / "input") as file:
        table = heapsim(*command, stdin=file, cwd=tmp_path).stdout
    assert [run[3] for run in logged(tmp_path)] == ["words"] * 3
    assert "Peak resident" in table
    assert "may be noise" in table
    assert "told" not in table
    assert "is a pipe" in confirm(program, "tell", input="words", status=2)


def test_a_failing_run_is_an_error_unless_it_was_recorded_so(program, trace, confirm):
    line = confirm(program, "give_up", 7, status=1)
    assert line.endswith(f"under glibc, {program} exited with status 7: no luck")
    assert "Segmentation" in confirm("sh", "-c", "kill -SEGV $$", status=1)
    trace.write_text("note exit_status 7\n" + trace.read_text())
    assert confirm(program, "give_up", 7)["results"][0]["status"] == "ok"


def test_other_programs_are_pointed_out(program, confirm):
    assert confirm("env", program, "hold")["cautions"] == []
    assert "not seen to run" in confirm("true")["cautions"][0]
    tree = confirm("sh", "-c", f"(sleep 0.05; {program} hold 20) &")
    assert "several processes" in tree["cautions"][0]
    assert tree["results"][0]["resident_bytes"]["median"] > 20 * MB


def test_a_preload_that_does_not_take_is_an_error(program, confirm, tmp_path):
    static = build(tmp_path, "confirmed.c", "-static")
    for command in [static], ["env", static], ["env", "-i", program]:
        assert "confirmed ran without glibc" in confirm(*command, "hold", status=1)
    own = build(tmp_path, "confirmed.c", PROGRAMS / "toy_malloc.c", "-fno-builtin")
    assert f"gets its malloc from {own}" in confirm(own, "hold", managers="jemalloc", status=1)


def test_glibc_wins_over_a_linked_malloc_and_its_new(trace, confirm, tmp_path):
    linked = build(tmp_path, "operators.cpp", "-Wl,--no-as-needed", "-l:libjemalloc.so.2")
    trace.write_text(NATIVE.format("operators"))
    confirm("sh", "-c", f"LD_DEBUG=bindings {linked} 2>bindings")
    bound = [line for line in (tmp_path / "bindings").read_text().splitlines() if "`_Zna" in line]
    (binding,) = (line for line in bound if f"binding file {linked}" in line)
    assert "libstdc++" in binding


def test_a_library_may_have_a_space_in_its_path(program, confirm, tmp_path):
    (tmp_path / "a folder").mkdir()
    library = build(tmp_path / "a folder", "toy_malloc.c", "-shared", "-fPIC", "-fno-builtin")
    assert confirm(program, "hold", managers=library)["results"][0]["runs"] == 1


def test_withheld_predictions_stay_withheld(program, trace, confirm):
    trace.write_text("note locks_memory 1\nnote window 1\n" + trace.read_text())
    result = confirm(program, "hold")
    assert set(result["withheld"]) == {"resident_bytes", "seconds"}
    for figure in map(result["results"][0].get, ("resident_bytes", "cpu_seconds")):
        assert figure["median"] > 0
        assert figure["predicted"] is figure["predicted_ratio"] is None


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_leaves_no_process(heapsim, trace, tmp_path, number):
    """The fourth run hangs, in a process that has left the session and ignores the signal."""
    hang = "trap '' INT TERM; setsid sleep 100 & echo $! >new; mv new sleeper; wait"
    script = f"echo >>count; [ $(wc -l <count) -lt 4 ] || {{ {hang}; }}"
    process = subprocess.Popen(
        [heapsim.path, "confirm", trace, "--managers=glibc", "--json", "--", "sh", "-c", script],
        cwd=tmp_path,
        env={**os.environ, "HEAPSIM_CACHE": str(heapsim.cache)},
        stdout=subprocess.PIPE,
    )
    wait_until((tmp_path / "sleeper").exists)
    sleeper = Path("/proc", (tmp_path / "sleeper").read_text().strip())
    process.send_signal(number)
    output, _ = process.communicate(timeout=60)
    assert process.returncode == -number
    wait_until(lambda: not sleeper.exists())
    if number == signal.SIGINT:
        assert json.loads(output)["interrupted"]
        assert json.loads(output)["results"][0]["runs"] == 2


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--managers=lea"], "cannot really run"),
        (["--managers=boehm"], "cannot really run"),
        (["--managers=serial"], "cannot really run"),
        (["--managers=glibc:delay=1M"], "only a replay"),
        (["--heaps=2x"], "native program"),
        (["--runs=0"], "from 1 to"),
        (["--poison"], "add --oracle"),
    ],
)
def test_bad_usage(heapsim, trace, options, complaint):
    assert complaint in heapsim.error("confirm", trace, *options, "--", "true", status=2)


def test_the_command_comes_from_the_user(heapsim, trace):
    assert "needs the command" in heapsim.error("confirm", trace, status=2)
    assert "no such program" in heapsim.error("confirm", trace, "--", "no-such-program")


def test_the_vm_runs_at_each_heap(heapsim, trace, confirm, tmp_path):
    subprocess.run(["javac", "-d", tmp_path, PROGRAMS / "Hoard.java"], check=True)
    kept = "".join(f"new {n} 65536\nroot {n} {n}\n" for n in range(1, 16 * 12))
    trace.write_text("note source java\nnote program java\n" + kept)
    command = "java -Xmx1g -XX:+UseG1GC -Xlog:gc:file=own.log -cp . Hoard 12; true"
    result = confirm("sh", "-c", command, managers="serial", options=["--heaps=8M,19M,20M"])
    small, large = result["results"]
    assert small["status"] == small["predicted_status"] == "heap-too-small"
    assert small["cpu_seconds"]["median"] is None
    assert result["baseline"] == large["label"] == "serial -Xmx20M"
    pauses = [line for line in (tmp_path / "own.log").read_text().splitlines() if "Pause" in line]
    assert large["pauses"]["median"] == len(pauses) > 0
    assert large["full_collections"]["median"] == sum("Full" in line for line in pauses)
    milliseconds = sum(float(line.split()[-1].removesuffix("ms")) for line in pauses)
    assert large["collection_seconds"]["median"] == pytest.approx(milliseconds / 1000)
    assert large["resident_bytes"]["predicted"] is None
    assert "no Java VM" in confirm("true", managers="serial", options=["--heaps=20M"], status=1)
    assert "cannot really run" in confirm("java", status=2)
