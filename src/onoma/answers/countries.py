"""A prior for each country."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.names import text

BLANK, UNKNOWN = -1, -2  # in place of a country's row; both get the model's own prior
_MISSING = ("na", "nan", "null", "none", "unknown")
_NEAREST = Path(__file__).with_name(
    "nearest_countries.csv"
)  # for places with no prior of their own


def _key(name: str) -> str:
    return text.fold(
        text.normalize(name).removeprefix("the ").replace(" and ", " ").replace("saint ", "st ")
    )


def is_missing(cell: str) -> bool:
    """In a column, NA is far more often a missing value than it is Namibia."""
    return not cell.strip() or _key(cell) in _MISSING


def as_cell(country: str) -> str:
    """A country that the user has named, as a column must spell it."""
    return "NAM" if country.strip().upper() == "NA" else country


def _shown(value: Any) -> str:
    """A value that is not text: blank if it is missing."""
    return text.as_text(value) and str(value)


def describe_unknown(unknown: Counter[str]) -> str:
    named = ", ".join(f"{name[:40]!r} ({rows:,})" for name, rows in unknown.most_common(10))
    more = f" and {len(unknown) - 10:,} more" if len(unknown) > 10 else ""
    return f"Unknown countries in {unknown.total():,} rows, which got the default prior: {named}{more}."


@dataclass(frozen=True)
class Countries:
    names: list[list[str]]  # each one's codes and English names
    mixes: Array  # [countries, labels]: each one's make-up
    priors: Array  # the same, as weak as the names' evidence needs it to be

    @cached_property
    def _rows(self) -> dict[str, int]:
        own = {_key(name): row for row, names in enumerate(self.names) for name in names}
        with _NEAREST.open(encoding="utf-8", newline="") as file:
            borrowed = {
                _key(name): own[_key(place["nearest"])]
                for place in csv.DictReader(file)
                for name in place["names"].split("|")
                if _key(place["nearest"]) in own
            }
        return borrowed | own

    def row_of(self, value: Any) -> int:
        """Of a cell in a column."""
        name = text.as_text(value)
        return BLANK if is_missing(name) else self._rows.get(_key(name), UNKNOWN)

    def known_row(self, name: str) -> int:
        """Of the one country that the user has named."""
        row = self.row_of(as_cell(name))
        if row < 0 and name.strip():
            raise OnomaError(
                f"there is no prior for the country {name!r}. Give an ISO code such as US or DEU, "
                "or an English name"
            )
        return row

    def rows_of(self, values: Sequence[Any], unknown: Counter[str]) -> Array:
        """Adds the values that are no known country to `unknown`."""
        names = [value if type(value) is str else _shown(value) for value in values]
        rows = {name: self.row_of(name) for name in set(names)}
        if UNKNOWN in rows.values():
            unknown.update(name.strip() for name in names if rows[name] == UNKNOWN)
        return np.fromiter(map(rows.__getitem__, names), np.intp, len(names))

    def priors_of(self, rows: Array, otherwise: Array) -> Array:
        """[rows, labels]"""
        return np.vstack([self.priors, otherwise, otherwise]).take(rows, axis=0)

    def softened(self, power: float, default: Array) -> Self:
        """At the power 1 the priors are the make-ups, and at 0 they are all the default."""
        priors = default * (self.mixes / default) ** np.float32(power)
        return replace(self, priors=priors / priors.sum(axis=1, keepdims=True))
