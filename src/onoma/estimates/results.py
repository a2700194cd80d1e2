"""Rows of shares or of rates -> a table, the same through every door."""

from collections.abc import Sequence
from typing import Any


def _group_headers(headers: Sequence[str], taken: Sequence[str]) -> list[str]:
    """The columns' own headers, unless one would repeat another in the result."""
    stand_ins = ["group", *(f"group_{n}" for n in range(2, len(headers) + 1))]
    return [
        stand_ins[n] if own in ("", *taken, *headers[:n]) else own for n, own in enumerate(headers)
    ]


def result_table(
    rows: Sequence[Any], by: Sequence[str], compared: bool
) -> tuple[list[str], list[list[Any]]]:
    """A row's group is a tuple of its values of `by`. Its last three fields are its difference."""
    fields = rows[0]._fields[1 : None if compared else -3]
    header = [*_group_headers(by, rows[0]._fields), *fields]
    return header, [[*(row.group or ()), *row[1 : 1 + len(fields)]] for row in rows]
