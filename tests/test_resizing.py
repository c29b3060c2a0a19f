"""A large object that `realloc` resizes is not copied at every step, in any stage."""

import pytest
from random_traces import as_text, resizing_trace
from recordings import build
from test_managers import ALLOCATORS, COLLECTORS


@pytest.mark.parametrize("manager", [*ALLOCATORS, *COLLECTORS, "glibc", "boehm"])
def test_resized_objects_keep_their_pointers(heapsim, manager):
    for seed in (1, 5):
        run = ("run", "-", "--manager", manager, "--heap", "1G" if manager == "nogc" else "4M")
        text = as_text(resizing_trace(seed, 2500))
        assert heapsim.json(*run, "--check", input=text) == heapsim.json(*run, input=text)


def growing_arrays(names, steps):
    lines = [f"new {name} 9000\nroot {name} {name}\n" for name in names]
    lines += [
        f"realloc {name} {9000 + 1000 * step} {name}\nroot {name} {name}\n"
        f"new 99 16\nlink {name} {8992 + 1000 * step} 99\n"
        for step in range(1, steps + 1)
        for name in names
    ]
    return "".join(lines)


@pytest.mark.parametrize("manager", ["msexplicit", "marksweep", "genms", "stickyimmix", "rc"])
def test_arrays_that_grow_in_turn_are_copied_a_few_times_in_all(heapsim, manager):
    run = ("run", "-", "--manager", manager, "--heap", "8M", "--check")
    result = heapsim.json(*run, input=growing_arrays([1, 2], 600))
    assert result["copied_bytes"] < 6 * 2 * 609_000


def test_a_collector_needs_room_for_one_copy(heapsim):
    run = ("run", "-", "--manager", "marksweep", "--heap", "1x")
    assert heapsim.json(*run, input=growing_arrays([1], 1000))["heap_bytes"] < 1.2 * 1_025_000


def test_a_block_that_grows_where_it_is_stays_reachable(heapsim, tmp_path):
    heapsim("record", "-o", tmp_path / "t.hst", "--", build(tmp_path, "grower.c"))
    program = heapsim.json("oracle", tmp_path / "t.hst")["program"]
    assert (program["peak_bytes"], program["leaked_bytes"]) == (5000 * 24, 0)
