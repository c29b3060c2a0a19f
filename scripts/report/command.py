"""The command line: load a sweep, draw its figures, write its pages."""

import gc
import importlib
import json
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


def write_demographics(path: Path) -> None:
    from .demographics import render_demographics

    figure = render_demographics(json.load(sys.stdin.buffer), path.suffix[1:])
    replace_report(path.parent, [], {path.name: figure})


def perform(task: str, arguments: list[str]) -> None:
    if task.startswith("check"):
        importlib.import_module("matplotlib")
    elif task == "stats":
        write_demographics(Path(arguments[0]))
    else:
        # A path need not be UTF-8.
        page = write_report(Path(arguments[0]), arguments[1:])
        sys.stdout.buffer.write(os.fsencode(page) + b"\n")


def main(arguments: list[str]) -> int:
    """The arguments are a task, a folder or file, and the names of the last report's files."""
    task, *arguments = arguments
    # The process is short, and looking for cycles among matplotlib's objects slows it.
    gc.disable()
    # Ctrl-C then ends it and its workers as it would any command, with no traceback.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    folder = arguments[0] if arguments else task
    try:
        perform(task, arguments)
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
