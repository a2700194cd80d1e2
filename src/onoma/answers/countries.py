"""A prior for each country."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from onoma.errors import OnomaError
from onoma.names import text
from onoma.names.batch import Array

BLANK, UNKNOWN = -1, -2  # in place of a country's row; both get the model's own prior


def _key(name: str) -> str:
    return text.fold(
        text.normalize(name).removeprefix("the ").replace(" and ", " ").replace("saint ", "st ")
    )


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
    priors: Array  # [countries, labels]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {_key(name): row for row, names in enumerate(self.names) for name in names}

    def row_of(self, value: Any) -> int:
        name = text.as_text(value)
        return self._rows.get(_key(name), UNKNOWN) if name.strip() else BLANK

    def known_row(self, name: str) -> int:
        if (row := self.row_of(name)) == UNKNOWN:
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
