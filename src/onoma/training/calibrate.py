"""Fits a trained model's probabilities and its `uncertain` threshold on held-out rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from onoma.answers.calibration import Calibration
from onoma.arrays import Array
from onoma.models import Model
from onoma.names.lexicon import Lexicon
from onoma.training.examples import HeldOut, Validation
from onoma.training.lexicon import weigh_lexicon
from onoma.training.mixing import fit_mixing

_MIN_THRESHOLD = 0.5  # an answer that is more likely wrong than right is never `ok`


def default_prior(sizes: Mapping[str, float], balance: float) -> Array:
    """The labels' sizes, with `balance` of their differences taken out."""
    prior: Array = np.array([*sizes.values()]) ** (1 - balance)
    return (prior / prior.sum()).astype(np.float32)  # type: ignore[no-any-return]


def fit_threshold(probabilities: Array, right: Array, weights: Array, precision: float) -> float:
    """The lowest best probability above which answers are right at least `precision` of the time."""
    order = np.argsort(-probabilities.max(axis=1), kind="stable")
    weights, right = weights[order], right[order]
    reached = np.flatnonzero(np.cumsum(weights * right) >= precision * np.cumsum(weights))
    lowest = probabilities[order[reached[-1]]].max() if len(reached) else precision
    if len(order) - 1 in reached:  # even the least sure will do, however sure it happens to be
        lowest = min(lowest, precision)
    return round(max(float(lowest), _MIN_THRESHOLD), 4)


def threshold_on(held: HeldOut, probabilities: Array, mix: Array, precision: float) -> float:
    right = probabilities.argmax(axis=1) == held.targets
    return fit_threshold(probabilities, right, held.weights_under(mix), precision)


def fit_calibration(
    model: Model, lexicon: Lexicon | None, validation: Validation, prior: Array, precision: float
) -> tuple[Calibration, Lexicon | None]:
    spellings, people = validation
    scores, people_scores = model.scores(spellings.batch), model.scores(people.batch)
    (scale,), doubt = fit_mixing([scores], spellings, [1], prior)
    calibration = Calibration(scale, doubt, _MIN_THRESHOLD, precision, floored=False)

    def threshold(evidence: Array, held: HeldOut) -> float:
        return threshold_on(held, calibration.probabilities(evidence, prior), prior, precision)

    for_new = threshold(calibration.evidence(scores.copy()), spellings)
    if lexicon is None:
        # The stricter of the two, so that the precision holds for new spellings and for people alike.
        for_people = threshold(calibration.evidence(people_scores), people)
        return replace(calibration, threshold=max(for_new, for_people)), None

    lexicon = weigh_lexicon(lexicon, people_scores, people, calibration, prior)
    entries = lexicon.entries(people.batch)
    for_people = threshold(calibration.evidence(people_scores.copy(), lexicon, entries), people)
    return replace(calibration, threshold=for_new, known_threshold=for_people), lexicon
