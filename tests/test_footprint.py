"""The footprint's parts, heap sizing and delayed frees, on traces worked out by hand."""

import csv
import math
from itertools import pairwise

import pytest

PAGE = 4096
COUNT = 40_000


def write(tmp_path, lines):
    path = tmp_path / "trace.txt"
    path.write_text("\n".join(lines))
    return path


def kept_objects(size, every=1, count=COUNT):
    """Touches each; so many stay reachable."""
    return [
        f"new 1 {size}\nstore 1 0 {size}" + (f"\nroot {index} 1" if index % every == 0 else "")
        for index in range(count)
    ]


# For objects of 130 bytes: the header, and the cell, the chunk or the blocks.
@pytest.mark.parametrize(
    ("manager", "header", "room"),
    [
        ("lea", 8, 144),
        ("msexplicit", 0, 160),
        ("marksweep", 8, 160),
        ("semispace", 8, 144),
        ("immix", 8, 144),
        ("serial", 8, 144),
        ("metronome", 16, 160),
        ("rc-standard", 16, 160),
    ],
)
def test_the_parts_of_a_heap_that_is_half_garbage(heapsim, tmp_path, manager, header, room):
    trace = write(tmp_path, kept_objects(130, every=2))
    result = heapsim.json(
        "run", trace, "--manager", manager, "--heap", "64M", "--oracle", "program"
    )
    parts, near = result["footprint"], 0.03 * result["footprint_bytes"]
    assert sum(parts.values()) == result["footprint_bytes"]
    objects = (parts["live"] + parts["floating"]) / 130
    assert objects == pytest.approx(COUNT, rel=0.02)
    assert parts["live"] == pytest.approx(parts["floating"], abs=2 * 130)
    assert parts["internal"] == pytest.approx(objects * (room - header - 130))
    buffers = 16 * objects if manager == "rc-standard" else 0
    assert 0 <= parts["metadata"] - header * objects - buffers < near
    assert parts["block_internal"] == pytest.approx(
        objects / 25 * 96 if room == 160 else 0, abs=near
    )
    assert parts["external"] + parts["reserve"] < near


@pytest.mark.parametrize("manager", ["lea", "msexplicit"])
def test_holes_that_nothing_fits_are_external(heapsim, tmp_path, manager):
    lines = [f"new {1 + index} 120\nstore {1 + index} 0 120" for index in range(COUNT)]
    lines += [f"free {1 + index}" for index in range(0, COUNT, 2)]
    lines += kept_objects(1016, count=4000)
    result = heapsim.json(
        "run", write(tmp_path, lines), "--manager", manager, "--oracle", "program"
    )
    assert result["footprint"]["external"] == pytest.approx(COUNT / 2 * 124, rel=0.04)


def test_the_space_that_is_copied_into_is_reserve(heapsim, tmp_path):
    trace = write(tmp_path, kept_objects(120, count=8000) + ["new 1 120\nstore 1 0 120"] * COUNT)
    parts = heapsim.json("run", trace, "--manager", "semispace", "--heap", "4M")["footprint"]
    assert parts["live"] == pytest.approx(8000 * 120, abs=120)
    assert parts["reserve"] == pytest.approx(2 << 20, rel=0.03)


@pytest.mark.parametrize("manager", ["lea", "genms", "markcompact", "metronome", "serial"])
def test_what_is_never_touched_is_in_no_part(heapsim, tmp_path, manager):
    trace = write(tmp_path, [f"new 2 {1 << 30}", "root 99999 2", *kept_objects(120, count=2000)])
    result = heapsim.json("run", trace, "--manager", manager, "--heap", "4G")
    assert sum(result["footprint"].values()) == result["footprint_bytes"] < 20 << 20


@pytest.fixture(scope="module")
def phases(heapsim, tmp_path_factory):
    """Holds 3 MB while it allocates fast, and then nearly nothing while it allocates slowly."""
    lines = kept_objects(120, count=25_000) + ["new 1 120"] * 200_000
    lines += [f"root {index} 0" for index in range(25_000)] + ["work 900000\nnew 1 4000"] * 40_000
    path = tmp_path_factory.mktemp("traces") / "phases.hst"
    heapsim("import", "-", "-o", path, input="\n".join(lines))
    return path


def log_of(heapsim, trace, manager, heap, tmp_path):
    result = heapsim.json(
        "run", trace, "--manager", manager, "--heap", heap, "--gc-log", tmp_path / "log"
    )
    rows = csv.DictReader((tmp_path / "log").open())
    return result, [{key: int(text) for key, text in row.items() if text.isdigit()} for row in rows]


@pytest.mark.parametrize("rule", ["jikes", "membalancer"])
@pytest.mark.parametrize(
    "manager", ["marksweep", "semispace", "mscompact", "rc-naive", "metronome"]
)
def test_a_heap_grows_under_load_and_shrinks_after_it(heapsim, phases, manager, rule, tmp_path):
    result, rows = log_of(heapsim, phases, f"{manager}:sizing={rule}:initial=1M", "12M", tmp_path)
    sizes = [row["heap_bytes"] for row in rows]
    assert 3 << 20 < max(sizes) <= 12 << 20
    assert result["footprint_bytes"] < 1.02 * max(sizes) + (1 << 20)
    assert manager == "rc-naive" or sizes[-1] < 0.7 * max(sizes)


def test_jikes_rule_takes_its_factors_from_the_table(heapsim, phases, tmp_path):
    _, rows = log_of(heapsim, phases, "markcompact:sizing=jikes:initial=4M", "64M", tmp_path)
    first, second = rows[:2]
    end = first["start_cycles"] + first["pause_cycles"]
    load, live = first["pause_cycles"] / end, first["used_bytes"] / (4 << 20)
    assert 0.5 < load < 1
    assert 0.6 < live < 0.8
    assert first["heap_bytes"] == pytest.approx((4 << 20) * (1.3 + live - 0.6), abs=PAGE)
    assert second["heap_bytes"] > first["heap_bytes"]
    assert any(
        later["heap_bytes"] == pytest.approx(0.9 * row["heap_bytes"], abs=PAGE)
        for row, later in pairwise(rows)
    )


def test_membalancer_follows_the_square_root_rule(heapsim, phases, tmp_path):
    _, (first, *_) = log_of(
        heapsim, phases, "markcompact:sizing=membalancer:initial=8M:balance=16M", "1G", tmp_path
    )
    live = first["used_bytes"]
    filling, collecting = (8 << 20) / first["start_cycles"], live / first["pause_cycles"]
    assert first["heap_bytes"] == pytest.approx(
        live + math.sqrt(live * filling * (16 << 20) / collecting), rel=0.002
    )


def test_paging_changes_no_decision(heapsim, phases):
    for manager in ("marksweep:sizing=jikes", "metronome"):
        command = ("run", phases, "--manager", manager, "--heap", "12M")
        plain, paged = heapsim.json(*command), heapsim.json(*command, "--ram", "3M")
        assert paged["page_faults"] > 0
        assert all(plain[key] == paged[key] for key in ("pauses", "footprint_bytes", "misses"))


def test_nogc_needs_all_that_is_allocated_after_begin(heapsim, tmp_path):
    trace = write(tmp_path, [*kept_objects(120, every=4), "begin", *["new 1 120"] * COUNT])
    result = heapsim.json("run", trace, "--manager", "nogc", "--heap", "1x")
    assert result["collections"] == 0
    assert result["heap_bytes"] == pytest.approx(1.25 * COUNT * 128, rel=0.01)


@pytest.mark.parametrize("manager", ["lea", "msexplicit"])
def test_a_delay_holds_that_much_more(heapsim, tmp_path, manager):
    trace = write(tmp_path, ["new 1 120\nstore 1 0 120"] * COUNT)
    for delay in (120_000, 1_200_000):
        result = heapsim.json("run", trace, "--manager", f"{manager}:delay={delay}", "--check")
        assert result["footprint"]["floating"] == pytest.approx(delay, rel=0.02)
        assert result["footprint"]["live"] == 120


@pytest.mark.parametrize(
    ("manager", "cause"),
    [
        ("genms:initial=8M", "add sizing="),
        ("genms:sizing=jikes:balance=1M", "MemBalancer"),
        ("lea:sizing=jikes", "no option"),
        ("metronome:utilisation=100", "from 1 to 99"),
        ("metronome:quantum=1M", "schedule=work"),
        ("fixedblock:window=500", "schedule=time"),
        ("lea:delay=soon", "size"),
    ],
)
def test_options_that_would_do_nothing_are_refused(heapsim, tmp_path, manager, cause):
    assert cause in heapsim.error(
        "run", write(tmp_path, ["new 1 8"]), "--manager", manager, status=2
    )
