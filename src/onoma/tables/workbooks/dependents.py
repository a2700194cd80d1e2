"""Makes sure that nothing in a workbook reads the cells that new columns will fill."""

import html
import re
from collections import defaultdict
from collections.abc import Collection

from onoma.tables.workbooks.parts import DEFINED_NAME, Area, attribute, book_part, sheet_parts
from onoma.tables.workbooks.placing import NoSafePlace, Placement
from onoma.tables.workbooks.reading import Sheet
from onoma.tables.workbooks.references import NO_COPIES, Reach

# `f` is a cell's formula, or a chart's data. The others are rules for formats and for input.
_FORMULA = re.compile(
    rb"<(?:\w+:)?(?P<kind>f|formula[12]?)(?P<facts>\s[^>]*)?(?<!/)>(?P<text>[^<]+)"
)
_CHART = re.compile(r"charts/[^/]+\.xml$")


def _reach(sheet: Sheet, titles: list[str], placement: Placement) -> Reach:
    names = defaultdict(list)  # sheets may each have their own meaning of one name
    for defined in DEFINED_NAME.finditer(sheet.archive.read(book_part(sheet.archive))):
        name = html.unescape(attribute(defined["tag"], b"name").decode())
        names[name.casefold()].append(html.unescape(defined["text"].decode()))
    tables = {}
    for table in sheet.tables:
        right = placement.area.right if table.area in placement.sortable else table.area.right
        tables[table.name.casefold()] = table.area, table.area._replace(right=right)
    return Reach(titles, sheet.sheet, dict(names), tables)


def _cell(formula: re.Match[bytes]) -> bytes:
    """The reference of the cell that holds a formula, or nothing if it is not in a cell."""
    xml, start = formula.string, formula.start()
    return attribute(xml[xml.rfind(b"<", 0, start) : start], b"r")


def _copies(formula: re.Match[bytes]) -> Area:
    """Excel writes a formula that was filled down or across only once."""
    facts = formula["facts"] or b""
    if not facts or attribute(facts, b"t") != b"shared" or not attribute(facts, b"ref"):
        return NO_COPIES
    shared = Area.of(attribute(facts, b"ref"))
    own = Area.of(_cell(formula) or attribute(facts, b"ref"))
    return Area(
        shared.top - own.top,
        shared.left - own.left,
        shared.bottom - own.top,
        shared.right - own.left,
    )


def check_formulas(sheet: Sheet, placement: Placement) -> Collection[str]:
    """Returns the defined names that are in use."""
    titles = {part: title for title, part in sheet_parts(sheet.archive).items()}
    reach = _reach(sheet, list(titles.values()), placement)
    for part in [*titles, *filter(_CHART.search, sheet.archive.namelist())]:
        for formula in _FORMULA.finditer(sheet.archive.read(part)):
            text = html.unescape(formula["text"].decode(errors="replace"))
            areas = reach.areas(text, titles.get(part) == sheet.sheet, _copies(formula))
            if formula["kind"] == b"f" and any(map(placement.area.overlaps, areas)):
                cell = _cell(formula).decode()
                where = f"{titles[part]}!{cell}".rstrip("!") if part in titles else "a chart"
                raise NoSafePlace(
                    f"they would fill {placement.area}, which ={text[:80]} in {where} may read"
                )
    return reach.names_used
