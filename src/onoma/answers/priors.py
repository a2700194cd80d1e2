"""How likely each label is taken to be, before the name is seen."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from onoma.errors import OnomaError
from onoma.names.batch import Array
from onoma.names.text import label_key

_LEAST_SHARE = 1e-4  # for a label that a prior leaves out: rare, never impossible


def _pairs(shares: Any) -> Iterable[tuple[str, float]]:
    if not hasattr(shares, "columns"):
        return cast(Iterable[tuple[str, float]], shares.items())
    if not {"origin", "share"} <= set(shares.columns) or len(set(shares["origin"])) < len(shares):
        raise OnomaError("a prior needs the columns origin and share, with each origin once")
    return zip(shares["origin"], shares["share"], strict=True)


def prior_from_shares(shares: Any, labels: list[str]) -> Array:
    """From a mapping, or a table of `origin` and `share`. Labels left out share what remains of 1."""
    places = {label_key(label): place for place, label in enumerate(labels)}
    prior = np.full(len(labels), np.nan)
    for label, share in _pairs(shares):
        if label_key(label) not in places:
            raise OnomaError(
                f"the prior names {label!r}, which the model lacks. `onoma info` lists its labels"
            )
        if not 0 <= share < np.inf:
            raise OnomaError(f"the prior gives {label!r} the share {share}. Shares are 0 or more")
        prior[places[label_key(label)]] = share
    if not np.nansum(prior):
        raise OnomaError("the prior gives no label a share above 0")
    left_out = np.isnan(prior)
    prior[left_out] = max(1 - np.nansum(prior), 0) / max(left_out.sum(), 1)
    prior = np.maximum(prior / prior.sum(), _LEAST_SHARE)
    return cast(Array, (prior / prior.sum()).astype(np.float32))
