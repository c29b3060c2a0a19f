"""How each command's time and memory grow with a trace's length and live size, and the speed of the
commands that `make bench` does not time. Run it on an idle machine."""

import subprocess
from functools import partial
from pathlib import Path

from .timing import SCRATCH, Usage, best, empty_scratch, fresh_sweep, heapsim_usage, usage_of
from .tools import BUILD, HEAPSIM, PERFORMANCE, heapsim_json, publish, run_workload, table, trace_of

# Live objects and events. The live size grows tenfold with the length, so that it is reached.
SIZES = {
    "base": (100_000, 20_000_000),
    "long": (100_000, 200_000_000),
    "large": (1_000_000, 200_000_000),
    "longest": (100_000, 2_000_000_000),
}
LACKEY_LINES = 40_000_000


def generate(trace: Path, live_objects: int, events: int) -> Usage:
    command = [str(word) for word in (BUILD / "steady_trace", live_objects, events)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as generator:
        return usage_of(HEAPSIM, "import", "-", "-o", trace, stdin=generator.stdout)


def every_command(live_objects: int, events: int) -> dict[str, Usage]:
    trace = SCRATCH / "trace.hst"
    run = ["run", trace, "--manager", "genms", "--heap", "3live"]
    return {
        "`import`": generate(trace, live_objects, events),
        "`dump`": heapsim_usage("dump", trace),
        "`oracle`, first use": heapsim_usage("oracle", trace),
        "`oracle --csv`": heapsim_usage("oracle", trace, "--csv"),
        "`info`": heapsim_usage("info", trace),
        "`run`": best(lambda: heapsim_usage(*run)) if events < 1e9 else heapsim_usage(*run),
        "`sweep`, 4 points": fresh_sweep(
            trace, "--managers", "lea,genms", "--heaps", "3live,4live", "-j", 1
        ),
        "`report`": heapsim_usage("report", SCRATCH / "sweep"),
    }


def growth_table() -> str:
    usages = {name: every_command(*size) for name, size in SIZES.items()}
    header = [
        "Command",
        *(
            f"{live / 1e6:g} M live, {events / 1e6:,.0f} M events"
            for live, events in SIZES.values()
        ),
    ]
    rows = [
        [
            command,
            *(
                f"{each[command].cpu_seconds:.2f} s, {each[command].peak_bytes / 1e6:,.0f} MB"
                for each in usages.values()
            ),
        ]
        for command in usages["base"]
    ]
    return table(header, rows)


def cache_rows() -> list[list[str]]:
    """On the data references with which gawk starts, in both formats."""
    lackey, din = SCRATCH / "lackey", SCRATCH / "din"
    tracer = run_workload("gawk", "valgrind", "--tool=lackey", "--trace-mem=yes", "--log-fd=3")
    # Valgrind runs on when its log is closed, so it has to be killed.
    script = f'exec < <(exec "${{@:3}}" 3>&1); head -n {LACKEY_LINES} | grep "^ [LSM]" | tee "$1"'
    script += ' | tr LSM, "011 " | cut -d" " -f2,3 >"$2"; kill -KILL $!'
    usage_of("bash", "-c", script, "-", lackey, din, *tracer)
    rows = []
    for path in (din, lackey):
        command = ["cache", path, "--l1", "32K,8,64", "--l2", "1M,16,64"]
        seconds = best(partial(heapsim_usage, *command)).cpu_seconds
        rate = heapsim_json(*command)["references"] / seconds
        rows.append([f"`cache` on {path.name}", f"{rate / 1e6:.0f} M references a second"])
    return rows


def variant_rows() -> list[list[str]]:
    trace = trace_of("gawk")
    run = ["run", trace, "--manager", "genms", "--heap", "3x"]
    plain = best(lambda: heapsim_usage(*run)).cpu_seconds
    rows = []
    for options in ("--machine modern", "--machine host", "--ram 8M", "--ram 1M", "--check"):
        seconds = min(heapsim_usage(*run, *options.split()).cpu_seconds for _ in range(2))
        rows.append([f"`run {options}` on gawk", f"{seconds / plain:.2f} x a plain run"])
    choices: dict[str, list[str]] = {"one manager": ["--managers", "genms"], "seven managers": []}
    for label, chosen in choices.items():
        # This leaves the minimum heaps in the cache, so that neither timed sweep searches.
        heapsim_usage("sweep", trace, "-o", SCRATCH / "minima", "--heaps", "4x", *chosen)
        one, two = (fresh_sweep(trace, *chosen, "-j", jobs).wall_seconds for jobs in (1, 2))
        rows.append(
            [
                f"`sweep -j 2` on gawk, {label}",
                f"{one / two:.2f} x as fast as `-j 1` by the wall clock",
            ]
        )
    return rows


def main() -> None:
    with empty_scratch():
        others = table(["Command", "Speed"], cache_rows() + variant_rows(), 2)
        publish(PERFORMANCE, "others", others)
        publish(PERFORMANCE, "growth", growth_table())


if __name__ == "__main__":
    main()
