"""Fits the weights with which several sets of log-odds are added, on held-out rows."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from onoma.batch import Array
from onoma.training.examples import HeldOut

# The pull of the starting weights, in held-out rows: it decides only where those are few.
_PRIOR_ROWS = 5
_MIN_WEIGHT, _MAX_WEIGHT = 0.02, 8.0


def fit_mixing(parts: Sequence[Array], held: HeldOut, start: Sequence[float], fixed: Array | float = 0) -> list[float]:
    """The weights of `parts`, each [rows, labels], that give the lowest log loss beside `fixed`."""
    if not len(held.targets):
        return list(start)
    stacked = np.stack(parts).astype(np.float64)
    right = stacked[:, np.arange(len(held.targets)), held.targets] @ held.weights
    pull = _PRIOR_ROWS * float(held.weights @ held.weights)

    def loss_and_gradient(mix: Array) -> tuple[float, Array]:
        scores = np.tensordot(mix, stacked, 1) + fixed
        norms = special.logsumexp(scores, axis=1)
        expected = np.exp(scores - norms[:, None]) * held.weights[:, None]
        drift = mix - start
        loss = norms @ held.weights - right @ mix + pull * drift @ drift
        return loss, np.tensordot(stacked, expected, 2) - right + 2 * pull * drift

    bounds = [(_MIN_WEIGHT, _MAX_WEIGHT)] * len(start)
    fit = optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6)
    return [round(float(weight), 4) for weight in fit.x]
