"""Scores -> evidence -> probabilities, with the constants that training/calibrate.py fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onoma.arrays import Array, row_sums, softmax
from onoma.names.lexicon import Lexicon


@dataclass(frozen=True)
class Calibration:
    scale: float  # what the model's scores are multiplied by
    doubt: float  # the share of names whose label has nothing to do with their spelling
    threshold: float  # a best probability below this is `uncertain`
    precision: float  # what the threshold was fitted to reach
    known_threshold: float | None = None  # in place of `threshold`, for a name in the lexicon
    floored: bool = True  # whether `doubt` is added to each answer, as in formats 1 and 2

    def evidence(self, scores: Array, lexicon: Lexicon | None = None, entries: Any = None) -> Array:
        """[names, labels]: how well each name fits each label, with no prior. Rows sum to 1.
        It takes the place of the scores, since fresh memory costs more than the arithmetic."""
        if lexicon is None:
            scores *= np.float32(self.scale)
            return softmax(scores)
        return lexicon.evidence(scores, self.scale, entries)

    def probabilities(self, evidence: Array, prior: Array, out: Array | None = None) -> Array:
        """Bayes' rule. `prior` is [labels], or [names, labels] for one a row."""
        probabilities: Array = np.multiply(evidence, prior, out)
        probabilities *= np.reciprocal(row_sums(probabilities))
        return self.of_labels(probabilities, prior) if self.floored else probabilities

    def of_labels(self, probabilities: Array, prior: Array) -> Array:
        """In place: the chance of each label being written down, wrong ones included."""
        probabilities *= 1 - self.doubt
        probabilities += self.doubt * prior
        return probabilities

    def thresholds(self, known: Array) -> Array:
        return np.where(known, self.known_threshold or self.threshold, self.threshold)

    def likelihoods(self, evidence: Array) -> Array:
        """The evidence with a floor, for fitting a list's mix: one odd name must not rule a mix out."""
        likelihoods: Array = (1 - self.doubt) * evidence + self.doubt / evidence.shape[1]
        return likelihoods
