"""Runs heapsim and the workloads for the other modules here."""

import functools
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from report.loading import load_sweep
from report.sweep import Sweep

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
HEAPSIM = BUILD / "heapsim"
WORKLOAD = ROOT / "traces/workloads/workload"
RESULTS = ROOT / "results"
VALIDATION = ROOT / "docs/validation.md"
PERFORMANCE = ROOT / "docs/performance.md"
PRELOADS = {
    "glibc": "",
    "jemalloc": "libjemalloc.so.2",
    "mimalloc": "libmimalloc.so.2",
    "tcmalloc": "libtcmalloc_minimal.so.4",
}

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def output_of(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))}: status {result.returncode}\n{result.stderr}")
    return result.stdout


def heapsim_json(*arguments: object) -> Any:
    return json.loads(output_of(HEAPSIM, *arguments, "--json"))


def sweep(traces: Sequence[Path], folder: Path, *options: object) -> Sweep:
    """Sweeps that share a folder share their finished points."""
    command = [str(word) for word in (HEAPSIM, "sweep", *traces, "-o", folder, *options)]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return load_sweep(folder)


def in_parallel(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


@functools.cache
def managers(kind: str) -> list[str]:
    """The simulated ones."""
    listed = heapsim_json("list")["managers"]
    return [each["name"] for each in listed if each["kind"] == kind and not each["real"]]


def workloads(kind: str) -> list[str]:
    return output_of(WORKLOAD, "list", kind).split()


def trace_of(workload: str) -> Path:
    """Where the Makefile records it."""
    return BUILD / "traces" / f"{workload}.hst"


def calls_of(workload: str) -> list[list[str]]:
    """The words of its trace's `new`, `realloc`, `free` and `work` lines, without the sites."""
    script = '"$0" dump "$1" | grep -E "^(new|realloc|free|work) " | cut -d " " -f 1-4'
    command = ["bash", "-o", "pipefail", "-c", script, HEAPSIM, trace_of(workload)]
    lines = (line.split() for line in output_of(*command).splitlines())
    return [words[:3] if words[0] == "new" else words for words in lines]


def second_trace_of(workload: str) -> Path:
    return BUILD / "traces/again" / f"{workload}.hst"


def run_workload(workload: str, *prefix: object) -> list[object]:
    """The command that runs it, on the input that the Makefile prepared."""
    return [WORKLOAD, "run", workload, BUILD / "inputs" / workload, *prefix]


def warm_up_runs(workload: str) -> int:
    return int(heapsim_json("info", trace_of(workload))["notes"]["warmup"])


def agent_flags(workload: str) -> str:
    """For a Java VM to run it as it was recorded. More options of the agent's may be appended."""
    agent = f"{BUILD}/recorder/agent.so=warmup={warm_up_runs(workload)}"
    return f"@{BUILD}/recorder/vm.flags -agentpath:{agent}"


def judged(text: str, within_limit: bool) -> str:
    return text if within_limit else f"**{text}**"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    """Markdown, with numbers to the right."""
    rules = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|" + "|".join(rules) + "|", *lines[1:]])


def publish(page: Path | None, name: str, text: str) -> None:
    """Prints the text, and puts it between <!-- NAME --> and <!-- end --> in the page, if any."""
    print(text, end="\n\n", flush=True)
    if page is None:
        return
    opening, closing = f"<!-- {name} -->", "<!-- end -->"
    before, rest = page.read_text().split(opening)
    page.write_text(f"{before}{opening}\n{text}\n{rest[rest.index(closing) :]}")
