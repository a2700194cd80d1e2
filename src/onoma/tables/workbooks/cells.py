"""Finds the cells of an xlsx sheet whose bare value, which calamine gives, is not what they show."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from onoma.tables.workbooks.parts import Area, SheetXml, attribute, book_part, related

_BUILT_IN_DATES = dict.fromkeys(("14", "15", "16", "17", "22"), "yyyy-mm-dd")
_FORMAT_TOKEN = re.compile(r'"[^"]*"|\\.|\[[^]]*]|.')


class ErrorCell(str):
    """Such as #DIV/0!. It is written out again, but is no name."""


class UncomputedCell(str):
    """A formula that was saved without its result, as openpyxl saves them all. Its text is empty."""


def _number_formats(archive: ZipFile) -> dict[int, list[str]]:
    """The tokens of each cell style's format for positive numbers."""
    formats = {}
    for part in related(archive, book_part(archive), "styles").values():
        styles = ElementTree.fromstring(archive.read(part))
        codes = _BUILT_IN_DATES | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        for place, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            tokens = _FORMAT_TOKEN.findall(codes.get(style.get("numFmtId", ""), "") + ";")
            formats[place] = [t for t in tokens[: tokens.index(";")] if not t.startswith("[$-")]
    return formats


def _padded(number: int, tokens: list[str]) -> str:
    """A whole number in a format such as 00000 or 000-00-0000. Digits fill it from the right."""
    digits = list(str(number))
    places = sum(token in ("0", "#") for token in tokens)
    shown = []
    for token in reversed(tokens):
        if token not in ("0", "#"):
            shown.append(token.strip('"').removeprefix("\\"))
            continue
        places -= 1
        if not digits:
            shown.append("0" if "0" in tokens[: len(tokens) - len(shown)] else "")
        elif places:
            shown.append(digits.pop())
        else:
            shown.append("".join(digits))  # the first place takes all that are left
    return "".join(reversed(shown))


def _shows_leading_zeros(tokens: list[str]) -> bool:
    only_digits_and_text = all(token[0] in '0#"\\ -()+' for token in tokens)
    return only_digits_and_text and bool(re.match(r"\D*0.*1", _padded(1, tokens)))


def _numbers(sheet: SheetXml, styles: list[int], number: bytes) -> Iterator[tuple[bytes, float]]:
    """The opening tag and the value of each cell in these styles that holds such a number."""
    if not styles:
        return
    style = b"|".join(b"%d" % style for style in styles)
    tag = rb"""(<~c\b[^>]*?\ss=["'](?:%s)["'][^>]*(?<!/)>)""" % style
    formula = rb"\s*(?:<~f\b[^>]*>(?:[^<]*</~f>)?\s*)?"
    for cell in sheet.pattern(tag + formula + b"<~v>(%s)<" % number).finditer(sheet.rows):
        if attribute(cell[1], b"t") in (b"", b"n"):
            yield cell[1], float(cell[2])


def _uncomputed(sheet: SheetXml) -> Iterator[bytes]:
    """The opening tag of each cell with a formula and no result. Empty text is a result."""
    formula = rb"<~f\b(?:[^>]*/>|[^>]*>[^<]*</~f>)\s*(<~v\s*/>|<~v></~v>)?\s*</~c>"
    for found in sheet.pattern(formula).finditer(sheet.rows):
        start = sheet.rows.rindex(b"<", 0, found.start())
        tag = sheet.rows[start : found.start()]
        if not (found[1] and attribute(tag, b"t") == b"str"):
            yield tag


def _day_zero(archive: ZipFile) -> datetime.datetime:
    from_1904 = attribute(archive.read(book_part(archive)), b"date1904") in (b"1", b"true")
    return datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)


def corrected_cells(archive: ZipFile, part: str) -> dict[int, dict[int, Any]]:
    """The right values, by row and then by column. Both count from 1."""
    sheet = SheetXml(archive.read(part))
    formats = _number_formats(archive)
    cells: dict[int, dict[int, Any]] = defaultdict(dict)

    def correct(tag: bytes, value: Any) -> None:
        place = Area.of(attribute(tag, b"r"))
        cells[place.top][place.left] = value

    padding = [style for style, tokens in formats.items() if _shows_leading_zeros(tokens)]
    for tag, number in _numbers(sheet, padding, rb"\d{1,15}(?:\.0)?"):
        correct(tag, _padded(int(number), formats[int(attribute(tag, b"s"))]))

    # LibreOffice saves a date before 1900 as a negative number, which calamine takes for a time.
    dates = [style for style, tokens in formats.items() if {*"dyDY"} & {*tokens}]
    day_zero = _day_zero(archive)
    for tag, days in _numbers(sheet, dates, rb"-\d+(?:\.\d+)?"):
        if -days < day_zero.toordinal() - 1:
            moment = day_zero + datetime.timedelta(seconds=round(days * 86_400))
            correct(tag, moment.date() if days.is_integer() else moment)

    for tag in _uncomputed(sheet):
        correct(tag, UncomputedCell())
    return dict(cells)
