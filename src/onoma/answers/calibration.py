"""Scores -> evidence -> probabilities, with the constants that training/calibrate.py fitted."""

from dataclasses import dataclass

import numpy as np

from onoma.names.batch import Array


@dataclass(frozen=True)
class Calibration:
    scale: float  # what the model's scores are multiplied by
    doubt: float  # the share of names whose label has nothing to do with their spelling
    threshold: float  # a best probability below this is `uncertain`
    precision: float  # what the threshold was fitted to reach

    def evidence(self, scores: Array) -> Array:
        """[names, labels]: how well each name fits each label, with no prior. Rows sum to 1."""
        evidence: Array = np.exp(self.scale * (scores - scores.max(axis=1, keepdims=True)))
        evidence /= evidence.sum(axis=1, keepdims=True)
        return evidence

    def probabilities(self, evidence: Array, prior: Array) -> Array:
        """Bayes' rule, with a floor. `prior` is [labels], or [names, labels] for one a row."""
        probabilities: Array = evidence * prior
        probabilities *= (1 - self.doubt) / probabilities.sum(axis=1, keepdims=True)
        probabilities += self.doubt * prior
        return probabilities

    def likelihoods(self, evidence: Array) -> Array:
        """The evidence with its floor, for those who bring their own prior."""
        likelihoods: Array = (1 - self.doubt) * evidence + self.doubt / evidence.shape[1]
        return likelihoods
