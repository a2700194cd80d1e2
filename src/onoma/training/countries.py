"""Counts each country's labels, in a user's own data."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from onoma.answers.countries import Countries
from onoma.arrays import Array

_FEW_OWN_PEOPLE = 10
ANYWHERE = 0.05  # of each prior is the default one, so that no minority is erased


def count_countries(
    persons: pd.DataFrame, names: list[list[str]], labels: Sequence[str], default: Array
) -> Countries | None:
    """Each is drawn towards the default prior. `names` has every country's codes and names."""
    rows = Countries(names, default, default).rows_of(persons["country"].tolist(), Counter())
    counts = pd.crosstab(
        rows, persons["label"].to_numpy(), persons["count"].to_numpy(), aggfunc="sum"
    )
    counts = counts[counts.index >= 0].reindex(columns=list(labels)).fillna(0)
    if counts.empty:
        return None
    mixes = counts.to_numpy() + _FEW_OWN_PEOPLE * default
    priors = (1 - ANYWHERE) * mixes / mixes.sum(axis=1, keepdims=True) + ANYWHERE * default
    return Countries([names[row] for row in counts.index], *[priors.astype(np.float32)] * 2)
