"""Shares and rates for reading in a terminal: one interval a row, under a heading that says what it is."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from onoma.estimates.results import result_table
from onoma.tables.printing import write_lines, write_rows
from onoma.tables.terminal import Figure, bar

_SHOWN_SHARE = 0.002  # csv and jsonl give every origin
_BAR_WIDTH = 20


def _decimals(largest: float, digits: int) -> int:
    return min(max(digits - 1 - math.floor(math.log10(largest or 1)), 0), 12)


def _formats(
    values: Sequence[float], in_percent: bool
) -> tuple[Callable[..., str], Callable[..., str]]:
    """For an estimate, and for a difference. Small ones get more decimals."""
    scale, largest = 100 if in_percent else 1, max(map(abs, values))
    decimals = max(_decimals(100 * largest, 2), 1) if in_percent else _decimals(largest, 4)

    def number(value: float, sign: str = "") -> str:
        return f"{round(scale * value, decimals) + 0.0:{sign},.{decimals}f}"

    return lambda value: number(value) + "%" * in_percent, number


def _percent(share: float) -> str:
    return f"{share:.1%}"


def _is_shown(row: Any) -> bool:
    return bool(max(row.share, abs(row.difference or 0)) >= _SHOWN_SHARE)


def write_estimates(
    rows: Sequence[Any], by: Sequence[str], reference: str | None, in_percent: bool = True
) -> None:
    measure = rows[0]._fields[2]  # share or rate
    shown, gap = _formats([row[2] for row in rows], in_percent)

    def cells(row: Any) -> list[Any]:
        if reference is None:
            return [Figure(f"{shown(row.low)} to {shown(row.high)}")]
        if row.difference is None:
            return [None, Figure("no reference")]
        if row.difference_low == row.difference_high == 0:
            return [None, None]
        interval = f"{gap(row.difference_low, '+')} to {gap(row.difference_high, '+')}"
        return [Figure(gap(row.difference, "+")), Figure(interval)]

    header = [*result_table(rows, by, False)[0][: len(by) + 2]]
    header += ["95% interval"] if reference is None else ["difference", "its 95% interval"]
    lines = []
    for group, members in groupby(rows, lambda row: row.group):
        own, start = list(members), list(group or ())
        for row in own if measure == "rate" else filter(_is_shown, own):
            last = (
                Figure(_percent(row.share))
                if measure == "rate"
                else bar(row.share / own[0].share, _BAR_WIDTH)
            )
            lines.append([*start, row.origin, Figure(shown(row[2])), *cells(row), row.rows, last])
        if measure == "share" and (small := [row.share for row in own if not _is_shown(row)]):
            rest = [*start, f"({len(small)} others)", Figure(_percent(sum(small)))]
            lines.append(rest + [None] * (len(header) + 2 - len(rest)))
    unit = ", in percentage points" if in_percent else ""
    compared = f"Differences are from {reference}{unit}. " if reference else ""
    write_lines([f"{compared}Intervals allow for sampling and for the model's error.", ""])
    write_rows([*header, "rows", "share" if measure == "rate" else ""], lines, "table")
