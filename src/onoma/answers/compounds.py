"""A surname in two parts, such as Nguyen-Schmidt or García Márquez, is scored by its parts."""

import numpy as np

from onoma.arrays import Array, flags
from onoma.names import text
from onoma.names.texts import Texts
from onoma.parsing import words

KNOWN_WHOLE = 2  # bearers; with so many, the whole name speaks for itself
_SAME_ORIGIN = 1.0  # the odds that both parts have one origin


def parts_in(form: str) -> list[str]:
    return [word for word in form.split() if len(word) > 1 and word not in words.JOINERS]


def parts_of(names: Texts) -> tuple[Array, list[str]]:
    """The rows of the names that have several parts, and the first and last part of each in turn."""
    rows, forms, _ = names.forms
    # As `parts_in`, on all names' words at once, where each ends with a space or its name's END.
    characters = np.frombuffer(forms.encode("ascii", "replace"), np.uint8)
    ends = np.flatnonzero(characters <= ord(" "))
    found = Texts(forms.replace(text.END, " ").split(" ")[:-1])
    is_last = characters[ends] == 0
    owners = is_last.cumsum() - is_last
    telling = (np.diff(ends, prepend=-1) > 2) & ~flags(words.JOINERS.__contains__, found)
    counts = np.bincount(owners[telling], minlength=len(rows))
    several, stops = counts > 1, counts.cumsum()
    places = np.column_stack([stops - counts, stops - 1])[several].ravel()
    return rows[several], found.at(np.flatnonzero(telling)[places])


def joined_evidence(first: Array, last: Array) -> Array:
    """Where the parts agree they confirm each other, and where they do not, both show."""
    joint: Array = _SAME_ORIGIN * first.shape[1] * first * last + (first + last) / 2
    joint /= joint.sum(axis=1, keepdims=True)
    return joint
