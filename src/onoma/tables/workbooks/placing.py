"""Finds where a sheet's new columns can stand, so that they sort with the names."""

import re
from typing import NamedTuple

from onoma.tables.workbooks.parts import (
    MAX_COLUMNS,
    MAX_ROWS,
    Area,
    ExcelTable,
    SheetXml,
    attribute,
    column_letters,
    column_number,
    related,
)
from onoma.tables.workbooks.reading import Sheet
from onoma.tables.workbooks.writing import check_columns

_PIVOT_PLACE = re.compile(rb"<(?:[\w.-]+:)?location\s[^>]*>")


class NoSafePlace(Exception):
    """Its text is the cause."""


class Placement(NamedTuple):
    area: Area  # of the new cells, with their header
    people: Area  # the cells that the answers come from, with their header
    sortable: list[Area]  # the filters and tables that hold those, and must take in the new cells


def _filters(xml: SheetXml) -> list[Area]:
    """The sheet's own, and those of its custom views, which Google Sheets calls filter views."""
    tags = xml.pattern(rb"<~autoFilter\s[^>]*>").findall(xml.tail)
    return [Area.of(reference) for tag in tags if (reference := attribute(tag, b"ref"))]


def _pivot_tables(sheet: Sheet, part: str) -> list[Area]:
    parts = related(sheet.archive, part, "pivotTable").values()
    tags = [tag for name in parts for tag in _PIVOT_PLACE.findall(sheet.archive.read(name))]
    return [Area.of(attribute(tag, b"ref")) for tag in tags]


def _filled_columns(sheet: Sheet, xml: SheetXml, top: int) -> set[int]:
    """Those with a value, a formula or a merged cell in the row `top` or below."""
    rows = xml.pattern(rb"<~row\b[^>]*>").finditer(xml.rows)
    start = next((r.start() for r in rows if int(attribute(r[0], b"r")) >= top), len(xml.rows))
    filled = xml.pattern(rb"""<~c\b[^>]*?\sr=["']([A-Z]+)[^>]*(?<!/)>\s*<~(?:f|is|v>[^<]|v\s)""")
    columns = set(map(column_number, {cell[1] for cell in filled.finditer(xml.rows, start)}))
    for left, right in {(area.left, area.right) for area in sheet.merged if area.bottom >= top}:
        columns.update(range(left, right + 1))
    return columns


def _check_can_grow(table: ExcelTable, sheet: Sheet, area: Area) -> None:
    called = f"the table {table.name} ({table.area})"
    if table.is_linked:
        raise NoSafePlace(f"{called} is filled by a query, which would move its rows without them")
    if table.has_header and table.area.top != sheet.first_row - 1:
        advice = "" if sheet.has_header else ". Add --header, in place of any --no-header"
        raise NoSafePlace(f"row {table.area.top} heads {called}, but was not read as such{advice}")
    if table.area.right != area.left - 1:
        column = column_letters(table.area.right + 1).decode()
        raise NoSafePlace(f"they must join {called}, and column {column} is in use")


def place_columns(sheet: Sheet, part: str, xml: SheetXml, count: int) -> Placement:
    """Next to the filter or table that holds the names. With neither, right of the rows' values."""
    top = max(sheet.first_row - 1, 1)
    read = sheet.columns_read or {1, max(len(sheet.header), 1)}
    people = Area(top, min(read), max(sheet.last_row, top), max(read))
    filters = _filters(xml)
    tables = [table.area for table in sheet.tables]
    sortable = [area for area in filters + tables if area.overlaps(people)]
    rows = Area(top, people.left, people.bottom, MAX_COLUMNS)
    others = [area for area in tables if area not in sortable] + _pivot_tables(sheet, part)
    others = [area for area in others if area.overlaps(rows)]

    used = _filled_columns(sheet, xml, min([top, *(area.top for area in sortable)]))
    used |= {people.right, *(area.right for area in tables if area in sortable)}
    before_others = min((area.left - 1 for area in others), default=MAX_COLUMNS)
    edge = max(people.right, max((area.right for area in sortable), default=before_others))
    left = max(column for column in used if column <= edge)
    while left in used:  # columns that touch a range are part of the same list
        left += 1
    check_columns(left + count - 1)
    area = Area(top, left, people.bottom, left + count - 1)

    # A blank column must remain, or a spreadsheet would take what comes next for the same list.
    needed = Area(top, people.left, MAX_ROWS, area.right + 1)
    for other in others + [f for f in filters if f not in sortable and f.overlaps(area)]:
        if other.overlaps(needed):
            raise NoSafePlace(f"they would run into another table, at {other}")
    if taken := used & {*range(area.left, needed.right + 1)}:
        column = column_letters(min(taken)).decode()
        raise NoSafePlace(
            f"they must stand by the names to sort with them, and column {column} is in use"
        )
    for holder in sortable:
        if holder.left > people.left:
            raise NoSafePlace(
                f"sorting {holder} would move only some of the columns that were read"
            )
    for table in sheet.tables:
        if table.area in sortable:
            _check_can_grow(table, sheet, area)
    return Placement(area, people, sortable)
