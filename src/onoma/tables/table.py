"""What every reader gives: a header, and chunks of rows whose cells are as the file holds them."""

import copy
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from onoma.errors import OnomaError

NA_VALUES = ("NA", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "None", "Unknown", "UNKNOWN")
CHUNK_ROWS = 16_384
DECIMALS = 4  # of a probability, in text


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about a file. Anything left blank is worked out from it."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header: bool | None = None
    columns: Sequence[str] = ()  # headers that the user has named, which mark the header row
    plain_list: bool = False  # one name a line, whatever it holds
    quoting: bool | None = None  # if False, a quotation mark is a character like any other
    between_people: str = ""  # what stands between the people of one cell


@dataclass(frozen=True)
class Dialect:
    """How a text file was written."""

    encoding: str = "utf-8"
    delimiter: str = ","
    line_end: str = "\n"
    gzipped: bool = False


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))  # a workbook has no integers
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


class Chunk:
    """Rows that are as wide as the header, and the line on which each begins.

    `raw` has each row's own text, where a writer of the same format can extend it unchanged.
    """

    def __init__(
        self,
        rows: list[list[Any]],
        lines: Sequence[int],
        raw: list[str] | None = None,
        all_text: bool = False,
    ) -> None:
        self._rows, self.lines, self.raw, self._all_text = rows, lines, raw, all_text

    @property
    def rows(self) -> list[list[Any]]:
        return self._rows

    def repeated(self, places: list[int]) -> "Chunk":
        """The rows at these places."""
        chunk = copy.copy(self)
        chunk._rows = [self._rows[place] for place in places] if self._rows else []
        chunk.lines = [self.lines[place] for place in places]
        chunk.raw = self.raw and [self.raw[place] for place in places]
        return chunk

    def column(self, index: int) -> list[str]:
        cells = map(itemgetter(index), self.rows)
        return list(cells if self._all_text else map(cell_text, cells))

    def stored(self, index: int) -> list[Any]:
        """As `column`, but for formats with types: their cells as they are, arrays included."""
        return self.column(index)


@dataclass
class Table:
    name: str  # as messages call it
    format: str  # csv, list, jsonl, json, xlsx, parquet, dta or folder
    header: list[str]
    chunks: Iterator[Chunk]
    has_header: bool = True  # else `header` is made up, and the first row is data
    guessed_header: bool = False  # nothing marked the first row as a header, so it may be data
    dialect: Dialect = Dialect()
    above: list[Any] = field(default_factory=list)  # title rows, as text or as cells
    raw_header: str = ""
    sheet: str = "Sheet1"
    schema: Any = None  # Parquet's own

    def unique_header(self) -> list[str]:
        """For formats that cannot repeat a column's name: a repeat gets its column's number."""
        return [
            h if self.header.index(h) == n else f"{h}_{n + 1}" for n, h in enumerate(self.header)
        ]

    def error(self, line: int, cause: str) -> OnomaError:
        unit = "row" if self.format in ("xlsx", "parquet", "dta", "json", "folder") else "line"
        return OnomaError(f"{self.name}, {unit} {line}: {cause}")
