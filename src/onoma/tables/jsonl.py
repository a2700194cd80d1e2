"""Reads JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from onoma.errors import OnomaError
from onoma.tables.table import Chunk, Dialect, Table

_decode = json.JSONDecoder(parse_float=Decimal).decode  # 1.10 stays 1.10

Records = list[tuple[int, str, dict[str, Any]]]


def _records(blocks: Iterator[list[str]], name: str) -> Iterator[Records]:
    number = 0
    for lines in blocks:
        records: Records = []
        for line in lines:
            number += 1
            if line.strip():
                try:
                    record = _decode(line)
                except (ValueError, RecursionError) as error:
                    raise OnomaError(
                        f"{name}, line {number}: not valid JSON ({getattr(error, 'msg', error)})"
                    ) from None
                if not isinstance(record, dict):
                    raise OnomaError(f"{name}, line {number}: JSON Lines needs one object a line")
                records.append((number, line.rstrip(), record))
        yield records


def read_jsonl(blocks: Callable[[], Iterator[list[str]]], name: str, dialect: Dialect) -> Table:
    """Reads the file twice, since a key may first appear on any line."""
    keys: dict[str, Any] = {}
    for records in _records(blocks(), name):
        for _, _, record in records:
            keys.update(record)
    chunks = (
        Chunk(
            [list(map(record.get, keys)) for _, _, record in records],
            [r[0] for r in records],
            [r[1] for r in records],
        )
        for records in _records(blocks(), name)
    )
    return Table(name, "jsonl", list(keys), chunks, dialect=dialect)
