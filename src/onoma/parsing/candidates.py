"""Cells -> their words -> the readings of each that are worth a closer look."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names.texts import Texts
from onoma.parsing import grammar
from onoma.parsing.agreement import Forms
from onoma.parsing.cutting import Cut
from onoma.parsing.people import Order
from onoma.parsing.roles import Words

MOST_WORDS = 24  # with commas, and the parts of degrees
_MOST_CANDIDATES = 12
# The log of how much agreement can do for a reading: of a longer name, and of two words.
_REACH, _REACH_OF_TWO = 7.2, 2.3


class Phrases:
    """Numbers the surnames and given names that readings have. It begins with the single words."""

    def __init__(self, words: Texts, dotted: Array) -> None:
        self.texts = Texts(words)
        for place in np.flatnonzero(dotted).tolist():
            self.texts[place] = words[place][:-1]
        self._others: dict[str, int] = {}

    def places(self, phrases: Iterable[str]) -> Array:
        found = []
        for phrase in phrases:
            found.append(self._others.setdefault(phrase, len(self.texts)))
            if found[-1] == len(self.texts):
                self.texts.append(phrase)
        return np.array(found, np.intp)

    def joined(self, words: Array) -> Array:
        """Of [phrases, words] places."""
        if words.shape[1] == 1:
            return words[:, 0]
        if not words.size:
            return self.places([""]).repeat(len(words))
        columns = (map(self.texts.__getitem__, column) for column in words.T.tolist())
        return self.places(map(" ".join, zip(*columns, strict=True)))


class Candidates(NamedTuple):
    """Columns, with a row for each reading of a cell."""

    cells: Array
    surnames: Array  # places in `Phrases`
    given: Array
    forms: Array  # places in a list of marks
    log_weights: Array  # before any custom

    @classmethod
    def of_cuts(
        cls, cuts: Sequence[tuple[int, str, str, float]], phrases: Phrases, form: int
    ) -> Self:
        cells, surnames, given, weights = zip(*cuts, strict=True)
        log_weights = np.log(np.array(weights) + 1e-300).astype(np.float32)
        names = map(phrases.places, (surnames, given))
        return cls._make([np.array(cells), *names, np.full(len(cuts), form), log_weights])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        empty = [np.zeros(0, kind) for kind in (*[np.intp] * 4, np.float32)]
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))


def _alike(cut: Cut, kind_of: Array) -> Iterator[tuple[Array, Array]]:
    """Cells whose words are of the same kinds, and [cells, words] those words."""
    counted = kind_of[cut.places] >= 0
    places, sizes = cut.places[counted], np.bincount(cut.cells[counted])
    starts = sizes.cumsum() - sizes
    for size in np.flatnonzero(np.bincount(sizes)[: MOST_WORDS + 1]).tolist():
        if size:
            cells = np.flatnonzero(sizes == size)
            words = places[starts[cells, None] + np.arange(size)]
            order = np.lexsort(kind_of[words].astype(np.uint16).T)
            changes = np.flatnonzero(np.diff(kind_of[words[order]], axis=0).any(axis=1)) + 1
            yield from ((cells[own], words[own]) for own in np.split(order, changes))


def candidates(
    cut: Cut, words: Words, order: Order, forms: Forms, phrases: Phrases
) -> Iterator[Candidates]:
    for cells, own in _alike(cut, words.kind_of):
        kinds = tuple(words.kinds[kind] for kind in words.kind_of[own[0]].tolist())
        readings, roles, log_weights = grammar.readings(kinds, order)
        if not readings:
            continue
        places = [forms.place(reading.marks) for reading in readings]
        scores = np.tile(log_weights[:, None], len(cells))  # [readings, cells]
        for place in range(len(kinds)):
            scores += words.log_weights[roles[:, place, None], own[:, place]]
        typical, at_most = (logs[places, None] for logs in forms.log_range())
        hopes = scores + at_most
        least = (scores + typical).max(axis=0) - (_REACH if len(kinds) > 2 else _REACH_OF_TWO)
        if len(readings) > _MOST_CANDIDATES:
            least = np.maximum(least, np.sort(hopes, axis=0)[-_MOST_CANDIDATES])
        within = hopes >= least
        for place in np.flatnonzero(within.any(axis=1)).tolist():
            rows, reading = np.flatnonzero(within[place]), readings[place]
            yield Candidates(
                cells[rows],
                phrases.joined(own[rows][:, reading.surname]),
                phrases.joined(own[rows][:, reading.given]),
                np.full(len(rows), places[place]),
                scores[place, rows],
            )
