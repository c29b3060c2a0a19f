"""Reads the real runs that `heapsim confirm -o DIR` left in a sweep's folder."""

from dataclasses import replace
from pathlib import Path

from .records import Node, read_json
from .sweep import Confirmation, RealFigure, Series, Setting, Trace


def with_confirmation(trace: Trace, folder: Path) -> Trace:
    """A file goes by its trace's checksum, so a new recording is not taken for confirmed."""
    path = folder / "confirmed" / f"{trace.checksum}.json"
    if not trace.checksum.isalnum() or not path.exists():
        return trace
    root = read_json(path)
    results = {_setting_of(node): node for node in root["results"].elements()}
    labels = {node["label"].expect(str): setting for setting, node in results.items()}
    if root["baseline"].expect(str) not in labels:
        raise root["baseline"].error("is none of the results")
    confirmation = Confirmation(
        runs=max(node["runs"].count() for node in results.values()),
        baseline=labels[root["baseline"].value],
        seconds=_figures(results, "elapsed_seconds"),
        resident_bytes=_figures(results, "resident_bytes"),
        misfits=[key for key, node in results.items() if node["status"].value == "heap-too-small"],
        cautions=root.texts("cautions"),
    )
    return replace(trace, confirmation=confirmation)


def _setting_of(node: Node) -> Setting:
    oracle, heap = (node[key].expect(str) if node.has(key) else "" for key in ("oracle", "heap"))
    return Setting(Series(node["manager"].expect(str), oracle), heap)


def _figures(results: dict[Setting, Node], key: str) -> dict[Setting, RealFigure]:
    """Too few runs give no interval, and confirm nothing."""
    fields = ("median", "ratio", "ratio_low", "ratio_high")
    return {
        setting: RealFigure(*(node[key][field].positive() for field in fields))
        for setting, node in results.items()
        if node["status"].value == "ok" and node[key].has("ratio_low")
    }
