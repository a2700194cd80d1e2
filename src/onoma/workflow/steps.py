"""The pipeline's steps, one function each. The stages call them one by one, with files between;
the estimator calls `fit_rows`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from onoma.answers.countries import Countries
from onoma.answers.folder import shipped
from onoma.answers.given import GivenNames
from onoma.answers.plausibility import Plausibility
from onoma.answers.scorer import Scorer
from onoma.models import Model
from onoma.names.batch import encode
from onoma.names.vectorizer import Vectorizer
from onoma.prepare.enrich import Enriched, as_labelled, weighed, with_settled
from onoma.prepare.extra import add_extra, is_extra, listed_shares, new_groups, set_apart
from onoma.prepare.label_guard import check_labels_are_no_names
from onoma.prepare.normalize import MIXED, apply_label_map, normalize_rows
from onoma.prepare.split import Split, open_to_refit, split_rows
from onoma.prepare.typed_names import with_names_read
from onoma.training import given as given_names
from onoma.training.calibrate import default_prior, fit_calibration
from onoma.training.countries import count_countries
from onoma.training.counts import AllRows, Counts
from onoma.training.examples import Examples, Validation
from onoma.training.history import Trained
from onoma.training.job import Job
from onoma.training.lexicon import CLEANED_POWER, Listed, count_names
from onoma.workflow.params import Params, check_suits_world
from onoma.world import judging
from onoma.world.atlas import Atlas
from onoma.world.cleaning import clean_labels
from onoma.world.countries import fit_countries, names_of, with_added_origins
from onoma.world.enrich import with_added_spellings, with_han_at_par, with_leaders_ahead
from onoma.world.sources.surname_table import is_from_table

# How often `ok` should be right. A user's labels may be noisy, and the judged origins are not.
_ON_LABELS, _ON_ORIGINS = 0.8, 0.95


def _atlas(persons: pd.DataFrame) -> Atlas:
    return Atlas.read().with_origins(new_groups(persons))


def guard_labels(table: pd.DataFrame, params: Params) -> None:
    """Before any label is written where git or MLflow will find it."""
    labels = apply_label_map(table["label"], params.normalize.label_map)
    check_labels_are_no_names(table.assign(label=labels), (), bool(params.data.label_column))


def normalize(table: pd.DataFrame, params: Params) -> tuple[pd.DataFrame, dict[str, Any]]:
    if not params.world:  # whose sources have been read so already
        table = with_names_read(table, params.data.full_name)
    return normalize_rows(table, params.normalize.label_map, given_alone=params.world)


def with_extra(
    rows: pd.DataFrame, report: dict[str, Any], extra: pd.DataFrame, params: Params
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """What `normalize` gave, with the rows of data.extra on top."""
    for column in {"label", "group"} & set(extra):
        check_labels_are_no_names(extra.assign(label=extra[column]), report["rows_by_label"], False)
    origins = {origin.name: origin.group for origin in Atlas.read().origins}
    rows, own = add_extra(rows, with_names_read(extra, params.data.full_name), origins)
    by_label = Counter(report["rows_by_label"]) + Counter(own["rows_by_label"])
    return rows, report | {"rows_by_label": dict(sorted(by_label.items())), "extra": own}


def split(rows: pd.DataFrame, params: Params) -> Split:
    shares = (params.split.val, params.split.test, params.split.bearers)
    if not params.world:
        return split_rows(rows, *shares, params.seed)
    # A judged person's surname is learnt from its other bearers, as anyone's is by the final model.
    rows, judged = judging.set_judged_apart(rows)
    sides = split_rows(
        rows, *shares, params.seed, is_from_table(rows), judged["fold"].unique().tolist()
    )
    tables = {
        f"{side}_judged": own for side, own in judged.groupby("side") if len(own) >= judging.ENOUGH
    }
    return replace(sides, tables=sides.tables | tables)


def enrich(persons: pd.DataFrame, held_out: set[str], params: Params) -> Enriched:
    settings = params.enrich
    atlas = _atlas(persons) if params.world else Atlas()
    corpus, settled = set_apart(persons)
    if settings.clean_labels == "always" or (settings.clean_labels == "world" and params.world):
        labelled = clean_labels(corpus, atlas, settings.keep_label, params.seed)
    else:
        labelled = as_labelled(corpus)
    if params.world:
        labelled = Enriched(*map(with_han_at_par, labelled))
    surnames, given = weighed(with_settled(labelled, settled))
    if params.world:
        if settings.add_spellings:
            surnames = with_added_spellings(surnames, held_out, atlas)
        unsettled = corpus[~corpus["form"].isin(settled["form"].unique())]
        surnames = with_leaders_ahead(surnames, unsettled, atlas)
    return Enriched(surnames, given)


def vectorize(enriched: Enriched, params: Params) -> Vectorizer:
    batch = encode(enriched.surnames["form"].unique().tolist())
    return Vectorizer.fit(batch, params.vectorize.keep_accents, params.vectorize.max_characters)


def _job(examples: Examples, validation: Validation, vectorizer: Vectorizer, params: Params) -> Job:
    settings = params.settings(params.model)
    return Job(
        params.family(),
        settings,
        examples,
        validation,
        vectorizer,
        params.seed,
        params.train.device,
    )


def _validation(sides: Split, labels: list[str]) -> Validation:
    return Validation.of(sides.tables["val"], sides.tables["val_people"], labels)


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
    if params.world:
        check_suits_world(params.model)
    examples = Examples.of(enriched.surnames)
    job = _job(examples, _validation(sides, examples.labels), vectorizer, params)
    return replace(job, checkpoints=checkpoints, verbose=verbose).fit()


def train_given(enriched: Enriched, params: Params) -> GivenNames | None:
    labels = sorted(enriched.surnames["label"].unique())
    return given_names.train_given(enriched.given, labels, params.given, params.seed)


def _counts(
    enriched: Enriched, persons: pd.DataFrame, sizes: dict[str, float], params: Params
) -> Counts:
    """A family that asks for no lexicon gets one only for the names of extra rows."""
    examples = Examples.of(enriched.surnames)
    prior = default_prior(sizes, params.balance)
    listed = Listed(listed_shares(persons), prior) if is_extra(persons).any() else None
    limit, power = params.max_lexicon, CLEANED_POWER if params.world else 1
    lexicon = count_names(examples, limit, listed, power) if limit or listed else None
    batch = examples.batch
    scripts = Vectorizer.fit(batch, True, 1).scripts
    # A few names cannot show what all names look like: they would make ordinary ones seem mashed.
    plausibility = (
        Plausibility.fit(batch) if params.world else shipped().plausibility.allowing(batch)
    )
    return Counts(sizes, lexicon, plausibility, scripts)


def count(enriched: Enriched, sides: Split, params: Params) -> Counts:
    labels = sorted(enriched.surnames["label"].unique())
    spellings = sides.tables["train"]["label"].value_counts().reindex(labels).fillna(1)
    sizes = _atlas(sides.persons).world_bearers(labels) if params.world else spellings
    return _counts(
        enriched, sides.persons, dict(zip(labels, map(float, sizes), strict=True)), params
    )


def _is_judged(sides: Split, params: Params) -> bool:
    return "val_judged" in sides.tables and params.max_lexicon > 0


def _with_probabilities(
    model: Model, counts: Counts, sides: Split, vectorizer: Vectorizer, params: Params
) -> Scorer:
    labels = list(counts.sizes)
    prior = default_prior(counts.sizes, params.balance)
    of_corpus = counts.lexicon if params.max_lexicon else None
    precision = params.calibrate.precision or (
        _ON_ORIGINS if _is_judged(sides, params) else _ON_LABELS
    )
    calibration, lexicon = fit_calibration(
        model, of_corpus, _validation(sides, labels), prior, precision
    )
    return Scorer(
        labels,
        model,
        model.with_extra_scripts(vectorizer),
        calibration,
        counts.plausibility,
        prior,
        lexicon or counts.lexicon,
        _atlas(sides.persons).groups(labels),
    )


def _weighed_given(given: GivenNames, scorer: Scorer, sides: Split, params: Params) -> GivenNames:
    """With no countries, everyone is taken to live in one place."""
    mixes = scorer.countries.mixes if scorer.countries else scorer.prior[None]
    atlas = Atlas.read()
    sizes = (
        np.sqrt([own.millions for own in atlas.countries]) if params.world else np.ones(len(mixes))
    )
    orders = atlas.name_orders(scorer.labels) if params.world and params.max_lexicon else None
    given = replace(given, neighbours=given_names.neighbours_in(mixes, sizes), name_orders=orders)
    return (
        given
        if _is_judged(sides, params)
        else given_names.weigh_given(given, scorer, sides.tables["val_people"])
    )


def _country_priors(scorer: Scorer, persons: pd.DataFrame, params: Params) -> Countries | None:
    atlas, labels, prior = _atlas(persons), scorer.labels, scorer.prior
    if params.world:
        extra = is_extra(persons)
        countries = fit_countries(persons[~extra], atlas, labels, scorer.likelihoods, prior)
        return with_added_origins(countries, persons[extra], atlas, labels, prior)
    if "country" not in persons:
        return None
    return count_countries(persons, list(map(names_of, atlas.countries)), labels, prior)


def calibrate(
    model: Model,
    given: GivenNames | None,
    counts: Counts,
    sides: Split,
    vectorizer: Vectorizer,
    params: Params,
) -> Scorer:
    scorer = _with_probabilities(model, counts, sides, vectorizer, params)
    scorer = replace(scorer, countries=_country_priors(scorer, sides.persons, params))
    scorer = replace(scorer, given=given and _weighed_given(given, scorer, sides, params))
    return (
        judging.fitted_to_origins(scorer, sides.tables["val_judged"])
        if _is_judged(sides, params)
        else scorer
    )


def all_rows(rows: pd.DataFrame, counts: Counts, params: Params) -> AllRows:
    """What a refit needs, whatever the family. Rows that the user's own `split` column holds out stay
    out, as do the judged people."""
    rows = judging.set_judged_apart(rows)[0] if params.world else rows
    rows = rows[rows["label"].isin([*counts.sizes, MIXED]) & open_to_refit(rows)]
    enriched = enrich(rows, set(), params)
    given = train_given(enriched, params)
    return AllRows(enriched.surnames, given, _counts(enriched, rows, counts.sizes, params))


def will_refit(scorer: Scorer, params: Params) -> bool:
    return params.refit and (scorer.model.can_refit or params.world)


def refit(scorer: Scorer, learnt: AllRows, params: Params) -> Scorer:
    """With the held-out rows learnt too, and the mixing weights and the calibration kept. A network
    stays as it is, since it needs validation rows to know when to stop."""
    model, vectorizer = scorer.model, scorer.vectorizer
    lexicon, given = learnt.counts.lexicon, learnt.given
    if model.can_refit:
        examples = Examples.of(learnt.surnames)
        model = _job(examples, Validation.nothing(examples.labels), vectorizer, params).refit(model)
        vectorizer = model.with_extra_scripts(replace(vectorizer, scripts=learnt.counts.scripts))
    return replace(
        scorer,
        model=model,
        vectorizer=vectorizer,
        plausibility=learnt.counts.plausibility,
        lexicon=lexicon and scorer.lexicon and replace(lexicon, **scorer.lexicon.settings()),
        given=given and scorer.given and given.with_say_of(scorer.given),
    )


def fit_rows(rows: pd.DataFrame, params: Params) -> Scorer:
    """From normalized rows to the finished model, in memory."""
    sides = split(rows, params)
    enriched = enrich(sides.persons, sides.held_out_folds(), params)
    vectorizer = vectorize(enriched, params)
    model = train(enriched, sides, vectorizer, params).model
    counts = count(enriched, sides, params)
    scorer = calibrate(model, train_given(enriched, params), counts, sides, vectorizer, params)
    return (
        refit(scorer, all_rows(rows, counts, params), params)
        if will_refit(scorer, params)
        else scorer
    )
