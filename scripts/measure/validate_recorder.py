"""Holds recordings of native programs against DHAT.

A figure that differs is in bold, and makes the exit status 1. With programs named, it checks only
those and leaves docs/validation.md alone.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .tools import (
    HEAPSIM,
    ROOT,
    VALIDATION,
    WORKLOAD,
    heapsim_json,
    in_parallel,
    judged,
    output_of,
    publish,
    table,
    workloads,
)

COLUMNS = ["Program", "Objects", "DHAT's", "Bytes", "DHAT's"]

Words = Sequence[str | Path]


@dataclass
class Program:
    """A command, prepared in a folder of its own."""

    folder: Path
    command: list[str]

    def run(self, prefix: Words, added: dict[str, str]) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [*prefix, *self.command],
            capture_output=True,
            errors="replace",
            text=True,
            cwd=self.folder,
            env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "UTC"} | added,
            stdin=subprocess.DEVNULL,
        )
        if result.returncode:
            sys.exit(f"{' '.join(self.command)} failed:\n{result.stderr}")
        return result


def prepare(name: str, folder: Path) -> Program:
    output_of(WORKLOAD, "prepare", name, folder)
    output_of(WORKLOAD, "run", name, folder, "echo")
    return Program(folder, (folder / "stdout.txt").read_text().split())


def matching_variables(prefixes: list[Words], folder: Path) -> list[dict[str, str]]:
    """What to add under each prefix so that the program gets environments of the same shape.

    Each tool sets variables of its own, and a program such as gawk copies them all to its heap.
    """

    def seen(prefix: Words, added: dict[str, str]) -> dict[str, str]:
        text = Program(folder, ["env", "-0"]).run(prefix, added=added).stdout
        return dict(entry.split("=", 1) for entry in text.split("\0")[:-1])

    library = folder / "fixed_time.so"
    output_of("cc", "-shared", "-fPIC", "-o", library, ROOT / "tests/programs/fixed_time.c")
    first, second = (seen(prefix, {}) for prefix in prefixes)
    differing = {name: ":" for name, _ in first.items() ^ second.items()}
    differing["LD_PRELOAD"] = str(library)
    views = [seen(prefix, differing) for prefix in prefixes]
    longest = {name: max(len(view[name]) for view in views) for name in differing}
    return [
        {
            name: differing[name] + ":" * (length - len(view[name]))
            for name, length in longest.items()
        }
        for view in views
    ]


def native_row(program: Program, trace: Path) -> list[str]:
    prefixes: list[Words] = [
        [HEAPSIM, "record", "-o", trace, "--"],
        ["valgrind", "--tool=dhat", "--dhat-out-file=/dev/null"],
    ]
    variables = matching_variables(prefixes, program.folder)
    _, dhat = (
        program.run(prefix, added=added) for prefix, added in zip(prefixes, variables, strict=True)
    )
    (totals,) = re.findall(r"Total: +([\d,]+) bytes in ([\d,]+) blocks", dhat.stderr)
    info = heapsim_json("info", trace)
    objects, allocated = f"{info['objects']:,}", f"{info['allocated_bytes']:,}"
    return [
        judged(objects, objects == totals[1]),
        totals[1],
        judged(allocated, allocated == totals[0]),
        totals[0],
    ]


def row_for(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        return [f"`{name}`", *native_row(prepare(name, Path(folder)), Path(folder) / "trace.hst")]


def main() -> int:
    chosen = sys.argv[1:]
    text = table(COLUMNS, in_parallel(row_for, chosen or workloads("native")))
    publish(None if chosen else VALIDATION, "dhat", text)
    return int("**" in text)


if __name__ == "__main__":
    sys.exit(main())
