"""Sets each manager's predicted instructions and misses beside Callgrind's."""

from itertools import product
from typing import NamedTuple

from .attribution import native_profile
from .prices import read_prices
from .samples import calibrated_variants, operations_of
from .tools import BUILD, VALIDATION, heapsim_json, in_parallel, managers, publish, table, trace_of

# Few, for the time that Callgrind takes. None is a calibration trace.
WORKLOADS = ["gcbench", "fop"]
# Roomier than g5's, since under Callgrind the replay's own tape passes through them too.
CACHES = ["--cache-sim=yes", "--D1=49152,12,64", "--LL=4194304,16,64"]
MACHINE = BUILD / "validation.machine"
SETTINGS = "base = g5\nl1 = 48K,12,64\nl2 = 4M,16,64\n"


class Comparison(NamedTuple):
    """Predicted over measured."""

    instructions: float
    first_level: float
    last_level: float


def compare(pair: tuple[str, str]) -> Comparison:
    manager, workload = pair
    run: list[object] = [trace_of(workload), "--manager", calibrated_variants(manager)[0]]
    simulated = heapsim_json("run", *run, "--machine", MACHINE)
    run += ["--heap", simulated["heap_bytes"] or "1x"]
    profile = native_profile(run, CACHES)
    measured = profile.manager()
    misses = measured + profile.program
    return Comparison(
        read_prices(manager).predict(operations_of(run)) / measured["Ir"],
        simulated["misses"]["l1"] / (misses["D1mr"] + misses["D1mw"]),
        simulated["misses"]["l2"] / (misses["DLmr"] + misses["DLmw"]),
    )


def main() -> None:
    MACHINE.write_text(SETTINGS)
    names = managers("allocator") + managers("collector")
    pairs = list(product(names, WORKLOADS))
    found = dict(zip(pairs, in_parallel(compare, pairs), strict=True))
    instructions = [
        [f"`{name}`", *(f"{found[name, each].instructions - 1:+.1%}" for each in WORKLOADS)]
        for name in names
    ]
    misses = [
        [
            f"`{name}`",
            *(
                f"{found[name, each].first_level:.2f} / {found[name, each].last_level:.2f}"
                for each in WORKLOADS
            ),
        ]
        for name in names
    ]
    publish(VALIDATION, "instructions", table(["Manager", *WORKLOADS], instructions))
    publish(VALIDATION, "misses", table(["Manager", *WORKLOADS], misses))


if __name__ == "__main__":
    main()
