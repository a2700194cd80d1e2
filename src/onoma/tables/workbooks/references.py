"""Works out which cells of one sheet a formula may read. In doubt, it gives too many."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from onoma.tables.workbooks.parts import MAX_COLUMNS, MAX_ROWS, Area, column_number

WHOLE_SHEET = Area(1, 1, MAX_ROWS, MAX_COLUMNS)
NO_COPIES = Area(0, 0, 0, 0)

_WORD = r"""[^][\s"'!(){},;:+*/^&=<>%#@-]+"""
_SHEET = rf"(?:'(?:[^']|'')+'|(?:\[\d+\])?{_WORD})"
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?\d+"
_CELLS = rf"{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}"
_BRACKETS = r"\[(?:'.|[^][']|\[(?:'.|[^]['])*\])*\]"
_TOKEN = re.compile(
    rf'"[^"]*"|\{{[^}}]*\}}|(?P<function>{_WORD})?\(|'
    rf"(?P<operand>(?:(?P<sheets>{_SHEET}(?::{_SHEET})?)!)?"
    rf"(?:(?P<cells>{_CELLS})(?!{_WORD}|[(\[!])|(?P<name>{_WORD})?(?P<part>{_BRACKETS})|(?P<word>{_WORD})))"
    r"|[,:)]",
    re.IGNORECASE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Z]+))?(?:(\$?)(\d+))?")
_NAMES_A_COLUMN = re.compile(r"\[\s*[^][#@\s]")
_WHOLE_NUMBER = re.compile(r"-?\d+")
FIXED_RANGE = re.compile(rf"({_SHEET})!(\$[A-Z]+(?:\$\d+)?:\$[A-Z]+(?:\$\d+)?)")


class _Call(NamedTuple):
    function: str
    arguments: list[str]

    def number(self, place: int, default: int | None = None) -> int | None:
        """An argument that is written out as a whole number. `default` is for one left out."""
        text = self.arguments[place] if place < len(self.arguments) else ""
        return int(text) if _WHOLE_NUMBER.fullmatch(text) else None if text else default


class _Formula(NamedTuple):
    operands: list[tuple[re.Match[str], _Call, int]]  # each with its call, and its place in that
    calls: list[_Call]
    joins: bool  # whether it makes a range between two results, as A2:INDEX(Z:Z,9) does


def _parsed(text: str) -> _Formula:
    operands, calls, joins = [], [], False
    inside = [(_Call("", []), 0)]  # each open call, and where its current argument starts
    for token in _TOKEN.finditer(text):
        call, start = inside[-1]
        if token["operand"]:
            operands.append((token, call, len(call.arguments)))
        elif token[0].endswith("("):
            calls.append(_Call((token["function"] or "").upper(), []))
            inside.append((calls[-1], token.end()))
        elif token[0] in ",)":
            call.arguments.append(text[start : token.start()].strip())
            inside[-1] = call, token.end()
            if token[0] == ")" and len(inside) > 1:
                inside.pop()
        joins = joins or token[0] == ":"
    return _Formula(operands, calls, joins)


def _around(areas: Iterable[Area]) -> Area:
    tops, lefts, bottoms, rights = zip(*areas, strict=True)
    return Area(min(tops), min(lefts), max(bottoms), max(rights))


def _copied(cells: str, down: int, across: int) -> Area:
    """What a reference becomes when its formula is copied so far."""
    rows, columns = [], []
    for fixed_column, column, fixed_row, row in _CORNER.findall(cells.upper()):
        if column:
            columns.append(column_number(column.encode()) + (0 if fixed_column else across))
        if row:
            rows.append(int(row) + (0 if fixed_row else down))
    rows, columns = rows or [1, MAX_ROWS], columns or [1, MAX_COLUMNS]
    return Area(min(rows), min(columns), max(rows), max(columns))


def _as_used(area: Area, call: _Call, place: int) -> Area | None:
    """What a function reads, when this area is the whole of one argument."""
    if call.function in ("ROW", "ROWS"):
        return None
    if (call.function, place) in (("VLOOKUP", 1), ("INDEX", 0)) and (column := call.number(2)):
        return area._replace(right=min(area.right, area.left + column - 1))
    if (call.function, place) == ("OFFSET", 0):
        across, width = call.number(2, 0) or 0, call.number(4) or 1
        return Area(1, area.left + across, MAX_ROWS, area.right + across + width - 1)
    return area


def sheet_titles(sheets: str) -> list[str]:
    """From what stands before the ! of a reference: one title, or the ends of a run of sheets."""
    return [title.strip("'").replace("''", "'").casefold() for title in sheets.split(":")]


class Reach:
    """`tables` gives each of the sheet's tables as it is, and as it will be."""

    def __init__(
        self,
        titles: Sequence[str],
        title: str,
        names: Mapping[str, list[str]],
        tables: Mapping[str, tuple[Area, Area]],
    ) -> None:
        self._order = {each.casefold(): place for place, each in enumerate(titles)}
        self._place = self._order[title.casefold()]
        self._names = names
        self._tables = tables
        self.names_used: dict[str, list[Area]] = {}

    def areas(self, text: str, on_the_sheet: bool, copies: Area = NO_COPIES) -> list[Area]:
        """`copies` is how far up, left, down and right of its own cell the formula is shared."""
        formula = _parsed(text)
        areas = list(self._areas(formula, on_the_sheet, copies.top, copies.left))
        if copies != NO_COPIES:
            last = self._areas(formula, on_the_sheet, copies.bottom, copies.right)
            areas = list(map(_around, zip(areas, last, strict=True)))
        for call in formula.calls:
            if call.function in ("INDIRECT", "EVALUATE") or (
                call.function == "OFFSET" and areas and not self._is_plain_offset(call)
            ):
                return [WHOLE_SHEET]
        return [_around(areas)] if formula.joins and areas else areas

    def _is_plain_offset(self, call: _Call) -> bool:
        """Whether the formula itself tells which columns it gives."""
        start = _TOKEN.fullmatch(call.arguments[0] if call.arguments else "")
        plain = start is not None and self._is_one_range(start)
        return plain and call.number(2, 0) is not None and (call.number(4, 1) or 0) > 0

    def _is_one_range(self, operand: re.Match[str]) -> bool:
        meanings = self._names.get((operand["word"] or "").casefold(), [])
        return all(map(FIXED_RANGE.fullmatch, meanings))

    def _areas(
        self, formula: _Formula, on_the_sheet: bool, down: int, across: int
    ) -> Iterator[Area]:
        for call in formula.calls:
            yield from self._defined(call.function.casefold())
        for operand, call, place in formula.operands:
            if not operand["cells"]:
                areas = self._named(operand, on_the_sheet)
            elif self._includes_sheet(operand["sheets"]) if operand["sheets"] else on_the_sheet:
                areas = [_copied(operand["cells"], down, across)]
            else:
                continue
            alone = call.arguments[place : place + 1] == [operand[0]]
            if alone and self._is_one_range(operand):
                areas = [used for area in areas if (used := _as_used(area, call, place))]
            yield from areas

    def _includes_sheet(self, sheets: str) -> bool:
        places = [self._order[title] for title in sheet_titles(sheets) if title in self._order]
        return bool(places) and min(places) <= self._place <= max(places)

    def _defined(self, name: str) -> list[Area]:
        """A defined name's relative references move with each cell that uses it."""
        if name in self._names and name not in self.names_used:
            self.names_used[name] = []  # a LAMBDA may call itself
            anywhere = Area(-MAX_ROWS, -MAX_COLUMNS, MAX_ROWS, MAX_COLUMNS)
            areas = {a for text in self._names[name] for a in self.areas(text, True, anywhere)}
            self.names_used[name] = list(areas)
        return self.names_used.get(name, [])

    def _named(self, operand: re.Match[str], on_the_sheet: bool) -> list[Area]:
        name = (operand["name"] or operand["word"] or "").casefold()
        if name in self._names:
            return self._defined(name)
        # Inside a table, its name may be left out.
        tables = [self._tables[t] for t in self._tables if t == name or (on_the_sheet and not name)]
        some_columns = _NAMES_A_COLUMN.search(operand["part"] or "")
        return [now if some_columns else later for now, later in tables]
