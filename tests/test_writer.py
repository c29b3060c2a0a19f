"""libheapsim, installed and used as a runtime would use it."""

import csv
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(heapsim, tmp_path_factory):
    path = tmp_path_factory.mktemp("writer") / "a prefix"
    build = os.path.relpath(heapsim.path.parent, ROOT)
    command = ("make", "-s", "install-writer", f"BUILD={build}", f"PREFIX={path}")
    output_of(*command, cwd=ROOT, env=os.environ | {"MAKEFLAGS": ""})
    return path


def build(prefix, source, static=False):
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    query = ["pkg-config", "--cflags", "--libs", "heapsim", *(["--static"] if static else [])]
    flags = shlex.split(output_of(*query, env=environment))
    if static:
        flags[flags.index("-lheapsim")] = "-l:libheapsim.a"
    else:
        flags.append(f"-Wl,-rpath,{prefix}/lib")
    if "__asan" in output_of("nm", prefix / "lib/libheapsim.a"):
        flags.append("-fsanitize=address,undefined")
    program = prefix / Path(source).stem
    output_of("gcc", "-Wall", "-Werror", ROOT / source, *flags, "-o", program)
    return program


@pytest.fixture(scope="module")
def calls(prefix):
    program = build(prefix, "tests/programs/writer_calls.c", static=True)
    return lambda scenario, path: output_of(program, scenario, path).strip()


def test_the_example_and_the_oracle_keep_the_same_objects(heapsim, prefix, tmp_path):
    trace = tmp_path / "t.hst"
    printed = output_of(build(prefix, "traces/writer/example/lists.c"), trace)
    collections = [tuple(map(int, line.split(","))) for line in printed.splitlines()]
    rows = csv.DictReader(heapsim("oracle", trace, "--csv").stdout.splitlines())
    lives = [(int(row["born"]), float(row["reach"] or "inf")) for row in rows]
    assert len(collections) > 20
    for clock, survivors in collections:
        assert sum(born <= clock < death for born, death in lives) == survivors
    heapsim("run", trace, "--manager", "genms", "--check")


@pytest.mark.parametrize("library", ["libheapsim.a", "libheapsim.so"])
def test_only_the_headers_names_are_exported(prefix, library):
    listing = output_of("nm", "--extern-only", "--defined-only", "-j", prefix / "lib" / library)
    header = (prefix / "include/heapsim.h").read_text()
    assert "heapsim_open" in listing
    assert [name for name in listing.split() if f"{name}(" not in header] == []


def test_every_call_writes_its_event(heapsim, calls, tmp_path):
    assert calls("every", tmp_path / "t.hst") == "finished"
    assert heapsim("dump", tmp_path / "t.hst").stdout.splitlines() == [
        *("layout 12 4", "note source a test", "class 1 zeroed align 16 pointers 12 array 20"),
        *("as 1", "new 1 40 main", "root 9 1", "begin", "thread 7", "new 2 16", "link 1 12 2"),
        *("store 2 12 4", "load 1 20 8", "work 50", "realloc 3 24 2 main", "forget 1 12"),
        *("use 3", "discard 3 4 16", "touch 4096 8192", "release 8192 4096", "wait 1000"),
        *("trim 64", "mallopt -1 -2", "exit", "free 1"),
    ]


@pytest.mark.parametrize(
    ("scenario", "outcome"),
    [
        ("outside", "call 2, heapsim_load: 8 bytes at offset 12 lie outside the object"),
        ("unknown", "call 2, heapsim_link: no object has the ID 0x7"),
        ("moved", "call 3, heapsim_use: no object has the ID 0x1"),
        ("full", "File too large"),
        ("memory", "out of memory"),
        ("abandon", "abandoned"),
        ("exit", ""),
    ],
)
def test_a_failure_is_returned_and_leaves_the_old_file(calls, tmp_path, scenario, outcome):
    (tmp_path / "t.hst").write_text("earlier")
    assert outcome in calls(scenario, tmp_path / "t.hst")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_bad_path_and_a_broken_pipe_are_errors(calls, tmp_path):
    assert "Broken pipe" in calls("pipe", "")
    assert "No such file" in calls("every", tmp_path / "missing/t.hst")


def test_a_child_of_fork_cannot_spoil_the_trace(heapsim, calls, tmp_path):
    child, parent = calls("fork", tmp_path / "t.hst").splitlines()
    assert ("belongs to the process that opened it" in child, parent) == (True, "finished")
    assert heapsim("dump", tmp_path / "t.hst").stdout == "new 1 16\n"
