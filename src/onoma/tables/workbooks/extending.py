"""Adds columns to a user's workbook. All else in the file is copied as it is."""

import functools
import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from onoma.errors import OnomaError, say
from onoma.tables.added import Pieces, values
from onoma.tables.workbooks.dependents import check_formulas
from onoma.tables.workbooks.parts import (
    Area,
    SheetXml,
    attribute,
    book_part,
    column_letters,
    related,
    sheet_parts,
    with_attribute,
    xml_text,
)
from onoma.tables.workbooks.placing import NoSafePlace, Placement, place_columns
from onoma.tables.workbooks.reading import Sheet
from onoma.tables.workbooks.widening import widened_names, widened_ranges, widened_table
from onoma.tables.workbooks.writing import check_text

_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_BYTES_PER_CELL = 100  # generous

NewRows = Iterator[tuple[int, Sequence[Any]]]


class _RowExtender:
    """Puts new cells into the XML of rows, in the columns of `area`."""

    def __init__(self, xml: SheetXml, area: Area, header_row: int) -> None:
        self._xml = xml
        self._area = area
        self._header_row = header_row
        self._cell = xml.pattern(rb"(<~c\b[^>]*?)(?:/>|>(.*?)</~c>)")
        self._starts = [
            xml.tags(b'<~c r="%s' % column_letters(column))
            for column in range(area.left, area.right + 1)
        ]
        self._text = xml.tags(b' t="inlineStr"><~is><~t xml:space="preserve">%s</~t></~is></~c>')
        self._number = xml.tags(b"><~v>%a</~v></~c>")
        self._row_end = xml.tags(b"</~row>")
        self._content = functools.lru_cache(1 << 16)(self._cell_content)

    def _cell_content(self, value: str | float) -> bytes:
        if isinstance(value, str):
            return self._text % xml_text(check_text(value))
        return self._number % value

    def _split(self, cells: bytes) -> tuple[bytes, bytes]:
        """The cells to the left and to the right of ours. Those in our place are empty, and go."""
        last = cells.rfind(b"<" + self._xml.prefix + b"c ")
        if last >= 0 and cells.endswith((b"c>", b"/>")) and not cells.endswith(b"extLst>"):
            tag = cells[last : cells.index(b">", last)]
            if Area.of(attribute(tag, b"r")).left < self._area.left:
                return cells, b""  # as nearly always
        left_end = 0
        right_start = 0
        for cell in self._cell.finditer(cells):
            reference = attribute(cell[1], b"r")
            column = Area.of(reference).left
            if column > self._area.right:
                break
            right_start = cell.end()
            if column < self._area.left:
                left_end = cell.end()
            elif re.search(rb"[<:]f\b|>[^<\s]", cell[2] or b""):
                raise NoSafePlace(f"cell {reference.decode()} is in their way")
        return cells[:left_end], cells[right_start:]

    def extended(self, number: int, new: Sequence[Any], tag: bytes, cells: bytes) -> bytes:
        """`tag` is the row's opening tag, without its end."""
        left, right = self._split(cells)
        reference_end = b'%d"' % number
        if number == self._header_row:  # in the style of the header before them
            styles = [attribute(cell[1], b"s") for cell in self._cell.finditer(left)]
            reference_end += b' s="%s"' % styles[-1] if styles and styles[-1] else b""
        added = [
            start + reference_end + self._content(value)
            for start, value in zip(self._starts, new, strict=True)
            if value is not None
        ]
        return b"".join([_SPANS.sub(b"", tag), b">", left, *added, right, self._row_end])

    def _own_rows(self) -> Iterator[tuple[int, bytes, bytes]]:
        rows = self._xml.rows
        for tag in self._xml.pattern(rb"<~row\b[^>]*>").finditer(rows):
            empty = tag[0].endswith(b"/>")
            end = tag.end() if empty else rows.index(self._row_end[:-1], tag.end())
            yield int(attribute(tag[0], b"r")), tag[0].rstrip(b"/>"), rows[tag.end() : end]

    def rows(self, new_rows: NewRows) -> Iterator[bytes]:
        """The sheet's rows and the new ones, merged by number. A blank row may have no XML."""
        own_rows = self._own_rows()
        own = next(own_rows, None)
        for number, new in new_rows:
            while own and own[0] < number:
                yield own[1] + b">" + own[2] + self._row_end
                own = next(own_rows, None)
            if own and own[0] == number:
                yield self.extended(number, new, own[1], own[2])
                own = next(own_rows, None)
            else:
                yield self.extended(number, new, self._xml.tags(b'<~row r="%d"' % number), b"")
        while own:
            yield own[1] + b">" + own[2] + self._row_end
            own = next(own_rows, None)


def _new_head(xml: SheetXml, area: Area) -> bytes:
    """The sheet's stated size takes in the new columns, and none of them is hidden."""

    def grown(tag: re.Match[bytes]) -> bytes:
        old = Area.of(attribute(tag[0], b"ref"))
        new = Area(
            min(old.top, area.top),
            old.left,
            max(old.bottom, area.bottom),
            max(old.right, area.right),
        )
        return with_attribute(tag[0], b"ref", new.reference())

    def shown(found: re.Match[bytes]) -> bytes:
        tag = found[1] + b"/>"
        first, last = (int(attribute(tag, end)) for end in (b"min", b"max"))
        hidden = attribute(tag, b"hidden") in (b"1", b"true") or attribute(tag, b"width") == b"0"
        if not hidden or last < area.left or first > area.right:
            return found[0]
        visible = xml.tags(b'<~col min="" max="" width="14" customWidth="1"/>')
        runs = [
            (tag, first, area.left - 1),
            (visible, max(first, area.left), min(last, area.right)),
            (tag, area.right + 1, last),
        ]
        return b"".join(
            with_attribute(with_attribute(run, b"min", b"%d" % low), b"max", b"%d" % high)
            for run, low, high in runs
            if low <= high
        )

    head = xml.pattern(rb"<~dimension\b[^>]*>").sub(grown, xml.head)
    return xml.pattern(rb"(<~col\b[^>]*?)(?:/>|>\s*</~col>)").sub(shown, head)


def _new_rows(sheet: Sheet, placement: Placement, names: Sequence[str], pieces: Pieces) -> NewRows:
    if sheet.first_row > 1:
        yield sheet.first_row - 1, names
    totals = {area.top for area in sheet.totals if area.overlaps(placement.people)}
    bottom = max((area.bottom for area in placement.sortable), default=sheet.last_row)
    for chunk, added in pieces:
        new_rows = zip(*map(values, added.values()), strict=True)
        for number, row, new in zip(chunk.lines, chunk.rows, new_rows, strict=True):
            # A filter would grow over a filled gap, and sort what stands below it too.
            is_gap = number > bottom and all(cell == "" for cell in row)
            if not is_gap and number not in totals:
                yield number, new


def _changed_parts(
    sheet: Sheet, part: str, placement: Placement, names: Sequence[str]
) -> dict[str, bytes]:
    """The parts beside the sheet's own that refer to its range."""
    source = sheet.archive
    names_used = check_formulas(sheet, placement)
    book = book_part(source)
    changed = {book: widened_names(source.read(book), sheet.sheet, placement, names_used)}
    for view in related(source, part, "namedSheetView").values():
        changed[view] = widened_ranges(source.read(view), placement)
    for table in sheet.tables:
        if table.area in placement.sortable:
            changed[table.part] = widened_table(source.read(table.part), placement, names)
    return changed


def _extend(path: Path, sheet: Sheet, names: Sequence[str], pieces: Pieces) -> None:
    source = sheet.archive
    part = sheet_parts(source)[sheet.sheet]
    xml = SheetXml(source.read(part))
    first = list(islice(pieces, 1))  # which shows the columns that the names are in
    placement = place_columns(sheet, part, xml, len(names))
    changed = _changed_parts(sheet, part, placement, names)
    area = placement.area
    if sheet.first_row == 1:  # a row put above would break every formula's references
        start = column_letters(area.left).decode()
        say(f"Note: there is no header row. From column {start} come {', '.join(names)}.")
    if any(name.startswith("_xmlsignatures/") for name in source.namelist()):
        say("Note: the workbook's digital signature will not be valid in the copy.")

    size = len(xml.rows) + area.bottom * len(names) * _BYTES_PER_CELL
    new_rows = _new_rows(sheet, placement, names, chain(first, pieces))
    rows = _RowExtender(xml, area, sheet.first_row - 1).rows(new_rows)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as target:
        for name in dict.fromkeys(source.namelist()):
            with target.open(name, "w", force_zip64=name == part and size > 2**31) as out:
                if name == part:
                    out.write(_new_head(xml, area))
                    out.writelines(rows)
                    out.write(widened_ranges(xml.tail, placement))
                elif name in changed:
                    out.write(changed[name])
                else:
                    with source.open(name) as own:
                        shutil.copyfileobj(own, out)


def extend_workbook(path: Path, sheet: Sheet, names: Sequence[str], pieces: Pieces) -> None:
    try:
        _extend(path, sheet, names, pieces)
    except NoSafePlace as cause:
        raise OnomaError(
            f"cannot add columns to {sheet.name} safely: {cause}. To get the values into a new "
            "workbook, write -o tagged.csv, open that in Excel or LibreOffice as UTF-8, "
            "and save it as .xlsx"
        ) from None
    except (BadZipFile, zlib.error, ParseError) as error:
        raise OnomaError(f"{sheet.name} is damaged ({error})") from None
