"""Notices prices that no longer fit a manager's code.

Each manager repeats one run of its calibration. Instruction counts are exact, so its prediction
must be as far from the count as it was when the prices were fitted.
"""

import sys

from .fitting import Sample
from .prices import prices_path, read_prices
from .samples import WITNESS_RECIPE, listed_managers, recipe_trace, take_samples, witness_run
from .tools import in_parallel

MOST_DRIFT = 0.02


def why_stale(manager: str, witness: Sample) -> str | None:
    if not prices_path(manager).exists():
        return "has no prices"
    prices = read_prices(manager)
    try:
        drift = witness.instructions() * prices.witness / prices.predict(witness.operations) - 1
    except KeyError as operation:
        return f"has no price for {operation}"
    return f"runs {drift:+.1%} instructions against its prices" if abs(drift) > MOST_DRIFT else None


def main() -> None:
    """Takes the managers to look at, or by default all."""
    managers = sys.argv[1:] or list(listed_managers())
    recipe_trace(WITNESS_RECIPE)  # before the threads, which would each make it
    witnesses = take_samples(in_parallel(witness_run, managers))
    complaints = [
        f"{manager} {reason}; run 'make calibrate MANAGER={manager}'"
        for manager, witness in zip(managers, witnesses, strict=True)
        if (reason := why_stale(manager, witness))
    ]
    sys.exit("\n".join(complaints) or None)


if __name__ == "__main__":
    main()
