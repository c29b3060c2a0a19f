"""Runs a manager natively under Callgrind, and tells its instructions from the replay's.

An instruction is the manager's if it lies in the code that was compiled as the managers', unless
one of the functions that it was inlined from has a mark of sim/interface/marks.h.
"""

import functools
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .tools import HEAPSIM, output_of

MARK = re.compile(r"(PRICED|BOOKKEEPING|PROGRAM_ACCESS) ")
COUNTING = re.compile(r"count_(?:one|many)\([^,]+,\s*([A-Z_0-9]+)")


class Line(NamedTuple):
    function: str
    path: str
    number: int


class Function(NamedTuple):
    """What the source says of one."""

    mark: str | None = None
    operations: frozenset[str] = frozenset()  # that it counts


class Place(NamedTuple):
    """Where some of a manager's instructions come from."""

    line: Line
    operations: frozenset[str]  # of the innermost function around it that counts any
    is_in_replay_loop: bool  # as a barrier's fast path or a walk is


class Profile(NamedTuple):
    """Callgrind's counts, such as Ir for instructions."""

    places: dict[Place, Counter[str]]  # the manager's work
    program: Counter[str]  # of the program's own accesses

    def manager(self) -> Counter[str]:
        return sum(self.places.values(), Counter[str]())


@functools.cache
def priced_ranges() -> list[range]:
    """Where sim/native/priced.ld put the managers' code, once for each pointer size."""
    symbols = output_of("nm", "--numeric-sort", HEAPSIM)
    starts, ends = (
        [int(at, 16) for at in re.findall(rf"^(\w+) \w priced_code_{side}$", symbols, re.MULTILINE)]
        for side in ("start", "end")
    )
    if not starts:
        sys.exit(f"{HEAPSIM} has been stripped of its symbols; build it again")
    return [range(start, end) for start, end in zip(starts, ends, strict=True)]


@functools.cache
def functions_in(path: str) -> dict[int, Function]:
    """The function around each line of a source file. Each ends at a brace in the first column."""
    lines = Path(path).read_text(errors="replace").splitlines() if Path(path).is_file() else []
    functions, start = {}, 0
    for end in (number for number, line in enumerate(lines, 1) if line.startswith("}")):
        mark = next((found[1] for found in map(MARK.match, lines[start:end]) if found), None)
        function = Function(mark, frozenset(COUNTING.findall("\n".join(lines[start:end]))))
        functions.update(dict.fromkeys(range(start + 1, end + 1), function))
        start = end
    return functions


def look_up_stacks(addresses: Iterable[int]) -> Iterator[tuple[int, list[Line]]]:
    """Each instruction's line, and then those of the calls that it was inlined through."""
    command = ["addr2line", "--addresses", "--functions", "--inlines", "-e", str(HEAPSIM)]
    wanted = "".join(f"{address:x}\n" for address in sorted(addresses))
    found = subprocess.run(command, input=wanted, capture_output=True, text=True, check=True)
    for entry in ("\n" + found.stdout).split("\n0x")[1:]:
        frames = re.findall(r"\n(.*)\n(.*):(\d+|\?).*", entry)
        yield (
            int(entry.split()[0], 16),
            [Line(name, path, int(number.replace("?", "0"))) for name, path, number in frames],
        )


def read_counts(path: Path) -> dict[int, Counter[str]]:
    """Callgrind's counts for each instruction of heapsim itself."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    names: list[str] = []
    is_ours = False
    lines = iter(path.read_text().splitlines())
    for line in lines:
        if line.startswith("0x") and is_ours:
            address, *values = line.split()
            counts[int(address, 16)].update(dict(zip(names, map(int, values), strict=False)))
        elif line.startswith("calls="):
            next(lines)  # all that the call cost, which the callee's own lines have already
        elif line.startswith("ob="):
            is_ours = Path(line[3:]) == HEAPSIM.resolve()
        elif line.startswith("events:"):
            names = line.split()[1:]
    return counts


def count_natively(run: Sequence[object], options: Sequence[str] = ()) -> dict[int, Counter[str]]:
    """`run` is the arguments of `heapsim run`, with the heap in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "profile"
        output_of(
            *("valgrind", "--tool=callgrind", f"--callgrind-out-file={path}", *options),
            *("--instr-atstart=no", "--dump-instr=yes", "--dump-line=no", "--read-inline-info=no"),
            *("--compress-pos=no", "--compress-strings=no"),
            *(HEAPSIM, "run", *run, "--native-only"),
        )
        return read_counts(path)


STACKS: dict[int, list[Line]] = {}
STACKS_LOCK = threading.Lock()


def learn_stacks(addresses: Iterable[int]) -> None:
    """addr2line is slow to start, so a caller with many runs does well to pass them all at once."""
    with STACKS_LOCK:
        if unknown := set(addresses) - STACKS.keys():
            STACKS.update(look_up_stacks(unknown))


def attribute(counts: dict[int, Counter[str]]) -> Profile:
    learn_stacks(counts)
    profile = Profile(defaultdict(Counter), Counter())
    for address, events in counts.items():
        stack = STACKS[address]
        functions = [functions_in(line.path).get(line.number, Function()) for line in stack]
        marks = {function.mark for function in functions}
        is_managers = any(address in each for each in priced_ranges())
        if "PROGRAM_ACCESS" in marks:
            profile.program.update(events)
        elif (is_managers or "PRICED" in marks) and "BOOKKEEPING" not in marks:
            counted = next((each.operations for each in functions if each.operations), frozenset())
            profile.places[Place(stack[0], counted, not is_managers)].update(events)
    if not any(place.line.number for place in profile.places):
        sys.exit(f"{HEAPSIM} has no debugging information for its managers; build it with -g")
    return profile


def native_profile(run: Sequence[object], options: Sequence[str] = ()) -> Profile:
    return attribute(count_natively(run, options))
