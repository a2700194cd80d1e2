"""Trains the model of given names, and fits its say on held-out people."""

from dataclasses import replace

import numpy as np
import pandas as pd

from onoma.answers.given import GivenNames, combined
from onoma.answers.scorer import Scorer
from onoma.models._settings import NgramSettings
from onoma.models.ngram import NGram
from onoma.names.vectorizer import Vectorizer
from onoma.parsing.people import People
from onoma.training.calibrate import fit_threshold
from onoma.training.examples import Examples, HeldOut, Validation
from onoma.training.job import Job
from onoma.training.lexicon import count_names
from onoma.training.search import best_constants

_FEW_BEARERS = 10  # a label with so many given names is half known
# Of `weight` and `floor`. Wrong labels push the floor up, until Robert E. Lee stays Korean.
_BOUNDS = ((0.0, 1.2), (0.002, 0.015))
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
    return GivenNames(
        job.fit().model,  # type: ignore[arg-type]
        count_names(examples, max(settings.max_lexicon, 1)),
        vectorizer,
        (bearers / (bearers + _FEW_BEARERS)).astype(np.float32),
    )


def weigh_given(given: GivenNames, scorer: Scorer, people: pd.DataFrame) -> GivenNames:
    """`scorer` is the calibrated model of surnames; `people` are held-out rows with given names."""
    held = HeldOut.of(people[people["given"] != ""], scorer.labels, by_bearers=True)
    if not len(held.targets):
        return given
    surnames = scorer.read(People(held.forms)).evidence
    fits = given.fits(held.given)
    weights = held.weights_under(scorer.prior)
    start = np.array([given.weight, given.floor])

    def tried(values: np.ndarray) -> GivenNames:
        weight, floor = values.round(3).tolist()
        return replace(given, weight=weight, floor=floor)

    def probabilities(model: GivenNames) -> np.ndarray:
        evidence = combined(surnames, model.factors(*fits))
        return scorer.calibration.probabilities(evidence, scorer.prior)

    def chances(values: np.ndarray) -> np.ndarray:
        return held.of_targets(probabilities(tried(values)))

    fitted = tried(
        best_constants(
            chances,
            weights,
            start,
            np.array(_BOUNDS),
            pull=_PULL,
            steps=-0.3 * start,
            tolerance=0.005,
        )
    )
    precision = scorer.calibration.precision
    return replace(
        fitted, threshold=fit_threshold(probabilities(fitted), held, scorer.prior, precision)
    )
