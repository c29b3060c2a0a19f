"""What is resident: pages outside the heap, pages only read or discarded, and frees in place."""

import pytest

PAGE = 4096
MB = 1 << 20
MALLOCS = ["glibc", "jemalloc", "mimalloc", "tcmalloc"]


@pytest.fixture
def run(heapsim):
    def run(text, manager="lea", *options):
        defaults = ("--manager", manager, "--oracle", "program", "--heap", "600M")
        return heapsim.json("run", "-", *defaults, *options, input=text)

    return run


def written(name, size):
    return f"new {name} {size}\nstore {name} 0 {size}\n"


def megabytes(result, key="footprint_bytes"):
    return round(result[key] / MB)


def test_resident_bytes_are_the_peak_of_the_sum(run):
    heap_peak = f"touch 0 {MB}\n" + written(1, 10 * MB) + "free 1\n"
    joint_peak = written(2, 4 * MB) + f"touch {MB} {8 * MB}\nrelease 0 {9 * MB}\nfree 2\n"
    result = run(heap_peak + joint_peak + f"touch {20 * MB} {12 * MB}\n")
    assert (megabytes(result), megabytes(result, "resident_bytes")) == (10, 13)
    assert result["unmanaged_bytes"] == 9 * MB


def test_pages_outside_the_heap_are_paged_but_not_cached(heapsim, run):
    use, sweep = "load 1 0 8\n", f"touch 0 {100 * PAGE}\n"
    text = written(1, 8) + sweep + use + sweep + use
    process, heap = (
        run(text, "lea", "--ram", "200K", "--paging", it) for it in ("process", "heap")
    )
    assert (process["page_faults"], heap["page_faults"]) == (102, 0)
    assert process == run(text, "lea", "--ram", "200K")
    assert process["misses"] == run(written(1, 8) + use + use)["misses"]
    assert (
        process["resident_bytes"] == heap["resident_bytes"] == heap["footprint_bytes"] + 100 * PAGE
    )
    arguments = ("run", "-", "--manager", "lea", "--paging", "all")
    assert "process or heap" in heapsim.error(*arguments, input=text, status=2)


@pytest.mark.parametrize(
    ("start", "pages"),
    [
        ("note source native\n", None),
        ("note source java\n", None),
        ("note source native\ntouch 0 1\n", 1),
        ("note source rep\n", 0),
    ],
)
def test_a_recording_of_the_heap_alone_has_no_resident_bytes(run, start, pages):
    result = run(start + written(1, 8))
    expected = (
        (None, None) if pages is None else (result["footprint_bytes"] + pages * PAGE, pages * PAGE)
    )
    assert (result["resident_bytes"], result["unmanaged_bytes"]) == expected


@pytest.mark.parametrize("manager", ["lea", "msexplicit", "glibc"])
def test_a_free_happens_where_the_program_made_it(run, manager):
    start = written(1, 20 * MB) + f"new 2 {20 * MB}\n"
    store = f"store 2 0 {20 * MB}\n"
    assert megabytes(run(start + "free 1\n" + store, manager, "--check")) == 20
    assert megabytes(run(start + store + "free 1\n", manager, "--check")) == 40


def test_a_free_keeps_its_place_among_single_words(run):
    start = f"new 1 {MB}\nnew 2 {MB}\n"
    first, second = ("".join(f"store {it} {PAGE * n} 8\n" for n in range(99)) for it in (1, 2))
    early, late = run(start + first + "free 1\n" + second), run(start + first + second + "free 1\n")
    assert late["footprint_bytes"] - early["footprint_bytes"] == 98 * PAGE


@pytest.mark.parametrize("manager", ["lea", "glibc"])
def test_the_last_frees_are_charged(run, manager):
    births = "".join(written(name, 200) for name in range(1, 1001))
    frees = "".join(f"free {name}\n" for name in range(1, 1001))
    kept, freed, followed = (
        run(births + end, manager)["manager_instructions"] for end in ("", frees, frees + "new 1 1")
    )
    assert freed - kept > 1000 * 20
    assert 0 < followed - freed < 1000


def test_the_programs_starting_heap_is_made_at_the_last_begin_or_fork(run):
    parent = written(1, 30 * MB) + "begin\nwork 5\nfork\nfree 1\n" + written(2, 10 * MB)
    result = run(parent + f"touch 0 {MB}\nfork\nwork 7\nfree 2\n" + written(3, 2 * MB))
    assert (megabytes(result), megabytes(result, "resident_bytes")) == (10, 11)
    assert result["mutator_instructions"] == 7


@pytest.mark.parametrize("manager", ["lea", "marksweep", "glibc"])
def test_pages_that_are_only_read_cost_nothing(run, manager):
    reads = "".join(f"load 1 {offset} 1\n" for offset in range(0, 200 * MB, 16 * PAGE))
    text = f"class 1 zeroed\nas 1\nnew 1 {200 * MB}\nstore 1 {100 * MB} {3 * MB}\n"
    assert megabytes(run(text + reads + f"load 1 0 {200 * MB}\n", manager)) == 3


def test_a_java_object_is_resident_wherever_it_is_read(run):
    assert megabytes(run(f"note source java\nnew 1 {8 * MB}\nload 1 0 {8 * MB}\n")) == 8


def test_unwritten_bytes_on_a_resident_page_still_miss_in_the_caches(run):
    text = f"new 1 {MB}\n" + "".join(f"store 1 {page * PAGE} 8\n" for page in range(100))
    reads = "".join(f"load 1 {page * PAGE + 2048} 8\n" for page in range(200))
    assert run(text + reads)["misses"]["l2"] - run(text)["misses"]["l2"] == 100


def test_a_resized_object_stays_unwritten_where_it_was(run):
    text = f"new 1 {10 * MB}\nstore 1 0 {2 * MB}\nrealloc 2 {50 * MB} 1\nload 2 0 {50 * MB}\n"
    assert megabytes(run(text, "glibc")) == 2


def test_a_copy_of_unwritten_pages_makes_only_its_destination_resident(run):
    start = f"new 1 {10 * MB}\nstore 1 0 {2 * MB}\n"
    neighbour, growth = "new 3 20000\nroot 0 3\n", f"realloc 2 {50 * MB} 1\n"
    assert megabytes(run(start + neighbour + growth, "marksweep")) == 2 + 10
    assert megabytes(run(start + growth, "marksweep")) == 2  # it grows where it is


@pytest.mark.parametrize("manager", ["lea", "msexplicit", "marksweep", "semispace", "glibc"])
def test_discarded_pages_leave_until_they_are_written(run, manager):
    text = written(1, 20 * MB) + f"root 0 1\ndiscard 1 {MB} {18 * MB}\nload 1 0 {20 * MB}\n"
    text += f"store 1 {MB} {4 * MB}\n" + written(2, 20 * MB)
    assert megabytes(run(text, manager, "--check")) == 26


def test_a_discard_spares_what_has_taken_a_dead_objects_place(run):
    text = written(1, 20 * MB) + written(2, 20 * MB) + f"root 0 2\ndiscard 1 0 {20 * MB}\nfree 1\n"
    assert megabytes(run(text + written(3, 20 * MB), "lea", "--oracle", "live")) == 40


@pytest.mark.parametrize("manager", ["lea", *MALLOCS])
def test_a_trace_without_accesses_counts_its_blocks_as_written(run, manager):
    blocks = "0\n1000\n1000\n1\n" + "".join(f"a {name} 65536\n" for name in range(1000))
    result = run(blocks, manager)
    assert 62.5 * MB <= result["footprint_bytes"] <= 67 * MB
    assert result["mutator_stall_cycles"] == 0
