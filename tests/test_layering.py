"""Includes point one way: up the table of folders in docs/architecture.md."""

import re

from conftest import ROOT


def test_each_folder_includes_only_those_above_it():
    table = (ROOT / "docs/architecture.md").read_text()
    folders = re.findall(r"^\| `(\w+)/`", table, re.MULTILINE)
    with_sources = {path.parent.name for path in ROOT.glob("*/*.[ch]")} - {"tests", "build"}
    assert with_sources <= set(folders)
    upwards = [
        f"{path.relative_to(ROOT)} includes {included}/"
        for rank, folder in enumerate(folders)
        for path in (ROOT / folder).rglob("*.[ch]")
        for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)
        if included not in folders[: rank + 1]
    ]
    assert upwards == []
