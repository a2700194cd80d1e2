"""An outcome's mean for each origin.

If the outcome depends on a name only through its origin, then each row's expected outcome is the
origins' rates, weighted by its probabilities. So the rates are a regression on those. Grouping by the
first origin, or averaging with the probabilities as weights, would pull the rates together.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.estimates.categories import Categories, members
from onoma.estimates.mixture import Mixture, mixtures, overlap
from onoma.estimates.sample import Z, design_effects, gap_margins, wilson
from onoma.estimates.shares import DECIMALS
from onoma.estimates.tally import Tally
from onoma.names.text import label_key

DETAIL = 2  # a small origin's rate needs more of a long list than its share does
LEAST_PEOPLE = 20  # an origin with fewer is left out
_LEAST_CLUSTERS = 1.9  # and so is one in a single cluster, which has no spread to go by
_DIGITS = 6  # a rate may be of any size, so these are significant ones
_PULL = 1  # of the overall mean on each rate, in people; without it an absent origin has no rate
# The allowance for the model's error is a sum over `doubts`, tuned as that of shares is.
_ERROR = np.array([2, 0.2])
_FEW_PEOPLE = 3


class Rate(NamedTuple):
    group: Hashable  # the value of `by`
    origin: str
    rate: float
    low: float
    high: float
    share: float
    rows: int  # the origin's share of them
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None


class Rates(NamedTuple):
    rows: list[Rate]
    too_small: int  # how many rows belong to origins that are left out


class Estimate(NamedTuple):
    """Of one list, for each category."""

    rate: Array
    margins: Array  # [2, categories]: of the sampling interval, below and above
    doubts: Array  # [2, categories]: which way, and how far, the model's error may have pulled each
    correlation: Array  # with the last category's rate


def estimate(mixture: Mixture, merge: Array, yes_or_no: bool) -> Estimate:
    sample, chances, share = mixture.sample, mixture.memberships, mixture.share
    mean = sample.weights @ sample.outcomes
    together = overlap(chances, sample.weights)
    inverse = np.linalg.inv(together + np.eye(len(share)) * _PULL / sample.size)
    above_mean = inverse @ (
        (sample.weights * (sample.outcomes - mean)).astype(np.float32) @ chances
    )
    within = merge * share[:, None] / (share @ merge)  # each category's mix of labels
    rate = mean + above_mean @ within

    effects = chances @ (inverse @ within).astype(np.float32)
    expected = mean + (chances @ above_mean.astype(np.float32)).astype(np.float64)
    spread = sample.spread(effects, expected)
    if spread.pulls is not None:  # a small origin may lie in a few of the list's many clusters
        spread = spread._replace(
            count_of_clusters=sample.clusters_behind(chances @ merge.astype(np.float32))
        )
    # How many people each rate is worth. Names that could be of several origins count for less.
    people = 1 / (sample.squares[0].astype(np.float32) @ effects**2)
    times = design_effects(spread, spread.independent * _FEW_PEOPLE / people + 1e-30)
    if yes_or_no:
        rate = rate.clip(0, 1)
        low, high = wilson(rate, spread.independent * times, people / times)
        margins = np.array([rate - low, high - rate])
    else:
        student = 1 + 2 / people
        margins = np.tile(Z * student * np.sqrt(spread.independent * times), (2, 1))
    gaps = sample.spread(effects - effects[:, -1:], expected)
    own, of_gaps = (
        s.independent if s.pulls is None else (s.pulls**2).sum(axis=0) for s in (spread, gaps)
    )
    correlation = (own + own[-1] - of_gaps) / (2 * np.sqrt(own * own[-1])).clip(1e-30)

    # Some of those counted in a category are from those that look like it, or from anywhere.
    alike = mixture.ambiguity * share / np.diag(mixture.ambiguity).clip(1e-12) ** 0.5
    strangers = (merge.T @ alike) * (1 - merge.T)
    from_alike = strangers @ above_mean - strangers.sum(axis=1) * (rate - mean)
    doubts = np.array([from_alike / (merge.T @ alike).sum(axis=1), mean - rate])
    return Estimate(rate, margins, doubts, correlation.clip(-1, 1))


def _reference_column(tally: Tally, categories: Categories, reference: str | None) -> Array:
    """[labels]: which of them make up the reference. It may be a category, an origin or a group."""
    column = np.zeros(len(categories.merge), np.float32)
    keys = list(map(label_key, categories.names))
    if reference is None:
        return column + 1
    if label_key(str(reference)) in keys:
        return categories.merge[:, keys.index(label_key(str(reference)))]
    if not (places := members(str(reference), tally.scorer.labels, tally.scorer.groups)):
        raise OnomaError(
            f"the reference {reference!r} is no origin, group or category. `onoma info` lists those"
        )
    column[places] = 1
    return column


def _columns(found: Estimate, yes_or_no: bool) -> Array:
    """The rate and its bounds, and the same for its difference from the last."""
    sides, gap = np.array([[-1], [1]]), found.rate - found.rate[-1]
    margins = np.hypot(found.margins, _ERROR @ np.abs(found.doubts))
    of_gap = gap_margins(found.margins, found.margins[:, -1:], found.correlation)
    of_gap = np.hypot(of_gap, _ERROR @ np.abs(found.doubts - found.doubts[:, -1:]))
    bounds, gap_bounds = found.rate + sides * margins, gap + sides * of_gap
    if yes_or_no:
        bounds, gap_bounds = bounds.clip(0, 1), gap_bounds.clip(-1, 1)
    return np.array([found.rate, *bounds, gap, *gap_bounds])


def rate_rows(tally: Tally, categories: Categories, reference: str | None = None) -> Rates:
    """Each group's largest origin first."""
    base = _reference_column(tally, categories, reference)
    rows, too_small, compared = [], 0.0, False
    for group, mixture in mixtures(tally):
        sample, shares = mixture.sample, mixture.share @ categories.merge
        candidates = np.column_stack([categories.merge, base])
        enough = mixture.share @ candidates * sample.size >= LEAST_PEOPLE - 0.5
        enough[enough] = (
            sample.clusters_behind(mixture.memberships @ candidates[:, enough]) >= _LEAST_CLUSTERS
        )
        if not enough[:-1].any():
            too_small += sample.rows
            continue
        large = np.flatnonzero(enough[:-1])
        large = large[np.argsort(-shares[large], kind="stable")]
        too_small += (1 - shares[large].sum()) * sample.rows
        has_base = reference is not None and bool(enough[-1])
        compared |= has_base
        merge = np.column_stack(
            [categories.merge[:, large], base if has_base else np.ones(len(base))]
        )
        columns = _columns(estimate(mixture, merge, tally.yes_or_no), tally.yes_or_no)
        columns[3:, (merge == merge[:, -1:]).all(axis=0)] = 0  # the reference itself
        for place, exact in zip(large, columns.T.tolist(), strict=False):
            values = [float(f"{value:.{_DIGITS}g}") + 0.0 for value in exact]
            share = round(float(shares[place]), DECIMALS)
            own: Any = (*values[:3], share, round(share * sample.rows), *values[3:][: 3 * has_base])
            rows.append(Rate(group, categories.names[place], *own))
    if not rows:
        raise OnomaError(
            f"no origin has the {LEAST_PEOPLE} people that a rate needs, in more than one cluster. "
            "Add origins up by groups or a map"
        )
    if reference is not None and not compared:
        raise OnomaError(
            f"the reference {reference!r} has fewer than {LEAST_PEOPLE} people, or one cluster, in this list"
        )
    return Rates(rows, round(too_small))
