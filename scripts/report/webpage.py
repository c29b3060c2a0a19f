"""Renders the report as one HTML file that needs no other, and in which every name stays text."""

import base64
import hashlib
import json
from html import escape
from pathlib import Path

from .content import FIGURE_FORMATS, Block, Chart, Choice, Files, Heading, Notice, Strong, Table

ASSETS = Path(__file__).parent / "web"
# A cell of more characters gets a width of its own, so that a wide table does not squeeze it.
LONG_CELL = 20
SCRIPTS = ("drawing.js", "curves.js", "bars.js", "controls.js")


def render_webpage(blocks: list[Block]) -> str:
    headings = [block for block in blocks if isinstance(block, Heading)]
    script = "".join((ASSETS / name).read_text(encoding="utf-8") for name in SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    links = "".join(
        f'<a href="#{_anchor(heading)}">{escape(heading.text)}</a>'
        for heading in headings
        if heading.level == 2
    )
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(headings[0].text)}</title>
<style>{(ASSETS / "page.css").read_text(encoding="utf-8")}</style>
</head>
<body>
<main>
{_blocks(blocks)}
</main>
<nav aria-label="Sections">{links}</nav>
<script>{script}</script>
</body>
</html>
"""


def _anchor(heading: Heading) -> str:
    return escape("-".join(heading.text.lower().split()))


def _blocks(blocks: list[Block]) -> str:
    return "\n".join(_block(block) for block in blocks if block)


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f'<h{level} id="{_anchor(block)}">{escape(text)}</h{level}>'
        case Notice(text):
            return f'<p class="notice"><strong>Caution.</strong> {escape(text)}</p>'
        case Table():
            return _table(block)
        case Files(names):
            return f"<p>{', '.join(map(_link, names))}</p>"
        case Chart():
            return _chart(block)
        case Choice(label, options):
            passages = "".join(
                f"<section><h3>{escape(name)}</h3>{_blocks(blocks)}</section>"
                for name, blocks in options.items()
            )
            return f'<div class="choice" data-label="{escape(label)}">{passages}</div>'
        case _:
            return f"<p>{escape(block)}</p>"


def _link(name: str) -> str:
    return f'<a href="{name}">{name}</a>'


def _table(table: Table) -> str:
    def cell(tag: str, column: int, text: str) -> str:
        kind = ' class="number"' if column >= table.text_columns else ""
        if not kind and len(text) > LONG_CELL:
            kind = ' class="long"'
        content = f"<strong>{escape(text)}</strong>" if isinstance(text, Strong) else escape(text)
        return f"<{tag}{kind}>{content}</{tag}>"

    header, *rows = (
        f"<tr>{''.join(cell('td' if index else 'th', *each) for each in enumerate(row))}</tr>"
        for index, row in enumerate([table.header, *table.rows])
    )
    body = "\n".join(rows)
    return f'<div class="table"><table><thead>{header}</thead><tbody>{body}</tbody></table></div>'


def _chart(chart: Chart) -> str:
    files = [f"{stem}.{ending}" for stem in chart.figures for ending in FIGURE_FORMATS]
    return (
        f'<figure id="chart-{chart.name}"><h3>{escape(chart.title)}</h3>'
        f'<script type="application/json">{_chart_json(chart)}</script>'
        "<noscript>This chart needs JavaScript. The files below show the same.</noscript>"
        f"<figcaption>{escape(' '.join(chart.notes))} {' '.join(map(_link, files))}</figcaption>"
        "</figure>"
    )


def _rounded(value: object) -> object:
    """Six digits are more than the page shows, and halve its size."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _chart_json(chart: Chart) -> str:
    """Names are in lists of pairs: as keys of an object, `__proto__` or `1` would be special."""
    views = [
        {
            "program": view.program,
            "heap": view.heap,
            "limit": _rounded(view.bar_limit),
            "curves": [
                (name, [list(map(_rounded, mark)) for mark in marks])
                for name, marks in view.curves.items()
                if marks
            ],
            "bars": [
                (name, list(map(_rounded, bar.parts)), bar.remark)
                for name, bar in view.bars.items()
            ],
        }
        for view in chart.views
    ]
    x, y = (scale and scale._asdict() | {"title": scale.title} for scale in (chart.x, chart.y))
    data = vars(chart) | {"x": x, "y": y, "looks": list(chart.looks.items()), "views": views}
    # With no "<" in it, nothing can end the script element.
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
