"""Reads a sweep's three files, and refuses any that is damaged or disagrees with the others."""

from pathlib import Path

from .records import InputError, Node, Row, read_json, read_rows
from .sweep import ORACLES, Run, Series, Setting, Sweep, Trace

FORMAT = 1


def load_sweep(folder: Path) -> Sweep:
    """Raises InputError or OSError. Every trace of the result has been run."""
    sweep = _read_description(read_json(folder / "sweep.json"))
    traces = {trace.name: trace for trace in sweep.traces}
    for row in read_rows(folder / "results.csv"):
        _add_result(_trace_of(row, traces), row, sweep.machine)
    for trace in sweep.traces:
        if not trace.runs and not trace.misfits:
            raise InputError(f"{folder / 'results.csv'}: no row for the trace {trace.name!r}")
    for row in read_rows(folder / "paging.csv"):
        _add_paging(_trace_of(row, traces), row)
    for trace in sweep.traces:
        _require_common_memory_sizes(trace, folder / "paging.csv")
    return sweep


def _read_description(root: Node) -> Sweep:
    found = root["format"].count()
    if found != FORMAT:
        raise root["format"].error(f"is {found}, and this heapsim reads format {FORMAT}")
    traces = [_read_trace(node) for node in root["traces"].elements()]
    if not traces:
        raise root["traces"].error("is empty")
    if len({trace.name for trace in traces}) < len(traces):
        raise root["traces"].error("has two traces of one name")
    return Sweep(
        version=root["version"].expect(str),
        machine=root["machine"]["name"].expect(str),
        clock_hz=root["machine"]["clock_hz"].positive(),
        traces=traces,
    )


def _read_trace(node: Node) -> Trace:
    has_frees = node["has_frees"].expect(bool)
    oracles = [oracle for oracle in ORACLES if has_frees or oracle != "program"]
    # Heap sizes are drawn as multiples of this.
    node["peak_bytes"]["reach"].positive()
    clock = [sample.count() for sample in node["held"]["allocated_bytes"].elements()]
    return Trace(
        name=node["name"].expect(str),
        checksum=str(node["checksum"].value),
        source=str(node["notes"].expect(dict).get("source", "")),
        objects=node["objects"].count(),
        allocated_bytes=node["allocated_bytes"].count(),
        instructions=node["instructions"].count(),
        peak_bytes={oracle: node["peak_bytes"][oracle].count() for oracle in oracles},
        held_clock=clock,
        held_bytes={oracle: _read_samples(node["held"][oracle], len(clock)) for oracle in oracles},
        runs={},
        misfits=[],
        minimum_heaps={},
    )


def _read_samples(node: Node, length: int) -> list[int]:
    samples = [sample.count() for sample in node.elements()]
    if len(samples) != length:
        raise node.error(f"has {len(samples)} samples, and allocated_bytes has {length}")
    return samples


def _trace_of(row: Row, traces: dict[str, Trace]) -> Trace:
    name = row.text("trace")
    if name not in traces:
        raise row.error(f"sweep.json has no trace {name!r}")
    return traces[name]


def _setting_of(row: Row) -> Setting:
    manager, oracle, heap = row.text("manager"), row.text("oracle"), row.text("heap")
    if oracle and oracle not in ORACLES:
        raise row.error(f"unknown oracle {oracle!r}")
    if not manager or bool(oracle) == bool(heap):
        raise row.error("a run needs a manager, and either an oracle or a heap")
    return Setting(Series(manager, oracle), heap)


def _add_result(trace: Trace, row: Row, machine: str) -> None:
    setting, status = _setting_of(row), row.text("status")
    if setting in trace.runs or setting in trace.misfits:
        raise row.error(f"a second row for {setting} on {trace.name!r}")
    if row.text("machine") != machine:
        raise row.error(f"the machine is {row.text('machine')!r}, but {machine!r} in sweep.json")
    if status == "ok":
        trace.runs[setting] = _read_run(row, setting)
    elif status == "heap-too-small":
        trace.misfits.append(setting)
    else:
        raise row.error(f"unknown status {status!r}")
    if row.text("minimum_heap_bytes"):
        trace.minimum_heaps[setting.series.manager] = row.count("minimum_heap_bytes")


def _read_run(row: Row, setting: Setting) -> Run:
    run = Run(
        heap_bytes=row.count("heap_bytes"),
        footprint_bytes=row.count("footprint_bytes"),
        cycles=row.count("cycles"),
        mutator_cycles=row.count("mutator_cycles"),
        manager_cycles=row.count("manager_cycles"),
        collection_cycles=row.count("collection_cycles"),
        mutator_stall_cycles=row.count("mutator_stall_cycles"),
        manager_stall_cycles=row.count("manager_stall_cycles"),
        paged_cycles={},
    )
    if not run.cycles or not run.footprint_bytes or (setting.heap and not run.heap_bytes):
        raise row.error("a finished run has no cycles, no footprint or no heap")
    if run.cycles != run.mutator_cycles + run.manager_cycles:
        raise row.error("cycles is not mutator_cycles + manager_cycles")
    if run.collection_cycles > run.manager_cycles:
        raise row.error("collection_cycles exceeds manager_cycles")
    if run.mutator_stall_cycles > run.mutator_cycles:
        raise row.error("mutator_stall_cycles exceeds mutator_cycles")
    return run


def _add_paging(trace: Trace, row: Row) -> None:
    setting, memory, cycles = _setting_of(row), row.count("ram_bytes"), row.count("cycles")
    if setting not in trace.runs:
        raise row.error(f"results.csv has no finished run of {setting} on {trace.name!r}")
    run = trace.runs[setting]
    if memory in run.paged_cycles:
        raise row.error(f"a second row for {setting} on {trace.name!r} in {memory} bytes")
    if cycles < run.cycles:
        raise row.error(f"{cycles} cycles with paging, but {run.cycles} without in results.csv")
    run.paged_cycles[memory] = cycles


def _require_common_memory_sizes(trace: Trace, path: Path) -> None:
    """A missing row would change which heap is the best one."""
    sizes = {memory for run in trace.runs.values() for memory in run.paged_cycles}
    for setting, run in trace.runs.items():
        if not sizes or run.paged_cycles.keys() != sizes:
            raise InputError(f"{path}: rows are missing for {setting} on {trace.name!r}")
