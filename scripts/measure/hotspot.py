"""Runs a Java program under the real collectors, by default Serial. Nothing here reads a trace."""

import bisect
import itertools
import re
import sys
import tempfile
from typing import NamedTuple

from report.managers import VM_FLAGS
from report.sweep import MEBIBYTE

from .java_programs import Program
from .tools import BUILD

GRAIN = 2 * MEBIBYTE  # the VM rounds -Xmx up to this
TRIES = 3
EXITS_WHEN_FULL = "-XX:+ExitOnOutOfMemoryError"
SERIAL = [VM_FLAGS["serial"], EXITS_WHEN_FULL]
OUT_OF_MEMORY = r"\.OutOfMemoryError|GC triggered before VM initialization|Too small maximum heap"

# As in a trace, the same code is compiled each time, only allocation starts a collection, and a
# soft reference is cleared only as a last resort.
AS_RECORDED = ["-Xbatch", "-XX:MetaspaceSize=1g", "-XX:+DisableExplicitGC", "-Xnoclassgc"]
AS_RECORDED += ["-XX:SoftRefLRUPolicyMSPerMB=1000000000"]

# Every collection compacts fully, so that the bytes in use after it are the reachable bytes.
# Small buffers keep the ones that other threads take at once from counting.
EXACT = ["-XX:MarkSweepDeadRatio=0", "-XX:TLABSize=8k", "-XX:-ResizeTLAB"]


class Collections(NamedTuple):
    young: int
    full: int


def fits(program: Program, heap: int, attempt: int = 0, collector: str = "serial") -> bool:
    """With no flag but the collector's and the heap's."""

    def run() -> bool:
        result = program.run([VM_FLAGS[collector], EXITS_WHEN_FULL, f"-Xmx{heap}"])
        failed = re.search(OUT_OF_MEMORY, result.stdout + result.stderr)
        if result.returncode and not failed:
            sys.exit(f"{program.name} failed in {heap} bytes:\n{result.stderr}")
        return not failed

    return program.remembered(f"fits {collector} {heap} {attempt}".replace(" serial", ""), run)


def successes(program: Program, heap: int, collector: str = "serial") -> int:
    return sum(fits(program, heap, attempt, collector) for attempt in range(TRIES))


def least_heap(program: Program, guess: int, doubted: int = 0, collector: str = "serial") -> int:
    """The least in which every try succeeds, taking it that none under a failure does. A race may
    fail in a heap above one that fits, so each below `doubted` is tried too."""

    def fits_once(heap: int) -> bool:
        return fits(program, heap, 0, collector)

    def always_fits(heap: int) -> bool:
        return all(fits(program, heap, attempt, collector) for attempt in range(TRIES))

    high = next(heap for heap in range(guess, 20 * guess, GRAIN) if fits_once(heap))
    stride = GRAIN
    while high > stride and fits_once(high - stride):
        high, stride = high - stride, 2 * stride
    heaps = range(max(high - stride, 0) + GRAIN, high + 1, GRAIN)
    once = heaps[bisect.bisect_left(heaps, True, key=fits_once)]
    failures = (heap for heap in range(doubted - GRAIN, once, -GRAIN) if not always_fits(heap))
    start = next(failures, once)
    return next(heap for heap in itertools.count(start, GRAIN) if always_fits(heap))


def agent(program: Program, options: str) -> str:
    return f"-agentpath:{BUILD}/recorder/agent.so=warmup={program.warm_up},{options}"


def collection_log(program: Program, heap: int, tags: str, collector: str = "serial") -> str:
    """Of one run as it was recorded, since the agent's last collection."""
    with tempfile.NamedTemporaryFile("r") as log:
        flags = [VM_FLAGS[collector], EXITS_WHEN_FULL, *AS_RECORDED, f"-Xms{heap}", f"-Xmx{heap}"]
        flags += [f"-Xlog:{tags}:file={log.name}::filecount=0", agent(program, "collect=1")]
        result = program.run(flags)
        if result.returncode:
            sys.exit(f"{program.name} failed in {heap} bytes:\n{result.stdout}{result.stderr}")
        return log.read().rpartition("ForceGarbageCollection) ")[2]


def count_full(log: str) -> int:
    return len(re.findall(r"Pause Full .*ms", log))


def count_collections(log: str) -> Collections:
    """The VM also logs a young collection that it decides not to make, but gives that no ages."""
    young = log.count("Desired survivor size") + log.count("Promotion failed")
    return Collections(young, count_full(log))


def collections_in(program: Program, heap: int) -> Collections:
    def run() -> Collections:
        return count_collections(collection_log(program, heap, "gc,gc+age=debug,gc+promotion"))

    return Collections(*program.remembered(f"collections {heap}", run))


def live_bytes(program: Program, points: list[int]) -> list[int]:
    """What a full collection leaves once each of those amounts has been allocated. A run may end
    before the last."""
    gaps = "+".join(str(high - low) for low, high in itertools.pairwise([0, *points]))
    flags = [*SERIAL, *AS_RECORDED, *EXACT, agent(program, f"probe={gaps}")]
    log = program.remembered(f"live {gaps}", lambda: program.run(flags).stderr)
    probes = re.findall(r"allocated_bytes=(\d+) live_bytes=(\d+) object_bytes=(\d+)", log)
    # A probe comes just after an allocation, which may be a large one that follows the point.
    return [
        int(live) - (int(last) if int(allocated) - point > int(last) / 2 else 0)
        for point, (allocated, live, last) in zip(points, probes, strict=False)
    ]
