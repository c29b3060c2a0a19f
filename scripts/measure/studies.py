"""What the three studies share: folders for their sweeps, and how a report goes into results/."""

import fcntl
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from report.sweep import Sweep

from . import tools
from .tools import BUILD, HEAPSIM, output_of

STUDY = BUILD / "study"
# The 2005 study's machine.
MACHINE = "g5"


@contextmanager
def sole_study() -> Iterator[None]:
    """Waits for any other. They share folders, in which each sweep replaces the last's tables."""
    STUDY.mkdir(exist_ok=True)
    with (STUDY / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def sweep(traces: Sequence[Path], folder: Path, *options: object) -> Sweep:
    """As in 2005, only the heap is paged. The studies agree on that, and so share their points."""
    return tools.sweep(traces, folder, "--machine", MACHINE, "--paging", "heap", *options)


def shrink_figure(source: Path, target: Path) -> None:
    """A palette makes it a third of the size."""
    Image.open(source).convert("RGB").quantize().save(target, optimize=True)


def copy_report(folder: Path, target: Path) -> None:
    """Replaces the target with the Markdown report, its figures and results.csv.

    The other tables are too large to keep, so the page names them without a link.
    """
    # The last line is a checksum, which the copy would not match.
    page = (folder / "report.md").read_text().rsplit("\n<!--", 1)[0]
    linked = re.findall(r"(?<!\\)\]\(([^)]+)\)", page)
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    for name in linked:
        if name.endswith(".png"):
            shrink_figure(folder / name, target / name)
        elif name == "results.csv":
            shutil.copy(folder / name, target)
        else:
            page = page.replace(f"[{name}]({name})", f"`{name}`")
    note = "The study's make target writes the files that have no link, under `build/study`."
    (target / "report.md").write_text(f"{page}\n{note}\n")


def keep_report(folder: Path, target: Path) -> None:
    output_of(HEAPSIM, "report", folder)
    copy_report(folder, target)
