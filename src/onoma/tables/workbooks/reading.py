"""Reads one sheet of a workbook. Rows and columns keep the numbers that they have in Excel."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from onoma.errors import OnomaError
from onoma.names.text import label_key
from onoma.tables.layout import SAMPLE_ROWS, find_layout, header_of
from onoma.tables.table import CHUNK_ROWS, Chunk, ReadOptions, Table, cell_text
from onoma.tables.workbooks.cells import ErrorCell, UncomputedCell, corrected_cells
from onoma.tables.workbooks.parts import (
    Area,
    ExcelTable,
    column_letters,
    column_number,
    ending_of,
    excel_tables,
    sheet_parts,
)

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 60_000_000  # in the rectangle that a sheet spans, all of which is held in memory
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d')
_ROW = re.compile(rb' r="[A-Z]+(\d+)"')

NumberedRows = Iterator[tuple[int, list[Any]]]


@dataclass(kw_only=True)
class Sheet(Table):
    """A table, and what it takes to add columns to the workbook that it is in."""

    archive: ZipFile
    ending: str | None  # .xlsx or .xlsm; None for a kind of which only the values can be read
    first_row: int  # of data, under any header
    last_row: int
    merged: list[Area]
    tables: list[ExcelTable]
    totals: list[Area]  # the tables' totals rows, which are not among the chunks' cells
    columns_read: set[int]  # so far, counting from 1. The answers must sort with these
    uncomputed: int  # how many formulas have no saved result


class _SheetChunk(Chunk):
    def __init__(
        self, rows: list[list[Any]], lines: Sequence[int], name: str, columns_read: set[int]
    ) -> None:
        super().__init__(rows, lines)
        self._name = name
        self._columns_read = columns_read

    def column(self, index: int) -> list[str]:
        self._columns_read.add(index + 1)
        cells = [row[index] for row in self.rows]
        kinds = list(map(type, cells))
        if UncomputedCell in kinds:
            place = f"{column_letters(index + 1).decode()}{self.lines[kinds.index(UncomputedCell)]}"
            raise OnomaError(
                f"{self._name}, cell {place}: a formula with no saved result. "
                "Open the workbook in Excel or LibreOffice, and save it again"
            )
        return ["" if type(cell) is ErrorCell else cell_text(cell) for cell in cells]


def _check_size(archive: ZipFile, name: str) -> None:
    if (size := sum(entry.file_size for entry in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise OnomaError(
            f"{name} unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}. Save it as CSV"
        )
    for sheet in (entry for entry in archive.namelist() if "worksheets/" in entry):
        rows = 0
        columns = 26
        with archive.open(sheet) as file:
            while block := file.read(1 << 22):
                columns = max([columns, *map(column_number, set(_WIDE_CELL.findall(block)))])
                rows = max([rows, *map(int, _ROW.findall(block[-100_000:]))])
        if rows * columns > MAX_CELLS:
            raise OnomaError(
                f"{name} spans {rows * columns:,} cells, over the limit of {MAX_CELLS:,}. Save it as CSV"
            )


def _choose_sheet(book: CalamineWorkbook, name: str, wanted: str | None) -> str:
    titles = [
        sheet.name
        for sheet in book.sheets_metadata
        if wanted
        or (sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet)
    ]
    if wanted:
        numbered = [title for n, title in enumerate(titles, 1) if str(n) == wanted]
        chosen = [title for title in titles if label_key(title) == label_key(wanted)] or numbered
    else:
        chosen = [
            title
            for title in titles
            if len(titles) == 1 or book.get_sheet_by_name(title, load_merged_cells=False).height
        ] or titles[:1]
    if len(chosen) != 1:
        cause = f"has no sheet {wanted!r}" if wanted else "has several sheets"
        raise OnomaError(
            f"{name} {cause}. Choose one with --sheet or data.sheet: {', '.join(titles)}"
        )
    return chosen[0]


def _rows(
    sheet: CalamineSheet, corrections: dict[int, dict[int, Any]], height: int
) -> Iterator[list[Any]]:
    """Rows of one width, from A1. Calamine starts at row 1, but at the first column in use."""
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    width = max([len(margin) + sheet.width, *map(max, corrections.values())])
    filler = [""] * (width - len(margin) - sheet.width)
    values: Iterable[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.height else []
    for number, cells in enumerate(islice(chain(values, repeat([""] * sheet.width)), height), 1):
        row = margin + [ErrorCell(c.value) if type(c) is CellError else c for c in cells] + filler
        for column, value in corrections.get(number, {}).items():
            row[column - 1] = value
        yield row


def _filled_down(rows: Iterator[list[Any]], first: int, merged: list[Area]) -> Iterator[list[Any]]:
    """A merged cell's value goes to each of its rows. Not across: a subheading is no surname."""
    starting = defaultdict(list)
    for area in merged:
        starting[area.top].append(area)
    running: list[tuple[Area, Any]] = []
    for number, row in enumerate(rows, first):
        running = [(area, value) for area, value in running if number <= area.bottom]
        for area, value in running:
            row[area.left - 1] = value
        running += [(a, row[a.left - 1]) for a in starting.get(number, ()) if a.left <= len(row)]
        yield row


def _without_totals(rows: NumberedRows, totals: list[Area]) -> NumberedRows:
    """A row stays, with the totals blank, if it has more: a person may stand beside a table."""
    numbers = {area.top for area in totals}
    for number, row in rows:
        if number in numbers:
            own = [range(area.left, area.right + 1) for area in totals if area.top == number]
            row = ["" if any(n in span for span in own) else cell for n, cell in enumerate(row, 1)]
            if not any(map(cell_text, row)):
                continue
        yield number, row


def _chunks(rows: NumberedRows, name: str, columns_read: set[int]) -> Iterator[Chunk]:
    while chunk := list(islice(rows, CHUNK_ROWS)):
        yield _SheetChunk([row for _, row in chunk], [n for n, _ in chunk], name, columns_read)


def read_workbook(stream: IO[bytes], name: str, options: ReadOptions) -> Table:
    try:
        archive = ZipFile(stream)
        _check_size(archive, name)
        ending = ending_of(archive)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        title = _choose_sheet(book, name, options.sheet)
        part = sheet_parts(archive)[title] if ending else None
        corrections = corrected_cells(archive, part) if part else {}
        tables = excel_tables(archive, part) if part else []
        sheet = book.get_sheet_by_name(title, load_merged_cells=bool(ending))
    except OnomaError:
        raise
    except (CalamineError, BadZipFile, zlib.error, ParseError, KeyError, ValueError) as error:
        raise OnomaError(f"{name} is not a workbook that can be read ({error})") from None

    merged = [
        Area(top + 1, left + 1, bottom + 1, right + 1)
        for (top, left), (bottom, right) in (sheet.merged_cell_ranges if ending else [])
    ]
    last_row = max([sheet.end[0] + 1 if sheet.end else 0, *corrections])
    rows = _rows(sheet, corrections, last_row)
    sample = list(islice(rows, SAMPLE_ROWS))
    layout = find_layout(sample, options)
    top_rows = [row.copy() for row in sample[: layout.start + 1]]
    first = [[], *_filled_down(iter(top_rows), 1, merged)][-1]  # a header may be merged from above
    fields = header_of(first, layout, options)
    first_row = layout.start + fields["has_header"] + 1
    body = _filled_down(chain(sample[first_row - 1 :], rows), first_row, merged)
    totals = [table.area._replace(top=table.area.bottom) for table in tables if table.has_totals]
    columns_read: set[int] = set()
    return Sheet(
        name,
        "xlsx",
        chunks=_chunks(_without_totals(enumerate(body, first_row), totals), name, columns_read),
        above=sample[: layout.start],
        sheet=title,
        archive=archive,
        ending=ending,
        first_row=first_row,
        last_row=last_row,
        merged=merged,
        tables=tables,
        totals=totals,
        columns_read=columns_read,
        uncomputed=sum(
            type(cell) is UncomputedCell for row in corrections.values() for cell in row.values()
        ),
        **fields,
    )
