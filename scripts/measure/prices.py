"""The files of sim/prices: one for each manager, which `make calibrate` writes."""

import re
from pathlib import Path
from typing import NamedTuple

from .tools import ROOT

PRICES = ROOT / "sim/prices"


class Prices(NamedTuple):
    by_operation: dict[str, float]  # in instructions
    witness: float  # predicted over measured instructions, on one run, when they were fitted

    def predict(self, operations: dict[str, int]) -> float:
        """Raises KeyError if an operation that was performed has no price."""
        return sum(count * self.by_operation[name] for name, count in operations.items() if count)


def prices_path(manager: str) -> Path:
    """`manager` may have settings after its name."""
    return PRICES / f"{manager.split(':')[0]}.txt"


def read_prices(manager: str) -> Prices:
    text = prices_path(manager).read_text()
    (witness,) = re.findall(r"^# witness (\S+)$", text, re.MULTILINE)
    pairs = re.findall(r"^([A-Z]\w*) (\S+)$", text, re.MULTILINE)
    return Prices({name: float(price) for name, price in pairs}, float(witness))


def write_prices(manager: str, prices: Prices, pace: dict[str, int]) -> None:
    lines = [
        f"# Instructions for each operation. `make calibrate MANAGER={manager}` writes this file.",
        f"# witness {prices.witness:.4f}",
        *(f"{name} {price}" for name, price in sorted(prices.by_operation.items())),
        "# Its code on the reference core, between pauses and in them.",
        *(f"{name} {count}" for name, count in pace.items()),
    ]
    prices_path(manager).write_text("\n".join(lines) + "\n")
