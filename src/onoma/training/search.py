"""Fits a few constants on held-out rows."""

from collections.abc import Callable

import numpy as np
import scipy

from onoma.arrays import Array


def best_constants(
    chances: Callable[[Array], Array],
    weights: Array,
    start: Array,
    bounds: Array,
    *,
    pull: float,
    steps: Array,
    tolerance: float,
) -> Array:
    """Those under which the rows' right answers are likeliest. `start` counts as `pull` more rows,
    so it decides where the rows are few. `steps` are the search's first."""

    def loss(values: Array) -> float:
        drift = values - start
        return float(
            pull * (weights @ weights) * (drift @ drift) - weights @ np.log(chances(values))
        )

    simplex = start + np.eye(len(start) + 1, len(start)) * steps
    options = {"xatol": tolerance, "fatol": 1e-4, "initial_simplex": simplex}
    found: Array = scipy.optimize.minimize(
        loss, start, (), "Nelder-Mead", bounds=bounds, options=options
    ).x
    return found
