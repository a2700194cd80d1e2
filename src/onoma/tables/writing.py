"""Writes a table again with columns added, in its own format unless another is asked for."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

from onoma.errors import OnomaError, say
from onoma.files import replacing
from onoma.tables.added import Added, Pieces, extended_lines, values
from onoma.tables.destination import Destination, is_stream, text_stream
from onoma.tables.formulas import inert
from onoma.tables.jsonl.writing import write_jsonl
from onoma.tables.table import Chunk, Dialect, Table, cell_text
from onoma.tables.terminal import aligned

if TYPE_CHECKING:
    from onoma.tables.workbooks.reading import Sheet


def _rows(pieces: Pieces) -> Iterator[list[Any]]:
    for chunk, added in pieces:
        for row, *new in zip(chunk.rows, *map(values, added.values()), strict=True):
            yield [*row, *new]


def _csv_cell(text: str, delimiter: str) -> str:
    needs_quotes = delimiter in text or '"' in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _text_unless_number(cell: Any) -> Any:
    return cell if isinstance(cell, str | int | float) else cell_text(cell)


def _write_csv(
    out: TextIO, table: Table, names: Sequence[str], pieces: Pieces, dialect: Dialect
) -> None:
    delimiter = dialect.delimiter
    same = table.format == "csv" and delimiter == table.dialect.delimiter

    # A CSV file's own cells, in one column or many, are no more dangerous than they were.
    from_csv = table.format == "csv" or (
        table.format == "list" and table.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    )

    def line(cells: Sequence[Any], as_they_are: bool = from_csv) -> str:
        safe = cells if as_they_are else map(inert, map(_text_unless_number, cells))
        return delimiter.join([_csv_cell(cell_text(cell), delimiter) for cell in safe])

    if same or (table.format == "list" and from_csv):
        out.write("".join(table.above))
    elif table.format == "list":
        out.writelines(line([title.rstrip("\r\n")]) + dialect.line_end for title in table.above)
    out.write(
        ((same and table.raw_header) or line(table.header))
        + delimiter
        + line(names, as_they_are=False)
        + dialect.line_end
    )
    for chunk, added in pieces:
        starts = chunk.raw if same and chunk.raw is not None else [line(row) for row in chunk.rows]
        out.write(
            extended_lines(
                starts,
                added,
                [delimiter] * len(added),
                lambda v: _csv_cell(inert(v), delimiter),
                "",
                dialect.line_end,
            )
        )


def _write_workbook(draft: Path, table: Table, names: Sequence[str], pieces: Pieces) -> None:
    from onoma.tables.workbooks.extending import extend_workbook
    from onoma.tables.workbooks.reading import Sheet
    from onoma.tables.workbooks.writing import with_numbers, write_workbook

    own_ending = table.ending if isinstance(table, Sheet) else None
    ending = draft.suffix.lower()
    if ending == ".xlsx" and own_ending == ".xlsm":
        raise OnomaError(f"{table.name} is a workbook with macros. End the output's name in .xlsm")
    if ending == ".xlsm" and own_ending != ".xlsm":
        raise OnomaError(f"{table.name} has no macros. End the output's name in .xlsx")
    if isinstance(table, Sheet) and own_ending:
        extend_workbook(draft, table, names, pieces)
        return
    above = []
    if isinstance(table, Sheet):
        say("Note: only this sheet's values are kept. To keep the rest, save it as .xlsx first.")
        above = table.above
    rows = _rows(pieces)
    if table.format == "csv":
        rows = with_numbers(rows, len(table.header), table.dialect.delimiter)
    write_workbook(draft, table.sheet, chain(above, [[*table.header, *names]], rows))


def _bare_values(sheet: "Sheet", pieces: Pieces) -> Pieces:
    """A sheet's rows for a format with no formulas. Its error cells go out as their text."""
    if sheet.uncomputed:
        say(
            f"Note: {sheet.uncomputed:,} formulas have no saved result, and will be blank. "
            "To keep them, write .xlsx, or first save the workbook in Excel or LibreOffice."
        )
    for totals in sheet.totals:
        say(f"Note: {totals} is an Excel table's totals row. It is no person, and is not written.")
    return ((Chunk(chunk.rows, chunk.lines), added) for chunk, added in pieces)


def write_table(table: Table, blank: Added, pieces: Pieces, to: Destination) -> None:
    """`blank` is the added columns with no rows. A file appears whole or not at all."""
    if table.format == "xlsx" and to.format != "xlsx":
        pieces = _bare_values(cast("Sheet", table), pieces)
    with ExitStack() as stack:
        draft = to.path
        if to.path and not is_stream(to.path):
            draft = stack.enter_context(replacing(to.path))
        if draft and to.format == "parquet":
            from onoma.tables.parquet.writing import write_parquet

            write_parquet(draft, table, blank, pieces)
        elif draft and to.format == "xlsx":
            _write_workbook(draft, table, list(blank), pieces)
        else:
            out = stack.enter_context(text_stream(draft, to.dialect))
            if to.format == "csv":
                _write_csv(out, table, list(blank), pieces, to.dialect)
            elif to.format == "jsonl":
                write_jsonl(out, table, list(blank), pieces)
            else:
                for text in aligned([*table.header, *blank], _rows(pieces)):
                    out.write(text)
