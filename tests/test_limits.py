"""Input past a limit is refused before it costs memory, and a lack of memory is a plain error."""

import json
import os
import re
import resource
import subprocess
import sys

import pytest
from random_traces import as_text, shuffling_trace

MB, GB = 2**20, 2**30
LITTLE_MEMORY = 100 * MB  # with room for AddressSanitizer's own
FORMATS = ["text", "garcosim", "et1", "et3", "rep", "mtrace", "heaptrack"]
SMALL_TRACE = "".join(f"new {n} 48\nroot {n % 100} {n}\n" for n in range(1, 2000))
TRACE_COMMANDS = [
    "info t",
    "oracle t",
    "oracle t --sites",
    "run t --manager lea",
    "run t --manager genms",
    "sweep t -o sweep --managers lea,marksweep --heaps 2x",
]

# A child's peak starts at its parent's size, so pytest is too large a parent.
MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], timeout=60)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


def launch(folder, command, **options):
    environment = {**os.environ, "HEAPSIM_CACHE": str(folder / "cache")}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120, **options
    )


@pytest.fixture
def cheaply(heapsim, tmp_path):
    """Runs a command in little memory. Gives its output, or its one line of error."""

    def run(command, status=0, **options):
        measured = [sys.executable, "-S", "-c", MEASURE, heapsim.path, *command.split()]
        result = launch(tmp_path, measured, **options)
        assert result.returncode == status, result.stderr
        *messages, peak_kilobytes = result.stderr.splitlines()
        assert int(peak_kilobytes) * 1024 < LITTLE_MEMORY
        assert not status or len(messages) == 1
        return messages[0] if status else result.stdout

    return run


@pytest.fixture
def capped(heapsim, tmp_path):
    if b"__asan_init" in heapsim.path.read_bytes():
        pytest.skip("AddressSanitizer reserves terabytes")

    def run(command, option, cap):
        kind = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}[option]
        return launch(
            tmp_path,
            [heapsim.path, *command.split()],
            preexec_fn=lambda: resource.setrlimit(kind, (cap, cap)),
        )

    return run


@pytest.mark.parametrize(
    "command",
    [
        *(f"import - -o t.hst --format {name}" for name in FORMATS),
        "info -",
        "cache - --l1 32K,8,64",
        "run t --manager lea --machine /dev/stdin",
    ],
)
def test_an_endless_line_is_refused(cheaply, command):
    with (
        open("/dev/zero") as zeroes,
        subprocess.Popen(["tr", "\\0", "1"], stdin=zeroes, stdout=subprocess.PIPE) as endless,
    ):
        message = cheaply(command, status=1, stdin=endless.stdout)
    assert f"line 1: is longer than the limit of {MB} bytes" in message


@pytest.mark.parametrize("packer", ["gzip", "zstd"])
def test_a_packed_line_of_a_gigabyte_is_refused(cheaply, tmp_path, packer):
    packed = subprocess.run([packer], input=b"x" * MB, capture_output=True, check=True).stdout
    (tmp_path / "t").write_bytes(packed * 1024)
    assert "t: line 1: is longer than the limit" in cheaply("info t", status=1)


@pytest.mark.parametrize(
    ("text_of", "most", "cause"),
    [
        (lambda n: f"new 1 {n}", 64 * GB, "limit of 64 GB"),
        (lambda n: f"a 0 {n}", 64 * GB, "limit of 64 GB"),
        (lambda n: f"a T1 O1 S{n}", 64 * GB, "limit of 64 GB"),
        (lambda n: f"+ 0xa0 {n:#x}", 64 * GB, "limit of 64 GB"),
        (lambda n: f"E 1 0 1\nN a {n:x} LNode; 2d 0 1", 64 * GB, "limit of 64 GB"),
        (lambda n: f"E 5 9\nN 7 {n} 2 5 0 9", 64 * GB, "limit of 64 GB"),
        (lambda n: f"v 10400 3\n+ {n:x} 0 a0", 64 * GB, "limit of 64 GB"),
        (lambda n: "new 1 8 #".ljust(n, "x"), MB, "longer than the limit"),
        (lambda n: "new 1 8 " + "x" * n, 2**18, "name exceeds the limit"),
        (
            lambda n: "new 1 8\nclass 1 pointers " + " ".join(map(str, range(0, 8 * n, 8))),
            65_532,
            "class exceeds the limit",
        ),
    ],
    ids=["text", "rep", "garcosim", "mtrace", "et1", "et3", "heaptrack", "line", "site", "class"],
)
def test_a_limit_is_reached_but_not_passed(cheaply, text_of, most, cause):
    assert json.loads(cheaply("info - --json", input=text_of(most) + "\n"))["objects"] == 1
    text = text_of(most + 1) + "\n"
    message = cheaply("info -", status=1, input=text)
    assert f"line {len(text.splitlines())}: " in message
    assert cause in message


@pytest.mark.parametrize(
    "text",
    [
        f"0\n{2**42}\n{2**43}\n1\na {2**42 - 1} 16\n",
        f"a T{2**31} O{2**63} S16\n",
        f"v 10400 3\ns {2**50:x} main\n+ 10 0 {2**63:x}\n",
        f"thread {2**63}\nclass {2**63}\nas {2**63}\nnew {2**63} 16\nroot {2**63} {2**63}\n",
    ],
    ids=["rep", "garcosim", "heaptrack", "text"],
)
def test_huge_ids_and_claimed_counts_cost_nothing(cheaply, text):
    assert json.loads(cheaply("info - --json", input=text))["allocated_bytes"] == 16


@pytest.mark.parametrize(
    "declaration", ["", "class 1 zeroed array 0\nas 1\n"], ids=["data", "array"]
)
@pytest.mark.parametrize("command", TRACE_COMMANDS)
def test_a_huge_object_that_is_barely_touched_costs_little(cheaply, tmp_path, command, declaration):
    end = 60 * GB
    (tmp_path / "t").write_text(
        f"{declaration}new 1 {end}\nnew 2 8\nstore 1 0 8\nstore 1 {end - 64} 8\n"
        f"link 1 {end - 8} 2\nnew 3 8\nload 1 {end - 8} 8\n"
    )
    assert cheaply(command)


def footprint_of_huge_object(cheaply, manager, size):
    text = f"new 1 {size}\nnew 2 8\nlink 1 {size - 8} 2\nnew 3 8\nload 1 {size - 8} 8\n"
    result = cheaply(f"run - --manager {manager} --heap 4live --json", input=text)
    return json.loads(result)["footprint_bytes"]


@pytest.mark.parametrize("manager", ["lea", "msexplicit", "genms", "rcimmix", "metronome"])
def test_untouched_pages_are_not_in_the_footprint(cheaply, manager):
    assert footprint_of_huge_object(cheaply, manager, 32 * GB) < MB


def test_a_huge_object_that_is_zeroed_is_in_the_footprint_but_not_in_memory(cheaply):
    assert footprint_of_huge_object(cheaply, "serial", GB // 2) > GB // 2


@pytest.mark.parametrize("command", TRACE_COMMANDS)
def test_hundreds_of_large_blocks_cost_little(cheaply, tmp_path, command):
    (tmp_path / "t").write_text(
        "".join(f"new {n} {64 * MB}\nroot {n} {n}\nstore {n} {n * 999} 8\n" for n in range(1, 600))
    )
    assert cheaply(command)


@pytest.mark.parametrize("manager", ["semispace", "genms", "rcimmix", "markcompact"])
def test_compressed_references_reach_a_heap_of_any_size(heapsim, manager):
    events = shuffling_trace(0, 1500)
    assert events[0] == ("layout", 12, 4)
    events[1:1] = [("new", 10**6, 24 * GB), ("root", 9, 10**6)]
    events.insert(len(events) * 3 // 4, ("begin",))  # which collects
    run = ("run", "-", "--manager", manager, "--heap", "30G", "--check")
    assert heapsim.json(*run, input=as_text(events))["heap_bytes"] == 30 * GB


@pytest.mark.parametrize("free", ["", "free 2\n"])
def test_the_oracles_memory_follows_the_live_heap(cheaply, tmp_path, free):
    turn = f"new 2 24\nlink 1 0 2\nlink 1 0 0\n{free}"
    (tmp_path / "t").write_text("new 1 8\nroot 0 1\n" + turn * 1_500_000)
    assert json.loads(cheaply("info t --json"))["peak_bytes"]["reach"] == 32


@pytest.mark.parametrize(
    ("third", "cause"), [("--l3 8G,16,64", "--l3 8G,16,64: the limits"), ("--l3 1M,8", "expected")]
)
def test_no_cache_is_made_before_all_are_checked(cheaply, third, cause):
    assert cause in cheaply(f"cache - --l1 4G,16,64 --l2 4G,16,64 {third}", status=2, input="")


@pytest.mark.parametrize("setting", ["l3 = 1T,16,64", "l2 = 8M,128K,64", "tlb = 1G,4"])
def test_an_absurd_machine_is_refused(cheaply, tmp_path, setting):
    (tmp_path / "machine").write_text(f"base = modern\n{setting}\n")
    message = cheaply("run t --manager lea --machine machine", status=1)
    assert f"machine: line 2: '{setting}': the limits are" in message


def test_a_heap_and_memory_cost_only_what_the_trace_uses(cheaply):
    output = cheaply("run - --manager genms --heap 1000T --ram 1000T --json", input=SMALL_TRACE)
    assert json.loads(output)["heap_bytes"] == 1000 * 2**40


@pytest.mark.parametrize("option", ["-v", "-d"])
@pytest.mark.parametrize("command", [*TRACE_COMMANDS, "sweep t -o sweep -j 2"])
def test_a_small_trace_runs_under_a_cap_of_a_gigabyte(capped, tmp_path, command, option):
    (tmp_path / "t").write_text(SMALL_TRACE)
    result = capped(command, option, GB)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("option", ["-v", "-d"])
@pytest.mark.parametrize("megabytes", [20, 30, 40, 50, 60])
def test_running_out_of_memory_is_an_error_that_names_the_cap(capped, tmp_path, option, megabytes):
    """Sites are kept by GLib, whose own answer is to abort."""
    (tmp_path / "t").write_text("".join(f"new 1 8 f{n} < g{n} < h{n}\n" for n in range(150_000)))
    result = capped("oracle t --sites", option, megabytes * MB)
    assert result.returncode == 1
    assert re.fullmatch(
        f"heapsim: out of memory: .*ulimit {option} allows {megabytes} MB.*\n", result.stderr
    )


def test_a_sweep_with_no_room_for_a_thread_fails_and_does_not_wait(capped, tmp_path):
    (tmp_path / "t").write_text(SMALL_TRACE)
    result = capped("sweep t -o sweep", "-d", 2 * MB)
    assert result.returncode == 1
    assert "out of memory" in result.stderr
