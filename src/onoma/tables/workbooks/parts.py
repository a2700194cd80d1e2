"""Finds the parts of an xlsx file, which is a zip of XML, and the cells of a sheet's XML.

A sheet is searched as bytes. Parsing it and writing it again would be many times slower,
and would rename the namespace prefixes that Excel depends on.
"""

import posixpath
import re
from typing import NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape
from zipfile import ZipFile

MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1_048_576, 16_384, 32_767  # Excel's own

DEFINED_NAME = re.compile(rb"(?P<tag><(?:[\w.-]+:)?definedName\s[^>]*>)(?P<text>[^<]*)")

_KINDS = {b"spreadsheetml.sheet.main+xml": ".xlsx", b"sheet.macroEnabled.main+xml": ".xlsm"}
_CORNER = re.compile(rb"([A-Z]+)\$?(\d*)")
_SHEET_DATA = re.compile(rb"<((?:[\w.-]+:)?)sheetData\b[^>]*>")
# What XML cannot hold, and text that would be read as Excel's way of spelling it.
_UNSPELLABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Area(NamedTuple):
    """Rows and columns count from 1, as in Excel, and the last of each is included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, reference: bytes) -> "Area":
        """From a reference such as B2, $B$2:$D$9 or B:D."""
        corners = _CORNER.findall(reference) or [(b"A", b"1")]
        left, top = corners[0]
        right, bottom = corners[-1]
        return cls(
            int(top or 1), column_number(left), int(bottom or MAX_ROWS), column_number(right)
        )

    def overlaps(self, other: "Area") -> bool:
        rows = self.top <= other.bottom and other.top <= self.bottom
        return rows and self.left <= other.right and other.left <= self.right

    def __str__(self) -> str:
        return self.reference().decode()

    def reference(self) -> bytes:
        first = b"%s%d" % (column_letters(self.left), self.top)
        return b"%s:%s%d" % (first, column_letters(self.right), self.bottom)


def column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def column_letters(number: int) -> bytes:
    if not number:
        return b""
    before, last = divmod(number - 1, 26)
    return column_letters(before) + bytes([ord("A") + last])


def attribute(tag: bytes, name: bytes) -> bytes:
    """The value of an opening tag's attribute, or nothing."""
    found = re.search(rb"""\s%s\s*=\s*["']([^"']*)""" % name, tag)
    return found[1] if found else b""


def with_attribute(tag: bytes, name: bytes, value: bytes) -> bytes:
    """An opening tag, with a new value for an attribute that it has."""
    return re.sub(rb"""(\s%s\s*=\s*["'])[^"']*""" % name, rb"\g<1>" + value, tag, count=1)


def xml_text(text: str) -> bytes:
    spelled = _UNSPELLABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return escape(spelled, {'"': "&quot;"}).encode()


def ending_of(archive: ZipFile) -> str | None:
    """.xlsx or .xlsm, by what the file holds. None for the likes of .ods and .xlsb."""
    if "[Content_Types].xml" not in archive.namelist():
        return None
    types = archive.read("[Content_Types].xml")
    return next((ending for kind, ending in _KINDS.items() if kind in types), None)


def related(archive: ZipFile, part: str, kind: str) -> dict[str, str]:
    """The parts of one kind that a part refers to, by their ids."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in archive.namelist():
        return {}
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip(
            "/"
        )
        for link in ElementTree.fromstring(archive.read(listing))
        if link.attrib["Type"].endswith(f"/{kind}")
    }


def book_part(archive: ZipFile) -> str:
    return next(iter(related(archive, "", "officeDocument").values()), "xl/workbook.xml")


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Each worksheet's part by its title, in the workbook's order."""
    book = book_part(archive)
    sheets = ElementTree.fromstring(archive.read(book)).iterfind("{*}sheets/{*}sheet")
    links = {
        sheet.get("name", ""): value
        for sheet in sheets
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    parts = related(archive, book, "worksheet")
    return {title: parts[link] for title, link in links.items() if link in parts}


class ExcelTable(NamedTuple):
    """What Excel's Insert > Table makes, and LibreOffice calls a database range."""

    part: str
    name: str
    area: Area
    has_header: bool
    has_totals: bool
    is_linked: bool  # to a query or another source, which fills it afresh


def excel_tables(archive: ZipFile, sheet: str) -> list[ExcelTable]:
    def table(part: str) -> ExcelTable:
        facts = ElementTree.fromstring(archive.read(part)).attrib
        return ExcelTable(
            part,
            facts.get("displayName", ""),
            Area.of(facts["ref"].encode()),
            has_header=facts.get("headerRowCount") != "0",
            has_totals=facts.get("totalsRowCount", "0") != "0",
            is_linked=facts.get("tableType", "worksheet") != "worksheet",
        )

    return list(map(table, related(archive, sheet, "table").values()))


class SheetXml:
    """A sheet, cut in three. Every row and cell in `rows` has its reference."""

    def __init__(self, xml: bytes) -> None:
        opening = _SHEET_DATA.search(xml)
        if not opening:
            raise KeyError("sheetData")
        self.prefix = opening[1]  # of the namespace, as in <x:row>; most programs write none
        closing = self.tags(b"</~sheetData>")
        if opening[0].endswith(b"/>"):
            self.head = xml[: opening.start()] + self.tags(b"<~sheetData>")
            self.rows = b""
            self.tail = closing + xml[opening.end() :]
            return
        end = xml.rindex(closing[:-1])
        self.head = xml[: opening.end()]
        self.rows = xml[opening.end() : end]
        self.tail = xml[end:]
        if self.pattern(rb"<~(?:c|row)\b(?![^>]*\sr\s*=)").search(self.rows):
            self._add_references()

    def tags(self, template: bytes) -> bytes:
        """XML in which each ~ becomes this sheet's prefix."""
        return template.replace(b"~", self.prefix)

    def pattern(self, template: bytes) -> re.Pattern[bytes]:
        return re.compile(template.replace(b"~", re.escape(self.prefix)), re.DOTALL)

    def _add_references(self) -> None:
        """A row or a cell with no reference follows the one before it."""
        row = column = 0

        def referenced(tag: re.Match[bytes]) -> bytes:
            nonlocal row, column
            given = attribute(tag[0], b"r")
            if tag[2] == b"row":
                row = int(given) if given else row + 1
                column = 0
                reference = b"%d" % row
            else:
                column = Area.of(given).left if given else column + 1
                reference = b"%s%d" % (column_letters(column), row)
            return tag[0] if given else b'%s r="%s"%s' % (tag[1], reference, tag[3])

        self.rows = self.pattern(rb"(<~(c|row))\b([^>]*>)").sub(referenced, self.rows)
