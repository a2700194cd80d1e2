"""Fits a trained model's probabilities and its `uncertain` threshold on held-out rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import optimize, special

from onoma.batch import Array
from onoma.calibration import Calibration
from onoma.models import Model
from onoma.training.examples import HeldOut, Validation
from onoma.training.linear import X

# The pull towards no correction, in held-out rows. It decides only where those are few.
_SCALE_PRIOR, _BIAS_PRIOR, _DOUBT_PRIOR = 3.0, X("BP", 10.0), 20.0
_MIN_DOUBT, _MAX_DOUBT = 0.002, X("MD", 0.3)
_MIN_THRESHOLD = 0.5  # an answer that is more likely wrong than right is never `ok`


def assumed_mix(train: pd.DataFrame, labels: list[str], balance: float) -> Array:
    """The training rows' label mix, with `balance` of it taken out."""
    mix: Array = train["label"].value_counts().reindex(labels).fillna(1).to_numpy() ** (1 - balance)
    return mix / mix.sum()


def _fit_constants(scores: Array, held: HeldOut, mix: Array) -> tuple[float, Array, float]:
    """The scale, bias and doubt with the lowest log loss, where labels occur in this mix."""
    weights, rows = held.weights_under(mix), np.arange(len(scores))
    pull = float(weights @ weights) or 1

    def loss_and_gradient(values: Array) -> tuple[float, Array]:
        scale, doubt, bias = values[0], values[1], values[2:]
        soft = special.softmax(scale * scores + bias + np.log(mix), axis=1)
        own, floor = soft[rows, held.targets], mix[held.targets]
        chance = (1 - doubt) * own + doubt * floor
        blame = weights * (1 - doubt) * own / chance
        slopes = soft * blame[:, None]
        slopes[rows, held.targets] -= blame
        drift = values - start
        gradient = np.r_[np.vdot(slopes, scores), weights @ ((own - floor) / chance), slopes.sum(axis=0)]
        return -weights @ np.log(chance) + priors @ drift**2, gradient + 2 * priors * drift

    start = np.r_[1, 0.02, np.zeros(len(mix))]
    priors = pull * np.r_[_SCALE_PRIOR, _DOUBT_PRIOR, np.full(len(mix), _BIAS_PRIOR)]
    bounds = [(0.05, 20), (_MIN_DOUBT, _MAX_DOUBT), *[(-5, 5)] * len(mix)]
    best = optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x.round(4)
    return float(best[0]), best[2:], float(best[1])


def _threshold(probabilities: Array, held: HeldOut, mix: Array, precision: float) -> float:
    """The lowest best probability above which answers are right at least `precision` of the time."""
    order = np.argsort(-probabilities.max(axis=1), kind="stable")
    weights = held.weights_under(mix)[order]
    right = (probabilities.argmax(axis=1) == held.targets)[order]
    reached = np.flatnonzero(np.cumsum(weights * right) >= precision * np.cumsum(weights))
    lowest = probabilities[order[reached[-1]]].max() if len(reached) else precision
    return round(max(float(lowest), _MIN_THRESHOLD), 4)


def fit_calibration(model: Model, validation: Validation, mix: Array, precision: float) -> Calibration:
    scores = [model.scores(held.batch) for held in validation]
    scale, bias, doubt = _fit_constants(scores[0].astype(np.float64), validation.spellings, mix)
    calibration = Calibration(scale, bias.tolist(), doubt, mix.tolist(), _MIN_THRESHOLD, precision)
    # The stricter of the two, so that the precision holds for new spellings and for people alike.
    thresholds = [_threshold(calibration.apply(s), held, mix, precision) for s, held in zip(scores, validation, strict=True)]
    return replace(calibration, threshold=max(thresholds))
