"""Reads labelled names, to train on or to score a model with."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from onoma.errors import OnomaError, say
from onoma.names.text import label_key
from onoma.names.texts import blank_markers
from onoma.tables import columns, headers
from onoma.tables.cells import names_in
from onoma.tables.layout import made_up_header
from onoma.tables.numbers import NumberColumn
from onoma.tables.reading import open_table
from onoma.tables.table import Chunk, ReadOptions, Table

_SIDES = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val",
    "dev": "val", "test": "test", "testing": "test",
}  # fmt: skip
_NAME_OPTION, _LABEL_OPTION = "data.name_column or --column", "data.label_column or --label-column"
_ENOUGH_TO_JUDGE = 10  # distinct values


def _sides(table: Table, chunk: Chunk, column: int) -> list[str]:
    """A blank cell stays blank: that row is to be dealt."""
    cells = chunk.column(column)
    sides = {cell: _SIDES.get(label_key(cell), "") for cell in set(cells)}
    for place, cell in enumerate(cells):
        if not sides[cell] and cell.strip():
            raise table.error(
                chunk.lines[place], f"the split is {cell[:40]!r}, not train, val or test"
            )
    return [sides[cell] for cell in cells]


def _places(
    table: Table,
    name_column: str,
    label_column: str,
    keep: Collection[str],
    chosen: Mapping[str, tuple[str | None, str]],
) -> dict[str, Any]:
    if len(table.header) < 2:
        raise OnomaError(
            f"{table.name} is empty or has one column. It needs a column of names and one of labels"
        )
    places: dict[str, Any] = {
        "surname": columns.find_column(table, headers.SURNAME, name_column, _NAME_OPTION),
        "label": columns.find_column(table, headers.LABEL, label_column, _LABEL_OPTION),
        "count": columns.find_column(
            table, headers.COUNT, *chosen.get("count", (None, "a single count column"))
        ),
        "split": columns.find_column(table, headers.SPLIT, None, "a single split column"),
    }
    places |= {kind: columns.find_column(table, (), *choice) for kind, choice in chosen.items()}
    if not label_column and places["label"] in (places[kind] for kind in chosen):
        places["label"] = None  # a column of countries, which has another use here
    rest = [place for place in range(len(table.header)) if place not in places.values()]
    missing = [kind for kind in ("surname", "label") if places[kind] is None]
    if not table.has_header and len(missing) == 2 and len(rest) == 3 and "count" not in chosen:
        places["count"] = rest.pop()
    if len(rest) == len(missing):
        places |= dict(zip(missing, rest, strict=True))
    elif missing:
        kind, option = (
            (headers.LABEL, _LABEL_OPTION)
            if missing == ["label"]
            else (headers.SURNAME, _NAME_OPTION)
        )
        columns.require_column(table, kind, None, option)
    for detail in keep:
        keys = enumerate(map(headers.header_key, table.header))
        spare = (
            n for n, key in keys if key in headers.DETAILS[detail] and n not in places.values()
        )
        places[detail] = next(spare, None)
    label_is_group = headers.header_key(table.header[places["label"]]) in headers.DETAILS["group"]
    if "group" in keep and label_is_group and set(rest) - set(places.values()):
        raise OnomaError(
            f"{table.name}: cannot tell whether the column `group` holds labels or their groups. "
            "Call the column of labels `label`"
        )
    return {kind: place for kind, place in places.items() if place is not None}


def _with_first_row_settled(table: Table, chunks: list[Chunk]) -> tuple[Table, list[Chunk]]:
    """For a first row of unknown words. Data shares its label with other rows; a header does not."""
    values = [
        Counter(cell for chunk in chunks for cell in chunk.column(place))
        for place in range(len(table.header))
    ]
    if any(cell.strip() and cell in own for cell, own in zip(table.header, values, strict=True)):
        first = Chunk([list(table.header)], [len(table.above) + 1])
        header = made_up_header(len(table.header))
        table = replace(table, header=header, has_header=False, guessed_header=False)
        return table, [first, *chunks]
    if not any(len(own) > 1 and min(own.values()) > 1 for own in values):
        raise columns.unclear_header(table)  # its label may be one of several that stand once
    say(f"Took the first row of {table.name} as its header. If it is data, {columns.NO_HEADER}.")
    return table, chunks


def _frame(
    table: Table,
    chunks: list[Chunk],
    places: dict[str, int],
    na_values: Collection[str],
    counts: NumberColumn,
) -> pd.DataFrame:
    cells: dict[str, list[Any]] = {kind: [] for kind in places}
    for chunk in chunks:
        for kind, place in places.items():
            if kind == "count":
                cells[kind] += counts.read(chunk)
            elif kind == "split":
                cells[kind] += _sides(table, chunk, place)
            else:
                cells[kind] += names_in(table, chunk, place)
    cells["surname"] = blank_markers(cells["surname"], na_values)
    if "given" in cells:
        cells["given"] = blank_markers(cells["given"], na_values)
    if table.format != "folder":
        cells["label"] = blank_markers(cells["label"], set(na_values) - {"Unknown", "UNKNOWN"})
    return pd.DataFrame({"count": 1.0, **cells}).astype({"surname": "str", "label": "str"})


def labelled_pieces(
    path: str,
    options: ReadOptions,
    name_column: str,
    label_column: str,
    na_values: Collection[str],
    keep: Collection[str] = (),
    chosen: Mapping[str, tuple[str | None, str]] | None = None,
    chunks_at_once: int | None = None,
) -> Iterator[pd.DataFrame]:
    """`surname`, `label` and `count`, with `split` and any of `keep` where the file has them.
    `chosen` gives further columns: for each kind, what the user called it and with which option.
    The first piece settles which column is which."""
    chosen = {kind: choice for kind, choice in (chosen or {}).items() if choice[0]}
    named = (name_column, label_column, *(header for header, _ in chosen.values()))
    options = replace(options, columns=[*options.columns, *filter(None, named)])
    with open_table(path, options) as table:
        filled = (chunk for chunk in table.chunks if chunk.lines)
        if not (chunks := list(islice(filled, chunks_at_once))):
            raise OnomaError(f"{table.name} is empty: it has no rows of names")
        if table.guessed_header:
            table, chunks = _with_first_row_settled(table, chunks)
        places = _places(table, name_column, label_column, keep, chosen)
        counts = NumberColumn(table, places.get("count", 0), blank=1)
        rows = _frame(table, chunks, places, na_values, counts)
        if not (name_column and label_column) and _are_swapped(table, rows):
            rows = rows.rename(columns={"surname": "label", "label": "surname"})
            places["surname"], places["label"] = places["label"], places["surname"]
        say(columns.what_was_read(table, places["surname"]))
        yield rows
        while chunks := list(islice(filled, chunks_at_once)):
            yield _frame(table, chunks, places, na_values, counts)


def _are_swapped(table: Table, rows: pd.DataFrame) -> bool:
    names, labels = rows["surname"].nunique(), rows["label"].nunique()
    swapped = labels > max(2 * names, _ENOUGH_TO_JUDGE)
    if swapped and table.has_header and not table.guessed_header:
        raise OnomaError(
            f"{table.name} has {labels:,} distinct labels and only {names:,} distinct names, so the two "
            f"columns look swapped. Set {_NAME_OPTION}, and {_LABEL_OPTION}"
        )
    return swapped


def read_labelled(
    path: str,
    options: ReadOptions,
    name_column: str,
    label_column: str,
    na_values: Collection[str],
    keep: Collection[str] = (),
) -> pd.DataFrame:
    """The whole file as one piece."""
    (rows,) = labelled_pieces(path, options, name_column, label_column, na_values, keep)
    return rows
