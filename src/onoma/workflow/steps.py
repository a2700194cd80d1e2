"""The pipeline's steps, one function each. The stages call them one by one, with files between;
the estimator calls `fit_all`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from onoma.answers.classifier import Classifier
from onoma.answers.given import GivenNames
from onoma.answers.plausibility import Plausibility
from onoma.arrays import Array
from onoma.models import Model
from onoma.names.batch import encode
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer
from onoma.prepare.enrich import Enriched, enrich_rows
from onoma.prepare.extra import add_extra, is_extra, listed_shares, new_groups
from onoma.prepare.label_guard import check_labels_are_no_names
from onoma.prepare.normalize import MIXED, apply_label_map, is_world, normalize_rows
from onoma.prepare.split import Split, open_to_refit, split_rows
from onoma.prepare.typed_names import with_names_read
from onoma.training import given as given_names
from onoma.training.calibrate import default_prior, fit_calibration
from onoma.training.countries import count_countries, fit_countries, with_added_origins
from onoma.training.examples import Examples, Validation
from onoma.training.history import Trained
from onoma.training.job import Job, check_suits_world
from onoma.training.lexicon import Listed, count_names
from onoma.workflow.params import Params
from onoma.world.atlas import Atlas


def normalize(table: pd.DataFrame, params: Params) -> tuple[pd.DataFrame, dict[str, Any]]:
    if not is_world(table):  # whose sources have been read so already
        table = with_names_read(table, params.data.full_name)
    return normalize_rows(table, params.normalize.label_map)


def guard_labels(table: pd.DataFrame, params: Params) -> None:
    """Before any label is written where git or MLflow will find it."""
    labels = apply_label_map(table["label"], params.normalize.label_map)
    check_labels_are_no_names(table.assign(label=labels), (), bool(params.data.label_column))


def with_extra(
    rows: pd.DataFrame, report: dict[str, Any], extra: pd.DataFrame, atlas: Atlas, params: Params
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """What `normalize` gave, with the rows of data.extra on top."""
    check_labels_are_no_names(extra, report["rows_by_label"], chosen=False)
    if "group" in extra:
        check_labels_are_no_names(extra.assign(label=extra["group"]), (), chosen=False)
    rows, own = add_extra(rows, with_names_read(extra, params.data.full_name), atlas)
    by_label = Counter(report["rows_by_label"]) + Counter(own["rows_by_label"])
    return rows, report | {"rows_by_label": dict(sorted(by_label.items())), "extra": own}


def split(rows: pd.DataFrame, params: Params) -> Split:
    return split_rows(rows, params.split.val, params.split.test, params.split.bearers, params.seed)


def enrich(persons: pd.DataFrame, held_out: set[str], atlas: Atlas, params: Params) -> Enriched:
    return enrich_rows(persons, held_out, atlas, params.seed, **params.enrich.model_dump())


def vectorize(enriched: Enriched, params: Params) -> Vectorizer:
    batch = encode(enriched.surnames["form"].unique().tolist())
    return Vectorizer.fit(batch, params.vectorize.keep_accents, params.vectorize.max_characters)


def train(
    enriched: Enriched,
    sides: Split,
    vectorizer: Vectorizer,
    params: Params,
    checkpoints: Path | None = None,
    verbose: bool = False,
) -> Trained:
    if params.train.device == "cuda":  # fails at once where there is no GPU, whatever the family
        from onoma.training.loop import choose_device

        choose_device("cuda")
    if is_world(sides.persons):
        check_suits_world(params.chosen_settings())
    examples = Examples.of(enriched.surnames)
    validation = Validation.of(sides.tables["val"], sides.tables["val_people"], examples.labels)
    job = Job(examples, validation, vectorizer, params.chosen_settings(), params.seed)
    job = replace(job, device=params.train.device, checkpoints=checkpoints, verbose=verbose)
    return job.fit(params.model)


def train_given(enriched: Enriched, params: Params) -> GivenNames | None:
    labels = sorted(enriched.surnames["label"].unique())
    return given_names.train_given(enriched.given, labels, params.given, params.seed)


def _lexicon_limit(params: Params) -> int:
    return max(getattr(own, "max_lexicon", 0) for own in params.chosen_settings().values())


def _lexicon(
    examples: Examples, persons: pd.DataFrame, prior: Array, params: Params
) -> Lexicon | None:
    """For the families that ask for one. The others get one only for the names of extra rows."""
    listed = Listed(listed_shares(persons), prior) if is_extra(persons).any() else None
    limit = _lexicon_limit(params)
    return count_names(examples, limit, listed) if limit or listed else None


def calibrate(
    model: Model,
    given: GivenNames | None,
    enriched: Enriched,
    sides: Split,
    vectorizer: Vectorizer,
    atlas: Atlas,
    params: Params,
) -> Classifier:
    examples = Examples.of(enriched.surnames)
    labels = examples.labels
    validation = Validation.of(sides.tables["val"], sides.tables["val_people"], labels)
    world = is_world(sides.persons)
    atlas = atlas.with_origins(new_groups(sides.persons))
    spellings = sides.tables["train"]["label"].value_counts().reindex(labels).fillna(1)
    sizes = atlas.world_bearers(labels) if world else spellings.to_numpy(float)
    prior = default_prior(sizes, params.balance)
    lexicon = _lexicon(examples, sides.persons, prior, params)
    knows_corpus = _lexicon_limit(params) > 0
    calibration, weighed = fit_calibration(
        model, lexicon if knows_corpus else None, validation, prior, params.calibrate.precision
    )
    lexicon = weighed or lexicon
    plausibility = Plausibility.fit(examples.batch)
    vectorizer = model.with_extra_scripts(vectorizer)
    classifier = Classifier(
        labels, model, vectorizer, calibration, plausibility, prior, lexicon, atlas.groups(labels)
    )
    if given:
        given = given_names.weigh_given(given, classifier, sides.tables["val_people"])
        orders = atlas.name_orders(labels) if world and knows_corpus else None
        given = replace(given, name_orders=orders)
    countries = None
    if world:
        extra = is_extra(sides.persons)
        corpus = sides.persons[~extra]
        countries = fit_countries(corpus, atlas, labels, classifier.likelihoods, prior)
        countries = with_added_origins(countries, sides.persons[extra], atlas, labels, prior)
    elif "country" in sides.persons:
        countries = count_countries(sides.persons, atlas, labels, prior)
    return replace(classifier, countries=countries, given=given)


def will_refit(classifier: Classifier, params: Params) -> bool:
    return params.refit and classifier.model.can_refit


def refit(classifier: Classifier, rows: pd.DataFrame, atlas: Atlas, params: Params) -> Classifier:
    """Fit the model again on the held-out rows too, keeping its mixing weights and calibration.
    Rows that the user's own `split` column holds out stay out."""
    if not will_refit(classifier, params):
        return classifier
    allowed = rows["label"].isin([*classifier.labels, MIXED]) & open_to_refit(rows)
    enriched = enrich(rows[allowed], set(), atlas, params)
    examples = Examples.of(enriched.surnames)
    # A hybrid's networks keep their vocabulary.
    vectorizer = replace(classifier.vectorizer, scripts=vectorize(enriched, params).scripts)
    nothing = Validation.of(rows[:0], rows[:0], examples.labels)
    job = Job(examples, nothing, vectorizer, params.chosen_settings(), params.seed)
    lexicon = _lexicon(examples, rows[allowed], classifier.prior, params)
    if lexicon and classifier.lexicon:
        lexicon = replace(lexicon, **classifier.lexicon.settings())
    given = classifier.given and train_given(enriched, params)
    if given and classifier.given:
        given = replace(given, **classifier.given.settings()["say"])
    return replace(
        classifier,
        given=given,
        lexicon=lexicon,
        model=job.refit(classifier.model),
        vectorizer=classifier.model.with_extra_scripts(vectorizer),
        plausibility=Plausibility.fit(examples.batch),
    )


def fit_held_out(sides: Split, atlas: Atlas, params: Params) -> Classifier:
    """The model that has seen the training rows only."""
    enriched = enrich(sides.persons, sides.held_out_folds(), atlas, params)
    vectorizer = vectorize(enriched, params)
    model = train(enriched, sides, vectorizer, params).model
    return calibrate(
        model, train_given(enriched, params), enriched, sides, vectorizer, atlas, params
    )


def fit_all(table: pd.DataFrame, atlas: Atlas, params: Params) -> Classifier:
    """From rows of `surname`, `label` and `count` to the finished model, in memory."""
    rows, _ = normalize(table, params)
    return refit(fit_held_out(split(rows, params), atlas, params), rows, atlas, params)
