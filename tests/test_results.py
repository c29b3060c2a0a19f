"""What results/ keeps: small, and with every link working."""

import re

from conftest import ROOT

RESULTS = ROOT / "results"
FILES = {path for path in RESULTS.rglob("*") if path.is_file()}


def test_it_stays_under_three_megabytes():
    assert sum(path.stat().st_size for path in FILES) < 3_000_000


def test_every_link_works_and_every_file_is_linked():
    linked = {
        (page.parent / target).resolve()
        for page in [ROOT / "README.md", *RESULTS.rglob("*.md")]
        for target in re.findall(r"(?<!\\)\]\(([^)#]+)", page.read_text())
    }
    assert [path for path in linked if not path.exists()] == []
    assert FILES - linked == set()
