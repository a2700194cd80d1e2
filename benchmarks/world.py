"""Accuracy, calibration and list estimates of models trained on the world corpus."""

import random
import string

import numpy as np
import pandas as pd
import peers
from anyascii import anyascii
from common import ORIGINS, OUTSIDE, params, read, table, world_rows
from onoma.workflow.fitting import fit_classifier, refit

import onoma
from onoma.evaluation.metrics import Outcomes, all_figures
from onoma.prepare.enrich import enrich_rows
from onoma.prepare.normalize import merge_duplicates
from onoma.prepare.split import split_rows

_GRIDS = {
    "fastText": (
        peers.FastText,
        [
            peers.WORLD_FASTTEXT,
            peers.WORLD_FASTTEXT | {"epoch": 10},
            peers.WORLD_FASTTEXT | {"lr": 0.15},
        ],
    ),
    "scikit-learn": (
        peers.Logistic,
        [{"C": c, "solver": "saga", "max_iter": 8} for c in (10, 40, 160)],
    ),
}


def _outside():
    return [read(f"outside/{name}.csv") for name in OUTSIDE]


def _as_outside(probabilities, labels):
    """The outside sets have no Welsh, and call Jones English."""
    return np.where(
        np.isnan(probabilities[:, 0]),
        "",
        np.where(np.array(labels) == "Welsh", "English", labels)[
            np.nan_to_num(probabilities).argmax(axis=1)
        ],
    )


def _recall(truth, predicted, weights=None):
    right, weights = (
        pd.Series(np.asarray(truth) == predicted),
        np.ones(len(truth)) if weights is None else np.asarray(weights),
    )
    return (
        100
        * (
            (right * weights).groupby(np.asarray(truth)).sum()
            / pd.Series(weights).groupby(np.asarray(truth)).sum()
        ).mean()
    )


def _calibration_error(truth, probabilities, labels):
    """Ten bins, with the set's labels weighted alike, and Welsh added to English."""
    merged = (
        pd.DataFrame(np.nan_to_num(probabilities).T)
        .groupby(np.where(np.array(labels) == "Welsh", "English", labels))
        .sum()
        .T
    )
    confidence, weights = merged.max(axis=1), 1 / truth.map(truth.value_counts())
    gaps = (confidence - (merged.idxmax(axis=1) == truth)) * weights
    return (
        gaps.groupby((confidence * 10).astype(int).clip(upper=9)).sum().abs().sum() / weights.sum()
    )


def _row(name, probabilities_of, labels):
    cells = []
    for rows in _outside():
        probabilities = probabilities_of(rows["surname"])
        recall = _recall(rows["label"], _as_outside(probabilities, labels))
        cells.append(
            f"{recall:.1f} ({_calibration_error(rows['label'], probabilities, labels):.3f})"
        )
    return [name, *cells]


def _split(settings):
    return split_rows(
        world_rows(), settings.split.val, settings.split.test, settings.split.bearers, settings.seed
    )


def peers_outside():
    tables, rows = _split(params()).tables, []
    raw, people = merge_duplicates(world_rows(), ["label", "form"]), tables["val_people"]
    for name, (peer, grid) in _GRIDS.items():

        def merit(settings, peer=peer):
            model = peer(
                tables["train"]["surname"],
                tables["train"]["label"],
                tables["train"]["count"],
                **settings,
            )
            return _recall(people["label"], model.predict(people["surname"], 1), people["count"])

        best = max(grid, key=merit)
        corpora = {"raw corpus": (raw["surname"], raw["label"], raw["count"])}
        if name == "fastText":
            cleaned = enrich_rows(world_rows(), set(), ORIGINS, params().enrich, 0)
            corpora["our cleaned and added rows"] = (
                cleaned["form"],
                cleaned["label"],
                np.maximum(cleaned["count"], cleaned["weight"]),
            )
        for corpus, columns in corpora.items():
            model = peer(*columns, **best)
            shown = ", ".join(f"{key} {value}" for key, value in best.items())
            rows.append(
                _row(
                    f"{name}, {corpus} ({shown})",
                    lambda names, model=model: model.probabilities(names, 1),
                    model.labels,
                )
            )
    return rows


def against_peers():
    rows, own = peers_outside(), []
    for family in ("ngram", "hybrid"):
        settings = params(model=family, balance=1)
        split = _split(settings)
        classifier = fit_classifier(split, settings, ORIGINS)
        figures = all_figures(
            Outcomes.of(classifier, split.tables["test"]),
            Outcomes.of(classifier, split.tables["test_people"], by_bearers=True),
        )
        for name, values in (
            ("unseen spellings", figures),
            ("people at random", figures["people"]),
        ):
            own.append(
                [
                    f"`{family}`, {name}",
                    *(
                        f"{100 * values[k]:.1f}"
                        for k in (
                            "balanced_accuracy",
                            "top3_accuracy",
                            "ok_share",
                            "ok_precision",
                            "set90_coverage",
                        )
                    ),
                    f"{values['ece']:.3f}",
                ]
            )
        classifier = refit(classifier, world_rows(), settings, ORIGINS)
        rows.append(_row(f"`{family}`", classifier.predict_proba, classifier.labels))
    shipped = onoma.load()
    rows.append(_row("The shipped model", shipped.predict_proba, shipped.labels))
    rows.append(
        _row(
            "The same, on upper-case ASCII",
            lambda names: shipped.predict_proba([anyascii(n).upper() for n in names]),
            shipped.labels,
        )
    )
    header = [
        "Own test split",
        "Macro recall",
        "Top 3",
        "Answers `ok`",
        "Of those, right",
        "90% sets cover",
        "Calibration error",
    ]
    return table(["Model", *OUTSIDE], rows) + "\n\n" + table(header, own)


def mashing():
    chance, model, rows = random.Random(0), onoma.load(), []
    keys = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    kinds = {
        "Random letters": lambda: "".join(
            chance.choices(string.ascii_lowercase, k=chance.randint(5, 12))
        ),
        "One row of keys": lambda: "".join(
            chance.choices(chance.choice(keys), k=chance.randint(5, 12))
        ),
        "Runs along the rows": lambda: "".join(
            chance.choice(keys)[chance.randint(0, 3) :][: chance.randint(3, 6)] for _ in range(2)
        ),
    }
    for kind, make in kinds.items():
        rows.append(
            [
                kind,
                f"{(model.predict([make() for _ in range(5000)])['origin_status'] == 'uncertain').mean():.1%}",
            ]
        )
    return table(["Made-up input", "Marked `uncertain`"], rows)


def shares(seed=1, lists=30):
    chance, model, rows = np.random.default_rng(seed), onoma.load(), []
    for name, source in zip(OUTSIDE, _outside(), strict=True):
        source = source.assign(
            top=_as_outside(model.predict_proba(source["surname"]), model.labels)
        )
        source = source[source["top"] != ""]
        sizes, results = source["label"].value_counts(), []
        for _ in range(lists):
            mix = pd.Series(chance.dirichlet(np.full(len(sizes), 0.3)), sizes.index)
            drawn = source.sample(
                20_000, replace=True, weights=source["label"].map(mix / sizes), random_state=chance
            )
            truth = drawn["label"].value_counts(normalize=True)
            found = (
                model.shares(drawn["surname"]).replace("Welsh", "English").groupby("origin").sum()
            )
            errors = [
                truth.sub(guess, fill_value=0).abs().sum() / 2
                for guess in (drawn["top"].value_counts(normalize=True), found["share"])
            ]
            large = truth[truth >= 0.01]
            bounds = found.loc[large.index]
            results.append(
                [
                    *errors,
                    large.between(bounds["low"], bounds["high"]).mean(),
                    (bounds["high"] - bounds["low"]).mean(),
                ]
            )
        counting, em, covered, width = np.mean(results, axis=0)
        rows.append(
            [
                name,
                f"{counting:.3f}",
                f"{em:.3f}",
                f"**{em / counting:.2f}**",
                f"{covered:.0%}",
                f"{100 * width:.1f}",
            ]
        )
    return table(
        [
            "Names from",
            "Counting",
            "`shares`",
            "Ratio",
            "Intervals that cover",
            "Their width, points",
        ],
        rows,
    )


def origins():
    model = onoma.load()
    sizes, figures = model.info["rows_by_label"], model.info["figures"]
    rows = [
        [
            label,
            model.groups[label],
            f"{sizes[label]:,}",
            *(f"{100 * figures[key][label]:.0f}" for key in ("recall", "people_recall")),
        ]
        for label in model.labels
    ]
    return table(["Origin", "Group", "Spellings", "Recall, unseen", "Recall, people"], rows)
