"""The settings of real libraries: each has its effect, or is refused."""

import csv
import subprocess

import pytest
from conftest import ROOT

MB = 1 << 20


def blocks(first, count, size):
    names = range(first, first + count)
    births = "".join(f"new {name} {size}\nstore {name} 0 {size}\n" for name in names)
    return births, "".join(f"free {name}\n" for name in names)


# Each job takes 4 MB and frees it, under a block that stays. The threads outlast all the jobs.
POOL = "touch 0 1\n" + "".join(
    f"thread {thread}\n{births}{blocks(10_000 + thread, 1, 4000)[0]}{frees}"
    for thread in range(1, 7)
    for births, frees in [blocks(1, 1000, 4000)]
)

# tcmalloc looks at its release rate only once 2 GB have been freed.
CHURN = f"new 1 {MB}\nfree 1\n" * 2100


def burst(size, then="wait 100000000\n"):
    """20 MB of blocks come and go; after a little more work, 20 MB outside the heap are used."""
    births, frees = blocks(1, 20 * MB // size, size)
    return births + frees + (then + "".join(blocks(1, 20, 40_000))) * 3 + f"touch 0 {20 * MB}\n"


@pytest.fixture
def resident(heapsim):
    def resident(text, manager):
        result = heapsim.json("run", "-", "--manager", manager, "--oracle", "program", input=text)
        return result["resident_bytes"] / MB

    return resident


@pytest.mark.parametrize(
    ("text", "large", "small"),
    [
        (POOL, "glibc", "glibc:arenas=1"),
        (POOL, "glibc:arenas=default", "glibc:MALLOC_ARENA_MAX=1"),
        (POOL, "jemalloc", "jemalloc:arenas=1"),
        (POOL, "jemalloc", "jemalloc:MALLOC_CONF=tcache%3Afalse%2Cnarenas%3A1"),
        (burst(4000), "glibc:trim_threshold=1G", "glibc"),
        (burst(4000), "glibc:top_pad=64M", "glibc"),
        (burst(4000), "glibc:GLIBC_TUNABLES=glibc.malloc.top_pad=0x4000000", "glibc"),
        (burst(MB), "glibc:trim_threshold=1G:mmap_threshold=64M", "glibc:trim_threshold=1G"),
        (burst(4000), "jemalloc", "jemalloc:decay=0"),
        (burst(4000), "mimalloc:purge_delay=100000", "mimalloc:purge_delay=0"),
        (CHURN + burst(MB), "tcmalloc:release_rate=0", "tcmalloc:release_rate=1000"),
    ],
    ids=lambda value: value if len(value) < 99 else "",
)
def test_a_setting_keeps_or_gives_back_the_idle_memory(resident, text, large, small):
    assert 15 < resident(text, large) - resident(text, small) < 23


def test_a_library_sees_the_processors_that_the_trace_notes(heapsim, resident):
    """jemalloc has one arena on one processor, and else four for each."""
    alone, many = (resident(f"note processors {count}\n{POOL}", "jemalloc") for count in (1, 200))
    assert alone == pytest.approx(resident(POOL, "jemalloc:arenas=1"), abs=0.1)
    assert many == pytest.approx(resident(POOL, "jemalloc"), abs=0.1)
    text = "note processors 0\nnew 1 8\n"
    assert "from 1 to 1024" in heapsim.error("run", "-", "--manager", "glibc", input=text)


def test_settings_are_swept_under_names_that_can_be_run_again(heapsim, tmp_path):
    (tmp_path / "t").write_text("new 1 8\n")
    managers = "glibc:arenas=default/2,jemalloc:decay=5:MALLOC_CONF=/narenas%3a1%2ctcache%3Afalse"
    options = ("--managers", managers, "--oracles", "program")
    heapsim("sweep", tmp_path / "t", "-o", tmp_path / "out", *options)
    names = [row["manager"] for row in csv.DictReader((tmp_path / "out/results.csv").open())]
    tuned = "jemalloc:decay=5:MALLOC_CONF=narenas%3A1%2Ctcache%3Afalse"
    assert names == ["glibc", "glibc:arenas=2", "jemalloc:decay=5", tuned]
    assert heapsim.json("run", tmp_path / "t", "--manager", tuned)["manager"] == tuned


def test_a_users_library_gets_its_variable(heapsim, resident, tmp_path):
    library = tmp_path / "libtoy.so"
    macro = '-DON_TRIGGER=leak_pages(256 * strspn(getenv("TOY"), ":,/%"))'
    source = ROOT / "tests/programs/toy_malloc.c"
    subprocess.run(["cc", "-shared", "-fPIC", macro, "-o", library, source], check=True)
    text = "new 1 777\n"
    assert resident(text, f"{library}:TOY=%3A%2C%2F%25") - resident(text, f"{library}:TOY=x") == 4
    misspelt = ("run", "-", "--manager", f"{library}:TOY=x:TOYS=x")
    assert "never reads TOYS" in heapsim.error(*misspelt, input=text)


@pytest.mark.parametrize(
    ("manager", "status", "cause"),
    [
        ("lea:MALLOC_CONF=x", 2, "has no option"),
        ("glibc:decay=1", 2, "has no option"),
        ("glibc:arenas=0", 2, "from 1 to"),
        ("glibc:MALLOC_CONF=narenas%3A1", 2, "no effect"),
        ("glibc:MALLOC_ARENA_TEST=2", 2, "no effect"),
        ("glibc:MALLOC_TOP_PAD_=1M", 2, "whole number"),
        ("glibc:GLIBC_TUNABLES=glibc.malloc.tcache_max=2000", 2, "from 0 to 1032"),
        ("glibc:arenas=2:MALLOC_ARENA_MAX=3", 2, "set twice"),
        ("jemalloc:arenas=2:MALLOC_CONF=narenas%3A3", 2, "set twice"),
        ("jemalloc:MALLOC_CONF=narenas:1", 2, "%3A"),
        ("jemalloc:MALLOC_CONF=50%", 2, "%25"),
        ("jemalloc:LD_PRELOAD=x", 2, "sets LD_PRELOAD itself"),
        ("jemalloc:GLIBC_TUNABLES=glibc.malloc.top_pad=1", 2, "only the manager glibc"),
        ("mimalloc:MIMALLOC_EAGER_COMMIT=maybe", 2, "a number, yes or no"),
        ("jemalloc:MALLOC_CONF=narena%3A1", 1, "Invalid conf pair: narena:1"),
        ("jemalloc:MALLOC_CONF=background_thread%3Atrue", 1, "a thread of its own"),
        ("jemalloc:MALLOC_ARENA_MAX=1", 1, "never reads MALLOC_ARENA_MAX"),
        ("mimalloc:MIMALLOC_DELAY=1", 1, "never reads MIMALLOC_DELAY"),
        ("tcmalloc:TCMALLOC_RELEASE=1", 1, "never reads TCMALLOC_RELEASE"),
        ("boehm:GC_FREE_SPACE=4", 1, "never reads GC_FREE_SPACE"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(heapsim, manager, status, cause):
    arguments = ("run", "-", "--manager", manager, "--heap", "4M")
    assert cause in heapsim.error(*arguments, input="new 1 8\n", status=status)
