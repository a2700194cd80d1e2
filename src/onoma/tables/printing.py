"""Prints a command's own results."""

import csv
import json
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from onoma.errors import printable
from onoma.tables.destination import text_stream
from onoma.tables.formulas import inert
from onoma.tables.table import DECIMALS, Dialect
from onoma.tables.terminal import aligned


def write_lines(lines: Iterable[str]) -> None:
    with text_stream(None, Dialect()) as out:
        out.writelines(printable(line) + "\n" for line in lines)


def write_rows(
    header: Sequence[str], rows: Iterable[Sequence[Any]], format: str, decimals: int = DECIMALS
) -> None:
    """Print a command's own small table of results."""
    rounded = ([round(c, decimals) if isinstance(c, float) else c for c in row] for row in rows)
    with text_stream(None, Dialect()) as out:
        if format == "csv":
            cells = (map(inert, row) for row in chain([header], rounded))
            csv.writer(out, lineterminator="\n").writerows(cells)
        elif format == "jsonl":
            out.writelines(
                json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) + "\n"
                for row in rounded
            )
        else:
            out.writelines(aligned(header, rounded))
