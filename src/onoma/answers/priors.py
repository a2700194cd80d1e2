"""How likely each label is taken to be, before the name is seen."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.estimates.categories import members

EQUAL = "equal"
_LEAST_SHARE = 1e-4  # for a label that a prior leaves out: rare, never impossible


def _pairs(shares: Any) -> Iterable[tuple[str, float]]:
    if not hasattr(shares, "columns"):
        return cast(Iterable[tuple[str, float]], shares.items())
    if not {"origin", "share"} <= set(shares.columns) or len(set(shares["origin"])) < len(shares):
        raise OnomaError("a prior needs the columns origin and share, with each origin once")
    return zip(shares["origin"], shares["share"], strict=True)


def prior_from_shares(
    shares: Any, labels: list[str], groups: Mapping[str, str], default: Array
) -> Array:
    """Labels left out share what remains of 1, and a group's labels what it is given. Origins
    divide these as the default prior has them."""
    if isinstance(shares, str):
        if shares != EQUAL:
            raise OnomaError(f"a prior is a mapping, a table or {EQUAL!r}, not {shares!r}")
        return np.full(len(labels), 1 / len(labels), np.float32)
    named = []
    for name, share in _pairs(shares):
        if not (places := members(name, labels, groups)):
            raise OnomaError(
                f"the prior names {name!r}, which the model lacks. `onoma info` lists its labels"
            )
        if not 0 <= share < np.inf:
            raise OnomaError(f"the prior gives {name!r} the share {share}. Shares are 0 or more")
        named.append((places, share))
    prior = np.full(len(labels), np.nan)
    # Labels first: beside Hindi, South Asian stands for the rest of that group.
    for places, share in sorted(named, key=lambda entry: len(entry[0])):
        free = [place for place in places if np.isnan(prior[place])]
        prior[free] = share * default[free] / default[free].sum()
    if not np.nansum(prior):
        raise OnomaError("the prior gives no label a share above 0")
    left_out = np.isnan(prior)
    spread = default if groups else np.ones(len(labels))  # only origins have sizes in the world
    prior[left_out] = max(1 - np.nansum(prior), 0) * spread[left_out] / spread[left_out].sum()
    prior = np.maximum(prior / prior.sum(), _LEAST_SHARE)
    return cast(Array, (prior / prior.sum()).astype(np.float32))
