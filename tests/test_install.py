"""Installing from an archive and from a clone; the help, the manual page and the completion."""

import filecmp
import os
import pty
import re
import shutil
import subprocess

import pytest
from conftest import ROOT, Heapsim


def run(*command, **options):
    variables = os.environ | {"MAKEFLAGS": "", "MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
    result = subprocess.run(command, env=variables, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


def make(folder, *arguments, **options):
    return run("make", "-s", "BUILD=build", "CFLAGS=-O0", *arguments, cwd=folder, **options)


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}


def unpack_archive(source):
    archive = make(ROOT, "dist", f"BUILD={source.parent}").stdout.strip()
    source.mkdir()
    run("tar", "-xf", archive, "-C", source, "--strip-components=1")


def contents_of(folder):
    paths = (path for path in files_in(folder) if ".git" not in path.relative_to(folder).parts)
    return {
        path.relative_to(folder): (path.read_bytes(), os.access(path, os.X_OK)) for path in paths
    }


def reuse_objects(build, source):
    """Leaves make to compile only the files that are not as they were for that build."""
    for path in files_in(source):
        original = ROOT / path.relative_to(source)
        if original.is_file() and filecmp.cmp(original, path, shallow=False):
            os.utime(path, ns=(original.stat().st_mtime_ns,) * 2)
        else:
            path.touch()
    for folder in ("objects", "native-4", "native-8", "recorder/objects"):
        shutil.copytree(build / folder, source / "build" / folder)


needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="it takes the last commit")


@needs_git
def test_the_archive_has_just_what_a_clone_has(tmp_path):
    unpack_archive(tmp_path / "archive")
    run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), tmp_path / "clone")
    assert contents_of(tmp_path / "archive") == contents_of(tmp_path / "clone") != {}


@needs_git
def test_an_installed_heapsim_needs_no_source(heapsim, tmp_path):
    source, prefix, stage = tmp_path / "source", tmp_path / "my prefix", tmp_path / "stage"
    unpack_archive(source)
    reuse_objects(heapsim.path.parent, source)
    make(source, "install", f"PREFIX={prefix}", umask=0o077)
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))

    other = stage / "usr/bin/other"
    other.parent.mkdir(parents=True)
    other.touch()
    for _ in range(2):
        make(source, "install", "PREFIX=/usr", f"DESTDIR={stage}")
    assert files_in(stage) == {other} | {
        stage / "usr" / path.relative_to(prefix) for path in files_in(prefix)
    }
    make(source, "uninstall", "PREFIX=/usr", f"DESTDIR={stage}")
    assert files_in(stage) == {other}
    assert not list(stage.rglob("*heapsim*"))
    shutil.rmtree(source)

    heapsim = Heapsim(tmp_path / "cache", prefix / "bin/heapsim")
    run("javac", "--release", "17", "-d", tmp_path, ROOT / "tests/programs/Chain.java")
    for program in (["sort", "/dev/null"], ["java", "-cp", tmp_path, "Chain", 0]):
        result = heapsim("study", "--machine=modern", "--heaps=3live", "--", *program, cwd=tmp_path)
        assert "genms" in (tmp_path / result.stdout.splitlines()[-1]).read_text()
    assert "heapsim study" in run("man", "-M", prefix / "share/man", "heapsim").stdout
    run(
        "bash",
        "-c",
        'source "$0"; complete -p heapsim',
        prefix / "share/bash-completion/completions/heapsim",
    )


def test_the_manual_has_all_that_help_and_list_have(heapsim):
    shown = run("man", "--warnings", "-l", "-", input=heapsim("manual").stdout)
    assert shown.stderr == ""
    assert heapsim("--version").stdout.strip() in shown.stdout
    page = "".join(shown.stdout.split())
    commands = re.findall(r"^  (\w+)  +[A-Z]", heapsim("--help").stdout + "\n", re.MULTILINE)
    assert {"study", "sweep", "list"} < set(commands)
    for command in commands:
        text = heapsim(command, "--help").stdout
        assert text == heapsim("help", command).stdout
        assert f"heapsim {command}" in text.split("Examples:")[1]
        for line in text.removeprefix("Usage:").splitlines():
            assert "".join(line.split()).rstrip(".") in page
    lists = heapsim.json("list")
    for entry in lists["managers"] + lists["machines"] + lists["formats"]:
        assert "".join(entry["summary"].split()) in page


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("stu", "study"),
        ("help cou", "help counts"),
        ("sweep --sl", "sweep --slurm"),
        ("run --manager semi", "run --manager semispace"),
        ("sweep --managers=lea,semi", "sweep --managers=lea,semispace"),
        ("study --machine mod", "study --machine modern"),
        ("run --machine=my", "run --machine=my trace.hst"),
        ("run --oracle pro", "run --oracle program"),
        ("run --heap my", "run --heap my"),
        ("info my", "info my trace.hst"),
        ("info my\\ t", "info my trace.hst"),
        ("report res", "report results/"),
        ("sweep -o res", "sweep -o results/"),
        ("study -- sha256s", "study -- sha256sum"),
        ("record -o t -- cat --manager my", "record -o t -- cat --manager my trace.hst"),
    ],
)
def test_tab_in_bash(heapsim, tmp_path, typed, completed):
    (tmp_path / "my trace.hst").touch()
    (tmp_path / "results").mkdir()
    (tmp_path / "rest.txt").touch()
    start = tmp_path / "start"
    start.write_text(heapsim("completion").stdout + 'heapsim() { echo "$*" > words; exit; }\n')
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as screen:
        keys.write(f"heapsim {typed}\t\n".encode())
        subprocess.run(
            ["bash", "--rcfile", start, "-i"],
            env={"PATH": os.defpath, "HOME": str(tmp_path), "TERM": "dumb"},
            cwd=tmp_path,
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
            timeout=60,
        )
    assert (tmp_path / "words").read_text() == completed + "\n"
