"""What a caller knows of a list's people, in the form in which it is scored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias, cast

import numpy as np

from onoma.errors import OnomaError
from onoma.names.batch import BATCH_SIZE, Array

Names: TypeAlias = "str | Iterable[Any] | None"


@dataclass(frozen=True)
class People:
    """Columns of one length. Any but the first may be absent."""

    surnames: Sequence[Any]
    countries: Array | None = None  # rows of the model's `Countries`

    def __len__(self) -> int:
        return len(self.surnames)

    def columns(self) -> list[Any]:
        return [getattr(self, column.name) for column in fields(self)]

    def batches(self) -> Iterator[Self]:
        """At least one, so that an empty list gives empty columns."""
        for start in range(0, max(len(self), 1), BATCH_SIZE):
            part = slice(start, start + BATCH_SIZE)
            columns: list[Any] = [c if c is None else c[part] for c in self.columns()]
            yield type(self)(*columns)


def as_list(names: Names) -> list[Any]:
    """Any collection of names, or one name, as a list. `text.as_text` refuses what is no name."""
    if isinstance(names, list):
        return names
    if isinstance(names, str | bytes | Mapping):
        return [names]
    kind: Any = type(names)  # a lazy column would answer to any attribute itself
    if hasattr(kind, "shape"):  # NumPy, pandas, Polars, and Arrow's tables
        cells = np.asarray(names, object)
        if cells.ndim > 1 and cells.shape[1:] != (1,):
            raise OnomaError(
                f"expected one column of names, and got a table of shape {cells.shape}"
            )
        return cast(list[Any], cells.ravel().tolist())
    if hasattr(kind, "to_pylist"):  # Arrow's columns
        return cast(list[Any], kind.to_pylist(names))
    try:
        items = iter(names) if isinstance(names, Iterable) else iter([names])
    except TypeError:  # Spark's columns only claim to be iterable
        return [names]
    return list(items)


def as_column(values: Names, size: int, name: str) -> list[Any]:
    column = as_list(values)
    if len(column) != size:
        raise OnomaError(
            f"`{name}` needs one value for each name, and has {len(column):,} for {size:,}"
        )
    return column
