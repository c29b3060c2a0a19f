"""Reference counting, on graphs whose counts are known. test_managers.py has the random ones."""

import csv
import subprocess

import pytest
from random_traces import ALL_SIZES, as_text, random_trace

COUNTERS = ["rc-naive", "rc-deferred", "rc-standard", "rc", "rc-age", "urc", "rcimmix"]


def collections(heapsim, tmp_path, trace, manager, heap, *options, text=None):
    log = tmp_path / "log.csv"
    heapsim(
        "run", trace, "--manager", manager, "--heap", heap, "--gc-log", log, *options, input=text
    )
    return [(row["kind"], int(row["live_objects"])) for row in csv.DictReader(log.open())]


def pairs(count, cyclic, kept):
    """Each pair stays in a root slot until `kept` more have been made."""
    back = "link 2 0 1\n" if cyclic else ""
    return "".join(
        f"new 1 200\nnew 2 200\nlink 1 0 2\n{back}root {each % kept} 1\n" for each in range(count)
    )


@pytest.mark.parametrize(
    "manager", [*COUNTERS, "rc-deferred:cycles=trial", "rc:bits=word:cycles=trial"]
)
def test_counting_frees_chains_and_cycles_need_more(heapsim, tmp_path, manager):
    def complete_collections(cyclic):
        rows = collections(
            heapsim, tmp_path, "-", manager, "4M", "--check", text=pairs(60_000, cyclic, 2000)
        )
        return [live for kind, live in rows if kind in ("full", "cycles")]

    assert complete_collections(cyclic=False) == []
    assert set(complete_collections(cyclic=True)) - {4001} <= {4000}
    assert complete_collections(cyclic=True)


def test_a_list_a_million_long_is_freed_without_recursion(heapsim, tmp_path):
    # The smallest frames, of 16 bytes, would take twice the usual stack.
    trace = tmp_path / "list.hst"
    program = """BEGIN {
        print "new 1 8"
        for (each = 1; each < 1e6; each++)
            printf "new %d 8\\nlink %d 0 %d\\n", each % 2 + 1, each % 2 + 1, 2 - each % 2
        print "root 0 2\\nbegin\\nnew 3 8\\nroot 0 0\\nnew 4 30000000\\nnew 4 30000000"
    }"""
    with subprocess.Popen(["mawk", program], stdout=subprocess.PIPE) as generator:
        subprocess.run(
            [heapsim.path, "import", "-", "-o", trace], stdin=generator.stdout, check=True
        )
    assert collections(heapsim, tmp_path, trace, "rc", "40M")[0] == ("counting", 0)


def test_counts_of_a_known_graph(heapsim):
    # A hub that every survivor points to. One object in ten survives; of the rest, one is a cycle.
    lines = ["new 1 24", "root 0 1"]
    for each in range(40_000):
        lines.append("new 2 24")
        if each % 10 == 0:
            lines += ["link 2 0 1", f"root {each + 1} 2"]
        elif each % 10 == 1:
            lines.append("link 2 0 2")
    counts = heapsim.json("counts", "-", "--heap", "700K", input="\n".join(lines))
    assert counts["object_survival"] == pytest.approx(0.1, abs=0.001)
    assert counts["cyclic_garbage"] == pytest.approx(1 / 9, abs=0.001)
    assert counts["highest_count"]["0"] == pytest.approx(0.8, abs=0.001)
    assert counts["overflowed_objects_by_bits"]["4"] * counts["objects"] == pytest.approx(1)
    increments, decrements = counts["increments"], counts["decrements"]
    assert increments["new_objects"] * increments["total"] == pytest.approx(
        0.2 * counts["objects"], abs=3
    )
    assert decrements["births"] * decrements["total"] == pytest.approx(counts["objects"])
    drawn = counts["their_operations_by_bits"]["4"] * (increments["total"] + decrements["total"])
    assert drawn == pytest.approx(0.1 * counts["objects"], abs=2 * counts["collections"] + 3)


def every_variant():
    counts = ["bits=word", *(f"bits=2:overflow={each}" for each in ("table", "stuck", "restored"))]
    rules = counts + [f"{each}:cycles=trial" for each in counts[:2]]
    names = ["rc-naive", "rc-deferred", "urc", "rc:born=dirty", "rc:born=clean", "rc:born=dead"]
    return [f"{name}:{each}" for name in names for each in rules] + [
        f"rcimmix:{each}" for each in counts
    ]


@pytest.mark.parametrize("manager", every_variant())
def test_each_natively_compiled_variant_runs_out_where_the_simulator_does(heapsim, manager):
    text = as_text(random_trace(2, 8000, 300, ALL_SIZES))
    command = ("run", "-", "--manager", manager, "--heap")
    heapsim(*command, "3live", "--native-only", input=text)
    simulated = heapsim.error(*command, "1live", status=3, input=text)
    assert heapsim.error(*command, "1live", "--native-only", status=3, input=text) == simulated


def test_options_make_curves_of_their_own(heapsim, tmp_path):
    managers = "rc:bits=3/4:overflow=table/restored,RC:Bits=4"
    heapsim(
        "sweep",
        "-",
        "-o",
        tmp_path,
        "--managers",
        managers,
        "--heaps",
        "1M",
        input=pairs(100, True, 5),
    )
    names = [row["manager"] for row in csv.DictReader((tmp_path / "results.csv").open())]
    assert names == ["rc:bits=3:overflow=table", "rc:bits=3", "rc:overflow=table", "rc"]


@pytest.mark.parametrize(
    ("manager", "cause"),
    [
        ("rc:bits=9", "bits is one of word, 1"),
        ("rc:bits", "write KEY=VALUE"),
        ("genms:bits=4", "no option 'bits'"),
        ("rc:cycles=trial", "needs exact counts"),
        ("rc:bits=2:bits=3", "set twice"),
        ("rc:bits=2/3", "only a sweep"),
    ],
)
def test_a_bad_option_is_bad_usage(heapsim, manager, cause):
    assert cause in heapsim.error("run", "-", "--manager", manager, status=2, input="new 1 8\n")


def test_immix_defragments_to_make_room(heapsim):
    # One small survivor on every other line pins all the blocks, until they are emptied.
    scattered = "".join(
        f"new 1 24\nroot {each} 1\nnew 2 472\nroot {each + 10**6} 2\n" for each in range(8000)
    )
    dropped = "".join(f"root {each + 10**6} 0\n" for each in range(8000))
    text = (
        scattered + dropped + "".join(f"new 3 4000\nroot {each + 10**6} 3\n" for each in range(500))
    )
    command = ("run", "-", "--manager", "immix", "--heap", "5M")
    assert heapsim.json(*command, "--check", input=text)["status"] == "ok"
    assert heapsim.json(*command, "--operations", input=text)["operations"]["EVACUATE"] > 0
