"""What `lea` does as dlmalloc does: growing in place, malloc_trim and mallopt."""

import pytest

KB = 1 << 10
MXFAST, TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD, MMAP_MAX = 1, -1, -2, -3, -4


@pytest.fixture
def run(heapsim):
    def run(text, *options):
        words = ("run", "-", "--manager", "lea", "--oracle", "program", "--check", *options)
        return heapsim.json(*words, input=text)

    return run


@pytest.fixture
def operations(run):
    return lambda text: run(text, "--operations")["operations"]


def written(name, size):
    return f"new {name} {size}\nstore {name} 0 {size}\n"


def test_a_block_at_the_top_grows_with_the_heap_and_is_never_copied(run):
    steps = "".join(f"realloc 1 {size * KB} 1\n" for size in range(2, 201))
    assert run(f"new 1 {KB}\n{steps}free 1\n")["copied_bytes"] == 0


def test_a_block_that_is_hemmed_in_is_copied_with_its_pointers(run):
    text = "new 1 1000\nnew 2 8\nlink 1 16 2\nrealloc 3 5000 1\nnew 4 1000\nload 3 16 8\nfree 3\n"
    assert run(text)["copied_bytes"] == 1000


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        ("", "", 200),
        ("", "trim 0\n", 0),
        ("", f"trim {100 * KB}\n", 100),
        ("", f"trim {1 << 40}\n", 200),
        (f"mallopt {TRIM_THRESHOLD} {64 * KB}\n", "", 0),
        (f"mallopt {TRIM_THRESHOLD} {64 * KB}\nmallopt {TOP_PAD} {40 * KB}\n", "", 40),
        (f"mallopt {MMAP_THRESHOLD} {64 * KB}\n", "", 0),
        (f"mallopt {MMAP_THRESHOLD} {64 * KB}\nmallopt {MMAP_MAX} 0\n", "", 200),
    ],
)
def test_freed_pages_stay_until_the_top_is_trimmed(run, before, after, kept):
    text = before + written(1, 200 * KB) + "free 1\n" + after + f"mallopt {MMAP_MAX} 9\n"
    result = run(text + written(2, 1000 * KB) + "free 2\n")
    assert result["footprint_bytes"] / KB == pytest.approx(1000 + kept, abs=16)


def test_a_trim_is_heeded_under_an_oracle_too(run):
    text = written(1, 200 * KB) + "new 2 8\n{}" + written(3, 1000 * KB)
    kept, trimmed = (run(text.format(call), "--oracle", "live") for call in ("", "trim 0\n"))
    assert trimmed["footprint_bytes"] < kept["footprint_bytes"] - 190 * KB


@pytest.mark.parametrize(("limit", "quick_frees"), [(0, 0), (24, 1), (80, 3), (81, 2)])
def test_mallopt_bounds_the_quick_lists(operations, limit, quick_frees):
    text = f"mallopt {MXFAST} {limit}\nnew 1 16\nnew 2 64\nnew 3 80\nfree 1\nfree 2\nfree 3\n"
    assert operations(text)["LEA_QUICK_FREE"] == quick_frees
