"""Fits the weights with which several sets of log-odds are added, on held-out rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads `optimize` only when it is used
from scipy import special

from onoma.arrays import Array
from onoma.training.examples import HeldOut

# The pull of the starting values, in held-out rows: it decides only where those are few.
_WEIGHT_PULL, _DOUBT_PULL = 4.0, 20.0
_WEIGHT_BOUNDS, _DOUBT_BOUNDS, _START_DOUBT = (0.02, 10.0), (0.002, 0.3), 0.02


class Mixing(NamedTuple):
    weights: list[float]
    doubt: float  # see `Calibration`; without it, wrong labels would flatten every answer


def fit_mixing(
    parts: Sequence[Array], held: HeldOut, start: Sequence[float], mix: Array | None = None
) -> Mixing:
    """The weights of `parts`, each [rows, labels], that give the lowest log loss where labels occur
    in this mix, or else equally often."""
    if not len(held.targets):
        return Mixing(list(start), _START_DOUBT)
    stacked, rows = np.stack(parts).astype(np.float64), np.arange(len(held.targets))
    prior = np.full(stacked.shape[2], 1 / stacked.shape[2]) if mix is None else mix
    weights, floor, first = (
        held.weights_under(prior),
        prior[held.targets],
        np.r_[start, _START_DOUBT],
    )
    pulls = weights @ weights * np.r_[[_WEIGHT_PULL] * len(start), _DOUBT_PULL]

    def loss_and_gradient(values: Array) -> tuple[float, Array]:
        doubt, drift = values[-1], values - first
        soft = special.softmax(np.tensordot(values[:-1], stacked, 1) + np.log(prior), axis=1)
        own = soft[rows, held.targets]
        chance = (1 - doubt) * own + doubt * floor
        blame = weights * (1 - doubt) * own / chance
        soft *= blame[:, None]
        soft[rows, held.targets] -= blame
        gradient = np.r_[np.tensordot(stacked, soft, 2), weights @ ((own - floor) / chance)]
        return pulls @ drift**2 - weights @ np.log(chance), gradient + 2 * pulls * drift

    bounds = [*[_WEIGHT_BOUNDS] * len(start), _DOUBT_BOUNDS]
    fit = scipy.optimize.minimize(loss_and_gradient, first, jac=True, bounds=bounds, tol=1e-6)
    *fitted, doubt = fit.x.round(4).tolist()
    return Mixing(fitted, doubt)
