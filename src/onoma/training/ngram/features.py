"""Chooses the `ngram` family's features, and writes names as sparse rows over them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from onoma.arrays import Array
from onoma.names.batch import SYMBOLS, Batch
from onoma.names.keys import ORDER, FoldedKeys, MarkedKeys, folded_keys, marked_keys

# Each order of n-gram has its own range of numbers, so that all features are keys of one kind.
_GRAM_RANGE = SYMBOLS**ORDER


def _occurrences(batch: Batch) -> tuple[Array, Array, Array]:
    """Each feature of each name: the name's row, the key, and whether it is always kept."""
    found = [(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, bool))]

    def add(rows: Array, keys: Array, wanted: Array | bool = True, kept: bool = False) -> None:
        wanted = np.broadcast_to(wanted, keys.shape)
        owners = np.broadcast_to(rows.astype(np.int32), keys.shape)[wanted]
        found.append((owners, keys[wanted], np.full(len(owners), kept)))

    for rows, letters in batch.folded:
        folded = FoldedKeys.within(folded_keys(letters), len(letters))
        for order in range(1, ORDER + 1):
            # An n-gram holds the name's front edge once at most.
            grams = folded.grams[max(order - 2, 0) :] % SYMBOLS**order
            add(rows, grams + order * _GRAM_RANGE, kept=order == 1)
        add(rows, folded.ends)
    for rows, points in batch.marked:
        marked = MarkedKeys.within(marked_keys(points, batch.scripts[rows]), len(points))
        # Only what holds more than a to z: the fold has the rest.
        odd = np.pad((points < ord("a")) | (points > ord("z")), ((1, 1), (0, 0)))
        add(rows, marked.characters, odd[1:-1], kept=True)
        add(rows, marked.pairs, odd[:-1] | odd[1:])
        add(rows, marked.triples, odd[:-2] | odd[1:-1] | odd[2:])
        add(rows, marked.script, kept=True)
    owners, keys, kept = map(np.concatenate, zip(*found, strict=True))
    return owners, keys, kept


@dataclass(frozen=True)
class Features:
    """Keys in column order: the folds' n-grams, shortest first, and then all others."""

    keys: Array
    orders: Array  # of the n-grams
    grams: Array

    @classmethod
    def fit(cls, batch: Batch, weights: Array, limit: int) -> tuple[Self, sparse.csr_array]:
        """The `limit` commonest features, and the names as rows over them."""
        owners, keys, kept = _occurrences(batch)
        codes, distinct = pd.factorize(keys)
        frequency = np.bincount(codes, weights[owners]).astype(float)  # even with no names
        frequency[codes[kept]] = np.inf
        is_gram = (distinct >= _GRAM_RANGE) & (distinct < (ORDER + 1) * _GRAM_RANGE)
        # Ties go to the shorter n-gram, so the parts of a chosen n-gram are chosen too.
        sort_keys = np.where(is_gram, distinct, np.iinfo(np.int64).max)
        chosen = np.lexsort((distinct, sort_keys, -frequency.round(3)))[:limit]
        chosen = chosen[np.argsort(sort_keys[chosen], kind="stable")]
        columns = np.full(len(distinct), -1, np.int32)
        columns[chosen] = np.arange(len(chosen))
        orders, grams = np.divmod(distinct[chosen[is_gram[chosen]]], _GRAM_RANGE)
        features = cls(distinct[chosen], orders, grams)
        return features, features._matrix(owners, columns[codes], len(batch.status))

    def transform(self, batch: Batch) -> sparse.csr_array:
        owners, keys, _ = _occurrences(batch)
        return self._matrix(
            owners, pd.Index(self.keys).get_indexer(pd.Index(keys)), len(batch.status)
        )

    def _matrix(self, owners: Array, columns: Array, names: int) -> sparse.csr_array:
        known = columns >= 0
        ones = np.ones(known.sum(), np.float32)
        return sparse.csr_array((ones, (owners[known], columns[known])), (names, len(self.keys)))

    def gram_columns(self, grams: Array, order: int) -> Array:
        """The columns of n-grams of one order; -1 for those that were not chosen."""
        columns: Array = pd.Index(self.keys[: len(self.grams)]).get_indexer(
            grams + order * _GRAM_RANGE
        )
        return columns
