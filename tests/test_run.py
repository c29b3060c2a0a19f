"""What `run` reports, on traces whose answers can be worked out by hand."""

import csv

import pytest

MEGABYTE = 1 << 20
SIMPLE_MACHINE = """# a machine of one's own
clock_ghz = 1
cpi = 2
l1 = 48K, 12, 64
l1_cycles = 4
memory_cycles = 104
tlb = 6, 6
tlb_miss_cycles = 10
fault_ms = 0.001
"""


def run(heapsim, text, manager, *options):
    return heapsim.json("run", "-", "--manager", manager, *options, input=text)


def garbage(count, size):
    return "".join(f"new 9 {size}\nstore 9 0 {size}\n" for _ in range(count))


def chain(count, size=56):
    links = (
        f"new {each} {size}\nlink {each} 0 {each - 1 if each > 100 else 0}\nroot 1 {each}\n"
        for each in range(100, 100 + count)
    )
    return "".join(links)


def test_cycles_follow_from_the_machine_file(heapsim, tmp_path):
    machine = tmp_path / "simple"
    machine.write_text(SIMPLE_MACHINE)
    # Ten pages, one line each, three times round: all hit L1 after the first, and all miss the TLB.
    text = (
        f"new 1 {MEGABYTE}\nwork 1000\n"
        + "".join(f"store 1 {page * 4096} 8\n" for page in range(1, 11)) * 3
    )
    unpaged = run(heapsim, text, "lea", "--machine", machine)
    assert unpaged["mutator_cycles"] == 1000 * 2 + 10 * 100 + 30 * 10
    assert unpaged["page_faults"] == 0
    paged = run(heapsim, text, "lea", "--machine", machine, "--ram", "36K")
    assert paged["page_faults"] == 20
    assert paged["cycles"] == unpaged["cycles"] + 20 * 1000
    assert run(heapsim, text, "lea", "--machine", machine, "--ram", "40K")["page_faults"] == 0


def test_the_prefetcher_hides_a_stream_but_not_a_long_stride(heapsim, tmp_path):
    machine = tmp_path / "machine"
    machine.write_text("base = g5\nl1 = 32K,8,64\nl2 = 1M,8,64\nprefetch_lines = 4")

    def misses(stride):
        loads = "".join(f"store 1 {at} 8\n" for at in range(0, 1024 * stride, stride))
        return run(heapsim, f"new 1 {MEGABYTE}\nbegin\n{loads}", "lea", "--machine", machine)[
            "misses"
        ]

    assert misses(64)["l1"] == misses(320)["l1"] == 1023  # the chunk's tag brought in the first
    assert misses(320)["l2"] == 1023
    assert misses(64)["l2"] == misses(256)["l2"] == 1  # the second step starts the stream


@pytest.mark.parametrize(("manager", "each"), [("lea", 64), ("msexplicit", 56), ("semispace", 64)])
def test_footprint_is_the_pages_touched(heapsim, manager, each):
    footprint = run(heapsim, chain(20_000), manager, "--heap", "64M")["footprint_bytes"]
    assert footprint == pytest.approx(20_000 * each, rel=0.03)


def test_a_manager_adds_only_the_header_that_objects_lack(heapsim):
    def footprint(layout):
        return run(heapsim, layout + garbage(20_000, 24), "semispace", "--heap", "64M")[
            "footprint_bytes"
        ]

    assert footprint("layout 12 4\n") == pytest.approx(20_000 * 24, rel=0.01)
    assert footprint("") == pytest.approx(20_000 * 32, rel=0.01)


def test_lea_merges_freed_neighbours_and_resizes_in_place(heapsim):
    small = "".join(f"new {each} 1000\nstore {each} 0 1000\n" for each in range(1, 201))
    frees = "".join(f"free {each}\n" for each in range(1, 200))
    reuse = run(
        heapsim, small + frees + "new 1 190000\nstore 1 0 190000\n", "lea", "--oracle", "program"
    )
    assert reuse["footprint_bytes"] < 215_000
    growing = "new 1 8\n" + "".join(f"realloc 1 {size} 1\n" for size in range(16, 2000, 8))
    assert run(heapsim, growing, "lea", "--operations")["operations"]["COPY_WORD"] == 0
    assert run(heapsim, growing, "msexplicit", "--operations")["operations"]["COPY_WORD"] > 0


def test_copying_needs_a_reserve_and_marking_does_not(heapsim):
    text = chain(40_000) + garbage(1000, 56)
    minimum = {
        name: run(heapsim, text, name, "--heap", "1x")["heap_bytes"] / (40_000 * 64)
        for name in ("semispace", "gencopy", "marksweep", "genms")
    }
    assert 2 <= minimum["semispace"] == minimum["gencopy"] < 2.04
    assert 1 < minimum["marksweep"] <= minimum["genms"] < 1.08


def test_a_nursery_collection_traces_only_the_young(heapsim, tmp_path):
    text = chain(30_000) + "begin\n" + "new 9 56\nlink 100 8 9\n" * 60_000
    log = tmp_path / "log.csv"
    generational = run(heapsim, text, "genms", "--heap", "4M", "--gc-log", log)
    rows = list(csv.DictReader(log.open()))
    assert len(rows) >= 3
    assert [(row["kind"], int(row["live_objects"])) for row in rows] == [
        ("nursery", 30_001 + index) for index in range(len(rows))
    ]
    assert (
        generational["collection_cycles"]
        < run(heapsim, text, "copyms", "--heap", "4M")["collection_cycles"]
    )


@pytest.mark.parametrize("manager", ["semispace", "marksweep", "genms"])
def test_what_dies_before_begin_counts_for_nothing(heapsim, manager):
    measured = "begin\nwork 5\n" + garbage(100, 100)
    plain = run(heapsim, measured, manager, "--heap", "1M")
    warm = run(heapsim, chain(50_000) + "work 999\nroot 1 0\n" + measured, manager, "--heap", "1M")
    assert warm["footprint_bytes"] - plain["footprint_bytes"] in (0, 4096)  # the tracer's stack
    for key in ("mutator_instructions", "manager_instructions", "collections"):
        assert warm[key] == plain[key]
    assert plain["mutator_instructions"] == 5


@pytest.mark.parametrize(
    "size", ["64m", "64MB", "64MiB", "64 M", "0.0625G", "67108864", "0x4000000"]
)
def test_sizes_as_people_write_them(heapsim, size):
    assert run(heapsim, "new 1 8\n", "genms", "--heap", size)["heap_bytes"] == 64 * MEGABYTE


def test_a_native_replay_is_timed_beside_the_simulation(heapsim):
    text = chain(5000) + garbage(20_000, 40)
    for manager in ("lea", "genms"):
        result = run(heapsim, text, manager, "--native")
        native = result.pop("native")
        assert result == run(heapsim, text, manager)
        assert native["net_seconds"] == pytest.approx(native["seconds"] - native["loop_seconds"])
        assert native["seconds"] > 0 < native["loop_seconds"]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--manager", "genmss"], 2, "unknown manager 'genmss'"),
        (["--oracle", "dead"], 2, "unknown oracle 'dead'"),
        (["--machine", "g6"], 2, "unknown machine 'g6'"),
        (["--machine", "./g6"], 1, "cannot open ./g6"),
        (["--heap", "2y"], 2, "'2y' is not a heap size"),
        (["--heap", "2.5"], 2, "'2.5' is not a heap size"),
        (["--ram", "64"], 2, "at least one page"),
        (["--colour"], 2, "--colour"),
        (["--heap", "1live"], 3, "too small"),
    ],
)
def test_mistakes_get_their_cause_and_status(heapsim, options, status, cause):
    assert cause in heapsim.error(
        "run", "-", "--manager", "genms", *options, status=status, input=chain(1000)
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("base = g5\nl4 = 1\n", "line 2: 'l4 = 1': unknown setting"),
        ("base = g5\ncpi = 0,5\n", "line 2: 'cpi = 0,5': expected a number"),
        ("cpi = 1\nCPI = 2\n", "line 2: 'cpi' is set twice"),
        ("cpi = 1\nbase = g5\n", "line 2: 'base' must come first"),
        ("base = g5\nl3 = 8M,16,128\n", "l3_cycles is missing"),
        ("base = g5\nl2_cycles = 2\n", "out of order"),
        (SIMPLE_MACHINE.replace("cpi", "#"), "cpi is missing"),
    ],
)
def test_a_bad_machine_file_is_named(heapsim, tmp_path, text, cause):
    (tmp_path / "machine").write_text(text)
    assert cause in heapsim.error(
        "run", "-", "--manager", "lea", "--machine", tmp_path / "machine", input="new 1 8\n"
    )
