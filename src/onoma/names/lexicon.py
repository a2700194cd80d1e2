"""Known names, and how their bearers are divided among the labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from onoma.arrays import Array, softmax
from onoma.names.batch import MARKED_LATIN, Batch
from onoma.names.keyindex import KeyIndex
from onoma.names.keys import name_keys

PROOF_OF_A_NAME = 3  # bearers; with so many, a name may look as odd as it likes
LISTED_BEARERS = (
    100  # the least that a name of data.extra gets; with so many, its script may be new
)
_ARRAYS = ("pilots", "slots", "bearers", "labels", "rates", "sizes", "rarity")


@dataclass(frozen=True)
class Lexicon:
    """Names with the same counts share an entry. Entry 0 stands for every unknown name."""

    pilots: Array
    slots: Array
    bearers: Array  # [entries]
    labels: Array  # [entries, a few]: the labels with most bearers
    rates: Array  # [entries, a few]: their bearers over the label's size, scaled to sum to 1
    sizes: Array  # [labels]: what each label's bearers were divided by
    rarity: Array  # [labels]: the log of how many of its people bear a rare name
    spelling_bearers: float  # a known name's spelling says as much as this many bearers
    scale: float  # of a known name's scores, which are too sure, since training saw the name
    power: float = 1  # of the rates. Below 1, a label with few of a name's bearers gets more say

    @cached_property
    def _shares(self) -> Array:
        if self.power == 1:
            return self.rates
        shares: Array = self.rates.astype(np.float32) ** np.float32(self.power)
        shares /= shares.sum(axis=1, keepdims=True).clip(1e-30)
        return shares

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.pilots, self.slots)

    def entries(self, batch: Batch, keys: Array | None = None) -> Array:
        """The entry of each name as it is written, or else that of a Latin name's fold."""
        found = self._index.find(name_keys(batch) if keys is None else keys)  # [2, names]
        found *= found.view(np.uint64) < len(self.bearers)
        entries: Array = found[0]
        if batch.marked:
            entries = np.where((found[1] > 0) | (batch.scripts > MARKED_LATIN), found[1], entries)
        return entries

    def evidence(self, scores: Array, scale: float, entries: Array) -> Array:
        """The spelling's [names, labels] scores, with each name's counts mixed in: the more bearers,
        the more. Rows sum to 1. It works in place."""
        own = entries[:, None]
        bearers = self.bearers.take(own)
        trust = bearers / (bearers + self.spelling_bearers)
        evidence = scores
        evidence *= np.array([scale, scale * self.scale], np.float32).take(own, mode="clip")
        evidence += self.rarity
        softmax(evidence, total=1 - trust)
        cells = (
            self.labels.take(entries, 0) + np.arange(0, evidence.size, evidence.shape[1])[:, None]
        )
        evidence.ravel()[cells] += trust * self._shares.take(entries, 0)
        return evidence

    def bearers_by_label(self, entry: int) -> dict[int, float]:
        counts = self.rates[entry] * self.sizes[self.labels[entry]]
        counts *= self.bearers[entry] / counts.sum()
        return {int(k): float(n) for k, n in zip(self.labels[entry], counts, strict=True) if n}

    def settings(self) -> dict[str, Any]:
        return {"spelling_bearers": self.spelling_bearers, "scale": self.scale, "power": self.power}

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, Any]) -> Self:
        return cls(**arrays, **settings)
