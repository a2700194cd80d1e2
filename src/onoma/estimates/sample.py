"""A list's people as a few weighted units, and the variance of anything that is summed over them."""

from typing import NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.parsing.people import People

Z = 1.96  # for 95%


class Spread(NamedTuple):
    """How some estimates would vary from one sample to the next."""

    independent: Array  # their variances, if no rows belonged together
    clusters: Array | None = None
    pulls: Array | None = None  # [clusters, estimates]: how far each cluster moves each
    count_of_clusters: Array | float = 0  # with their copies; or those behind each estimate

    @property
    def variance(self) -> Array:
        """With few clusters it is raised, so that Z does what Student's t would."""
        if self.pulls is None:
            return self.independent
        free = np.maximum(self.count_of_clusters - 1, 1e-6)
        student = 1 + 1.21 / free + 1.44 / free**2 + 2.83 / free**3.6  # t / Z, to within 1%
        variance: Array = (self.pulls**2).sum(axis=0) * (1 + 1 / free) * student**2
        return variance

    def correlation(self, other: Self) -> Array:
        """With the same estimates for another list, which has some of the same clusters."""
        if (
            self.pulls is None
            or other.pulls is None
            or self.clusters is None
            or other.clusters is None
        ):
            return np.zeros(len(self.independent))
        _, own, others = np.intersect1d(self.clusters, other.clusters, True, True)
        shared = (self.pulls[own] * other.pulls[others]).sum(axis=0)
        correlation: Array = shared / np.sqrt(self.variance * other.variance).clip(1e-30)
        return correlation


class Sample(NamedTuple):
    """One list, or one value of `by`. A unit is all its rows of one name in one cluster."""

    people: People
    rows: int
    weights: Array  # they sum to 1
    outcomes: Array  # each unit's mean
    squares: (
        Array  # [3, units]: its rows' squared weights, summed, times 1, the outcome and its square
    )
    clusters: Array | None
    copies: Array  # how many clusters each unit's cluster stands for

    @property
    def size(self) -> float:
        """How many people these are worth, clusters apart. For survey weights it is Kish's size."""
        return float(1 / self.squares[0].sum())

    def spread(self, effects: Array, expected: Array | None = None) -> Spread:
        """`effects` is [units, estimates]: how far a row of weight 1 would move each estimate. With
        `expected`, that is for each unit by which the row's outcome exceeds it."""
        squares, totals = self.squares[0], self.weights
        if expected is not None:
            plain, by_outcome, by_square = self.squares
            squares = (by_square - 2 * expected * by_outcome + expected**2 * plain).clip(0)
            totals = totals * (self.outcomes - expected)
        independent = (squares.astype(np.float32) @ effects**2).astype(np.float64)
        if self.clusters is None:
            return Spread(independent)
        order = np.argsort(self.clusters, kind="stable")
        clusters, starts = np.unique(self.clusters[order], return_index=True)
        moved = effects * (totals / np.sqrt(self.copies)).astype(np.float32)[:, None]
        pulls = np.add.reduceat(moved[order], starts, dtype=float)
        return Spread(independent, clusters, pulls, float(self.copies[order[starts]].sum()))

    def clusters_behind(self, members: Array) -> Array:
        """For [units, categories] probabilities: how many clusters each category's people are worth."""
        parts = self.spread(members / (self.weights @ members).clip(1e-30).astype(np.float32)).pulls
        behind: Array = (
            np.full(members.shape[1], np.inf)
            if parts is None
            else 1 / (parts**2).sum(axis=0).clip(1e-30)
        )
        return behind


def wilson(share: Array, variance: Array, size: Array) -> tuple[Array, Array]:
    """Wilson's interval, which keeps a width at 0 and at 1, widened by the variance that comes on
    top where labels are hard to tell apart."""
    size = np.maximum(size, 1e-6)
    plain = share * (1 - share) / size
    pad = Z**2 / size
    shift = pad * (0.5 - share) / (1 + pad)
    margin = np.sqrt(Z**2 * plain + pad**2 / 4) / (1 + pad)
    extra = Z * np.sqrt((variance - plain).clip(0))
    low = share - np.hypot(margin - shift, extra)
    high = share + np.hypot(margin + shift, extra)
    return low.clip(0), high.clip(max=1)


def design_effects(spread: Spread, slight: Array | float) -> Array:
    """By how much clusters multiply each variance. One that is as `slight` as a few people's goes by
    the others."""
    overall = (spread.variance.sum() + 1e-30) / (spread.independent.sum() + 1e-30)
    effects: Array = (spread.variance + slight * overall) / (spread.independent + slight)
    return effects.clip(1, 1e12)


def gap_margins(own: Array, others: Array, correlation: Array) -> Array:
    """[2, estimates]: how far below and above a difference its interval reaches, from the same for its
    two sides. It is the method of Newcombe, and of Zou and Donner."""
    turned = others[::-1]
    margins: Array = np.sqrt((own**2 + turned**2 - 2 * correlation * own * turned).clip(0))
    return margins
