"""The prices in sim/prices still fit the managers' code, and the fit is sound."""

import os
import random
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT
from measure.attribution import Line, Place
from measure.fitting import Sample, fit


def look_for_stale_prices(heapsim, source, *managers):
    environment = {"BUILD": str(heapsim.path.parent), "HEAPSIM_CACHE": str(heapsim.cache)}
    return subprocess.run(
        [sys.executable, "-B", "-m", "measure.staleness", *managers],
        env=os.environ | environment | {"PYTHONPATH": str(source / "scripts")},
        capture_output=True,
        text=True,
    )


def test_no_manager_has_stale_prices(heapsim):
    result = look_for_stale_prices(heapsim, ROOT)
    assert result.returncode == 0, result.stderr


def test_prices_that_have_drifted_or_are_missing_are_noticed(heapsim, tmp_path):
    for folder in ("scripts", "sim/prices"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    prices = tmp_path / "sim/prices"
    (prices / "lea.txt").unlink()
    for manager, scan_object in (("genms", "SCAN_OBJECT 500"), ("immix", "")):
        lines = (prices / f"{manager}.txt").read_text().splitlines()
        changed = [scan_object if line.startswith("SCAN_OBJECT ") else line for line in lines]
        (prices / f"{manager}.txt").write_text("\n".join(changed))

    result = look_for_stale_prices(heapsim, tmp_path, "lea", "genms", "immix", "semispace")
    missing, drifted, incomplete = result.stderr.splitlines()
    assert result.returncode == 1
    assert missing == "lea has no prices; run 'make calibrate MANAGER=lea'"
    assert drifted.startswith("genms runs -")
    assert incomplete.startswith("immix has no price for 'SCAN_OBJECT'")


def place(line, *operations, is_in_replay_loop=False):
    return Place(Line("", "", line), frozenset(operations), is_in_replay_loop)


def test_rare_and_inseparable_operations_get_their_own_instructions():
    generator = random.Random(0)
    samples = []
    for _ in range(12):
        common, twins = generator.randrange(10**5, 10**6), generator.randrange(10**5, 10**6)
        rare = generator.randrange(1, 20)
        unexplained = generator.randrange(common)  # a branch that no operation counts
        operations = {"COMMON": common, "RARE": rare, "ONE": twins, "OTHER": twins, "UNUSED": 0}
        places = {
            place(1, "COMMON"): 20 * common,
            place(2, "RARE"): 50 * rare,
            place(3, "ONE", "OTHER"): 30 * twins,
            place(4): unexplained,
        }
        samples.append(Sample(operations, places))
    prices = fit(samples)
    assert prices.keys() == {"COMMON", "RARE", "ONE", "OTHER"}
    assert 20 <= prices["COMMON"] <= 21
    assert 40 <= prices["RARE"] <= 60
    assert 14 <= prices["ONE"] == prices["OTHER"] <= 16


def test_an_access_takes_on_none_of_the_work_that_happens_to_go_with_it():
    barrier, allocation = place(1, "READ", is_in_replay_loop=True), place(2)
    samples = [
        Sample({"READ": 3 * count, "NEW": count}, {barrier: 6 * count, allocation: 30 * count})
        for count in (1000, 5000)
    ]
    assert fit(samples) == pytest.approx({"READ": 2, "NEW": 30}, rel=0.02)
