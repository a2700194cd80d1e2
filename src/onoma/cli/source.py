"""A user's table as a stream of surnames, and the prior that goes with them."""

import gc
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from onoma.answers.classifier import Classifier
from onoma.answers.countries import describe_unknown
from onoma.answers.priors import EQUAL
from onoma.arrays import Array
from onoma.errors import OnomaError, say
from onoma.names import text
from onoma.parsing import fullnames
from onoma.parsing.people import People, Style
from onoma.parsing.several import Splitter
from onoma.tables import columns, headers
from onoma.tables.cells import blank_markers, names_in
from onoma.tables.numbers import NumberColumn
from onoma.tables.reading import open_table
from onoma.tables.table import NA_VALUES, Chunk, ReadOptions, Table

FULL_NAME_ADVICE = "Add --full-name to take them apart, or --no-full-name to score them whole"
_CHARACTERS_AT_ONCE, _OTHER_CHARACTERS = 8_000_000, 400  # in all; and allowed for the rest of a row


class Cells(NamedTuple):
    """Columns of a table, as they were typed."""

    names: list[str]
    given: list[str] | None = None
    countries: list[str] | None = None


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
    name_order: fullnames.Order = "auto"
    surname_only: bool = False
    split_names: str | None = None
    given_column: str | None = None
    country: str | None = None
    country_column: str | None = None
    show_progress: bool = True
    markers: int = field(default=0, init=False)
    unknown_countries: Counter[str] = field(default_factory=Counter, init=False)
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
        return Style(self.name_order if self.full_name else None, self.surname_only)

    @property
    def shows_surname(self) -> bool:
        return bool(self.full_name or self.split_names)

    def check(self, classifier: Classifier) -> None:
        """Refuse at once what this model cannot use."""
        classifier.country_rows([] if self.country_column else self.country, 0, Counter())
        if self.given_column:
            classifier.check_given(self.style)

    def _split(self, classifier: Classifier, cells: Cells, mark: str) -> tuple[list[int], Cells]:
        splitter = Splitter(
            mark, bool(self.full_name), lambda word: classifier.name_reader.is_given_name(word)
        )
        split = list(map(splitter.people, cells.names, cells.given or repeat("")))
        owners = [row for row, people in enumerate(split) for _ in people]
        return owners, Cells(
            [name for people in split for name, _ in people],
            cells.given and [given for people in split for _, given in people],
            cells.countries and [cells.countries[row] for row in owners],
        )

    def people(
        self, classifier: Classifier, cells: Cells, place: str
    ) -> tuple[list[int] | None, People]:
        """Some rows' people, ready to score, and each one's row where cells were split. `place` is
        what a message calls the names."""
        owners = None
        if self.split_names:
            owners, cells = self._split(classifier, cells, self.split_names)
        names, markers = blank_markers(cells.names, self.missing)
        self.markers += markers
        cells = cells._replace(names=names)
        if self.full_name is None and not self._checked and any(cells.names):
            self._checked = True
            if classifier.look_like_full_names(cells.names):
                raise OnomaError(f"{place} holds full names. {FULL_NAME_ADVICE}")
        country = self.country if cells.countries is None else cells.countries
        countries = classifier.country_rows(country, len(cells.names), self.unknown_countries)
        given = cells.given and blank_markers(cells.given, self.missing)[0]
        return owners, classifier.prepared(People(cells.names, countries, given), self.style)

    def read(self, classifier: Classifier, table: Table) -> Iterator[tuple[Chunk, People]]:
        """Each chunk with its people. The columns are found at once, before any is read."""
        place = columns.require_column(table, headers.SURNAME, self.column, "--column")
        others = [
            columns.find_column(table, (), self.given_column, "--given-column"),
            columns.find_column(table, (), self.country_column, "--country-column"),
        ]
        if table.guessed_header:
            raise columns.unclear_header(table)
        self.check(classifier)
        self.what_was_read = columns.what_was_read(table, place)
        return self._read(classifier, table, place, others)

    def _read(
        self, classifier: Classifier, table: Table, place: int, others: list[int | None]
    ) -> Iterator[tuple[Chunk, People]]:
        self.markers = 0
        self.unknown_countries.clear()
        called = f"{table.name}: the column {table.header[place]!r}"
        with _collector_paused(), _progress(self.show_progress) as advance:
            for chunk in table.chunks:
                texts = [None if at is None else names_in(table, chunk, at) for at in others]
                cells = Cells(names_in(table, chunk, place), *texts)
                owners, people = self.people(classifier, cells, called)
                if owners is None:
                    yield chunk, people
                else:
                    for part in _bounded_parts([len(cells.names[row]) for row in owners]):
                        yield chunk.repeated(owners[part]), people.part(part)
                advance(len(cells.names))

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


def _bounded_parts(cell_sizes: list[int]) -> Iterator[slice]:
    """Each of a paper's 5,000 authors gets a copy of their cell, so few of those go out at once."""
    start = size = 0
    for end, own in enumerate(cell_sizes, 1):
        size += own + _OTHER_CHARACTERS
        if size > _CHARACTERS_AT_ONCE or end == len(cell_sizes):
            yield slice(start, end)
            start, size = end, 0


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and Python's collector would scan each chunk of them many times."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def _progress(wanted: bool) -> Iterator[Any]:
    if not (wanted and sys.stderr.isatty()):
        yield lambda rows: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    parts = (BarColumn(), TextColumn("{task.completed:,.0f} rows"), TimeElapsedColumn())
    with Progress(
        *parts, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda rows: bar.advance(task, rows)


def with_prior_file(classifier: Classifier, path: str) -> Classifier:
    """The file has a column of labels and one of shares or counts, as `onoma shares` writes."""
    if path == EQUAL:
        return classifier.with_prior(EQUAL)
    if not Path(path).exists():
        raise OnomaError(f"--prior: there is no file {path}")
    with open_table(path, ReadOptions()) as table:
        labels = columns.find_column(table, headers.LABEL, None, "the label") or 0
        shares = columns.find_column(table, headers.SHARE, None, "the share")
        if shares is None and len(table.header) != 2:
            raise OnomaError(f"{path} needs the columns origin and share")
        chunks = list(table.chunks)
    place = 1 - labels if shares is None else shares
    if table.guessed_header and re.search(r"\d", table.header[place]):  # a share, so no header
        chunks.insert(0, Chunk([list(table.header)], [1]))
    column = NumberColumn(table, place, blank=0)
    in_percent = not table.guessed_header and re.search("(?i)percent|pct|%", table.header[place])
    prior: dict[str, float] = {}
    for chunk in chunks:
        values = [
            value / 100 if in_percent and "%" not in cell else value
            for value, cell in zip(column.read(chunk), chunk.column(place), strict=True)
        ]
        for line, label, share in zip(chunk.lines, chunk.column(labels), values, strict=True):
            if label in prior:
                raise table.error(line, f"{label!r} is given twice. A prior is one list's make-up")
            if label.strip():
                prior[label] = share
    return classifier.with_prior(prior)
