"""A surname in two parts, such as Nguyen-Schmidt or García Márquez, is scored by its parts."""

from collections.abc import Sequence

import numpy as np

from onoma.arrays import Array
from onoma.names import text
from onoma.names.batch import Batch
from onoma.parsing import words

KNOWN_WHOLE = 2  # bearers; with so many, the whole name speaks for itself
_SAME_ORIGIN = 1.0  # the odds that both parts have one origin


def spaced(batch: Batch) -> Array:
    found = np.zeros(len(batch.status), bool)
    for rows, points in batch.marked:
        found[rows] = (points == ord(" ")).any(axis=0)
    return found


def parts_in(form: str) -> list[str]:
    return [word for word in form.split() if len(word) > 1 and word not in words.JOINERS]


def parts_of(names: Sequence[str]) -> dict[int, tuple[str, str]]:
    """The first and the last part of each name that has several, by its place."""
    found = {}
    for place, form in enumerate(text.normalize(text.END.join(names)).split(text.END)):
        if len(parts := parts_in(form)) > 1:
            found[place] = parts[0], parts[-1]
    return found


def joined_evidence(first: Array, last: Array) -> Array:
    """Where the parts agree they confirm each other, and where they do not, both show."""
    joint: Array = _SAME_ORIGIN * first.shape[1] * first * last + (first + last) / 2
    joint /= joint.sum(axis=1, keepdims=True)
    return joint
