"""How fast `heapsim import` reads each format. Run it on an idle machine.

Every file describes one made-up program, which keeps a table of objects, and replaces them at
random. The argument is the number of allocations; only without it is docs/importing.md rewritten.
"""

import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from .timing import SCRATCH, best, empty_scratch, heapsim_usage
from .tools import ROOT, publish, table

ALLOCATIONS = 3_000_000
LIVE_OBJECTS = 100_000
SITES = 1000


class Step(NamedTuple):
    """An allocation that is linked from a neighbour, and the death that makes room for it."""

    born: int
    size: int
    site: int
    neighbour: int
    dead: int  # 0 while the table fills
    place: int


def size_at(site: int) -> int:
    return 32 + 8 * (site % 24)


def steps(allocations: int) -> Iterator[Step]:
    generator = random.Random(1)
    objects = [0] * LIVE_OBJECTS
    for born in range(1, allocations + 1):
        place = born - 1 if born <= LIVE_OBJECTS else generator.randrange(LIVE_OBJECTS)
        dead, objects[place] = objects[place], born
        neighbour = objects[generator.randrange(min(born, LIVE_OBJECTS))]
        yield Step(born, size_at(born % SITES), born % SITES, neighbour, dead, place)


def address(step: Step) -> int:
    return 0x55D0_0000_0000 + 240 * step.place


def hash_code(born: int) -> int:
    return born * 0x9E3779B1 % 2**31


def as_text(step: Step) -> str:
    return (
        f"new {step.born} {step.size} make (source.c:{step.site})\nroot {step.place} {step.born}\n"
        f"store {step.born} 0 8\nload {step.neighbour} 8 8\nlink {step.neighbour} 16 {step.born}\n"
    )


def as_garcosim(step: Step) -> str:
    death = f"- T1 O{step.dead}\n" if step.dead else ""
    return (
        f"{death}a T1 O{step.born} S{step.size} N2 C{step.site}\n+ T1 O{step.born}\n"
        f"r T1 O{step.neighbour} F16 S4 V0\nw T1 P{step.neighbour} #1 O{step.born} F24 S8 V0\n"
    )


def as_et1(step: Step) -> str:
    death = f"D {step.dead:x} 1\n" if step.dead else ""
    return (
        f"{death}M 2f {step.neighbour:x} 1\n"
        f"N {step.born:x} {step.size:x} LNode; {step.site:x} 0 1\n"
        f"U 0 {step.neighbour:x} {step.born:x} 1\nE 2f {step.neighbour:x} 1\n"
    )


def as_et3(step: Step) -> str:
    born, neighbour, thread = hash_code(step.born), hash_code(step.neighbour), 1283920000
    death = f"D {hash_code(step.dead)} {thread} {2 * step.born}\n" if step.dead else ""
    return (
        f"{death}M 47 {neighbour} {thread}\nN {born} {step.size} 3 {step.site} 0 {thread}\n"
        f"U {neighbour} {born} 11 {thread}\nE 47 {thread}\n"
    )


def as_rep(step: Step) -> str:
    return (f"f {step.dead}\n" if step.dead else "") + f"a {step.born} {step.size}\n"


def as_mtrace(step: Step) -> str:
    caller = f"@ ./program:(make+{step.site:x})[{0x1200 + step.site:#x}]"
    death = f"{caller} - {address(step):#x}\n" if step.dead else ""
    return f"{death}{caller} + {address(step):#x} {step.size:#x}\n"


def as_heaptrack(step: Step) -> str:
    return (f"- {step.dead % SITES:x}\n" if step.dead else "") + f"+ {step.site:x}\n"


def as_raw_heaptrack(step: Step) -> str:
    death = f"- {address(step):x}\n" if step.dead else ""
    return f"{death}+ {step.size:x} {step.site + 1:x} {address(step):x}\n"


HEAPTRACK_START = "v 10400 3\ns 7 program\ns 4 make\ns 8 source.c\n" + "".join(
    f"i {0x1200 + site:x} 1 2 3 {site + 1:x}\nt {site + 1:x} {site // 2:x}\n"
    f"a {size_at(site):x} {site + 1:x}\n"
    for site in range(SITES)
)
RAW_HEAPTRACK_START = "v 10400 3\nx 7 program\nm 1 x 0 1000 9000\n" + "".join(
    f"t {0x1200 + site:x} {site // 2:x}\n" for site in range(SITES)
)
FORMATS: dict[str, tuple[str, Callable[[Step], str]]] = {
    "`text`": ("", as_text),
    "`garcosim`": ("", as_garcosim),
    "`et1`": ("", as_et1),
    "`et3`": ("", as_et3),
    "`rep`": ("", as_rep),
    "`mtrace`": ("= Start\n", as_mtrace),
    "`heaptrack`": (HEAPTRACK_START, as_heaptrack),
    "`heaptrack`, raw": (RAW_HEAPTRACK_START, as_raw_heaptrack),
}


def generate(path: Path, name: str, allocations: int) -> int:
    """Returns the number of lines."""
    start, spell = FORMATS[name]
    lines = start.count("\n")
    with path.open("w") as file:
        file.write(start)
        for text in map(spell, steps(allocations)):
            file.write(text)
            lines += text.count("\n")
    return lines


def measure(name: str, allocations: int) -> list[str]:
    path = SCRATCH / "import.txt"
    lines = generate(path, name, allocations)
    seconds = best(lambda: heapsim_usage("import", path, "-o", "/dev/null")).cpu_seconds
    size = path.stat().st_size
    path.unlink()
    figures = (lines / 1e6, size / 1e6, lines / seconds / 1e6, size / seconds / 1e6)
    return [name, *(f"{figure:,.1f}" for figure in figures)]


def main() -> None:
    allocations = int(sys.argv[1]) if sys.argv[1:] else ALLOCATIONS
    header = ["Format", "M lines", "MB", "M lines a CPU second", "MB a CPU second"]
    with empty_scratch():
        rows = [measure(name, allocations) for name in FORMATS]
    publish(None if sys.argv[1:] else ROOT / "docs/importing.md", "import", table(header, rows))


if __name__ == "__main__":
    main()
