"""What --gc-log says of promotion and of the remembered set, on traces with known answers."""

import csv
from itertools import pairwise

import pytest

OLD, SIZE, LIFE = 7, 56, 50


@pytest.fixture
def log_of(heapsim, tmp_path):
    """Each old object has two fields rewritten all the time, and the last LIFE young ones live."""
    old = [f"new {100 + each} 2040\nlink {100 + each} 0 0\nlink {100 + each} 8 0\n"
           f"root {100 + each} {100 + each}" for each in range(OLD)]  # fmt: skip
    young = [
        f"new 1 {SIZE}\nroot {each % LIFE} 1\n"
        f"link {100 + each % OLD} 0 1\nlink {100 + each % OLD} 8 1"
        for each in range(40_000)
    ]
    text = "\n".join([*old, "begin", *young])

    def logged(manager, heap="1M"):
        log = tmp_path / "log.csv"
        heapsim("run", "-", "--manager", manager, "--heap", heap, "--gc-log", log, input=text)
        rows = list(csv.DictReader(log.open()))
        assert len(rows) > 1
        return rows

    return logged


def values(rows, column):
    return {int(row[column]) for row in rows if row["kind"] in ("nursery", "counting")}


@pytest.mark.parametrize("manager", ["stickyms", "rc", "urc"])
def test_the_young_survivors_are_promoted_and_each_written_object_is_remembered(log_of, manager):
    rows = log_of(manager)
    assert values(rows, "promoted_bytes") == {LIFE * SIZE}
    assert values(rows, "remembered") == {OLD}


def test_a_field_barrier_remembers_each_write(log_of):
    rows = log_of("genms:nursery=16K")
    assert values(rows, "promoted_bytes") == {LIFE * SIZE}
    assert values(rows, "remembered") == {2 * 16384 // (SIZE + 8)}


@pytest.mark.parametrize("tenuring, promoted", [(0, LIFE * SIZE), (15, 0)])
def test_serial_promotes_only_what_it_tenures_and_remembers_cards(log_of, tenuring, promoted):
    rows = log_of(f"serial:tenuring={tenuring}", "3M")
    assert values(rows, "promoted_bytes") == {promoted}
    assert values(rows, "remembered") == {OLD}


@pytest.mark.parametrize("manager", ["semispace", "metronome", "boehm:grows=no"])
def test_the_bytes_before_are_those_left_and_those_allocated_since(log_of, manager):
    rows = log_of(manager)
    assert {row["promoted_bytes"] for row in rows} == {row["remembered"] for row in rows} == {""}
    assert all(int(row["used_bytes"]) < int(row["used_bytes_before"]) <= 2**20 for row in rows)
    for last, row in pairwise(rows) if manager == "semispace" else ():
        allocated = (int(row["clock"]) - int(last["clock"])) * (SIZE + 8)
        assert 0 <= int(last["used_bytes"]) + allocated - int(row["used_bytes_before"]) < 4096
