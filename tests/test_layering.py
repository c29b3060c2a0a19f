"""Includes point one way: up the table of folders in docs/architecture.md."""

import re

from conftest import ROOT

FOLDERS = re.findall(r"^\| `([\w/]+/)`", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def rank(path):
    """The row of the innermost folder that holds the file."""
    return FOLDERS.index(max((each for each in FOLDERS if path.startswith(each)), key=len))


def test_each_folder_includes_only_those_above_it():
    tops = {path.name for path in ROOT.iterdir() if path.is_dir()} - {"tests", "build"}
    sources = [path for top in tops for path in (ROOT / top).rglob("*.[ch]")]
    upwards = [
        f"{path.relative_to(ROOT)} includes {included}"
        for path in sources
        for included in re.findall(r'^#include "(\w+/.*)"', path.read_text(), re.MULTILINE)
        if rank(included) > rank(str(path.relative_to(ROOT)))
    ]
    assert sources
    assert upwards == []
