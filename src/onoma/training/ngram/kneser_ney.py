"""One interpolated Kneser-Ney language model a label, as a weight for each n-gram.

Where an n-gram is seen, it lifts the back-off estimate by some factor; where it serves as a
context, it costs its back-off weight. A name's log-probability is the sum of the logs of both over
its n-grams, which is the form of a linear model.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from onoma.arrays import Array
from onoma.names.batch import SYMBOLS
from onoma.names.keys import ORDER
from onoma.training.ngram.features import Features

_CAUTION = 1.0  # unseen names added to every context, so that one sighting is not a rule


def _sum_rows(values: Array, into: Array, size: int) -> Array:
    known = np.flatnonzero(into >= 0)
    ones = np.ones(len(known), np.float32)
    sums: Array = sparse.csr_array((ones, (into[known], known)), (size, len(values))) @ values
    return sums


def _one_direction(features: Features, counts: Array, discount: float, forwards: bool) -> Array:
    size = len(features.grams)
    spans = [slice(*np.searchsorted(features.orders, [n, n + 1])) for n in range(1, ORDER + 1)]
    context, shorter, at_start = np.zeros((3, size), np.int64)
    for order, span in enumerate(spans[1:], 2):
        grams, top = features.grams[span], SYMBOLS ** (order - 1)
        head, tail = (
            features.gram_columns(part, order - 1) for part in (grams // SYMBOLS, grams % top)
        )
        context[span], shorter[span] = (head, tail) if forwards else (tail, head)
        at_start[span] = grams < top if forwards else grams % SYMBOLS == 0

    # Below the top order, an n-gram counts once for each way in which it can be extended.
    longer = slice(spans[0].stop, size)
    extensions = _sum_rows(np.minimum(counts[longer], 1), shorter[longer], spans[-1].start)
    counts = counts.copy()
    lower = np.flatnonzero(at_start[: spans[-1].start] == 0)
    counts[lower] = extensions[lower]

    weights, chance = np.zeros_like(counts), np.zeros_like(counts)
    singles = counts[spans[0]] + 0.5
    chance[spans[0]] = singles / singles.sum(axis=0)
    weights[spans[0]] = np.log(chance[spans[0]])
    for below, span in pairwise(spans):
        seen, contexts = counts[span], context[span]
        given_up = discount * np.minimum(seen, 1)
        totals = _sum_rows(seen, contexts, below.stop) + _CAUTION
        spare = _sum_rows(given_up, contexts, below.stop) + _CAUTION
        backed_off = spare[contexts] * chance[shorter[span]] + 1e-30
        lifted = seen - given_up + backed_off
        chance[span] = lifted / totals[contexts]
        weights[span] += np.log(lifted / backed_off)
        weights[below] += np.log(spare[below] / totals[below])
    return weights


def kneser_ney_weights(features: Features, counts: Array, discount: float) -> Array:
    """[n-grams, labels] counts -> weights: the mean of reading forwards and backwards."""
    both = [_one_direction(features, counts, discount, forwards) for forwards in (True, False)]
    weights: Array = (both[0] + both[1]) / 2
    return weights
