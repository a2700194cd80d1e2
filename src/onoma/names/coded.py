"""A column of names that holds each different one once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain
from types import NoneType
from typing import Any, Self

import numpy as np

from onoma.arrays import Array, distinct, rows_at
from onoma.names.texts import Texts, cleaned

# A sample of so many times the root of a list's size has about so many repeats, if a fifth of its rows are.
_SAMPLE, _REPEATS = 8, 8
_FEW = 5000


@dataclass(frozen=True)
class Coded(Sequence[str]):
    values: Texts
    codes: Array  # each row's place in `values`

    @classmethod
    def of(cls, cells: Sequence[Any]) -> Self:
        """Of cells of any type."""
        if isinstance(cells, cls):
            return cells
        with suppress(TypeError):  # a cell that cannot be hashed, which `cleaned` refuses
            if not _repeats(cells):
                return cls(cleaned(cells), np.arange(len(cells)))
            names, codes = distinct(cells)
            if set(map(type, names)) <= {str, NoneType}:  # and no numbers, since 1 would equal True
                return cls(cleaned(names), codes)
        names, codes = distinct(cleaned(cells))
        return cls(Texts(names), codes)

    @classmethod
    def joined(cls, columns: Sequence[Self]) -> Self:
        if len(columns) == 1:
            return columns[0]
        starts = accumulate((len(column.values) for column in columns), initial=0)
        codes = [column.codes + start for column, start in zip(columns, starts, strict=False)]
        return cls(Texts(chain(*(column.values for column in columns))), np.concatenate(codes))

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        return map(self.values.__getitem__, self.codes.tolist())

    def __getitem__(self, rows: Any) -> Any:
        """One row's name; or for a slice or an array of rows, those rows with only the names they use."""
        codes = self.codes[rows]
        if not codes.ndim:
            return self.values[codes]
        if not len(codes):
            return type(self)(Texts(), codes)
        first, last = int(codes.min()), int(codes.max())
        used = np.zeros(last + 1 - first, bool)
        used[codes - first] = True
        if used.all():
            return type(self)(self.values.part(first, last + 1), codes - first)
        values = Texts(self.values.at(np.flatnonzero(used) + first))
        return type(self)(values, (used.cumsum() - 1).take(codes - first))

    def spread(self, by_value: Array) -> Array:
        """From a row for each value to one for each of the column's rows."""
        return rows_at(by_value, self.codes)


def _repeats(cells: Sequence[Any]) -> bool:
    """Finding the repeats costs a tenth of the scoring, which a list that has few is spared."""
    size = int(_SAMPLE * len(cells) ** 0.5)
    if len(cells) < _FEW:
        return len(cells) - len(set(cells)) >= _REPEATS
    rows = set(np.random.default_rng(0).integers(len(cells), size=size).tolist())
    return len(rows) - len(set(map(cells.__getitem__, rows))) >= _REPEATS
