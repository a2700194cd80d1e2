"""Character n-grams, as one table of small integers. Needs only NumPy.

A name's score is the sum of a few rows: one for the longest known n-gram that ends at each place
in its fold (that row already includes the shorter ones), and one for each known key. Keys stand for
long beginnings and endings, n-grams of the accented or native form, and the script.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from onoma.arrays import Array
from onoma.models import Model
from onoma.names.batch import SYMBOLS, Batch
from onoma.names.blocks import Block
from onoma.names.keyindex import KeyIndex
from onoma.names.keys import ORDER, block_keys, marked_keys
from onoma.names.vectorizer import Vectorizer

# The largest entry for which the longest name's 413 rows still add up within int16.
MAX_ENTRY = 79
_FEW_ROWS = 400


def longest_gram_rows(grams: Array, orders: Array) -> Array:
    """For every possible n-gram, the row of its longest known ending. Gram i has row i + 1."""
    rows = np.zeros(1, np.int32)
    for order in range(1, ORDER + 1):
        rows = np.tile(rows, SYMBOLS)
        known = np.flatnonzero(orders == order)
        rows[grams[known]] = known + 1
    rows[0] = 0  # nothing but edges: the padding of a block
    return rows


class NGram(Model):
    """`table` begins and ends with a row of zeros, to which the rows of unknown keys are clipped."""

    trainer = "ngram.fit"
    can_refit = True

    def __init__(self, config: dict[str, Any], arrays: Mapping[str, Array]) -> None:
        self.config = config
        self._arrays = dict(arrays)
        self.table = arrays["table"]
        # The log-odds of one unit of the table, for a new name and for one that it holds whole.
        # Only tables of folder format 1 hold any: since then, names/lexicon.py does.
        self.steps = config["step"] * np.array([1, config["mixing"].get("known", 1)], np.float32)
        self._has_lexicon = "known" in config["mixing"]
        self._gram_rows = longest_gram_rows(arrays["grams"], arrays["orders"])
        self._index = KeyIndex(arrays["pilots"], arrays["slots"])

    def arrays(self) -> dict[str, Array]:
        return self._arrays

    @classmethod
    def restore(
        cls, config: dict[str, Any], arrays: Mapping[str, Array], vectorizer: Vectorizer
    ) -> Self:
        return cls(config, arrays)

    def folded_rows(self, block: Block) -> Array:
        rows = block_keys(block)
        grams, hashed = rows[: len(block.codes) + 1], rows[len(block.codes) + 1 :]
        grams[...] = self._gram_rows.take(grams)
        self._index.find(hashed, hashed)
        return rows

    def marked_rows(self, points: Array, scripts: Array) -> Array:
        return self._index.find(marked_keys(points, scripts))

    @cached_property
    def _rows_in_int8(self) -> int:
        """How many rows can be added with no risk of overflow."""
        return 127 // max(int(self.table.max()), -int(self.table.min()), 1)

    def _sum(self, rows: Array) -> Array:
        # Widening costs more than adding, so where there are many, first add what fits in int8.
        size = -(-len(rows) // self._rows_in_int8) if rows.size > _FEW_ROWS else len(rows)
        found = self.table.take(rows[:size], 0, mode="clip")
        for start in range(size, len(rows), size):
            more = rows[start : start + size]
            found[: len(more)] += self.table.take(more, 0, mode="clip")
        total: Array = np.add.reduce(found, 0, np.int16)
        return total

    def _in_table(self, rows: Array) -> Array:
        found: Array = (rows > 0) & (rows < len(self.table))
        return found

    def scores(self, batch: Batch) -> Array:
        # A slice is quicker than an array of rows, which counts where there is one name.
        only_row = slice(1) if len(batch.status) == 1 else None
        total = np.zeros((len(batch.status), self.table.shape[1]), np.int16)
        for block in batch.folds:
            found = self.folded_rows(block)
            if not self._has_lexicon:
                found = found[:-1]  # the whole name's key
            total[only_row or block.rows] = self._sum(found)
        for rows, points, _ in batch.forms:
            total[only_row or rows] += self._sum(self.marked_rows(points, batch.scripts[rows]))
        scores = total.astype(np.float32)
        scores *= (
            self.steps.take(self.knows(batch))[:, None] if self._has_lexicon else self.steps[0]
        )
        return scores

    def knows(self, batch: Batch) -> Array:
        known = np.zeros(len(batch.status), bool)
        for block in batch.folds if self._has_lexicon else ():
            known[block.rows] = self._in_table(self.folded_rows(block)[-1])
        return known
