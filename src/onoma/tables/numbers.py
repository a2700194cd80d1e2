"""Reads counts, weights and shares as people type them: 1 200, 2,5, 1.234,5 and 60%."""

import math
import re
from collections.abc import Callable, Collection

from onoma.tables.table import Chunk, Table

_SPACERS = re.compile(r"(?<=\d)['’ \u00a0\u202f](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1.200 is 1200 in Berlin, and 1.2 in London
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_PLAIN = re.compile(r"[0-9. -]*")
_MINUS = "-−"
_OTHER_MARK = {".": ",", ",": "."}


def _decimal_mark(cell: str) -> str:
    """The decimal mark that this cell proves its column to use, or blank."""
    if _EITHER.fullmatch(cell):
        return ""
    if grouped := _GROUPED.fullmatch(cell):
        return _OTHER_MARK[grouped[1]]
    return next((mark for mark in _OTHER_MARK if mark in cell), "")


def _value(cell: str, decimal_mark: str) -> float:
    digits = cell.removesuffix("%").rstrip()
    if decimal_mark and _GROUPED.fullmatch(digits):
        digits = digits.replace(_OTHER_MARK[decimal_mark], "")
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        raise ValueError("is not a number") from None
    if not math.isfinite(number):
        raise ValueError("is not a number")
    return number / 100 if cell.endswith("%") else number


class NumberColumn:
    """A column of numbers from 0 up. Its plain cells tell how to read those that could go two ways.
    A column of outcomes may also be negative, and has `words`, which gives any word's value."""

    def __init__(
        self,
        table: Table,
        place: int,
        blank: float,
        markers: Collection[str] = (),
        words: Callable[[str], float | None] | None = None,
    ) -> None:
        self.table = table
        self.place = place
        self.blank = blank
        self.markers = markers
        self.words = words
        self._marks_seen: set[str] = set()

    def _number(self, cell: str) -> float:
        if cell[0] in _MINUS and cell[1:]:
            size = self._unsigned(cell[1:])
            if size and not self.words:
                raise ValueError("is negative")
            return -size
        if self.words and any(map(str.isalpha, cell[:1])):
            if (value := self.words(cell)) is None:
                raise ValueError("is not yes or no, and not a number")
            return value
        return self._unsigned(cell)

    def _unsigned(self, cell: str) -> float:
        if not _EITHER.fullmatch(cell):
            return _value(cell, _decimal_mark(cell))
        if len(self._marks_seen) != 1:
            whole = re.sub("[.,]", "", cell)
            raise ValueError(f"could be a decimal or thousands. Write it as {whole} or as {cell}0")
        return _value(cell, *self._marks_seen)

    def _plain(self, cells: list[str]) -> list[float] | None:
        """Most columns hold only numbers as a program writes them, which need no look one by one."""
        joined = " ".join(cells)
        if not _PLAIN.fullmatch(joined) or ("-" in joined and not self.words):
            return None
        if ("." in joined and self._marks_seen != {"."}) or not set(cells).isdisjoint(self.markers):
            return None
        try:
            values = [float(cell) if cell else self.blank for cell in cells]
        except ValueError:
            return None
        return None if math.inf in values or -math.inf in values else values

    def read(self, chunk: Chunk) -> list[float]:
        cells = chunk.column(self.place)
        if (plain := self._plain(cells)) is not None:
            return plain
        tidy = {
            cell: _SPACERS.sub("", cell.strip())
            for cell in dict.fromkeys(cells)
            if cell.strip() and cell.strip() not in self.markers
        }
        self._marks_seen |= {_decimal_mark(own.lstrip(_MINUS)) for own in tidy.values()} - {""}
        values = {}
        for cell, text in tidy.items():
            try:
                values[cell] = self._number(text)
            except ValueError as error:
                values[cell] = self._stored_number(chunk, cells, cell, error)
        return [values.get(cell, self.blank) for cell in cells]

    def _stored_number(self, chunk: Chunk, cells: list[str], cell: str, error: Exception) -> float:
        """A workbook, Parquet or JSON may hold 1.234 as a number, which leaves no doubt."""
        row = cells.index(cell)
        if not _EITHER.fullmatch(cell.lstrip(_MINUS) if self.words else cell) or isinstance(
            chunk.rows[row][self.place], str
        ):
            header = self.table.header[self.place].strip()
            raise self.table.error(chunk.lines[row], f"{header} {cell[:40]!r} {error}") from None
        return float(cell)
