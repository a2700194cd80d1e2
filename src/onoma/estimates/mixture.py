"""A list's mix of labels by EM. Shares and rates are both read off it."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.estimates.sample import Sample
from onoma.estimates.tally import Scorer, Tally

# Plain EM has both powers at 1. It leaks share to labels that the list lacks, since real lists are
# cleaner than the labels that the model was calibrated on. A share power above the evidence's
# starts to erase real minorities.
POWERS = (1.3, 1.3)  # of the evidence, and of the shares
FLOORED_POWERS = (1.5, 1.4)  # for the blunter evidence of model formats 1 and 2
# A country counts as this many more people in the list: a gain at 20 names, and nothing at 2,000.
# More would gain more where the list is typical of its country, and lose as much where it is not.
_COUNTRY_PEOPLE = 20
_MAX_STEPS, _TOLERANCE = 500, 2e-6  # far below the four decimals that are printed
_LEAST_PRIOR = 1e-9  # so that a label whose share has died out can come back


def overlap(probabilities: Array, weights: Array) -> Array:
    """[labels, labels]: the chance of each pair, were a person's label drawn twice."""
    pairs: Array = (probabilities.T * weights.astype(np.float32)) @ probabilities
    return pairs.astype(np.float64)


class Mixture(NamedTuple):
    sample: Sample
    memberships: Array  # [units, labels]: each one's probabilities, given the list
    share: Array
    ambiguity: Array  # `overlap` of the names alone
    pull: Array  # how fast the log of each label's prior rises with its share


def _fitted(
    sample: Sample, evidence: Array, powers: tuple[float, float], country: Array | None = None
) -> Mixture:
    """`evidence` holds [people, labels] likelihoods, and is used up.
    `country` is the mix to be expected where the people live."""
    evidence_power, share_power = powers
    weights, size = sample.weights.astype(np.float32), sample.size
    evidence /= evidence.sum(axis=1, keepdims=True)
    ambiguity = overlap(evidence, weights)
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
    share = (weights @ evidence).astype(np.float64)
    return Mixture(sample, evidence, share / share.sum(), ambiguity, pull)


def _mixture(scorer: Scorer, sample: Sample) -> Mixture:
    """The mean prior of the rows' countries is a weak prior for the list. A row's own country is
    evidence, as far as it differs from that mean."""
    people, weights = sample.people, sample.weights.astype(np.float32)
    evidence = scorer.likelihoods(people)
    powers = FLOORED_POWERS if scorer.calibration.floored else POWERS
    if people.countries is None or people.countries.max() < 0:
        return _fitted(sample, evidence, powers)
    country = np.zeros(len(scorer.labels), np.float32)
    for part, batch in people.batches():
        priors = scorer.priors(batch)
        evidence[part] *= priors
        country += weights[part] @ priors
    evidence /= country
    return _fitted(sample, evidence, powers, country)


def mixtures(tally: Tally) -> Iterator[tuple[Hashable, Mixture]]:
    """One group at a time, since each holds a row of probabilities for each of its units."""
    found = False
    for group, sample in tally.samples():
        found = True
        yield group, _mixture(tally.scorer, sample)
    if not found:
        lacks = {
            ", and an outcome": tally.without_outcome,
            ", and a weight above 0": tally.weightless,
        }
        raise OnomaError(
            "no row has a name that the model can read"
            + "".join(need for need, rows in lacks.items() if rows)
        )
