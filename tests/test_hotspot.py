"""HotSpot's Parallel and G1 collectors: their workers, their rules, and random interleavings."""

import collections
import csv
import itertools

import pytest
from random_traces import ALL_SIZES, as_text, random_trace, shuffling_trace
from test_references import random_references

MB = 1 << 20
SMALL_G1 = "g1:region=16K:archive=off"


@pytest.fixture
def replay(heapsim, tmp_path):
    """Checks the run, and returns its result and the rows of its log."""

    def run(lines, manager, heap, cores=2, status=0):
        machine, log = tmp_path / "machine", tmp_path / "log.csv"
        machine.write_text(f"base = modern\ncores = {cores}\nwaking_ns = 0\n")
        command = ["run", "-", "--manager", manager, "--heap", heap, "--machine", machine]
        text = lines if isinstance(lines, str) else "\n".join(lines) + "\n"
        if status:
            return heapsim(*command, input=text, status=status)
        result = heapsim.json(*command, "--check", "--gc-log", log, input=text)
        return result, list(csv.DictReader(log.open()))

    return run


def kinds_in(rows):
    return collections.Counter(row["kind"] for row in rows)


def tree(count, width):
    """A list, if each node has one child."""
    yield "new 1 64\nroot 0 1"
    for name in range(2, count + 1):
        parent, field = divmod(name - 2, width)
        yield f"new {name} 64\nlink {parent + 1} {8 * field} {name}"


def garbage(megabytes, size=4088):
    return [f"new 9999999 {size}"] * (megabytes * MB // (size + 8))


def queue(megabytes, length):
    """Each object lives while so many more are allocated."""
    return [f"new {name} 1016\nroot {name % length} {name}" for name in range(1, megabytes << 10)]


@pytest.mark.parametrize("manager", ["parallel:adaptive=off:threads=4", "g1:nursery=4M:threads=4"])
def test_workers_share_a_tree_but_not_a_list(replay, manager):
    def speed_up(width, cores):
        result, _ = replay([*tree(20_000, width), *garbage(12)], manager, "18M", cores)
        assert result["cycles"] == result["mutator_cycles"] + result["manager_cycles"]
        return 1 + result["background_cycles"] / result["collection_cycles"]

    assert speed_up(2, cores=1) == 1
    assert 1.8 < speed_up(2, cores=2) <= 2.01
    assert 3 < speed_up(2, cores=8) <= 4.01
    assert speed_up(1, cores=8) < 1.1


def test_marking_holds_the_program_up_only_if_it_has_no_core(replay):
    def between_pauses(cores):
        lines = [*tree(20_000, 2), *garbage(30)]
        result, rows = replay(lines, f"{SMALL_G1}:threads=1:seed=1:initiating=0", "4M", cores)
        assert kinds_in(rows)["remark"] > 1
        return result["manager_cycles"] - result["collection_cycles"], result["background_cycles"]

    (alone, none), (beside, background) = between_pauses(1), between_pauses(2)
    assert none == 0 < background
    assert alone - beside == pytest.approx(background, rel=0.25)


def intervals(rows):
    allocated = [int(row["allocated_bytes"]) for row in rows]
    return [(later - earlier) / MB for earlier, later in itertools.pairwise([0, *allocated])]


@pytest.mark.parametrize(
    ("options", "first", "last"),
    [
        ("", 9, 11),  # nothing survives, so the survivor spaces shrink to 512 KB
        (":adaptive=off", 9, 9),
        (":adaptive=off:survivor-ratio=2", 6, 6),
        (":adaptive=off:nursery=8M", 6, 6),
        (":adaptive=off:new-ratio=1", 14, 14),
        (":xms=12M:time-ratio=10000", 3, 11),
    ],
)
def test_parallel_divides_its_heap_as_the_flags_say(replay, options, first, last):
    edens = intervals(replay(garbage(130, size=16376), f"parallel{options}", "36M")[1])
    assert (edens[0], edens[-1]) == pytest.approx((first, last), abs=0.02)


def test_parallels_survivor_spaces_grow_to_a_third_each(replay):
    assert intervals(replay(queue(80, length=4000), "parallel", "36M")[1])[-1] < 4.1


def test_g1_frees_old_regions_by_marking_with_no_full_collection(replay):
    _, rows = replay(queue(20, length=1500), "g1:region=64K:archive=off:tenuring=0:seed=1", "4M")
    kinds = kinds_in(rows)
    assert kinds["remark"] > 3 and kinds["full"] == 0


def test_a_lower_goal_for_pauses_shortens_them(replay):
    lines = queue(40, length=20_000)
    usual, _ = replay(lines, "g1:region=256K", "64M")
    hurried, _ = replay(lines, "g1:region=256K:pause=1", "64M")
    assert hurried["median_pause_cycles"] < usual["median_pause_cycles"] / 1.5


def test_g1s_heap_grows_from_xms_while_pauses_cost_too_much(replay):
    heaps = [int(row["heap_bytes"]) for row in replay(queue(30, 3000), "g1:xms=8M", "64M")[1]]
    assert heaps[0] == 8 * MB < heaps[-1] <= 64 * MB


def test_serials_heap_grows_from_xms_to_keep_two_fifths_of_the_old_space_free(replay):
    _, rows = replay(queue(40, length=12 << 10), "serial:xms=6M", "96M")
    assert intervals(rows)[0] == pytest.approx(1.625, abs=0.02)
    assert int(rows[-1]["heap_bytes"]) / MB == pytest.approx(12 / 0.6 * 1.5, abs=0.5)


def test_a_humongous_object_takes_whole_regions_and_a_young_pause_frees_it(replay):
    kept = [f"new {name} {MB // 2}\nroot {name} {name}" for name in range(1, 7)]
    replay(kept, "g1", "8M")
    replay(kept, "g1", "7M", status=3)
    kinds = kinds_in(replay(garbage(60, size=MB), "g1", "20M")[1])
    assert kinds["full"] == kinds["remark"] == 0 < kinds.total()


@pytest.fixture(scope="module")
def samples():
    """Each has a heap so tight for a small G1 that every kind of pause comes."""
    return [
        (as_text(shuffling_trace(1, 20_000)), "320K"),
        (as_text(random_trace(1, 20_000, pool=60, sizes=ALL_SIZES, begin=True)), "3live"),
        (random_references(1)[0], "3live"),
    ]


def test_g1_passes_the_check_under_random_interleavings(replay, samples):
    kinds = collections.Counter()
    for seed, (text, heap) in itertools.product(range(1, 4), samples):
        options = f"seed={seed}:threads={seed + 1}:concurrent-threads={seed}:tenuring={seed - 1}"
        kinds += kinds_in(replay(text, f"{SMALL_G1}:initiating=20:{options}", heap)[1])
    assert kinds.keys() == {"nursery", "start-marking", "remark", "cleanup", "mixed", "full"}


def test_parallel_passes_the_check_under_random_interleavings(replay, samples):
    kinds = collections.Counter()
    for seed, (text, _) in itertools.product(range(1, 4), samples):
        options = f"seed={seed}:threads={2 * seed}:tenuring={seed - 1}"
        kinds += kinds_in(replay(text, f"parallel:{options}", "2560K")[1])
    assert kinds.keys() == {"nursery", "full"}


@pytest.mark.parametrize(
    ("manager", "reason"),
    [
        ("parallel:sizing=jikes", "set xms"),
        ("parallel:nursery=2M:new-ratio=3", "give one"),
        ("parallel:nursery=1M", "from 1536K up"),
        ("parallel:adaptive=off:time-ratio=9", "which is off"),
        ("g1:region=3M", "power of two"),
        ("g1:nursery=4M:pause=10", "give one"),
    ],
)
def test_flags_that_cannot_work_are_refused(replay, manager, reason):
    assert reason in replay(garbage(1), manager, "20M", status=2).stderr
