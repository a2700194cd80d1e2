"""Rows of (form, label, count) as the arrays that every family trains on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse, special

from onoma.arrays import Array
from onoma.names.batch import Batch, encode

_MAX_HELD_OUT = 40_000  # rows; more would only slow each fit
_SCALES = (0.6, 0.7, 0.8, 0.9, 1.0)


def damped(counts: Array) -> Array:
    """A name's weight in learning spellings: a common name counts for more, but far from in full."""
    weights: Array = np.minimum(counts, counts**0.35)
    return weights


def spelling_weights(rows: pd.DataFrame) -> pd.Series:
    """Each row's part of its form's damped count."""
    bearers = rows.groupby("form")["count"].transform("sum").to_numpy()
    return rows["count"] * damped(bearers) / bearers


@dataclass(frozen=True)
class Examples:
    """Distinct normal forms, with sparse [forms, labels] matrices."""

    forms: list[str]
    labels: list[str]
    counts: sparse.csr_array  # bearers
    weights: sparse.csr_array

    @classmethod
    def of(cls, rows: pd.DataFrame, labels: list[str] | None = None) -> Self:
        labels = labels or sorted(rows["label"].unique())
        codes, forms = pd.factorize(rows["form"])
        places = (codes, pd.Index(labels).get_indexer(pd.Index(rows["label"])))
        counts = rows["count"].to_numpy(np.float32)
        weights = (rows["weight"] if "weight" in rows else spelling_weights(rows)).to_numpy(
            np.float32
        )
        shape = (len(forms), len(labels))
        return cls(
            forms.tolist(),
            labels,
            sparse.csr_array((counts, places), shape),
            sparse.csr_array((weights, places), shape),
        )

    @cached_property
    def batch(self) -> Batch:
        return encode(self.forms)

    def rows(self, places: Array | slice) -> pd.DataFrame:
        """Some of the (form, label) pairs, with their weights as `count`."""
        pairs = self.weights.tocoo()
        forms, labels = (own[places] for own in pairs.coords)
        columns = {"form": [self.forms[n] for n in forms], "label": np.array(self.labels)[labels]}
        return pd.DataFrame(columns).assign(count=pairs.data[places])

    @cached_property
    def sample(self) -> "HeldOut":
        """Some training rows, weighted as held-out rows are, for the training curves."""
        pairs = self.weights.tocoo()
        chances = pairs.data.astype(float)
        size = min(max(pairs.nnz // 20, 500), 10_000)  # few, so that an epoch hardly slows
        drawn = np.random.default_rng(0).choice(pairs.nnz, size, p=chances / chances.sum())
        return HeldOut.of(self.rows(np.unique(drawn)), self.labels)


@dataclass(frozen=True)
class HeldOut:
    """Rows that training has not seen, weighted so that all labels weigh about the same."""

    forms: list[str]
    targets: Array
    weights: Array
    given: Sequence[str] = ()

    @classmethod
    def of(cls, rows: pd.DataFrame, labels: list[str], *, by_bearers: bool = False) -> Self:
        rows = rows[rows["label"].isin(labels)].sample(frac=1, random_state=0)
        rows = rows.groupby("label").head(max(_MAX_HELD_OUT // len(labels), 100))
        targets = pd.Index(labels).get_indexer(pd.Index(rows["label"]))
        weights = rows["count"].to_numpy(np.float64) if by_bearers else np.ones(len(rows))
        # A label with a handful of rows says less than its share.
        sizes = np.bincount(targets)[targets]
        weights = weights / np.bincount(targets, weights)[targets] * sizes / (sizes + 3)
        given = rows["given"].tolist() if "given" in rows else ()
        return cls(rows["form"].tolist(), targets, weights / weights.sum(), given)

    @cached_property
    def batch(self) -> Batch:
        return encode(self.forms)

    def where(self, kept: Array) -> Self:
        return type(self)(list(compress(self.forms, kept)), self.targets[kept], self.weights[kept])

    def of_targets(self, values: Array) -> Array:
        """From [rows, labels], each row's value for its own label."""
        own: Array = values[np.arange(len(values)), self.targets]
        return own

    def weights_under(self, mix: Array) -> Array:
        """The rows' weights where labels occur in this mix."""
        weights: Array = self.weights * mix[self.targets]
        return weights / (weights.sum() or 1)

    def loss_and_accuracy(self, scores: Array, mix: Array) -> tuple[float, float]:
        """Where labels occur in this mix, and at the scores' best scale: overconfidence is no fault
        yet, since calibration removes it."""
        weights = self.weights_under(mix)

        def at_scale(scale: float) -> tuple[float, float]:
            logs = special.log_softmax(scale * scores + np.log(mix), axis=1)
            loss = -self.of_targets(logs) @ weights
            return float(loss), float((logs.argmax(axis=1) == self.targets) @ weights)

        return min(map(at_scale, _SCALES))


class Validation(NamedTuple):
    spellings: HeldOut  # names that training has not seen
    people: HeldOut  # bearers drawn at random, most of them with a name that it has

    @classmethod
    def of(cls, val: pd.DataFrame, val_people: pd.DataFrame, labels: list[str]) -> Self:
        return cls(HeldOut.of(val, labels), HeldOut.of(val_people, labels, by_bearers=True))

    @classmethod
    def nothing(cls, labels: list[str]) -> Self:
        rows = pd.DataFrame(columns=["form", "label", "count"])
        return cls.of(rows, rows, labels)
