"""The command line: load a sweep, draw its figures, write its pages."""

import gc
import os
import sys
from pathlib import Path

from .content import FIGURE_FORMATS, charts_in
from .loading import load_sweep
from .markdown import render_markdown
from .page import FIGURES, compose_page
from .records import InputError
from .webpage import render_webpage

PAGES = {"report.md": render_markdown, "report.html": render_webpage}


def write_report(folder: Path) -> Path:
    blocks = compose_page(load_sweep(folder))
    # matplotlib is slow to import, and bad input should be refused at once.
    from .figures import draw_figures

    # The pages go first and come back last, so that none stands beside another sweep's figures.
    for name in [*PAGES, *(f"{stem}.{ending}" for stem in FIGURES for ending in FIGURE_FORMATS)]:
        (folder / name).unlink(missing_ok=True)
    draw_figures(list(charts_in(blocks)), folder)
    for name, render in PAGES.items():
        partial = folder / f"{name}.partial"
        partial.write_text(render(blocks), encoding="utf-8", errors="replace")
        partial.replace(folder / name)
    return folder / "report.html"


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: heapsim report DIR", file=sys.stderr)
        return 2
    # The process is short, and looking for cycles among matplotlib's objects slows it.
    gc.disable()
    folder = Path(arguments[0])
    try:
        # A path need not be UTF-8.
        sys.stdout.buffer.write(os.fsencode(write_report(folder)) + b"\n")
        return 0
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror}"
    except ModuleNotFoundError as error:
        cause = f"the report needs {error.name}; install the package python3-matplotlib"
    print("heapsim:", " ".join(cause.splitlines()), file=sys.stderr)
    return 1
