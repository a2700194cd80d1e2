"""Reads CSV and its kin, and plain lists of one name a line."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain, islice, tee
from typing import Any

from onoma.errors import OnomaError
from onoma.tables.decoding import MAX_LINE
from onoma.tables.layout import SAMPLE_ROWS, Layout, find_layout, header_of
from onoma.tables.row_shape import LINE_END, NO_QUOTING, RowShape, commonest
from onoma.tables.table import CHUNK_ROWS, Chunk, Dialect, ReadOptions, Table

DELIMITERS = (",", ";", "\t", "|")
_NONE = "\x1f"  # a delimiter that no list holds, so that its commas stay in its names
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t|]*[\r\n]*', re.IGNORECASE)
_CHUNK_CHARACTERS = 4_000_000


def checked_delimiter(delimiter: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter.lower(), delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise OnomaError(f"the delimiter must be one character, or the word tab, not {delimiter!r}")
    return delimiter


def _lines_in(row: list[str]) -> int:
    return 1 + len(LINE_END.findall("\0".join(row)))


def _reader(
    lines: Iterable[str], delimiter: str, quoting: bool | None, strict: bool = False
) -> Any:
    style: Any = csv.QUOTE_NONE if quoting is False else csv.QUOTE_MINIMAL
    return csv.reader(lines, delimiter=delimiter, quoting=style, strict=strict)


def _sample_rows(lines: list[str], delimiter: str, options: ReadOptions) -> list[list[str]]:
    try:
        return list(_reader(lines, delimiter, options.quoting))
    except csv.Error:
        return []


def _choose_delimiter(lines: list[str], options: ReadOptions) -> tuple[str, Layout]:
    """The delimiter that shows a known header, or else that splits most lines alike."""

    def merit(delimiter: str) -> tuple[bool, bool, float, int]:
        rows = _sample_rows(lines, delimiter, options)
        layout = find_layout(rows, options)
        widths = [len(row) for row in rows[layout.start :] if row]
        if not widths or (widths[0] == 1 and layout.marked) or max(widths) == 1:
            return False, False, 0, 0
        if delimiter == options.between_people and not layout.marked:
            return False, False, 0, 0
        # A comma that a space always follows is punctuation, as in "Smith, John".
        prose = delimiter == "," and all(row[1][:1] == " " for row in rows if len(row) > 1)
        splits_most = not prose and widths.count(1) <= 0.3 * len(widths)
        width = max(widths[0], commonest(widths))
        alike = round(widths.count(width) / len(widths), 1)
        return layout.marked, splits_most, alike, width * (delimiter != ",")

    delimiter = options.delimiter or max(DELIMITERS, key=merit)
    marked, splits_most, *_ = merit(delimiter)
    as_list = find_layout(_sample_rows(lines, _NONE, options), options)
    one_column = not splits_most or (as_list.marked and delimiter == "," and as_list.start == 0)
    if one_column and not marked and not options.delimiter:
        return _NONE, as_list
    return delimiter, find_layout(_sample_rows(lines, delimiter, options), options)


def _tidied(rows: list[list[str]], raw: list[str], first_line: int, shape: RowShape) -> Chunk:
    """The slow road: cells with line breaks, blank lines, and rows that are too short or too long."""
    width, delimiter = shape.width, shape.delimiter
    ends = (
        list(accumulate(map(_lines_in, rows))) if len(raw) > len(rows) else range(1, len(rows) + 1)
    )
    kept: list[list[str]] = []
    texts, lines = [], []
    taken = 0
    for row, start, end in zip(rows, [0, *ends], ends, strict=False):
        if end - start > 1:
            shape.check_quotes(row, first_line + start)
        if width > 1 and len(row) <= 1 and not "".join(row).strip():
            continue  # a blank line is no row: its text goes out with the next one
        text = "".join(raw[taken : end - 1]) + raw[end - 1].rstrip("\r\n")
        if len(row) > width:
            shape.check_spare_cells(row, first_line + start)
            text = text.rsplit(delimiter, len(row) - width)[0]
        missing = width - len(row)
        kept.append(row[:width] + [""] * missing)
        texts.append(text + delimiter * min(missing, width - 1))
        lines.append(first_line + start)
        taken = end
    return Chunk(kept, lines, texts, all_text=True)


def _chunks(lines: Iterable[str], first_line: int, size: int, shape: RowShape) -> Iterator[Chunk]:
    parsed, unparsed = tee(lines)
    reader = _reader(parsed, shape.delimiter, shape.quoting, strict=True)
    done = 0
    while True:
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, size))
        except csv.Error as error:
            line = first_line + done + sum(map(_lines_in, rows))
            cause = f"a quotation mark is not closed where its cell ends ({error})"
            raise shape.error(line, f"{cause}. {NO_QUOTING}") from None
        if not rows:
            return
        raw = list(islice(unparsed, reader.line_num - done))
        if len(raw) == len(rows) and set(map(len, rows)) == {shape.width}:
            start = first_line + done
            yield Chunk(
                rows,
                range(start, start + len(rows)),
                [line.rstrip("\r\n") for line in raw],
                all_text=True,
            )
        else:
            yield _tidied(rows, raw, first_line + done, shape)
        done = reader.line_num


def read_delimited(
    blocks: Iterator[list[str]], name: str, dialect: Dialect, options: ReadOptions
) -> Table:
    csv.field_size_limit(MAX_LINE)
    lines = chain.from_iterable(blocks)
    sample, above = list(islice(lines, SAMPLE_ROWS)), []
    if sample and (hint := _EXCEL_HINT.fullmatch(sample[0])):
        options = replace(options, delimiter=options.delimiter or hint[1])
        above.append(sample.pop(0))
    if options.plain_list:
        delimiter, layout = _NONE, Layout(0, False)
    else:
        delimiter, layout = _choose_delimiter(sample, options)

    rows = _sample_rows(sample, delimiter, options) or [[]]
    is_list = delimiter == _NONE and not (layout.marked or options.header)
    start = 0 if is_list else layout.start
    fields = header_of(rows[start], layout, options)
    titles = sum(map(_lines_in, rows[:start]))
    body = titles + (_lines_in(rows[start]) if fields["has_header"] else 0)
    data = [row for row in rows[start + fields["has_header"] :] if any(row)]
    if not fields["has_header"] and not is_list and data:  # the first row may be a short one
        fields = header_of([""] * commonest(list(map(len, data))), layout, options)

    quoting = options.quoting
    stray_quote = any(line[0] == '"' and not line.rstrip().endswith('"') for line in sample)
    if quoting is None and is_list and stray_quote:
        quoting = False
    shape = RowShape.of(name, delimiter, quoting, len(fields["header"]), data)
    for place, row in enumerate(rows[: start + fields["has_header"]]):
        shape.check_quotes(row, len(above) + place + 1)
    size = min(max(_CHUNK_CHARACTERS * len(sample) // (sum(map(len, sample)) + 1), 1), CHUNK_ROWS)
    chunks = _chunks(chain(sample[body:], lines), len(above) + body + 1, size, shape)
    line_end = LINE_END.search(sample[max(body - 1, 0)] if sample else "")
    return Table(
        name,
        "list" if delimiter == _NONE else "csv",
        chunks=chunks,
        dialect=replace(
            dialect,
            delimiter="," if delimiter == _NONE else delimiter,
            line_end=line_end[0] if line_end else "\n",
        ),
        above=above + sample[:titles],
        raw_header="".join(sample[titles:body]).rstrip("\r\n"),
        **fields,
    )
