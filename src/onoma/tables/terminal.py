"""Lines up rows for reading in a terminal, as they stream by."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from onoma.errors import printable
from onoma.tables.table import cell_text

_MEASURED_ROWS, _MAX_WIDTH = 1000, 100


class Figure(str):
    """Text that stands to the right, as a number does."""


def _shown(cell: Any) -> str:
    if isinstance(cell, float) and not (cell.is_integer() and abs(cell) > 1):
        return f"{cell:.3f}"
    text = printable(cell_text(cell))
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 1] + "…"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # only now, for a quick start

    return cell_len(text)


def aligned(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Columns are as wide as the first rows need. Numbers stand to the right."""
    rows = iter(rows)
    first = list(islice(rows, _MEASURED_ROWS))
    places = range(len(header))
    widths = [max(_width(_shown(row[place])) for row in (header, *first)) for place in places]
    numeric = [
        any(isinstance(row[place], int | float | Figure) for row in first) for place in places
    ]
    for row in chain([header], first, rows):
        texts = list(map(_shown, row))
        for place in places:
            gap = " " * (widths[place] - _width(texts[place]))
            texts[place] = gap + texts[place] if numeric[place] else texts[place] + gap
        yield "  ".join(texts).rstrip() + "\n"


def bar(share: float, width: int = 30) -> str:
    """A bar for a share of 1, to an eighth of a character."""
    whole, eighths = divmod(round(share * width * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
