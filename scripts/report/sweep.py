"""What a sweep measured, as plain data."""

from dataclasses import dataclass
from typing import NamedTuple

ORACLES = ("live", "reach", "program")
MEBIBYTE = 1 << 20


class Series(NamedTuple):
    """One curve: a collector, whose oracle is empty, or an allocator under an oracle."""

    manager: str
    oracle: str

    def __str__(self) -> str:
        return f"{self.manager} ({self.oracle})" if self.oracle else self.manager

    @property
    def is_collector(self) -> bool:
        return not self.oracle


class Setting(NamedTuple):
    """What is run on each trace. The heap is as it was asked for, and empty for an allocator."""

    series: Series
    heap: str

    def __str__(self) -> str:
        return f"{self.series} at {self.heap}" if self.heap else str(self.series)


@dataclass(frozen=True)
class Run:
    """A finished run. `paged_cycles` maps bytes of physical memory to cycles, faults included."""

    heap_bytes: int
    footprint_bytes: int
    cycles: int
    mutator_cycles: int
    manager_cycles: int
    collection_cycles: int
    mutator_stall_cycles: int
    manager_stall_cycles: int
    paged_cycles: dict[int, int]


@dataclass(frozen=True)
class Trace:
    """A program and its runs.

    `peak_bytes` and `held_bytes` are by oracle, and lack `program` if the trace has no frees.
    `held_bytes` is sampled at `held_clock` bytes allocated. `misfits` are the settings whose heap
    was too small; `minimum_heaps` is by collector.
    """

    name: str
    checksum: str
    source: str
    objects: int
    allocated_bytes: int
    instructions: int
    peak_bytes: dict[str, int]
    held_clock: list[int]
    held_bytes: dict[str, list[int]]
    runs: dict[Setting, Run]
    misfits: list[Setting]
    minimum_heaps: dict[str, int]


@dataclass(frozen=True)
class Sweep:
    version: str
    machine: str
    clock_hz: float
    traces: list[Trace]

    @property
    def settings(self) -> list[Setting]:
        """Everything tried on any trace, in the order of the sweep."""
        tried = (setting for trace in self.traces for setting in [*trace.runs, *trace.misfits])
        return list(dict.fromkeys(tried))

    @property
    def series(self) -> list[Series]:
        """Allocators first, then collectors."""
        distinct = dict.fromkeys(setting.series for setting in self.settings)
        return sorted(distinct, key=lambda series: series.is_collector)
