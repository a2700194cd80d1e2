"""Writes JSON Lines."""

import re
from collections.abc import Sequence
from itertools import chain, count
from typing import Any, TextIO

from onoma.tables.added import Pieces, extended_lines
from onoma.tables.jsonl.reading import JsonChunk, JsonTable
from onoma.tables.jsonl.text import json_text, made_valid
from onoma.tables.table import Table

_EMPTY_OBJECT = re.compile(r"^\s*\{\s*, ", re.MULTILINE)  # {} has no key for a comma to follow


def _label(key: str) -> str:
    return f"{json_text(key)}: "


def write_jsonl(out: TextIO, table: Table, names: Sequence[str], pieces: Pieces) -> None:
    def opened(row: list[Any]) -> str:
        beyond = (_label(f"column_{n}") for n in count(len(labels) + 1))
        cells = zip(row, chain(labels, beyond), strict=False)
        return "{" + ", ".join([label + json_text(cell) for cell, label in cells])

    labels = [] if isinstance(table, JsonTable) else list(map(_label, table.unique_header()))
    for chunk, added in pieces:
        starts = (
            [made_valid(text)[:-1] for text in chunk.raw or ()]
            if isinstance(chunk, JsonChunk)
            else list(map(opened, chunk.rows))
        )
        text = extended_lines(
            starts, added, [f", {_label(name)}" for name in names], json_text, "null", "}\n"
        )
        out.write(_EMPTY_OBJECT.sub("{", text))
