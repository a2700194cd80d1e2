"""How well a reading's surname, its given names and its form suit one origin."""

import csv
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from onoma.arrays import Array
from onoma.names.batch import Batch, encode
from onoma.names.coded import Coded
from onoma.names.lexicon import Lexicon
from onoma.names.texts import Texts
from onoma.parsing.grammar import Marks
from onoma.parsing.roles import SYLLABLE

# The share of names that are from elsewhere than the rest of the person's. Those who take a Western
# given name also take the Western order, and a patronymic comes with the given name, whatever the surname.
_FOREIGN, _FOREIGN_IF_TURNED = 0.3, 0.03
_WRITTEN_APART = 0.03  # of the names that the corpus has in one word, such as Jeong-woon


@functools.cache
def _customs() -> dict[str, dict[str, str]]:
    with Path(__file__).with_name("customs.csv").open(encoding="utf-8", newline="") as file:
        return {row.pop("name_order"): row for row in csv.DictReader(file)}


@functools.cache
def _custom_weights(marks: Marks, name_orders: tuple[str, ...]) -> Array:
    """[labels]: how usual a form with these marks is for each."""
    weights = {
        order: math.prod(float(row.get(mark, 1)) for mark in marks)
        for order, row in _customs().items()
    }
    return np.array([weights[order] for order in name_orders], np.float32)


@functools.cache
def _log_range(marks: Marks, name_orders: tuple[str, ...]) -> tuple[float, float]:
    logs = np.log(_custom_weights(marks, name_orders))
    return float(np.median(logs)), float(logs.max())


@dataclass(frozen=True)
class Names:
    """What a model knows of surnames, or of given names."""

    lexicon: Lexicon
    evidence: Callable[[Batch], Array]  # [names, labels]
    joiners: frozenset[str] = frozenset()  # words that say nothing

    def bearers(self, names: Sequence[str]) -> Array:
        bearers: Array = self.lexicon.bearers[self.lexicon.entries(encode(names))]
        return bearers

    def _of_words(self, words: list[str]) -> tuple[Array, Array]:
        """[words, labels]: how much commoner each is with each label than in the whole corpus;
        and their bearers."""
        batch = encode(Texts(words))
        fit, sizes = self.evidence(batch), self.lexicon.sizes
        fit *= (sizes.sum() / (fit @ sizes))[:, None]
        fit[batch.status > 0] = 1
        return fit, self.lexicon.bearers[self.lexicon.entries(batch)]

    def fits(self, names: Coded, prior: Array) -> Array:
        """The same for names of any number of words. Two words that are known as one name count far more."""
        words = list(names.values)
        spaced, others = [], []
        for place, name in enumerate(words):
            if " " in name:
                *before, words[place] = name.split()
                if own := [word for word in before if word.lower() not in self.joiners]:
                    spaced.append(place)
                    others += [own[0], own[0] + words[place]]
        fit, bearers = self._of_words(words + others)
        if spaced:
            first, joined = slice(len(words), None, 2), slice(len(words) + 1, None, 2)
            by_chance = (bearers[spaced] + SYLLABLE) * (bearers[first] + SYLLABLE)
            together = _WRITTEN_APART * bearers[joined] * self.lexicon.sizes.sum() / by_chance
            # Both are of the origin, or one of them is from anywhere.
            one, other = fit[first], fit[spaced]
            apart = one * (other @ prior)[:, None] + other * (one @ prior)[:, None]
            fit[spaced] = (1 - _FOREIGN) * one * other + _FOREIGN / 2 * apart
            fit[spaced] += together[:, None] * fit[joined]
        return fit.take(names.codes, 0)


def _with_foreign(fit: Array, shares: Array, prior: Array) -> Array:
    foreign = shares.astype(np.float32)
    anywhere = foreign * (fit @ prior)
    fit *= 1 - foreign[:, None]
    fit += anywhere[:, None]
    return fit


class Forms:
    """Numbers the sets of marks that a batch's readings have."""

    def __init__(self, name_orders: tuple[str, ...]) -> None:
        self._name_orders = name_orders
        self._places: dict[Marks, int] = {frozenset(): 0}

    def place(self, marks: Marks) -> int:
        return self._places.setdefault(marks, len(self._places))

    def have(self, mark: str) -> Array:
        return np.array([mark in marks for marks in self._places])

    def _by_custom(self) -> Array:
        return np.array([_custom_weights(marks, self._name_orders) for marks in self._places])

    def log_range(self) -> Array:
        """[2, forms]: each one's weight with a typical origin, and with those that use it most."""
        return np.array(
            [_log_range(marks, self._name_orders) for marks in self._places], np.float32
        ).T

    def agreement(self, forms: Array, surnames: Array, given: Array, prior: Array) -> Array:
        """[readings, labels], from their forms and the `fits` of their names, which it uses up."""
        patronymic = self.have("patronymic")
        homely = patronymic | self.have("turned") | self.have("syllables")
        joint = _with_foreign(given, np.where(homely, _FOREIGN_IF_TURNED, _FOREIGN)[forms], prior)
        joint *= _with_foreign(surnames, (_FOREIGN * patronymic)[forms], prior)
        joint *= (self._by_custom() * prior).take(forms, 0)
        return joint
