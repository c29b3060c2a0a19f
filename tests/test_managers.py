"""Every manager against the checker and the oracles, on random traces."""

import csv
import functools
import io

import pytest
from random_traces import ALL_SIZES, SMALL_SIZES, as_text, random_trace

ALLOCATORS = ["lea", "msexplicit"]
COLLECTORS = ["semispace", "marksweep", "copyms", "gencopy", "genms"]
COLLECTORS += ["stickyms", "immix", "genimmix", "stickyimmix"]
COLLECTORS += ["rc-naive", "rc-deferred", "rc-standard", "rc", "rc-age", "urc", "rcimmix"]
COLLECTORS += ["nogc", "markcompact", "mscompact", "serial", "metronome", "fixedblock"]
COLLECTORS += ["parallel", "g1"]
VARIANTS = [
    "metronome:barrier=lazy:window=100",
    "metronome:schedule=work:quantum=256",
    "fixedblock:words=4:quantum=64",
    "fixedblock:schedule=time:window=100:words=16:arrays=tree",
    "genms:sizing=jikes:initial=64K",
    "serial:sizing=jikes:initial=64K",
    "metronome:sizing=membalancer:initial=64K",
    "rcimmix:sizing=membalancer:initial=64K",
    "rc-naive:cycles=trial",
    "rc-naive:bits=1:overflow=table",
    "rc-deferred:bits=2:overflow=table:cycles=trial",
    "rc-deferred:bits=2:overflow=stuck",
    "rc-standard:cycles=trial",
    "rc-standard:bits=1:overflow=stuck:born=clean",
    "rc-standard:bits=2:overflow=table:cycles=trial:born=clean",
    "rc:bits=1:overflow=table:cycles=trial",
    "rc:bits=2:born=dirty",
    "urc:cycles=trial",
    "urc:bits=2",
    "rcimmix:bits=1:overflow=table",
    "rcimmix:bits=word",
    "genms:nursery=16K:large=16K",
    "gencopy:nursery=64K:least-nursery=64K:large=1K",
    "copyms:nursery=32K",
    "urc:nursery=8K:least-nursery=0",
    "stickyms:least-nursery=8K:large=3000",
    "mscompact:large=16K",
    "immix:line=32:block=4K:large=2K",
    "genimmix:line=1K:block=8K:large=4K:nursery=32K",
    "stickyimmix:line=64:block=64K:large=16K",
    "rcimmix:line=1K:block=256K",
    "serial:nursery=192K:survivor-ratio=1:tenuring=3:target-survivor=90",
    "serial:new-ratio=1:survivor-ratio=2:tenuring=0",
    "serial:xms=256K",
]
SHAPES = [
    {"steps": 20_000, "pool": 6, "sizes": SMALL_SIZES},
    {"steps": 20_000, "pool": 60, "sizes": ALL_SIZES},
    {"steps": 30_000, "pool": 300, "sizes": [*ALL_SIZES, 300_000]},
]


@pytest.fixture(scope="module")
def trace(request, heapsim, tmp_path_factory):
    return make_trace(heapsim, tmp_path_factory.getbasetemp(), request.param)


@functools.cache
def make_trace(heapsim, folder, seed):
    path = folder / f"random{seed}.hst"
    events = random_trace(seed, **SHAPES[seed % 3], begin=seed >= 4)
    heapsim("import", "-", "-o", path, input=as_text(events))
    return path


@functools.cache
def reach_times(heapsim, trace):
    rows = list(csv.DictReader(io.StringIO(heapsim("oracle", trace, "--csv").stdout)))
    return [int(row["reach"] or len(rows) + 1) for row in rows]


def on_each_shape(managers):
    """Gives each manager one trace of each shape, of which one has a `begin`."""
    pairs = [
        (seed, manager)
        for index, manager in enumerate(managers)
        for seed in [(0, 1, 5), (3, 4, 2)][index % 2]
    ]
    return pytest.mark.parametrize(("trace", "manager"), pairs, indirect=["trace"])


def test_these_are_all_the_managers(heapsim):
    managers = heapsim.json("list")["managers"]
    listed = {each["name"]: each["kind"] for each in managers if not each["real"]}
    assert listed == dict.fromkeys(ALLOCATORS, "allocator") | dict.fromkeys(COLLECTORS, "collector")


@on_each_shape([*ALLOCATORS, "msexplicit:large=1K", "msexplicit:large=16K"])
def test_allocators_pass_the_check_which_changes_nothing(heapsim, trace, manager):
    for oracle in ("live", "reach", "program"):
        command = ("run", trace, "--manager", manager, "--oracle", oracle)
        assert heapsim.json(*command, "--check") == heapsim.json(*command)


@on_each_shape(COLLECTORS + VARIANTS)
def test_full_collections_keep_exactly_what_reach_keeps(heapsim, trace, manager, tmp_path):
    deaths = reach_times(heapsim, trace)
    log = tmp_path / "log.csv"
    for heap in ("1x", "1.7x", "8x"):
        command = ("run", trace, "--manager", manager, "--heap", heap)
        result = heapsim.json(*command, "--check", "--gc-log", log)
        assert result == heapsim.json(*command)
        assert result["cycles"] == result["mutator_cycles"] + result["manager_cycles"]
        collections = list(csv.DictReader(log.open()))
        assert len(collections) == result["collections"]
        pauses = [int(row["pause_cycles"]) for row in collections]
        assert sum(result["footprint"].values()) == result["footprint_bytes"]
        if result["pauses"] == len(collections):
            assert sum(pauses) == result["collection_cycles"]
            assert max(pauses, default=0) == result["max_pause_cycles"]
        else:
            assert manager.startswith(("metronome", "fixedblock", "rc-naive"))
            assert sum(pauses) <= result["collection_cycles"]
        for row in collections[:: max(1, len(collections) // 40)]:
            clock = int(row["clock"])
            reachable = sum(death > clock for death in deaths[:clock])
            kept = int(row["live_objects"])
            assert kept == reachable if row["kind"] in ("full", "cycles") else kept >= reachable


@on_each_shape(COLLECTORS)
def test_the_minimum_heap_fits_and_one_within_a_step_below_does_not(
    heapsim, trace, manager, tmp_path
):
    command = ("run", trace, "--manager", manager, "--heap")
    minimum = heapsim.json(*command, "1x")["heap_bytes"]
    peak = heapsim.json("info", trace)["peak_bytes"]["reach"]
    step = minimum * 50 // peak
    assert minimum == -(-step * peak // 50)
    below = -(-(step - 1) * peak // 50)
    heaps = f"{below}:{minimum - 1}:4K,{minimum - 1}"
    heapsim("sweep", trace, "-o", tmp_path, "--managers", manager, "--heaps", heaps)
    statuses = [row["status"] for row in csv.DictReader((tmp_path / "results.csv").open())]
    assert "heap-too-small" in statuses
