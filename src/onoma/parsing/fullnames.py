"""Takes a full name apart, as far as its form tells. answers/name_order.py settles the rest."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from onoma.parsing import words as lists
from onoma.parsing.screening import without_asides
from onoma.parsing.words import is_initials, word_key

Order = Literal["auto", "given-first", "family-first"]

UNSPACED = re.compile("[\u3400-\u9fff\uac00-\ud7a3]{2,5}")
_PATRONYMIC = re.compile("(?:ovich|evich|ovna|evna|ivna|ovych|ichna)$")
_PASSPORT_START = re.compile(r"^P<[A-Z<]{3}|^P[A-Z][A-Z<]{3}(?=.{39}$)")  # its type and its state
# Capitalised or small, in Latin or Cyrillic letters, and not mojibake. Short capitals may be initials.
_WORD = "(?![Â-Þ][ŒœŠšŸŽžƒ])[A-Za-zÀ-ɏЀ-ӿ][a-z'ß-öø-ɏа-џ][A-Za-z'ß-öø-ɏа-џ-]+"
_PAIR = re.compile(f"({_WORD})(,?) ({_WORD})")
_LOUD_PAIR = re.compile("([A-Z]{3,})(,?) ([A-Z]{4,})")
LEADING_PARTICLES = lists.SURE_PARTICLES | {"van"}
_AFTER_NAMES = lists.SUFFIXES | lists.TITLES
_COMMA = re.compile("[,，]")


class Parts(NamedTuple):
    surname: str
    given: str


class Readings(NamedTuple):
    """The usual reading of a name, and any others that its form allows."""

    usual: Parts
    turned: Parts | None = None  # with the surname first; `given` is blank where initials follow
    paired: Parts | None = None  # with two surnames


def plain_pairs(names: Sequence[str]) -> Iterator[Any]:
    """(word, comma or blank, word) for each name of two ordinary words, as most are, or else None."""
    special = lists.ALL
    for name in names:
        found = _PAIR.fullmatch(name) or _LOUD_PAIR.fullmatch(name)
        plain = found and found[1].lower() not in special and found[3].lower() not in special
        yield found.groups() if found and plain else None


def _is_suffix(word: str, after_whole_name: bool) -> bool:
    key = word_key(word)
    doubtful = key in lists.DOUBTFUL_SUFFIXES or (key in lists.CAPITAL_SUFFIXES and word.isupper())
    return after_whole_name if doubtful else key in lists.SUFFIXES


def _is_whole(words: Sequence[str]) -> bool:
    """Whether these can be a given name and a surname, and not just "Van der Berg"."""
    return sum(word_key(word) not in lists.PARTICLES for word in words) > 1


def name_words(name: str) -> list[str]:
    """The words of a name, less asides, titles, roles and suffixes."""
    return _without_trimmings(without_asides(name).split())


def _without_trimmings(words: list[str]) -> list[str]:
    words = [word for word in words if word_key(word)]
    if lists.TRIMMINGS.isdisjoint(map(word_key, words)):
        return words
    while len(words) > 1 and word_key(words[0]) in lists.TITLES and not _are_initials_of(words):
        del words[0]
    roles = [
        place for place, word in enumerate(words) if place > 1 and word_key(word) in lists.ROLES
    ]
    del words[min(roles, default=len(words)) :]
    while len(words) > 1 and _is_suffix(words[-1], _is_whole(words[:-1])):
        if len(words) == 2 and is_initials(words[-1]) and words[-1].isupper():
            break  # Smith MD
        del words[-1]
    return words


def _are_initials_of(words: Sequence[str]) -> bool:
    """Lord JA is no lord."""
    return all(map(is_initials, words[1:]))


def _surname_start(words: Sequence[str], end: int, earliest: int) -> int:
    start = end - 1
    while start > earliest and word_key(words[start - 1]) in lists.PARTICLES:
        if words[start - 1].rstrip(".") in ("O", "T"):
            break  # an initial: John O. Smith
        start -= 1
    return start


def _leads_a_surname(words: Sequence[str]) -> bool:
    """ "van Gogh" and "De Luca" have no given name, but "Ben Smith" and "Al Gore" do."""
    lower = words[0].islower() and not words[-1].islower()
    return (
        lower
        or word_key(words[0]) in lists.SURE_PARTICLES
        or (len(words) > 2 and not _is_whole(words) and word_key(words[0]) == "van")
    )


def given_first(words: Sequence[str]) -> Parts:
    """The last word, with its particles."""
    start = _surname_start(words, len(words), 0 if _leads_a_surname(words) else 1)
    return Parts(" ".join(words[start:]), " ".join(words[:start]))


def earlier_surname(words: Sequence[str], is_surname: Callable[[str], bool]) -> slice | None:
    """Where the first of two surnames stands, as in Spanish, if `is_surname` vouches for it."""
    start = _surname_start(words, len(words), 1)
    end = start - (
        start >= 3
        and word_key(words[start - 1]) in lists.CONJUNCTIONS
        and words[start - 1].islower()
    )
    if end < 2 or is_initials(words[end - 1]) or not is_surname(word_key(words[end - 1])):
        return None
    return slice(_surname_start(words, end, 1), end)


def family_first(words: Sequence[str]) -> Parts:
    """The first word, with its particles where a given name still follows."""
    end = 1
    while (
        end < len(words) - 1
        and word_key(words[end - 1]) in lists.PARTICLES
        and (words[end - 1].islower() or word_key(words[end - 1]) in LEADING_PARTICLES)
    ):
        end += 1
    return Parts(" ".join(words[:end]), " ".join(words[end:]))


def _passport(line: str) -> Parts:
    surname, _, given = _PASSPORT_START.sub("", line.strip()).partition("<<")
    return Parts(surname.replace("<", " ").strip(), given.replace("<", " ").strip())


def _says_no_name(piece: str, first: list[str]) -> bool:
    """Whether what follows a comma is only letters after a name, a title or a role."""
    words = piece.split()
    if not words or word_key(piece) in _AFTER_NAMES or word_key(words[0]) in lists.ROLES:
        return True
    whole = _is_whole(first)
    # After "Nora Bellandi", any short run of capitals is a credential.
    capitals = (
        whole and piece.isupper() and not first[-1].isupper() and 2 < len(word_key(piece)) <= 6
    )
    return (capitals and "." not in piece) or all(_is_suffix(word, whole) for word in words)


def _by_capitals(words: list[str]) -> Parts | None:
    """DUPONT Marie, or Marie DUPONT."""
    if not any(map(str.isupper, words)):
        return None
    loud = [word for word in words if word.isupper() and not is_initials(word)]
    quiet = [word for word in words if not word.isupper()]
    if not (quiet and any(len(word_key(word)) > 3 for word in loud)):
        return None
    surname = [
        w
        for w in words
        if w in loud or (w.isupper() and word_key(w) in lists.PARTICLES and len(w) > 1)
    ]
    return Parts(" ".join(surname), " ".join(word for word in words if word not in surname))


def _before_initials(words: list[str]) -> Readings | None:
    """Smith JA. Short capitals may instead be a surname, as in Jun WU."""
    end = len(words)
    while end > 1 and (
        is_initials(words[end - 1])
        or (words[end - 1].isupper() and len(words[end - 1]) <= 3 and end == len(words))
    ):
        end -= 1
    if (
        end == len(words)
        or (is_initials(words[0]) and len(words[0]) < 2)
        or ("." in words[0] and is_initials(words[0]))
    ):
        return None
    before = Parts(" ".join(words[:end]), "")
    if end == len(words) - 1 and words[-1].isalpha() and len(words[-1]) > 1:
        return Readings(given_first(words), turned=before)
    return Readings(before)


def readings(name: str, order: Order) -> Readings:
    if "<<" in name:
        return Readings(_passport(name))
    first, *rest = _COMMA.split(without_asides(name))
    words = _without_trimmings(first.split())
    if not words:
        return Readings(Parts(" ".join(name_words(" ".join(rest))) or name, ""))
    if given := [piece for piece in rest if not _says_no_name(piece, words)]:  # Last, First
        return Readings(Parts(" ".join(words), " ".join(name_words(given[0]))))
    if len(words) == 1:
        return Readings(Parts(words[0], ""))
    if order == "family-first" or (order == "auto" and UNSPACED.fullmatch("".join(words))):
        ended = _before_initials(words)
        return Readings((ended.turned or ended.usual) if ended else family_first(words))
    if order == "auto":
        if parts := _by_capitals(words):
            return Readings(parts)
        if ended := _before_initials(words):
            return ended
        if (
            len(words) == 3
            and _PATRONYMIC.search(word_key(words[-1]))
            and not _PATRONYMIC.search(word_key(words[1]))
        ):
            return Readings(given_first(words), turned=Parts(words[0], words[1]))

    usual = given_first(words)
    can_turn = order == "auto" and usual.given and not any(map(is_initials, words[:-1]))
    earlier = earlier_surname(words, lambda _: True)
    paired = earlier and Parts(" ".join(words[earlier.start :]), " ".join(words[: earlier.start]))
    return Readings(usual, family_first(words) if can_turn else None, paired)
