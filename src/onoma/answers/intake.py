"""People as they were typed -> people that a model can score."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np

from onoma.answers.folder import shipped
from onoma.answers.scorer import Scorer
from onoma.arrays import Array, distinct
from onoma.errors import OnomaError
from onoma.names.batch import Texts, cleaned
from onoma.parsing import screening
from onoma.parsing.columns import holds_full_names
from onoma.parsing.people import Names, People, Rows, Style, as_column, take
from onoma.parsing.reader import NameReader
from onoma.parsing.several import Splitter

_FULL_NAMES_AT_ONCE = 1 << 17  # more share more words, and take more memory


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


def _distinct_texts(cells: Sequence[Any]) -> tuple[Texts, Array]:
    with suppress(TypeError):  # a cell that cannot be hashed, which `cleaned` refuses
        names, places = distinct(cells)
        if set(map(type, names)) <= {str, NoneType}:  # and no numbers, since 1 would equal True
            return cleaned(names), places
    names, places = distinct(cleaned(cells))
    return Texts(names), places


def _split_cells(scorer: Scorer, typed: People, style: Style) -> tuple[People, Array]:
    splitter = Splitter(style.separator or "", name_reader(scorer) if style.order else None)
    cells, names, given = splitter.split(typed.surnames, typed.given)
    owners = np.array(cells, np.intp)
    countries = None if typed.countries is None else typed.countries[owners]
    return People(names, countries, None if typed.given is None else given), owners


def _taken_apart(scorer: Scorer, names: Texts, style: Style) -> People:
    if style.order is None:
        surnames, status = screening.screen(names)
        return People(surnames, status=status)
    starts = range(0, len(names) or 1, _FULL_NAMES_AT_ONCE)
    pieces = (Texts(names[start : start + _FULL_NAMES_AT_ONCE]) for start in starts)
    parts = [name_reader(scorer).split(piece, style.order) for piece in pieces]
    surnames, given = (Texts(chain(*(part[n] for part in parts))) for n in (0, 1))
    status, orders = (np.concatenate([part[n] for part in parts]) for n in (2, 3))
    return People(surnames, None, None if style.surname_only else given, status, orders)


def read_rows(scorer: Scorer, typed: People, style: Style, missing: Collection[str] = ()) -> Rows:
    """Screened, with any cells split and any full names taken apart. Each different name is read once.
    `missing` are the markers of a missing value."""
    cells = None
    if style.separator:
        typed, cells = _split_cells(scorer, typed, style)
    names, places = _distinct_texts(typed.surnames)
    markers = int(_blank(names, missing).take(places).sum()) if missing else 0
    people = _taken_apart(scorer, names, style)

    keys, columns = places, {}
    if typed.countries is not None and len(places):
        keys = keys * (np.ptp(typed.countries) + 1) + typed.countries - typed.countries.min()
    if typed.given is not None and not style.surname_only:
        given, of_row = _distinct_texts(typed.given)
        _blank(given, missing)
        keys = keys * len(given) + of_row
        columns["given"] = screening.screen(given)[0], of_row
    if keys is not places:
        _, firsts, of_key = np.unique(keys, return_index=True, return_inverse=True)
        details = {name: take(values, own[firsts]) for name, (values, own) in columns.items()}
        countries = None if typed.countries is None else typed.countries[firsts]
        people, places = (
            replace(people.take(places[firsts]), countries=countries, **details),
            of_key,
        )
    return Rows(people, places, cells, () if cells is None else typed.surnames, markers)


def _blank(names: Texts, markers: Collection[str]) -> Array:
    """In place. Returns which they were."""
    found = np.zeros(len(names), bool)
    for marker in (frozenset(markers) - {""}).intersection(names) if markers else ():
        found[place := names.index(marker)], names[place] = True, ""
    return found
