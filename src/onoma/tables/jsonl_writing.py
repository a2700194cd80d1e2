"""Writes JSON Lines."""

import datetime
import json
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from typing import Any, TextIO

from onoma.tables.added import Pieces, extended_lines
from onoma.tables.table import Table, cell_text

_EMPTY_OBJECT = re.compile(r"^\s*\{\s*, ", re.MULTILINE)  # {} has no key for a comma to follow


def _json_value(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value) if float(value) == value else str(value)
    return (
        value.isoformat() if isinstance(value, datetime.date | datetime.time) else cell_text(value)
    )


def write_jsonl(out: TextIO, table: Table, names: Sequence[str], pieces: Pieces) -> None:
    dumps = json.JSONEncoder(ensure_ascii=False, default=_json_value).encode

    def opened(row: list[Any]) -> str:
        keys = chain(unique_keys, (f"column_{n + 1}" for n in range(len(unique_keys), len(row))))
        return dumps(
            {key: None if cell != cell else cell for key, cell in zip(keys, row, strict=False)}
        )[:-1]

    unique_keys = table.unique_header()
    for chunk, added in pieces:
        starts = (
            [text[:-1] for text in chunk.raw]
            if table.format == "jsonl" and chunk.raw
            else list(map(opened, chunk.rows))
        )
        text = extended_lines(
            starts, added, [f", {dumps(name)}: " for name in names], dumps, "null", "}\n"
        )
        out.write(_EMPTY_OBJECT.sub("{", text))
