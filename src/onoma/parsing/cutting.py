"""Cells -> their words, with each different word once."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array, one_of_each
from onoma.names.keys import random_numbers
from onoma.names.text import END, MAX_TYPED_LENGTH
from onoma.names.texts import Texts, code_points, with_ends

_SPACED = {".": ". ", **dict.fromkeys(",，、،፣၊", " , ")}
_LAST_SPACE = 0x3000
_IN_WORDS = np.array([not chr(point).isspace() for point in range(_LAST_SPACE + 2)])
_IN_WORDS[ord(END)] = False
_BY_PLACE = random_numbers("word", MAX_TYPED_LENGTH)


class Cut(NamedTuple):
    words: Texts
    places: Array  # in `words`, of all cells' words in turn
    cells: Array  # to which each of those belongs

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        """Words are told apart by 64-bit keys, so that only the different ones become strings."""
        joined = with_ends(cells)
        for mark, spaced in _SPACED.items():
            if mark in joined:
                joined = joined.replace(mark, spaced)
        points = code_points(joined)
        in_words = _IN_WORDS.take(points, mode="clip")
        starts, ends = np.flatnonzero(np.diff(in_words, prepend=False)).reshape(-1, 2).T
        lengths = ends - starts
        firsts = lengths.cumsum() - lengths
        letters = points[in_words]
        weights = _BY_PLACE.take(np.arange(len(letters)) - firsts.repeat(lengths), mode="wrap")
        examples, places = one_of_each(np.add.reduceat(letters * weights, firsts))
        spans = zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
        words = Texts([joined[start:end] for start, end in spans])
        return cls(words, places, np.flatnonzero(points == 0).searchsorted(starts))
