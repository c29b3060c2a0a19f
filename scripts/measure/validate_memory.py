"""Holds `resident_bytes` against real runs under four mallocs, and `leaked_bytes` against Memcheck.

The arguments name the subjects; with none it takes all, and rewrites the page."""

import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from .subjects import Subject, programs, scenarios
from .tools import HEAPSIM, PRELOADS, VALIDATION, heapsim_json, judged, publish, table

MB = 1 << 20
REAL_RUNS = 3


def run(subject: Subject, *prefix: object) -> None:
    command = subject.under(*prefix)
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=errors, process_group=0
        ) as process,
    ):
        if subject.load:
            try:
                subject.load()
            finally:
                os.killpg(process.pid, signal.SIGINT)
        if process.wait():
            errors.seek(0)
            sys.exit(f"{' '.join(command)}: status {process.returncode}\n{errors.read()}")


def real_peak(subject: Subject, malloc: str, folder: Path) -> float:
    """GNU time gives the largest process's peak. glibc too is preloaded, to win over another."""
    report = folder / "peak"
    peaks = []
    for _ in range(REAL_RUNS):
        preload = f"LD_PRELOAD={PRELOADS[malloc] or 'libc.so.6'}"
        run(subject, "/usr/bin/time", "-f", "%M", "-o", report, "env", preload)
        peaks.append(1024 * int(report.read_text()))
    return statistics.median(peaks)


def number_after(pattern: str, text: str) -> int:
    found = re.search(pattern + r" ([\d,]+) bytes", text)
    return int(found[1].replace(",", "")) if found else 0


def memcheck_lost(subject: Subject) -> int:
    """Of the process that allocated the most."""
    with tempfile.TemporaryDirectory() as logs:
        os.chmod(logs, 0o777)  # a server may have changed its user when it forks
        # memcached asks for 1,024 files, and Valgrind allows only its own limit, less twelve.
        limit = ["prlimit", "--nofile=1036"]
        options = ["--trace-children=yes", "--max-stackframe=100000000", f"--log-file={logs}/%p"]
        run(subject, *limit, "valgrind", *options)
        texts = [path.read_text() for path in Path(logs).iterdir()]
    text = max(texts, key=lambda each: number_after("frees,", each))
    return number_after("definitely lost:", text) + number_after("indirectly lost:", text)


def compare(subject: Subject, folder: Path) -> tuple[list[str], list[bool]]:
    trace = folder / "subject.hst"
    run(subject, HEAPSIM, "record", "-o", trace, "--")
    cells, verdicts = [f"`{subject.name}`"], []
    for malloc in PRELOADS:
        result = heapsim_json(
            "run", trace, "--manager", malloc, "--oracle=program", "--machine=host"
        )
        if malloc == "glibc":
            cells.append(f"{result['unmanaged_bytes'] / MB:.1f}")
        predicted, real = result["resident_bytes"], real_peak(subject, malloc, folder)
        verdicts.append(abs(predicted - real) <= max(real / 10, 4 * MB))
        cells.append(judged(f"{predicted / MB:.1f} / {real / MB:.1f}", verdicts[-1]))
    leaked = heapsim_json("oracle", trace)["program"]["leaked_bytes"]
    cells += [f"{leaked:,}", f"{memcheck_lost(subject):,}"]
    print(*cells, file=sys.stderr, flush=True)
    return cells, verdicts


def main() -> None:
    wanted = sys.argv[1:]
    header = [
        "Program",
        "Unmanaged",
        *(f"`{name}`" for name in PRELOADS),
        "Leaked, bytes",
        "Memcheck's",
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part, subjects in ("programs", programs(folder)), ("scenarios", scenarios(folder)):
            results = [
                compare(each, folder) for each in subjects if not wanted or each.name in wanted
            ]
            verdicts = [verdict for _, row in results for verdict in row]
            text = table(header, [cells for cells, _ in results])
            summary = f"{sum(verdicts)} of the {len(verdicts)} peaks are within the limit."
            publish(None if wanted else VALIDATION, f"memory-{part}", f"{text}\n\n{summary}")


if __name__ == "__main__":
    main()
