"""Scores -> probabilities, with the constants that training/calibrate.py fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from onoma.names.batch import Array


@dataclass(frozen=True)
class Calibration:
    """p = (1 - doubt) × softmax(scale × scores + log mix) + doubt × mix"""

    scale: float
    doubt: float  # the share of names whose label has nothing to do with their spelling
    mix: list[float]  # how likely each label is taken to be beforehand
    threshold: float  # a best probability below this is `uncertain`
    precision: float  # what the threshold was fitted to reach

    @cached_property
    def offsets(self) -> Array:
        offsets: Array = np.log(self.mix).astype(np.float32)
        return offsets

    @cached_property
    def _constants(self) -> tuple[Array, Array, Array]:
        spread = np.full(len(self.mix), 1 / (1 - self.doubt), np.float32)
        return (
            np.array(self.scale, np.float32),
            spread,
            (self.doubt * np.array(self.mix)).astype(np.float32),
        )

    def apply(self, scores: Array) -> Array:
        """Turn float32 scores, [names, labels] or [labels], into probabilities in place."""
        scale, spread, floor = self._constants
        scores *= scale
        scores += self.offsets
        by_label = scores.T  # so that a figure for each name broadcasts, in either shape
        best = scores.argmax(-1)
        by_label -= scores[best] if scores.ndim == 1 else scores[np.arange(len(scores)), best]
        np.exp(scores, scores)
        by_label /= scores.dot(spread)
        scores += floor
        return scores
