"""Reads and writes one sheet of an xlsx workbook, values only."""

import datetime
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from onoma.errors import OnomaError
from onoma.tables.columns import SAMPLE_ROWS, find_layout, header_of
from onoma.tables.table import CHUNK_ROWS, Chunk, ReadOptions, Table, cell_text
from onoma.text import label_key

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 60_000_000  # in the rectangle that a sheet spans, all of which is held in memory
_MAX_ROWS, _MAX_TEXT = 1_048_576, 32_767  # Excel's own
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d')
_ROW = re.compile(rb' r="[A-Z]+(\d+)"')
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def _check_size(stream: IO[bytes], name: str) -> None:
    with zipfile.ZipFile(stream) as archive:
        if (size := sum(entry.file_size for entry in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise OnomaError(
                f"{name} unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}. Save it as CSV"
            )
        for sheet in (entry for entry in archive.namelist() if "worksheets/" in entry):
            rows, columns = 0, 26
            with archive.open(sheet) as file:
                while block := file.read(1 << 22):
                    for letters in set(_WIDE_CELL.findall(block)):
                        columns = max(
                            columns, sum((c - 64) * 26**i for i, c in enumerate(reversed(letters)))
                        )
                    rows = max([rows, *map(int, _ROW.findall(block[-100_000:]))])
            if rows * columns > MAX_CELLS:
                raise OnomaError(
                    f"{name} spans {rows * columns:,} cells, over the limit of {MAX_CELLS:,}. Save it as CSV"
                )
    stream.seek(0)


def _chunks(rows: Iterator[list[Any]], first: int) -> Iterator[Chunk]:
    while chunk := list(islice(rows, CHUNK_ROWS)):
        yield Chunk(chunk, range(first, first + len(chunk)))
        first += len(chunk)


def read_workbook(stream: IO[bytes], name: str, options: ReadOptions) -> Table:
    try:
        _check_size(stream, name)
        book = CalamineWorkbook.from_filelike(stream)
        titles = [
            s.name
            for s in book.sheets_metadata
            if options.sheet or s.visible == SheetVisibleEnum.Visible
        ]
        if options.sheet:
            numbered = [t for n, t in enumerate(titles, 1) if str(n) == options.sheet]
            chosen = [t for t in titles if label_key(t) == label_key(options.sheet)] or numbered
        else:
            chosen = [
                t
                for t in titles
                if len(titles) == 1 or book.get_sheet_by_name(t, load_merged_cells=False).height
            ] or titles[:1]
        if len(chosen) != 1:
            cause = f"has no sheet {options.sheet!r}" if options.sheet else "has several sheets"
            raise OnomaError(
                f"{name} {cause}. Choose one with --sheet or data.sheet: {', '.join(titles)}"
            )
        sheet = book.get_sheet_by_name(chosen[0], load_merged_cells=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise OnomaError(f"{name} is not a workbook that can be read ({error})") from None

    cells: Iterable[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.height else []
    rows = ([c.value if type(c) is CellError else c for c in row] for row in cells)
    sample = list(islice(rows, SAMPLE_ROWS))
    layout = find_layout(sample, options)
    fields = header_of(sample[layout.start] if sample else [], layout, options)
    body = layout.start + fields["has_header"]
    chunks = _chunks(chain(sample[body:], rows), body + 1)
    return Table(
        name, "xlsx", chunks=chunks, above=sample[: layout.start], sheet=chosen[0], **fields
    )


def write_workbook(path: Path, sheet_name: str, rows: Iterator[Sequence[Any]]) -> None:
    import xlsxwriter

    book = xlsxwriter.Workbook(
        path, {"constant_memory": True, "remove_timezone": True, "tmpdir": path.parent}
    )
    sheet = book.add_worksheet(sheet_name)
    formats = {kind: book.add_format({"num_format": text}) for kind, text in _TIME_FORMATS.items()}
    for line, row in enumerate(rows):
        if line >= _MAX_ROWS:
            raise OnomaError(
                f"a sheet holds at most {_MAX_ROWS:,} rows. Write CSV or Parquet instead"
            )
        for column, cell in enumerate(row):
            kind = type(cell)
            if kind is bool:
                sheet.write_boolean(line, column, cell)
            elif kind in (int, float, Decimal) and abs(cell) < (
                float("inf") if kind is float else 1e15
            ):
                sheet.write_number(line, column, cell)
            elif kind in formats:
                sheet.write_datetime(line, column, cell, formats[kind])
            elif text := cell_text(cell):  # never as a formula or a link
                if len(text) > _MAX_TEXT:
                    raise OnomaError(
                        f"row {line + 1} has a cell over Excel's {_MAX_TEXT:,} characters. Write CSV instead"
                    )
                if text.startswith("<r>") and text.endswith(
                    "</r>"
                ):  # XlsxWriter would pass this on as XML
                    sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
                else:
                    sheet.write_string(line, column, text)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
