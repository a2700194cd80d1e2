"""Makes filters, tables and names take in new columns. Else a sort would leave those behind."""

import html
import re
from collections.abc import Collection, Sequence

from onoma.tables.workbooks.parts import (
    DEFINED_NAME,
    Area,
    attribute,
    column_letters,
    with_attribute,
    xml_text,
)
from onoma.tables.workbooks.placing import Placement
from onoma.tables.workbooks.references import FIXED_RANGE, sheet_titles

_RANGE_TAG = re.compile(rb"<(?:[\w.-]+:)?(?:autoFilter|table|sortState|nsvFilter)\s[^>]*>")
_TABLE_COLUMNS = re.compile(
    rb"(<((?:[\w.-]+:)?)tableColumns\b[^>]*>)(.*)(?=</\2tableColumns>)", re.DOTALL
)
# LibreOffice sorts by these, not by the filter itself. The second is a custom view's.
_FILTER_NAME = re.compile(r"_filterdatabase|\.wvu\.filterdata")


def _widened(reference: bytes, placement: Placement) -> bytes:
    """In the form that it had, such as $A$1:$B$5 or A:B."""
    old, new = Area.of(reference), placement.area
    same_list = placement.sortable or old.right >= new.left - 1
    if not (reference and same_list and old.overlaps(placement.people) and old.right < new.right):
        return reference
    corners = reference.split(b":")
    return corners[0] + b":" + re.sub(rb"[A-Z]+", column_letters(new.right), corners[-1])


def widened_ranges(xml: bytes, placement: Placement) -> bytes:
    def widened(tag: re.Match[bytes]) -> bytes:
        return with_attribute(tag[0], b"ref", _widened(attribute(tag[0], b"ref"), placement))

    return _RANGE_TAG.sub(widened, xml)


def widened_table(xml: bytes, placement: Placement, names: Sequence[str]) -> bytes:
    def with_new_columns(columns: re.Match[bytes]) -> bytes:
        opening, prefix, old = columns.groups()
        ids = [int(attribute(tag, b"id")) for tag in re.findall(rb"tableColumn\s[^>]*>", old)]
        new = b"".join(
            b'<%stableColumn id="%d" name="%s"/>' % (prefix, number, xml_text(name))
            for number, name in enumerate(names, max(ids) + 1)
        )
        return with_attribute(opening, b"count", b"%d" % (len(ids) + len(names))) + old + new

    return widened_ranges(_TABLE_COLUMNS.sub(with_new_columns, xml), placement)


def widened_names(book: bytes, title: str, placement: Placement, used: Collection[str]) -> bytes:
    """A name that is `used` by a formula stays as it is, so that the formula keeps its value."""
    columns = {(area.left, area.right) for area in placement.sortable}

    def widened(defined: re.Match[bytes]) -> bytes:
        name = html.unescape(attribute(defined["tag"], b"name").decode()).casefold()
        fixed = FIXED_RANGE.fullmatch(html.unescape(defined["text"].decode()))
        if not fixed or sheet_titles(fixed[1]) != [title.casefold()]:
            return defined[0]
        old = fixed[2].encode()
        area = Area.of(old)
        if _FILTER_NAME.search(name) or ((area.left, area.right) in columns and name not in used):
            return defined[0].removesuffix(old) + _widened(old, placement)
        return defined[0]

    return DEFINED_NAME.sub(widened, book)
