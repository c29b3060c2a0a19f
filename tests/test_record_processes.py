"""Recording commands as people start and stop them: trees of processes, servers and windows."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager

import pytest
from recordings import MB, Recording, build


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("programs"), "processes.c", "-fno-builtin")


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "a trace.hst"


@pytest.fixture
def record(heapsim, trace):
    def run(*command, options=(), **settings):
        result = heapsim("record", "-o", trace, *options, "--", *command, **settings)
        return Recording(heapsim, trace, result)

    return run


def sizes(recording):
    return [int(event[2]) for event in recording.of_kind("new")]


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@contextmanager
def started(heapsim, *arguments):
    """In a process group of its own, as a shell would start it."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = {**os.environ, "HEAPSIM_CACHE": str(heapsim.cache)}
    command = [heapsim.path, *arguments]
    with subprocess.Popen(command, text=True, process_group=0, env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("wrapper", [["env"], ["env", "-i"], ["sh", "-c", '"$0" "$@"; true']])
def test_the_process_that_allocates_most_is_kept(record, program, wrapper):
    recording = record(*wrapper, program, "allocates", 10 * MB)
    assert sizes(recording) == [10 * MB]
    assert recording.info["notes"]["program"] == "processes"


def test_the_others_are_named_and_can_be_kept(heapsim, record, program, tmp_path):
    script = write_script(
        tmp_path / "run", f"{program} allocates {MB}; {program} allocates {2 * MB}"
    )
    recording = record(script)
    assert sizes(recording) == [2 * MB]
    assert "is of processes, which allocated 2.0 MB" in recording.errors
    assert "--others DIR" in recording.errors
    assert any("one of" in sentence for sentence in recording.info["cautions"])

    assert record(script, options=["--process=run"]).info["notes"]["program"] == "run"
    record(script, options=["--others", tmp_path / "others"])
    (other,) = (tmp_path / "others").glob("processes*")
    assert heapsim.json("info", other)["allocated_bytes"] == MB
    missed = heapsim("record", "-o", tmp_path / "t", "--process=none", "--", script, status=1)
    assert "no process ran none" in missed.stderr


def test_a_forked_child_starts_from_the_heap_that_it_inherited(heapsim, record, program, trace):
    recording = record(program, "generations")
    outline = [event[0] + "".join(event[2:3]) for event in recording.of_kind("new", "fork", "free")]
    assert outline == ["new11", "fork", "new13", "fork", "free", "new100000"]
    assert recording.info["measured"]["allocated_bytes"] == 100000
    heapsim("run", trace, "--manager", "genms", "--check")


def test_a_program_that_allocates_and_then_execs_has_a_trace(record, program):
    assert sizes(record(program, "execs", MB, "/bin/true", "true")) == [MB]


def test_an_exec_that_fails_late_changes_nothing(record, program, tmp_path):
    (tmp_path / "folder").mkdir()
    assert sizes(record(program, "execs", MB, tmp_path / "folder", "folder")) == [MB, 19]


@pytest.mark.parametrize("name", ["-short", "a name longer than the path " * 10])
def test_exec_keeps_the_first_argument(record, program, name):
    assert record(program, "execs", 1, program, name, "prints_name").output == f"{name}\n"


def test_a_program_may_exec_itself(record, program):
    assert sizes(record(program, "execs", 1, "/proc/self/exe", "self", "allocates", MB)) == [MB]


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("processes.c", ["-static"], "linked statically"),
        ("processes.c", ["-static-pie"], "linked statically"),
        ("processes.c", ["-fsanitize=address"], "sanitizer"),
        ("own_interfaces.c", ["-l:libmimalloc.so.2"], "mi_heap_new"),
    ],
)
@pytest.mark.parametrize("wrapper", [[], ["env"]])
def test_what_cannot_be_recorded_does_not_run(
    heapsim, tmp_path, trace, source, flags, cause, wrapper
):
    command = [*wrapper, build(tmp_path, source, *flags), "prints_name"]
    result = heapsim("record", "-o", trace, "--", *command, status=1)
    assert (result.stdout, trace.exists()) == ("", False)
    assert cause in result.stderr


@pytest.mark.parametrize(("flags", "mode"), [(["-static"], 0o755), ([], 0o4755)])
def test_a_helper_that_cannot_be_recorded_runs_with_a_caution(record, tmp_path, flags, mode):
    helper = build(tmp_path, "processes.c", *flags)
    helper.chmod(mode)
    recording = record("sh", "-c", f"{helper} prints_name; true")
    assert recording.output == f"{helper}\n"
    assert "processes is not recorded" in recording.errors
    assert (
        "The command also ran processes, which could not be recorded." in recording.info["cautions"]
    )


@pytest.mark.parametrize(
    ("name", "library"),
    [
        ("jemalloc", "libjemalloc.so.2"),
        ("tcmalloc", "libtcmalloc_minimal.so.4"),
        ("mimalloc", "libmimalloc.so.2"),
    ],
)
def test_a_program_linked_with_another_malloc(record, tmp_path, name, library):
    recording = record(build(tmp_path, "own_interfaces.c", f"-D{name}", f"-l:{library}"))
    assert recording.info["notes"]["allocator"] == name
    assert recording.birth(1003)[0] == "realloc"
    assert recording.on(1003, "free") and recording.birth(1005)
    assert ["align", "512"] in [event[2:] for event in recording.of_kind("class")]

    recording = record(build(tmp_path, "operators.cpp"), env={"LD_PRELOAD": library})
    assert recording.on(97, "free") and recording.on(384, "free")
    assert recording.birth(97)[3] == "main"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_server_gets_one_signal_and_its_trace_is_kept(heapsim, program, trace, number, send):
    with started(heapsim, "record", "-o", trace, "--", program, "serves") as process:
        assert process.stdout.readline() == "ready\n"
        send(process.pid, number)
        assert (process.stdout.read(), process.wait()) == ("1\n", 0)
    assert heapsim.json("info", trace)["notes"]["stopped"] == "yes"


def test_a_server_is_stopped_though_its_wrapper_dies_first(heapsim, program, trace):
    with started(
        heapsim, "record", "-o", trace, "--", "sh", "-c", f"{program} serves; true"
    ) as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert (process.stdout.read(), process.wait()) == ("1\n", 128 + signal.SIGTERM)
    assert heapsim.json("info", trace)["notes"]["program"] == "processes"


@pytest.mark.parametrize("window", [[], ["--stop=USR1"]])
def test_a_daemon_is_followed_until_ctrl_c(heapsim, program, trace, window):
    with started(heapsim, "record", "-o", trace, *window, "--", program, "daemonises") as process:
        assert process.stdout.readline() == "ready\n"
        assert any("left processes running" in line for line in process.stderr)
        if window:
            process.send_signal(signal.SIGUSR1)
            assert any("is written" in line for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("1\n", 0)
    assert heapsim.json("info", trace)["measured"]["allocated_bytes"] >= 100000


def test_a_study_goes_on_when_its_program_dies_of_ctrl_c(heapsim, program, tmp_path):
    options = ["-o", tmp_path, "--managers=glibc", "--oracles=program"]
    with started(
        heapsim, "study", "--machine=modern", *options, "--", program, "three_phases"
    ) as process:
        assert process.stdout.readline() == "before\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.read().splitlines()[-1] == f"{tmp_path}/report.html"
        assert process.wait() == 0
    assert "stopped by a signal" in (tmp_path / "report.md").read_text()


def test_a_failed_program_replaces_no_trace(heapsim, record, program, trace):
    record(program, "allocates", MB)
    recording = record("sort", "--no-such-option", status=2)
    assert sizes(recording) == [MB]
    assert "a trace-failed.hst" in recording.errors
    assert heapsim.json("info", trace.with_name("a trace-failed.hst"))["notes"]["exit_status"] == 2


def test_a_killed_program_leaves_a_partial_trace(record, program):
    info = record(program, "is_killed", status=128 + signal.SIGKILL).info
    assert info["partial"] and "leaked_bytes" in info["withheld"]
    assert info["objects"] > 100000


def test_a_window_starts_from_the_heap_as_it_is(heapsim, program, trace):
    def go_on(number, announcement, prompt):
        process.send_signal(number)
        assert announcement in process.stderr.readline()
        process.stdin.write("\n")
        process.stdin.flush()
        assert process.stdout.readline() == prompt

    window = ["--start=SIGUSR1", "--stop=usr2"]
    with started(heapsim, "record", "-o", trace, *window, "--", program, "three_phases") as process:
        assert f"kill -USR1 {process.pid}" in process.stderr.readline()
        assert process.stdout.readline() == "before\n"
        go_on(signal.SIGUSR1, "measuring until", "inside\n")
        go_on(signal.SIGUSR2, "has stopped", "after\n")
        assert "is written" in process.stderr.readline()
        recording = Recording(heapsim, trace, subprocess.CompletedProcess([], 0))
        assert (process.communicate("\n")[0], process.returncode) == ("", 0)
    outline = [
        event[0] + "".join(event[2:3]) for event in recording.of_kind("new", "begin", "free")
    ]
    assert outline == ["new31", f"new{40 * MB}", "begin", "new35"]
    assert heapsim.json("oracle", trace)["program"]["leaked_bytes"] == 0
    result = heapsim.json("run", trace, "--manager=glibc", "--oracle=program")
    assert 10 * MB < result["footprint_bytes"] < 11 * MB
    assert 20 * MB < result["unmanaged_bytes"] < 23 * MB


def test_a_window_may_be_timed(heapsim, program, trace):
    with started(
        heapsim, "record", "-o", trace, "--start=5ms", "--stop=1h", "--", program, "serves"
    ) as process:
        assert process.stdout.readline() == "ready\n"
        assert [process.stderr.readline() for _ in range(2)] == [
            "heapsim: not measuring for 0.005 s\n",
            "heapsim: measuring for 3600 s\n",
        ]
        process.terminate()
        assert process.wait() == 0
    assert heapsim.json("info", trace)["notes"]["window"] == "yes"
    early = heapsim("record", "-o", trace, "--start=1h", "--", program, "allocates", 1, status=1)
    assert "did not run while the window was open" in early.stderr
    assert "SIGUSR1" in heapsim.error("record", "-o", trace, "--stop=soon", "--", "true", status=2)


def test_waits_exits_and_calls_of_the_library(record, program):
    recording = record(program, "calls_library")
    assert recording.of_kind("mallopt", "exit", "trim") == [
        ["mallopt", "-1", "-1"],
        ["exit"],
        ["trim", "4096"],
    ]
    assert sum(int(event[1]) for event in recording.of_kind("wait")) >= 250_000_000


def test_a_failed_realloc_sets_errno_and_keeps_the_block(record, program):
    assert not record(program, "fails_to_resize").of_kind("realloc", "free")


@pytest.mark.parametrize(
    ("limit", "soft", "arguments", "output"),
    [
        (resource.RLIMIT_NOFILE, 100, ["raises_file_limit"], "1000\n1001\n"),
        (resource.RLIMIT_STACK, resource.RLIM_INFINITY, ["recurses", "1200000"], "720000600001\n"),
    ],
)
def test_limits_are_the_programs_own(heapsim, program, trace, limit, soft, arguments, output):
    def set_limit():
        resource.setrlimit(limit, (soft, resource.getrlimit(limit)[1]))

    command = [heapsim.path, "record", "-o", trace, "--", program, *arguments]
    result = subprocess.run(command, input="", capture_output=True, text=True, preexec_fn=set_limit)
    assert (result.returncode, result.stdout) == (0, output)


def test_what_would_overturn_a_figure_withholds_it(heapsim, record, program, trace):
    info = record(program, "locks_memory", env={"MALLOC_ARENA_MAX": "31337"}).info
    assert "mlockall" in info["withheld"]["resident_bytes"]
    assert "MALLOC_ARENA_MAX" in str(info["cautions"]) and "31337" not in str(info)
    assert heapsim.json("run", trace, "--manager=lea")["resident_bytes"] is None
    assert set(record(program, "maps_far").info["withheld"]) == {"resident_bytes", "leaked_bytes"}
