"""Names in Chinese, Japanese and Korean script, which need no space and put the surname first."""

import functools
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from onoma.arrays import Array
from onoma.parsing.words import LISTS

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_HIRAGANA, _KATAKANA = "\u3041-\u309f", "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_HANGUL = "\uac00-\ud7a3"
_DOTS = "·・･•‧＝="
LETTERS = _HAN + _HIRAGANA + _KATAKANA + _HANGUL
_NAME = re.compile(
    rf"\s*[{LETTERS}](?:[{LETTERS}{_DOTS}\s.\ufe00-\ufe0f\U000e0100-\U000e01ef]|(?<=[{_DOTS}])[A-ZＡ-Ｚ])*"
)
_BETWEEN = re.compile(rf"[\s{_DOTS}.]+")
_HONORIFIC = re.compile(f"(?<=.)\\s*(?:{'|'.join(LISTS['after a name in those scripts'])})$|\\s君$")
_COMMAS = re.compile("[,，、]")
_NO_NAME = re.compile("|".join(LISTS["no name in those scripts"]))
_TOO_LONG = re.compile(
    rf"[{_HAN}{_HANGUL}]{{11}}|[{LETTERS}]{{21}}|^(?:[^,，、{LETTERS}]*[{LETTERS}]){{31}}"
)
_SPELLS_SOUNDS = re.compile(f"[{_KATAKANA}{_HANGUL}]+")
_SPELT_OUT = re.compile(f"[{_KATAKANA}]+|[{_HANGUL}]{{5,}}")  # as foreign names are
_SURNAME_CHARACTERS = frozenset(LISTS["surname characters"])
_GIVEN_CHARACTERS = frozenset(LISTS["given characters"])
_TELLING = (
    6  # how much likelier a listed character is in its own part of a name, and less in the other
)
_LONGEST = 7  # characters in a surname
_ALONE, _TURNED, _TURNED_IF_SPELT_OUT, _TURNED_AT_A_DOT = 0.02, 0.003, 2, 10_000


class Part(NamedTuple):
    """What is known of surnames, or of given names."""

    bearers: int  # of all that the lexicon has in one of these scripts
    unseen: float  # the share of people whose name it lacks
    by_length: dict[str, tuple[float, ...]]  # for each script: the share of each length, from 1 up
    own: frozenset[str]
    other: frozenset[str]


_KANA_LENGTHS = (0.001, 0.15, 0.4, 0.35, 0.07, 0.02, 0.01)
_SURNAMES = Part(
    1500,
    0.2,
    {"han": (0.04, 0.88, 0.08, 0.001), "hangul": (1, 0.01, 0.01), "kana": _KANA_LENGTHS},
    _SURNAME_CHARACTERS,
    _GIVEN_CHARACTERS,
)
_GIVEN = Part(
    4000,
    0.6,
    {"han": (0.13, 0.8, 0.07, 0.001), "hangul": (0.03, 1, 0.01), "kana": _KANA_LENGTHS},
    _GIVEN_CHARACTERS,
    _SURNAME_CHARACTERS,
)
_CHARACTERS_IN_USE = {"han": 400, "hangul": 100, "kana": 40}
_ODD = 1e-4  # a length that names do not have, or a change of script within a surname


class Parted(NamedTuple):
    cell: int
    surname: str
    given: str
    weight: float


def is_cjk(cell: str) -> bool:
    return bool(_NAME.fullmatch(cell))


def is_no_name(cell: str) -> bool:
    return bool(_NO_NAME.search(cell) or _TOO_LONG.search(cell))


def are_several(cell: str, is_surname: Callable[[str], bool]) -> bool:
    """Whether commas part whole names, and not a surname from its given name."""
    pieces = [piece for piece in map(str.strip, _COMMAS.split(cell)) if piece]
    whole = len(pieces) > 1 and len(pieces[0]) > 1 and all(map(is_cjk, pieces))
    return whole and (len(pieces) > 2 or not is_surname(pieces[0]))


def _cuts(place: int, cell: str) -> Iterator[Parted]:
    name = unicodedata.normalize("NFC", _HONORIFIC.sub("", cell.strip()))
    pieces = list(filter(None, _BETWEEN.split(name)))
    whole = "".join(pieces)
    foreign = _TURNED_IF_SPELT_OUT if _SPELT_OUT.fullmatch(whole) else 0
    foreign = _TURNED_AT_A_DOT if any(dot in name for dot in _DOTS) else foreign
    if len(pieces) == 2 or (foreign and len(pieces) > 2):
        yield Parted(place, pieces[0], pieces[-1], 1)
        yield Parted(place, pieces[-1], pieces[0], foreign or _TURNED)
        return
    # Rosters space a name out to fill a column, so other spaces mean nothing.
    yield Parted(place, whole, "", _ALONE)
    for cut in range(1, min(len(whole), _LONGEST)):
        if whole[cut] not in "々ヶーゃゅょっャュョッ" and whole[cut].isalpha():
            yield Parted(place, whole[:cut], whole[cut:], 1)


@functools.lru_cache(maxsize=1 << 14)
def _script(character: str) -> str:
    if "\uac00" <= character <= "\ud7a3":
        return "hangul"
    kana = "\u3041" <= character <= "\u30ff" or "\uff66" <= character <= "\uff9f"
    return "kana" if kana and character not in _SURNAME_CHARACTERS else "han"


def _if_unseen(piece: str, part: Part) -> float:
    scripts = list(map(_script, piece))
    lengths = part.by_length[scripts[-1]]
    chance = part.unseen * (lengths[len(piece) - 1] if len(piece) <= len(lengths) else _ODD)
    if len(set(scripts)) > 1:  # まり子 is a usual given name
        chance = part.unseen * (_ODD if part is _SURNAMES else 0.01)
    telling = sum((character in part.own) - (character in part.other) for character in piece)
    return (
        chance
        * float(_TELLING) ** telling
        / math.prod(map(_CHARACTERS_IN_USE.__getitem__, scripts))
    )


def weighed_cuts(
    cells: Sequence[str],
    rows: list[int],
    as_surname: Callable[[list[str]], Array],
    as_given: Callable[[list[str]], Array],
) -> list[Parted]:
    """Each way to cut the cells in these rows, with its chance. The functions give words' bearers."""
    cuts = [cut for row in rows for cut in _cuts(row, cells[row])]

    def chances(
        pieces: set[str], bearers: Callable[[list[str]], Array], part: Part
    ) -> dict[str, float]:
        known = zip(pieces, bearers(list(pieces)).tolist(), strict=True)
        return {own: n / part.bearers + _if_unseen(own, part) if own else 1 for own, n in known}

    surnames = chances({cut.surname for cut in cuts}, as_surname, _SURNAMES)
    given = chances({cut.given for cut in cuts}, as_given, _GIVEN)
    return [
        Parted(cell, surname, first, weight * surnames[surname] * given[first])
        for cell, surname, first, weight in cuts
    ]


def looks_foreign(cell: str, surname: str) -> bool:
    """Of a name whose surname the lexicon lacks. The script then tells who wrote it down, and no more."""
    return bool(_SPELLS_SOUNDS.fullmatch(surname)) or any(dot in cell for dot in _DOTS)
