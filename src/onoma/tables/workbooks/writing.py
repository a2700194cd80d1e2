"""Writes rows as a new workbook of one sheet."""

import datetime
import functools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

from onoma.errors import OnomaError
from onoma.tables.table import CHUNK_ROWS, NA_VALUES, cell_text
from onoma.tables.workbooks.parts import MAX_COLUMNS, MAX_ROWS, MAX_TEXT

_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_FIRST_DAY = datetime.date(1900, 3, 1)  # Excel has no days before 1900, and a 29 February in it
_DIGITS = 15  # all that Excel keeps
# No leading zero or plus sign, and too short for Excel to show as 1.2E+11.
_NUMBER = re.compile(r"(?!-0$)-?(?:0|[1-9][0-9]{0,10})(?:([.,])[0-9]+)?")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_NOT_IN_A_TITLE = re.compile(r"[][:*?/\\\x00-\x1f]")
_TITLE_BYTES = 62  # 31 characters, as UTF-16 counts them


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise OnomaError(
            f"a sheet holds at most {MAX_COLUMNS:,} columns, not {count:,}. Write CSV or Parquet instead"
        )


def check_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise OnomaError(
            f"the cell that begins {text[:20]!r} is over Excel's {MAX_TEXT:,} characters. Write CSV instead"
        )
    return text


def _is_number(cell: str, mark: str) -> bool:
    found = _NUMBER.fullmatch(cell)
    return found is not None and found[1] in (None, mark) and sum(map(str.isdigit, cell)) <= _DIGITS


def _holds_numbers(cells: set[str], mark: str) -> bool:
    """One postcode with a leading zero keeps its whole column text. So does 1.200, if unclear."""
    cells = cells - {"", *NA_VALUES}
    fractions = [cell for cell in cells if mark in cell]
    unclear = bool(fractions) and all(map(_THOUSANDS.fullmatch, fractions))
    return bool(cells) and not unclear and all(_is_number(cell, mark) for cell in cells)


def with_numbers(rows: Iterator[list[Any]], width: int, delimiter: str) -> Iterator[list[Any]]:
    """Rows from a text file, with numbers in those of its own columns that begin with nothing else."""
    sample = list(islice(rows, CHUNK_ROWS))
    marks = {
        column: mark
        for column in range(width)
        for mark in (",." if delimiter == ";" else ".")
        if _holds_numbers({row[column] for row in sample}, mark)
    }
    for row in chain(sample, rows):
        for column, mark in marks.items():
            if _is_number(row[column], mark):
                row[column] = Decimal(row[column].replace(mark, "."))
        yield row


def _fits_a_cell(number: int | float | Decimal) -> bool:
    if isinstance(number, float):
        return math.isfinite(number)
    exact = Decimal(number)
    return (
        exact.is_finite() and abs(exact) < 10**_DIGITS and Decimal(f"{exact:.{_DIGITS}g}") == exact
    )


def _allowed_title(title: str) -> str:
    """An ods sheet may have a title that Excel forbids."""
    encoded = _NOT_IN_A_TITLE.sub("_", title).encode("utf-16-le")
    short = encoded[:_TITLE_BYTES].decode("utf-16-le", "ignore").strip("'")
    return f"{short}_" if short.lower() == "history" else short  # Excel keeps that one for itself


def write_workbook(path: Path, sheet_name: str, rows: Iterable[Sequence[Any]]) -> None:
    """Its working files go beside `path`, in the draft's folder."""
    import xlsxwriter

    book = xlsxwriter.Workbook(
        path, {"constant_memory": True, "remove_timezone": True, "tmpdir": path.parent}
    )
    sheet = book.add_worksheet(_allowed_title(sheet_name))

    @functools.cache
    def style(number_format: str) -> Any:
        return book.add_format({"num_format": number_format})

    def write(line: int, column: int, cell: Any) -> None:
        too_early = isinstance(cell, datetime.date) and cell.toordinal() < _FIRST_DAY.toordinal()
        if isinstance(cell, bool):
            sheet.write_boolean(line, column, cell)
        elif isinstance(cell, int | float | Decimal) and _fits_a_cell(cell):
            decimals = f"{cell:f}".partition(".")[2] if isinstance(cell, Decimal) else ""
            shown = style("0." + "0" * len(decimals[:30])) if decimals else None  # 1.10, not 1.1
            sheet.write_number(line, column, cell, shown)
        elif type(cell) in _TIME_FORMATS and not too_early:
            sheet.write_datetime(line, column, cell, style(_TIME_FORMATS[type(cell)]))
        elif text := check_text(cell_text(cell)):  # never as a formula or a link
            if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes this for XML
                sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
            else:
                sheet.write_string(line, column, text)

    for line, row in enumerate(rows):
        if line >= MAX_ROWS:
            raise OnomaError(
                f"a sheet holds at most {MAX_ROWS:,} rows. Write CSV or Parquet instead"
            )
        check_columns(len(row))
        for column, cell in enumerate(row):
            write(line, column, cell)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
