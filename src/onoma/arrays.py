"""NumPy's array as a type, and the few operations on rows that every part uses."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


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
