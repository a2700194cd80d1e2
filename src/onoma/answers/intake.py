"""People as they were typed -> people that a model can score."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from onoma.answers.folder import shipped
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.parsing import screening
from onoma.parsing.columns import holds_full_names
from onoma.parsing.people import Names, People, Style, as_column
from onoma.parsing.reader import NameReader


def name_reader(scorer: Scorer | None = None) -> NameReader:
    """The model's own, or else the shipped one's."""
    reader = (scorer and scorer.name_reader) or shipped().name_reader
    assert reader
    return reader


def look_like_full_names(names: Sequence[Any], scorer: Scorer | None = None) -> bool:
    return holds_full_names(names, lambda: name_reader(scorer))


def country_rows(scorer: Scorer, country: Names, size: int, unknown: Counter[str]) -> Array | None:
    """One country must be known. In a column, the values that are not go into `unknown`."""
    if country is None:
        return None
    if scorer.countries is None:
        raise OnomaError(
            "this model has no priors by country. Train it on data with a `country` column"
        )
    if isinstance(country, str):
        return np.full(size, scorer.countries.known_row(country))
    return scorer.countries.rows_of(as_column(country, size, "country"), unknown)


def check_given(scorer: Scorer, style: Style) -> None:
    """For a caller that has a column of given names."""
    if style.order:
        raise OnomaError("full names bring their own given names, so pass no others")
    if scorer.given is None:
        raise OnomaError(
            "this model has learnt no given names. Train it on data with a `given` column"
        )


def prepared(scorer: Scorer, people: People, style: Style) -> People:
    """Screened, with any full names taken apart."""
    if style.order is None:
        surnames, status = screening.screen(people.surnames)
        given = people.given and screening.screen(people.given)[0]
        return People(surnames, people.countries, None if style.surname_only else given, status)
    surnames, given, status, orders = name_reader(scorer).split(people.surnames, style.order)
    return People(surnames, people.countries, None if style.surname_only else given, status, orders)
