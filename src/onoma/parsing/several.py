"""Takes apart a cell that holds several people."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from onoma.names import text
from onoma.parsing.repair import repaired
from onoma.parsing.screening import is_no_name, people_in

_COUPLE = re.compile(r"\s*(\S+)\s+(?:&|and|und|et)\s+\S.*\s(\S+)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Splitter:
    """Cuts at the user's separator and at line ends, and then at any usual separator that is left."""

    separator: str
    full: bool  # whether the names are full names
    is_given_name: Callable[[str], bool]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        mark = re.escape(self.separator.strip() or self.separator)
        return re.compile((rf"\s{mark}\s" if mark.isalpha() else mark) + r"|\r?\n")

    def _pieces(self, cell: str) -> list[list[str]]:
        """The people between each two of the user's separators."""
        pieces = self._pattern.split(cell)
        if self.separator.strip() == "&" and len(pieces) == 2 and is_no_name(cell, self.full):
            return [[cell]]  # Smith & Sons
        return [
            [own]
            if len(own) <= text.MAX_TYPED_LENGTH and is_no_name(own, self.full)
            else people_in(own)
            for own in pieces
        ]

    def people(self, cell: str, given: str = "") -> list[tuple[str, str]]:
        """Each person's name and given names. Given names that do not pair off are nobody's."""
        cell = repaired(cell)
        pieces = self._pieces(cell)
        names = [name for piece in pieces for name in piece] or [cell]
        couple = self.full and len(pieces) == 1 and len(names) == 2 and _COUPLE.fullmatch(cell)
        if couple and self.is_given_name(couple[1]):
            names[0] += " " + couple[2]  # John and Mary Smith
        firsts = self._pieces(repaired(given)) if given else []
        if len(firsts) == len(pieces):  # place by place, so that a blank keeps the others in line
            pairs = zip(firsts, pieces, strict=True)
            firsts = [own if len(own) == len(piece) else [""] * len(piece) for own, piece in pairs]
        paired = [name for piece in firsts for name in piece]
        return list(
            zip(names, paired if len(paired) == len(names) else [""] * len(names), strict=True)
        )
