"""A list's mix of labels by EM, with its sampling error and an allowance for the model's.

The constants were tuned on the lists that benchmarks/lists.py draws from its tuning halves.
"""

from typing import NamedTuple

import numpy as np

from onoma.arrays import Array

# Plain EM has both powers at 1. It leaks share to labels that the list lacks, since real lists are
# cleaner than the labels that the model was calibrated on. A share power above the evidence's
# starts to erase real minorities.
POWERS = (1.3, 1.3)  # of the evidence, and of the shares
FLOORED_POWERS = (1.5, 1.4)  # for the blunter evidence of model formats 1 and 2
# A country counts as this many more people in the list: a gain at 20 names, and nothing at 2,000.
# More would gain more where the list is typical of its country, and lose as much where it is not.
_COUNTRY_PEOPLE = 20
# The model's error has three parts, which together cover 95% of the tuning shares:
_DISPUTED_ERROR = 2  # times the share that is still in dispute, given the list's mix
_AMBIGUITY_ERROR = 0.3  # times that which the names alone leave open, since the mix may be wrong
_UNSEEN_ERROR = 0.06  # for names that mislead without any doubt
_Z = 1.96  # for 95%
_MAX_STEPS, _TOLERANCE = 500, 2e-6  # far below the four decimals that are printed
_LEAST_PRIOR = 1e-9  # so that a label whose share has died out can come back


class Estimate(NamedTuple):
    share: Array
    low: Array
    high: Array
    sampling_low: Array
    sampling_high: Array


def _overlap(probabilities: Array, weights: Array) -> Array:
    """[labels, labels]: the chance of each pair, were a person's label drawn twice."""
    overlap: Array = (probabilities.T * weights) @ probabilities
    return overlap.astype(np.float64)


def _disputed(overlap: Array, merge: Array) -> Array:
    """For each category, the chance that the first draw falls in it and the second outside."""
    disputed: Array = (merge * (overlap @ (1 - merge))).sum(axis=0)
    return disputed


class Mixture(NamedTuple):
    memberships: Array  # [people, labels]: each person's probabilities, given the list
    weights: Array  # of each person; they sum to 1
    size: float  # how many independent people those stand for
    ambiguity: Array  # `_overlap` of the names alone
    pull: Array  # how fast the log of each label's prior rises with its share

    @property
    def share(self) -> Array:
        share: Array = (self.weights @ self.memberships).astype(np.float64)
        share /= share.sum()
        return share

    def estimate(self, merge: Array) -> Estimate:
        """`merge` is [labels, categories]. Doubt between the labels of one category cancels out."""
        own = self.share
        together = _overlap(self.memberships, self.weights)
        # The delta method. One more person moves the shares, which moves everyone's prior, and so on.
        feedback = (np.diag(own) - together) * self.pull
        effect = np.linalg.solve((np.eye(len(own)) - feedback).T, merge)
        variance = (effect * ((together - np.outer(own, own)) @ effect)).sum(axis=0) / self.size

        share = (own @ merge).clip(0, 1)
        sampling_low, sampling_high = _sampling_interval(share, variance, self.size)
        allowance = (
            _DISPUTED_ERROR * _disputed(together, merge)
            + _AMBIGUITY_ERROR * _disputed(self.ambiguity, merge)
            + _UNSEEN_ERROR * np.sqrt(share * (1 - share))
        )
        low = (share - np.hypot(share - sampling_low, allowance)).clip(0, sampling_low)
        high = (share + np.hypot(sampling_high - share, allowance)).clip(sampling_high, 1)
        return Estimate(share, low, high, sampling_low, sampling_high)


def _sampling_interval(share: Array, variance: Array, size: float) -> tuple[Array, Array]:
    """Wilson's interval, which keeps a width at 0 and at 1, widened by the variance that comes on
    top where labels are hard to tell apart."""
    plain = share * (1 - share) / size
    pad = _Z**2 / size
    shift = pad * (0.5 - share) / (1 + pad)
    margin = np.sqrt(_Z**2 * plain + pad**2 / 4) / (1 + pad)
    extra = _Z * np.sqrt((variance - plain).clip(0))
    low = share - np.hypot(margin - shift, extra)
    high = share + np.hypot(margin + shift, extra)
    return low.clip(0), high.clip(max=1)


def fit_mixture(
    evidence: Array,
    weights: Array,
    size: float,
    powers: tuple[float, float],
    country: Array | None = None,
) -> Mixture:
    """`evidence` holds [people, labels] likelihoods, and is used up. `weights` sum to 1.
    `country` is the mix to be expected where the people live."""
    evidence_power, share_power = powers
    evidence /= evidence.sum(axis=1, keepdims=True)
    ambiguity = _overlap(evidence, weights)
    evidence **= evidence_power
    share: Array = np.full(evidence.shape[1], 1 / evidence.shape[1], np.float32)
    own_say = 1.0 if country is None else size / (size + _COUNTRY_PEOPLE)
    for _ in range(_MAX_STEPS):
        mix = share if country is None else own_say * share + (1 - own_say) * country
        prior = mix**share_power + _LEAST_PRIOR
        totals = evidence @ prior
        previous = share
        share = prior * ((weights / totals) @ evidence)
        if np.abs(share - previous).max() < _TOLERANCE:
            break
    evidence *= prior
    evidence /= totals[:, None]
    pull = own_say * share_power * mix ** (share_power - 1) / prior
    return Mixture(evidence, weights, size, ambiguity, pull)
