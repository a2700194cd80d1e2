"""Before scoring: tells cells that hold no name, or several."""

import functools
import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from onoma.arrays import Array
from onoma.names import text
from onoma.names.batch import Texts, cleaned, encode
from onoma.names.keys import name_keys
from onoma.parsing import words
from onoma.parsing.repair import repaired
from onoma.parsing.words import is_initials, word_key

_ASIDE = re.compile(r'\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|“[^“”]*”|<?[^\s<]+@[^\s>]+>?')
_WORD = re.compile(r"[^\s,;/]+")
_NEVER_A_NAME = re.compile(
    r"""
      :// | ^www\. | \.(?:com|org|net)\b  # a web address
    | ^\#[A-Z]                            # a spreadsheet's error
    | ^\W*n\W+[ad]\W*$                    # n/a, n.d.
    | ^\w+(\ \w+)?:\ \w                   # Source: ours
    | ^\d+\w?,?\ \w+\ \w                  # 12 High Street
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BETWEEN_PEOPLE = re.compile(
    rf"[;|&\n]|\s+et\.? al\b\.?|\s(?:{'|'.join(sorted(words.BETWEEN_PEOPLE))})\s", re.I
)
_DIGITS_AND_SIGNS = "\n!-&(-,./0-@[-`{-¿ˆ˜ƒ—‘‚-›€™，；"  # all but hyphens and apostrophes
_ALSO_IN_MOJIBAKE = "ŒœŠšŸŽž–’"
_UNUSUAL = re.compile(
    rf"""
    [{_DIGITS_AND_SIGNS}{_ALSO_IN_MOJIBAKE}]  # one class first, which is quick to search for
    (?<! [^Â-ï] [{_ALSO_IN_MOJIBAKE}] )       # the second kind counts only after a lead byte's letter
    (?<! ^ [{_ALSO_IN_MOJIBAKE}] )
    """,
    re.VERBOSE,
)
_LONG_NAME = 30  # characters
_SUSPECT = words.FIRMS | words.DOUBTFUL_FIRMS | words.BETWEEN_PEOPLE
_MAX_WORDS = 8  # more make a sentence


def without_asides(name: str) -> str:
    """Less what is in brackets or quotes, and any e-mail address."""
    return _ASIDE.sub(" ", name)


def is_no_name(name: str, full: bool) -> bool:
    bare = without_asides(name)
    found = [word for word in _WORD.findall(bare) if word_key(word)]
    keys = list(map(word_key, found))
    if not keys:  # an address alone, or [No author]; but (Smith) is a name
        return "@" in name or len(name.split()) > 2
    if _NEVER_A_NAME.search(bare) or "".join(keys) in words.PLACEHOLDERS:
        return True
    if len(keys) == 1:
        return False
    if full and len(keys) == 2 and keys[1] in words.FIRMS_OR_SURNAMES and "&" not in bare:
        return keys[0] in words.FIRMS
    # "The" is a Vietnamese name too, so small words count only where they stand as English ones do.
    marks = [key for key in keys if key in words.FIRMS]
    if len(marks) > 1 or (marks and (marks[0] not in ("the", "of", "for", "spa") or _leads(keys))):
        return True
    ends_like_firm = keys[-1] in words.DOUBTFUL_FIRMS and not (full and is_initials(found[-1]))
    return ends_like_firm and ("&" in bare or found[-1].endswith(".") or len(keys) > 2 + full)


def _leads(keys: list[str]) -> bool:
    """Whether a small word stands as it does in "The Gap" or "Bank of America"."""
    return keys[0] == "the" or any(key in ("of", "for") for key in keys[1:-1])


def _comma_separated(name: str) -> list[str]:
    """The people in "Smith J, Ito K", "Smith, J., Ito, K." or a list of three full names."""
    pieces = [piece.split() for piece in name.split(",") if piece.strip()]
    initialled = [any(map(is_initials, (piece[0], piece[-1]))) for piece in pieces]
    whole = [len(piece) > 1 and not all(map(is_initials, piece)) for piece in pieces]
    whole = [
        w and words.ROLES.isdisjoint(map(word_key, p)) for w, p in zip(whole, pieces, strict=True)
    ]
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


def people_in(name: str) -> list[str]:
    pieces = [piece for piece in _BETWEEN_PEOPLE.split(name) if any(map(str.isalpha, piece))]
    return [person.strip(" ,") for piece in pieces for person in _comma_separated(piece)]


def status_of(name: str, full: bool) -> int:
    """Of a repaired cell. `full` says that a given name is expected in it."""
    if is_no_name(name, full):
        return text.NOT_A_NAME
    bare = without_asides(name)
    if len(people_in(bare)) > 1 or re.search(r"\bet\.? al\b", bare, re.IGNORECASE):
        return text.SEVERAL_NAMES
    return (
        text.NOT_A_NAME if len(bare.replace(".", " ").split()) > _MAX_WORDS + 2 * full else text.OK
    )


def is_plain(name: object) -> bool:
    """Whether screening would leave this cell as it is."""
    if not isinstance(name, str) or _UNUSUAL.search(name) or len(name) > _LONG_NAME:
        return False
    found = name.lower().split()
    return word_key(name) not in words.PLACEHOLDERS and (
        len(found) < 2 or _SUSPECT.isdisjoint(found)
    )


def _rows_to_look_at(names: Texts) -> set[int]:
    """Nearly all cells are plain, which a few passes of C over all of them can tell."""
    joined = text.END.join(names)
    rows = set()
    row = start = 0
    for found in _UNUSUAL.finditer(joined):
        row += joined.count(text.END, start, found.start())
        start = found.start()
        rows.add(row)
    spaced = {name for name in names if " " in name} if " " in joined else set()
    suspects = {
        n for n in spaced if len(n) > _LONG_NAME or not _SUSPECT.isdisjoint(n.lower().split())
    }
    if suspects:
        rows.update(compress(range(len(names)), map(suspects.__contains__, names)))
    return rows


def screen(cells: Sequence[object], full: bool = False) -> tuple[Texts, Array]:
    """The cells as repaired text, and a status for each."""
    names = Texts(cleaned(cells))
    status = np.zeros(len(names), np.uint8)
    for row in _rows_to_look_at(names):
        names[row] = text.as_text(repaired(names[row]))
        status[row] = status_of(names[row], full)
    return names, status


@functools.cache
def _placeholder_keys() -> Array:
    return np.sort(name_keys(encode(list(words.PLACEHOLDERS)))[0])


def are_placeholders(fold_keys: Array) -> Array:
    """By the keys that the lexicon needs anyway, which spares a look at each name."""
    known = _placeholder_keys()
    found: Array = known.take(known.searchsorted(fold_keys), mode="clip") == fold_keys
    return found
