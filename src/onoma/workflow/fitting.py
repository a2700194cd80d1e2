"""The pipeline's steps from normalised rows to a classifier, in memory, for the estimator and releases."""

from dataclasses import replace

import pandas as pd

from onoma.answers.classifier import Classifier
from onoma.answers.plausibility import Plausibility
from onoma.corpora.origins import Origin
from onoma.models import Model, hybrid
from onoma.names.vectorizer import Vectorizer
from onoma.prepare.enrich import enrich_rows
from onoma.prepare.split import Split
from onoma.training.calibrate import assumed_mix, fit_calibration
from onoma.training.examples import Examples, Validation
from onoma.training.families import train_family
from onoma.training.ngram.fit import fit_ngram
from onoma.workflow.params import Params


def _examples(
    persons: pd.DataFrame, held_out: set[str], params: Params, origins: list[Origin]
) -> Examples:
    rows = enrich_rows(persons, held_out, origins, params.enrich, params.seed)
    return Examples.of(rows, sorted(rows["label"].unique()))


def fit_classifier(split: Split, params: Params, origins: list[Origin]) -> Classifier:
    """Train on the split's training rows, and calibrate on its validation rows."""
    tables = split.tables
    examples = _examples(
        split.persons, {*tables["val"]["fold"], *tables["test"]["fold"]}, params, origins
    )
    vectorizer = Vectorizer.fit(
        examples.batch, params.vectorize.keep_accents, params.vectorize.max_characters
    )
    validation = Validation.of(tables["val"], tables["val_people"], examples.labels)
    model = train_family(params, examples, validation, vectorizer).model
    mix = assumed_mix(tables["train"], examples.labels, params.balance)
    calibration = fit_calibration(model, validation, mix, params.calibrate.precision)
    return Classifier(
        examples.labels, model, vectorizer, calibration, Plausibility.fit(examples.batch)
    )


def refit(
    classifier: Classifier, rows: pd.DataFrame, params: Params, origins: list[Origin]
) -> Classifier:
    """Fit any `ngram` in the model again on all rows, keeping what held-out rows decided: its mixing
    weights and the calibration. Networks stay as they are, since their stopping needs those rows."""
    members = list(getattr(classifier.model, "members", [classifier.model]))
    if all(member.family != "ngram" for member in members):
        return classifier
    examples = _examples(rows[rows["label"].isin(classifier.labels)], set(), params, origins)
    nothing = Validation.of(rows[:0], rows[:0], examples.labels)

    def again(member: Model) -> Model:
        if member.family != "ngram":
            return member
        settings, mixing = params.settings("ngram"), member.config["mixing"]
        return fit_ngram(
            settings, examples, nothing, seed=params.seed, verbose=False, mixing=mixing
        ).model

    scripts = Vectorizer.fit(examples.batch, True, 1).scripts
    vectorizer, members = (
        replace(classifier.vectorizer, scripts=scripts),
        [again(m) for m in members],
    )
    is_hybrid = classifier.model.family == "hybrid"
    model = (
        hybrid.Family(members, classifier.model.config["weights"], vectorizer)
        if is_hybrid
        else members[0]
    )
    return replace(
        classifier,
        model=model,
        vectorizer=vectorizer,
        plausibility=Plausibility.fit(examples.batch),
    )
