"""Character n-grams and a lexicon, as one table of small integers. Needs only NumPy.

A name's score is the sum of a few rows: one for the longest known n-gram that ends at each place
in its fold (that row already includes the shorter ones), and one for each known key. Keys stand for
long beginnings and endings, n-grams of the accented or native form, the script, and the whole name.
"""

import functools
import hashlib
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from onoma.models import Model
from onoma.names.batch import SYMBOLS, Array, Batch, gram_matrix
from onoma.names.keyindex import KeyIndex
from onoma.names.text import MAX_LENGTH
from onoma.names.vectorizer import Vectorizer

ORDER = 4
AFFIX_LENGTHS = (4, 5)
LONGEST_SCRIPT_LENGTH = 5
# The largest entry for which the longest name's 413 rows still add up within int16.
MAX_ENTRY = 79


def _constants(purpose: str, count: int) -> Array:
    """Random odd numbers that no release of any library can change."""
    numbers: Array = np.frombuffer(hashlib.shake_128(purpose.encode()).digest(8 * count), "<i8") | 1
    return numbers


_MARKED_GRAM = _constants("marked n-gram", 3)
_MARKED_NAME = _constants("marked name", MAX_LENGTH)
_SCRIPT = _constants("script", LONGEST_SCRIPT_LENGTH + 1)


def keyed_letters(length: int) -> list[tuple[str, list[int]]]:
    """The kinds of key that a fold has, with the letters that each reads. The whole name is last."""
    places = list(range(length))
    sizes = [size for size in AFFIX_LENGTHS if size <= length]
    return [
        *((f"prefix {size}", places[:size]) for size in sizes),
        *((f"suffix {size}", places[-size:]) for size in sizes),
        (f"first of {length}", places[:1]),
        (f"last of {length}", places[-1:]),
        *([("both ends", [0, *places[-2:]])] if length > 3 else []),
        ("name", places),
    ]


@functools.cache
def _key_matrix(length: int) -> Array:
    hashes = np.zeros((len(keyed_letters(length)), length))
    for row, (kind, places) in zip(hashes, keyed_letters(length), strict=True):
        row[places] = _constants(kind, len(places)) & (1 << 41) - 1  # sums stay exact as floats
    return np.vstack([gram_matrix(length, ORDER), hashes])


def folded_keys(letters: Array) -> Array:
    """[length, names] -> the length + 1 n-grams of each name, then its `keyed_letters`."""
    keys: Array = _key_matrix(len(letters)).dot(letters).astype(np.int64)
    return keys


def script_keys(scripts: Array) -> Array:
    keys: Array = scripts * _SCRIPT[0]
    return keys


def marked_keys(points: Array, scripts: Array) -> Array:
    """[length, names] -> keys: `length` characters, length + 1 pairs, `length` triples (these two
    with the name's edges), the script, the script with the length, and the whole name."""
    length = len(points)
    edged = np.zeros((length + 2, points.shape[1]), np.int64)
    edged[1:-1] = points
    singles = (edged + 1) * _MARKED_GRAM[0]
    pairs = (singles[:-1] + edged[1:]) * _MARKED_GRAM[1]
    triples = (pairs[:-1] + edged[2:]) * _MARKED_GRAM[2]
    script = [script_keys(scripts), scripts * _SCRIPT[min(length, LONGEST_SCRIPT_LENGTH)]]
    whole = _MARKED_NAME[None, :length].dot(edged[1:-1])
    return np.concatenate([singles[1:-1], pairs, triples, script, whole])


def longest_gram_rows(grams: Array, orders: Array) -> Array:
    """For every possible n-gram, the row of its longest known ending. Gram i has row i + 1."""
    rows = np.zeros(1, np.int32)
    for order in range(1, ORDER + 1):
        rows = np.tile(rows, SYMBOLS)
        known = np.flatnonzero(orders == order)
        rows[grams[known]] = known + 1
    return rows


class Family(Model):
    """`table` begins and ends with a row of zeros, to which the rows of unknown keys are clipped."""

    def __init__(self, config: dict[str, Any], arrays: Mapping[str, Array]) -> None:
        self.config = config
        self._arrays = dict(arrays)
        self.table = arrays["table"]
        # The log-odds of one unit of the table, for a new name and for one in the lexicon. They
        # differ because the other rows were fitted to the known names, and are too sure of them.
        self.steps = [
            np.array(config["step"] * k, np.float32) for k in (1, config["mixing"]["known"])
        ]
        self._gram_rows = longest_gram_rows(arrays["grams"], arrays["orders"])
        self._index = KeyIndex(arrays["pilots"], arrays["slots"])

    def arrays(self) -> dict[str, Array]:
        return self._arrays

    @classmethod
    def restore(
        cls, config: dict[str, Any], arrays: Mapping[str, Array], vectorizer: Vectorizer
    ) -> Self:
        return cls(config, arrays)

    def folded_rows(self, letters: Array) -> Array:
        rows = folded_keys(letters)
        grams, keys = rows[: len(letters) + 1], rows[len(letters) + 1 :]
        grams[...] = self._gram_rows.take(grams)
        self._index.find(keys, keys)
        return rows

    def marked_rows(self, points: Array, scripts: Array) -> Array:
        return self._index.find(marked_keys(points, scripts))

    def _sum(self, rows: Array) -> Array:
        total: Array = np.add.reduce(self.table.take(rows, 0, mode="clip"), 0, np.int16)
        return total

    def scores(self, batch: Batch) -> Array:
        if len(batch.status) == 1 and batch.folded:
            found = self.folded_rows(batch.folded[0].codes)
            total, step = (
                self._sum(found),
                self.steps[0 < found.item(-1) < len(self.table)],
            )
        else:
            total = np.zeros((len(batch.status), self.table.shape[1]), np.int16)
            entries = np.zeros((len(total), 1), np.int64)
            for rows, letters in batch.folded:
                found = self.folded_rows(letters)
                total[rows], entries[rows, 0] = self._sum(found), found[-1]
            step = np.where((entries > 0) & (entries < len(self.table)), *self.steps[::-1])
        for rows, points in batch.marked:
            total[rows] += self._sum(self.marked_rows(points, batch.scripts[rows]))
        scores = total.astype(np.float32)
        scores *= step
        return scores

    def knows(self, batch: Batch) -> Array:
        entries = np.zeros(len(batch.status), np.int64)
        for rows, letters in batch.folded:
            entries[rows] = self.folded_rows(letters)[-1]
        return (entries > 0) & (entries < len(self.table))
