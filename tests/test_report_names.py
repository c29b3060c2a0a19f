"""Names of traces and sites stay text, from a sweep's input to each file of its report."""

import csv
import html
import os
import re

import pytest

# Each name, and how it reads in the report and in Markdown's source.
NAMES = [
    ("<script>", "<script>", r"\<script\>"),
    ("=cmd|x", "=cmd|x", r"=cmd\|x"),
    ("$a^{b$", "$a^{b$", r"\$a^{b\$"),
    ("_`a`,\"b\";'c'", "_`a`,\"b\";'c'", "\\_\\`a\\`,\"b\";'c'"),
    ("@www.example.com", "@www.example.com", r"@www\.example.com"),
    (os.fsdecode("é漢".encode() + b"\xff"), "é漢\ufffd", "é漢\ufffd"),
    ("reversed\u202e", r"reversed\u202e", r"reversed\\u202e"),
]


@pytest.fixture(scope="module")
def folder(heapsim, tmp_path_factory):
    """Each trace has one site, which has the trace's name after `at `."""
    traces = tmp_path_factory.mktemp("names")
    for name, _, _ in NAMES:
        lines = (f"new {number} 200 at {name}\nroot 0 {number}\n" for number in range(1, 50))
        (traces / f"{name}.txt").write_bytes(os.fsencode("".join(lines)))
    folder = traces / os.fsdecode(b"sweep\xff")
    heapsim("sweep", *traces.glob("*.txt"), "-o", folder, "--managers=lea", "--oracles=reach")
    # As in most locales, Python then refuses to print bytes that are not UTF-8.
    result = heapsim("report", folder, env={"PYTHONIOENCODING": "utf-8:strict"})
    assert (result.stdout, result.stderr) == (f"{folder / 'report.html'}\n", "")
    return folder


@pytest.mark.parametrize("file", ["results.csv", "paging.csv"])
def test_no_cell_is_a_formula(folder, file):
    with (folder / file).open(encoding="utf-8", newline="") as lines:
        cells = {cell for row in csv.reader(lines, strict=True) for cell in row}
    assert {"'=cmd|x", "'@www.example.com", "_`a`,\"b\";'c'"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_the_web_page_has_each_name_as_a_cell(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    cells = set(map(html.unescape, re.findall(r"<td[^>]*>([^<]*)</td>", page)))
    for _, shown, _ in NAMES:
        assert {shown, f"at {shown}"} <= cells
    assert page.count("<script>") == 1
    assert "\u202e" not in page


def test_markdown_escapes_each_name(folder):
    page = (folder / "report.md").read_text(encoding="utf-8")
    for _, _, escaped in NAMES:
        assert f"\n| {escaped} | " in page
        assert f"\n| at {escaped} | " in page
