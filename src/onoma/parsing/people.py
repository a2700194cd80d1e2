"""What a caller knows of a list's people, in the form in which it is scored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, Self, TypeAlias, cast, get_args

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.names.batch import BATCH_SIZE, batch_slices

Order = Literal["auto", "given-first", "family-first"]
ORDERS: tuple[Order, ...] = get_args(Order)
Names: TypeAlias = "str | Iterable[Any] | None"
FullName: TypeAlias = "bool | Order | None"


class Style(NamedTuple):
    """How the names are to be read."""

    order: Order | None = None  # None for surnames
    surname_only: bool = False
    separator: str | None = None  # between the people of one cell

    @classmethod
    def of(cls, full_name: FullName, surname_only: bool, separator: str | None = None) -> Self:
        if isinstance(full_name, str):
            return cls(full_name, surname_only, separator)
        full = full_name or (surname_only and full_name is None)
        return cls("auto" if full else None, surname_only, separator)


@dataclass(frozen=True)
class People:
    """Columns of one length. Any but the first may be absent."""

    surnames: Sequence[Any]
    countries: Array | None = None  # rows of the model's `Countries`
    given: Sequence[Any] | None = None
    status: Array | None = None  # what screening found
    orders: Array | None = None  # in which full names were read

    def __len__(self) -> int:
        return len(self.surnames)

    def columns(self) -> list[Any]:
        return [getattr(self, column.name) for column in fields(self)]

    def part(self, rows: slice | Array) -> Self:
        """Only people whose names are `Coded` can be picked by an array."""
        columns: list[Any] = [c if c is None else c[rows] for c in self.columns()]
        return type(self)(*columns)

    def slices(self) -> list[slice]:
        """Of the batches. Given names repeat so much that larger ones pay."""
        return batch_slices(len(self), BATCH_SIZE if self.given is None else 2 * BATCH_SIZE)

    def batches(self) -> Iterator[tuple[slice, Self]]:
        return ((rows, self.part(rows)) for rows in self.slices())


class Rows(NamedTuple):
    """A list, ready to score. Real lists repeat their names, so it holds each different person once."""

    people: People
    places: Array  # in `people`, of each row
    cells: Array | None = (
        None  # where cells were split into several rows: the one that each came from
    )
    texts: Sequence[str] = ()  # and each one's own text
    markers: int = 0  # how many rows held a marker of a missing value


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
