"""Keeps text from running as a formula when a spreadsheet opens a CSV file."""

import re
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@")
_HARMLESS = re.compile(r"-(\d+\.?\d*([eE][-+]?\d+)?)?")  # a negative number, or a dash


def inert(cell: Any) -> Any:
    """Text gets an apostrophe if it looks like a formula. Any other value is left as it is."""
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return cell if _HARMLESS.fullmatch(cell) else f"'{cell}"
    return cell
