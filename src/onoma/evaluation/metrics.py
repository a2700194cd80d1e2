"""The figures by which a model is judged, in the pipeline and in `onoma evaluate` alike."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from onoma.answers.fields import set_sizes
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.estimates.categories import Categories
from onoma.names import text
from onoma.parsing.people import People

_DRAWS = 200  # of the bootstrap
HEADLINE = ("accuracy", "balanced_accuracy", "macro_f1", "top3_accuracy", "log_loss", "ece")
COVERAGE = 0.9
ENOUGH_ROWS = 10  # a share of fewer says too little
_CALIBRATION_BINS = 10
LEAST_CHANCE = 1e-6  # in the log loss, also for a label that the model lacks


def _categories(scorer: Scorer, wanted: set[str]) -> Categories:
    """The model's labels, with a group in place of its origins where the rows are labelled with it."""
    groups = wanted - set(scorer.labels)
    own = [
        group if label not in wanted and (group := scorer.groups.get(label)) in groups else label
        for label in scorer.labels
    ]
    return Categories.of(own)


def _judged(probabilities: Array, status: Array, truth: Array) -> dict[str, Array]:
    """The fields of `Outcomes` that have a value for each row, for one batch."""
    known = probabilities.shape[1]
    answered = text.answered(status)
    scored = answered & (truth < known)
    chance = probabilities[np.arange(len(truth)), truth.clip(max=known - 1)]
    # A tie goes to the earlier label, as it does in a ranking.
    tied = (probabilities == chance[:, None]) & (np.arange(known) < truth[:, None])
    above = (probabilities > chance[:, None]) | tied
    return {
        "predicted": np.where(answered, probabilities.argmax(axis=1), -1),
        "confidence": probabilities.max(axis=1) * answered,
        "chance": np.where(truth < known, np.where(answered, chance, 1 / known), LEAST_CHANCE),
        "place": np.where(scored, above.sum(axis=1), np.inf),
        "ahead": np.where(scored, (probabilities * above).sum(axis=1), 1),
        "set_size": set_sizes(probabilities, COVERAGE) * answered,
        "ok": status == text.OK,
    }


@dataclass(frozen=True)
class Outcomes:
    """How a model did on each labelled row. A row with no answer, or with a label that the model
    lacks, counts as wrong."""

    labels: list[str]  # the model's, then any that only the rows have
    mix: Array  # the label mix that the model assumes
    truth: Array
    predicted: Array  # -1 where there is no answer
    confidence: Array
    chance: Array  # the probability given to the true label
    place: Array  # of the true label in the ranking, from 0
    ahead: Array  # the probability of the labels ranked above it
    set_size: Array  # of the set that reaches COVERAGE
    ok: Array
    weights: Array

    @classmethod
    def of(
        cls,
        scorer: Scorer,
        rows: pd.DataFrame,
        people: People | None = None,
        *,
        by_bearers: bool = False,
        among: Sequence[str] | None = None,
    ) -> Self:
        """`people` stands in for the rows' surnames, where more is known of them. `among` are all
        the labels of a file of which these rows are a part."""
        codes, wanted = pd.factorize(rows["label"])
        categories, merge = _categories(scorer, set(wanted if among is None else among))
        known = len(categories)
        labels = categories + sorted(set(wanted) - set(categories))
        truth = pd.Index(labels).get_indexer(wanted)[codes]
        people = People(rows["surname"].tolist()) if people is None else people
        parts = []
        for part, batch in people.batches():
            probabilities, status, *_ = scorer.answer(batch)
            merged = probabilities @ merge if known < len(merge) else probabilities
            parts.append(_judged(merged, status, truth[part]))
        mix = np.pad(scorer.prior @ merge, (0, len(labels) - known))
        weights = rows["count"].to_numpy(np.float64) if by_bearers else np.ones(len(rows))
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return cls(labels, mix, truth, weights=weights, **columns)

    @cached_property
    def right(self) -> Array:
        right: Array = self.predicted == self.truth
        return right

    def _totals(self, labels: Array, weights: Array) -> Array:
        return np.bincount(labels + 1, weights, len(self.labels) + 1)[1:]

    @cached_property
    def support(self) -> Array:
        """The weight of each label's rows."""
        return self._totals(self.truth, self.weights)

    @cached_property
    def assumed_weights(self) -> Array:
        """Row weights that give the labels present the mix that the model assumes."""
        weights: Array = self.weights * (self.mix / np.maximum(self.support, 1e-12))[self.truth]
        return weights / (weights.sum() or 1)

    def _by_label(self) -> dict[str, Array]:
        support = self.support
        answers = self._totals(self.predicted, self.weights)
        hits = self._totals(self.truth, self.weights * self.right)
        present = support > 0
        support, answers, hits = support[present], answers[present], hits[present]
        return {
            "label": np.array(self.labels, object)[present],
            "rows": np.bincount(self.truth, minlength=len(self.labels))[present],
            "recall": hits / support,
            "precision": hits / np.maximum(answers, 1e-12),
            "f1": 2 * hits / (support + answers),
        }

    def by_label(self) -> pd.DataFrame:
        """Recall, precision and F1 of each label that the rows have."""
        return pd.DataFrame(self._by_label())

    def confusion(self) -> Array:
        """[true label, predicted label] weights, of the rows that have an answer."""
        size, answered = len(self.labels), self.predicted >= 0
        cells = (self.truth * size + self.predicted)[answered]
        return np.bincount(cells, self.weights[answered], size * size).reshape(size, size)

    @cached_property
    def bins(self) -> Array:
        """Each row's band of confidence."""
        bins: Array = (self.confidence * _CALIBRATION_BINS).astype(int)
        return bins.clip(max=_CALIBRATION_BINS - 1)

    def headline(self) -> dict[str, float]:
        by_label = self._by_label()
        gaps = np.bincount(self.bins, self.assumed_weights * (self.confidence - self.right))
        values = (
            np.average(self.right, weights=self.weights),
            by_label["recall"].mean(),
            by_label["f1"].mean(),
            np.average(self.place < 3, weights=self.weights),
            np.average(-np.log(np.maximum(self.chance, LEAST_CHANCE)), weights=self.weights),
            np.abs(gaps).sum(),
        )
        return _rounded(dict(zip(HEADLINE, values, strict=True)))

    def trust(self) -> dict[str, float]:
        """Whether `ok` and `origin_set` keep their word, under the label mix that the model assumes."""
        weights = self.assumed_weights
        return _rounded({
            "ok_share": weights @ self.ok,
            "ok_precision": weights @ (self.ok & self.right) / (weights @ self.ok or 1),
            "set90_coverage": weights @ (self.ahead < COVERAGE),
            "set90_size": weights @ self.set_size,
        })  # fmt: skip

    def weighted(self, bearers: pd.Series | Array) -> Self:
        return replace(self, weights=np.asarray(bearers, np.float64))

    def condensed(self, *others: Self) -> Self:
        """These and the others, with one row for all that `headline` and `by_label` treat alike."""
        columns: dict[str, Any] = {
            field.name: np.concatenate([getattr(part, field.name) for part in (self, *others)])
            for field in fields(self)[2:]
        }
        whole, size = replace(self, **columns), len(self.labels) + 1
        keys = ((whole.truth * size + whole.predicted) * _CALIBRATION_BINS + whole.bins) * 2 + (
            whole.place < 3
        )
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(places, whole.weights)

        def means(values: Array) -> Array:
            found: Array = np.bincount(places, values * whole.weights) / weights.clip(1e-300)
            return found

        merged: dict[str, Any] = {name: column[firsts] for name, column in columns.items()}
        merged["confidence"] = means(whole.confidence)
        merged["chance"] = np.exp(means(np.log(np.maximum(whole.chance, LEAST_CHANCE))))
        merged["weights"] = weights
        return replace(self, **merged)

    def always(self, label: str) -> Self:
        """The outcomes of answering one label whatever the name."""
        return replace(self, predicted=np.full(len(self.truth), self.labels.index(label)))


def _rounded(figures: dict[str, Any]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in figures.items()}


def bootstrap(outcomes: Outcomes, folds: pd.Series | None = None) -> pd.DataFrame:
    """The headline figures of each draw. Rows of one fold are drawn together, as the split deals
    them. Two models get the same draws, so their difference is paired."""
    units = np.arange(len(outcomes.truth)) if folds is None else pd.factorize(folds)[0]
    times = (np.random.default_rng(seed).exponential(size=len(units)) for seed in range(_DRAWS))
    return pd.DataFrame(
        replace(outcomes, weights=outcomes.weights * each[units]).headline() for each in times
    )


def all_figures(spellings: Outcomes, people: Outcomes) -> dict[str, Any]:
    return {
        **spellings.headline(),
        **spellings.trust(),
        "people": people.headline() | people.trust(),
    }


def given_figures(scorer: Scorer, people: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Accuracy on the people who have a given name, without it and with it: all, and by sex."""
    if scorer.given is None or not len(rows := people[people["given"] != ""]):
        return {}
    both = People(rows["surname"].tolist(), given=rows["given"].tolist())
    right = {
        "surname_alone": Outcomes.of(scorer, rows).right,
        "with_given_name": Outcomes.of(scorer, rows, both).right,
    }
    sexes = rows["sex"].str[:1].str.lower() if "sex" in rows else pd.Series("", rows.index)
    women, men = sexes.isin(["f", "w"]), sexes == "m"
    kinds = {"all": sexes.notna(), "women": women, "men": men, "others": ~women & ~men}
    return {
        kind: {"rows": int(own.sum()), "people": float(rows["count"][own].sum())}
        | _rounded({k: np.average(v[own], weights=rows["count"][own]) for k, v in right.items()})
        for kind, own in kinds.items()
        if own.any()
    }
