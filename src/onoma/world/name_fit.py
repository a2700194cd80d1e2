"""For cleaning: how well a name fits each origin, going by everyone but the person in question."""

import numpy as np
import pandas as pd
from scipy import sparse, special

from onoma.arrays import Array
from onoma.names import text
from onoma.names.batch import encode
from onoma.training.examples import damped
from onoma.training.ngram.features import Features
from onoma.training.ngram.linear import fit_linear

_PARTS, _FEATURES, _LEARNING_RATE = 3, 80_000, 0.25  # of the quick spelling models
_EPOCHS, _SHARPNESS = 2, 1.3  # they learn from citizenships, which blur them
_TYPICAL_BEARERS = 10_000  # each origin's counts are scaled to this size
_FEW_BEARERS = 2_000  # added to each origin's size, so that a small one's stray bearer is no rule
_SPELLING_BEARERS = 20  # a name's spelling says as much as this many of its scaled bearers
_COMMON = 10  # bearers, at which the spelling says half as much


def sums_by(groups: Array, values: sparse.csr_array, weights: Array) -> sparse.csr_array:
    """[people, origins] -> [groups, origins]"""
    return sparse.csr_array((weights, (groups, np.arange(len(groups))))) @ values


class NameFit:
    """One part of people's names: the surname, or the given name. It may be blank."""

    def __init__(self, forms: pd.Series, counts: Array, place_of: Array, seed: int) -> None:
        self.form_of, self.forms = pd.factorize(forms.to_numpy(object))
        folds = np.array(text.fold_all(self.forms.tolist()), object)
        # Unrelated names share a fold in the scripts after Cyrillic and Armenian: 森 is no Sen.
        folds = np.where(self.forms < "\u0590", folds, self.forms)
        fold_of_form = pd.factorize(folds)[0]
        self.fold_of = fold_of_form[self.form_of]
        self.blank = (folds == "")[self.form_of]
        self.counts = counts * ~self.blank
        self._cell_of = pd.factorize(self.fold_of * (place_of.max() + 1) + place_of)[0]
        self._part_of_form = fold_of_form % _PARTS
        bearers = np.bincount(self.fold_of, self.counts)[self.fold_of]
        self._spelling_say = (_SPELLING_BEARERS / (1 + bearers / _COMMON)).astype(np.float32)
        self._seed = seed
        weights = damped(np.bincount(self.form_of, self.counts))
        _, self._inputs = Features.fit(encode(self.forms.tolist()), weights, _FEATURES)

    def _spelling_chances(self, shares: sparse.csr_array) -> Array:
        """[forms, origins], each from a model that saw no spelling with the same fold."""
        totals = sums_by(self.form_of, shares, self.counts)
        bearers = totals.sum(axis=1)
        targets = sparse.csr_array(totals * (damped(bearers) / bearers.clip(1e-9))[:, None])
        chances = np.full(totals.shape, 1 / totals.shape[1], np.float32)
        for part in range(_PARTS):
            own = self._part_of_form == part
            if len(rest := np.flatnonzero(~own & (bearers > 0))):
                *_, weights = fit_linear(
                    self._inputs[rest],
                    targets[rest],
                    epochs=_EPOCHS,
                    learning_rate=_LEARNING_RATE,
                    dropout=0.1,
                    seed=self._seed,
                )
                chances[own] = special.softmax(_SHARPNESS * (self._inputs[own] @ weights), axis=1)
        # The models tell spellings apart. Some origins put few of their people on rare ones.
        on_rare = (targets.sum(axis=0) + _FEW_BEARERS) / (totals.sum(axis=0) + _FEW_BEARERS)
        chances *= on_rare.astype(np.float32)
        return chances

    def learn(self, shares: sparse.csr_array, *, spelling: bool, by_place: bool) -> None:
        """`shares` is [people, origins]. With `by_place`, a person's whole place is left out of
        their name's count, and not that person alone."""
        if spelling:
            self._spelling = self._spelling_chances(shares)
        self._totals = sums_by(self.fold_of, shares, self.counts)  # [folds, origins]
        self._scale = (_TYPICAL_BEARERS / (self._totals.sum(axis=0) + _FEW_BEARERS)).astype("f4")
        if by_place:
            self._own = sums_by(self._cell_of, shares, self.counts)[self._cell_of]
        else:
            self._own = sparse.csr_array(shares * np.minimum(self.counts, 1)[:, None])

    def likelihood(self, people: slice) -> Array:
        """[people, origins], from the name's other bearers, and its spelling where they are few."""
        others: Array = (self._totals[self.fold_of[people]] - self._own[people]).toarray()
        others = np.maximum(others, 0) * self._scale
        others += self._spelling_say[people, None] * self._spelling[self.form_of[people]]
        others[self.blank[people]] = 1
        return others
