"""A list's make-up, and its differences from another's.

The constants were tuned on the lists that benchmarks/lists.py and findings.py draw from their tuning halves.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.estimates.categories import Categories
from onoma.estimates.mixture import Mixture, mixtures, overlap
from onoma.estimates.sample import Spread, design_effects, gap_margins, wilson
from onoma.estimates.tally import Tally
from onoma.names.text import label_key

DECIMALS = 6  # or pandas would print a share of 1e-12, and the rest in that notation
# The allowance for the model's error, below a share and above it, is a sum over its `doubts`.
_ERROR = np.array([[1.8, 0.45, 0.12, 0], [2.6, 0.25, 0.1, 0.06]])
_ERROR_OF_A_DIFFERENCE = np.array([1.4, 0.13, 0.25, 0.28])  # by the changes in those
_FEW_PEOPLE = 5


class Share(NamedTuple):
    group: Hashable  # the value of `by`
    origin: str
    share: float
    low: float
    high: float
    rows: int
    sampling_low: float
    sampling_high: float
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None


class Estimate(NamedTuple):
    """Of one list, for each category."""

    share: Array
    margins: Array  # [2, categories]: of the sampling interval, below and above
    doubts: Array  # [4, categories]
    spread: Spread
    rows: int


def _disputed(pairs: Array, merge: Array) -> Array:
    """For each category, the chance that the first draw falls in it and the second outside."""
    disputed: Array = (merge * (pairs @ (1 - merge))).sum(axis=0)
    return disputed


def estimate(mixture: Mixture, merge: Array) -> Estimate:
    """`merge` is [labels, categories]. Doubt between the labels of one category cancels out."""
    sample, own = mixture.sample, mixture.share
    together = overlap(mixture.memberships, sample.weights)
    # The delta method. One more person moves the shares, which moves everyone's prior, and so on.
    feedback = (np.diag(own) - together) * mixture.pull
    effect = np.linalg.solve((np.eye(len(own)) - feedback).T, merge).astype(np.float32)
    spread = sample.spread(mixture.memberships @ effect - own.astype(np.float32) @ effect)
    times = design_effects(spread, _FEW_PEOPLE / sample.size**2)

    share = (own @ merge).clip(0, 1)
    low, high = wilson(share, spread.independent * times, sample.size / times)
    doubts = (
        _disputed(together, merge),  # what is still in dispute, given the list's mix
        _disputed(
            mixture.ambiguity, merge
        ),  # what the names alone leave open; the mix may be wrong
        np.sqrt(share * (1 - share)),  # names that mislead without any doubt
        share,  # and those among the category's own people
    )
    return Estimate(
        share, np.array([share - low, high - share]), np.array(doubts), spread, sample.rows
    )


def _difference(own: Estimate, base: Estimate) -> list[Array]:
    """Where two lists have one mix, the model errs alike in both. The rest of its error is allowed for."""
    gap = own.share - base.share
    if own is base:
        return [gap] * 3
    sampling = gap_margins(own.margins, base.margins, own.spread.correlation(base.spread))
    below, above = np.hypot(sampling, _ERROR_OF_A_DIFFERENCE @ np.abs(own.doubts - base.doubts))
    return [gap, (gap - below).clip(-1), (gap + above).clip(max=1)]


def _key(value: Any) -> str:
    return label_key(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def _bases(groups: Iterable[Any], reference: Any) -> dict[Any, Any]:
    """The group that each is compared with. With several columns, the reference is a value of one of
    them, and the others stay the same; or it has a value for each."""
    groups = list(groups)
    # Letter case counts only where it alone tells two groups apart.
    key = _key if len({tuple(map(_key, own or ())) for own in groups}) == len(groups) else repr
    values = {own: tuple(map(key, own or ())) for own in groups}
    by_values = {keys: group for group, keys in values.items()}
    whole = reference if isinstance(reference, tuple) else str(reference).split(",")
    if (base := tuple(map(key, whole))) in by_values:
        return dict.fromkeys(values, by_values[base])
    wanted = key(reference)
    columns = {place for keys in by_values for place, own in enumerate(keys) if own == wanted}
    if len(columns) != 1:
        shown = "; ".join(", ".join(map(str, own)) for own in groups[:10])
        cause = "is a value of several columns" if columns else "is no value"
        raise OnomaError(
            f"the reference {reference!r} {cause} of `by`. The first groups with usable rows are: {shown}"
        )
    (place,) = columns
    bases = {group: (*keys[:place], wanted, *keys[place + 1 :]) for group, keys in values.items()}
    return {group: by_values[base] for group, base in bases.items() if base in by_values}


def share_rows(tally: Tally, categories: Categories, reference: Any = None) -> list[Share]:
    """Each group's largest share first."""
    found = {group: estimate(mixture, categories.merge) for group, mixture in mixtures(tally)}
    bases = {} if reference is None else _bases(found, reference)
    rows = []
    for group, own in found.items():
        sides = np.array([[-1], [1]])
        bounds = (own.share + sides * np.hypot(own.margins, _ERROR @ own.doubts)).clip(0, 1)
        gaps = _difference(own, found[bases[group]]) if group in bases else []
        values = np.array([own.share, *bounds, *(own.share + sides * own.margins), *gaps])
        for place in np.argsort(-own.share, kind="stable").tolist():
            share, low, high, *rest = values[:, place].round(DECIMALS).tolist()
            rows.append(Share(group, categories.names[place], share, low, high, own.rows, *rest))
    return rows


def estimated_prior(tally: Tally) -> dict[str, float]:
    """A list's make-up, to tag the same list with. Empty where it has no names."""
    if not any(tally.samples()):
        return {}
    ((_, found),) = mixtures(tally)
    # No spelling may vouch for itself, or a lone Lee would make its own list part Korean. One
    # more bearer, spread over all labels, keeps a short list from ruling any out.
    largest = (found.memberships.T * found.sample.weights.astype(np.float32)).max(axis=1)
    shares = (found.share - largest).clip(0) + 1 / found.sample.size / len(found.share)
    return dict(zip(tally.scorer.labels, shares.tolist(), strict=True))
