"""Finds the header row, under any titles. A row is a title only where a header stands below it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from onoma.names.text import label_key
from onoma.tables import headers
from onoma.tables.table import ReadOptions, cell_text

SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 30
_NO_NAME = re.compile(r"[\d:#]")
_WORDS = re.compile(r"\w \w")

Filled = list[list[str]]  # each row's cells that are not blank


class Layout(NamedTuple):
    start: int  # the first row that is not a title
    marked: bool  # whether a known header stands in that row


def _was_named(cell: str, options: ReadOptions) -> bool:
    return any(label_key(cell) == label_key(c) and not c.isdigit() for c in options.columns)


def _is_table_header(cells: list[str], options: ReadOptions) -> bool:
    keys = [headers.header_key(cell) for cell in cells if not cell.endswith(":")]
    known = {key for key in keys if key in headers.KNOWN or key.endswith(headers.SURNAME_ENDINGS)}
    sure = len(known) > 1 or bool(known - headers.ALSO_DATA) or cells[0].lower() == "id"
    return sure or any(_was_named(cell, options) for cell in cells)


def _is_list_header(cell: str, options: ReadOptions) -> bool:
    key = headers.header_key(cell)
    names = any(key in tier for tier in headers.SURNAME) or key.endswith(headers.SURNAME_ENDINGS)
    return _was_named(cell, options) or (names and key != "last" and not cell.endswith(":"))


def _titles_above_table(filled: Filled, place: int) -> bool:
    """A title is narrower than the header, or is a pair such as "Exported: | today"."""
    return all(
        len(cells) < len(filled[place]) or cells[0].endswith(":") for cells in filled[:place]
    )


def _titles_above_list(filled: Filled, place: int) -> bool:
    """In one column, a title has to be unlike a name. A sorted list may hold its header anywhere."""
    like_names = [text for cells in filled[:place] if not _NO_NAME.search(text := " ".join(cells))]
    like_names = [text for text in like_names if text]
    if not like_names:
        return True
    set_apart, worded = not filled[place - 1], all(map(_WORDS.search, like_names))
    return (set_apart or worded) if len(like_names) == 1 else (set_apart and worded)


def _first_untitled(filled: Filled) -> int:
    """Where a header of unknown words would stand: under any lone cells that read as titles."""
    wide = any(len(cells) > 1 for cells in filled)
    for place, cells in enumerate(filled[:_MAX_TITLE_ROWS]):
        set_apart = filled[place + 1 : place + 2] == [[]]
        lone = wide and len(cells) == 1
        if cells and not (lone and (set_apart or _NO_NAME.search(cells[0]) or " " in cells[0])):
            return place
    return 0


def find_layout(rows: Sequence[Sequence[Any]], options: ReadOptions) -> Layout:
    filled = [[text for cell in row if (text := cell_text(cell).strip())] for row in rows]
    if options.header is False:
        return Layout(next((place for place, cells in enumerate(filled) if cells), 0), False)
    widths = sorted(len(cells) for cells in filled if cells) or [0]
    usual = widths[len(widths) // 2]
    top = list(enumerate(filled[:_MAX_TITLE_ROWS]))
    for place, cells in top:
        wide = len(cells) > 1 and 2 * len(cells) >= usual
        if wide and _is_table_header(cells, options) and _titles_above_table(filled, place):
            return Layout(place, True)
    for place, cells in top:
        alone = len(cells) == 1 and (usual == 1 or len(rows[place]) > 1)
        if alone and _is_list_header(cells[0], options) and _titles_above_list(filled, place):
            return Layout(place, True)
    return Layout(_first_untitled(filled), False)


def made_up_header(width: int) -> list[str]:
    return ["name"] if width <= 1 else [f"column_{place + 1}" for place in range(width)]


def header_of(first: Sequence[Any], layout: Layout, options: ReadOptions) -> dict[str, Any]:
    """The `Table` fields that say what the first row is."""
    has_header = options.header if options.header is not None else layout.marked or len(first) > 1
    own = [cell_text(cell) for cell in first]
    return {
        "header": own if has_header and first else made_up_header(len(first)),
        "has_header": has_header,
        "guessed_header": has_header and not layout.marked and options.header is None,
    }
