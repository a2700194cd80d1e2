"""NumPy's array as a type, and the few operations on rows that every part uses."""

import functools
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
T = TypeVar("T")
_MARKS = 1 << 16
_SAFE_FOR_EXP = 40  # float32 holds exp(-87) to exp(88)


def distinct(values: Sequence[T]) -> tuple[list[T], Array]:
    """The different values, as first met, and each value's place among them."""
    first_met: dict[T, int] = {}
    firsts = np.fromiter(map(first_met.setdefault, values, count()), np.intp, len(values))
    if len(first_met) == len(values):
        return list(values), firsts
    places = (firsts == np.arange(len(values))).cumsum() - 1
    return list(first_met), places.take(firsts)


def one_of_each(keys: Array) -> tuple[Array, Array]:
    """A row that has each different key, in the keys' order, and each row's place among those."""
    different, places = np.unique(keys, return_inverse=True)
    rows = np.empty(len(different), np.intp)
    rows[places] = np.arange(len(places))
    return rows, places


def in_turn(places: Array, size: int) -> bool:
    """Whether taking these places from so many rows would change nothing."""
    return len(places) == size and bool((places == np.arange(size)).all())


def rows_at(values: Array, places: Array) -> Array:
    """With no copy where none is needed."""
    return values if in_turn(places, len(values)) else values.take(places, 0)


def flags(test: Callable[[T], bool], values: Iterable[T]) -> Array:
    """Which values pass the test."""
    return np.frombuffer(bytes(map(test, values)), np.bool_)


def row_maxima(values: Array) -> Array:
    """[rows, 1]. On many short rows NumPy's `argmax` is three times as quick as its `max`."""
    return values[np.arange(len(values)), values.argmax(axis=1), None]


@functools.cache
def _ones(size: int, dtype: "np.dtype[Any]") -> Array:
    return np.ones((size, 1), dtype)


def row_sums(values: Array) -> Array:
    """[rows, 1]. BLAS adds short rows more quickly than `sum` does."""
    sums: Array = values.dot(_ones(values.shape[-1], values.dtype))
    return sums


def are_among(keys: Array, few: Array) -> Array:
    """As `np.isin`, for random 64-bit keys. Their low bits rule nearly all of them out at once."""
    marks = np.zeros(_MARKS, bool)
    marks[few % _MARKS] = True
    found = marks.take(keys & _MARKS - 1)
    found[found] = (keys[found, None] == few).any(axis=1)
    return found


def softmax(scores: Array, total: Any = 1) -> Array:
    """In place. Each row then sums to `total`."""
    # Only a row far from 0 has its maximum taken off first, since finding that costs as much as `exp`.
    flat = scores.ravel()
    if flat.size and max(flat.item(flat.argmax()), -flat.item(flat.argmin())) > _SAFE_FOR_EXP:
        maxima = row_maxima(scores)
        scores -= maxima * (np.abs(maxima) > _SAFE_FOR_EXP)
    np.exp(scores, scores)
    scores *= total / row_sums(scores)
    return scores
