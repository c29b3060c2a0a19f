"""The least -Xmx that follows from a Java trace's events and notes, and when there is none."""

import pytest

MB = 1 << 20


def answer(heapsim, notes, manager="serial", heap="2x"):
    """The objects need 10 MB, in a heap of which a thirtieth stays empty."""
    lines = ["layout 12 4", "note source java", "note max_heap_bytes 67108864"]
    lines += [f"note {key} {value}" for key, value in notes.items()]
    lines += [f"new 1 {MB // 64}\nroot {slot} 1" for slot in range(640)]
    text = "\n".join(lines) + "\n"
    return heapsim.json("run", "-", "--manager", manager, "--heap", heap, input=text)


@pytest.mark.parametrize(
    ("notes", "megabytes"),
    [
        ({}, 12),
        ({"warmup_heap_bytes": 5 * MB, "direct_bytes": 11 * MB, "revived_bytes": MB}, 12),
        ({"warmup_heap_bytes": 30 * MB}, 32),
        ({"direct_bytes": 58 * MB}, 60),
        ({"direct_bytes": 58 * MB + 1}, 62),
        ({"backlog_bytes": 6 * MB}, 18),
        ({"exit_status": 1, "direct_bytes": 40 * MB}, 42),
    ],
)
def test_it_covers_what_events_do_not_show(heapsim, notes, megabytes):
    result = answer(heapsim, notes)
    assert result["least_xmx_bytes"] == megabytes * MB
    assert "least_xmx_bytes" not in result["withheld"]


@pytest.mark.parametrize(
    ("manager", "notes", "megabytes"),
    [
        ("parallel", {}, 14),  # two survivor spaces may take two ninths
        ("parallel", {"direct_bytes": 58 * MB}, 66),
        ("parallel", {"warmup_heap_bytes": 30 * MB}, 40),
        ("g1", {}, 14),  # two regions are the archive's, and the objects fill ten
        ("g1", {"direct_bytes": 58 * MB}, 58),
        ("g1", {"warmup_heap_bytes": 30 * MB}, 34),
    ],
)
def test_each_collector_has_its_own(heapsim, manager, notes, megabytes):
    assert answer(heapsim, notes, manager)["least_xmx_bytes"] == megabytes * MB


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        ({"reads_heap_size": "Cache.open"}, "in Cache.open"),
        ({"revived_bytes": 2 * MB}, "soft or weak"),
        ({"finalizer_backlog_bytes": 2 * MB}, "finalizers"),
        ({"direct_buffers_linger": 1}, "DisableExplicitGC"),
        ({"window": "yes"}, "only a part"),
        ({"out_of_memory": 1}, "ran out"),
        ({"exit_status": 1, "explicit_collections": 1, "direct_bytes": 40 * MB}, "ran out"),
    ],
)
def test_it_is_withheld_with_the_reason(heapsim, notes, cause):
    result = answer(heapsim, notes)
    assert result["least_xmx_bytes"] is None and cause in result["withheld"]["least_xmx_bytes"]


@pytest.mark.parametrize(
    ("manager", "heap"), [("genms", "2x"), ("serial:survivor-ratio=1", "2x"), ("serial", "64M")]
)
def test_only_the_vms_own_minimum_gives_one(heapsim, manager, heap):
    assert "least_xmx_bytes" not in answer(heapsim, {}, manager, heap)
