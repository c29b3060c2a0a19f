"""The command line: load a sweep, draw its figures, write its page."""

import sys
from pathlib import Path

from .loading import load_sweep
from .page import compose_page
from .records import InputError


def write_report(folder: Path) -> Path:
    sweep = load_sweep(folder)
    # matplotlib is slow to import, and bad input should be refused at once.
    from .figures import draw_figures

    # The page goes first and comes back last, so that it never stands beside another's figures.
    page = folder / "report.md"
    page.unlink(missing_ok=True)
    draw_figures(sweep, folder)
    partial = folder / "report.md.partial"
    partial.write_text(compose_page(sweep), encoding="utf-8")
    return partial.replace(page)


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: heapsim report DIR", file=sys.stderr)
        return 2
    folder = Path(arguments[0])
    try:
        print(write_report(folder))
        return 0
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror}"
    except ModuleNotFoundError as error:
        cause = f"the report needs {error.name}; install the package python3-matplotlib"
    print("heapsim:", " ".join(cause.splitlines()), file=sys.stderr)
    return 1
