"""Seeded traces for calibration. They mix sizes, lifetimes and graph shapes so that every operation
varies on its own; they resemble no program of the study."""

import random
from collections.abc import Iterator
from typing import NamedTuple


class Recipe(NamedTuple):
    objects: int
    sizes: tuple[int, ...]  # each object is up to twice one of these
    kept: int  # how many the program keeps at a time
    survival: float  # the chance that a new object is kept
    links: int  # pointer writes for each object
    java: bool = False  # headers, 4-byte pointers, zeroing and declared fields
    resizes: float = 0.0
    in_order: bool = False  # the kept die oldest first, and all at once
    thins: bool = False  # but only every other one, which leaves holes
    cycles: float = 0.0  # the chance that a pair points to each other
    rooted: bool = False  # the kept are in root slots, not in a table
    rewrites: float = 0.0  # the chance that a new object is also stored in one of the kept
    begins: bool = False  # the first half is a warm-up
    reads: int = 0  # loads for each object, half of them of a pointer in the table


SMALL_TO_HUGE = (24,) * 240 + (9_000,) * 50 + (150_000,) * 9 + (2_200_000,)

RECIPES = [
    Recipe(60_000, (16,), 8_000, 0.2, 1, cycles=0.5, rewrites=1),
    Recipe(60_000, (8, 24), 20_000, 0.9, 0, in_order=True, rooted=True),
    Recipe(60_000, (16, 16, 32), 6_000, 0.05, 2, java=True, cycles=0.6, rewrites=0.5),
    Recipe(40_000, (16, 24, 60), 10_000, 0.6, 6, java=True, in_order=True),
    Recipe(40_000, (16, 16, 16, 200), 5_000, 0.3, 0, java=True, rooted=True),
    Recipe(30_000, (40, 100), 3_000, 0.4, 4, resizes=0.3, cycles=0.3, rewrites=0.1),
    Recipe(30_000, (12, 30, 70, 300, 900), 3_000, 0.5, 1, resizes=0.05, in_order=True),
    Recipe(20_000, (24, 24, 24, 24, 150, 2000), 1_500, 0.3, 1, java=True, rewrites=0.2),
    Recipe(8_000, (500, 3000), 400, 0.2, 2, rooted=True, cycles=0.3),
    Recipe(4_000, (20, 20, 6000, 20_000), 200, 0.5, 1, resizes=0.2),
    Recipe(40_000, (8, 24), 15_000, 1, 0, in_order=True, rooted=True),
    Recipe(60_000, (90,), 50, 0.01, 1, cycles=0.1),
    Recipe(60_000, (8, 20), 300, 0.02, 1, in_order=True, rewrites=1),
    Recipe(60_000, (16,), 30_000, 0.95, 1, java=True, in_order=True),
    Recipe(30_000, (256,), 6_000, 1, 1, java=True, in_order=True, thins=True, rooted=True),
    Recipe(20_000, (16, 40, 100), 6_000, 0.5, 1, java=True, reads=12),
    Recipe(20_000, (24,), 200, 0.1, 0, reads=20),
    Recipe(6_000, (16, 300, 3000), 500, 0.3, 1, java=True, rooted=True, reads=60),
    Recipe(1_200, SMALL_TO_HUGE, 60, 0.4, 1, resizes=0.2, begins=True),
    Recipe(12_000, (16,) * 99 + (12_000,), 1_000, 0.5, 2, java=True, cycles=0.4, begins=True),
]

JAVA_CLASSES = """layout 12 4
class 0 zeroed
class 1 zeroed pointers 12
class 2 zeroed pointers 12 20
class 3 zeroed array 12
"""
TABLE = 1


class Writer:
    def __init__(self, recipe: Recipe, seed: int) -> None:
        self.recipe = recipe
        self.random = random.Random(seed)
        self.first, self.pointer = (12, 4) if recipe.java else (0, 8)
        self.sizes: dict[int, int] = {}
        self.kept: dict[int, int] = {}
        self.next_place = 0

    def allocate(self, name: int, old: int = 0) -> Iterator[str]:
        base = self.random.choice(self.recipe.sizes)
        size = self.sizes[name] = self.random.randrange(base, 2 * base + 1)
        if self.recipe.java:
            size = self.sizes[name] = size // 8 * 8
            yield f"as {self.random.randrange(4 if size >= 24 else 2)}"
        yield f"realloc {name} {size} {old}"

    def keep(self, place: int, name: int) -> str:
        self.kept[place] = name
        if self.recipe.rooted:
            return f"root {place} {name}"
        return f"link {TABLE} {self.first + place * self.pointer} {name}"

    def choose_place(self) -> Iterator[str]:
        if not self.recipe.in_order:
            self.next_place = self.random.randrange(self.recipe.kept)
            return
        self.next_place = (self.next_place + 1) % self.recipe.kept
        if not self.next_place:
            yield from [self.keep(place, 0) for place in list(self.kept)[:: 1 + self.recipe.thins]]

    def choose_field(self, name: int) -> int:
        fields = (self.sizes[name] - self.first) // self.pointer
        return self.first + self.random.randrange(fields) * self.pointer

    def link(self, name: int, leaf: int) -> Iterator[str]:
        """Only within the pair, so that what is kept bounds what is reachable."""
        if self.random.random() < self.recipe.cycles:
            yield f"link {leaf} {self.first} {name}"
        for _ in range(self.recipe.links):
            yield f"link {name} {self.choose_field(name)} {self.random.choice([leaf, leaf, 0])}"

    def rewrite(self, leaf: int) -> Iterator[str]:
        """Always in the first field, so that a kept object holds only one more."""
        old = self.kept.get(self.random.randrange(self.recipe.kept))
        if old and self.random.random() < self.recipe.rewrites:
            yield f"link {old} {self.first} {leaf}"

    def read(self, name: int) -> Iterator[str]:
        for _ in range(self.recipe.reads):
            if self.recipe.rooted or self.random.random() < 0.5:
                yield f"load {name} {self.random.randrange(self.sizes[name])} 1"
            else:
                place = self.random.randrange(self.recipe.kept)
                yield f"load {TABLE} {self.first + place * self.pointer} {self.pointer}"

    def lines(self) -> Iterator[str]:
        recipe = self.recipe
        yield JAVA_CLASSES if recipe.java else ""
        yield f"new {TABLE} {self.first + recipe.kept * self.pointer}\nroot {recipe.kept} {TABLE}"
        for leaf in range(TABLE + 1, recipe.objects, 2):
            name = leaf + 1
            old = self.kept.get(self.next_place, 0) if self.random.random() < recipe.resizes else 0
            if recipe.begins and leaf == recipe.objects // 2:
                yield "begin"
            yield from self.allocate(leaf)
            yield from self.allocate(name, old)
            yield from self.link(name, leaf)
            yield from self.read(name)
            if not old:
                yield from self.rewrite(leaf)
            if not old and self.random.random() >= recipe.survival:
                continue
            if not old:
                yield from self.choose_place()
            yield self.keep(self.next_place, name)


def synthetic_trace(index: int) -> str:
    return "\n".join(Writer(RECIPES[index], index).lines())
