"""A user's table as a stream of people."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from onoma.answers import intake
from onoma.answers.countries import describe_unknown
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.cli.progress import collector_paused, progress
from onoma.errors import OnomaError, say
from onoma.names import text
from onoma.parsing.grammar import Order
from onoma.parsing.people import People, Rows, Style
from onoma.parsing.reader import ORDERS
from onoma.tables import columns, headers
from onoma.tables.cells import blank_markers, names_in
from onoma.tables.table import NA_VALUES, Chunk, ReadOptions, Table

FULL_NAME_ADVICE = "Add --full-name to take them apart, or --no-full-name to score them whole"
_ENOUGH_FOR_AN_ORDER, _PLAINLY_ONE_ORDER = 20, 0.85
_CHUNKS_AT_ONCE = 8
_CHARACTERS_AT_ONCE, _OTHER_CHARACTERS = 8_000_000, 400  # in all; and allowed for the rest of a row


class Block(NamedTuple):
    """Some chunks of a table, and their people. The more rows are read together, the more repeat."""

    chunks: list[Chunk]
    rows: Rows

    def column(self, place: int) -> list[str]:
        return list(chain.from_iterable(chunk.column(place) for chunk in self.chunks))

    def pieces(self) -> Iterator[tuple[Chunk, slice]]:
        """The table's rows, with one for each person, and their places in `rows`."""
        if (cells := self.rows.cells) is None:
            ends = list(accumulate(len(chunk.lines) for chunk in self.chunks))
            yield from zip(self.chunks, map(slice, [0, *ends], ends), strict=True)
            return
        # Each of a paper's 5,000 authors gets a copy of their cell, so few of those go out at once.
        lengths = np.bincount(cells, list(map(len, self.rows.texts)))[cells] + _OTHER_CHARACTERS
        cuts = np.flatnonzero(np.diff(lengths.cumsum() // _CHARACTERS_AT_ONCE)) + 1
        for start, end in pairwise([0, *cuts.tolist(), len(cells)]):
            yield self.chunks[0].repeated(cells[start:end].tolist()), slice(start, end)


@dataclass
class Source:
    """The reading options of a command, and what reading has found."""

    file: str
    column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quoting: bool | None = None
    na_values: str | None = None
    full_name: bool | None = None
    name_order: Order = "auto"
    surname_only: bool = False
    split_names: str | None = None
    given_column: str | None = None
    country: str | None = None
    country_column: str | None = None
    show_progress: bool = True
    markers: int = field(default=0, init=False)
    unknown_countries: Counter[str] = field(default_factory=Counter, init=False)
    _orders: Counter[str] = field(default_factory=Counter, init=False)
    _checked: bool = field(default=False, init=False)
    what_was_read: str = field(default="", init=False)

    def __post_init__(self) -> None:
        if self.name_order != "auto" or (self.surname_only and self.full_name is None):
            self.full_name = True
        if self.country and self.country_column:
            raise OnomaError("give --country or --country-column, not both")

    @property
    def missing(self) -> Sequence[str]:
        return (
            NA_VALUES
            if self.na_values is None
            else [cell.strip() for cell in self.na_values.split(",")]
        )

    def options(self, *columns: str | None, plain_list: bool = False) -> ReadOptions:
        named = [
            column
            for column in (self.column, self.given_column, self.country_column, *columns)
            if column
        ]
        return ReadOptions(
            self.encoding,
            self.delimiter,
            self.sheet,
            self.header,
            named,
            plain_list,
            self.quoting,
            (self.split_names or "").strip(),
        )

    @property
    def style(self) -> Style:
        return Style(
            self.name_order if self.full_name else None, self.surname_only, self.split_names
        )

    @property
    def shows_surname(self) -> bool:
        return bool(self.full_name or self.split_names)

    def check(self, scorer: Scorer) -> None:
        """Refuse at once what this model cannot use."""
        intake.country_rows(scorer, [] if self.country_column else self.country, 0, Counter())
        if self.given_column:
            intake.check_given(scorer, self.style)

    def rows(
        self,
        scorer: Scorer,
        place: str,
        names: list[str],
        given: list[str] | None = None,
        countries: list[str] | None = None,
    ) -> Rows:
        """Some cells' people, ready to score. `place` is what a message calls the names."""
        country = self.country if countries is None else countries
        known = intake.country_rows(scorer, country, len(names), self.unknown_countries)
        rows = intake.read_rows(scorer, People(names, known, given), self.style, self.missing)
        self.markers += rows.markers
        if self.full_name is None and not self._checked and any(rows.people.surnames):
            self._checked = True
            typed = blank_markers(list(rows.texts or names), self.missing)[0]
            if intake.look_like_full_names(typed, scorer):
                raise OnomaError(f"{place} holds full names. {FULL_NAME_ADVICE}")
        if rows.people.orders is not None:
            counts = np.bincount(rows.people.orders[rows.places], minlength=len(ORDERS)).tolist()
            self._orders.update(dict(zip(ORDERS[1:], counts[1:], strict=True)))
        return rows

    def read(self, scorer: Scorer, table: Table) -> Iterator[Block]:
        """The columns are found at once, before any row is read."""
        place = columns.require_column(table, headers.SURNAME, self.column, "--column")
        others = [
            columns.find_column(table, (), self.given_column, "--given-column"),
            columns.find_column(table, (), self.country_column, "--country-column"),
        ]
        if table.guessed_header:
            raise columns.unclear_header(table)
        self.check(scorer)
        self.what_was_read = columns.what_was_read(table, place)
        return self._read(scorer, table, place, others)

    def _read(
        self, scorer: Scorer, table: Table, place: int, others: list[int | None]
    ) -> Iterator[Block]:
        self.markers = 0
        self.unknown_countries.clear()
        self._orders.clear()
        called = f"{table.name}: the column {table.header[place]!r}"
        with collector_paused(), progress(self.show_progress) as advance:
            while chunks := list(islice(table.chunks, 1 if self.split_names else _CHUNKS_AT_ONCE)):
                names, *details = (
                    None
                    if at is None
                    else list(chain(*(names_in(table, own, at) for own in chunks)))
                    for at in (place, *others)
                )
                yield Block(chunks, self.rows(scorer, called, names or [], *details))
                advance(len(names or ()))
                del chunks, names, details  # before the next are read

    def say_unknown_countries(self) -> None:
        if self.unknown_countries:
            say(describe_unknown(self.unknown_countries))

    def summary(self, statuses: Array) -> str:
        counts = [
            f"{n:,} {status}"
            for status, n in zip(text.STATUSES, statuses.tolist(), strict=True)
            if n
        ]
        markers = (
            f" ({self.markers:,} of the empty held a marker such as NA)" if self.markers else ""
        )
        hint = ". --split-names scores each of several" if statuses[text.SEVERAL_NAMES] else ""
        return (", ".join(counts) or "none") + markers + hint

    def order_advice(self) -> str:
        """Each row is read by itself, so only the user can say that a whole list is in one order."""
        total = self._orders.total()
        if self.name_order != "auto" or total < _ENOUGH_FOR_AN_ORDER:
            return ""
        ((order, rows),) = self._orders.most_common(1)
        if rows < _PLAINLY_ONE_ORDER * total:
            return ""
        return (
            f" Of {total:,} names that could be in either order, {rows:,} were read as {order}. "
            f"If all are, add --name-order {order}."
        )
