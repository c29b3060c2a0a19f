"""Soft, weak, final and phantom references in replays, and the VM's share of a pause."""

import csv
import random

import pytest

STRENGTHS = ["soft", "weak", "final", "phantom"]
KEEPERS = ["serial", "markcompact:soft=keep"]


def run(heapsim, text, manager, heap, *options):
    return heapsim.json("run", "-", "--manager", manager, "--heap", heap, *options, input=text)


@pytest.fixture
def full_collections(heapsim, tmp_path):
    def logged(text, manager, heap):
        run(heapsim, text, manager, heap, "--check", "--gc-log", tmp_path / "log.csv")
        rows = csv.DictReader((tmp_path / "log.csv").open())
        return {
            int(row["clock"]): int(row["live_objects"]) for row in rows if row["kind"] == "full"
        }

    return logged


def closure(names, links):
    found, stack = set(), list(names)
    while stack:
        if (name := stack.pop()) and name not in found:
            found.add(name)
            stack += links[name]
    return found


def random_references(seed, objects=4000):
    """Returns a trace that names only what its roots hold, and by clock the roots and the soft
    referents. Each object's links are set at its birth."""
    choose = random.Random(seed).choice
    lines, links, roots, soft, states = ["layout 12 4"], {}, [0] * 40, {}, {}
    for name in range(1, objects + 1):
        links[name] = [choose(roots) if choose(range(5)) < 2 else 0 for _ in range(2)]
        lines.append(f"new {name} {choose([32, 32, 600, 3000] * 8 + [20_000])}")
        lines += [f"link {name} {20 + 4 * at} {to}" for at, to in enumerate(links[name]) if to]
        if strength := choose([None, "soft", *STRENGTHS]):
            referent = choose(roots)
            lines.append(f"refer {name} 12 {referent} {strength}")
            soft[name] = referent if strength == "soft" else 0
        if (cleared := choose(roots)) in soft and not choose(range(10)):
            lines.append(f"refer {cleared} 12 0 soft")
            soft[cleared] = 0
        slot = choose(range(len(roots)))
        roots[slot] = name
        lines.append(f"root {slot} {name}")
        strong = closure(roots, links)
        states[name] = len(strong), len(closure([*strong, *map(soft.get, strong)], links))
    return "\n".join(lines) + "\n", states


@pytest.fixture(scope="module", params=range(2))
def sample(request):
    return random_references(request.param)


@pytest.mark.parametrize("manager", ["serial:tenuring=2", "serial:tenuring=0", KEEPERS[1]])
def test_a_full_collection_keeps_what_live_soft_references_hold(full_collections, sample, manager):
    text, states = sample
    kept = full_collections(text, manager, "1500K")
    assert kept and kept == {clock: states[clock][1] for clock in kept}
    assert any(states[clock][1] > states[clock][0] for clock in kept)


def test_every_collector_passes_the_check_in_its_least_heap(heapsim):
    text, _ = random_references(2, 1000)
    for manager in heapsim.json("list")["managers"]:
        if manager["kind"] == "collector" and not manager["real"]:
            run(heapsim, text, manager["name"], "1x", "--check")


def cache(strength, entries=200, garbage=2000, begins=False):
    """References that stay in roots, to 10 KB each that nothing else holds; then garbage."""
    entry = "new 1 10000\nnew 2 32\nrefer 2 12 1 {}\nroot {} 2\n"
    filling = "".join(entry.format(strength, slot) for slot in range(entries))
    return f"layout 12 4\n{filling}{'begin' * begins}\n" + "new 1 10000\n" * garbage


@pytest.mark.parametrize("manager", KEEPERS)
def test_soft_referents_go_only_as_a_last_resort(heapsim, full_collections, manager):
    text = cache("soft") + "new 1 2000000\n" * 4
    assert set(full_collections(text, manager, "6M").values()) == {400}
    assert min(full_collections(text, manager, "3500K").values()) == 200
    least = [run(heapsim, cache(each), manager, "1x")["heap_bytes"] for each in ("soft", "weak")]
    assert least[0] == least[1] < 500_000


@pytest.mark.parametrize("manager", KEEPERS)
def test_a_starting_heap_gives_up_its_soft_referents_to_fit(heapsim, manager):
    births = "".join(f"new {name} 10000\nnew {name + 1} 32\n" for name in range(1, 400, 2))
    refers = "".join(f"refer {n + 1} 12 {n} soft\nroot {n} {n + 1}\n" for n in range(1, 400, 2))
    text = f"layout 12 4\n{births}{refers}begin\n" + "new 1 1000\n" * 5000
    assert run(heapsim, text, manager, "1M", "--check")["status"] == "ok"


def measured(heapsim, text, manager, heap):
    return run(heapsim, text, manager, heap, "--operations")["operations"]["MEASURED"]


@pytest.mark.parametrize("manager", ["serial", "marksweep", "genms", "immix", "rc", "metronome"])
def test_each_reference_is_cleared_once_and_paid_for(heapsim, manager):
    few, many = (measured(heapsim, cache("weak", count), manager, "12M") for count in (10, 100))
    assert many == 10 * few > 0


def test_a_live_referent_is_paid_for_in_each_collection_that_meets_it(heapsim):
    text = "layout 12 4\nnew 1 32\nroot 0 1\nnew 2 32\nroot 1 2\nrefer 2 12 1 weak\n"
    text += "new 3 1000\n" * 20_000
    once = measured(heapsim, text, "genms", "2M")
    collections = run(heapsim, text, "marksweep", "2M")["collections"]
    assert measured(heapsim, text, "marksweep", "2M") == once * collections > once
    assert measured(heapsim, text, "serial:tenuring=3", "2M") == once * 4


def test_a_dead_reference_is_paid_for_only_if_the_program_awaited_it(heapsim):
    def cost(ending):
        life = f"new 1 32\nnew 2 32\nrefer 2 12 1 weak\nnew 3 32\n{ending}"
        return measured(heapsim, "layout 12 4\n" + life + "new 3 1000\n" * 3000, "serial", "2M")

    assert cost("use 2\n") > cost("") == cost("use 1\nrefer 2 12 0 weak\nnew 3 32\nuse 2\n") == 0


def test_the_log_has_the_bytes_that_are_left_and_those_allocated(heapsim, tmp_path):
    run(heapsim, cache("soft"), KEEPERS[1], "6M", "--gc-log", tmp_path / "log.csv")
    for row in (rows := list(csv.DictReader((tmp_path / "log.csv").open()))):
        assert int(row["live_bytes"]) == 200 * 10_032
        assert int(row["allocated_bytes"]) == 200 * 10_032 + (int(row["clock"]) - 400) * 10_000
    assert rows


def test_serials_pauses_include_the_vms_own_work(heapsim):
    text = "".join(f"new 1 1000\nroot {each % 900} 1\n" for each in range(20_000))
    notes = "note vm_young_pause 7000\nnote vm_full_pause 90000\n"
    plain, noted = (run(heapsim, note + text, "serial", "2M") for note in ("", notes))
    young, full = plain["collections"] - plain["full_collections"], plain["full_collections"]
    assert young > 0 and full > 0
    added = noted["manager_instructions"] - plain["manager_instructions"]
    assert added == 7000 * young + 90000 * full
    assert noted["collection_cycles"] > plain["collection_cycles"]
