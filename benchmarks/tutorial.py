"""Accuracy and time on the tutorial names."""

import functools

import numpy as np
import pandas as pd
import peers
from common import DATA, read, side_by_side, table, timed
from plain import RECIPES
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupShuffleSplit, ParameterGrid

from onoma.names import text
from onoma.sklearn import SurnameClassifier

FAMILIES = (*RECIPES, "ngram")
_RECIPE_FOLDS = 1  # the plain scripts take five minutes a fold
_NAMES_A_LABEL = (5, 27, 200)
_GRIDS = {
    "fastText": (
        peers.FastText,
        {
            "minn": [1, 2],
            "maxn": [4, 5],
            "epoch": [5, 10, 25],
            "lr": [0.3, 0.8],
            "dim": [64],
            "bucket": [200_000],
        },
    ),
    "scikit-learn": (peers.Logistic, {"C": [3, 10, 30, 100], "max_iter": [100]}),
}


def _folds(names):
    return text.fold_all(text.normalize_all(names))


def _scores(truth, predicted):
    return 100 * np.mean(truth == predicted), f1_score(truth, predicted, average="macro")


def _tuned(peer, grid, rows):
    """The settings and balance with the best sum of accuracy and macro-F1, on a fifth of these rows."""
    fit, val = (
        rows.iloc[part]
        for part in next(
            GroupShuffleSplit(1, test_size=0.2, random_state=0).split(
                rows, groups=_folds(rows["surname"])
            )
        )
    )
    tried = []
    for settings in ParameterGrid(grid):
        model = peer(fit["surname"], fit["label"], np.ones(len(fit)), **settings)
        for balance in (0, 0.25, 0.5):
            accuracy, f1 = _scores(val["label"], model.predict(val["surname"], balance))
            tried.append((accuracy / 100 + f1, settings, balance))
    return max(tried, key=lambda result: result[0])[1:]


@functools.cache
def _each_fold():
    rows = read("tutorial/folds.csv")
    return [(rows[rows["fold"] != fold], rows[rows["fold"] == fold]) for fold in range(5)]


def _fit(family, rows):
    return SurnameClassifier(family, random_state=1337).fit(rows["surname"], rows["label"])


def _cell(results):
    accuracy, f1 = np.mean(results, axis=0)
    return f"{accuracy:.1f} / {f1:.3f}"


@functools.cache
def _folds_of(most):
    """The folds, with at most this many training names a label. None keeps them all."""
    if most is None:
        return _each_fold()
    return [
        (train.sample(frac=1, random_state=0).groupby("label").head(most), test)
        for train, test in _each_fold()
    ]


@functools.cache
def _peer_cell(name, most):
    """The peer's scores, and the settings that tuning on the first fold's training rows gave."""
    peer, grid = _GRIDS[name]
    rows = _folds_of(most)[0][0]
    if "epoch" in grid:  # fastText needs more passes over fewer rows
        more = (len(_each_fold()[0][0]) / len(rows)) ** 0.5
        grid = grid | {"epoch": [round(more * epochs) for epochs in grid["epoch"]]}
    settings, balance = _tuned(peer, grid, rows)
    results = []
    for train, test in _folds_of(most):
        model = peer(train["surname"], train["label"], np.ones(len(train)), **settings)
        results.append(_scores(test["label"], model.predict(test["surname"], balance)))
    chosen = ", ".join(f"{key} {value}" for key, value in {**settings, "balance": balance}.items())
    return _cell(results), chosen


@functools.cache
def _family_cell(family, most):
    return _cell(
        [
            _scores(test["label"], _fit(family, train).predict(test["surname"]))
            for train, test in _folds_of(most)
        ]
    )


def against_peers():
    """Models trained from nothing. `transfer` is in `learning_curve`."""
    rows = [[name, *_peer_cell(name, None)] for name in _GRIDS]
    rows += [[f"`{name}`", _family_cell(name, None), "defaults"] for name in FAMILIES]
    return table(["Model", "Accuracy / macro-F1", "Settings"], rows)


def learning_curve():
    rows = [
        [
            most or "All",
            f"{np.mean([len(train) for train, _ in _folds_of(most)]):,.0f}",
            *(_peer_cell(name, most)[0] for name in _GRIDS),
            *(_family_cell(family, most) for family in ("ngram", "transfer")),
        ]
        for most in (*_NAMES_A_LABEL, None)
    ]
    header = ["Names a label, at most", "Rows", *_GRIDS, "`ngram`"]
    return table([*header, "`transfer`, from the shipped model"], rows)


def against_recipes():
    rows, names = [], read("tutorial/folds.csv")["surname"].tolist()
    _fit("mlp", _each_fold()[0][0])  # so that neither side pays for torch's first use
    for family, recipe in RECIPES.items():
        scores, seconds = [], []
        for train, test in _each_fold()[:_RECIPE_FOLDS]:
            plain, plain_time = timed(functools.partial(recipe, train["surname"], train["label"]))
            ours, our_time = timed(functools.partial(_fit, family, train))
            scores.append(
                [_scores(test["label"], model.predict(test["surname"])) for model in (plain, ours)]
            )
            seconds.append((plain_time, our_time))
        (plain_time, our_time), scores = np.mean(seconds, axis=0), np.array(scores)
        slow, quick = side_by_side(
            functools.partial(plain.predict, names),
            functools.partial(ours.classifier_.predict, names),
        )
        training = f"{plain_time:.1f} s → {our_time:.1f} s, **{plain_time / our_time:.1f}×**"
        rows.append(
            [
                f"`{family}`",
                _cell(scores[:, 0]),
                _cell(scores[:, 1]),
                training,
                f"{len(names) / slow:,.0f} → {len(names) / quick:,.0f}, **{slow / quick:.1f}×**",
            ]
        )
    return table(["Family", "Published recipe", "Our defaults", "Training", "Names a second"], rows)


def published_splits():
    book = read("tutorial/surnames_with_splits.csv").rename(columns={"nationality": "label"})
    lectures = [
        pd.read_csv(
            DATA / f"tutorial/names_{side}.csv.gz",
            names=["surname", "label"],
            keep_default_na=False,
        )
        for side in ("train", "test")
    ]
    rows = []
    for family in FAMILIES:
        row = [f"`{family}`"]
        for train, test in (lectures, [book[book["split"] == side] for side in ("train", "test")]):
            right = _fit(family, train).predict(test["surname"]) == test["label"]
            leaked = pd.Index(_folds(test["surname"])).isin(_folds(train["surname"]))
            row += [f"{100 * right.mean():.1f}", f"{100 * right[~leaked].mean():.1f}"]
        rows.append(row)
    return table(
        [
            "Family",
            "Lectures, leaks included",
            "Leaks left out",
            "Book, leaks included",
            "Leaks left out",
        ],
        rows,
    )
