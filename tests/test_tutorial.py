"""Follows docs/adding-a-collector.md in a copy of the source."""

import csv
import os
import re
import shutil
import subprocess

from conftest import ROOT, Heapsim
from random_traces import ALL_SIZES, as_text, random_trace


def test_the_tutorials_collector_builds_passes_the_check_and_sweeps(tmp_path):
    page = (ROOT / "docs/adding-a-collector.md").read_text()
    (code,) = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
    (row,) = re.findall(r"    X\(\w+\) \\\n", page)
    assert len(code.splitlines()) < 150

    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build", ".*", "results", "docs"))
    (source / "collectors/plans/doubling.c").write_text(code)
    table = source / "sim/runs/managers.c"
    table.write_text(table.read_text().replace("    X(genms)", row + "    X(genms)"))
    build = ["make", "-s", "-j2", "BUILD=build", "CFLAGS=-O0", "build/heapsim"]
    subprocess.run(build, cwd=source, check=True, env=os.environ | {"MAKEFLAGS": ""})

    heapsim = Heapsim(tmp_path / "cache", source / "build/heapsim")
    trace = tmp_path / "trace.txt"
    trace.write_text(as_text(random_trace(1, 40_000, 200, ALL_SIZES)))
    heapsim("run", trace, "--manager", "doubling", "--check")
    heapsim("sweep", trace, "-o", tmp_path, "--managers", "genms,doubling", "--heaps", "64M")
    genms, doubling = csv.DictReader((tmp_path / "results.csv").open())
    assert int(doubling["full_collections"]) > int(genms["full_collections"]) == 0
