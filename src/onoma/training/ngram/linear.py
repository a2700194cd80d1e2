"""Softmax regression on sparse rows with soft targets, by row-wise Adagrad."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse, special

from onoma.arrays import Array

_STEPS_PER_EPOCH, _MIN_BATCH, _MAX_BATCH = 100, 8, 2048
_CLASS_WEIGHTS = 0.25  # the power of 1 / label frequency by which rows are weighted
_DAMPING = 1.0  # Adagrad's starting sum, which keeps rare features from leaping at one example


def _narrowed(rows: sparse.csr_array, scratch: Array) -> tuple[Array, sparse.csr_array]:
    """The columns that these rows use, and the rows over those columns alone."""
    used = np.zeros(rows.shape[1], bool)
    used[rows.indices] = True
    columns = np.flatnonzero(used)
    scratch[columns] = np.arange(len(columns))
    parts = (rows.data, scratch[rows.indices], rows.indptr)
    return columns, sparse.csr_array(parts, (rows.shape[0], len(columns)))


def fit_linear(
    inputs: sparse.csr_array,
    targets: sparse.csr_array,
    *,
    epochs: int,
    learning_rate: float,
    dropout: float,
    seed: int,
) -> Iterator[Array]:
    """After each epoch: the weights [features, labels].

    The weights' scores take all labels as equally likely beforehand. Part of the label mix is
    taken out by weighting rows, and the rest is added to the scores in training only.
    """
    random = np.random.default_rng(seed)
    totals = np.maximum(targets.sum(axis=0), 1e-3)
    targets = sparse.csr_array(targets.multiply(totals**-_CLASS_WEIGHTS), dtype=np.float32)
    targets /= targets.sum() / targets.shape[0]
    offset = ((1 - _CLASS_WEIGHTS) * np.log(totals)).astype(np.float32)

    size = int(np.clip(inputs.shape[0] // _STEPS_PER_EPOCH, _MIN_BATCH, _MAX_BATCH))
    order, scratch = random.permutation(inputs.shape[0]), np.zeros(inputs.shape[1], np.int32)
    picks = [order[start : start + size] for start in range(0, len(order), size)]
    batches = [(*_narrowed(inputs[rows], scratch), targets[rows]) for rows in picks]

    weights = np.zeros((inputs.shape[1], len(totals)), np.float32)
    squares = np.full(inputs.shape[1], _DAMPING, np.float32)
    rates = iter(np.linspace(learning_rate, 0, epochs * len(batches), False).tolist())
    for _ in range(epochs):
        for pick in random.permutation(len(batches)):
            columns, rows, wanted = batches[pick]
            kept = random.random(rows.nnz, np.float32) >= dropout
            rows = sparse.csr_array(
                (rows.data * kept / np.float32(1 - dropout), rows.indices, rows.indptr), rows.shape
            )
            active, wanted = weights.take(columns, 0), wanted.toarray()
            predicted = special.softmax(rows @ active + offset, axis=1)
            gradient = rows.T @ (predicted * wanted.sum(axis=1, keepdims=True) - wanted)
            squares[columns] += np.einsum("ij,ij->i", gradient, gradient) / len(totals)
            gradient *= (next(rates) / np.sqrt(squares[columns]))[:, None]
            active -= gradient
            weights[columns] = active
        yield weights
