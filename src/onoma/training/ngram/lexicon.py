"""Known names: for each, the evidence that its bearers give for each label."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from onoma.names.batch import Array, Batch
from onoma.names.keys import folded_keys, marked_keys
from onoma.training.examples import Examples

# Evidence is log(1 + _SCALE × bearers / (the label's bearers + _PRIOR_BEARERS)).
_SCALE, _PRIOR_BEARERS = 20_000, 5_000
_EXACT_SHARE = 0.8  # of an accented name's evidence; the rest comes from all spellings of its fold
_LEVEL = 0.25  # evidence is rounded to this, so that many names can share one row of the table


def name_keys(batch: Batch) -> Array:
    """[2, names]: the key of each name's fold, and of its marked form or else 0."""
    keys = np.zeros((2, len(batch.status)), np.int64)
    for rows, letters in batch.folded:
        keys[0, rows] = folded_keys(letters)[-1]
    for rows, points in batch.marked:
        keys[1, rows] = marked_keys(points, batch.scripts[rows])[-1]
    return keys


@dataclass(frozen=True)
class Lexicon:
    """Entries of folds, and of marked forms, which hold only what they add to their fold's."""

    keys: Array
    evidence: sparse.csr_array  # [entries, labels]

    @classmethod
    def fit(cls, examples: Examples, limit: int) -> Self:
        fold_keys, form_keys = name_keys(examples.batch)
        folds, distinct = pd.factorize(fold_keys)
        rates = sparse.csr_array(
            examples.counts * (_SCALE / (examples.counts.sum(axis=0) + _PRIOR_BEARERS))
        )
        by_fold = sparse.csr_array((np.ones(len(folds)), (folds, np.arange(len(folds))))) @ rates
        marked = np.flatnonzero((form_keys != 0) & (rates.sum(axis=1) > 0))
        shared = by_fold[folds[marked]]
        exact = (
            _EXACT_SHARE * rates[marked] + (1 - _EXACT_SHARE) * shared
        ).log1p() - shared.log1p()

        evidence = sparse.csr_array(
            (sparse.vstack([by_fold.log1p(), exact]) / _LEVEL).rint() * _LEVEL
        )
        evidence.eliminate_zeros()
        strength = abs(evidence).sum(axis=1)
        kept = np.argsort(-strength, kind="stable")[: min(limit, np.count_nonzero(strength))]
        return cls(
            np.concatenate([distinct, form_keys[marked]])[kept], evidence[kept].astype(np.float32)
        )

    def scores(self, batch: Batch) -> Array:
        scores = np.zeros((len(batch.status), self.evidence.shape[1]), np.float32)
        for keys in name_keys(batch):
            entries = pd.Index(self.keys).get_indexer(keys)
            scores[entries >= 0] += self.evidence[entries[entries >= 0]].toarray()
        return scores

    def distinct_rows(self) -> tuple[Array, Array]:
        """The distinct rows of evidence, and which of them each entry has."""
        marks = np.random.default_rng(0).integers(2**40, size=self.evidence.shape[1])
        levels = (self.evidence / _LEVEL).astype(np.int64)
        _, first, rows = np.unique(levels @ marks, return_index=True, return_inverse=True)
        return self.evidence[first].toarray(), rows
