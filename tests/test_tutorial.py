"""Follows docs/adding-a-collector.md in a copy of the source, which reuses the built objects."""

import csv
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT, Heapsim
from random_traces import ALL_SIZES, as_text, random_trace

NAMES = ["doubling", "pretenure"]


def make(source, *words):
    environment = os.environ | {"MAKEFLAGS": "", "HEAPSIM_CACHE": str(source / "cache")}
    command = ["make", "-s", "-j2", "BUILD=build", *words]
    subprocess.run(command, cwd=source, check=True, env=environment)


def price_files(source):
    return {path.name: path.read_text() for path in (source / "sim/prices").iterdir()}


@pytest.fixture(scope="module")
def source(heapsim, tmp_path_factory):
    source = tmp_path_factory.mktemp("tutorial") / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build", ".*", "results", "docs"))
    for folder in ("objects", "native-4", "native-8", "calibration"):
        if (heapsim.path.parent / folder).exists():
            shutil.copytree(heapsim.path.parent / folder, source / "build" / folder)
    page = (ROOT / "docs/adding-a-collector.md").read_text()
    for name, code in zip(NAMES, re.findall(r"```c\n(.*?)```", page, re.DOTALL), strict=True):
        assert len(code.splitlines()) < 200
        (source / f"collectors/plans/{name}.c").write_text(code)
    make(source, "build/heapsim")
    make(source, "calibrate", "MANAGER=pretenure")
    return source


@pytest.fixture
def extended(source):
    return Heapsim(source / "cache", source / "build/heapsim")


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(as_text(random_trace(1, 40_000, 200, ALL_SIZES)))
    return path


def test_calibrating_one_collector_writes_only_its_prices(source):
    prices = price_files(source)
    assert "SITE_TEST" in prices.pop("pretenure.txt")
    assert prices == price_files(ROOT)


def test_a_collector_with_no_prices_can_be_checked_but_gives_no_time(extended, trace):
    run = ["run", trace, "--heap", "64M", "--manager"]
    doubling = extended.json(*run, "doubling", "--check", "--operations")["operations"]
    genms = extended.json(*run, "genms:nursery=1M", "--operations")["operations"]
    assert doubling["MARK"] > genms["MARK"] == 0
    assert "run 'make calibrate MANAGER=doubling'" in extended.error(*run, "doubling")


@pytest.mark.parametrize("heap", ["1x", "3x"])
def test_pretenuring_passes_the_check(extended, trace, heap):
    manager = "pretenure:nursery=64K:survival=1"
    assert extended.json("run", trace, "--manager", manager, "--heap", heap, "--check")["cycles"]


def test_pretenuring_spares_the_copying_of_a_site_whose_objects_last(extended, tmp_path):
    # A list that only grows, each of whose nodes points for a while to an object that dies young.
    lines = ["new 2 32 node", "root 0 2"]
    for node in range(4, 80_000, 2):
        lines += [f"new {node} 32 node", f"link {node} 0 {node - 2}", f"root 0 {node}"]
        lines += [f"new {node + 1} 96 scratch", f"link {node} 8 {node + 1}", f"link {node - 2} 8 0"]
    trace = tmp_path / "trace.txt"
    trace.write_text("\n".join(lines))
    extended("run", trace, "--manager", "pretenure:nursery=128K", "--heap", "8M", "--check")

    managers = "pretenure:nursery=128K:survival=75/100"
    extended("sweep", trace, "-o", tmp_path, "--managers", managers, "--heaps", "8M")
    pretenured, never = csv.DictReader((tmp_path / "results.csv").open())
    assert int(never["copied_bytes"]) > 39_000 * 40
    assert 0 < int(pretenured["copied_bytes"]) < int(never["copied_bytes"]) / 10
