"""Recording Java programs, on each supported VM that is installed."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MB = 1 << 20
NODES = 80_000
BUILDING_LINE = ["at", "Chain.build", "(Chain.java:14)"]
LAUNCHERS = sorted(
    {
        (release.parent / "bin/java").resolve()
        for release in Path("/usr/lib/jvm").glob("*/release")
        if re.search(r'JAVA_VERSION="(17|21|25)\b', release.read_text())
    }
)


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret classes")
    names = ("Chain", "Locked", "Needs", "NullChecks", "Ordinary", "Waits")
    sources = [ROOT / f"tests/programs/{name}.java" for name in names]
    subprocess.run(["javac", "--release", "17", "-d", folder, *sources], check=True)
    return folder


def events_on_measured_nodes(dump):
    """Counts each kind of event, with its offset, on the nodes that are made after `begin`."""
    nodes, threads, counts, thread = set(), set(), Counter(), "0"
    for kind, *fields in map(str.split, dump.split("\nbegin\n")[1].splitlines()):
        if kind == "thread":
            (thread,) = fields
        elif kind == "new" and fields[1:6] == ["24", "Chain$Node", *BUILDING_LINE]:
            nodes.add(fields[0])
            threads.add(thread)
        elif kind in ("store", "link") and fields[0] in nodes and fields[2] != "0":
            counts[kind, int(fields[1])] += 1
    return len(nodes), len(threads), counts


@pytest.mark.parametrize("java", LAUNCHERS, ids=lambda path: path.parts[-3])
def test_a_warm_threaded_program_that_exits(heapsim, classes, tmp_path, java):
    trace = tmp_path / "chain.hst"
    command = [java, "-Xmx4m", "-cp", classes, "Chain", 3]
    result = heapsim("record", "-o", trace, "--warmup=2", "--", *command, status=3)
    assert (result.stdout, result.stderr) == ("1\n2\n3\n", "")

    info = heapsim.json("info", trace)
    assert (info["header_bytes"], info["pointer_bytes"], info["warm"]) == (12, 4, True)
    counted = info["notes"]["vm_allocated_bytes"]
    assert info["measured"]["allocated_bytes"] == pytest.approx(counted, rel=0.01)

    dump = heapsim("dump", trace).stdout
    assert info["notes"]["vm_collections"] > 0
    before = dump.split("\nbegin\n")[0]
    assert len(re.findall(r"^new \d+ 24 Chain\$Node \(before begin\)$", before, re.M)) == NODES
    # The header and the zeroing are the manager's, so only the two fields are written.
    assert events_on_measured_nodes(dump) == (
        *(NODES, 4),
        {("link", 12): NODES - 4, ("store", 16): NODES},
    )


def test_a_program_runs_as_unrecorded_and_keeps_its_secrets(heapsim, classes, tmp_path):
    trace = tmp_path / "t.hst"
    command = ["java", "-Dsecret=secret", "-cp", classes, "Ordinary", "secret argument"]
    plain = subprocess.run(command, input="secret input", capture_output=True, text=True)
    private = {"input": "secret input", "env": {"secret_name": "secret value"}}
    result = heapsim("record", "-o", trace, "--", *command, status=plain.returncode, **private)
    *errors, choice = result.stderr.splitlines(keepends=True)
    assert (result.stdout, "".join(errors)) == ("secret input\n", plain.stderr)
    assert choice.startswith(f"heapsim: {trace} is of java, ") and "echo" in choice
    assert not re.search("secret|/|0x", heapsim("dump", trace).stdout)
    heapsim("run", trace, "--manager", "genms", "--check")


def test_compiled_code_throws_for_every_null(heapsim, classes, tmp_path):
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", classes, "NullChecks"]
    assert heapsim("record", "-o", tmp_path / "t.hst", "--", *command).stdout == "40\n"


def test_locals_and_weak_references_against_real_collections(heapsim, tmp_path):
    command = [sys.executable, "-B", "-m", "measure.validate_java", "--store", tmp_path]
    command += ["locals", "weak"]
    settings = {"BUILD": str(heapsim.path.parent), "HEAPSIM_CACHE": str(heapsim.cache)}
    result = subprocess.run(
        command, cwd=ROOT / "scripts", env=os.environ | settings, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| `locals` |" in result.stdout and "| `weak` |" in result.stdout


def test_a_production_command_line_gets_the_least_heap_that_works(heapsim, classes, tmp_path):
    trace, link, flags = tmp_path / "t.hst", tmp_path / "service", tmp_path / "flags"
    link.symlink_to(LAUNCHERS[0])
    flags.write_text(f"# tuned\n-Xms64m -Xmx64m -XX:+AlwaysPreTouch\n-cp '{classes}'\nNeeds 50\n")
    variables = {"JAVA_TOOL_OPTIONS": "-XX:+UseG1GC -XX:MaxGCPauseMillis=50"}
    result = heapsim("record", "-o", trace, "--", link, f"@{flags}", "dead-local", env=variables)
    assert "in place of -XX:+UseG1GC" in result.stderr
    assert heapsim.json("info", trace)["notes"]["max_heap_bytes"] == 64 * MB

    def fits(heap):
        command = [link, "-XX:+UseSerialGC", f"-Xmx{heap}", "-cp", classes, "Needs", "50"]
        return not subprocess.run([*command, "dead-local"], capture_output=True).returncode

    stated = heapsim.json("run", trace, "--manager", "serial")["least_xmx_bytes"]
    assert fits(stated) and not fits(stated - 4 * MB)


def test_the_agent_notes_what_ties_a_program_to_its_heap(heapsim, classes, tmp_path):
    scenarios = ["lazy-table", "direct-buffers", "sized-cache", "finalizers", "soft-cache"]
    command = ["java", "-Xmx40m", "-XX:TieredStopAtLevel=1", "-cp", classes, "Needs", 20]
    heapsim("record", "-o", tmp_path / "t.hst", "--warmup=1", "--", *command, *scenarios)
    notes = heapsim.json("info", tmp_path / "t.hst")["notes"]
    assert notes["reads_heap_size"] == "Needs.sizedCache"
    assert 8.5 * MB < notes["warmup_heap_bytes"] < 15 * MB  # the list takes 8 MB
    assert 41 * 209_700 <= notes["direct_bytes"] < 12 * MB
    assert notes["finalizer_backlog_bytes"] > MB and notes["revived_bytes"] > MB


def test_a_window_opens_with_what_is_alive(heapsim, classes, tmp_path):
    trace = tmp_path / "t.hst"
    command = [heapsim.path, "record", "-o", trace, "--start=SIGUSR1", "--stop=1s", "--"]
    with subprocess.Popen(
        [*command, "java", "-cp", classes, "Waits"], stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGUSR1)
        deadline = time.monotonic() + 100
        while not trace.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        runs_on = trace.exists() and process.poll() is None
        process.terminate()
    assert runs_on and f" {MB + 16} [B (before begin)\n" in heapsim("dump", trace).stdout
    assert "only a part" in heapsim.json("info", trace)["withheld"]["least_xmx_bytes"]


def test_the_vms_housekeeping_is_no_use_of_an_object(heapsim, classes, tmp_path):
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedAsyncDeflationInterval=300"]
    heapsim("record", "-o", tmp_path / "t.hst", "--", "java", *flags, "-cp", classes, "Locked")
    rows = [row.split(",") for row in heapsim("oracle", tmp_path / "t.hst", "--csv").stdout.split()]
    (death,) = (int(row[3]) for row in rows if row[1] == "1000024")
    assert death < min(int(row[0]) for row in rows if row[1] == "1000016")


def test_the_agent_warms_up_without_the_recorder(heapsim, classes):
    agent = f"-agentpath:{heapsim.path.parent}/recorder/agent.so=warmup=1"
    result = subprocess.run(
        ["java", agent, "-cp", classes, "Chain", "0"], capture_output=True, text=True
    )
    assert result.stdout == "1\n2\n"
    (allocated,) = re.findall(r"measured cpu_seconds=[\d.]+ allocated_bytes=(\d+)", result.stderr)
    assert int(allocated) == pytest.approx(24 * NODES, rel=0.01)


@pytest.mark.parametrize("flag", ["-XX:ObjectAlignmentInBytes=16", "-XX:-UseCompressedOops"])
def test_conflicting_flags_are_refused_by_name(heapsim, tmp_path, flag):
    command = ["java", "-cp", ".", flag, "Chain"]
    assert flag in heapsim.error("record", "-o", tmp_path / "t.hst", "--", *command, status=2)


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["Chain", "0"], {"_JAVA_OPTIONS": "-Xmx40g"}, "keep -Xmx under 32g"),
        (["Missing"], {}, "before the measured run"),
        (["Chain", "no number"], {}, "exception during warm-up"),
        (["Chain", "0", "close"], {}, "closes System.out"),
    ],
)
def test_failures_leave_no_trace(heapsim, classes, tmp_path, arguments, variables, cause):
    command = ["--warmup=1", "--", "java", "-cp", classes, *arguments]
    result = heapsim("record", "-o", tmp_path / "t.hst", *command, status=1, env=variables)
    assert cause in result.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_an_unsupported_vm_is_refused_by_name(heapsim, tmp_path):
    java = tmp_path / "java"
    java.write_text("#!/bin/sh\necho 'OpenJDK 64-Bit Server VM (11.0.2+9) for linux-amd64'\n")
    java.chmod(0o755)
    assert "(11.0.2+9)" in heapsim.error("record", "-o", tmp_path / "t.hst", "--", java, "Main")


def test_a_server_behind_a_script_is_stopped_and_kept(heapsim, classes, tmp_path):
    script = tmp_path / "start"
    script.write_text(f"#!/bin/sh\njava -version\nexec java -cp '{classes}' Waits\n")
    script.chmod(0o755)
    command = [heapsim.path, "record", "-o", tmp_path / "t.hst", "--", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
    notes = heapsim.json("info", tmp_path / "t.hst")["notes"]
    assert (notes["source"], notes["stopped"], process.returncode) == ("java", "yes", 143)
