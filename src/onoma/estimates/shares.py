"""A counted list -> its make-up, as rows, as a frame or as a prior."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.estimates.categories import Categories
from onoma.estimates.mixture import FLOORED_POWERS, POWERS, Mixture, fit_mixture
from onoma.estimates.tally import Counted, Scorer, Tally
from onoma.names import text
from onoma.names.batch import batch_slices
from onoma.parsing.people import People

if TYPE_CHECKING:
    import pandas as pd

_DECIMALS = 6  # or pandas would print a share of 1e-12, and the rest in that notation


class Share(NamedTuple):
    group: Hashable  # the value of `by`
    origin: str
    share: float
    low: float
    high: float
    rows: int
    sampling_low: float
    sampling_high: float


def _mixture(scorer: Scorer, counted: Counted) -> Mixture:
    """The mean prior of the rows' countries is a weak prior for the list. A row's own country is
    evidence, as far as it differs from that mean."""
    people, weights = counted.people(), counted.weights()
    weights = (weights / weights.sum()).astype(np.float32)
    has_countries = people.countries is not None and people.countries.max() >= 0
    evidence = np.empty((len(people), len(scorer.labels)), np.float32)
    country = np.zeros(len(scorer.labels), np.float32)
    for part, batch in people.batches():
        evidence[part] = scorer.likelihoods(batch)
        if has_countries:
            priors = scorer.priors(batch)
            evidence[part] *= priors
            country += weights[part] @ priors
    powers = FLOORED_POWERS if scorer.calibration.floored else POWERS
    if not has_countries:
        return fit_mixture(evidence, weights, counted.size, powers)
    evidence /= country
    return fit_mixture(evidence, weights, counted.size, powers, country)


def share_rows(tally: Tally, categories: Categories) -> list[Share]:
    """Each group's largest share first."""
    if not tally.groups:
        raise OnomaError("no row has a name that the model can read, and a weight above 0")
    rows = []
    for group, counted in tally.groups.items():
        found = _mixture(tally.scorer, counted).estimate(categories.merge)
        values = np.column_stack(found).round(_DECIMALS).tolist()
        for place in np.argsort(-found.share, kind="stable").tolist():
            share, low, high, *sampling = values[place]
            name = categories.names[place]
            rows.append(Share(group, name, share, low, high, counted.rows, *sampling))
    return rows


def estimated_prior(tally: Tally) -> dict[str, float]:
    """A list's make-up, to tag the same list with. Empty where it has no names."""
    if not tally.groups:
        return {}
    (counted,) = tally.groups.values()
    found, labels = _mixture(tally.scorer, counted), tally.scorer.labels
    # No spelling may vouch for itself, or a lone Lee would make its own list part Korean. One
    # more bearer, spread over all labels, keeps a short list from ruling any out.
    largest = (found.memberships.T * found.weights).max(axis=1)
    shares = (found.share - largest).clip(0) + 1 / found.size / len(labels)
    return dict(zip(labels, shares.tolist(), strict=True))


def _as_weights(weights: list[Any]) -> Array:
    import pandas as pd

    if any(isinstance(weight, str) and weight for weight in weights):
        raise OnomaError("weights must be numbers. As text, 1.200 could mean two things")
    sizes: Array = pd.to_numeric(pd.Series(weights)).fillna(0).to_numpy(np.float64)
    if not ((sizes >= 0) & (sizes < np.inf)).all():
        raise OnomaError("weights must be 0 or more")
    return sizes


def shares_frame(
    scorer: Scorer,
    size: int,
    batches: Iterator[People],
    categories: Categories,
    by: list[Any] | None,
    weights: list[Any] | None,
) -> "pd.DataFrame":
    import pandas as pd

    sizes = None if weights is None else _as_weights(weights)
    if by is not None:
        values = pd.Series(by, dtype=object)
        by = values.where(values.notna(), None).tolist()  # no two NaN are equal
    tally = Tally(scorer)
    for part, batch in zip(batch_slices(size), batches, strict=True):
        tally.add(batch, by and by[part], None if sizes is None else sizes[part])
    frame = pd.DataFrame(share_rows(tally, categories))
    frame.attrs["rows_left_out"] = int(tally.statuses[text.EMPTY :].sum())
    return frame if by is not None else frame.drop(columns="group")
