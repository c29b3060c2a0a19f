"""What the three studies share: folders for their sweeps, and how a report goes into results/."""

import fcntl
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from .tools import BUILD, HEAPSIM, output_of

STUDY = BUILD / "study"
# The 2005 study's machine, and the default of `sweep`.
MACHINE = "g5"


@contextmanager
def sole_study() -> Iterator[None]:
    """Waits for any other. They share folders, in which each sweep replaces the last's tables."""
    STUDY.mkdir(exist_ok=True)
    with (STUDY / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def keep_report(folder: Path, target: Path) -> None:
    """Replaces the target with the Markdown report and the files that it links to."""
    output_of(HEAPSIM, "report", folder)
    linked = re.findall(r"(?<!\\)\]\(([^)]+)\)", (folder / "report.md").read_text())
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    for name in ["report.md", *linked]:
        if name.endswith(".png"):  # a palette makes it a third of the size
            Image.open(folder / name).convert("RGB").quantize().save(target / name, optimize=True)
        else:
            shutil.copy(folder / name, target)
