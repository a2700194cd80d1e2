"""People as they were typed -> people that a model can score."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from operator import ne
from typing import TYPE_CHECKING, Any

import numpy as np

from onoma.answers.folder import shipped
from onoma.answers.scorer import Scorer
from onoma.arrays import Array, one_of_each
from onoma.errors import OnomaError
from onoma.names.batch import batch_slices
from onoma.names.coded import Coded
from onoma.names.texts import Texts, blank_markers
from onoma.parsing import screening
from onoma.parsing.columns import holds_full_names
from onoma.parsing.people import Names, People, Rows, Style, as_column

if TYPE_CHECKING:  # most calls have surnames alone, and start more quickly without the parser
    from onoma.parsing.reader import NameReader

_FULL_NAMES_AT_ONCE = 1 << 17  # more share more words, and take more memory


def name_reader(scorer: Scorer | None = None) -> "NameReader":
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


def _split_cells(scorer: Scorer, typed: People, style: Style) -> tuple[People, Array]:
    from onoma.parsing.several import Splitter

    splitter = Splitter(style.separator or "", name_reader(scorer) if style.order else None)
    cells, names, given = splitter.split(typed.surnames, typed.given)
    owners = np.array(cells, np.intp)
    countries = None if typed.countries is None else typed.countries[owners]
    return People(names, countries, None if typed.given is None else given), owners


def _taken_apart(scorer: Scorer, names: Texts, style: Style) -> People:
    """One person for each name."""
    if style.order is None:
        surnames, status = screening.screen(names)
        return People(Coded(surnames, np.arange(len(names))), status=status)
    slices = batch_slices(len(names), _FULL_NAMES_AT_ONCE)
    pieces = (Texts(names[own]) for own in slices) if len(slices) > 1 else [names]
    parts = [name_reader(scorer).split(piece, style.order) for piece in pieces]
    last, first, statuses, orders = zip(*parts, strict=True)
    given = None if style.surname_only else Coded.joined(first)
    return People(Coded.joined(last), None, given, np.concatenate(statuses), np.concatenate(orders))


def _without_markers(cells: Sequence[Any], markers: Collection[str]) -> tuple[Coded, int]:
    """With each marker of a missing value made blank, and how many there were."""
    column = Coded.of(cells)
    if (values := blank_markers(column.values, markers)) is column.values:
        return column, 0
    marked = np.fromiter(map(ne, values, column.values), bool, len(values))
    return Coded(Texts(values), column.codes), int(column.spread(marked).sum())


def _distinct_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """One row of each kind, sorted by the first column, and each row's place among those."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if int(keys.max(initial=0)) * (size := int(column.max(initial=0)) + 3) > 1 << 62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * size + column + 2  # a country's row may be -2
    return one_of_each(keys)


def read_rows(scorer: Scorer, typed: People, style: Style, missing: Collection[str] = ()) -> Rows:
    """Screened, with any cells split and any full names taken apart. Every door comes through here, so
    that each different name is read once. `missing` are the markers of a missing value."""
    cells = None
    if style.separator:
        typed, cells = _split_cells(scorer, typed, style)
    names, markers = _without_markers(typed.surnames, missing)
    people, places = _taken_apart(scorer, names.values, style), names.codes
    given = None
    if typed.given is not None and not style.surname_only:
        given, _ = _without_markers(typed.given, missing)
        given = Coded(screening.screen(given.values)[0], given.codes)

    if style.order or given is not None or typed.countries is not None:
        # With the bearers of a surname side by side, it is scored in one batch alone.
        details = (given and given.codes, typed.countries)
        columns = [Coded.of(people.surnames).codes[places], places]
        rows, of_row = _distinct_rows(
            columns + [own for own in details if isinstance(own, np.ndarray)]
        )
        people, places = people.part(places[rows]), of_row
        countries = None if typed.countries is None else typed.countries[rows]
        people = replace(
            people, countries=countries, given=people.given if given is None else given[rows]
        )
    return Rows(people, places, cells, () if cells is None else typed.surnames, markers)
