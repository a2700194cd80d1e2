"""Cells -> their words -> the readings of each that are worth a closer look."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names.batch import Texts
from onoma.parsing import grammar
from onoma.parsing.agreement import Forms
from onoma.parsing.grammar import Order
from onoma.parsing.roles import Words

MOST_WORDS = 24  # with commas, and the parts of degrees
_MOST_CANDIDATES = 12
_REACH = 0.8  # times the square of the words: the log of how much agreement can do for a reading
_END = "\0"
_SPACED = {".": ". ", **dict.fromkeys(",，、،፣၊", " , ")}


class Cut(NamedTuple):
    """Cells as words."""

    words: Texts  # each distinct one
    places: Array  # in `words`, of all cells' words in turn
    cells: Array  # to which each of those belongs

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        joined = f" {_END} ".join(cells)
        for mark, spaced in _SPACED.items():
            joined = joined.replace(mark, spaced)
        found = joined.split()
        distinct = dict.fromkeys([_END, *found], 0)
        distinct.update(zip(distinct, range(-1, len(distinct)), strict=False))
        places = np.fromiter(map(distinct.__getitem__, found), np.intp, len(found))
        ends = places < 0
        return cls(Texts(list(distinct)[1:]), places[~ends], ends.cumsum()[~ends])


class Candidates(NamedTuple):
    """Columns, with a row for each reading of a cell."""

    cells: Array
    surnames: Array
    given: Array
    forms: Array  # places in a list of marks
    log_weights: Array  # before any custom

    @classmethod
    def of_cuts(cls, cuts: Sequence[tuple[int, str, str, float]], form: int) -> Self:
        cells, surnames, given, weights = zip(*cuts, strict=True)
        texts = np.array(surnames, object), np.array(given, object)
        log_weights = np.log(np.array(weights) + 1e-300).astype(np.float32)
        return cls(np.array(cells), *texts, np.full(len(cuts), form), log_weights)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        empty = [np.zeros(0, kind) for kind in (np.intp, object, object, np.intp, np.float32)]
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


def _phrases(texts: Array, words: Array, places: tuple[int, ...]) -> Array:
    phrases: Array = texts[words[:, places[0]]] if places else np.full(len(words), "", object)
    for place in places[1:]:
        phrases = phrases + " " + texts[words[:, place]]
    return phrases


def candidates(cut: Cut, words: Words, order: Order, forms: Forms) -> Iterator[Candidates]:
    texts = np.array(cut.words, object)
    dotted = np.flatnonzero(words.ends_a_sentence)
    texts[dotted] = [word[:-1] for word in texts[dotted]]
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
        least = (scores + typical).max(axis=0) - _REACH * min(len(kinds), 3) ** 2
        if len(readings) > _MOST_CANDIDATES:
            least = np.maximum(least, np.sort(hopes, axis=0)[-_MOST_CANDIDATES])
        within = hopes >= least
        for place in np.flatnonzero(within.any(axis=1)).tolist():
            rows, reading = np.flatnonzero(within[place]), readings[place]
            yield Candidates(
                cells[rows],
                _phrases(texts, own[rows], reading.surname),
                _phrases(texts, own[rows], reading.given),
                np.full(len(rows), places[place]),
                scores[place, rows],
            )
