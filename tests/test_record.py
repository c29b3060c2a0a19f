"""What the recorder sees of native programs, and how they behave under it."""

import os
import re
import signal
import subprocess

import pytest
from recordings import PROGRAMS, Recording, build


def place_of(comment):
    lines = (PROGRAMS / "scenarios.c").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if comment in line)
    return f"(scenarios.c:{number})"


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    return build(tmp_path_factory.mktemp("programs"), "scenarios.c")


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "a trace.hst"


@pytest.fixture
def record(heapsim, scenarios, trace):
    def run(*arguments, program=scenarios, **options):
        result = heapsim("record", "-o", trace, "--", program, *arguments, **options)
        return Recording(heapsim, trace, result)

    return run


def test_every_event_of_a_small_program(record):
    recording = record("basics")
    assert recording.outline() == [
        *("new 1 41", "new 2 43", "store 2 3 1", "link 1 8 2 5", "root 0 1", "load 2 3 1"),
        *("link 1 16 2", "store 1 16 8", "forget 1 8", "free 2", "root 0 0", "free 1"),
    ]
    assert recording.info["notes"]["forgotten_pointers"] == 2
    assert recording.errors == ""


def test_sites_are_call_stacks(record):
    recording = record("basics")
    sites = [" ".join(recording.birth(size)[3:]) for size in (41, 43)]
    callers = [place_of(f"wrapper({size})") for size in (41, 43)]
    for site, caller in zip(sites, callers, strict=True):
        assert site.startswith(f"wrapper {place_of('return malloc')} < basics {caller} < main (")


@pytest.mark.parametrize("compiler", ["cc", "clang-22"])
def test_inlined_calls_are_frames_in_dwarf_5(record, tmp_path, compiler):
    flags = ("-std=c23", "-gdwarf-5", "-O2", "-fno-builtin")
    program = build(tmp_path, "scenarios.c", *flags, compiler=compiler)
    recording = record("basics", program=program)
    site = " ".join(recording.birth(41)[3:])
    assert site.startswith(
        f"wrapper {place_of('return malloc')} < basics {place_of('wrapper(41)')}"
    )
    assert recording.errors == ""


def test_the_allocators_instructions_are_left_out(record):
    work = []  # after each allocation
    for event in record("churn").of_kind("new", "work"):
        if event[0] == "new":
            work.append(0)
        elif work:
            work[-1] += int(event[1])
    # The loop is eight instructions, and each of its two calls passes through one more.
    assert max(work[2:-1]) == min(work[2:-1]) <= 10


def test_the_malloc_family(record):
    recording = record("family")
    sizes = [int(event[2]) for event in recording.of_kind("new")]
    assert sizes == [51, 53, 55, 57, 59, 1, 61]
    classes = [" ".join(event[2:]) for event in recording.of_kind("class")]
    assert classes == ["zeroed", "align 256", "align 1048576", "align 4096"]
    assert recording.on(61, "free")


def test_new_and_delete(record, tmp_path):
    recording = record(program=build(tmp_path, "operators.cpp"))
    for size in 97, 384:
        assert recording.birth(size)[3] == "main"
        assert recording.on(size, "free")
    assert ["class", "1", "align", "128"] in recording.events


def test_each_copied_pointer_is_one_link(record):
    recording = record("copies")
    for size, pointers in (800009, 100001), (65, 8):
        offsets = sorted(int(event[2]) for event in recording.on(size, "link"))
        assert set(offsets) == set(range(0, 8 * pointers, 8))
        assert len(offsets) <= pointers * 1.001  # a long copy writes its ends twice


def test_realloc_carries_pointers_and_forgets_stale_ones(record):
    assert record("growth").outline() == [
        *("new 1 67", "new 2 69", "link 1 0 2", "link 1 8 1", "forget 1 8", "realloc 3 71 1"),
        *("load 3 0 8", "forget 3 0", "free 2"),
    ]


def test_string_routines_stay_inside_their_block(record):
    recording = record("strings")
    strings = {event[1] for event in recording.of_kind("new") if event[2] == "5"}
    assert {event[1] for event in recording.of_kind("load")} == strings
    assert recording.errors == ""


def test_thread_local_and_mapped_roots(record):
    assert record("other_roots").outline() == [
        *("new 1 73", "root 0 1", "new 2 75", "root 1 2", "new 3 77", "root 1 0", "new 4 79")
    ]


def test_a_huge_block_costs_only_what_is_touched(heapsim, scenarios, trace):
    process = subprocess.Popen([heapsim.path, "record", "-o", trace, "--", scenarios, "huge"])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    # In KB. It counts this process too, which the child was forked from.
    assert usage.ru_maxrss < 1 << 20
    assert heapsim.json("info", trace)["allocated_bytes"] == 9 << 30


def test_standard_streams_and_system_calls(record):
    recording = record("echo", 7, input="twelve bytes", status=7)
    assert recording.output == "twelve bytes"
    assert recording.outline() == ["new 1 81", "store 1 0 12", "load 1 0 12"]
    notes = recording.info["notes"]
    assert (notes["source"], notes["program"], notes["exit_status"]) == ("native", "scenarios", 7)


@pytest.mark.parametrize("flags", [[], ["-s"]], ids=["plain", "stripped"])
def test_a_trace_holds_nothing_private(record, tmp_path, flags):
    folder = tmp_path / "secret folder"
    folder.mkdir()
    program = build(folder, "scenarios.c", *flags)
    private = {"input": "secret input", "env": {"secret_name": "secret value"}, "cwd": folder}
    recording = record("echo", 0, "secret argument", program=program, **private)
    assert recording.output == "secret input"  # so it has been in the heap
    assert not re.search("secret|/", str(recording.events))


def test_an_inlined_frame_names_no_absolute_folder(record, tmp_path):
    """Debug information may hold a file's whole path as its name, with no folder apart."""
    assembly = build(tmp_path, "scenarios.c", "-S", "-O2", "-fno-builtin").read_text()
    source = tmp_path / "whole_paths.s"
    source.write_text(re.sub(r'(\.file [1-9]\d*) "/', r'\1 "" "/', assembly))
    recording = record("basics", program=build(tmp_path, source))
    assert recording.birth(41)[3:6] == ["wrapper", place_of("return malloc"), "<"]


def test_a_lambdas_name_holds_no_folder(record, tmp_path):
    program = build(tmp_path, "lambda.cpp", "-O2", "-gline-tables-only", compiler="clang++-22")
    assert "apply<(lambda at lambda.cpp:" in " ".join(record(program=program).birth(77))


def test_unseen_memory_is_reported(record):
    notes = record("basics").info["notes"]
    assert notes["accesses_seen"] == 5
    for key in "accesses_unseen", "unseen_static_bytes", "unseen_stack_bytes":
        assert 1000 < notes[key] < 1_000_000


def test_each_thread_has_its_own_number(record):
    thread, allocators = "0", []
    for event in record("threads").of_kind("thread", "new"):
        if event[0] == "thread":
            thread = event[1]
        elif event[2] == "83":
            allocators.append(thread)
    assert len(set(allocators) - {"0"}) == len(allocators) == 600


def test_a_failed_exec_changes_nothing(record):
    assert record("failed_exec").birth(89)


def test_the_program_may_close_every_descriptor(record):
    assert record("closes").info["objects"] == 100000


def test_a_crash_leaves_a_sound_trace(record, tmp_path):
    recording = record("crash", status=128 + signal.SIGSEGV, cwd=tmp_path)
    assert recording.birth(91)
    assert "a signal ended the program" in recording.errors


@pytest.mark.parametrize(
    "scenario",
    [
        *("aborts", "overflows_stack", "breaks_pipe", "thread_exits", "child_outlives"),
        *("jumps_from_fault", "reports_fault", "handles_sent_fault", "overwrites_descriptors"),
    ],
)
def test_a_program_ends_as_it_does_unrecorded(heapsim, scenarios, trace, tmp_path, scenario):
    plain = subprocess.run([scenarios, scenario], capture_output=True, text=True, cwd=tmp_path)
    status = plain.returncode if plain.returncode >= 0 else 128 - plain.returncode
    result = heapsim("record", "-o", trace, "--", scenarios, scenario, status=status, cwd=tmp_path)
    assert result.stdout == plain.stdout
    heapsim("run", trace, "--manager", "genms", "--check")


def test_a_program_resumes_after_a_fault_that_it_handles(record):
    recording = record("resumes_after_fault")
    assert recording.output == "700\n"
    target = recording.birth(117)[1]
    assert [event[2:] for event in recording.on(8192, "link")] == [["0", target]] * 100


def test_a_load_is_recorded_though_its_value_is_discarded(record):
    loads = record("discards_loads").on(121, "load")
    assert [event[2:] for event in loads] == [["0", "4"], ["8", "4"], ["16", "4"]]


def test_too_many_threads_are_an_error(heapsim, scenarios, trace):
    line = heapsim.error("record", "-o", trace, "--", scenarios, "too_many_threads")
    assert "more than 2047 threads" in line
    assert not trace.exists()


def record_after(prepare, heapsim, trace, *command):
    """Calls `prepare` in heapsim's process before it starts."""
    words = [heapsim.path, "record", "-o", trace, "--", *command]
    return subprocess.run(words, input=b"", capture_output=True, preexec_fn=prepare, timeout=120)


@pytest.mark.parametrize("closed", [[0], [1], [2], [0, 1, 2]], ids=str)
def test_closed_streams_stay_closed(heapsim, scenarios, trace, closed):
    def close():
        for stream in closed:
            os.close(stream)

    result = record_after(close, heapsim, trace, scenarios, "lists_streams")
    assert result.returncode == 7 - sum(1 << stream for stream in closed)
    assert heapsim.json("info", trace)["objects"] == 100001


def test_a_warning_that_nobody_reads_does_not_end_the_program(heapsim, scenarios, trace):
    def break_stderr():
        reader, writer = os.pipe()
        os.close(reader)
        os.dup2(writer, 2)

    assert record_after(break_stderr, heapsim, trace, scenarios, "lists_streams").returncode == 7
    assert heapsim.json("info", trace)["objects"] == 100001


@pytest.mark.parametrize(
    "ignored",
    [[], [signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGTERM, signal.SIGCHLD]],
    ids=["none", "several"],
)
def test_ignored_signals_are_inherited(heapsim, scenarios, trace, ignored):
    def ignore():
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)

    result = record_after(ignore, heapsim, trace, scenarios, "lists_ignored_signals")
    assert (result.returncode, list(map(int, result.stdout.split()))) == (0, ignored)


@pytest.mark.parametrize(
    ("scenario", "error", "comment", "status"),
    [
        ("use_after_free", "use after free", "the use", 0),
        ("freed_buffer", "use after free in a system call", "the write", 0),
        ("double_free", "double free", "the second free", 0),
        ("freed_realloc", "double free", "the realloc", 0),
        ("wild_free", "invalid free", "the wild free", 128 + signal.SIGABRT),
    ],
)
def test_memory_errors_are_reported_with_their_place(
    record, tmp_path, scenario, error, comment, status
):
    recording = record(scenario, status=status, cwd=tmp_path)
    place = place_of(f"/* {comment} */")
    assert recording.errors.startswith(f"heapsim: {error} at {scenario} {place}")
    assert recording.info["notes"]["memory_errors"] == 1


@pytest.mark.parametrize(
    ("victim", "number", "status", "output"),
    [
        ("heapsim", signal.SIGKILL, -signal.SIGKILL, b""),
        ("program", signal.SIGKILL, 128 + signal.SIGKILL, b""),
    ],
)
def test_a_kill_spares_the_earlier_trace(heapsim, scenarios, trace, victim, number, status, output):
    trace.write_text("earlier")
    command = [heapsim.path, "record", "-o", trace, "--", scenarios, "waits"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        program = int(process.stdout.readline())
        os.kill(process.pid if victim == "heapsim" else program, number)
        assert process.stdout.read() == output  # it ends only when the program has gone too
    assert process.returncode == status
    assert (list(trace.parent.iterdir()) == [trace]) == (victim == "heapsim")
    assert trace.read_text() == "earlier"


def test_a_full_disk_is_an_error(heapsim, scenarios):
    assert "No space left" in heapsim.error("record", "-o", "/dev/full", "--", scenarios, "churn")


def test_bad_usage(heapsim, scenarios, trace):
    assert "no such program" in heapsim.error("record", "-o", trace, "--", "no-such-program")
    assert "-o FILE" in heapsim.error("record", "--", scenarios, status=2)
    assert "--warmup" in heapsim.error("record", "-o", trace, "--warmup=1", "--", "true", status=2)
    assert "both an input" in heapsim.error("record", "-o", scenarios, "--", scenarios, status=2)


@pytest.mark.parametrize("scenario", ["copies", "growth", "threads"])
def test_counts_equal_dhats(record, scenarios, scenario):
    dhat = ["valgrind", "--tool=dhat", "--dhat-out-file=/dev/null", "--max-threads=700"]
    report = subprocess.run([*dhat, scenarios, scenario], capture_output=True, text=True).stderr
    info = record(scenario).info
    assert f"{info['allocated_bytes']:,} bytes in {info['objects']:,} blocks" in report
