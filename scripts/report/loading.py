"""Reads a sweep's files, and refuses any that is damaged or disagrees with the others."""

from collections.abc import Container
from pathlib import Path

from .confirmed import with_confirmation
from .manifest import read_manifest
from .migration import manager_of
from .records import InputError, Row, read_json, read_rows
from .sweep import (
    FOOTPRINT_PARTS,
    KERNEL_TASKS,
    ORACLES,
    TIME_CAUSES,
    MemoryPoint,
    Pauses,
    ProcessPeak,
    Run,
    Series,
    Setting,
    Sweep,
    Trace,
)

CAUSE_COLUMNS = [f"{cause}_time" for cause in TIME_CAUSES]


def load_sweep(folder: Path) -> Sweep:
    """Raises InputError or OSError. Every trace of the result has been run, or skipped."""
    sweep = read_manifest(read_json(folder / "sweep.json"))
    sweep.traces[:] = [with_confirmation(trace, folder) for trace in sweep.traces]
    traces = {trace.name: trace for trace in sweep.traces}
    for row in read_rows(folder / "results.csv"):
        _add_result(_trace_of(row, traces), row, sweep)
    excused = {skipped.trace for skipped in sweep.skipped}
    for trace in sweep.traces:
        if not trace.runs and not trace.misfits and trace.name not in excused:
            raise InputError(f"{folder / 'results.csv'}: no row for the trace {trace.name!r}")
    for row in read_rows(folder / "paging.csv"):
        _add_paging(_trace_of(row, traces), row)
    for trace in sweep.traces:
        _require_common_memory_sizes(trace, folder / "paging.csv")
    if sweep.format > 1:
        _add_pause_tables(folder, traces)
    if sweep.format > 2:
        _add_memory(folder / "memory.csv", traces)
    return sweep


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


def _add_result(trace: Trace, row: Row, sweep: Sweep) -> None:
    setting, status = _setting_of(row), row.text("status")
    if setting in trace.runs or setting in trace.misfits:
        raise row.error(f"a second row for {setting} on {trace.name!r}")
    if (machine := row.text("machine")) != sweep.machine:
        raise row.error(f"the machine is {machine!r}, but {sweep.machine!r} in sweep.json")
    _require_manager(row, setting.series, sweep)
    if status == "ok":
        process = _read_process_peak(row, trace) if trace.covers_process else None
        trace.runs[setting] = _read_run(row, setting, sweep.format > 1, process)
    elif status == "heap-too-small":
        trace.misfits.append(setting)
    else:
        raise row.error(f"unknown status {status!r}")
    if row.text("minimum_heap_bytes"):
        trace.minimum_heaps[setting.series.manager] = row.count("minimum_heap_bytes")


def _require_manager(row: Row, series: Series, sweep: Sweep) -> None:
    if sweep.format < 3 and series.manager not in sweep.managers:
        sweep.managers[series.manager] = manager_of(series)
    manager = sweep.managers.get(series.manager)
    if manager is None or manager.is_collector != series.is_collector:
        kind = "collector" if series.is_collector else "allocator"
        raise row.error(f"sweep.json has no {kind} {series.manager!r}")


def _read_process_peak(row: Row, trace: Trace) -> ProcessPeak | None:
    if "resident_bytes" in trace.withheld or not row.text("resident_bytes"):
        return None
    peak = ProcessPeak(*map(row.count, ProcessPeak._fields))
    if peak.resident_bytes < max(peak.unmanaged_bytes, row.count("footprint_bytes")):
        raise row.error("resident_bytes is less than unmanaged_bytes or footprint_bytes")
    return peak


def _read_run(row: Row, setting: Setting, is_detailed: bool, process: ProcessPeak | None) -> Run:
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
        memory=[],
        pauses=_read_pauses(row) if is_detailed else None,
        footprint_parts=_read_footprint_parts(row) if is_detailed else (),
        process=process,
        cycles_by_cause=tuple(map(row.count, CAUSE_COLUMNS)) if "issue_time" in row.cells else (),
        kernel_counts={
            task: row.count(column)
            for task in KERNEL_TASKS
            if (column := f"{task}_kernel") in row.cells
        },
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


def _read_pauses(row: Row) -> Pauses | None:
    if not row.count("pauses"):
        return None
    median, p90, p99, longest = (
        row.count(f"{rank}_pause_cycles") for rank in ("median", "p90", "p99", "max")
    )
    if not median <= p90 <= p99 <= longest:
        raise row.error("the median, p90, p99 and max of the pauses are out of order")
    missed = row.count("missed_deadlines")
    return Pauses(row.count("pauses"), median, p90, p99, longest, missed, {}, {})


def _read_footprint_parts(row: Row) -> tuple[int, ...]:
    columns = [f"{part}_footprint" for part in FOOTPRINT_PARTS]
    if not any(map(row.text, columns)):
        return ()
    parts = tuple(map(row.count, columns))
    if sum(parts) != row.count("footprint_bytes"):
        raise row.error("the parts of the footprint do not add up to footprint_bytes")
    return parts


def _run_of(row: Row, trace: Trace) -> Run:
    setting = _setting_of(row)
    if setting not in trace.runs:
        raise row.error(f"results.csv has no finished run of {setting} on {trace.name!r}")
    return trace.runs[setting]


def _new_key(row: Row, column: str, taken: Container[int]) -> int:
    """The value that tells a row from its run's other rows. It goes on a logarithmic axis."""
    key = row.count(column)
    if not key:
        raise row.error(f"{column} is 0")
    if key in taken:
        raise row.error(f"a second row for {_setting_of(row)} with {column} {key}")
    return key


def _add_paging(trace: Trace, row: Row) -> None:
    run, cycles = _run_of(row, trace), row.count("cycles")
    memory = _new_key(row, "ram_bytes", run.paged_cycles)
    if cycles < run.cycles:
        raise row.error(f"{cycles} cycles with paging, but {run.cycles} without in results.csv")
    run.paged_cycles[memory] = cycles


def _require_common_memory_sizes(trace: Trace, path: Path) -> None:
    """A missing row would change which heap is the best one."""
    sizes = {memory for run in trace.runs.values() for memory in run.paged_cycles}
    for setting, run in trace.runs.items():
        if not sizes or run.paged_cycles.keys() != sizes:
            raise InputError(f"{path}: rows are missing for {setting} on {trace.name!r}")


def _pauses_of(row: Row, traces: dict[str, Trace]) -> Pauses:
    pauses = _run_of(row, _trace_of(row, traces)).pauses
    if pauses is None:
        raise row.error(f"results.csv has no pauses for {_setting_of(row)}")
    return pauses


def _add_pause_tables(folder: Path, traces: dict[str, Trace]) -> None:
    for row in read_rows(folder / "pauses.csv"):
        histogram = _pauses_of(row, traces).histogram
        histogram[_new_key(row, "up_to_cycles", histogram)] = row.count("pauses")
    for row in read_rows(folder / "utilisation.csv"):
        utilisation = _pauses_of(row, traces).utilisation
        utilisation[_new_key(row, "window_cycles", utilisation)] = row.share("utilisation")
    for trace in traces.values():
        for setting, run in trace.runs.items():
            subject = f"{setting} on {trace.name!r}"
            if run.pauses and sum(run.pauses.histogram.values()) != run.pauses.number:
                raise InputError(
                    f"{folder / 'pauses.csv'}: the rows for {subject} do not add up to the "
                    f"{run.pauses.number} pauses in results.csv"
                )
            if run.pauses and not run.pauses.utilisation:
                raise InputError(f"{folder / 'utilisation.csv'}: rows are missing for {subject}")


def _add_memory(path: Path, traces: dict[str, Trace]) -> None:
    for row in read_rows(path):
        run = _run_of(row, _trace_of(row, traces))
        resident = row.count("resident_bytes") if run.process else 0
        point = MemoryPoint(row.count("cycles"), row.count("footprint_bytes"), resident)
        if run.memory and point.cycles < run.memory[-1].cycles:
            raise row.error("cycles is less than in the run's row before")
        run.memory.append(point)
    for trace in traces.values():
        for setting, run in trace.runs.items():
            if not run.memory:
                raise InputError(f"{path}: rows are missing for {setting} on {trace.name!r}")
