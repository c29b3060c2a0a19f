"""Counts any program's instructions under Cachegrind, by function and source file."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from .tools import output_of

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


def file_share(profile: Profile, *endings: str) -> Counter[str]:
    """The counts of the source files whose paths end so."""
    share = Counter[str]()
    for sources in profile.values():
        for source, counts in sources.items():
            if str(source).endswith(endings):
                share.update(counts)
    return share
