"""Takes apart cells that hold several people."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat
from typing import Any, NamedTuple

import numpy as np

from onoma.names import text
from onoma.parsing.reader import NameReader
from onoma.parsing.repair import repaired
from onoma.parsing.screening import between_separators, comma_separated, is_no_name

_COUPLE = re.compile(r"\s*(\S+)\s+(?:&|and|und|et)\s+\S.*\s(\S+)\s*", re.IGNORECASE)
_WEAK_MARK = re.compile(r"[,，、،/]| [yei] ")  # each may also stand within one name

Pieces = list[list[str]]  # the people between each two of the user's separators


def _cell_text(cell: Any) -> str:
    """Unlike a name, a cell may be of any length, or an array."""
    if isinstance(cell, list | tuple | np.ndarray):
        return "\n".join(map(text.as_text, np.atleast_1d(np.asarray(cell, object))))
    return str(cell).replace(text.END, "") if isinstance(cell, str) else text.as_text(cell)


class Several(NamedTuple):
    """Columns, with a row for each person."""

    cells: list[int]
    names: list[str]
    given: list[str]


@dataclass(frozen=True)
class Splitter:
    """Cuts at the user's separator and at line ends, and then at any usual separator that is left."""

    separator: str
    reader: NameReader | None  # where the names are full names

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        mark = re.escape(self.separator.strip() or self.separator)
        return re.compile((rf"\s{mark}\s" if mark.isalpha() else mark) + r"|\r?\n")

    def _is_no_name(self, cell: str) -> bool:
        known = self.reader.all_known if self.reader else None
        return len(cell) <= text.MAX_TYPED_LENGTH and is_no_name(cell, known)

    def _pieces(self, cell: str) -> Pieces:
        pieces = self._pattern.split(cell)
        if self.separator.strip() == "&" and len(pieces) == 2 and self._is_no_name(cell):
            return [[cell]]  # Smith & Sons
        found = list(map(between_separators, pieces))
        return [
            [whole.strip()] if len(own) > 1 and self._is_no_name(whole) else own
            for whole, own in zip(pieces, found, strict=True)
        ]

    def _cut_at_commas(self, cells: list[Pieces]) -> list[Pieces]:
        """Only the reader can tell "Anna Rossi, Ken Ito" from "García López, Juan Carlos"."""
        names = list(
            {name for pieces in cells for own in pieces for name in own if _WEAK_MARK.search(name)}
        )
        cut = {name: comma_separated(name) for name in names}
        if self.reader:
            several = self.reader.split(names, "auto").status == text.SEVERAL_NAMES
            cut = {
                name: cut[name]
                if len(cut[name]) > 1
                else [own.strip() for own in _WEAK_MARK.split(name)]
                for name in compress(names, several)
            } | {name: own for name, own in cut.items() if len(name) > text.MAX_TYPED_LENGTH}
        return [
            [[person for name in own for person in cut.get(name, [name])] for own in pieces]
            for pieces in cells
        ]

    def _people(self, cell: str, pieces: Pieces, given: str) -> tuple[list[str], list[str]]:
        names = [name for piece in pieces for name in piece] or [cell]
        couple = len(pieces) == 1 and len(names) == 2 and _COUPLE.fullmatch(cell)
        if couple and self.reader and self.reader.is_given_name(couple[1]):
            names[0] += " " + couple[2]  # John and Mary Smith
        firsts = self._pieces(repaired(given)) if given else []
        if len(firsts) == len(pieces):  # place by place, so that a blank keeps the others in line
            pairs = zip(firsts, pieces, strict=True)
            firsts = [own if len(own) == len(piece) else [""] * len(piece) for own, piece in pairs]
        paired = [name for piece in firsts for name in piece]
        return names, paired if len(paired) == len(names) else [""] * len(names)

    def split(self, cells: Sequence[Any], given: Sequence[Any] | None = None) -> Several:
        """Given names that do not pair off are nobody's."""
        cells = [repaired(_cell_text(cell)) for cell in cells]
        given = given and list(map(_cell_text, given))
        pieces = self._cut_at_commas(list(map(self._pieces, cells)))
        found = Several([], [], [])
        for row, (names, firsts) in enumerate(
            map(self._people, cells, pieces, given or repeat(""))
        ):
            found.cells.extend(repeat(row, len(names)))
            found.names.extend(names)
            found.given.extend(firsts)
        return found
