"""A user's table as a stream of people."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from onoma.answers import intake
from onoma.answers.countries import describe_unknown
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.cli.progress import collector_paused, progress
from onoma.cli.workers import in_workers
from onoma.errors import OnomaError, say
from onoma.names import text
from onoma.names.texts import cleaned
from onoma.parsing.people import ORDERS, Order, People, Rows, Style
from onoma.tables import columns, headers
from onoma.tables.cells import names_in
from onoma.tables.table import NA_VALUES, Chunk, ReadOptions, Table

FULL_NAME_ADVICE = "Add --full-name to take them apart, or --no-full-name to score them whole"
_ENOUGH_FOR_AN_ORDER, _PLAINLY_ONE_ORDER = 20, 0.85
_CHUNKS_AT_ONCE = 4
_CHARACTERS_AT_ONCE, _OTHER_CHARACTERS = 8_000_000, 400  # in all; and allowed for the rest of a row


class Block(NamedTuple):
    """Some chunks of a table, and their people. The more rows are read together, the more repeat."""

    chunks: list[Chunk]
    rows: Rows
    result: Any  # of the work that was asked for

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

    def typed(
        self,
        scorer: Scorer,
        names: list[str],
        given: list[str] | None = None,
        countries: list[str] | None = None,
    ) -> People:
        country = self.country if countries is None else countries
        return People(
            names, intake.country_rows(scorer, country, len(names), self.unknown_countries), given
        )

    def rows(self, scorer: Scorer, typed: People) -> Rows:
        return intake.read_rows(scorer, typed, self.style, self.missing)

    def note(self, scorer: Scorer, rows: Rows, place: str) -> None:
        """For the summary. `place` is what a message calls the names."""
        self.markers += rows.markers
        if self.full_name is None and not self._checked and any(rows.people.surnames):
            self._checked = True
            if intake.look_like_full_names(list(rows.people.surnames[rows.places]), scorer):  # type: ignore[call-overload]
                raise OnomaError(f"{place} holds full names. {FULL_NAME_ADVICE}")
        if rows.people.orders is not None:
            counts = np.bincount(rows.people.orders[rows.places], minlength=len(ORDERS)).tolist()
            self._orders.update(dict(zip(ORDERS[1:], counts[1:], strict=True)))

    def read(self, scorer: Scorer, table: Table, work: Callable[[Rows], Any]) -> Iterator[Block]:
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
        self.markers = 0
        self.unknown_countries.clear()
        self._orders.clear()
        return self._blocks(scorer, table, [place, *others], work)

    def _jobs(
        self, scorer: Scorer, table: Table, places: list[Any]
    ) -> Iterator[tuple[list[Chunk], People]]:
        """`places` are the columns of names, of given names and of countries."""
        while chunks := list(islice(table.chunks, 1 if self.split_names else _CHUNKS_AT_ONCE)):
            names, given, countries = (
                None if at is None else list(chain(*(names_in(table, own, at) for own in chunks)))
                for at in places
            )
            assert names is not None
            # Cleaned names go to a worker more quickly. But cleaning drops a cell as long as several people's.
            names = names if self.split_names else cleaned(names)
            yield chunks, self.typed(scorer, names, given, countries)

    def _blocks(
        self, scorer: Scorer, table: Table, places: list[Any], work: Callable[[Rows], Any]
    ) -> Iterator[Block]:
        def done(typed: People) -> tuple[Rows, Any]:
            return (rows := self.rows(scorer, typed)), work(rows)

        called = f"{table.name}: the column {table.header[places[0]]!r}"
        jobs = self._jobs(scorer, table, places)
        with collector_paused(), progress(self.show_progress) as advance:
            # A network's library has threads of its own, which do not survive a fork.
            for chunks, (rows, result) in in_workers(done, jobs, not scorer.model.libraries):
                self.note(scorer, rows, called)
                yield Block(chunks, rows, result)
                advance(sum(len(chunk.lines) for chunk in chunks))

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
