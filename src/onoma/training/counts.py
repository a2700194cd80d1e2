"""What is learnt from the rows alike for every family."""

from typing import NamedTuple

import pandas as pd

from onoma.answers.given import GivenNames
from onoma.answers.plausibility import Plausibility
from onoma.names.lexicon import Lexicon


class Counts(NamedTuple):
    sizes: dict[str, float]  # of each label, for the default prior
    lexicon: Lexicon | None
    plausibility: Plausibility
    scripts: list[str]


class AllRows(NamedTuple):
    """For the refit: the same with the held-out rows too."""

    surnames: pd.DataFrame
    given: GivenNames | None
    counts: Counts
