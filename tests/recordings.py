"""What the recorder's tests share."""

import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
MB = 1 << 20


class Recording:
    """A trace that passed validation. Objects are known by their size."""

    def __init__(self, heapsim, path, result):
        self.output, self.errors = result.stdout, result.stderr
        self.info = heapsim.json("info", path)
        self.events = [line.split() for line in heapsim("dump", path).stdout.splitlines()]

    def of_kind(self, *kinds):
        return [event for event in self.events if event[0] in kinds]

    def birth(self, size):
        (event,) = (event for event in self.of_kind("new", "realloc") if event[2] == str(size))
        return event

    def on(self, size, *kinds):
        number = self.birth(size)[1]
        return [event for event in self.of_kind(*kinds) if event[1] == number]

    def outline(self):
        """Each event but `work`, without sites."""
        kept = self.of_kind("new", "realloc", "load", "store", "link", "root", "forget", "free")
        return [
            " ".join(word for word in event if word.isdigit() or word == event[0]) for event in kept
        ]


def build(folder, source, *flags, compiler=None):
    program = folder / Path(source).stem
    compiler = compiler or ("c++" if Path(source).suffix == ".cpp" else "cc")
    command = [
        compiler,
        "-g",
        "-w",
        "-D_GNU_SOURCE",
        "-pthread",
        "-o",
        program,
        PROGRAMS / source,
        *flags,
    ]
    subprocess.run(command, check=True)
    return program
