"""`compare` on two traces of one made-up program."""

import pytest


def program(folder, name, buffers, work=10**6):
    """`buffers` has the bytes that are allocated and filled at each line."""
    lines = [f"work {work}"]
    for line, size in buffers.items():
        lines += [f"new {line} {size} main (m.c:{line})", f"store {line} 0 {size}"]
    (folder / name).write_text("\n".join([*lines, *(f"free {line}" for line in buffers)]))
    return folder / name


@pytest.fixture
def traces(tmp_path):
    """A buffer goes, another doubles, and the lines of the rest move onto those of others."""
    before = program(tmp_path, "before", {9: 50_000, 10: 300_000, 11: 7000, 12: 1_000_000})
    return before, program(tmp_path, "after", {9: 50_000, 10: 7000, 11: 2_000_000}, 2 * 10**6)


def test_the_figures_are_those_of_two_runs(heapsim, traces):
    figures = heapsim.json("compare", *traces, "--manager=lea")["figures"]
    for side, trace in zip(("before", "after"), traces, strict=True):
        run = heapsim.json("run", trace, "--manager=lea", "--oracle=program", "--machine=modern")
        assert figures["seconds"][side] == pytest.approx(run["cycles"] / run["clock_hz"])
        assert figures["resident_bytes"][side] == run["resident_bytes"]
    assert figures["allocated_bytes"]["change"] == pytest.approx(2_057_000 / 1_357_000 - 1)


def test_sites_are_paired_although_their_lines_moved(heapsim, traces):
    changes = heapsim.json("compare", *traces, "--manager=lea")["sites"]
    assert [
        [side and (side["site"], side["most_bytes"]) for side in (each["before"], each["after"])]
        for each in changes
    ] == [
        [("main (m.c:12)", 1_000_000), ("main (m.c:11)", 2_000_000)],
        [("main (m.c:10)", 300_000), None],
    ]


@pytest.mark.parametrize(
    "limit, figure", [("--max-time", "seconds"), ("--max-memory", "resident_bytes")]
)
def test_growth_past_a_limit_fails(heapsim, traces, limit, figure):
    compare = ["compare", "--manager=lea", limit]
    assert f"{figure} grew by more than 10%" in heapsim.error(*compare, "10%", *traces, status=4)
    heapsim(*compare, "150%", *traces)
    heapsim(*compare, "0%", *reversed(traces))
    assert "a percentage" in heapsim.error(*compare, "0.1", *traces, status=2)


def test_a_trace_is_level_with_itself_under_its_own_malloc(heapsim, traces):
    text = heapsim("compare", traces[0], traces[0], "--max-time=0%", "--max-memory=0%").stdout
    assert "Simulated with glibc" in text
    assert "No site changed" in text
    assert "an error that has not been measured" in text


def test_a_collector_has_one_heap_for_both_and_is_judged_by_the_least(heapsim, tmp_path):
    for name, count in {"small": 200, "large": 400}.items():
        lines = (f"new {n} 2000 Node\nroot {n} {n}\nuse {n}\nwork 9" for n in range(1, count))
        (tmp_path / name).write_text("\n".join(lines))
    arguments = [tmp_path / "small", tmp_path / "large", "--manager=marksweep", "--max-memory=50%"]
    result = heapsim.json("compare", *arguments, status=4)
    assert result["exceeded"] == ["minimum_heap_bytes"]
    assert result["heap_bytes"] == 2 * result["figures"]["minimum_heap_bytes"]["after"]


def test_a_site_that_is_only_freed_sooner_has_changed(heapsim, tmp_path):
    buffer = ["new 1 80000 buffer", "store 1 0 80000"]
    churn = ["new 2 800 churn", "free 2"] * 100
    (tmp_path / "late").write_text("\n".join([*buffer, *churn, "free 1"]))
    (tmp_path / "soon").write_text("\n".join([*buffer, "free 1", *churn]))
    compared = heapsim.json("compare", tmp_path / "late", tmp_path / "soon", "--manager=lea")
    (change,) = compared["sites"]
    assert [change[side]["mean_idle_bytes"] for side in ("before", "after")] == [40000, 0]
