"""`oracle --sites` on traces worked out by hand, and its savings against mended traces."""

import random
import subprocess

import pytest
from conftest import ROOT

CHURN = ["new 9 100 churn", "use 9", "free 9"] * 1000


def sites_of(heapsim, lines):
    return {
        row["site"]: row
        for row in heapsim.json("oracle", "-", "--sites", input="\n".join(lines))["sites"]
    }


def test_late_leaked_and_unused_are_told_apart(heapsim):
    lines = [
        "new 1 5000 late",
        "store 1 0 5000",
        "new 2 3000 leaked",
        "new 3 2000 unused",
        "root 0 3",
        "new 4 9000 needed",
        "store 4 0 9000",
    ]
    sites = sites_of(heapsim, [*lines, *CHURN, "load 4 0 8", "free 4", "free 1"])
    assert list(sites)[:3] == ["late", "leaked", "unused"]
    for name, size, later in (
        ("late", 5000, 14_000),
        ("leaked", 3000, 11_000),
        ("unused", 2000, 9000),
    ):
        site = sites[name]
        assert site["drag"] == site[f"{name}_drag"] == size * (later + 100_000)
        assert site[f"{name}_saving_bytes"] == site["peak_bytes"]["program"] == size
    assert sites["needed"]["drag"] == sites["churn"]["drag"] == 0
    assert sites["needed"]["peak_bytes"]["program"] == 9000


def cache(teardown):
    entries = range(100, 200)
    lines = [f"new {entry} 800 cache" for entry in entries]
    return [*lines, *CHURN, *teardown(entries), "new 9 8 last"]


def read_and_free(entry):
    return [*(f"load {entry} {offset} 8" for offset in range(0, 800, 8)), f"free {entry}"]


@pytest.mark.parametrize("allocates", [False, True])
def test_a_teardown_hides_no_drag(heapsim, allocates):
    def teardown(entries):
        for entry in entries:
            yield from read_and_free(entry)
            if allocates and entry % 10 == 0:
                yield from ["new 9 8 message", "free 9"]

    site = sites_of(heapsim, cache(teardown))["cache"]
    assert site["late_drag"] > 100 * 800 * 100_000
    assert site["teardown_drag"] == pytest.approx(site["late_drag"])
    assert site["late_saving_bytes"] > 99 * 800 - 100


def test_work_before_a_teardown_is_need(heapsim):
    def sort_then_free(entries):
        yield from (f"load {entry} 0 8" for _ in range(3) for entry in entries)
        yield from (f"free {entry}" for entry in entries)

    assert sites_of(heapsim, cache(sort_then_free))["cache"]["drag"] == 0


def test_a_queue_that_is_consumed_is_no_teardown(heapsim):
    lines = [f"new {entry} 800 queue" for entry in range(100, 200)]
    for entry in range(100, 1000):
        lines += [*read_and_free(entry), f"new {entry + 100} 800 queue"]
    assert sites_of(heapsim, lines)["queue"]["late_drag"] == 0


@pytest.mark.parametrize("seed", range(5))
def test_a_saving_is_what_mending_the_site_saves(heapsim, seed):
    generator = random.Random(seed)
    steps = [[] for _ in range(400)]
    lives = []
    for name in range(1, 300):
        site = generator.choice("abc")
        used = min(name + generator.randrange(30), 399)
        lives.append((name, site, used, min(used + generator.randrange(80), 399)))
        steps[name].insert(0, f"new {name} {generator.randrange(8, 3000)} {site}")

    def trace(mended):
        lines = [list(step) for step in steps]
        for name, site, used, freed in lives:
            lines[used].append(f"use {name}")
            lines[used if site == mended else freed].append(f"free {name}")
        return [line for step in lines for line in step]

    def peak(mended):
        return heapsim.json("info", "-", input="\n".join(trace(mended)))["peak_bytes"]["program"]

    sites = sites_of(heapsim, trace(None))
    assert sum(site["peak_bytes"]["program"] for site in sites.values()) == peak(None)
    for name, site in sites.items():
        assert site["late_saving_bytes"] == peak(None) - peak(name) > 0


def test_wrappers_are_skipped_and_classes_are_spelt(heapsim):
    stacks = [
        (16, "xmalloc (u.c:3) < parse (p.c:7) < main (m.c:2)"),
        (
            16,
            "0x1f (libc) < strdup (libc) < xstrdup (u.c:9) < parse (p.c:8) < main (m.c:2)",
        ),
        (10, "must (u.c:20) < read (r.c:1) < main (m.c:3)"),
        (99, "must (u.c:20) < write (w.c:1) < main (m.c:4)"),
        (24, "new_node (t.c:5) < grow (t.c:9) < grow (t.c:10) < grow (t.c:10)"),
        (24, "new_node (t.c:5) < grow (t.c:9) < grow (t.c:10) < main (m.c:5)"),
        (24, "new_node (t.c:5) < main (m.c:6)"),
        (24, "[[I"),
        (24, "[Ljava.lang.String;"),
    ]
    sites = sites_of(heapsim, [f"new 1 {size} {stack}" for size, stack in stacks])
    assert {name: site["objects"] for name, site in sites.items()} == {
        "parse (p.c:7) < main (m.c:2)": 1,
        "parse (p.c:8) < main (m.c:2)": 1,
        "read (r.c:1) < main (m.c:3)": 1,
        "write (w.c:1) < main (m.c:4)": 1,
        "new_node (t.c:5) < grow (t.c:9) < grow (t.c:10)": 2,
        "new_node (t.c:5) < main (m.c:6)": 1,
        "int[][]": 1,
        "java.lang.String[]": 1,
    }


def test_without_frees_drag_runs_to_the_last_reachable(heapsim):
    lines = [
        "new 1 1000 kept",
        "root 0 1",
        *["new 9 100 churn"] * 10,
        "root 0 0",
        *["new 9 100 churn"] * 10,
    ]
    site = sites_of(heapsim, lines)["kept"]
    assert (site["unused_drag"], site["leaked_drag"]) == (1000 * 1000, 0)


def test_without_accesses_sites_are_ranked_by_the_peak(heapsim):
    lines = ["note lacks accesses", "new 1 10 small", "new 2 99 large", "free 2"]
    sites = sites_of(heapsim, lines)
    assert list(sites) == ["large", "small"]
    assert sites["small"]["drag"] is sites["small"]["leaked_saving_bytes"] is None


def test_the_table_gives_the_mean_idle_bytes(heapsim):
    table = heapsim("oracle", "-", "--sites", input="new 1 2048 a b\nroot 0 1\nnew 2 2048").stdout
    assert " ".join(table.splitlines()[2].split()) == "1.0 KB 2.0 KB 2.0 KB 0 B 0 B 2.0 KB a b"


def test_only_touched_memory_is_saved(heapsim):
    lines = ["new 1 1000000 spare", "store 1 0 1", "load 1 500000 8", "store 1 999999 1"]
    lines += ["new 2 40960 emptied", "store 2 0 40960", "discard 2 100 20480"]
    lines += ["new 3 8192 small", "store 3 0 8", "realloc 4 80000 3 grown"]
    lines += [*CHURN, "new 5 50000 peak", "store 5 0 50000", "free 5", "free 1", "free 2", "free 4"]
    sites = sites_of(heapsim, lines)
    # The last page of the first is short, and four whole pages of the second were given back.
    expected = {"spare": 4096 + 1000000 % 4096, "emptied": 6 * 4096, "grown": 4096}
    assert {name: sites[name]["late_saving_bytes"] for name in expected} == expected
    assert {name: sites[name]["touched_bytes"] for name in expected} == expected
    assert sites["spare"]["peak_bytes"]["program"] == 1000000


def test_the_peak_is_where_memory_is_touched_and_not_where_it_is_reserved(heapsim):
    lines = ["new 1 90000 buffer", "new 2 3000 early", *CHURN, "free 2", "new 3 8 last"]
    sites = sites_of(heapsim, [*lines, "store 1 0 90000"])
    assert sites["early"]["late_drag"] > 0
    assert sites["early"]["late_saving_bytes"] == 0


def test_what_is_written_and_never_read_is_counted(heapsim):
    lines = ["new 1 100 log", "store 1 0 8", "use 1", "new 2 200 log", "store 2 0 8", "load 2 0 8"]
    lines += ["new 3 400 blank", "new 4 800 moved", "store 4 0 8", "realloc 5 900 4 kept"]
    unread = {name: site["unread_bytes"] for name, site in sites_of(heapsim, lines).items()}
    assert unread == {"log": 100, "blank": 0, "moved": 0, "kept": 900}


def test_savings_hold_in_a_run_too_long_for_the_logs_and_the_young_objects_memory(heapsim):
    lines = ["new 1 3000 old", "new 2 2000 needed", "new 3 500 leaked"]
    lines += ["new 9 8 churn\nfree 9"] * 1_100_000
    sites = sites_of(heapsim, [*lines, "new 4 900 last", "use 2", "free 2", "free 1"])
    assert sites["old"]["late_saving_bytes"] == 3000
    assert sites["leaked"]["leaked_saving_bytes"] == 500
    assert sites["needed"]["drag"] == 0


def test_a_library_that_grows_a_buffer_makes_no_wrapper_of_its_caller(heapsim):
    grow = "allocate [new_allocator.h:137] < core::add (t.cc:5)"
    stacks = [
        (8, f"{grow} < load (m.cc:2) < __libc_start_main [libc.so.6]"),
        (64, f"{grow} < for_each [stl_algo.h:9] < save (m.cc:7)"),
        (16, "strdup [libc.so.6] < xstrdup (u.c:9) < parse (p.c:8)"),
        (32, "_IO_doallocbuf [libc.so.6] < puts [libc.so.6] < usage (tool) < main (tool)"),
    ]
    sites = sites_of(heapsim, [f"new 1 {size} {stack}" for size, stack in stacks])
    assert set(sites) == {
        "core::add (t.cc:5) < load (m.cc:2)",
        "core::add (t.cc:5) < save (m.cc:7)",
        "parse (p.c:8)",
        "usage (tool) < main (tool)",
    }
    assert sites["parse (p.c:8)"]["stack"] == stacks[2][1].split(" < ")


def test_a_function_goes_by_its_plain_name_and_its_stack_keeps_the_rest(heapsim):
    plain = {
        "Index::add(int, std::vector<char, std::allocator<char> > const&) const": "Index::add",
        "std::pair<int, int> const& (anonymous namespace)::f<int>(void (*)(int))": (
            "(anonymous namespace)::f"
        ),
        "Table<long>::name[abi:cxx11]() && [clone .cold]": "Table::name",
        "main::{lambda(auto:1&)#1}::operator()<int>(int&) const": "main::{lambda#1}::operator()",
        "Log& operator<< <char>(Log&, char)": "operator<<",
        "Big::operator+=<int>(int)": "Big::operator+=",
        "Key::operator<(Key const&) const": "Key::operator<",
        "Key::operator unsigned long() const": "Key::operator unsigned long",
        "void constants::cut<std::map<int, std::vec": "constants::cut",
        "<app::Tree<T> as app::Grow>::grow": "<app::Tree<T> as app::Grow>::grow",
        "shop.Order.<init>": "shop.Order.<init>",
        "a name of two words": "a name of two words",
    }
    sites = sites_of(heapsim, [f"new 1 8 {function} (a.cc:1)" for function in plain])
    assert {site["stack"][0]: name for name, site in sites.items()} == {
        f"{function} (a.cc:1)": f"{name} (a.cc:1)" for function, name in plain.items()
    }


def test_without_lines_the_standard_library_is_known_by_its_names(heapsim):
    visit = "decltype(auto) std::basic_format_arg<char>::_M_visit<std::__form (app)"
    stack = f"{visit} < std::string label<int>(int) (app) < std::rt::start (app) < main (app)"
    assert list(sites_of(heapsim, [f"new 1 8 {stack}"])) == ["label (app) < main (app)"]


def record_waste(heapsim, folder, source, *commands):
    """The sites, each under the mark of the line that it starts with."""
    source = ROOT / "tests/programs" / source
    for command in commands:
        subprocess.run(command.replace("SOURCE", str(source)), shell=True, cwd=folder, check=True)
    heapsim("record", "-o", folder / "t.hst", "--", folder / "waste")
    lines = source.read_text().splitlines()
    marked = {}
    for site in heapsim.json("oracle", folder / "t.hst", "--sites")["sites"]:
        _, found, line = site["site"].split(" < ")[0].rstrip(")").rpartition(f"({source.name}:")
        mark = lines[int(line) - 1].partition("// ")[2] if found else "elsewhere"
        marked.setdefault(mark, []).append(site)
    return marked


def total(sites, key):
    return sum(site[key] for site in sites)


@pytest.mark.parametrize(
    "commands",
    [
        ["clang++-22 -g -O2 SOURCE -o waste"],
        [
            "g++ -g SOURCE -o waste",
            "objcopy --only-keep-debug waste waste.debug",
            "objcopy --strip-all --add-gnu-debuglink=waste.debug waste",
        ],
    ],
)
def test_a_site_in_cpp_is_the_users_own_line(heapsim, tmp_path, commands):
    marked = record_waste(heapsim, tmp_path, "waste.cpp", *commands)
    assert total(marked["late"], "late_saving_bytes") > 0.9 * 2**20
    assert total(marked["untouched"], "late_saving_bytes") == 4096
    assert total(marked["unread"], "unread_bytes") == 500 * 901
    assert total(marked["read"], "unread_bytes") == 0
    assert total(marked["nested"], "objects") == 2 * 500
    assert total(marked["elsewhere"], "objects") == 1  # the C++ library's own, at start-up


def test_a_site_in_rust_is_the_users_own_line(heapsim, tmp_path):
    marked = record_waste(heapsim, tmp_path, "waste.rs", "rustc -g SOURCE -o waste")
    assert total(marked["late"], "allocated_bytes") == 2**18
    assert total(marked["nested"], "objects") > 300
    assert total(marked["elsewhere"], "allocated_bytes") < 4096


def test_without_lines_it_says_how_to_get_them(heapsim):
    def advice(site):
        return heapsim("oracle", "-", "--sites", input=f"note source native\nnew 1 8 {site}").stderr

    assert "-g" in advice("0x11d8 (tool) < main (tool)")
    assert advice("main (tool.c:3)") == ""
