"""Renders the report as Markdown in which every name stays text.

It has every program and manager, and the heap with which the web page starts.
"""

import re

from .content import (
    Beside,
    Block,
    ByProgram,
    Cell,
    Chart,
    Command,
    Files,
    Folded,
    Heading,
    Notice,
    Page,
    Ranked,
    Table,
    Verdict,
)

# The last two would make a link of a bare address.
MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!]|:(?=//)|(?<=www)\.")


def render_markdown(page: Page) -> str:
    return _blocks(page, [Heading(page.title, 1), *page.blocks]) + "\n"


def _escape(text: str) -> str:
    """Safe anywhere but at the start of a line, where no name is put."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))


def _blocks(page: Page, blocks: list[Block]) -> str:
    return "\n\n".join(filter(None, (_block(page, block) for block in blocks)))


def _block(page: Page, block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escape(text)}"
        case Notice(text):
            return f"> **Caution.** {_escape(text)}"
        case Verdict(text):
            return f"**{_escape(text)}**"
        case Command(text):
            return "\n".join(f"    {line}" for line in text.splitlines())
        case Table():
            return _table(page, block)
        case Files(names):
            return ", ".join(f"[{name}]({name})" for name in names)
        case Chart():
            return "\n\n".join(f"![{block.title}]({stem}.png)" for stem in block.figures)
        case Beside(words, chart):
            return _blocks(page, [*words, chart or ""])
        case ByProgram(passages, is_brief):
            blocks: list[Block] = []
            for name, passage in passages.items():
                if not is_brief or name in page.summaries:
                    blocks += [Heading(name, 3) if len(page.programs) > 1 else "", *passage]
            return _blocks(page, blocks)
        case _:
            return _escape(block)


def _cell(cell: Cell) -> str:
    match cell:
        case Folded(text):
            return _escape(text)
        case Ranked(texts, fallback):
            return _escape(next(iter(texts.values()), fallback))
        case _:
            return _escape(cell)


def _table(page: Page, table: Table) -> str:
    rule = ["---"] * table.text_columns + ["---:"] * (len(table.header) - table.text_columns)
    rows = [row.cells for row in table.rows if table.has_all_heaps or row.heap in ("", page.heap)]
    lines = [list(map(_cell, row)) for row in [table.header, *rows]]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [lines[0], rule, *lines[1:]])
