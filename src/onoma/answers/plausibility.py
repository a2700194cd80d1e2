"""Tells names from keyboard mashing, which a classifier would otherwise place with confidence."""

import functools
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.names.batch import SYMBOLS, Batch, gram_matrix, script_names

_ORDER = 3
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_DOUBTED_SHARE = 0.005  # of each script's training names
_SMOOTHING = 8.0


@functools.cache
def _mashing_model() -> Array:
    """[key, next key] chances for a hand that wanders to near keys, jumps, or rests on the home row."""
    places = np.zeros((SYMBOLS, 2))
    for row, keys in enumerate(_KEY_ROWS):
        for column, key in enumerate(keys):
            places[ord(key) - ord("a") + 1] = (row, column + row / 3)
    near = np.linalg.norm(places[:, None] - places, axis=2) < 1.1
    home = np.broadcast_to(places[:, 0] == 1, near.shape)
    chances = np.zeros(near.shape)
    for share, moves in ((0.25, near), (0.25, home), (0.5, np.ones(near.shape))):
        chances[:, 1:] += share * moves[:, 1:] / moves[:, 1:].sum(axis=1, keepdims=True)
    chances[0, 1:] = 1 / (SYMBOLS - 1)
    chances *= 0.88
    chances[:, 0] = 0.12  # the chance of stopping
    return chances


def _grams(letters: Array) -> Array:
    grams: Array = gram_matrix(len(letters), _ORDER).dot(letters).astype(np.intp)
    return grams


class Plausibility(NamedTuple):
    odds: Array  # for each three letters: how much likelier in a name than in mashing, as a log
    limits: Mapping[str, float]  # by script, since other scripts' folds look less like names

    def _scores(self, batch: Batch) -> Array:
        scores = np.zeros(len(batch.status), np.float32)
        for rows, letters, _ in batch.folds:
            odds = self.odds.take(_grams(letters))
            odds[1:] *= letters > 0  # nothing follows a name's edge
            scores[rows] = odds.sum(axis=0)
        return scores

    def doubts(self, batch: Batch) -> Array:
        """Which names read more like mashing than nearly all training names do."""
        scores = self._scores(batch)
        doubted: Array = scores < max(self.limits.values())
        low = np.flatnonzero(doubted)
        limits = [self.limits.get(script, -np.inf) for script in script_names(batch.scripts[low])]
        doubted[low] = scores[low] < np.array(limits, np.float32)
        return doubted

    @classmethod
    def fit(cls, batch: Batch) -> Self:
        grams = np.concatenate([_grams(block.codes).ravel() for block in batch.folded])
        counts = np.bincount(grams, minlength=SYMBOLS**_ORDER).reshape((SYMBOLS,) * _ORDER)
        chances = np.full(SYMBOLS, 1 / SYMBOLS)
        for seen in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
            chances = (seen + _SMOOTHING * chances) / (
                seen.sum(axis=-1, keepdims=True) + _SMOOTHING
            )
        odds = np.log(chances / _mashing_model()).astype(np.float32).ravel()
        return cls(odds, {}).allowing(batch)

    def allowing(self, batch: Batch) -> Self:
        """With limits low enough for nearly all of these names too."""
        scores, scripts = self._scores(batch), np.array(script_names(batch.scripts))
        limits = dict(self.limits)
        for script in np.unique(scripts).tolist():
            own = float(np.quantile(scores[scripts == script], _DOUBTED_SHARE))
            limits[script] = round(min(own, limits.get(script, 0)), 2)
        return self._replace(limits=limits)
