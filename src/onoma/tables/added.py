"""The columns that a command adds to a table, and their text."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np

from onoma.answers import fields
from onoma.answers.fields import Choice, Column
from onoma.arrays import Array
from onoma.tables.table import DECIMALS, Chunk

_SCALE = 10**DECIMALS

Added = Mapping[str, Column]
Pieces = Iterator[tuple[Chunk, Added]]


def values(column: Column) -> list[Any]:
    """A new column's cells: text, rounded probabilities, and None where there is no value."""
    if isinstance(column, Choice):
        cells = column.take()
    else:
        # Rounded as float32, 0.9368 would be stored as 0.9368000030517578.
        numbers = column if fields.is_count(column) else column.astype(float).round(DECIMALS)
        cells = np.where(fields.missing(column), np.array(None), numbers)
    return cast(list[Any], cells.tolist())


@functools.cache
def _probability_texts(before: str, missing: str) -> Array:
    return np.array(
        [*(f"{before}{n / _SCALE:.{DECIMALS}f}" for n in range(_SCALE + 1)), before + missing],
        object,
    )


def extended_lines(
    starts: Sequence[str], added: Added, befores: Iterable[str], quote: Any, missing: str, end: str
) -> str:
    """Each line with its new cells. They are looked up, not formatted one by one, which is the slow part."""
    opens, _, closes = quote("X").partition("X")
    parts = np.empty((len(starts), len(added) + 2), object)
    parts[:, 0], parts[:, -1] = starts, end
    for place, (column, before) in enumerate(zip(added.values(), befores, strict=False), 1):
        if isinstance(column, Choice):
            # Plain words need no second look, and there may be one for each row.
            texts = [
                f"{before}{opens}{v}{closes}" if v.isalpha() else before + quote(v)
                for v in column.values
            ]
            parts[:, place] = Choice(column.codes, texts).take(before + missing)
        elif fields.is_count(column):
            parts[:, place] = [f"{before}{missing if n < 0 else n}" for n in column.tolist()]
        else:
            steps = np.nan_to_num((column * _SCALE).round(), nan=-1).astype(np.intp)
            parts[:, place] = _probability_texts(before, missing).take(steps)
    return "".join(parts.ravel().tolist())
