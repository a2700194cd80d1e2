"""Known names, and how their bearers are divided among the labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from onoma.arrays import Array, row_sums, softmax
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
    def _say(self) -> tuple[Array, Array]:
        """For each entry: the share of the evidence that is left to the spelling, and those of its labels."""
        shares = self.rates.astype(np.float32)
        if self.power != 1:
            shares **= np.float32(self.power)
            shares /= row_sums(shares).clip(1e-30)
        trust = (self.bearers / (self.bearers + self.spelling_bearers))[:, None]
        return 1 - trust, trust * shares

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.pilots, self.slots)

    @cached_property
    def _entry_of_row(self) -> Array:
        """An unknown key's row is clipped to either end."""
        return np.append(np.arange(len(self.bearers)), 0)

    def entries(self, batch: Batch, keys: Array | None = None) -> Array:
        """The entry of each name as it is written, or else that of a Latin name's fold."""
        found = self._index.find(name_keys(batch) if keys is None else keys)  # [2, names]
        found = self._entry_of_row.take(found, mode="clip")
        entries: Array = found[0]
        if batch.forms:
            entries = np.where(
                np.logical_or(found[1], batch.scripts > MARKED_LATIN), found[1], entries
            )
        return entries

    def evidence(self, scores: Array, scale: float, entries: Array) -> Array:
        """The spelling's [names, labels] scores, with each name's counts mixed in: the more bearers,
        the more. Rows sum to 1. It works in place."""
        of_spelling, of_labels = self._say
        evidence = scores
        evidence *= scale
        if self.scale != 1:
            evidence[entries > 0] *= np.float32(self.scale)
        evidence += self.rarity[None]
        softmax(evidence, of_spelling.take(entries, 0))
        cells = self.labels.take(entries, 0).astype(np.intp)
        if len(cells) > 1:
            cells += np.arange(0, evidence.size, evidence.shape[1])[:, None]
        flat = evidence.ravel()
        flat.put(cells, flat.take(cells) + of_labels.take(entries, 0))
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
