"""Before scoring: tells cells that hold no name, or several."""

import functools
import re
from collections.abc import Callable, Sequence

import numpy as np

from onoma.arrays import Array, are_among, flags
from onoma.names import text
from onoma.names.batch import encode
from onoma.names.keys import name_keys
from onoma.names.texts import WITH_GAPS, Texts, cleaned, code_points, with_ends
from onoma.parsing import words
from onoma.parsing.repair import repaired
from onoma.parsing.words import LISTS, is_initials, word_key

# Whether words are all known as names. It is given where cells hold full names.
Known = Callable[[Sequence[str]], bool] | None

_FIRMS_OR_NAMES = frozenset(LISTS["firms or names"])
_FIRMS = _FIRMS_OR_NAMES.union(LISTS["firms"])
_DOUBTFUL_FIRMS = frozenset(LISTS["doubtful firms"])
_ROLES = frozenset(LISTS["asides"])
_ASIDE = re.compile(r'（[^（）]*）|\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|“[^“”]*”|<?[^\s<]+@[^\s>]+>?')
_WORD = re.compile(r"[^\s,;/]+")
_NEVER_A_NAME = re.compile(
    r"""
      :// | ^www\. | \w\w\.(?:com|org|net)\b  # a web address
    | \bz\ ?o\.\ ?o\b                      # a Polish firm
    | ^\#[A-Z]                            # a spreadsheet's error
    | ^\W*n\W+[ad]\W*$                    # n/a, n.d.
    | ^\w+(\ \w+)?:\ \w                   # Source: ours
    | ^\d+\w?,?\ \w+\ \w                  # 12 High Street
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BETWEEN_PEOPLE = re.compile(
    rf"[;；|&\n]|\s[/+]\s|\set\.? al\b\.?|(?<!von)(?<!\w\w\.)\s(?:{'|'.join(LISTS['between people'])})\s",
    re.I,
)
# What a character says of its cell. Those from FIRST_CJK up are all taken for Chinese, Japanese or Korean.
SIGN, PUNCTUATION, GAP, CJK, _AFTER_A_LEAD_BYTE, _LEAD_BYTE = (1 << bit for bit in range(6))
_FIRST_CJK = 0x3005
_KINDS = np.zeros(_FIRST_CJK + 1, np.uint8)
for _kind, _ranges in {
    SIGN: "\n\n !& (+ // 0@ [` {¿ ˆˆ ˜˜ ƒƒ —— ‘‘ ‚› €€ ™™ ⁰⁹",  # not the hyphens and apostrophes of names
    PUNCTUATION: ".. ,,",
    _AFTER_A_LEAD_BYTE: "Œœ Šš ŸŸ Žž –– ’’",  # a sign of mojibake only there
    _LEAD_BYTE: "Âï",
}.items():
    for _range in _ranges.split(" "):
        _KINDS[ord(_range[0]) : ord(_range[1]) + 1] = _kind
_KINDS[ord(" ")], _KINDS[_FIRST_CJK] = GAP, CJK
_WIDE_SIGNS = list(map(ord, "，；（"))
_LETTERS = re.compile(r"(?:(?![Â-ï][ŒœŠšŸŽžƒˆ])[^\W\d_ªµº²³¹¼-¾ƒˆ⁰-⁹]|[ '-])*")
_LONG_NAME = 30  # characters
_SUSPECT = _FIRMS | _DOUBTFUL_FIRMS | frozenset(LISTS["between people"])
SUSPECT_IN_FULL_NAMES = _SUSPECT.union(
    ("www", "z", "com", "org", "net"), *(entry.split("-") for entry in LISTS["placeholders"])
)
_MAX_WORDS = 8  # more make a sentence


def without_asides(name: str) -> str:
    """Less what is in brackets or quotes, and any e-mail address."""
    return _ASIDE.sub(" ", name)


def is_no_name(name: str, known: Known) -> bool:
    bare = without_asides(name)
    person, _, role = bare.partition(",")
    if known and len(role.split()) > 1 and len(person.split()) > 1 and known(person.split()):
        bare = person  # Jane Smith, Professor of Law
    found = [word for word in _WORD.findall(bare) if word_key(word)]
    keys = list(map(word_key, found))
    if not keys:  # an address alone, or [No author]; but (Smith) is a name
        return "@" in name or len(name.split()) > 2
    if _NEVER_A_NAME.search(bare) or "".join(keys) in words.PLACEHOLDERS:
        return True
    if len(keys) == 1:
        return False
    marks = [key for key in keys if key in _FIRMS]
    if len(marks) > 1 or (marks and ("&" in bare or _marks_a_firm(marks[0], found, known))):
        return True
    if keys[-1] not in _DOUBTFUL_FIRMS or keys[-2] in words.PARTICLES:
        return False
    if known and is_initials(found[-1]):
        return False
    return "&" in bare or found[-1].endswith(".") or len(keys) > 2 + bool(known)


def _marks_a_firm(mark: str, found: list[str], known: Known) -> bool:
    keys = list(map(word_key, found))
    # Small words count only where they stand as in "The Gap" or "Bank of America".
    places = {
        "the": keys[:1] * words.TITLES.isdisjoint(keys),
        "of": keys[1:-1],
        "for": keys[1:-1],
        "spa": [],
    }
    if mark not in places.get(mark, keys):
        return False
    if not known or mark not in _FIRMS_OR_NAMES:
        return True
    if keys[1:] == [mark] or keys[0] == "baptist":  # Rob Holding, and a given name
        return False
    if not found[keys.index(mark)].isascii():  # Thế
        return False
    return not known([word for word in found if word_key(word) != mark and not is_initials(word)])


def comma_separated(name: str) -> list[str]:
    """The people in "Smith J, Ito K", "Smith, J., Ito, K." or a list of three full names."""
    pieces = [piece.split() for piece in name.split(",") if piece.strip()]
    initialled = [any(map(is_initials, (piece[0], piece[-1]))) for piece in pieces]
    whole = [len(piece) > 1 and not all(map(is_initials, piece)) for piece in pieces]
    whole = [w and _ROLES.isdisjoint(map(word_key, p)) for w, p in zip(whole, pieces, strict=True)]
    if len(pieces) > 1 and all(whole) and (all(initialled) or len(pieces) > 2):
        return [" ".join(piece) for piece in pieces]
    paired = len(pieces) >= 4 and len(pieces) % 2 == 0
    if (
        paired
        and all(all(map(is_initials, piece)) for piece in pieces[1::2])
        and not any(initialled[::2])
    ):
        pairs = zip(pieces[::2], pieces[1::2], strict=True)
        return [f"{' '.join(surname)}, {' '.join(initials)}" for surname, initials in pairs]
    return [name]


def between_separators(name: str) -> list[str]:
    return [
        piece.strip(" ,") for piece in _BETWEEN_PEOPLE.split(name) if any(map(str.isalpha, piece))
    ]


def status_of(name: str, known: Known = None) -> int:
    """Of a repaired cell. In full names, the grammar judges commas and length."""
    if is_no_name(name, known):
        return text.NOT_A_NAME
    bare = without_asides(name)
    if len(between_separators(bare)) > 1 or re.search(r"\bet\.? al\b", bare, re.IGNORECASE):
        return text.SEVERAL_NAMES
    if known:
        return text.OK
    if len(comma_separated(bare)) > 1:
        return text.SEVERAL_NAMES
    return text.NOT_A_NAME if len(bare.replace(".", " ").split()) > _MAX_WORDS else text.OK


def is_plain(name: object) -> bool:
    """Whether screening would surely leave this cell as it is."""
    if not isinstance(name, str) or len(name) > _LONG_NAME:
        return False
    if name.isascii() and name.isalpha():
        return name.lower() not in words.PLACEHOLDERS
    if not _LETTERS.fullmatch(name):
        return False
    found = name.lower().split()
    return word_key(name) not in words.PLACEHOLDERS and (
        len(found) < 2 or _SUSPECT.isdisjoint(found)
    )


def kinds_in(names: Texts) -> Array:
    """For each cell, the kinds of character that it has. Nearly all are plain, and need no closer look."""
    rows = np.flatnonzero(names.glance.oddness > WITH_GAPS)
    points = code_points(with_ends(names.at(rows)))
    kinds = _KINDS.take(points, mode="clip")
    marked = np.flatnonzero(kinds > 0)
    own = kinds[marked]
    own[(own == _AFTER_A_LEAD_BYTE) & (kinds[marked - 1] == _LEAD_BYTE)] = SIGN
    if (wide := own == CJK).any():
        own[wide & np.isin(points[marked], _WIDE_SIGNS)] |= SIGN
    found: Array = (names.glance.oddness == WITH_GAPS) * np.uint8(GAP)
    np.bitwise_or.at(found, rows[np.flatnonzero(points == 0).searchsorted(marked)], own)
    return found


def _rows_to_look_at(names: Texts) -> list[int]:
    kinds = kinds_in(names)
    odd, spaced = kinds & (SIGN | PUNCTUATION) > 0, np.flatnonzero(kinds & GAP > 0)
    harmless = flags(_SUSPECT.isdisjoint, map(str.split, map(str.lower, names.at(spaced))))
    odd[spaced] |= ~harmless | (names.glance.lengths[spaced] > _LONG_NAME)
    rows: list[int] = np.flatnonzero(odd).tolist()
    return rows


def screen(cells: Sequence[object]) -> tuple[Texts, Array]:
    """The cells as repaired text, and a status for each."""
    names = cleaned(cells)
    mended = {row: text.as_text(repaired(names[row])) for row in _rows_to_look_at(names)}
    status = np.zeros(len(names), np.uint8)
    status[list(mended)] = list(map(status_of, mended.values()))
    return names.mended(mended), status


@functools.cache
def _placeholder_keys() -> Array:
    return name_keys(encode(list(words.PLACEHOLDERS)))[0]  # type: ignore[no-any-return]


def are_placeholders(fold_keys: Array) -> Array:
    """By the keys that the lexicon needs anyway, which spares a look at each name."""
    return are_among(fold_keys, _placeholder_keys())
