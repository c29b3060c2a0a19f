"""`serial` against the real collector, on a small Java program."""

import re
import subprocess

import pytest
from conftest import ROOT

FLAGS = ["-XX:MarkSweepDeadRatio=5", "-Xlog:gc,gc+age=debug"]


@pytest.fixture(scope="module")
def recorded(heapsim, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    subprocess.run(["javac", "-d", folder, ROOT / "tests/programs/Window.java"], check=True)
    heapsim(
        "record", "-o", folder / "trace.hst", "--warmup=1", "--", "java", "-cp", folder, "Window"
    )
    return folder


@pytest.mark.parametrize("megabytes", [10, 14, 40])
def test_it_collects_as_often_as_hotspot(heapsim, recorded, megabytes):
    recorder = heapsim.path.parent / "recorder"
    flags = [f"@{recorder}/vm.flags", f"-agentpath:{recorder}/agent.so=warmup=1,collect=1", *FLAGS]
    command = ["java", *flags, f"-Xms{megabytes}m", f"-Xmx{megabytes}m", "-cp", recorded, "Window"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    log = log.rsplit("ForceGarbageCollection) ", 1)[1]
    young, full = log.count("Desired survivor size"), len(re.findall(r"Pause Full .*ms", log))

    result = heapsim.json(
        "run", recorded / "trace.hst", "--manager", "serial", "--heap", f"{megabytes}M", "--check"
    )
    assert young > 0
    assert result["full_collections"] == pytest.approx(full, rel=0.15, abs=1)
    assert result["collections"] - result["full_collections"] == pytest.approx(
        young, rel=0.15, abs=1
    )
