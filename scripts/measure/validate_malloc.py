"""Sets `lea` beside its descendant, glibc's malloc, on the calls that real programs made."""

import os
import subprocess
import tempfile
from pathlib import Path

from .attribution import native_profile
from .cachegrind import file_share, profile_of
from .tools import (
    BUILD,
    VALIDATION,
    calls_of,
    heapsim_json,
    in_parallel,
    publish,
    table,
    workloads,
)

REPLAY = BUILD / "malloc_replay"


def write_traces(workload: str, calls: Path, touched: Path) -> None:
    """glibc's footprint is the memory that it holds, so for lea's to match, `touched` also writes
    every byte."""
    with calls.open("w") as plain, touched.open("w") as written:
        for kind, *operands in calls_of(workload):
            if kind != "work":
                print(kind, *operands, file=plain)
                print(kind, *operands, file=written)
            if kind in ("new", "realloc"):
                print("store", operands[0], 0, operands[1], file=written)


def compare(workload: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        calls, touched = Path(folder) / "calls", Path(folder) / "touched"
        write_traces(workload, calls, touched)
        run = ["--manager", "lea", "--oracle", "program"]
        objects = heapsim_json("info", calls)["objects"]
        ours = heapsim_json("run", touched, *run)["footprint_bytes"]
        theirs = int(subprocess.check_output(REPLAY, input=calls.read_bytes()))
        lea = native_profile([calls, *run])
        glibc = profile_of(
            ["sh", "-c", 'exec "$0" <"$1"', REPLAY, calls],
            ["--cache-sim=no", "--trace-children=yes"],
        )
    # Copies are left out, as memcpy is left out of glibc's work.
    ours_by_place = [
        each for at, each in lea.places.items() if at.line.function != "arena_mimic_copy"
    ]
    glibc.pop("malloc_usable_size", None)
    our_work = sum(each["Ir"] for each in ours_by_place) / objects
    their_work = file_share(glibc, "malloc/malloc.c", "malloc/arena.c")["Ir"] / objects
    return [
        workload,
        f"{ours / 1e6:.2f}",
        f"{theirs / 1e6:.2f}",
        f"{ours / theirs - 1:+.1%}",
        f"{our_work:.0f}",
        f"{their_work:.0f}",
        f"{our_work / their_work - 1:+.0%}",
    ]


def main() -> None:
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0"
    header = ["Workload", "`lea`, MB", "glibc, MB", "Gap", "`lea`, instructions", "glibc's", "Gap"]
    publish(VALIDATION, "malloc", table(header, in_parallel(compare, workloads("native"))))


if __name__ == "__main__":
    main()
