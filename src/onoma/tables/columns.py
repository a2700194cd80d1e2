"""Knows columns by their usual headers, and finds the header row under any titles."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from onoma.errors import OnomaError
from onoma.tables.table import ReadOptions, Table, cell_text
from onoma.text import fold, label_key, normalize

SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 30


def _keys(listing: str) -> frozenset[str]:
    return frozenset(map(_header_key, listing.split()))


def _header_key(header: str) -> str:
    return fold(normalize(header[:100]))


# Each kind of column has tiers of headers, the surest first.
SURNAME = (
    _keys(
        "surname surnames lastname lastnames familyname familynames lname nachname familienname apellido "
        "apellidos nomdefamille cognome sobrenome achternaam nazwisko efternamn etternavn efternavn "
        "sukunimi příjmení priezvisko prezime soyad soyadı фамилия прізвище"
    ),
    _keys("last name names nom fullname fullnames"),
)
LABEL = (
    _keys("label labels origin"),
    _keys("language lang nationality ethnicity class category target herkunft origine origen"),
    _keys("country group"),
)
COUNT = (_keys("count counts bearers frequency freq"),)
SPLIT = (_keys("split"),)
SHARE = (_keys("share shares prior probability proportion percent weight count"),)
_FULL_NAME_ENDINGS = ("surname", "lastname", "familyname")  # as in customer_last_name
_KNOWN = frozenset().union(*SURNAME, *LABEL[:2])

Kind = Sequence[frozenset[str]]


def _marks_header(cell: str, options: ReadOptions, alone: bool) -> bool:
    if any(
        label_key(cell) == label_key(column) and not column.isdigit() for column in options.columns
    ):
        return True
    key = _header_key(cell)
    if (
        cell.rstrip().endswith(":") or key == "lang" or (alone and key == "last")
    ):  # Lang and Last are surnames
        return False
    return key in (SURNAME[0] | SURNAME[1] if alone else _KNOWN) or (
        not alone and key.endswith(_FULL_NAME_ENDINGS)
    )


class Layout(NamedTuple):
    start: int  # the first row that is not a title
    width: int  # the usual number of filled cells
    marked: bool  # whether a known header stands in that row


def find_layout(rows: Sequence[Sequence[Any]], options: ReadOptions) -> Layout:
    """Titles are the rows above the table that are narrower than it, or that read as sentences."""
    filled = [[text for cell in row if (text := cell_text(cell).strip())] for row in rows]
    widths = sorted(len(cells) for cells in filled if cells) or [0]
    usual = widths[len(widths) // 2]
    for place, cells in enumerate(filled[:_MAX_TITLE_ROWS]):
        wide = len(cells) > 1 and 2 * len(cells) >= usual
        marks = [cell for cell in cells if wide and _marks_header(cell, options, False)]
        # Last and Class are surnames too, so under a row as wide as its own a header must be sure.
        sure = len(marks) > 1 or any(_header_key(cell) not in _KNOWN - SURNAME[0] for cell in marks)
        widest_title = max(len(cells) - 1, 2 if sure else 1)
        if marks and all(len(above) <= widest_title for above in filled[:place]):
            return Layout(place, len(cells), True)
    first = next((place for place, cells in enumerate(filled) if cells), 0)
    for place, cells in enumerate(filled[:_MAX_TITLE_ROWS]):
        if len(cells) == 1 and _marks_header(cells[0], options, True):
            titles = all(
                re.search(r"[\d:#]|\w \w", " ".join(above)) for above in filled[:place] if above
            )
            if (titles or not filled[place - 1]) and (usual == 1 or len(rows[place]) > 1):
                return Layout(place, 1, True)
    start = next(
        (place for place, cells in enumerate(filled) if len(cells) > min(usual - 1, 1)), first
    )
    return Layout(start, usual, False)


def header_of(first: Sequence[Any], layout: Layout, options: ReadOptions) -> dict[str, Any]:
    """The `Table` fields that say what the first row is."""
    is_list = len(first) <= 1
    has_header = options.header if options.header is not None else layout.marked or not is_list
    made_up = ["name"] if is_list else [f"column_{place + 1}" for place in range(len(first))]
    return {
        "header": [cell_text(cell) for cell in first] if has_header and first else made_up,
        "has_header": has_header,
        "guessed_header": has_header and not layout.marked and options.header is None,
    }


def _listing(table: Table) -> str:
    shown = ", ".join(
        f"{place + 1}: {header[:40]!r}" for place, header in enumerate(table.header[:40])
    )
    hint = " If that row is data, add --no-header." if table.guessed_header else ""
    return f"Its columns are {shown}.{hint}"


def find_column(table: Table, kind: Kind, wanted: str | None, option: str) -> int | None:
    """The column that the user named or numbered, or else the one with a usual header, if any."""
    if wanted:
        tiers = [
            [place for place, header in enumerate(table.header) if key(header) == key(wanted)]
            for key in (str, label_key)
        ]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(table.header):
            tiers.append([int(wanted) - 1])
        if not any(tiers):
            raise OnomaError(
                f"{table.name} has no column {wanted!r} for {option}. {_listing(table)}"
            )
    else:
        keys = [_header_key(header) for header in table.header]
        tiers = [[place for place, key in enumerate(keys) if key in tier] for tier in kind]
        if kind is SURNAME:
            tiers.insert(
                1, [place for place, key in enumerate(keys) if key.endswith(_FULL_NAME_ENDINGS)]
            )
    found = next(filter(None, tiers), [])
    if len(found) > 1:
        numbers = " and ".join(str(place + 1) for place in found)
        raise OnomaError(
            f"{table.name}: columns {numbers} could each be meant. Give {option} a number. {_listing(table)}"
        )
    return found[0] if found else None


def require_column(table: Table, kind: Kind, wanted: str | None, option: str) -> int:
    found = find_column(table, kind, wanted, option)
    if found is None and (kind is not SURNAME or len(table.header) > 1):
        raise OnomaError(
            f"{table.name}: cannot tell which column to use. Name it with {option}. {_listing(table)}"
        )
    return found or 0
