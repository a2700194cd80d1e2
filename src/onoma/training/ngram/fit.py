"""Fits the parts of the `ngram` family, and folds them into its one table."""

import numpy as np
import pandas as pd
from scipy import sparse

from onoma.arrays import Array
from onoma.models import Model
from onoma.models._settings import NgramSettings
from onoma.models.ngram import MAX_ENTRY, NGram
from onoma.names.batch import MARKED_LATIN, SYMBOLS
from onoma.names.keyindex import KeyIndex
from onoma.names.keys import ORDER, script_keys
from onoma.training.examples import Examples, HeldOut
from onoma.training.history import Trained, epoch_figures, epoch_progress
from onoma.training.job import Job
from onoma.training.mixing import fit_mixing
from onoma.training.ngram.features import Features
from onoma.training.ngram.kneser_ney import kneser_ney_weights
from onoma.training.ngram.linear import fit_linear

# Where held-out rows are few, the mixing weights stay near these.
_START = {"linear": 0.55, "kneser_ney": 0.25, "script": 1.0}
_STEP = 0.1  # the log-odds of one unit in the table, whose rows can then span 15.8
_LARGE_DATA = (
    150_000  # names, for which `epochs` holds. Fewer get up to twice as many, and more get fewer
)
_SCRIPT_SHARE, _SCRIPT_FLOOR = 0.05, 0.01


def _script_weights(features: Features, examples: Examples) -> sparse.csr_array:
    """A penalty for the labels that hardly write a script: strong evidence, but no ban."""
    scripts = examples.batch.scripts
    weights = sparse.lil_array((len(features.keys), len(examples.labels)), dtype=np.float32)
    others = np.unique(scripts[scripts > MARKED_LATIN])
    for script, column in zip(
        others,
        pd.Index(features.keys).get_indexer(pd.Index(script_keys(others))),
        strict=True,
    ):
        share = examples.weights[scripts == script].sum(axis=0) / examples.weights.sum(axis=0).clip(
            1e-9
        )
        if column >= 0:
            weights[column] = np.log(np.clip(share / share.max() / _SCRIPT_SHARE, _SCRIPT_FLOOR, 1))
    return weights.tocsr()


def _quantised(rows: Array) -> Array:
    """Rows as int8. A row may shift freely, so what is clipped is the bottom of a very wide one."""
    rows = rows / np.float32(_STEP)
    high, low = rows.max(axis=1, keepdims=True), rows.min(axis=1, keepdims=True)
    rows -= np.maximum((high + low) / 2, high - MAX_ENTRY).round()
    quantised: Array = rows.round().clip(-MAX_ENTRY, MAX_ENTRY).astype(np.int8)
    return quantised


def _compile(features: Features, weights: Array, mixing: dict[str, float]) -> NGram:
    for order in range(2, ORDER + 1):  # each n-gram's row takes in that of its longest ending
        own = np.flatnonzero(features.orders == order)
        endings = features.gram_columns(features.grams[own] % SYMBOLS ** (order - 1), order - 1)
        weights[own] += weights[endings]
    zeros = np.zeros((1, weights.shape[1]), np.int8)
    grams = len(features.grams)
    index = KeyIndex.build(features.keys[grams:], 1 + np.arange(grams, len(weights)))
    arrays = {
        "table": np.vstack([zeros, _quantised(weights), zeros]),
        "grams": features.grams.astype(np.int32),
        "orders": features.orders.astype(np.uint8),
        "pilots": index.pilots,
        "slots": index.slots,
    }
    return NGram({"step": _STEP, "mixing": mixing}, arrays)


def fit(job: Job, mixing: dict[str, float] | None = None) -> Trained:
    """`mixing` comes from an earlier fit, for a refit on rows that include the held-out ones."""
    settings: NgramSettings = job.settings
    examples = job.examples
    validation = job.validation
    features, inputs = Features.fit(
        examples.batch, examples.weights.sum(axis=1), settings.max_features
    )
    grams = len(features.grams)
    # The language models count spellings, not bearers.
    counts = (inputs[:, :grams].T @ examples.weights.minimum(1)).toarray()
    kneser_ney = kneser_ney_weights(features, counts, settings.discount)
    script = _script_weights(features, examples)

    def spelling_parts(rows: sparse.csr_array) -> list[Array]:
        return [rows @ linear, rows[:, :grams] @ kneser_ney, (rows @ script).toarray()]

    def curve_point(held: HeldOut, rows: sparse.csr_array) -> tuple[float, float]:
        scores = np.tensordot([*_START.values()], spelling_parts(rows), 1)
        return held.loss_and_accuracy(scores, job.curve_mix)

    seen = features.transform(examples.sample.batch)
    unseen = features.transform(validation.spellings.batch)
    factor = np.clip(np.sqrt(_LARGE_DATA / len(examples.forms)), 0.6, 2)
    epochs = round(settings.epochs * factor)
    history: list[dict[str, float]] = []
    with epoch_progress(job.family.family, epochs, job.verbose) as show:
        for linear in fit_linear(  # noqa: B007 (`spelling_parts` reads it)
            inputs,
            examples.weights,
            epochs=epochs,
            learning_rate=settings.learning_rate,
            dropout=settings.dropout,
            seed=job.seed,
        ):
            train = curve_point(examples.sample, seen)
            val = curve_point(validation.spellings, unseen)
            history.append(epoch_figures(len(history) + 1, train, val))
            show(history[-1])

    if mixing is None:
        fitted = fit_mixing(
            spelling_parts(unseen), validation.spellings, [*_START.values()]
        ).weights
        mixing = dict(zip(_START, fitted, strict=True))

    weights = linear * np.float32(mixing["linear"]) + script * np.float32(mixing["script"])
    weights[:grams] += kneser_ney * np.float32(mixing["kneser_ney"])
    return Trained(_compile(features, weights, mixing), history)


def refit(model: NGram, job: Job) -> Model:
    return fit(job, model.config["mixing"]).model
