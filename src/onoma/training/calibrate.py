"""Fits a trained model's probabilities and its `uncertain` threshold on held-out rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from onoma.answers.calibration import Calibration
from onoma.models import Model
from onoma.names.batch import Array
from onoma.training.examples import HeldOut, Validation
from onoma.training.mixing import fit_mixing

_MIN_THRESHOLD = 0.5  # an answer that is more likely wrong than right is never `ok`


def assumed_mix(train: pd.DataFrame, labels: list[str], balance: float) -> Array:
    """The training rows' label mix, with `balance` of it taken out."""
    mix: Array = train["label"].value_counts().reindex(labels).fillna(1).to_numpy(float) ** (
        1 - balance
    )
    mix /= mix.sum()
    return mix.astype(np.float32)


def _threshold(probabilities: Array, held: HeldOut, mix: Array, precision: float) -> float:
    """The lowest best probability above which answers are right at least `precision` of the time."""
    order = np.argsort(-probabilities.max(axis=1), kind="stable")
    weights = held.weights_under(mix)[order]
    right = (probabilities.argmax(axis=1) == held.targets)[order]
    reached = np.flatnonzero(np.cumsum(weights * right) >= precision * np.cumsum(weights))
    lowest = probabilities[order[reached[-1]]].max() if len(reached) else precision
    return round(max(float(lowest), _MIN_THRESHOLD), 4)


def fit_calibration(
    model: Model, validation: Validation, mix: Array, precision: float
) -> Calibration:
    scores = [model.scores(held.batch) for held in validation]
    (scale,), doubt = fit_mixing(scores[:1], validation.spellings, [1], mix)
    calibration = Calibration(scale, doubt, _MIN_THRESHOLD, precision)
    # The stricter of the two, so that the precision holds for new spellings and for people alike.
    thresholds = [
        _threshold(calibration.probabilities(calibration.evidence(s), mix), held, mix, precision)
        for s, held in zip(scores, validation, strict=True)
    ]
    return replace(calibration, threshold=max(thresholds))
