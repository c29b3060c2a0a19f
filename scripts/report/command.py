"""The command line: load a sweep, draw its figures, write its pages."""

import gc
import os
import signal
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

from .content import charts_in
from .files import replace_report, sealed
from .loading import load_sweep
from .markdown import render_markdown
from .page import compose_page
from .records import InputError
from .webpage import render_webpage

PAGES = {"report.md": render_markdown, "report.html": render_webpage}


def write_report(folder: Path, old_names: list[str]) -> Path:
    blocks = compose_page(load_sweep(folder))
    # matplotlib is slow to import, and bad input should be refused at once.
    from .figures import draw_figures

    figures = draw_figures(list(charts_in(blocks)))
    pages = {name: sealed(render(blocks)) for name, render in PAGES.items()}
    # The pages go last, so that none stands without its figures.
    replace_report(folder, old_names, figures | pages)
    return folder / "report.html"


def main(arguments: list[str]) -> int:
    """The arguments are the folder, and the names of the last report's files in it."""
    if not arguments:
        print("usage: heapsim report DIR", file=sys.stderr)
        return 2
    # The process is short, and looking for cycles among matplotlib's objects slows it.
    gc.disable()
    # Ctrl-C then ends it and its workers as it would any command, with no traceback.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    folder = Path(arguments[0])
    try:
        # A path need not be UTF-8.
        sys.stdout.buffer.write(os.fsencode(write_report(folder, arguments[1:])) + b"\n")
        return 0
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror}"
    except BrokenExecutor:
        cause = f"{folder}: a process that drew a figure was killed, perhaps for lack of memory"
    except ModuleNotFoundError as error:
        cause = f"the report needs {error.name}; install the package python3-matplotlib"
    print("heapsim:", " ".join(cause.splitlines()), file=sys.stderr)
    return 1
