"""Reads meaning from cells: markers of a missing name, and numbers as people type them."""

import math
import re
from collections.abc import Collection

from onoma.tables.table import Chunk, Table

_GROUPED = re.compile(r"\d{1,3}(?:([,.' \u00a0\u202f])\d{3})(?:\1\d{3})*")


def blank_markers(names: list[str], markers: Collection[str]) -> tuple[list[str], int]:
    """The names with each marker of a missing value made blank, and how many there were."""
    markers = frozenset(markers) - {""}
    if markers.isdisjoint(names):
        return names, 0
    return ["" if name in markers else name for name in names], sum(
        name in markers for name in names
    )


def _number(cell: str, decimal_comma: bool) -> float:
    cell = cell.strip().removesuffix("%").strip()
    grouped = _GROUPED.fullmatch(cell)
    if grouped and not cell.startswith("0"):
        mark = grouped[1]
        if mark not in ",." or cell.count(mark) > 1:
            return float(cell.replace(mark, ""))
        if mark == "," or decimal_comma:
            raise ValueError(
                "could be a decimal or thousands. Write it without a thousands separator"
            )
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        raise ValueError("is not a number") from None
    if not 0 <= number < math.inf:
        raise ValueError("is negative" if number < 0 else "is not a number")
    return number


def numbers(
    table: Table, chunk: Chunk, column: int, blank: float, markers: Collection[str] = ()
) -> list[float]:
    """A column of counts or weights, which are 0 or more."""
    cells = chunk.column(column)
    values = {"": blank}
    for cell in dict.fromkeys(cells):
        try:
            # Semicolons go with decimal commas, and there 1.234 may be over a thousand.
            values[cell] = (
                _number(cell, table.dialect.delimiter == ";")
                if cell.strip() and cell not in markers
                else blank
            )
        except ValueError as error:
            cause = f"{table.header[column].strip()} {cell[:40]!r} {error}"
            raise table.error(chunk.lines[cells.index(cell)], cause) from None
    return [values[cell] for cell in cells]
