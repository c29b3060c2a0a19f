"""Markdown in which every name stays text."""

import re
from collections.abc import Iterable, Sequence

MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!]")


def escape(text: str) -> str:
    """Safe anywhere but at the start of a line."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """The columns after the first `text_columns` hold numbers, and align right."""
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    lines = [[escape(cell) for cell in row] for row in [header, *rows]]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [lines[0], rule, *lines[1:]])


def image(description: str, file: str) -> str:
    return f"![{description}]({file})"
