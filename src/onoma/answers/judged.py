"""People whose surnames' own origins are known. Several may be right for one name."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from onoma.answers.fields import SET_SEPARATOR
from onoma.answers.intake import country_rows
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.parsing.people import People

if TYPE_CHECKING:
    import pandas as pd


def accepted_among(labels: Sequence[str], origins: Sequence[str]) -> Array:
    """[people, labels]"""
    return np.array([np.isin(labels, own.split(SET_SEPARATOR)) for own in origins])


class Judged(NamedTuple):
    people: People  # with given names and countries
    accepted: Array  # [people, labels]

    @classmethod
    def of(cls, scorer: Scorer, rows: "pd.DataFrame") -> Self:
        """`rows` have `surname`, `given`, `country` and `origins`."""
        countries = country_rows(scorer, rows["country"].tolist(), len(rows), Counter())
        people = People(rows["surname"].tolist(), countries, rows["given"].tolist())
        return cls(people, accepted_among(scorer.labels, rows["origins"].tolist()))

    def ways(self) -> dict[str, People]:
        """The people as a user may know them."""
        surnames, given = self.people.surnames, self.people.given
        return {
            "surname": People(surnames),
            "given": People(surnames, given=given),
            "country": self.people,
        }

    def chances(self, probabilities: Array) -> Array:
        chances: Array = (probabilities * self.accepted).sum(axis=1)
        return chances

    def right(self, probabilities: Array) -> Array:
        right: Array = self.accepted[np.arange(len(probabilities)), probabilities.argmax(axis=1)]
        return right
