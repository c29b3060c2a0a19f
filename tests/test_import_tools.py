"""Files that mtrace and heaptrack really write, against those tools' own readers."""

import csv
import os
import re
import subprocess
from collections import Counter

import pytest
from conftest import ROOT


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options).stdout


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("tools") / "calls"
    subprocess.run(["gcc", "-g", ROOT / "tests/programs/malloc_calls.c", "-o", path], check=True)
    return path


def blocks_of(heapsim, trace):
    return list(csv.DictReader(heapsim("oracle", trace, "--csv").stdout.splitlines()))


def test_mtrace_finds_the_same_leaks(heapsim, program, tmp_path):
    log = tmp_path / "log"
    environment = {"LD_PRELOAD": "libc_malloc_debug.so.0", "MALLOC_TRACE": str(log)}
    output_of(program, env=os.environ | environment)
    leaks = re.findall(r"(?m)^0x\w+ +(0x\w+) +at", output_of("mtrace", log))
    kept = [int(block["bytes"]) for block in blocks_of(heapsim, log) if not block["program"]]
    assert len(kept) > 10
    assert sorted(kept) == sorted(int(size, 16) for size in leaks)


def test_heaptrack_finds_the_same_sizes_and_peak(heapsim, program, tmp_path):
    # With no display, heaptrack cannot open its window afterwards.
    output_of("heaptrack", "-o", tmp_path / "named", program, env={"PATH": os.defpath})
    output_of("heaptrack", "--raw", "-o", tmp_path / "bare", program)
    (named,), (bare,) = tmp_path.glob("named.*"), tmp_path.glob("bare.*")
    histogram = tmp_path / "histogram"
    report = output_of("heaptrack_print", "--print-histogram", histogram, named)
    sizes = dict(line.split() for line in histogram.read_text().splitlines())
    (peak,) = re.findall(r"peak heap memory consumption: ([\d.]+)K", report)
    for trace in (named, bare):
        counted = Counter(block["bytes"] for block in blocks_of(heapsim, trace))
        assert counted == {size: int(count) for size, count in sizes.items()}
        info = heapsim.json("info", trace)
        assert info["peak_bytes"]["program"] == pytest.approx(float(peak) * 1000, abs=10)
    assert " main (malloc_calls.c:16)\n" in heapsim("dump", named).stdout
