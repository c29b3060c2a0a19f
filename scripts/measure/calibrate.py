"""Derives the instructions that each operation takes in each manager, and writes sim/prices.

Each manager runs natively under Callgrind on synthetic traces, and the simulator counts the
operations of the same runs. No manager's runs have a say in another's prices.

With managers named, it calibrates those alone and writes nothing but their files.
"""

import functools
import sys
from statistics import mean

from .fitting import Sample, fit
from .pacing import pace_of
from .prices import Prices, write_prices
from .samples import (
    Run,
    calibrated_variants,
    listed_managers,
    make_traces,
    runs_on,
    take_samples,
    witness_run,
)
from .synthetic import RECIPES
from .tools import ROOT, in_parallel, publish, table


def runs_of(variant: str) -> list[Run]:
    by_recipe = in_parallel(functools.partial(runs_on, variant), range(len(RECIPES)))
    return [run for runs in by_recipe for run in runs]


def error_of(prices: Prices, sample: Sample) -> float:
    return prices.predict(sample.operations) / sample.instructions() - 1


def calibrate(manager: str) -> list[object]:
    """Writes the manager's prices, and returns its row of the table of errors."""
    first, *others = calibrated_variants(manager)
    runs = runs_of(first)
    samples = take_samples(runs)
    found = fit(samples)
    for variant in others:
        found = fit(take_samples(runs_of(variant))) | found
    witness = samples[runs.index(witness_run(manager))]
    prices = Prices(found, 1 + error_of(Prices(found, 1), witness))
    write_prices(manager, prices, pace_of(manager))
    errors = [abs(error_of(prices, sample)) for sample in samples]
    return [f"`{manager}`", len(errors), f"{mean(errors):.1%}", f"{max(errors):.1%}"]


def main() -> None:
    only = sys.argv[1:]
    if unknown := [name for name in only if name not in listed_managers()]:
        sys.exit(f"no modelled manager is called {unknown[0]}; 'heapsim list' names the managers")
    make_traces()
    rows = [calibrate(manager) for manager in only or listed_managers()]
    page = None if only else ROOT / "docs/costs.md"
    publish(page, "fit", table(["Manager", "Runs", "Mean error", "Worst"], rows))


if __name__ == "__main__":
    main()
