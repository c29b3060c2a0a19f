"""Real libraries as managers. A toy malloc, whose effects are known, judges the machinery."""

import csv
import io
import shutil
import statistics
import subprocess

import pytest
from conftest import ROOT, Heapsim
from random_traces import ALL_SIZES, SMALL_SIZES, as_text, random_trace

MALLOCS = ["glibc", "jemalloc", "mimalloc", "tcmalloc"]
PAGE = 4096
MB = 1 << 20
TRIGGER = 777


@pytest.fixture
def run(heapsim, tmp_path):
    """Runs a text trace under the `program` oracle; with a status, returns the complaint."""

    def run(text, manager, *options, **settings):
        path = tmp_path / "trace.txt"
        path.write_text(text)
        command = heapsim.error if "status" in settings else heapsim.json
        return command(
            "run", path, "--manager", manager, "--oracle", "program", *options, **settings
        )

    return run


@pytest.fixture
def toy(tmp_path):
    def build(*macros):
        path = tmp_path / "a folder" / "libtoy.so"
        path.parent.mkdir(exist_ok=True)
        flags = ["-O1", "-fno-builtin", "-shared", "-fPIC", *(f"-D{each}" for each in macros)]
        subprocess.run(["cc", *flags, "-o", path, ROOT / "tests/programs/toy_malloc.c"], check=True)
        return path

    return build


def pages_more(result, base):
    return (result["footprint_bytes"] - base["footprint_bytes"]) // PAGE


def touched(name, size):
    return f"new {name} {size}\nstore {name} 0 {size}\n"


def test_the_list_marks_them(heapsim):
    listed = {
        each["name"]: each["kind"] for each in heapsim.json("list")["managers"] if each["real"]
    }
    assert listed == dict.fromkeys(MALLOCS, "allocator") | {"boehm": "collector"}


@pytest.mark.parametrize(("seed", "manager"), list(enumerate(MALLOCS)))
def test_threaded_runs_pass_the_check_and_repeat(run, seed, manager):
    text = as_text(random_trace(seed, 4000, pool=60, sizes=[*ALL_SIZES, 300_000], begin=seed % 2))
    oracle = ("--oracle", ["program", "live", "reach", "program"][seed])
    tuned = {"MALLOC_CONF": "tcache:false", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    assert run(text, manager, *oracle, "--check") == run(text, manager, *oracle, env=tuned)


def test_the_footprint_has_the_metadata_and_not_what_is_unmapped(run, toy):
    library = toy()
    base = run("new 1 8\nload 1 0 0\nfree 1\nnew 2 8\n", library)
    kept = "".join(touched(name, 3 * PAGE) for name in range(1, 11))
    assert pages_more(run("new 99 8\nfree 99\n" + kept, library), base) == 10 * 4 - 1
    freed = "".join(touched(name, 3 * PAGE) + f"free {name}\n" for name in range(1, 11))
    assert pages_more(run(freed, library), base) == 4 - 1


def test_instructions_are_counted_exactly(run, toy):
    """The count passes what one note of the log holds."""
    loop = 'ON_TRIGGER=__asm__ volatile("mov ${}, %%ecx; 1: dec %%ecx; jnz 1b" ::: "ecx")'
    short, long = (
        run(f"new 1 {TRIGGER}\n", toy(loop.format(turns)))["manager_instructions"]
        for turns in (1, 70_000_001)
    )
    assert long - short == 140_000_000


def test_the_librarys_accesses_miss_in_the_caches(run, toy):
    library = toy("ON_TRIGGER=memset(map(100 * PAGE), 1, 100 * PAGE)")
    plain, busy = (run(f"new 1 {size}\n", library) for size in (8, TRIGGER))
    assert 0 <= busy["misses"]["l2"] - plain["misses"]["l2"] - 100 * PAGE // 128 < 8
    assert busy["mutator_stall_cycles"] == 0
    assert busy["manager_instructions"] < 100 * PAGE / 16, "rep stosb was counted by the byte"


def test_the_clock_is_the_programs(run, toy):
    library = toy("ON_TRIGGER=leak_pages(time(NULL))")
    early, late = (run(f"work {work}\nnew 1 {TRIGGER}\n", library) for work in (0, 100 * 10**9))
    assert pages_more(late, early) == 50
    text = f"new 1 {TRIGGER}\n"
    faster = [run(f"work {work}\n{text}", library, "--machine=modern") for work in (100 * 10**9, 0)]
    assert pages_more(*faster) == 12  # 0.4 cycles an instruction, at 3.192 GHz
    assert pages_more(run(f"wait {70 * 10**9}\nnew 1 {TRIGGER}\n", library), early) == 70


def test_each_free_is_made_by_the_thread_that_made_it(run, toy):
    library = toy("ON_FREE=leak_pages(header->owner == pthread_self() ? 0 : 100)")
    start = f"new 1 {TRIGGER}\nnew 2 {TRIGGER}\nthread 7\nnew 3 {TRIGGER}\nthread 0\n"
    base = run(start + "free 1\nfree 2\nthread 7\nfree 3\nnew 4 8\n", library)
    one_remote = run(start + "free 1\nthread 7\nfree 2\nfree 3\nnew 4 8\n", library)
    all_remote = run(start + "free 3\nthread 7\nfree 1\nfree 2\nnew 4 8\n", library)
    assert [round(pages_more(each, base), -2) for each in (one_remote, all_remote)] == [100, 300]


@pytest.mark.parametrize(
    ("ending", "later", "is_reused"),
    [
        ("exit\n", "", True),
        ("", "", True),
        ("", "thread {}\nwork 1\n", False),
        ("", "thread {}\nexit\n", False),
        ("touch 0 1\n", "", False),
    ],
    ids=["exit", "last turn", "a later turn", "a later exit", "never"],
)
def test_a_threads_memory_is_used_again_once_it_has_ended(run, ending, later, is_reused):
    def threads(count):
        turn = "thread {0}\nnew {0} 60000\nstore {0} 0 60000\nfree {0}\n" + ending
        return "".join(each.format(name) for each in (turn, later) for name in range(1, count))

    more = pages_more(run(threads(45), "glibc"), run(threads(5), "glibc"))
    assert more < 30 if is_reused else more >= 40 * 15


def test_a_fork_leaves_one_thread_and_the_others_numbers_are_new_threads(run, toy):
    library = toy("ON_FREE=leak_pages(header->owner == pthread_self() ? 0 : 100)")
    start = f"touch 0 1\nthread 1\nnew 1 {TRIGGER}\nthread 2\nnew 2 {TRIGGER}\n"
    end = "free 2\nthread 1\nfree 1\n"
    forked, begun = (run(f"{start}{word}\n{end}", library) for word in ("fork", "begin"))
    assert round(pages_more(forked, begun), -1) == 100


def test_trim_and_mallopt_reach_the_library(run):
    """The last small block pins the break, so only a trim gives the others' pages back."""
    small = "".join(touched(name, 2000) for name in range(1, 10_002))
    frees = "".join(f"free {name}\n" for name in range(1, 10_001))
    large = touched(20_000, 20 * MB)
    texts = [small + frees + large, small + frees + "trim 0\n" + large]
    texts.append("mallopt -3 1024\n" + "".join(touched(name, 2000) for name in range(1, 1001)))
    texts[2] = "mallopt -2 0\n" + texts[2]  # with no pad, each block gets a mapping of its own
    assert [round(run(text, "glibc")["footprint_bytes"] / MB) for text in texts] == [39, 20, 4]


def test_a_librarys_own_trim_comes_before_glibcs(run, toy):
    library = toy()
    assert pages_more(run("new 1 8\ntrim 30\n", library), run("new 1 8\ntrim 0\n", library)) == 30


def test_a_trimmed_break_and_a_moved_mapping_leave_the_footprint(run):
    small = "".join(touched(name, 50_000) for name in range(1, 401))
    small += "".join(f"free {name}\n" for name in range(1, 401))
    moved = touched(1000, 16 * MB) + "new 1001 200000\nrealloc 1002 900000000 1000\n"
    result = run(small + moved + f"store 1002 {16 * MB} {8 * MB}\n", "glibc")
    assert 24 * MB < result["footprint_bytes"] < 25 * MB


@pytest.mark.parametrize("manager", [*MALLOCS, "boehm"])
def test_a_huge_object_costs_only_what_is_touched(run, manager):
    result = run(f"new 1 {4 << 30}\nstore 1 {3 << 30} 8\n", manager, "--heap", "5G")
    assert result["footprint_bytes"] < 32 * MB


@pytest.mark.parametrize(
    ("macro", "complaint"),
    [
        ("ON_TRIGGER=*(volatile char *)8 = 0", "crashed (Segmentation fault)"),
        ('ON_TRIGGER=write(2, "corrupt\\n", 8); abort()', "crashed (Aborted)"),
        ("ON_TRIGGER=_exit(0)", "exited with status 0"),
        ("ON_TRIGGER=return NULL", f"returned null for {TRIGGER} bytes"),
        ("ON_TRIGGER=return (void *)-4096", "not in memory that it mapped"),
        ("NO_CALLOC", "defines no calloc"),
        ("malloc=other", "is not a malloc library"),
    ],
)
def test_a_broken_library_is_named(run, toy, macro, complaint):
    line = run(f"class 1 zeroed\nnew 1 {TRIGGER}\nas 1\nnew 2 8\n", toy(macro), status=1)
    assert "libtoy.so" in line and complaint in line


def test_the_check_catches_a_library_that_reuses_a_live_object(run, toy):
    library = toy("ON_TRIGGER=static char *only; return only = only ? only : map(PAGE)")
    assert "overlaps" in run(f"new 1 {TRIGGER}\nnew 2 {TRIGGER}\n", library, "--check", status=1)


def test_what_cannot_run_is_refused(run, tmp_path):
    text = "new 1 8\n"
    assert "libjemalloc2" in run(text, "jemalloc", status=1, env={"HEAPSIM_LIBRARIES": tmp_path})
    assert "not a file" in run(text, tmp_path / "absent.so", status=1)
    assert "not a malloc library" in run(text, tmp_path / "trace.txt", status=1)
    assert "real library" in run(text, "glibc", "--native", status=2)
    assert "its own policy" in run(text, "boehm:sizing=jikes", status=2)


def test_a_caller_among_the_libraries_is_an_error(heapsim, tmp_path):
    """Its own work would be counted as the library's."""
    (tmp_path / "real").mkdir()
    shutil.copy(heapsim.path, tmp_path)
    shutil.copy(heapsim.path.parent / "real/watcher", tmp_path / "real")
    flags = subprocess.check_output(["pkg-config", "--cflags", "valgrind"], text=True).split()
    flags += ["-D_GNU_SOURCE", f"-I{ROOT}", "-no-pie", "-Wl,-Ttext-segment=0x10000000"]
    sources = (ROOT / "allocators/real/caller").glob("*.c")
    subprocess.run(["cc", *flags, "-o", tmp_path / "real/caller", *sources], check=True)
    moved = Heapsim(heapsim.cache, tmp_path / "heapsim")
    assert "has put the caller at" in moved.error("run", "-", "--manager", "glibc", input="new 1 8")


def test_a_cached_log_serves_until_the_library_changes(run, toy, tmp_path):
    runs = tmp_path / "runs"
    count_runs = f'ON_TRIGGER=mkdtemp((char[]){{"{runs}/XXXXXX"}}); leak_pages({{}})'
    text = f"new 1 {TRIGGER}\n" + "load 1 0 8\n" * 200_000
    runs.mkdir()
    library = toy(count_runs.replace("{}", "0"))
    first = run(text, library)
    assert run(text, library) == first
    assert len(list(runs.iterdir())) == 1
    assert pages_more(run(text, toy(count_runs.replace("{}", "50"))), first) == 50


@pytest.mark.parametrize("seed", [0, 5], ids=["8-byte pointers", "4-byte pointers"])
def test_boehm_keeps_what_is_reachable_and_little_else(heapsim, run, tmp_path, seed):
    text = as_text(random_trace(seed, 40_000, pool=60, sizes=[*SMALL_SIZES, 2000], begin=True))
    log = tmp_path / "log.csv"
    result = run(text, "boehm:grows=no", "--heap", "400K", "--check", "--gc-log", log)
    rows = list(csv.DictReader(io.StringIO(heapsim("oracle", "-", "--csv", input=text).stdout)))
    deaths = [int(row["reach"] or len(rows) + 1) for row in rows]
    collections = list(csv.DictReader(log.open()))
    assert len(collections) == result["collections"] > 1
    assert 0 < result["collection_cycles"] < result["manager_cycles"]
    garbage = [
        int(row["live_objects"]) - sum(death > clock for death in deaths[:clock])
        for row in collections
        for clock in [int(row["clock"])]
    ]
    assert min(garbage) >= 0 and statistics.median(garbage) < 5


def test_boehms_heap_is_a_limit(run):
    text = "".join(touched(name, 1000) + f"root {name % 500} {name}\n" for name in range(1, 9000))
    least = run(text, "boehm", "--heap", "1x")
    assert least["footprint_bytes"] < 1.1 * least["heap_bytes"] + 300_000
    assert "too small" in run(text, "boehm", "--heap", "400K", status=3)
    roomy, growing = (run(text, name, "--heap", "4M") for name in ("boehm:grows=no", "boehm"))
    assert least["collections"] > roomy["collections"] == 2
    assert growing["footprint_bytes"] < roomy["footprint_bytes"] / 2


def test_limits_that_boehm_never_reaches_share_a_log(heapsim, tmp_path):
    heapsim = Heapsim(tmp_path, heapsim.path)
    text = "".join(touched(name, 1000) + f"root {name % 50} {name}\n" for name in range(1, 2000))
    run = ("run", "-", "--manager", "boehm", "--heap")
    first, second = (heapsim.json(*run, heap, input=text) for heap in ("4M", "9M"))
    assert (first["heap_bytes"], second["heap_bytes"]) == (4 * MB, 9 * MB)
    assert first["cycles"] == second["cycles"] and first["collections"] > 0
    assert len(list(tmp_path.glob("log.*"))) == 1


def test_boehms_minimum_is_a_real_programs_and_larger_heaps_fit(heapsim, tmp_path):
    kept, count = 30_000, 180_000
    program, trace = tmp_path / "gc_list", tmp_path / "t.hst"
    source = ROOT / "tests/programs/gc_list.c"
    subprocess.run(["cc", "-O1", "-o", program, source, "-l:libgc.so.1"], check=True)
    lines = (
        f"as 1\nnew {name} 48\n" + (f"link {name} 0 {name - 1}\nroot 0 {name}\n" * (name <= kept))
        for name in range(1, count + 1)
    )
    heapsim("import", "-", "-o", trace, input="class 1 pointers 0\n" + "".join(lines))

    def really_fits(limit):
        command = [program, *map(str, (round(limit), kept, count))]
        return subprocess.run(command, capture_output=True).returncode == 0

    least = heapsim.json("run", trace, "--manager", "boehm", "--heap", "1x")["heap_bytes"]
    assert really_fits(1.15 * least) and not really_fits(0.85 * least)
    for heap in ("1.01x", "1.05x", "1.2x"):
        heapsim("run", trace, "--manager", "boehm", "--heap", heap)


def test_a_librarys_reads_of_unwritten_pages_cost_nothing(run, toy):
    loop = "volatile char *at = map(100 * PAGE); for (int n = 0; n < 100; n++) {}"
    actions = ("(void)at[n * PAGE]", "at[n * PAGE] += 1")
    read, written = (
        run(f"new 1 {TRIGGER}\n", toy("ON_TRIGGER=" + loop.format(it))) for it in actions
    )
    assert pages_more(written, read) == 100


def test_a_librarys_code_is_resident_outside_the_footprint(run, toy):
    """It runs through one megabyte of code, or jumps over it."""
    code = 'ON_TRIGGER=__asm__ volatile("{}; .rept 256; jmp 2f; .skip 4091; 2: ; .endr; 1:")'
    through, over = (run(f"new 1 {TRIGGER}\n", toy(code.format(it))) for it in ("nop", "jmp 1f"))
    assert through["footprint_bytes"] == over["footprint_bytes"]
    assert MB - 32 * PAGE <= through["unmanaged_bytes"] - over["unmanaged_bytes"] <= MB
    assert through["resident_bytes"] == through["footprint_bytes"] + through["unmanaged_bytes"]
    assert run("new 1 8\n", "glibc")["unmanaged_bytes"] == 0, "the program has its C library"


def test_the_footprints_parts_follow_the_librarys_sizes(run):
    """glibc gives 2,000 bytes a chunk of 2,016, eight of them its size tag."""
    text = "".join(touched(name, 2000) for name in range(1, 2001))
    text += "".join(f"root {name} {name}\nfree {name - 1}\n" for name in range(2, 2001, 2))
    parts = run(text + touched(9999, 4 * MB) + "root 0 9999\n", "glibc")["footprint"]
    assert parts["live"] == 1000 * 2000 + 4 * MB
    assert 1000 * 8 <= parts["internal"] <= 1000 * 8 + PAGE
    assert parts["external"] == pytest.approx(1000 * 2016, abs=3 * PAGE)
    assert 1000 * 8 < parts["metadata"] < 200_000


def test_delayed_frees_reach_the_library_late(run, toy):
    library = toy()
    text = "".join(touched(name, PAGE) + f"free {name}\n" for name in range(1, 101))
    prompt, delayed = run(text, library), run(text, f"{library}:delay=40K", "--check")
    assert pages_more(delayed, prompt) == 10 * 2
    assert delayed["footprint"]["floating"] == 10 * PAGE
