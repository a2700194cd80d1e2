"""Knows what the rows of one CSV file look like, and stops at a row that was cut in the wrong places."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

from onoma.errors import OnomaError

LINE_END = re.compile(r"\r\n|\r|\n")
NO_QUOTING = "If the file does not quote its cells, add --no-quoting (or data.quoting: false)"


def commonest(widths: list[int]) -> int:
    return Counter(widths).most_common(1)[0][0]


def _reach(row: list[str]) -> int:
    """How many cells there are up to the last filled one."""
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)


def _is_spaced(row: list[str]) -> bool:
    return any(cell[:1] == " " and cell.strip() for cell in row[1:])


@dataclass(frozen=True)
class RowShape:
    name: str  # of the file
    delimiter: str
    quoting: bool | None  # None where the user has not said
    width: int  # of the header
    usual_width: int  # of the rows, which may all be short, or all end with a spare delimiter
    least_reach: int  # of the usual rows
    spaced: bool  # whether a space follows the delimiter, as it follows a comma in prose

    @classmethod
    def of(
        cls, name: str, delimiter: str, quoting: bool | None, width: int, sample: list[list[str]]
    ) -> Self:
        usual_width = commonest(list(map(len, sample)) or [width])
        fitting = [row for row in sample if len(row) <= width]
        least_reach = min((_reach(row) for row in fitting if len(row) == width), default=width)
        spaced = 2 * sum(map(_is_spaced, fitting or sample)) > len(fitting or sample)
        return cls(name, delimiter, quoting, width, usual_width, least_reach, spaced)

    def error(self, line: int, cause: str) -> OnomaError:
        return OnomaError(f"{self.name}, line {line}: {cause}")

    def check_spare_cells(self, row: list[str], line: int) -> None:
        """An unquoted delimiter pushes cells along, and the one that it pushes out may be blank."""
        room = self.width if len(row) <= self.usual_width else self.least_reach
        if _reach(row) > room or (_is_spaced(row) and not self.spaced):
            raise self.error(
                line,
                f"{len(row)} cells, where the table has {self.width} columns. Put quotes round a "
                "cell that holds the delimiter, or give every column a header",
            )

    def _is_row(self, line: str) -> bool:
        if re.search(r'"\w', line):  # a writer has doubled these quotes, so it meant the outer ones
            return False
        cells = line.split(self.delimiter)
        in_prose = 0 if self.spaced else sum(cell[:1] == " " for cell in cells[1:])
        return len(cells) - in_prose in (self.width, self.usual_width)

    def check_quotes(self, row: list[str], line: int) -> None:
        """Between two stray quotes, each line is a row of its own. In an address or a note it is not."""
        if self.quoting is not None:
            return
        text = self.delimiter.join(cell if LINE_END.search(cell) else "cell" for cell in row)
        lines = [own for own in LINE_END.split(text) if own.strip(" " + self.delimiter)]
        rows = sum(map(self._is_row, lines))
        if rows > 1 and 2 * rows > len(lines):
            raise self.error(
                line,
                f"a quoted cell runs over lines that look like rows. Mend the stray quotation marks. "
                f"{NO_QUOTING}. If it is one cell, add --quoting (or data.quoting: true)",
            )
