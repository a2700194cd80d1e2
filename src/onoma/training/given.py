"""Trains the model of given names, and fits its say on held-out people."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from onoma.answers.given import GivenNames
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.models._settings import NgramSettings
from onoma.models.ngram import NGram
from onoma.names.batch import script_names
from onoma.names.vectorizer import Vectorizer
from onoma.parsing.people import People
from onoma.training.calibrate import threshold_on
from onoma.training.examples import Examples, HeldOut, Validation
from onoma.training.job import Job
from onoma.training.lexicon import count_names
from onoma.training.search import best_constants

_FEW_BEARERS = 10  # a label with so many given names is half known
_FEW_IN_A_SCRIPT = 30
_SAY, _BOUNDS = ("local", "floor", "weight"), np.array([(0.05, 0.95), (0.001, 0.3), (0.05, 1.5)])
_PULL = 5  # of their starting values, in held-out people


def train_given(
    rows: pd.DataFrame, labels: list[str], settings: NgramSettings, seed: int
) -> GivenNames | None:
    """`rows` are as the enriched surnames are. None where there are no given names."""
    rows = rows[rows["label"].isin(labels)]
    if rows["label"].nunique() < 2:
        return None
    examples = Examples.of(rows, labels)
    vectorizer = Vectorizer.fit(examples.batch, True, 1)
    job = Job(NGram, settings, examples, Validation.nothing(labels), vectorizer, seed)
    bearers = examples.counts.sum(axis=0)
    scripts = np.array(script_names(examples.batch.scripts))
    in_script = np.array(
        [examples.counts[scripts == own].sum(axis=0) for own in vectorizer.scripts]
    )
    by_script = (in_script / (in_script + _FEW_IN_A_SCRIPT)).astype(np.float32)
    by_script[(by_script > 0.5).sum(axis=1) == 1] = (
        1  # a script of one label, as kana is, does tell
    )
    return GivenNames(
        job.fit().model,  # type: ignore[arg-type]
        count_names(examples, max(settings.max_lexicon, 1)),
        vectorizer,
        (bearers / (bearers + _FEW_BEARERS)).astype(np.float32),
        by_script,
    )


def neighbours_in(mixes: Array, sizes: Array) -> Array:
    """[labels, labels]: for each label, the mean mix of the places where its people live."""
    homes = mixes.T * sizes  # [labels, places]
    neighbours: Array = (homes @ mixes / homes.sum(axis=1, keepdims=True)).astype(np.float32)
    return neighbours


def fit_say(
    given: GivenNames, chances: Callable[[GivenNames], Array], weights: Array
) -> GivenNames:
    def tried(logs: Array) -> GivenNames:
        return replace(given, **dict(zip(_SAY, np.exp(logs).round(3).tolist(), strict=True)))

    start = np.log([getattr(given, name) for name in _SAY])
    return tried(
        best_constants(
            lambda logs: chances(tried(logs)),
            weights,
            start,
            np.log(_BOUNDS),
            pull=_PULL,
            steps=np.full(3, -0.3),
            tolerance=0.02,
        )
    )


def weigh_given(given: GivenNames, scorer: Scorer, people: pd.DataFrame) -> GivenNames:
    """`scorer` is the calibrated model of surnames; `people` are held-out rows with given names."""
    held = HeldOut.of(people[people["given"] != ""], scorer.labels, by_bearers=True)
    if not len(held.targets):
        return given
    calibration, prior = scorer.calibration, scorer.prior
    surnames = scorer.read(People(held.forms)).evidence
    fits = given.fits(held.given)

    def probabilities(model: GivenNames) -> Array:
        return calibration.probabilities(model.combined(surnames, model.factors(fits)), prior)

    def chances(model: GivenNames) -> Array:
        return held.of_targets(calibration.of_labels(probabilities(model), prior))

    fitted = fit_say(given, chances, held.weights_under(prior))
    return replace(
        fitted, threshold=threshold_on(held, probabilities(fitted), prior, calibration.precision)
    )
