"""Typed access to CSV rows and JSON objects, with errors that name the place."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO, TypeVar

Value = TypeVar("Value")

# A sweep puts a quote before a name that a spreadsheet would take for a formula.
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@'\t\r])")
# In a name, these would command a terminal, or reverse the digits of the numbers after it.
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
COUNT = re.compile(r"[0-9]{1,20}")
DECIMAL = re.compile(r"[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
JSON_KINDS = {str: "text", bool: "true or false", list: "a list", dict: "an object"}


class InputError(Exception):
    """A one-line cause, beginning with its place."""


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace", newline="")


def spell_controls(text: str) -> str:
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}:{self.line}: {cause}")

    def text(self, column: str) -> str:
        if column not in self.cells:
            raise InputError(f"{self.path}:1: the header has no column {column!r}")
        return FORMULA_GUARD.sub("", self.cells[column])

    def count(self, column: str) -> int:
        text = self.text(column)
        if not COUNT.fullmatch(text):
            raise self.error(f"{column} is {text!r}, not a whole number")
        return int(text)

    def share(self, column: str) -> float:
        text = self.text(column)
        if not DECIMAL.fullmatch(text) or float(text) > 1:
            raise self.error(f"{column} is {text!r}, not a number from 0 to 1")
        return float(text)


def read_rows(path: Path) -> Iterator[Row]:
    with open_text(path) as file:
        reader = csv.reader(map(spell_controls, file), strict=True)
        try:
            header: list[str] = next(reader, [])
            if len(set(header)) < len(header):
                raise csv.Error("the header names a column twice")
            for cells in filter(any, reader):
                if len(cells) != len(header):
                    raise csv.Error(f"{len(cells)} cells under a header of {len(header)}")
                yield Row(path, reader.line_num, dict(zip(header, cells, strict=True)))
        except csv.Error as error:
            raise InputError(f"{path}:{reader.line_num}: {error}") from error


@dataclass(frozen=True)
class Node:
    """A JSON value, and the keys that lead to it."""

    path: Path
    keys: str
    value: Any

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}: {self.keys.lstrip('.') or 'the file'} {cause}")

    def expect(self, kind: type[Value]) -> Value:
        if not isinstance(self.value, kind):
            raise self.error(f"is not {JSON_KINDS[kind]}")
        return self.value

    def __getitem__(self, key: str) -> "Node":
        if key not in self.expect(dict):
            raise self.error(f"has no {key!r}")
        return Node(self.path, f"{self.keys}.{key}", self.value[key])

    def has(self, key: str) -> bool:
        """Null counts as absent."""
        return self.expect(dict).get(key) is not None

    def elements(self) -> list["Node"]:
        values = enumerate(self.expect(list))
        return [Node(self.path, f"{self.keys}[{index}]", value) for index, value in values]

    def optional_members(self, key: str) -> list[tuple[str, "Node"]]:
        names = self[key].expect(dict) if self.has(key) else {}
        return [(spell_controls(name), self[key][name]) for name in names]

    def optional_elements(self, key: str) -> list["Node"]:
        return self[key].elements() if self.has(key) else []

    def texts(self, key: str) -> list[str]:
        return [spell_controls(each.expect(str)) for each in self.optional_elements(key)]

    def count(self) -> int:
        if type(self.value) is not int or not COUNT.fullmatch(str(self.value)):
            raise self.error("is not a whole number")
        return self.value

    def amount(self) -> float:
        """Unlike a count, it may pass 64 bits, and be written with an exponent."""
        if type(self.value) not in (int, float) or not 0 <= self.value < 2**128:
            raise self.error("is not a number, or is negative")
        return float(self.value)

    def positive(self) -> float:
        if type(self.value) not in (int, float) or not 0 < self.value < 2**64:
            raise self.error("is not a positive number")
        return float(self.value)


def _spell_members(members: dict[str, Any]) -> dict[str, Any]:
    return {
        key: spell_controls(value) if isinstance(value, str) else value
        for key, value in members.items()
    }


def read_json(path: Path) -> Node:
    with open_text(path) as file:
        try:
            return Node(path, "", json.load(file, object_hook=_spell_members))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: not JSON: {error}") from error
