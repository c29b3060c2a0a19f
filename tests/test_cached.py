"""The command that shows and clears the cache."""

from conftest import Heapsim


def test_what_is_slow_is_kept_for_a_short_trace_and_can_be_cleared(heapsim, tmp_path):
    cache = tmp_path / "cache"
    heapsim = Heapsim(cache, heapsim.path)
    assert heapsim.json("cached")["entries"] == 0
    for manager in ("glibc", "genms", "marksweep"):
        heapsim("run", "-", "--manager", manager, input="new 1 64\nroot 0 1\nnew 2 8\n")
    (tmp_path / "long").write_text("new 1 64\nload 1 8 8\n" * 110_000)
    heapsim("info", tmp_path / "long")
    sizes = [path.stat().st_size for path in cache.iterdir()]
    (cache / "mine.txt").write_text("not heapsim's")

    shown = heapsim.json("cached")
    assert (shown["folder"], shown["entries"]) == (str(cache), len(sizes))
    assert sum(sizes) <= shown["total_bytes"] <= sum(sizes) + 65536 * len(sizes)
    assert (shown["kinds"]["log"]["entries"], shown["kinds"]["minimum"]["entries"]) == (1, 2)
    assert shown["kinds"]["tape"]["total_bytes"] >= max(sizes)
    assert heapsim.json("cached", "--clear")["removed"] == shown
    assert [path.name for path in cache.iterdir()] == ["mine.txt"]
