"""Writes a table again with columns added, in its own format unless another is asked for."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any, TextIO, cast

import numpy as np

from onoma.fields import Choice, Column
from onoma.files import replacing
from onoma.tables.added import Added, Pieces, extended_lines
from onoma.tables.destination import Destination, text_stream
from onoma.tables.jsonl_writing import write_jsonl
from onoma.tables.printing import DECIMALS, inert
from onoma.tables.table import Dialect, Table, cell_text
from onoma.tables.terminal import aligned


def _values(column: Column) -> list[Any]:
    cells = (
        column.take()
        if isinstance(column, Choice)
        else np.where(np.isnan(column), np.array(None), column.round(DECIMALS))
    )
    return cast(list[Any], cells.tolist())


def _rows(table: Table, pieces: Pieces) -> Iterator[list[Any]]:
    """Whole rows. Cells beyond the header go last, so that the added columns stay in line."""
    width = len(table.header)
    for chunk, added in pieces:
        for row, *new in zip(chunk.rows, *map(_values, added.values()), strict=True):
            yield [*row[:width], *new, *row[width:]]


def _csv_cell(text: str, delimiter: str) -> str:
    needs_quotes = delimiter in text or '"' in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _write_csv(
    out: TextIO, table: Table, names: Sequence[str], pieces: Pieces, dialect: Dialect
) -> None:
    delimiter, width = dialect.delimiter, len(table.header)
    same = table.format == "csv" and delimiter == table.dialect.delimiter

    def line(cells: Sequence[Any]) -> str:
        return delimiter.join([_csv_cell(cell_text(cell), delimiter) for cell in cells])

    if same or table.format == "list":
        out.write("".join(table.above))
    out.write(
        ((same and table.raw_header) or line(table.header))
        + delimiter
        + line(names)
        + dialect.line_end
    )
    for chunk, added in pieces:
        starts = (
            chunk.raw
            if same and chunk.raw is not None
            else [line(row[:width]) for row in chunk.rows]
        )
        ends: Any = dialect.line_end
        if chunk.overflowing:
            ends = [line(["", *row[width:]]) + dialect.line_end for row in chunk.rows]
        out.write(
            extended_lines(
                starts,
                added,
                [delimiter] * len(added),
                lambda v: _csv_cell(inert(v), delimiter),
                "",
                ends,
            )
        )


def write_table(table: Table, blank: Added, pieces: Pieces, to: Destination) -> None:
    """`blank` is the added columns with no rows. A file appears whole or not at all."""
    header = [*table.header, *blank]
    with ExitStack() as stack:
        is_device = (
            to.path and to.path.exists() and not to.path.is_file()
        )  # /dev/null, or a named pipe
        draft = stack.enter_context(replacing(to.path)) if to.path and not is_device else to.path
        if draft and to.format == "parquet":
            from onoma.tables.parquet import write_parquet

            write_parquet(draft, table, blank, pieces)
        elif draft and to.format == "xlsx":
            from onoma.tables.workbook import write_workbook

            above = table.above if table.format == "xlsx" else []
            write_workbook(draft, table.sheet, chain(above, [header], _rows(table, pieces)))
        else:
            out = stack.enter_context(text_stream(draft, to.dialect))
            if to.format == "csv":
                _write_csv(out, table, list(blank), pieces, to.dialect)
            elif to.format == "jsonl":
                write_jsonl(out, table, list(blank), pieces)
            else:
                for text in aligned(header, _rows(table, pieces)):
                    out.write(text)
