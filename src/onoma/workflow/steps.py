"""The pipeline's steps, one function each. The stages call them one by one, with files between;
the estimator calls `fit_all`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from onoma.answers.classifier import Classifier
from onoma.answers.plausibility import Plausibility
from onoma.corpora.origins import Origin, label_groups
from onoma.models import Model
from onoma.names.batch import encode
from onoma.names.vectorizer import Vectorizer
from onoma.prepare.enrich import enrich_rows
from onoma.prepare.normalize import normalize_rows
from onoma.prepare.split import Split, split_rows
from onoma.training.calibrate import assumed_mix, fit_calibration
from onoma.training.examples import Examples, Validation
from onoma.training.history import Trained
from onoma.training.job import Job
from onoma.workflow.params import Params


def normalize(table: pd.DataFrame, params: Params) -> tuple[pd.DataFrame, dict[str, Any]]:
    return normalize_rows(table, params.normalize.label_map)


def split(rows: pd.DataFrame, params: Params) -> Split:
    return split_rows(rows, params.split.val, params.split.test, params.split.bearers, params.seed)


def enrich(
    persons: pd.DataFrame, held_out: set[str], origins: list[Origin], params: Params
) -> pd.DataFrame:
    return enrich_rows(persons, held_out, origins, params.seed, **params.enrich.model_dump())


def vectorize(enriched: pd.DataFrame, params: Params) -> Vectorizer:
    batch = encode(enriched["form"].unique().tolist())
    return Vectorizer.fit(batch, params.vectorize.keep_accents, params.vectorize.max_characters)


def train(
    enriched: pd.DataFrame,
    sides: Split,
    vectorizer: Vectorizer,
    params: Params,
    checkpoints: Path | None = None,
    verbose: bool = False,
) -> Trained:
    if params.train.device == "cuda":  # fails at once where there is no GPU, whatever the family
        from onoma.training.loop import choose_device

        choose_device("cuda")
    examples = Examples.of(enriched)
    validation = Validation.of(sides.tables["val"], sides.tables["val_people"], examples.labels)
    job = Job(examples, validation, vectorizer, params.chosen_settings(), params.seed)
    job = replace(job, device=params.train.device, checkpoints=checkpoints, verbose=verbose)
    return job.fit(params.model)


def calibrate(
    model: Model,
    enriched: pd.DataFrame,
    sides: Split,
    vectorizer: Vectorizer,
    origins: list[Origin],
    params: Params,
) -> Classifier:
    examples = Examples.of(enriched)
    labels = examples.labels
    validation = Validation.of(sides.tables["val"], sides.tables["val_people"], labels)
    prior = assumed_mix(sides.tables["train"], labels, params.balance)
    calibration = fit_calibration(model, validation, prior, params.calibrate.precision)
    plausibility = Plausibility.fit(examples.batch)
    groups = label_groups(labels, origins)
    return Classifier(labels, model, vectorizer, calibration, plausibility, prior, groups)


def will_refit(classifier: Classifier, params: Params) -> bool:
    return params.refit and classifier.model.can_refit


def refit(
    classifier: Classifier, rows: pd.DataFrame, origins: list[Origin], params: Params
) -> Classifier:
    """Fit the model again on the held-out rows too, keeping its mixing weights and calibration.
    Rows that the user's own `split` column holds out stay out."""
    if not will_refit(classifier, params):
        return classifier
    allowed = rows["label"].isin(classifier.labels)
    if "split" in rows:
        allowed &= rows["split"] == "train"
    enriched = enrich(rows[allowed], set(), origins, params)
    examples = Examples.of(enriched)
    # A hybrid's networks keep their vocabulary.
    vectorizer = replace(classifier.vectorizer, scripts=vectorize(enriched, params).scripts)
    nothing = Validation.of(rows[:0], rows[:0], examples.labels)
    job = Job(examples, nothing, vectorizer, params.chosen_settings(), params.seed)
    return replace(
        classifier,
        model=job.refit(classifier.model),
        vectorizer=vectorizer,
        plausibility=Plausibility.fit(examples.batch),
    )


def fit_held_out(sides: Split, origins: list[Origin], params: Params) -> Classifier:
    """The model that has seen the training rows only."""
    enriched = enrich(sides.persons, sides.held_out_folds(), origins, params)
    vectorizer = vectorize(enriched, params)
    model = train(enriched, sides, vectorizer, params).model
    return calibrate(model, enriched, sides, vectorizer, origins, params)


def fit_all(table: pd.DataFrame, origins: list[Origin], params: Params) -> Classifier:
    """From rows of `surname`, `label` and `count` to the finished model, in memory."""
    rows, _ = normalize(table, params)
    return refit(fit_held_out(split(rows, params), origins, params), rows, origins, params)
