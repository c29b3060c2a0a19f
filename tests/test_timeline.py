"""A run's `memory`: what is resident, over time."""

import pytest
from random_traces import ALL_SIZES, as_text, random_trace

MIB = 1 << 20


def burst(first, count, size, kept=None):
    numbers = range(first, first + count)
    made = [f"new {number} {size}\nstore {number} 0 {size}" for number in numbers]
    return made + [f"free {number}" for number in numbers if number != kept]


def idle(rounds):
    return ["new 1 8\nwork 10000000\nfree 1"] * rounds


def points(heapsim, lines):
    """Shares of the run, and MiB."""
    run = heapsim.json("run", "-", "--manager=glibc", "--oracle=program", input="\n".join(lines))
    memory, total = run["memory"], run["cycles"]
    return [(each["cycles"] / total, each["footprint_bytes"] / MIB) for each in memory]


@pytest.mark.parametrize("kept, stays", [(None, 0), (2001, 8)])
def test_what_stays_after_a_burst_shows(heapsim, kept, stays):
    """glibc gives back only the top of its heap, which the last block pins."""
    found = points(heapsim, [*idle(50), *burst(2, 2000, 4180, kept), *idle(50)])
    (start, _), *_ = (point for point in found if point[1] > 7.9)
    assert start == pytest.approx(0.5, abs=0.03)
    assert all(size < 0.2 for time, size in found if time < 0.45)
    assert found[-1] == pytest.approx((1, stays), abs=0.2)


def test_brief_bursts_of_a_long_run_are_kept_in_few_points(heapsim):
    sizes = [40] * 10 + [50] + [40] * 9
    noise = burst(2, 100, 20000)
    lines = [line for size in sizes for line in [*burst(2, 1, size * MIB), *noise, *idle(100)]]
    found = points(heapsim, lines)
    assert [round(size) for _, size in found if size > 30] == sizes
    assert len(found) <= 192


@pytest.mark.parametrize("manager", ["lea", "jemalloc", "genms", "semispace", "boehm", "metronome"])
def test_it_spans_the_run_and_reaches_its_peak(heapsim, manager):
    text = as_text(random_trace(5, 12000, 100, ALL_SIZES))
    run = heapsim.json("run", "-", "--manager", manager, "--heap=2M", input=text)
    times = [each["cycles"] for each in run["memory"]]
    assert times == sorted(times)
    assert times[-1] == run["cycles"]
    assert max(each["resident_bytes"] for each in run["memory"]) == run["resident_bytes"]
