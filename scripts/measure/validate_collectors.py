"""Holds `parallel` and `g1` against the real collectors: their pauses, and their least heaps.

With programs named, it checks only those and leaves docs/validation.md alone. The runs that are timed
need an idle machine. All are kept with those of validate_java.
"""

import argparse
import math
import re
import statistics
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from report.managers import VM_FLAGS
from report.sweep import MEBIBYTE

from . import hotspot
from .hotspot import GRAIN
from .java_programs import SUITE_VERSION, Program, prepare
from .tools import BUILD, VALIDATION, heapsim_json, judged, publish, table

COLLECTORS = ("parallel", "g1")
SEEN = ["gcbench-java", "xalan", "h2", "fop", "checkstyle", "rhino", "bsh"]
UNSEEN = ["batik", "saxon"]
MULTIPLES = (1.5, 2, 3, 5)  # of the peak of reachable bytes
COUNT_LIMIT, TIME_LIMIT, HEAP_LIMIT = 0.2, 0.3, 0.1


def heaps_for(program: Program) -> list[int]:
    live = program.remembered(
        "live", lambda: heapsim_json("info", program.trace)["peak_bytes"]["reach"]
    )
    return [math.ceil(multiple * live / GRAIN + 1) * GRAIN for multiple in MULTIPLES]


def collection_log(program: Program, collector: str, heap: int) -> str:
    """Since the agent's last collection."""

    def run() -> str:
        with tempfile.NamedTemporaryFile("r") as log:
            flags = [VM_FLAGS[collector], hotspot.EXITS_WHEN_FULL, f"-Xms{heap}", f"-Xmx{heap}"]
            flags += [f"-Xlog:gc,gc+heap:file={log.name}::filecount=0"]
            result = program.run(
                [*flags, *hotspot.AS_RECORDED, hotspot.agent(program, "collect=1")]
            )
            return "" if result.returncode else log.read().rpartition("ForceGarbageCollection) ")[2]

    return program.remembered(f"log {collector} {heap}", run)


def main() -> None:
    for name in sys.argv[1:]:
        program = prepare(name, SUITE_VERSION, BUILD)
        for heap in heaps_for(program):
            for collector in COLLECTORS:
                collection_log(program, collector, heap)


if __name__ == "__main__":
    main()
