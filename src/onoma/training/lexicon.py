"""Counts the bearers of each training name, and weighs those counts against its spelling."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from onoma.answers.calibration import Calibration
from onoma.arrays import Array
from onoma.names.batch import MARKED_LATIN, encode
from onoma.names.keyindex import KeyIndex
from onoma.names.keys import name_keys
from onoma.names.lexicon import LISTED_BEARERS, Lexicon
from onoma.training.examples import Examples, HeldOut
from onoma.training.search import best_constants

_WIDTH = 6  # labels kept for each name
_FEW_BEARERS = 3000  # added to each label's size, so that a small one's stray bearer is no rule
_FROM_FOLD = 0.1  # an accented name also takes this much of the bearers of its other spellings
_LEVELS_PER_DOUBLING = 3  # counts are rounded, so that many names can share one entry
_FEW_SPELLINGS = 1000  # added to each label, since a small sample seems to be all rare names
_LARGE = 100_000  # spellings; in less data, the label mix already speaks against small labels
_MIN_BEARERS = 0.1
# Cleaning draws a name's bearers towards one origin, so their counts are surer than is right.
CLEANED_POWER = 0.65
_START = (3.0, 1.0)  # `spelling_bearers` and `scale`, where held-out people say little
_BOUNDS = ((0.5, 20.0), (0.4, 1.5))
_PULL = 10  # of the start, in held-out people


class Listed(NamedTuple):
    """The names whose answers the user has settled, and the prior under which those must hold."""

    rows: pd.DataFrame  # form, label, count, and the label's share of the form
    prior: Array


def label_sizes(bearers: Any) -> Any:
    """What a name's bearers in each label are divided by, to say how common it is there."""
    return bearers + np.clip(np.median(bearers), 1, _FEW_BEARERS)


def _counts_by_key(examples: Examples) -> tuple[Array, sparse.csr_array]:
    """Keys and their [keys, labels] bearers: Latin folds, and then each accented or native form."""
    fold_keys, form_keys = name_keys(examples.batch)
    latin = (examples.batch.scripts <= MARKED_LATIN).astype(np.float32)
    folds, distinct = pd.factorize(fold_keys)
    by_fold = sparse.csr_array((latin, (folds, np.arange(len(folds))))) @ examples.counts
    marked = np.flatnonzero((form_keys != 0) & (examples.counts.sum(axis=1) > 0))
    by_form = examples.counts[marked] + by_fold[folds[marked]] * (_FROM_FOLD * latin[marked, None])
    return np.r_[distinct, form_keys[marked]], sparse.vstack([by_fold, by_form], "csr")


def _rarity(examples: Examples) -> Array:
    """Most Koreans bear one of a few names, so a name that is not one of those is less likely Korean."""
    spellings = examples.weights.sum(axis=0)
    rare = (spellings + _FEW_SPELLINGS) / (examples.counts.sum(axis=0) + _FEW_SPELLINGS)
    # A label that was learnt from few spellings has a blurred picture, which fits too many names.
    sharp = np.sqrt((spellings + 1) / (spellings + 1 + np.median(spellings)))
    rarity: Array = np.log(rare * (sharp if len(examples.forms) > _LARGE else 1)).astype(np.float32)
    return rarity


def _listed_counts(
    listed: Listed, labels: list[str], sizes: Array, power: float
) -> tuple[Array, sparse.csr_array]:
    """Keys, and the [keys, labels] bearers that make each listed name's answer its own shares."""
    rows, prior = listed
    forms, distinct = pd.factorize(rows["form"])
    places = pd.Index(labels).get_indexer(pd.Index(rows["label"]))
    rates = rows["share"].to_numpy() / prior[places]
    # A small label needs more bearers, to outweigh a spelling that speaks for a large one.
    needed = LISTED_BEARERS * prior.max() * np.bincount(forms, rates)
    bearers = np.maximum(np.bincount(forms, rows["count"]), needed.round())
    counts = rates ** (1 / power) * sizes[places]
    counts *= (bearers / np.bincount(forms, counts))[forms]
    fold_keys, form_keys = name_keys(encode(distinct.tolist()))
    matrix = sparse.csr_array((counts, (forms, places)), (len(distinct), len(labels)), np.float32)
    return np.where(form_keys != 0, form_keys, fold_keys), matrix


def count_names(
    examples: Examples, limit: int, listed: Listed | None = None, power: float = 1
) -> Lexicon:
    """Listed names come on top of the limit. With a limit of 0, all other names are scored just as
    they would be with no lexicon."""
    keys, counts = _counts_by_key(examples)
    levels = np.round(np.log2(counts.data.clip(_MIN_BEARERS)) * _LEVELS_PER_DOUBLING)
    rounded = np.where(counts.data < 4, 2 ** (levels / _LEVELS_PER_DOUBLING), counts.data.round())
    counts.data = (rounded * (counts.data >= _MIN_BEARERS)).astype(np.float32)
    sizes = label_sizes(examples.counts.sum(axis=0)).astype(np.float32)
    # Where there is no room for all, the names that are commonest in some label stay.
    weight = counts @ sizes**-0.5
    kept = np.argsort(-weight, kind="stable")[: min(limit, np.count_nonzero(weight))]
    keys, counts = keys[kept], counts[kept]
    if listed:
        own_keys, own_counts = _listed_counts(listed, examples.labels, sizes, power)
        others = np.flatnonzero(~np.isin(keys, own_keys))
        keys = np.r_[keys[others], own_keys]
        counts = sparse.vstack([counts[others], own_counts], "csr")

    marks = np.random.default_rng(0).random(len(sizes))
    _, first, entry_of = np.unique(counts @ marks, return_index=True, return_inverse=True)
    entries = np.vstack([np.zeros((1, len(sizes)), np.float32), counts[first].toarray()])
    labels = np.argsort(-entries, axis=1, kind="stable")[:, :_WIDTH]
    rates = np.take_along_axis(entries / sizes, labels, axis=1)
    rates /= rates.sum(axis=1, keepdims=True).clip(1e-30)
    index = KeyIndex.build(keys, entry_of + 1)
    labels = labels.astype(np.min_scalar_type(len(sizes)))
    bearers = entries.sum(axis=1)
    rarity = _rarity(examples) if limit else np.zeros_like(sizes)
    arrays = (bearers, labels, rates.astype(np.float16), sizes, rarity)
    return Lexicon(index.pilots, index.slots, *arrays, *_START, power)


def weigh_lexicon(
    lexicon: Lexicon, scores: Array, people: HeldOut, calibration: Calibration, prior: Array
) -> Lexicon:
    """No unseen spelling is in the lexicon, so this takes held-out people with known names."""
    entries = lexicon.entries(people.batch)
    known = people.where(entries > 0)
    scores, entries = scores[entries > 0], entries[entries > 0]
    agree = (lexicon.labels[entries] == known.targets[:, None]) & (lexicon.rates[entries] > 0)
    # In a list that has each row once, a known name's held-out bearer always has another label.
    # That must not turn the model against the names that it was taught.
    if 2 * agree.sum() <= len(entries):
        return lexicon
    weights = known.weights_under(prior)

    def tried(logs: Array) -> Lexicon:
        spelling_bearers, scale = np.exp(logs).round(3).tolist()
        return replace(lexicon, spelling_bearers=spelling_bearers, scale=scale)

    def chances(logs: Array) -> Array:
        evidence = calibration.evidence(scores.copy(), tried(logs), entries)
        return known.of_targets(
            calibration.of_labels(calibration.probabilities(evidence, prior), prior)
        )

    start, bounds = np.log(_START), np.log(_BOUNDS)
    return tried(
        best_constants(
            chances, weights, start, bounds, pull=_PULL, steps=np.full(2, 0.3), tolerance=0.02
        )
    )
