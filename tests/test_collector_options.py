"""What each option of a collector's spaces changes. test_managers.py runs them under --check."""

import csv
from itertools import pairwise

import pytest

KB = 1024
OBJECT = 120  # with its header, 128 bytes


def churn(count, kept=1, size=OBJECT):
    """Each object lives until `kept` more have been made."""
    return "".join(f"new 1 {size}\nroot {each % kept} 1\n" for each in range(count))


def run(heapsim, text, manager, heap, *options):
    return heapsim.json("run", "-", "--manager", manager, "--heap", heap, *options, input=text)


def operations(heapsim, text, manager, heap):
    return run(heapsim, text, manager, heap, "--operations")["operations"]


@pytest.fixture
def collections(heapsim, tmp_path):
    def logged(text, manager, heap):
        run(heapsim, text, manager, heap, "--check", "--gc-log", tmp_path / "log.csv")
        return list(csv.DictReader((tmp_path / "log.csv").open()))

    return logged


def intervals(rows):
    """The objects allocated between one collection and the next."""
    return {int(later["clock"]) - int(earlier["clock"]) for earlier, later in pairwise(rows)}


@pytest.mark.parametrize("manager", ["copyms", "gencopy", "genms", "genimmix"])
@pytest.mark.parametrize("nursery", [12 * KB, 256 * KB])
def test_a_nursery_fills_to_its_bound_and_no_further(collections, manager, nursery):
    rows = collections(churn(10_000, size=112), f"{manager}:nursery={nursery}", "8M")
    assert intervals(rows) == {nursery // 120}


def test_ulterior_has_a_nursery_of_four_megabytes(collections):
    assert intervals(collections(churn(20_000, size=1000), "urc", "32M")) == {4096 * KB // 1016}


@pytest.mark.parametrize("manager", ["genms", "stickyms", "stickyimmix"])
def test_a_higher_least_nursery_brings_full_collections_forward(heapsim, manager):
    text = churn(60_000, 2000)
    low, high = (
        run(heapsim, text, f"{manager}:least-nursery={each}", "2M") for each in (0, "1500K")
    )
    assert high["full_collections"] > low["full_collections"]


@pytest.mark.parametrize("manager", ["msexplicit", "marksweep", "semispace", "immix", "rc"])
def test_objects_over_the_limit_take_whole_pages(heapsim, manager):
    def rounding(limit):
        text = "".join(f"new 1 2000\nstore 1 0 2000\nroot {each} 1\n" for each in range(1000))
        result = run(heapsim, text, f"{manager}:large={limit}", "16M")
        return result["footprint"]["internal"] / 1000

    assert rounding("2K") < 50
    assert rounding("1K") == pytest.approx(4096 - 2000, rel=0.02)


def test_size_classes_reach_a_raised_limit(heapsim):
    text = churn(100, size=12_000)
    assert operations(heapsim, text, "marksweep", "8M")["CELL_ALLOCATE"] == 0
    assert operations(heapsim, text, "marksweep:large=16K", "8M")["CELL_ALLOCATE"] == 100


@pytest.mark.parametrize("line", [64, 256, 1024])
def test_a_survivor_is_counted_on_each_line_that_it_spans(heapsim, line):
    counts = operations(heapsim, churn(2000, 50, size=4088), f"immix:line={line}", "2M")
    assert counts["LINE_COUNT"] / counts["LINE_MARK"] == pytest.approx(4096 / line + 1, abs=0.1)


@pytest.mark.parametrize("block", [16 * KB, 128 * KB])
def test_immix_takes_memory_in_blocks_of_the_chosen_size(heapsim, block):
    counts = operations(heapsim, churn(20_000), f"immix:block={block}", "16M")
    assert counts["BLOCK"] == -(-20_000 // (block // 128 - 1))


@pytest.mark.parametrize(
    ("options", "eden"),
    [
        ("", 1664 * KB),
        (":new-ratio=5", 896 * KB),
        (":survivor-ratio=2", 1024 * KB),
        (":nursery=640K", 512 * KB),
    ],
)
def test_serial_divides_its_heap_as_the_flags_say(collections, options, eden):
    assert intervals(collections(churn(50_000), f"serial{options}", "6M")) == {eden // 128}


@pytest.mark.parametrize(
    ("options", "copies"),
    [("tenuring=0", 1), ("tenuring=3", 4), ("tenuring=15", 16), ("target-survivor=10", 2)],
)
def test_serial_copies_a_survivor_until_it_is_old_enough(heapsim, options, copies):
    held = "".join(f"new 1 {OBJECT}\nroot {each} 1\n" for each in range(100))
    text = held + f"new 2 {OBJECT}\n" * 90_000
    counts = operations(heapsim, text, f"serial:nursery=640K:{options}", "4M")
    assert counts["EVACUATE"] == 100 * copies


@pytest.mark.parametrize(
    ("manager", "cause"),
    [
        ("genms:nursery=10000", "multiple of 4K"),
        ("genms:nursery=4K", "could not hold the largest small object"),
        ("genms:nursery=1M:least-nursery=2M", "more than nursery"),
        ("marksweep:nursery=1M", "no option 'nursery'"),
        ("marksweep:large=32K", "from 1K to 16K"),
        ("msexplicit:large=2001", "multiple of 8"),
        ("nogc:large=2001", "multiple of 8"),
        ("immix:line=96", "powers of two"),
        ("immix:line=32:block=64K", "from 8 to 1024 lines"),
        ("rcimmix:block=8K", "lower large"),
        ("serial:nursery=1M:new-ratio=3", "give one"),
        ("serial:nursery=1000K", "multiples of 64K"),
        ("serial:nursery=256K", "survivor space would be under 64K"),
        ("serial:tenuring=16", "from 0 to 15"),
        ("serial:tenuring=1:target-survivor=90", "needs tenuring=2"),
    ],
)
def test_values_that_cannot_work_are_refused_with_the_reason(heapsim, manager, cause):
    assert cause in heapsim.error("run", "-", "--manager", manager, status=2, input="new 1 8\n")
