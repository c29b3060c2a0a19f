"""The workload runner, the workloads that need only a compiler, and the package script."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "traces/workloads"

# Trees of depth 17 and 15, then two at a time of each even depth from 4 to 16.
GCBENCH_NODES = (2**18 - 1) + (2**16 - 1)
GCBENCH_NODES += sum(2 * 2 ** (17 - depth) * (2 ** (depth + 1) - 1) for depth in range(4, 17, 2))
GCBENCH_OUTPUT = f"{GCBENCH_NODES} nodes, sum {sum(1 / k for k in range(1, 250_001)):.6f}\n"


def execute(*command, status=0, env=None):
    result = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=120
    )
    assert result.returncode == status, result.stderr
    return result


def workload(*arguments, home=WORKLOADS, **options):
    return execute(home / "workload", *arguments, **options)


def path_with(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


@pytest.fixture
def home(tmp_path):
    """A copy of the workloads, with one more."""
    home = shutil.copytree(WORKLOADS, tmp_path / "work loads")
    (home / "native/extra.workload").write_text(
        "description='Prints'\npackages='sed coreutils'\ncommand='cat numbers'\n"
        "prepare() { echo 'BEGIN { while (n--) print below(1000) }' | generate - n=9 >numbers; }\n"
    )
    return home


def test_one_file_adds_a_workload_with_park_and_miller_numbers(home, tmp_path):
    folder = tmp_path / "a folder"
    assert "extra" in workload("list", "native", home=home).stdout.split()
    assert "extra" not in workload("list", "java", home=home).stdout.split()
    packages = workload("packages", "extra", "gawk", "extra", home=home).stdout
    assert packages == "coreutils\ngawk\nsed\n"
    workload("prepare", "extra", folder, home=home)
    assert workload("run", "extra", folder, home=home).stdout == ""
    expected = [20050101 * 48271**step % (2**31 - 1) % 1000 for step in range(1, 10)]
    assert [int(line) for line in (folder / "stdout.txt").read_text().split()] == expected


def test_a_prefix_gets_the_command_in_a_fixed_locale_and_gives_the_status(home, tmp_path):
    workload("prepare", "extra", tmp_path, home=home)
    prefix = ["sh", "-c", 'echo "$LC_ALL $PWD $*" >&2; exit 7', "sh", "two  words"]
    result = workload("run", "extra", tmp_path, *prefix, home=home, status=7, env={"LC_ALL": "C"})
    assert result.stderr == f"C.UTF-8 {tmp_path} two  words cat numbers\n"


def test_inputs_whose_preparation_failed_are_not_run(home, tmp_path):
    workload("prepare", "extra", tmp_path, home=home)
    (home / "random.awk").write_text("BEGIN { exit 5 } function below(limit) {}")
    workload("prepare", "extra", tmp_path, home=home, status=5)
    assert "is not prepared" in workload("run", "extra", tmp_path, home=home, status=1).stderr


def test_unknown_and_ambiguous_names_are_refused(home):
    assert "unknown workload 'no'" in workload("packages", "gawk", "no", status=1).stderr
    shutil.copy(home / "native/extra.workload", home / "java")
    assert "both" in workload("packages", "extra", home=home, status=1).stderr


@pytest.mark.parametrize("arguments", ["", "list rust", "packages", "prepare gawk", "run gawk"])
def test_bad_usage(arguments):
    assert workload(*arguments.split(), status=2).stderr.startswith("usage:")


def test_every_workload_is_described():
    names = workload("list").stdout.split()
    lines = workload("describe", *names).stdout.splitlines()
    assert [line.split()[0] for line in lines if len(line.split()) > 1] == names
    assert len(workload("list", "java").stdout.split()) > 10


def prepare_with(awk, name, folder):
    """The text files that `prepare` writes with that awk. Drivers are not compiled."""
    tools = folder / "tools"
    tools.mkdir(parents=True)
    (tools / "awk").symlink_to(shutil.which(awk))
    for compiler in ("javac", "gcc"):
        (tools / compiler).symlink_to(shutil.which("true"))
    inputs = folder / "inputs"
    workload("prepare", name, inputs, env=path_with(tools))
    files = filter(Path.is_file, inputs.rglob("*"))
    return {path.relative_to(inputs): path.read_bytes() for path in files}


# The large ones have the same generators.
@pytest.mark.parametrize("name", [path.stem for path in sorted(WORKLOADS.glob("[!l]*/*.workload"))])
def test_inputs_do_not_depend_on_the_awk(name, tmp_path):
    assert prepare_with("gawk", name, tmp_path / "g") == prepare_with("mawk", name, tmp_path / "m")


def run_prepared(name, folder, *prefix):
    workload("prepare", name, folder)
    return workload("run", name, folder, *prefix).stderr, (folder / "stdout.txt").read_text()


def test_gcbench_frees_every_node(tmp_path):
    assert run_prepared("gcbench", tmp_path) == ("", GCBENCH_OUTPUT)


def test_java_gcbench_repeats_its_work_in_one_vm(tmp_path):
    measured, output = run_prepared("gcbench-java", tmp_path, WORKLOADS / "java/measure")
    assert output == 5 * GCBENCH_OUTPUT
    # A node is a 12-byte header, two compressed references and an int.
    expected = (24 * GCBENCH_NODES + 8 * 250_000) / 1e6
    megabytes = [float(line.split()[2]) for line in measured.splitlines()]
    assert megabytes[1:] == 4 * [pytest.approx(expected, rel=0.02)]


@pytest.mark.parametrize(
    "name, mark, count", [("xsltproc", "<h3>", 1500), ("gawk", " /", 13000 + 20)]
)
def test_a_native_program_gets_through_all_its_input(name, mark, count, tmp_path):
    """A heading for each book; a page for each request, and twenty in the rankings."""
    errors, output = run_prepared(name, tmp_path)
    assert (errors, output.count(mark)) == ("", count)


def test_sqlite_accepts_the_whole_script(tmp_path):
    errors, output = run_prepared("sqlite", tmp_path)
    assert errors == ""
    assert len(output.splitlines()) > 1000


@pytest.fixture
def debian(tmp_path):
    """Stand-ins for the package tools: a file for each installed package, and a log of apt-get."""
    tools = {
        "dpkg-query": 'test -e "$3.installed" && echo installed || echo config-files',
        "sudo": 'exec "$@"',
        "apt-get": 'echo "$DEBIAN_FRONTEND $*" >>log; sleep 0.2\n'
        'for word; do [ "$word" != broken ] || exit 100; : >"./$word.installed"; done',
    }
    for name, body in tools.items():
        (tmp_path / name).write_text(f"#!/bin/sh\ncd '{tmp_path}'\n{body}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "old.installed").touch()
    return tmp_path


REQUIRE = ROOT / "scripts/require-packages"


def test_nothing_missing_is_silent(debian):
    result = execute(REQUIRE, "the tests", "old", env=path_with(debian))
    assert result.stdout + result.stderr == ""
    assert not (debian / "log").exists()


def test_two_runs_at_once_install_what_is_missing_once(debian):
    twice = '"$0" "$@" & "$0" "$@" && wait $!'
    result = execute("sh", "-c", twice, REQUIRE, "the tests", "old", "new", env=path_with(debian))
    assert result.stderr == "Installing Debian packages for the tests: new\n"
    update, install = (debian / "log").read_text().splitlines()
    assert update.startswith("noninteractive") and update.endswith(" update")
    assert install.endswith(" install --yes --no-install-recommends new")


def test_a_failed_installation_fails(debian):
    result = execute(REQUIRE, "the tests", "broken", status=1, env=path_with(debian))
    assert result.stderr.endswith("could not install broken\n")
