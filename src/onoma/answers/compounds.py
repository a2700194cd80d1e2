"""A surname in two parts, such as Nguyen-Schmidt or García Márquez, is scored by its parts."""

from collections.abc import Sequence
from itertools import compress, count
from operator import not_

from onoma.arrays import Array
from onoma.names import text
from onoma.parsing import words

KNOWN_WHOLE = 2  # bearers; with so many, the whole name speaks for itself
_SAME_ORIGIN = 1.0  # the odds that both parts have one origin


def parts_in(form: str) -> list[str]:
    return [word for word in form.split() if len(word) > 1 and word not in words.JOINERS]


def parts_of(names: Sequence[str]) -> dict[int, tuple[str, str]]:
    """The first and the last part of each name that has several, by its place."""
    places = list(compress(count(), map(not_, map(str.isalpha, names))))
    forms = text.normalize(text.END.join(map(names.__getitem__, places))).split(text.END)
    return {
        place: (parts[0], parts[-1])
        for place, form in zip(places, forms, strict=False)
        if " " in form and len(parts := parts_in(form)) > 1
    }


def joined_evidence(first: Array, last: Array) -> Array:
    """Where the parts agree they confirm each other, and where they do not, both show."""
    joint: Array = _SAME_ORIGIN * first.shape[1] * first * last + (first + last) / 2
    joint /= joint.sum(axis=1, keepdims=True)
    return joint
