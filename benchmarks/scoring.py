"""Scores a model's probabilities against an outside set, whose labels may be coarser than its own."""

import functools

import numpy as np
import pandas as pd
from common import ROOT

import onoma
from onoma.world.atlas import Atlas

ATLAS = Atlas.read(ROOT / "data")
_PARENTS = {
    **{origin.name: origin.group for origin in ATLAS.origins if origin.group == "South Asian"},
    **dict.fromkeys(("Yoruba", "Igbo", "Hausa", "Niger Delta"), "Nigerian"),
    **dict.fromkeys(("Welsh", "Scottish"), "English"),
    **dict.fromkeys(("Basque", "Catalan"), "Spanish"),
}


@functools.cache
def equal_prior_model():
    return onoma.load().with_prior("equal")


def _counted_as(labels, truth):
    """Each label, or its parent where the set has only that."""
    known = set(truth)
    return np.array(
        [_PARENTS[x] if x not in known and _PARENTS.get(x) in known else x for x in labels]
    )


def macro_recall(truth, probabilities, labels, weights=1.0):
    """In percent. The first answer is chosen among all labels, and no answer is a wrong one."""
    answers = _counted_as(labels, truth)[np.nan_to_num(probabilities).argmax(axis=1)]
    right = (truth == answers) & ~np.isnan(probabilities[:, 0])
    rows = pd.DataFrame({"right": right * weights, "all": weights}).groupby(truth).sum()
    return 100 * (rows["right"] / rows["all"]).mean()


def calibration_error(truth, probabilities, labels):
    """Over ten bins, with the set's labels weighted alike, and finer origins added to their parent."""
    by_label = pd.DataFrame(np.nan_to_num(probabilities).T, columns=truth.index)
    merged = by_label.groupby(_counted_as(labels, truth)).sum().T
    confidence = merged.max(axis=1)
    weights = 1 / truth.map(truth.value_counts())
    gaps = (confidence - (merged.idxmax(axis=1) == truth)) * weights
    bins = (confidence * 10).astype(int).clip(upper=9)
    return gaps.groupby(bins).sum().abs().sum() / weights.sum()


def recall_and_error(truth, probabilities, labels):
    recall = macro_recall(truth, probabilities, labels)
    return f"{recall:.1f} ({calibration_error(truth, probabilities, labels):.3f})"
