"""Renders the report as Markdown in which every name stays text."""

import re

from .content import Block, Chart, Choice, Files, Heading, Notice, Strong, Table

# The last two would make a link of a bare address.
MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!]|:(?=//)|(?<=www)\.")


def render_markdown(blocks: list[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"


def _escape(text: str) -> str:
    """Safe anywhere but at the start of a line, where no name is put."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escape(text)}"
        case Notice(text):
            return f"> **Caution.** {_escape(text)}"
        case Table():
            return _table(block)
        case Files(names):
            return ", ".join(f"[{name}]({name})" for name in names)
        case Chart():
            return "\n\n".join(f"![{block.title}]({stem}.png)" for stem in block.figures)
        case Choice(_, options):
            passages = ([Heading(name, 3), *blocks] for name, blocks in options.items())
            return "\n".join(map(render_markdown, passages)).rstrip("\n")
        case _:
            return _escape(block)


def _cell(text: str) -> str:
    return f"**{_escape(text).strip()}**" if isinstance(text, Strong) else _escape(text)


def _table(table: Table) -> str:
    rule = ["---"] * table.text_columns + ["---:"] * (len(table.header) - table.text_columns)
    lines = [list(map(_cell, row)) for row in [table.header, *table.rows]]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [lines[0], rule, *lines[1:]])
