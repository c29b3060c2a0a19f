"""Reads sweep.json: what was swept, without the runs."""

from .migration import EARLY_JAVA
from .records import Node
from .sweep import DRAG_KINDS, KERNEL_TASKS, ORACLES, Manager, Site, Skipped, Sweep, Trace

FORMATS = (1, 2, 3)
NEEDED_FOR_TIME = ("accesses", "instructions")
EXTENT_NOTES = ("processes", "window")


def read_manifest(root: Node) -> Sweep:
    found = root["format"].count()
    if found not in FORMATS:
        raise root["format"].error(f"is {found}, and this heapsim reads formats 1 to {FORMATS[-1]}")
    traces = [_read_trace(node) for node in root["traces"].elements()]
    if not traces:
        raise root["traces"].error("is empty")
    if len({trace.name for trace in traces}) < len(traces):
        raise root["traces"].error("has two traces of one name")
    machine = root["machine"]
    return Sweep(
        format=found,
        version=root["version"].expect(str),
        fingerprint=root["fingerprint"].expect(str) if root.has("fingerprint") else "",
        machine=machine["name"].expect(str),
        machine_settings=_read_settings(machine),
        clock_hz=machine["clock_hz"].positive(),
        time_error=machine["time_error"].amount() if machine.has("time_error") else None,
        kernel_seconds={
            task: machine[key].amount() / 1e9
            for task, key in KERNEL_TASKS.items()
            if machine.has(key) and machine[key].amount()
        },
        options=_read_settings(root["options"]) if root.has("options") else {},
        managers=_read_managers(root["managers"]) if found > 2 else {},
        skipped=[_read_skipped(node) for node in root.optional_elements("skipped")],
        traces=traces,
    )


def _read_settings(node: Node) -> dict[str, str]:
    return {key: _spell(value) for key, value in node.expect(dict).items()}


def _spell(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_spell(member)}" for key, member in value.items())
    return "none" if value is None else str(value)


def _read_managers(listed: Node) -> dict[str, Manager]:
    managers = {}
    for node in listed.elements():
        kind = node["kind"].expect(str)
        if kind not in ("allocator", "collector"):
            raise node["kind"].error(f"is {kind!r}, not allocator or collector")
        managers[node["name"].expect(str)] = Manager(
            is_collector=kind == "collector",
            family=node["family"].expect(str),
            is_real=node["real"].expect(bool),
            is_aided=node["aided"].expect(bool),
            delay_bytes=node["delay_bytes"].count(),
            undelayed=node["undelayed"].expect(str),
            environment=tuple(node.texts("environment")),
        )
    return managers


def _read_skipped(node: Node) -> Skipped:
    return Skipped(*(node[key].expect(str) for key in Skipped._fields))


def _read_trace(node: Node) -> Trace:
    has_frees = node["has_frees"].expect(bool)
    oracles = [oracle for oracle in ORACLES if has_frees or oracle != "program"]
    peak_bytes = _read_peaks(node, oracles)
    if "reach" in peak_bytes:
        # Heap sizes are drawn as multiples of this.
        node["peak_bytes"]["reach"].positive()
    held, notes = node["held"], node["notes"].expect(dict)
    clock = [sample.count() for sample in held["allocated_bytes"].elements()]
    # `notes` keeps only the last note of a name, so a trace with several also lists its lacks.
    listed = node["lacks"].expect(dict) if node.has("lacks") else {}
    lacks = " ".join([str(notes.get("lacks", "")), *listed]).lower()
    withheld = {name: reason.expect(str) for name, reason in node.optional_members("withheld")}
    if notes.get("source") == "java" and not node.has("least_xmx_bytes"):
        withheld["least_xmx_bytes"] = EARLY_JAVA
    return Trace(
        name=node["name"].expect(str),
        checksum=str(node["checksum"].value),
        source=str(notes.get("source", "")),
        objects=node["objects"].count(),
        allocated_bytes=node["allocated_bytes"].count(),
        instructions=node["instructions"].count() if node.has("instructions") else 0,
        peak_bytes=peak_bytes,
        held_clock=clock,
        held_bytes={
            oracle: _read_samples(held[oracle], len(clock))
            for oracle in peak_bytes
            if held.has(oracle)
        },
        runs={},
        misfits=[],
        minimum_heaps={},
        least_xmx={name: each.count() for name, each in node.optional_members("least_xmx_bytes")},
        lacks=[need for need in NEEDED_FOR_TIME if need in lacks],
        is_partial="partial" in notes,
        sites=[
            _read_site(site, node, list(peak_bytes)) for site in node.optional_elements("sites")
        ],
        cautions=node.texts("cautions"),
        withheld=withheld,
        covers_process=node.has("covers_process") and node["covers_process"].expect(bool),
        is_sampled=any(
            kind == "sample" and each.count()
            for kind, each in node.optional_members("events_by_kind")
        ),
        allocator=str(notes.get("allocator", "")),
        extent={key: str(notes[key]) for key in EXTENT_NOTES if key in notes},
        how_to_name_sites=node["how_to_name_sites"].expect(str)
        if node.has("how_to_name_sites")
        else "",
    )


def _read_peaks(node: Node, oracles: list[str]) -> dict[str, int]:
    peaks = node["peak_bytes"]
    return {oracle: peaks[oracle].count() for oracle in oracles if peaks.has(oracle)}


def _read_samples(node: Node, length: int) -> list[int]:
    samples = [sample.count() for sample in node.elements()]
    if len(samples) != length:
        raise node.error(f"has {len(samples)} samples, and allocated_bytes has {length}")
    return samples


def _read_site(node: Node, trace: Node, oracles: list[str]) -> Site:
    allocated = trace["measured"]["allocated_bytes"].positive()
    kinds = [kind for kind in DRAG_KINDS if node.has(f"{kind}_drag")]
    return Site(
        name=node["site"].expect(str),
        objects=node["objects"].count(),
        allocated_bytes=node["allocated_bytes"].count(),
        peak_bytes=_read_peaks(node, oracles),
        idle_bytes={kind: node[f"{kind}_drag"].amount() / allocated for kind in kinds},
        saving_bytes={kind: node[f"{kind}_saving_bytes"].count() for kind in kinds},
        unread_bytes=node["unread_bytes"].count() if node.has("unread_bytes") else None,
        stack=node.texts("stack"),
    )
