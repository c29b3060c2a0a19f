"""Runs a manager natively under Cachegrind, and tells its work from the replay loop's."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from .tools import HEAPSIM, ROOT, output_of

MANAGER_FOLDERS = {ROOT / "allocators", ROOT / "collectors", ROOT / "sim/interface"}
# The replay's tables of where objects are, which a real program does without.
BOOKKEEPING = {
    ROOT / name
    for name in (
        "sim/interface/mutator.h",
        "collectors/spaces/fixed_layout.h",
        "sim/interface/windows.h",
    )
}
# Of the functions that make the program's accesses for it, only these files are the manager's.
ACCESS_FUNCTIONS = re.compile(r"walk|play_(eagerly|lazily|\d+)")
ACCESS_STEPS = ("sim/interface/access_steps.h", "sim/interface/arena.h")
INLINED_BARRIER = ROOT / "sim/interface/barrier.h"
COMPILER_HELPERS = {"__popcountdi2"}

Profile = dict[str, dict[Path, Counter[str]]]


def read_profile(path: Path) -> Profile:
    """By function, then by the file that each line came from."""
    profile: Profile = defaultdict(lambda: defaultdict(Counter))
    names: list[str] = []
    source, counts = Path(), Counter[str]()
    for line in path.read_text().splitlines():
        if line.startswith("events:"):
            names = line.split()[1:]
        elif line.startswith("fl="):
            source = Path(line[3:])
        elif line.startswith("fn="):
            counts = profile[line[3:]][source]
        elif line[:1].isdigit():
            counts.update(dict(zip(names, map(int, line.split()[1:]), strict=True)))
    return profile


def profile_of(command: Sequence[object], options: Sequence[str]) -> Profile:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "profile"
        output_of(
            "valgrind", "--tool=cachegrind", f"--cachegrind-out-file={path}", *options, *command
        )
        return read_profile(path)


def access_share(profile: Profile) -> Counter[str]:
    """Of read barriers and walks."""
    loops = {name: sources for name, sources in profile.items() if ACCESS_FUNCTIONS.fullmatch(name)}
    return file_share(loops, *ACCESS_STEPS)


def manager_share(profile: Profile) -> Counter[str]:
    """Of the functions that a manager's file defines, with all that is inlined in them."""
    share = access_share(profile)
    for function, sources in profile.items():
        if function == "locate" or ACCESS_FUNCTIONS.fullmatch(function):
            continue
        is_managers = function in COMPILER_HELPERS or any(
            (not MANAGER_FOLDERS.isdisjoint(source.parents) and source.suffix == ".c")
            or ROOT / "collectors" in source.parents  # a plan's loops are compiled from headers
            for source in sources
        )
        for source, counts in sources.items():
            if (is_managers and source not in BOOKKEEPING) or source == INLINED_BARRIER:
                share.update(counts)
    return share


def file_share(profile: Profile, *endings: str) -> Counter[str]:
    """The counts of the source files whose paths end so."""
    share = Counter[str]()
    for sources in profile.values():
        for source, counts in sources.items():
            if str(source).endswith(endings):
                share.update(counts)
    return share


def native_profile(run: Sequence[object], options: Sequence[str] = ("--cache-sim=no",)) -> Profile:
    """`run` is the arguments of `heapsim run`, with the heap in bytes."""
    return profile_of([HEAPSIM, "run", *run, "--native-only"], options)
