"""Measures the time and memory that commands take."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from .tools import BUILD, HEAPSIM

SCRATCH = BUILD / f"bench-{os.getpid()}"


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int  # Linux never reports less than the size of the process that started it


def usage_of(*command: object, status: int = 0, **popen_options: Any) -> Usage:
    """Of the command and its children, whose output is dropped unless it fails."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.monotonic()
        child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=errors, **popen_options)
        _, ending, usage = os.wait4(child.pid, 0)
        wall_seconds = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(ending)
        if child.returncode != status:
            errors.seek(0)
            sys.exit(f"{' '.join(words)}: status {child.returncode}\n{errors.read()}")
    return Usage(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss * 1024)


def best(measure: Callable[[], Usage]) -> Usage:
    return min(measure() for _ in range(3))


@contextmanager
def empty_scratch() -> Iterator[None]:
    SCRATCH.mkdir(parents=True)
    try:
        yield
    finally:
        shutil.rmtree(SCRATCH)


def heapsim_usage(*arguments: object, status: int = 0) -> Usage:
    """With its cache in SCRATCH, so that a trace's first use there is a true one."""
    environment = os.environ | {"HEAPSIM_CACHE": SCRATCH / "cache"}
    return usage_of(HEAPSIM, *arguments, status=status, env=environment)


def fresh_sweep(trace: Path, *options: object) -> Usage:
    shutil.rmtree(SCRATCH / "sweep", ignore_errors=True)
    return heapsim_usage("sweep", trace, "-o", SCRATCH / "sweep", *options)
