"""A typed name -> its normal form and its ASCII fold.

    typed        form        fold
    WAŁĘSA Jr.   wałęsa      walesa
    O’Brien      o'brien     obrien
    Иванов       иванов      ivanov

`normalize` and `fold` take one name, or many joined by END: a batch then costs a few passes of C
over one string. Saved models depend on these rules, so a change here is a change of format.
"""

import datetime
import functools
import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np

from onoma.errors import OnomaError
from onoma.names.charmap import CharacterMap

END = "\0"
MAX_LENGTH = 100
# Room for padding and decomposed accents; a longer cell is refused before any work is done on it.
MAX_TYPED_LENGTH = 10 * MAX_LENGTH
LATIN = "Latin"

STATUSES = (
    "ok", "uncertain", "empty", "no-letters", "unknown-script", "too-long", "not-a-name", "several-names",
)  # fmt: skip
OK, UNCERTAIN, EMPTY, NO_LETTERS, UNKNOWN_SCRIPT, TOO_LONG, NOT_A_NAME, SEVERAL_NAMES = range(
    len(STATUSES)
)

_APOSTROPHES = "'`´‘’‚‛′‵ʹʻʼʽʾʿˈˊˋ՚׳Ꞌꞌ＇｀"
_INVISIBLE_LETTERS = "\u115f\u1160\u3164\uffa0\u0640"  # Hangul fillers, the Arabic stretch mark
# Marks that writers leave out at will: loose accents, Hebrew and Arabic vowels, glyph selectors.
_OPTIONAL_MARK = re.compile(
    "[\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u1ab0-\u1aff"
    "\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe2f\U000e0100-\U000e01ef]"
)
_SCRIPT_NAMES = {"CJK": "Han", "IDEOGRAPHIC": "Han", "HIRAGANA": "Kana", "KATAKANA": "Kana"}
_LOOSE_APOSTROPHE = re.compile(r"'(?:(?![^ '\0])|(?<![^ \0]'))")
_compose = functools.partial(unicodedata.normalize, "NFC")
# All but the commonest letters and punctuation, which NFC leaves as they are in any company.
_MAY_COMPOSE = re.compile("[^\0-\u02ff\u0400-\u0482\u1e00-\u1eff\u2010-\u2027]")
_SPACES = re.compile("  +")
# "3rd" has lost its digit by the time that this applies.
_SUFFIX = re.compile(
    r" (?:(?:jn?r|sn?r|j[uú]nior|ii|iii|iv|nd|rd|th|esq|phd|filho)(?: |(?![^\0])))+(?![^\0])"
)


def _normal_character(character: str) -> str:
    if character == END:
        return END
    if character in _APOSTROPHES:
        return "'"
    category = unicodedata.category(character)
    if category == "Cf" or character in _INVISIBLE_LETTERS:
        return ""
    if category[0] not in "LM":
        return " "
    # Through upper case, so that ı and i, or ß and ss, are one as they are in capitals.
    lowered = unicodedata.normalize("NFKC", character).upper().casefold()
    if script_of(character) == "Greek":  # Greek capitals carry no accents
        lowered = unicodedata.normalize("NFD", lowered)
    lowered = unicodedata.normalize("NFC", _OPTIONAL_MARK.sub("", lowered))
    return character if lowered == character else lowered.translate(_NORMAL)


def _folded_character(character: str) -> str:
    if character.isascii():
        return character if character == END or character.isalpha() else ""
    if character == "ə":  # passports write Məmmədov as Mammadov
        return "a"
    from anyascii import anyascii  # only now: most commands meet ASCII alone

    letters = re.sub("[^a-z]", "", anyascii(character).lower())
    # A letter with no transliteration still takes a place, unless it is a mere sign such as ь.
    unknown = not anyascii(character) and unicodedata.category(character) == "Lo"
    return "x" if unknown else letters


_NORMAL = CharacterMap(_normal_character)
_FOLDED = CharacterMap(_folded_character)


def script_of(character: str) -> str:
    """The writing system of one letter."""
    word = re.split("[ -]", unicodedata.name(character, "CJK"))[0]
    if character.isascii() or word == "MODIFIER":
        return LATIN
    return _SCRIPT_NAMES.get(word, word.title())


def _composed(text: str) -> str:
    if not _MAY_COMPOSE.search(text):
        return text
    # Name by name: most pass a quick check, and one that fails must not slow down all the others.
    return END.join(map(_compose, text.split(END)))


def normalize(text: str) -> str:
    """Lower-case letters with their accents, inner apostrophes, and single spaces between words."""
    text = text.translate(_NORMAL) if text.isascii() else _composed(_NORMAL.apply(_composed(text)))
    if "'" in text:
        text = _LOOSE_APOSTROPHE.sub("", re.sub("''+", "'", text))
    if " " in text:
        text = _SPACES.sub(" ", text).replace(" \0", END).replace("\0 ", END).strip(" ")
        text = _SUFFIX.sub("", text)
    return text


def fold(form: str) -> str:
    """A normal form as the letters a to z. Spellings with one fold count as one in a split."""
    return _FOLDED.apply(form)


def _other_as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(type(value), "as_py"):  # one of Arrow's scalars
        return as_text(value.as_py())
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return ""
    if isinstance(value, bool | np.bool_):  # what a spreadsheet makes of the surname True
        return str(value)
    if isinstance(value, Number | datetime.date | datetime.time | np.datetime64):
        return "" if value != value else "0"  # not its own text, in which 1e+20 has a letter
    raise OnomaError(
        f"expected names, and got {type(value).__module__.partition('.')[0]}'s "
        f"{type(value).__name__}. Pass one column of names, with its values computed"
    )


def as_text(value: Any) -> str:
    """Any cell as text that is safe to join; a missing value is blank. What is no cell is refused."""
    text = str(value) if isinstance(value, str) else _other_as_text(value)
    return "x" * (MAX_LENGTH + 1) if len(text) > MAX_TYPED_LENGTH else text.replace(END, "")


def answered(status: Any) -> Any:
    """Whether a status, or each of an array of them, comes with a ranking."""
    return status <= UNCERTAIN


def is_blank(name: str) -> bool:
    """Whether a name shows nothing at all."""
    return all(c.isspace() or not c.isprintable() or c in _INVISIBLE_LETTERS for c in name)


def normalize_all(names: Iterable[Any]) -> list[str]:
    """The normal form of each name."""
    texts = [as_text(name) for name in names]
    return normalize(END.join(texts)).split(END) if texts else []


def fold_all(forms: Sequence[str]) -> list[str]:
    """The fold of each normal form."""
    return fold(END.join(forms)).split(END) if len(forms) else []


def rules_digest() -> str:
    """A checksum of what these rules do: to each letter of the alphabets, a sample of the other
    scripts, and the marks between words."""
    codes = (*range(1, 0x700), *range(0x1E00, 0x1F00), *range(0x900, 0xD7A4, 97))
    # Later versions of Unicode fill gaps, which must not count as a change.
    letters = [chr(code) for code in codes if unicodedata.ucd_3_2_0.category(chr(code)) != "Cn"]
    forms = normalize_all([*letters, *(f"Ab{mark}Cd{mark}" for mark in "-–.,'’ 1\u200b")])
    rules = [*forms, *fold_all(forms), _SUFFIX.pattern, str(MAX_LENGTH)]
    return f"{zlib.crc32(END.join(rules).encode()):08x}"


def label_key(label: str) -> str:
    """What is left of a label or a header when case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())
