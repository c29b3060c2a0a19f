"""Runs the tests that are written in C, because they reach below the command line."""

import random
import subprocess

import pytest
from random_traces import ALL_SIZES, as_text, random_trace, shuffling_trace


def run_program(heapsim, name, *arguments):
    program = heapsim.path.parent / "tests" / name
    environment = {"HEAPSIM_CACHE": str(heapsim.cache)}
    return subprocess.run(
        [program, *arguments], capture_output=True, text=True, env=environment, timeout=120
    )


def with_bursts(events, seed):
    """Follows each access with more of them nearby, which is what the tape filters."""
    generator = random.Random(seed)
    for event in events:
        yield event
        for _ in range(6 if event[0] == "load" and event[3] else 0):
            yield (
                "load",
                event[1],
                generator.randrange(max(0, event[2] - 90), event[2] + event[3]),
                1,
            )


def write_trace(tmp_path, seed):
    path = tmp_path / "trace.txt"
    events = random_trace(seed, 25_000, 80, ALL_SIZES, begin=seed == 3)
    path.write_text(as_text(with_bursts(events, seed)))
    return path


def test_the_machine_equals_plain_lists(heapsim):
    result = run_program(heapsim, "machine_test")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("seed", range(2))
def test_shortcuts_change_no_count(heapsim, tmp_path, seed):
    result = run_program(heapsim, "replay_test", write_trace(tmp_path, seed), "shortcuts")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("fault", ["no-barrier", "lost-root", "early-free", "short-objects"])
def test_the_checker_catches_a_broken_manager(heapsim, tmp_path, fault):
    result = run_program(heapsim, "replay_test", write_trace(tmp_path, 0), fault)
    assert result.returncode == 1
    assert result.stderr.startswith("heapsim: check failed")


@pytest.mark.parametrize(
    "manager", ["metronome:schedule=work:quantum=64", "fixedblock:quantum=64", "serial"]
)
def test_the_shuffling_program_defeats_a_collector_with_no_barrier(heapsim, tmp_path, manager):
    (tmp_path / "trace.txt").write_text(as_text(shuffling_trace(0, 6000)))
    result = run_program(heapsim, "replay_test", tmp_path / "trace.txt", f"no-barrier={manager}")
    assert result.stderr.startswith("heapsim: check failed")


@pytest.mark.parametrize("seed", range(4))
def test_any_spaces_mix_in_one_plan(heapsim, tmp_path, seed):
    result = run_program(heapsim, "mixed_spaces_test", write_trace(tmp_path, seed))
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("seed", [0, 3])
def test_cards_go_with_a_read_barrier(heapsim, tmp_path, seed):
    result = run_program(heapsim, "mixed_barriers_test", write_trace(tmp_path, seed))
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_collector_is_told_the_site_of_each_object(heapsim, tmp_path):
    generator = random.Random(0)
    numbers, lines, expected = {"": 0}, [], []
    for name in range(1, 70_000):
        site, size = generator.choice(["", "main", "parse", "grow"]), generator.randrange(8, 99)
        is_resized = name % 7 == 0
        lines.append(
            f"realloc {name} {size} {name - 1} {site}"
            if is_resized
            else f"new {name} {size} {site}"
        )
        expected.append(f"{numbers.setdefault(site, len(numbers))} {site or 'unknown'} {size}")
    (tmp_path / "trace.txt").write_text("\n".join(lines))
    result = run_program(heapsim, "sites_test", tmp_path / "trace.txt")
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == expected
