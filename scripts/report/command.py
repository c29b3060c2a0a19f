"""The command line: load a sweep, draw its figures, write its pages."""

import gc
import importlib
import json
import os
import signal
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

from .advice import advise
from .answer_file import render_answer
from .comparison import Comparisons, compare_all
from .content import charts_in
from .files import replace_report, sealed, sealed_json
from .library import library_script
from .loading import load_sweep
from .markdown import render_markdown
from .page import compose_page
from .records import InputError
from .sweep import Series, Setting, Sweep
from .webpage import render_webpage

PAGES = {"report.md": render_markdown, "report.html": render_webpage}


def find_baseline(sweep: Sweep, text: str) -> Series | None:
    """From ALLOCATOR@ORACLE; None if that is empty."""
    manager, _, oracle = text.rpartition("@")
    series = Series(manager, oracle)
    for trace in sweep.traces:
        if text and trace.runs and Setting(series, "") not in trace.runs:
            ran = [
                f"{key.series.manager}@{key.series.oracle}" for key in trace.runs if not key.heap
            ]
            raise InputError(f"--baseline {text!r} is no run of {trace.name}'s: {', '.join(ran)}")
    return series if text else None


def write_report(folder: Path, baseline: str, old_names: list[str]) -> Comparisons:
    sweep = load_sweep(folder)
    comparisons = compare_all(sweep, find_baseline(sweep, baseline))
    page = compose_page(comparisons)
    pages = {name: sealed(render(page)) for name, render in PAGES.items()}
    # matplotlib is slow to import, and bad input should be refused at once.
    from .figures import draw_figures

    figures = draw_figures(list(charts_in(page.blocks)))
    answer = {"answer.json": sealed_json(render_answer(comparisons))}
    # The pages go last, so that none stands without its figures.
    replace_report(folder, old_names, figures | answer | pages)
    return comparisons


def print_answer(comparisons: Comparisons) -> None:
    for comparison in comparisons.summaries:
        heading = [f"{comparison.name}:"] * (len(comparisons.each) > 1)
        text = "\n".join([*heading, *advise(comparison).lines, ""])
        sys.stdout.buffer.write(text.encode(errors="replace"))


def write_demographics(path: Path) -> None:
    from .demographics import render_demographics

    figure = render_demographics(json.load(sys.stdin.buffer), path.suffix[1:])
    replace_report(path.parent, [], {path.name: figure})


def perform(task: str, arguments: list[str]) -> None:
    if task.startswith("check"):
        importlib.import_module("matplotlib")
        if task == "check-page":
            library_script()
    elif task == "stats":
        write_demographics(Path(arguments[0]))
    else:
        folder, baseline, *old_names = arguments
        comparisons = write_report(Path(folder), baseline, old_names)
        if task == "answer":
            print_answer(comparisons)
        # A path need not be UTF-8.
        sys.stdout.buffer.write(os.fsencode(Path(folder, "report.html")) + b"\n")


def main(arguments: list[str]) -> int:
    """The arguments are a task and a file, or a folder, a baseline and the last report's files."""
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
