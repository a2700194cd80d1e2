"""Trains `transfer`: an `ngram`, a regression on the shipped model's evidence, and their mix."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
import scipy
from scipy import special

from onoma.answers.folder import read_scorer
from onoma.arrays import Array
from onoma.models.ngram import NGram
from onoma.models.transfer import Base, Transfer, features, parts
from onoma.names.batch import script_code
from onoma.names.keys import MarkedKeys, name_keys
from onoma.names.lexicon import Lexicon
from onoma.names.text import LATIN
from onoma.shipped import SHIPPED_MODEL
from onoma.training.examples import Examples, HeldOut
from onoma.training.history import Trained, epoch_figures
from onoma.training.job import Job
from onoma.training.mixing import fit_mixing
from onoma.training.ngram import fit as ngram

_START = [0.5, 0.8] * 2  # where held-out rows are few, the weights of `parts` stay near these
_ENOUGH_HELD_OUT = 2000  # validation rows; with fewer, the mix is cross-validated
_ROUNDS = 5
_WRITERS_LEAD = 2.0  # an origin writes a script if it is within these log-odds of the likeliest
_WRITERS_SHARE = 1 / 3  # of a label's evidence


def _rows(examples: Examples) -> HeldOut:
    """The training rows with their labels balanced, and a sample of the very large labels."""
    return HeldOut.of(examples.rows(slice(None)), examples.labels, by_bearers=True)


def _fit_regression(base: Base, rows: HeldOut, mix: Array, penalty: float) -> Array:
    """A logistic regression. The label mix is added only while it learns, so its scores hold none."""
    inputs = features(*base.origins(rows.batch))
    weights = (len(inputs) * rows.weights_under(mix)).astype(np.float32)
    log_mix = np.log(mix, dtype=np.float32)
    right = (np.arange(len(inputs)), rows.targets)

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        scores = inputs @ flat.reshape(-1, len(mix)).astype(np.float32)
        logs = special.log_softmax(scores + log_mix, axis=1)
        errors = np.exp(logs)
        errors[right] -= 1
        gradient = (inputs.T @ (errors * weights[:, None])).ravel()
        return penalty / 2 * flat @ flat - weights @ logs[right], gradient + penalty * flat

    start = np.zeros(inputs.shape[1] * len(mix))
    fit = scipy.optimize.minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, tol=1e-5)
    regression: Array = fit.x.reshape(-1, len(mix)).astype(np.float32)
    return regression


def _fit_halves(
    job: Job, base: Base, mixing: dict[str, float] | None = None
) -> tuple[NGram, Array, list[dict[str, float]]]:
    """The `ngram`, the regression, and the history of the first."""
    own, history = ngram.fit(job, mixing)
    penalty = job.settings.penalty
    regression = _fit_regression(base, _rows(job.examples), job.curve_mix, penalty)
    return cast(NGram, own), regression, history


def _deal_rounds(examples: Examples, seed: int) -> Array:
    """The round in which each form is held out, together with the other spellings of its fold.
    One name of each label never is, so that every round learns every label."""
    folds, distinct = pd.factorize(name_keys(examples.batch)[0])
    rounds = np.random.default_rng(seed).permutation(len(distinct)) % _ROUNDS
    rounds[folds[examples.weights.argmax(axis=0)]] = -1
    return rounds[folds]


def _cross_validated(job: Job, base: Base, mixing: dict[str, float]) -> tuple[list[Array], HeldOut]:
    """Training rows, and their `parts` from models that did not see them."""
    examples = job.examples
    form_rounds = _deal_rounds(examples, job.seed)
    rows = _rows(examples)
    rounds = form_rounds[pd.Index(examples.forms).get_indexer(pd.Index(rows.forms))]
    found = np.zeros((len(_START), len(rounds), len(examples.labels)), np.float32)
    for number in np.unique(rounds[rounds >= 0]):
        kept = np.flatnonzero(form_rounds != number)
        forms = [examples.forms[n] for n in kept]
        rest = Examples(forms, examples.labels, examples.counts[kept], examples.weights[kept])
        own, regression, _ = _fit_halves(replace(job, examples=rest, verbose=False), base, mixing)
        found[:, rounds == number] = parts(
            base, own, regression, rows.where(rounds == number).batch
        )
    return list(found[:, rounds >= 0]), rows.where(rounds >= 0)


def _scripts_to_read(base: Base, scripts: list[str], examples: Examples) -> list[str]:
    """Of the shipped model's scripts, those in which some label's origins are written: a list with
    Ivanov under one label can place Иванов. For any other, no label is likely to be right."""
    rows = _rows(examples)
    by_label = np.zeros((len(examples.labels), base.spelling.table.shape[1]))
    np.add.at(by_label, rows.targets, base.origins(rows.batch)[0] * rows.weights[:, None])
    by_label /= by_label.sum(axis=1, keepdims=True)

    codes = np.array([script_code(script) for script in scripts], np.int64)
    found = base.spelling.marked_rows(np.zeros((1, len(codes)), np.uint32), codes)
    script_rows = MarkedKeys.within(found, 1).script[0]
    odds = base.spelling.table.take(script_rows, 0, mode="clip") * base.spelling.config["step"]
    writers = odds > odds.max(axis=1, keepdims=True) - _WRITERS_LEAD
    shares = (writers @ by_label.T).max(axis=1)
    return [
        script
        for script, share in zip(scripts, shares, strict=True)
        if share >= _WRITERS_SHARE or script == LATIN
    ]


def fit(job: Job) -> Trained:
    shipped = read_scorer(SHIPPED_MODEL)
    base = Base(
        cast(NGram, shipped.model),
        cast(Lexicon, shipped.lexicon),
        shipped.calibration.scale,
        shipped.labels,
    )
    own, regression, history = _fit_halves(job, base)

    held = job.validation.spellings
    if len(held.targets) >= _ENOUGH_HELD_OUT:
        held_parts = parts(base, own, regression, held.batch)
    else:
        held_parts, held = _cross_validated(job, base, own.config["mixing"])
    weights = fit_mixing(held_parts, held, _START, job.curve_mix).weights

    # A script that the rows lack is read through origins alone, so those must decide the label.
    led_by_origin = sum(weights[1::2]) > sum(weights[::2])
    scripts = (
        _scripts_to_read(base, shipped.vectorizer.scripts, job.examples) if led_by_origin else []
    )
    model = Transfer(base, own, regression, weights, scripts)
    last = [  # one more point of the curves, for the sum of the two
        rows.loss_and_accuracy(model.scores(rows.batch), job.curve_mix)
        for rows in (job.examples.sample, job.validation.spellings)
    ]
    return Trained(model, [*history, epoch_figures(len(history) + 1, *last)])


def refit(model: Transfer, job: Job) -> Transfer:
    own, regression, _ = _fit_halves(job, model.base, model.own.config["mixing"])
    return Transfer(model.base, own, regression, model.config["weights"], model.extra_scripts)
