"""fastText on the world corpus. Each model is trained once, for all the tables that need it."""

import functools

import numpy as np
import pandas as pd
import peers
from common import params, world_rows
from scoring import macro_recall

from onoma.prepare.enrich import given_forms
from onoma.prepare.normalize import MIXED
from onoma.workflow import steps
from onoma.world.judging import set_judged_apart

RAW, CLEANED = "the sources' rows", "our cleaned rows"
_GRID = [{"minn": 2, "maxn": 5, "dim": 64, "epoch": 5, "lr": rate} for rate in (0.15, 0.3, 0.6)]
_TUNING_SHARE = 0.2  # of the training bearers
_TUNING_PEOPLE = 20_000


@functools.cache
def settings():
    """The grid's best, on validation people."""
    tables = steps.split(world_rows(), params()).tables
    train = tables["train"]
    people = tables["val_people"].sample(frac=1, random_state=0)[:_TUNING_PEOPLE]

    def merit(tried):
        counts = train["count"] * _TUNING_SHARE
        model = peers.FastText(train["surname"], train["label"], counts, **tried)
        probabilities = model.probabilities(people["surname"], 1)
        return macro_recall(people["label"], probabilities, model.labels, people["count"])

    return max(_GRID, key=merit)


@functools.cache
def _training_rows():
    return set_judged_apart(world_rows())[0]


@functools.cache
def _cleaned():
    return steps.enrich(_training_rows(), set(), params())


def _trained(rows):
    rows = rows[(rows["label"] != MIXED) & (rows["form"] != "")]
    # An added spelling may have a weight and no bearers.
    counts = np.maximum(rows["count"], rows.get("weight", 0))
    return peers.FastText(rows["form"], rows["label"], counts, **settings())


@functools.cache
def surname_model(rows):
    return _trained(_training_rows() if rows == RAW else _cleaned().surnames)


def _given_model(rows):
    raw = _training_rows()
    return _trained(raw.assign(form=given_forms(raw)) if rows == RAW else _cleaned().given)


def joined_probabilities(rows, surnames, given):
    """Two models, as surname × (0.9 × given name + 0.1 / origins) ^ 0.7."""
    labels = surname_model(rows).labels
    model = _given_model(rows)
    fits = pd.DataFrame(model.probabilities(given, 1), columns=model.labels)
    fits = fits.reindex(columns=labels, fill_value=1 / len(labels)).to_numpy()
    joint = surname_model(rows).probabilities(surnames, 1) * (0.9 * fits + 0.1 / len(labels)) ** 0.7
    return joint / joint.sum(axis=1, keepdims=True)
