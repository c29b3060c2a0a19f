"""The time model: on traces that can be worked out by hand, and on programs whose pace is known."""

import resource
import subprocess

import pytest
from recordings import build

MACHINE = """
clock_ghz = 2
cpi = 1
overlap = 2
issue_cpi = 0.25
misprediction_cycles = 20
code_miss_cycles = 3
l1 = 32K, 8, 64
l1_cycles = 5
l2 = 256K, 8, 64
l2_cycles = 14
memory_cycles = 400
prefetch_lines = 6
memory_stream_cycles = 16
first_touch_ns = 1000
huge_touch_ns = 100000
release_ns = 100
read_fault_ns = 400
file_fault_ns = 3000
mapping_call_ns = 2000
system_call_ns = 200
copied_byte_ns = 0.1
fault_ms = 0.1
"""
PAGE, MEGABYTE = 4096, 1 << 20
ROUNDS = 1_500_000  # as in paces.c


@pytest.fixture
def run(heapsim, tmp_path):
    def replay(trace, manager="lea", *options, settings=""):
        (tmp_path / "machine").write_text(MACHINE + settings)
        options = ("--manager", manager, "--machine", tmp_path / "machine", *options)
        if isinstance(trace, str):
            return heapsim.json("run", "-", *options, input=trace)
        return heapsim.json("run", trace, "--oracle", "program", *options)

    return replay


@pytest.fixture(scope="module")
def paces(tmp_path_factory):
    return build(tmp_path_factory.mktemp("programs"), "paces.c", "-O2")


@pytest.fixture
def timed(heapsim, run, paces, tmp_path):
    def record(name):
        heapsim("record", "-o", tmp_path / "t.hst", "--", paces, name)
        return run(tmp_path / "t.hst")

    return record


def test_a_sample_sets_the_pace_of_the_work_that_follows_it(run):
    sample = "sample instructions 1000 slots 1200 cycles 350 mispredictions 10 code_l1_misses 50\n"
    result = run(f"new 1 8\nbegin\nwork 700\n{sample}work 5000\n")
    assert result["mutator_cycles"] == 700 + 5 * (1200 * 0.25 + 10 * 20 + 50 * 3)
    assert (result["time"]["branches"], result["time"]["code"]) == (1000, 750)
    assert sum(result["time"].values()) == result["cycles"] == round(result["seconds"] * 2e9)


def test_a_flat_machine_ignores_samples(heapsim, tmp_path):
    (tmp_path / "flat").write_text("base = modern\ncpi = 0.5\n")
    text = "new 1 8\nbegin\nsample instructions 10 slots 900 cycles 900\nwork 1000\n"
    for machine, cycles in (("g5", 1000), (tmp_path / "flat", 500)):
        result = heapsim.json("run", "-", "--manager", "lea", "--machine", machine, input=text)
        assert result["mutator_cycles"] == cycles


def test_the_kernel_is_paid_for_each_thing_that_it_does(run):
    work = "kernel calls 10 copied_bytes 5000 fresh_pages 3 file_faults 2\n"
    pages = "".join(f"store 1 {page * PAGE} 8\n" for page in range(1, 21))
    text = f"new 1 {MEGABYTE}\nbegin\n{work}{pages}load 1 {50 * PAGE} 8\nfree 1\n"
    result = run(text, "lea", "--oracle", "program")
    assert result["kernel"] == {
        "first_touches": 23,
        "huge_touches": 0,
        "released_pages": 24,  # and the page of the chunk's header
        "read_faults": 1,
        "file_faults": 2,
        "mapping_calls": 1,
        "system_calls": 10,
        "copied_bytes": 5000,
        "wakings": 0,
    }
    assert result["time"]["kernel"] == 2 * (23_000 + 2400 + 400 + 6000 + 2000 + 2000 + 500)


@pytest.mark.parametrize(("manager", "times"), [("glibc", 4), ("tcmalloc", 1)])
def test_a_buffer_that_goes_back_to_the_system_is_faulted_in_again(run, manager, times):
    size = 40 * MEGABYTE
    text = f"new 1 {size}\nstore 1 0 {size}\nfree 1\n" * 4
    touches = run(text, manager, "--oracle", "program")["kernel"]["first_touches"]
    assert touches == pytest.approx(times * size / PAGE, rel=0.03)


def test_after_a_warm_up_a_collector_pays_only_for_the_pages_that_it_gives_back(run):
    def touches(start, manager):
        text = start + "new 2 1000\nstore 2 0 1000\n" * 4000
        return run(text, manager, "--heap", "8M")["kernel"]["first_touches"]

    assert touches("new 1 8\n", "marksweep") > 4000 * 1000 / PAGE
    assert touches("new 1 8\nbegin\n", "marksweep") == 0
    large = f"as 0\nnew 2 {MEGABYTE}\nstore 2 0 {MEGABYTE}\n" * 40  # each is zeroed by the kernel
    warm = run(f"class 0 zeroed\nnew 1 8\nbegin\n{large}", "marksweep", "--heap", "8M")
    assert warm["kernel"]["first_touches"] > 30 * MEGABYTE / PAGE


def test_a_pause_waits_for_the_vms_own_lines_where_the_program_has_pushed_them_out(run):
    def stalls(lines, heap):
        note = f"note vm_young_pause 1000 1000 200 0 0 0 0 0 {lines} {36 * lines} {386 * lines}\n"
        result = run(note + "new 1 1000\nstore 1 0 1000\n" * 20_000, "serial", "--heap", heap)
        return result["manager_stall_cycles"] / result["collections"]

    assert stalls(500, "8M") - stalls(0, "8M") == pytest.approx(500 * 386, rel=0.05)
    assert stalls(500, "256K") - stalls(0, "256K") < 500 * 386 / 10  # its eden fits L2


def test_a_stream_is_bound_by_bandwidth_only_if_there_is_little_else_to_do(run):
    size = 4 * MEGABYTE
    text = f"new 1 {size}\nstore 1 0 {size}\nbegin\nwork {{}}\nload 1 0 {size}\n"
    assert run(text.format(1))["mutator_cycles"] == pytest.approx(size / 64 * 16, rel=0.01)
    assert run(text.format(10**7))["time"]["bandwidth"] == 0


@pytest.mark.parametrize("distance", [MEGABYTE, 3 * MEGABYTE // 2])
def test_round_distances_upset_neither_the_prefetcher_nor_l2(run, distance):
    start = f"new 1 {64 * MEGABYTE}\nstore 1 0 {64 * MEGABYTE}\nbegin\n"
    pairs = (f"load 1 {at} 8\nload 1 {at + distance} 8\n" for at in range(0, MEGABYTE // 2, 64))
    assert run(start + "".join(pairs))["misses"]["l2"] < 1000  # of 16,384 lines
    aligned = "".join(f"load 1 {index * distance} 8\n" for index in range(20))
    assert run(start + aligned * 50)["misses"]["l2"] < 200  # of 1,000 loads


def test_huge_pages_take_fewer_faults_and_more_memory(run):
    stores = "".join(f"store 1 {at} 8\n" for at in range(0, 8 * MEGABYTE, MEGABYTE // 2))
    text = f"new 1 {8 * MEGABYTE}\n{stores}"
    small, advised, huge = (
        run(text, settings=f"huge_pages = {policy}") for policy in ("never", "madvise", "always")
    )
    assert small == advised
    assert (small["kernel"]["huge_touches"], huge["kernel"]["huge_touches"]) == (0, 4)
    assert huge["kernel"]["first_touches"] == small["kernel"]["first_touches"] - 16
    assert huge["footprint_bytes"] == small["footprint_bytes"]
    assert huge["resident_bytes"] == small["resident_bytes"] + 8 * MEGABYTE - 16 * PAGE


def test_half_of_the_random_branches_are_mispredicted(timed):
    more = timed("random")["time"]["branches"] - timed("regular")["time"]["branches"]
    assert more == pytest.approx(ROUNDS / 2 * 20, rel=0.1)


def test_a_chain_of_multiplications_takes_their_latency(timed):
    time = timed("multiply")["time"]
    assert time["issue"] + time["dependence"] == pytest.approx(ROUNDS * 3, rel=0.1)


def test_misses_overlap_unless_one_needs_the_last(timed):
    chase, pool, scatter = (timed(name)["time"]["caches"] for name in ("chase", "pool", "scatter"))
    assert chase == pytest.approx(ROUNDS * 395, rel=0.1)
    assert pool == pytest.approx(chase, rel=0.1)  # though it lies outside the heap
    assert scatter < chase / 8


def test_the_faults_and_calls_of_a_program_are_those_of_a_real_run(timed, paces):
    def real_faults(name):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
        subprocess.run(["setarch", "--addr-no-randomize", paces, name], check=True)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before

    busy, idle = (timed(name)["kernel"] for name in ("kernel", "idle"))
    more = {key: busy[key] - idle[key] for key in busy}
    assert more["first_touches"] == pytest.approx(
        real_faults("kernel") - real_faults("idle"), abs=20
    )
    assert (more["system_calls"], more["copied_bytes"] // 1000) == (302, 300)


def test_host_is_measured_once_and_can_be_handed_on(heapsim, tmp_path):
    heapsim("machine", "-o", tmp_path / "mine")
    text = "new 1 8000\nstore 1 0 8000\nwork 1000\n"
    remembered, handed = (
        heapsim("run", "-", "--manager", "lea", "--machine", name, "--json", input=text)
        for name in ("host", tmp_path / "mine")
    )
    assert remembered.stderr == ""
    assert remembered.stdout == handed.stdout.replace('"mine"', '"host"')

    # Every x86-64 core lies within these bounds, however busy its computer is.
    lines = (tmp_path / "mine").read_text().splitlines()[1:]
    settings = dict(line.split(" = ") for line in lines)
    assert 2 < float(settings["l1_cycles"]) < 10
    assert 0.1 < float(settings["issue_cpi"]) < 2
    assert 5 < float(settings["misprediction_cycles"]) < 60
    assert float(settings["memory_cycles"]) > 4 * float(settings["l2_cycles"])
