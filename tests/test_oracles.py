import random

import pytest
from brute_force import death_times, held_after_each_allocation
from random_traces import (
    ALL_SIZES,
    RESIZED_SIZES,
    SMALL_SIZES,
    as_text,
    random_trace,
    resizing_trace,
    start_of_measurement,
)

EXAMPLE = "new 1 32\nroot 0 1\nnew 2 16\nlink 1 8 2\nnew 3 24\nlink 1 8 0\nnew 4 8\nfree 3\n"


def oracle_rows(heapsim, text):
    header, *lines = heapsim("oracle", "-", "--csv", input=text).stdout.splitlines()
    assert header == "born,bytes,live,reach,program"
    return [tuple(int(cell) if cell else None for cell in line.split(",")) for line in lines]


def test_the_documented_example(heapsim):
    assert oracle_rows(heapsim, EXAMPLE) == [
        (1, 32, None, None, None),
        (2, 16, 2, 3, None),
        (3, 24, 3, 3, 4),
        (4, 8, 4, 4, None),
    ]


@pytest.mark.parametrize("seed", range(150))
def test_death_times_equal_brute_force(heapsim, seed):
    events = random_trace(seed, 400, 2 + seed % 12, ALL_SIZES if seed % 3 else SMALL_SIZES)
    assert oracle_rows(heapsim, as_text(events)) == death_times(events)


@pytest.mark.parametrize("seed", range(20))
def test_peaks_and_averages_equal_brute_force(heapsim, seed):
    events = [*random_trace(seed, 300, begin=seed % 2), ("new", 1, 16)]
    start = start_of_measurement(events)
    skipped = sum(event[0] in ("new", "realloc") for event in events[:start])
    rows = death_times(events)
    sizes = [row[1] for row in rows[skipped:]]
    placements = heapsim.json("oracle", "-", input=as_text(events))
    peaks = heapsim.json("info", "-", input=as_text(events))["peak_bytes"]
    for column, oracle in enumerate(["live", "reach", "program"], 2):
        held = held_after_each_allocation(rows, column)[skipped:]
        assert placements[oracle]["peak_bytes"] == peaks[oracle] == max(held)
        weighted = sum(each * size for each, size in zip(held, sizes, strict=True))
        assert placements[oracle]["average_bytes"] == weighted // sum(sizes)


@pytest.mark.parametrize("seed", range(10))
def test_leaked_bytes_equal_brute_force(heapsim, seed):
    events = random_trace(seed, 300)
    leaked = sum(size for _, size, _, reach, free in death_times(events) if reach and not free)
    assert heapsim.json("oracle", "-", input=as_text(events))["program"]["leaked_bytes"] == leaked


@pytest.mark.parametrize(
    ("notes", "has_frees", "leaked"),
    [
        ("note source native\ntouch 0 4096", True, 3000),
        ("note source native", True, None),  # as version 1 recorded, without the last roots
        ("note source native\ntouch 0 4096\nnote partial cut short", True, None),
        ("note lacks pointers", True, None),
        ("note source java", False, None),
        ("", False, None),
    ],
)
def test_a_program_that_never_frees_can_leak(heapsim, notes, has_frees, leaked):
    text = f"{notes}\nnew 1 1000\nnew 2 2000\nlink 1 0 2\nnew 3 50\nroot 0 3\n"
    assert heapsim.json("info", "-", input=text)["has_frees"] == has_frees
    assert heapsim.json("oracle", "-", input=text)["program"]["leaked_bytes"] == leaked
    assert ("leaked bytes" in heapsim("oracle", "-", input=text).stdout) == bool(leaked)


def test_drag_is_bytes_times_bytes_allocated_since_the_last_use(heapsim):
    drag = {name: each["drag"] for name, each in heapsim.json("oracle", "-", input=EXAMPLE).items()}
    rooted = 32 * 8  # object 1 is last used before object 4, and stays in its root
    assert drag == {
        "live": rooted,
        "reach": rooted + 16 * 24,
        "program": rooted + 16 * (24 + 8) + 24 * 8,
    }


def test_a_forgotten_pointer_holds_its_target_only_while_its_source_lives(heapsim):
    start = "new 1 8\nnew 2 8\nlink 1 0 2\nnew 3 8\n"
    end = "new 4 8\nforget 1 0\nnew 5 8\n"
    assert oracle_rows(heapsim, start + end)[1][3] == 2
    assert oracle_rows(heapsim, start + "use 1\n" + end)[1][3] == 3
    assert oracle_rows(heapsim, start + end + "use 1\n")[1][3] == 4


def test_a_long_list_needs_no_recursion(heapsim):
    links = "".join(f"new {each} 16\nlink {each} 0 {each - 1}\n" for each in range(1, 300_001))
    peaks = heapsim.json("info", "-", input=links + "root 0 300000\n")["peak_bytes"]
    assert (peaks["live"], peaks["reach"]) == (32, 16 * 300_000)


def without_frees(events):
    return [
        ("new", *event[1:3]) if event[0] == "realloc" else event
        for event in events
        if event[0] != "free"
    ]


@pytest.mark.parametrize("seed", range(8))
def test_deaths_are_the_same_when_they_are_settled_along_the_way(heapsim, seed):
    """Garbage between the allocations makes the pass drop objects, and spill, many times over."""
    events = random_trace(seed, 400, 4 + seed, RESIZED_SIZES if seed % 4 == 2 else ALL_SIZES)
    events = without_frees(events) if seed % 2 else events
    garbage = "new 7 17\n" if seed % 2 else "new 7 17\nfree 7\n"
    chance, text, clocks = random.Random(seed), [], [0]
    for before, event in zip([("",), *events], events, strict=False):
        if event[0] in ("new", "realloc"):
            count = 0 if before[0] == "as" else chance.choice([0] * 7 + [33_000])
            text.append(garbage * count)
            clocks.append(clocks[-1] + count + 1)
        text.append(as_text([event]))
    lines = heapsim("oracle", "-", "--csv", input="".join(text)).stdout.splitlines()
    for born, size, *deaths in death_times(events):
        cells = [clocks[born], size, *(clocks[death] if death else "" for death in deaths)]
        assert lines[clocks[born]] == ",".join(map(str, cells))


@pytest.mark.parametrize("seed", range(30))
def test_a_resized_object_keeps_its_pointers_while_it_is_reachable(heapsim, seed):
    events = resizing_trace(seed, 300)
    assert oracle_rows(heapsim, as_text(events)) == death_times(events)


def test_a_resize_counts_once_in_the_peak_and_a_small_realloc_twice(heapsim):
    def peaks(old, new):
        text = f"new 1 {old}\nrealloc 2 {new} 1\nroot 0 2\n"
        return set(heapsim.json("info", "-", input=text)["peak_bytes"].values())

    assert peaks(100_000, 150_000) == {150_000}
    assert peaks(1000, 1500) == {2500}
