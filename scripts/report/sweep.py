"""What a sweep found, as plain data."""

from dataclasses import dataclass
from typing import NamedTuple

ORACLES = ("live", "reach", "program")
MEBIBYTE = 1 << 20
FOOTPRINT_PARTS = (
    "live",
    "floating",
    "metadata",
    "reserve",
    "internal",
    "block_internal",
    "external",
)
TIME_CAUSES = ("issue", "dependence", "branches", "code", "caches", "tlb", "bandwidth", "kernel")
# The name of each count of the kernel's work, and the key of its price in a machine.
KERNEL_TASKS = {
    "first_touches": "first_touch_ns",
    "huge_touches": "huge_touch_ns",
    "released_pages": "release_ns",
    "read_faults": "read_fault_ns",
    "file_faults": "file_fault_ns",
    "mapping_calls": "mapping_call_ns",
    "system_calls": "system_call_ns",
    "copied_bytes": "copied_byte_ns",
    "wakings": "waking_ns",
}
FRAME_SEPARATOR = " < "
DRAG_KINDS = ("late", "leaked", "unused")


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


class Manager(NamedTuple):
    """What a manager is. Its family is its name without options.

    A real one is a library, and not a model. An aided one has an option that the simulator applies,
    so no library comes with it. `undelayed` names the same manager with no delay of its frees.
    `environment` has the variables with which a program would use a real malloc, if known.
    """

    is_collector: bool
    family: str
    is_real: bool
    is_aided: bool
    delay_bytes: int
    undelayed: str
    environment: tuple[str, ...] = ()


class Pauses(NamedTuple):
    """Lengths are cycles. `histogram` is by a bucket's upper end, and `utilisation` by window."""

    number: int
    median: int
    p90: int
    p99: int
    longest: int
    missed_deadlines: int
    histogram: dict[int, int]
    utilisation: dict[int, float]


class Site(NamedTuple):
    """An allocation site. Its bytes at the peak are by oracle, and the rest by kind of drag.

    Idle bytes are drag over the bytes that the trace allocates: what is held for nothing, on
    average. They and the savings are empty if the trace cannot tell when objects are last used.
    `unread_bytes` were written and never read; that is None if the trace cannot tell.
    """

    name: str
    objects: int
    allocated_bytes: int
    peak_bytes: dict[str, int]
    idle_bytes: dict[str, float]
    saving_bytes: dict[str, int]
    unread_bytes: int | None
    stack: list[str]


class ProcessPeak(NamedTuple):
    """The peak of the whole process, and the part of that which is outside the heap."""

    resident_bytes: int
    unmanaged_bytes: int


class MemoryPoint(NamedTuple):
    """What is in memory at a moment. The whole process's is 0 unless the run has a `process`."""

    cycles: int
    footprint_bytes: int
    resident_bytes: int


class RealFigure(NamedTuple):
    """The median of real runs, and of their ratios to a baseline's, with an interval for that."""

    median: float
    ratio: float
    low: float
    high: float


class Confirmation(NamedTuple):
    """What `heapsim confirm` found. `misfits` are the settings that really ran out of memory."""

    runs: int
    baseline: Setting
    seconds: dict[Setting, RealFigure]
    resident_bytes: dict[Setting, RealFigure]
    misfits: list[Setting]
    cautions: list[str]


class Skipped(NamedTuple):
    trace: str
    manager: str
    reason: str


@dataclass(frozen=True)
class Run:
    """A finished run. `paged_cycles` maps bytes of physical memory to cycles, faults included.

    `pauses` is None if it had none. Format 1 has neither them nor `footprint_parts`.
    `process` is None where the trace cannot tell, and in formats 1 and 2, which also have no
    `cycles_by_cause`, no `kernel_counts` by task and no `memory` over time.
    """

    heap_bytes: int
    footprint_bytes: int
    cycles: int
    mutator_cycles: int
    manager_cycles: int
    collection_cycles: int
    mutator_stall_cycles: int
    manager_stall_cycles: int
    paged_cycles: dict[int, int]
    pauses: Pauses | None
    footprint_parts: tuple[int, ...]
    process: ProcessPeak | None
    cycles_by_cause: tuple[int, ...]
    kernel_counts: dict[str, int]
    memory: list[MemoryPoint]


@dataclass(frozen=True)
class Trace:
    """A program and its runs.

    `peak_bytes` and `held_bytes` are by oracle, and lack any that the trace cannot answer.
    `held_bytes` is sampled at `held_clock` bytes allocated. `misfits` are the settings whose heap
    was too small; `minimum_heaps` is by collector, and so is `least_xmx`, the heap in which a real
    Java program would run. `lacks` has what program time would need and
    the trace is without. `cautions` are sentences on what it misses, and `withheld` has the reason
    for each figure that it cannot support. `allocator` is the malloc that the program ran with, and
    is empty if that is not known. `extent` has the notes that say which part of a run it covers.
    Only one that `covers_process` has seen the memory outside the heap, and only one that
    `is_sampled` says how fast its code runs.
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
    least_xmx: dict[str, int]
    lacks: list[str]
    is_partial: bool
    sites: list[Site]
    cautions: list[str]
    withheld: dict[str, str]
    covers_process: bool
    is_sampled: bool
    allocator: str
    extent: dict[str, str]
    how_to_name_sites: str
    confirmation: Confirmation | None = None

    @property
    def is_java(self) -> bool:
        return self.source == "java"


@dataclass(frozen=True)
class Sweep:
    """`time_error` is the model's measured error on this machine, as a fraction, or None.

    `kernel_seconds` has the price of each task that the machine charges for.
    """

    format: int
    version: str
    fingerprint: str
    machine: str
    machine_settings: dict[str, str]
    clock_hz: float
    time_error: float | None
    kernel_seconds: dict[str, float]
    options: dict[str, str]
    managers: dict[str, Manager]
    skipped: list[Skipped]
    traces: list[Trace]

    def milliseconds(self, cycles: float) -> float:
        return 1000 * cycles / self.clock_hz

    @property
    def measured_error(self) -> float | None:
        """The error was measured on sampled traces, and holds for no other."""
        return self.time_error if all(trace.is_sampled for trace in self.traces) else None

    @property
    def settings(self) -> list[Setting]:
        """Everything tried on any trace, in the order of the sweep."""
        tried = (setting for trace in self.traces for setting in [*trace.runs, *trace.misfits])
        return list(dict.fromkeys(tried))

    @property
    def heaps(self) -> list[str]:
        return list(dict.fromkeys(setting.heap for setting in self.settings if setting.heap))

    @property
    def series(self) -> list[Series]:
        """Allocators first, then collectors."""
        distinct = dict.fromkeys(setting.series for setting in self.settings)
        return sorted(distinct, key=lambda series: series.is_collector)
