"""Finds a table's columns: by the user's choice, or by their usual headers."""

from onoma.errors import OnomaError
from onoma.names.text import label_key
from onoma.tables.headers import SURNAME, SURNAME_ENDINGS, Kind, header_key, mentions_surname
from onoma.tables.table import Table, cell_text

NO_HEADER = "add --no-header (or data.header: false)"


def unclear_header(table: Table) -> OnomaError:
    shown = ", ".join(repr(cell[:40]) for cell in table.header[:6])
    return OnomaError(
        f"{table.name}: cannot tell whether the row {shown} is a header. If it is, add --header "
        f"(or data.header: true); if it is data, {NO_HEADER}"
    )


def _listing(table: Table) -> str:
    if not table.has_header:
        return "It has no header row, so its columns go by number, from 1."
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
        keys = [header_key(header) for header in table.header]
        tiers = [[place for place, key in enumerate(keys) if key in tier] for tier in kind]
        if kind is SURNAME:
            # Beside "Apellido paterno", a column called "name" is no safe choice.
            tiers[1] = sorted(
                {*tiers[1], *(n for n, key in enumerate(keys) if mentions_surname(key))}
            )
            tiers.insert(1, [n for n, key in enumerate(keys) if key.endswith(SURNAME_ENDINGS)])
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


def what_was_read(table: Table, place: int) -> str:
    """All that was worked out about a file, so that a wrong choice cannot pass unseen."""
    column = repr(table.header[place].strip()[:40]) if table.has_header else str(place + 1)
    facts = [f"Read the column {column}"]
    if titles := sum(any(map(str.isalnum, "".join(map(cell_text, row)))) for row in table.above):
        facts.append(f"under {titles} title {'row' if titles == 1 else 'rows'}")
    if not table.dialect.encoding.startswith("utf-8"):
        facts.append(f"as {table.dialect.encoding}")
    return ", ".join(facts) + "."
