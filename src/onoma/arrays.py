"""NumPy's array as a type, and the few operations on rows that every part uses."""

from collections.abc import Sequence
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
T = TypeVar("T")


def distinct(values: Sequence[T]) -> tuple[list[T], Array]:
    """The different values, as first met, and each value's place among them."""
    first_met: dict[T, int] = {}
    firsts = np.fromiter(map(first_met.setdefault, values, count()), np.intp, len(values))
    if len(first_met) == len(values):
        return list(values), firsts
    places = (firsts == np.arange(len(values))).cumsum() - 1
    return list(first_met), places.take(firsts)


def row_maxima(values: Array) -> Array:
    """[rows, 1]. On short rows NumPy's `argmax` is three times as quick as its `max`."""
    maxima: Array = values[np.arange(len(values)), values.argmax(axis=1), None]
    return maxima


def row_sums(values: Array) -> Array:
    """[rows, 1]. BLAS adds short rows more quickly than `sum` does."""
    sums: Array = values.dot(np.ones((values.shape[1], 1), values.dtype))
    return sums


def softmax(scores: Array, total: Any = 1) -> Array:
    """In place. Each row then sums to `total`."""
    scores -= row_maxima(scores)
    np.exp(scores, out=scores)
    scores *= total / row_sums(scores)
    return scores
