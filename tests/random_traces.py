"""Seeded random traces, as lists of tuples and as text."""

import random


def as_text(events):
    return "".join(" ".join(map(str, event)) + "\n" for event in events)


class Generator:
    """Emits only sound events. IDs are reused, and the graph has cycles and shared targets."""

    def __init__(self, seed, pool, sizes):
        self.random = random.Random(seed)
        self.header, self.pointer = self.random.choice([(0, 8), (0, 8), (12, 4), (16, 8), (0, 4)])
        self.events = [("layout", self.header, self.pointer)]
        self.events.append(("class", 1, "zeroed"))
        self.events.append(("class", 2, "align", 64))
        self.events.append(("class", 3, "zeroed pointers 16 array 24"))
        self.pool, self.sizes = pool, sizes
        self.size_of = {}
        self.recent = []
        self.unfreed = {}  # used as an ordered set
        self.process_random = random.Random(seed)

    def allocate(self, old=None):
        size = self.header + self.random.choice(self.sizes) + self.random.randrange(9)
        name = self.random.randrange(1, 3 * self.pool) * 0x1_0000_0010
        if self.random.random() < 0.2:
            self.events.append(("as", self.random.choice([1, 2, 3] if size >= 24 else [1, 2])))
        self.events.append(("realloc", name, size, old) if old else ("new", name, size))
        self.recent = [each for each in self.recent if each not in (old, name)] + [name]
        self.size_of[name] = size
        self.unfreed.pop(old, None)
        self.unfreed.pop(name, None)
        self.unfreed[name] = None
        if len(self.recent) > self.pool:
            self.recent.pop(self.random.randrange(self.pool))

    def field(self, name):
        first, end = -(-self.header // self.pointer), self.size_of[name] // self.pointer
        if first >= end:
            return None
        return self.pointer * self.random.choice(
            [first, end - 1, self.random.randrange(first, end)]
        )

    def step(self):
        choose = self.random.choice
        kind = choose(["new"] * 6 + ["link"] * 8 + ["load", "store"] * 3 + RARE_KINDS)
        if kind == "new" or not self.recent:
            return self.allocate()
        name = choose(self.recent)
        target = choose([0, *self.random.choices(self.recent, k=5)])
        field = self.field(name)
        if kind == "realloc":
            self.allocate(name)
        elif kind in ("load", "store"):
            offset = choose([field or 0, self.random.randint(0, self.size_of[name])])
            length = min(choose([1, 4, 8, 8, 32, 100, 5000]), self.size_of[name] - offset)
            self.events.append((kind, name, offset, length))
        elif kind == "link" and field is not None:
            self.events.append((kind, name, field, target))
        elif kind == "forget" and field is not None:
            self.events.append((kind, name, field))
        elif kind == "root":
            self.events.append((kind, choose([0, 1, 2, 2**63]), target))
        elif kind in ("use", "free"):
            self.events.append((kind, name))
            if kind == "free":
                self.recent.remove(name)
                del self.unfreed[name]
        elif kind in ("work", "thread"):
            self.events.append((kind, self.random.randrange(100)))

    def step_process(self):
        """An event around the heap, now and then. A discard may be of an object long dead."""
        choose, below = self.process_random.choice, self.process_random.randrange
        kind = choose([*PROCESS_KINDS, *[None] * 100])
        if kind == "discard" and self.unfreed:
            names = choose([self.recent or self.unfreed, self.unfreed])
            name = max(self.process_random.choices(list(names), k=8), key=self.size_of.get)
            offset = below(self.size_of[name] // 4 + 1)
            self.events.append((kind, name, offset, self.size_of[name] - offset))
        elif kind in ("touch", "release"):
            self.events.append((kind, below(12 * 4096), choose([0, 1, 4096, 20_000])))
        elif kind in ("wait", "trim"):
            self.events.append((kind, choose([0, 5000, 10**9])))
        elif kind == "mallopt":
            self.events.append((kind, choose([-1, -2, -3]), choose([0, 20_000, 1 << 20])))
        elif kind == "exit":
            self.events.append((kind,))


RARE_KINDS = ["root", "root", "use", "free", "free", "realloc", "forget", "work", "thread"]
PROCESS_KINDS = ["discard", "discard", "touch", "release", "wait", "trim", "mallopt", "exit"]
SMALL_SIZES = [0, 8, 16, 16, 24, 40, 64, 300]
ALL_SIZES = SMALL_SIZES * 12 + [1000, 3000] * 4 + [8180, 9000, 40_000]
RESIZED_SIZES = [16, 40, 12_000, 12_000, 12_400, 13_000, 20_000, 300_000]


def random_trace(seed, steps, pool=8, sizes=SMALL_SIZES, begin=False):
    generator = Generator(seed, pool, sizes)
    begin_at = generator.random.randrange(steps) if begin else None
    forks = begin and generator.process_random.random() < 0.5
    for step in range(steps):
        if forks and step == begin_at // 2:
            generator.events.append(("begin",))  # the fork overrides it
        if step == begin_at:
            generator.events.append(("fork" if forks else "begin",))
        generator.step()
        generator.step_process()
    return generator.events


def resizing_trace(seed, steps):
    """Large objects, with pointers, that often change size: some by a little, some by much."""
    generator = Generator(seed, 6, RESIZED_SIZES)
    for _ in range(steps):
        generator.step()
        generator.step_process()
        if generator.random.random() < 0.2:
            generator.allocate(
                max(generator.recent or [0], key=lambda name: generator.size_of.get(name))
            )
    return generator.events


def start_of_measurement(events):
    return max((at for at, each in enumerate(events) if each[0] in ("begin", "fork")), default=0)


class Shuffler:
    """A program that reaches objects only by loading pointers, and keeps moving subtrees from one
    parent to another. So it hides objects from an incremental trace that has no barrier."""

    def __init__(self, seed, sizes, work):
        self.random = random.Random(seed)
        self.header, self.pointer = self.random.choice([(0, 8), (12, 4)])
        self.events = [("layout", self.header, self.pointer)]
        self.sizes, self.work = sizes, work
        self.fields = [None]
        self.events.append(("root", 0, self.allocate(64)))

    def allocate(self, size):
        name = len(self.fields)
        words = range(self.header, self.header + size, self.pointer)
        self.fields.append(dict.fromkeys(self.random.sample(words, min(len(words), 4)), 0))
        self.events += [("work", self.work), ("new", name, self.header + size)]
        return name

    def link(self, name, offset, target):
        self.fields[name][offset] = target
        self.events.append(("link", name, offset, target))

    def wander(self, stop):
        """A field that it has loaded, at the end of a random path from the root."""
        name = 1
        while True:
            offset, target = self.random.choice(list(self.fields[name].items()))
            self.events.append(("load", name, offset, self.pointer))
            if not target or (name > 1 and self.random.random() < stop):
                return name, offset, target
            name = target

    def step(self, sizes):
        new = self.allocate(self.random.choice(sizes))
        if self.random.random() < 0.6:
            self.link(*self.wander(0.01)[:2], new)
        source, offset, moved = self.wander(0.3)
        if moved:
            self.link(source, offset, 0)
            self.link(*self.wander(0)[:2], moved)


def shuffling_trace(seed, steps, sizes=(16, 24, 40, 64, 200), work=100):
    """Its sizes change as it goes, which leaves blocks sparse."""
    shuffler = Shuffler(seed, sizes, work)
    for step in range(steps):
        shuffler.step(sizes[: 2 + step * len(sizes) // steps])
    return shuffler.events


def fragmenting_trace(seed, phases=6, objects=1500):
    """Each phase fills memory with objects of its own sizes, some large, and drops all but a few,
    which pin the blocks that the next phase cannot use."""
    generator = random.Random(seed)
    events, slot = [], 0
    for _ in range(phases):
        sizes = generator.sample([16, 24, 56, 120, 248, 500, 1100, 3000, 7000], 2) * 40 + [20_000]
        first, allocated = slot, 0
        while slot - first < objects and allocated < 500_000:
            size = generator.choice(sizes)
            slot, allocated = slot + 1, allocated + size
            events += [("new", 1, size), ("new", 2, size), ("link", 2, 0, 1), ("root", slot, 1)]
        events += [
            ("root", each, 0) for each in range(first + 1, slot + 1) if generator.random() < 0.9
        ]
    return events
