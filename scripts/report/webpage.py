"""Renders the report as one HTML file that needs no other, and in which every name stays text.

An element that depends on the reader's choice has `data-program`, `data-heap` or `data-manager`,
and web/view.js hides it unless that is chosen. Without a script, the first view shows.
"""

import base64
import hashlib
import json
from html import escape
from pathlib import Path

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
    Mark,
    Notice,
    Page,
    Ranked,
    Row,
    Scale,
    Table,
    Verdict,
)
from .library import library_script

ASSETS = Path(__file__).parent / "web"
# A cell of more characters gets a width of its own, so that a wide table does not squeeze it.
LONG_CELL = 20
SCRIPTS = ("view.js", "points.js", "specs.js", "saving.js", "charts.js")
FOR_PROGRAMS = "This is for one program at a time. Choose one at the top of the page."
NOTHING = "There is nothing to show for this program."


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def render_webpage(page: Page) -> str:
    script = "\n".join([_asset("modules.js"), library_script(), *map(_asset, SCRIPTS)])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    links = "".join(
        f'<a href="#{_anchor(block)}">{escape(block.text)}</a>'
        for block in page.blocks
        if isinstance(block, Heading)
    )
    choices = {
        "programs": list(page.programs.items()),
        "program": page.summaries[0],
        "means": page.means,
        "heaps": page.heaps,
        "heap": page.heap,
    }
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(page.title)}</title>
<style>{_asset("page.css")}</style>
</head>
<body>
<header><h1>{escape(page.title)}</h1>{_controls(page)}{_data(choices)}</header>
<main>
{_blocks(page, page.blocks)}
</main>
<nav aria-label="Sections">{links}</nav>
<div id="tooltip" hidden></div>
<script>{script}</script>
</body>
</html>
"""


def _menu(label: str, options: list[str], first: str) -> str:
    items = "".join(
        f'<option value="{escape(each)}"{" selected" * (each == first)}>{escape(each)}</option>'
        for each in options
    )
    name, state = label.lower(), " disabled" * (len(options) < 2)
    menu = f'<select name="{name}"{state}>{items}</select>'
    return f"<label{' hidden' * (not options)}>{label} {menu}</label>"


def _controls(page: Page) -> str:
    groups = "".join(
        f"<fieldset><legend>{escape(title)}</legend>"
        + "".join(
            f'<label><input type="checkbox" name="manager" value="{escape(name)}"'
            f"{' checked' * is_chosen}> {escape(name)}</label>"
            for name, is_chosen in group.items()
        )
        + "</fieldset>"
        for title, group in page.managers.items()
    )
    buttons = "".join(
        f'<button type="button" name="{text.lower()}">{text}</button>'
        for text in ("All", "None", "Usual")
    )
    axes = "ratios" if page.summaries[0] in page.means else "units"
    return (
        '<form autocomplete="off" inert>'
        f"{_menu('Program', list(page.programs), page.summaries[0])}"
        f"{_menu('Heap', page.heaps, page.heap)}"
        f"{_menu('Axes', ['units', 'ratios'], axes)}"
        f'<details><summary>Managers <output name="count"></output></summary>'
        f"<div><p>{buttons}</p>{groups}</div></details></form>"
    )


def _anchor(heading: Heading) -> str:
    return escape("-".join(heading.text.lower().split()))


def _blocks(page: Page, blocks: list[Block]) -> str:
    return "\n".join(_block(page, block) for block in blocks if block)


def _block(page: Page, block: Block) -> str:
    match block:
        case Heading(text, level):
            return f'<h{level} id="{_anchor(block)}">{escape(text)}</h{level}>'
        case Notice(text):
            return f'<p class="notice"><strong>Caution.</strong> {escape(text)}</p>'
        case Verdict(text):
            return f'<p class="verdict">{escape(text)}</p>'
        case Command(text):
            return f"<pre>{escape(text)}</pre>"
        case Table():
            return _table(page, block)
        case Files(names):
            return f"<p>The sweep's folder has {', '.join(names)}, and figures for papers.</p>"
        case Chart():
            return _chart(block)
        case Beside(words, chart):
            drawn = _chart(chart) if chart else ""
            return f'<div class="beside"><div>{_blocks(page, words)}</div>{drawn}</div>'
        case ByProgram():
            return "".join(_passage(page, name, block) for name in page.programs)
        case _:
            return f"<p>{escape(block)}</p>"


def _passage(page: Page, name: str, block: ByProgram) -> str:
    lack = f'<p class="lack">{FOR_PROGRAMS if name in page.means else NOTHING}</p>'
    content = _blocks(page, block.passages[name]) if name in block.passages else lack
    state = " hidden" * (name != page.summaries[0])
    return f'<div data-program="{escape(name)}"{state}>{content}</div>'


def _content(cell: Cell) -> str:
    match cell:
        case Folded(text, lines):
            items = "".join(f"<li>{escape(line)}</li>" for line in lines)
            folded = f"<details><summary>{escape(text)}</summary><ol>{items}</ol></details>"
            return folded if lines else escape(text)
        case Ranked(texts, fallback):
            spans = (
                f'<span data-manager="{escape(key)}">{escape(texts[key])}</span>' for key in texts
            )
            return f'<div class="ranked">{"".join(spans)}<span>{escape(fallback)}</span></div>'
        case _:
            return escape(cell)


def _row(page: Page, table: Table, row: Row, tag: str = "td") -> str:
    def cell(column: int, content: Cell) -> str:
        kind = ' class="number"' if column >= table.text_columns else ""
        if not kind and (not isinstance(content, str) or len(content) > LONG_CELL):
            kind = ' class="long"'
        return f"<{tag}{kind}>{_content(content)}</{tag}>"

    marks = f' data-manager="{escape(row.manager)}"' if row.manager else ""
    if row.heap and table.has_all_heaps:
        marks += f' data-marked-heap="{escape(row.heap)}"'
    elif row.heap:
        marks += f' data-heap="{escape(row.heap)}"{" hidden" * (row.heap != page.heap)}'
    return f"<tr{marks}>{''.join(cell(*each) for each in enumerate(row.cells))}</tr>"


def _table(page: Page, table: Table) -> str:
    header = _row(page, table, Row(table.header), "th")
    body = "\n".join(_row(page, table, row) for row in table.rows)
    return f'<div class="table"><table><thead>{header}</thead><tbody>{body}</tbody></table></div>'


def _data(value: object) -> str:
    """With no "<" in it, nothing can end the script element."""
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json">{text}</script>'


def _chart(chart: Chart) -> str:
    buttons = "".join(f'<button type="button">{kind}</button>' for kind in ("SVG", "PNG", "CSV"))
    return (
        f'<figure data-chart="{chart.name}">{_data(_describe(chart))}<div class="plot"></div>'
        f"<noscript>{escape(chart.title)}: this chart needs JavaScript.</noscript>"
        f"<figcaption>{escape(' '.join(chart.notes))}</figcaption>"
        f'<div class="tools"><span>Save as {buttons}</span>'
        '<details><summary>Values</summary><div class="table"></div></details></div></figure>'
    )


def _rounded(value: object) -> object:
    """Six digits are more than the page shows, and halve its size."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _describe_mark(mark: Mark) -> object:
    length = 5 if mark.label else 3 if mark.heap else 2
    return list(map(_rounded, mark[:length]))


def _describe_scale(scale: Scale | None) -> object:
    return scale and scale._asdict() | {
        "titles": {"ratios": scale.title, "units": scale._replace(baseline="").title}
    }


def _describe(chart: Chart) -> object:
    """Names are in lists of pairs: as keys of an object, `__proto__` or `1` would be special."""
    views = [
        {
            "program": view.program,
            "heap": view.heap,
            "units": view.units,
            "curves": [
                (name, list(map(_describe_mark, marks)))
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
    return {
        "name": chart.name,
        "title": chart.title,
        "subtitle": chart.subtitle,
        "x": _describe_scale(chart.x),
        "y": _describe_scale(chart.y),
        "level": chart.level,
        "looks": list(chart.looks.items()),
        "views": views,
    }
