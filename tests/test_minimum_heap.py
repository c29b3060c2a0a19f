"""A heap above the minimum fits, though fragmentation makes fitting anything but monotonic."""

import csv
import json

import pytest
from conftest import Heapsim
from random_traces import ALL_SIZES, as_text, fragmenting_trace, random_trace, shuffling_trace
from test_managers import COLLECTORS

TRACES = {
    "small": lambda: random_trace(0, 4000, 6),
    "mixed": lambda: random_trace(2, 10_000, 60, ALL_SIZES),
    "large": lambda: random_trace(5, 6000, 300, [*ALL_SIZES, 300_000], begin=True),
    "shuffling": lambda: shuffling_trace(0, 3000),
    "fragmenting": lambda: fragmenting_trace(0),
}


@pytest.mark.parametrize("shape", TRACES)
def test_every_heap_above_the_minimum_fits(heapsim, tmp_path, shape):
    options = ("--managers", ",".join(COLLECTORS), "--heaps", "1x:1.1x:0.005,1.15x:1.6x:0.15")
    heapsim("sweep", "-", "-o", tmp_path, *options, input=as_text(TRACES[shape]()))
    rows = list(csv.DictReader((tmp_path / "results.csv").open()))
    assert len(rows) == 25 * len(COLLECTORS)
    assert [(row["manager"], row["heap"]) for row in rows if row["status"] != "ok"] == []


def test_metronome_reaps_the_blocks_that_it_empties_before_giving_up(heapsim):
    # A survivor pins each block of 3 MB of small cells, and then one object needs most of the heap.
    text = "".join(f"new 1 200\nroot {each} 1\n" for each in range(14_000))
    text += "".join(f"root {each} 0\n" for each in range(14_000) if each % 20)
    text += "new 2 16\nnew 3 20000000\n"
    heapsim("run", "-", "--manager", "metronome:schedule=work", "--heap", "20M", input=text)


@pytest.mark.parametrize("heap", ["1148K", "1164K"])
def test_immix_goes_on_defragmenting_after_a_collection_that_frees_no_page(heapsim, heap):
    heapsim("run", "-", "--manager", "immix", "--heap", heap, input=as_text(fragmenting_trace(0)))


def test_immix_finds_the_sparse_blocks_among_those_with_no_free_line(heapsim):
    # Every line of the first 2 MB keeps one small survivor. The next 2 MB all survive.
    text = "".join(
        f"new 1 24\nroot {each} 1\nnew 2 216\nroot {each + 10**6} 2\n" for each in range(8000)
    )
    text += "".join(f"new 1 120\nroot {each + 10**5} 1\n" for each in range(16_000))
    text += "".join(f"root {each + 10**6} 0\n" for each in range(8000)) + "new 3 1500000\n"
    heapsim("run", "-", "--manager", "immix", "--heap", "4500K", "--check", input=text)


@pytest.fixture(scope="module")
def steady(heapsim, tmp_path_factory):
    """A long trace: a table of 40,000 objects, then garbage and a slow turnover."""
    lines = ["new 1 320000", "root 0 1"]
    for step in range(40_000):
        lines.append(f"new 2 {24 + step % 5 * 16}\nlink 1 {step * 8} 2")
    for step in range(30_000):
        lines.append(f"new 2 {24 + step % 7 * 40}" + "\nload 2 0 8" * 8)
        lines += [f"link 1 {step * 7919 % 40_000 * 8} 2"] * (step % 35 == 0)
    trace = tmp_path_factory.mktemp("steady") / "steady.hst"
    heapsim("import", "-", "-o", trace, input="\n".join(lines))
    return trace


@pytest.mark.parametrize("manager", ["semispace", "marksweep", "genms", "immix", "serial"])
def test_a_long_traces_estimate_fits_and_is_close(heapsim, steady, manager):
    run = ("run", steady, "--manager", manager, "--json", "--heap")
    result = heapsim(*run, "1x")
    found = json.loads(result.stdout)
    assert (found["heap_bytes"], result.stderr) == (found["minimum_heap_bytes"], "")
    assert "too small" in heapsim.error(*run, "0.92x", status=3)


def test_a_multiple_that_does_not_fit_is_raised_and_says_so(heapsim, steady, tmp_path):
    heapsim = Heapsim(tmp_path / "cache", heapsim.path)
    run = ("run", steady, "--manager", "nogc", "--json", "--heap")
    minimum = json.loads(heapsim(*run, "1x").stdout)["heap_bytes"]
    (remembered,) = heapsim.cache.glob("minimum.*")
    remembered.write_text(str(minimum * 9 // 10))

    raised = heapsim(*run, "1x")
    heap = json.loads(raised.stdout)["heap_bytes"]
    assert "so the run has" in raised.stderr and 0.98 * minimum < heap <= minimum
    assert json.loads(heapsim(*run, heap).stdout)["cycles"] == json.loads(raised.stdout)["cycles"]
    heapsim("sweep", steady, "-o", tmp_path, "--managers", "nogc", "--heaps", "0.99x,1x")
    rows = list(csv.DictReader((tmp_path / "results.csv").open()))
    assert [row["status"] for row in rows] == ["heap-too-small", "ok"]
    assert int(rows[1]["heap_bytes"]) == heap
