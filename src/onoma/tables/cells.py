"""A column's cells as names, where a cell may be an array of them."""

from typing import Any

from onoma.tables.table import Chunk, Table, cell_text


def names_in(table: Table, chunk: Chunk, place: int) -> list[str]:
    """An array of names becomes a name on each line, which is how a cell of text holds several people."""

    def as_text(cell: Any, line: int) -> str:
        items = cell if isinstance(cell, list) else [cell]
        if any(isinstance(item, list | dict | tuple) for item in items):
            column = table.header[place][:40]
            raise table.error(
                line,
                f"{column!r} holds objects, not names. Give each name a row, or list them as text",
            )
        return "\n".join(map(cell_text, items))

    cells = chunk.stored(place)
    if set(map(type, cells)) <= {str}:
        return cells
    return [c if type(c) is str else as_text(c, n) for c, n in zip(cells, chunk.lines, strict=True)]
