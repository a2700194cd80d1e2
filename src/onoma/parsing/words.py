"""The word lists of words.txt, and the form in which a word is looked up in them."""

import functools
from pathlib import Path

from onoma.files import read_lists
from onoma.names import text

_LISTS = {k: frozenset(v) for k, v in read_lists(Path(__file__).with_name("words.txt")).items()}
TITLES = _LISTS["titles"]
SUFFIXES = _LISTS["suffixes"]
DOUBTFUL_SUFFIXES = _LISTS["doubtful suffixes"]
CAPITAL_SUFFIXES = _LISTS["capital suffixes"]
ROLES = _LISTS["roles"]
PARTICLES = _LISTS["particles"]
SURE_PARTICLES = _LISTS["sure particles"]
CONJUNCTIONS = _LISTS["conjunctions"]
BETWEEN_PEOPLE = _LISTS["between people"]
FIRMS_OR_SURNAMES = _LISTS["firms or surnames"]
FIRMS = _LISTS["firms"] | FIRMS_OR_SURNAMES
DOUBTFUL_FIRMS = _LISTS["doubtful firms"]
PLACEHOLDERS = _LISTS["placeholders"]
NOT_GIVEN = TITLES | PLACEHOLDERS | SUFFIXES | PARTICLES - {"ben", "al"}
TRIMMINGS = TITLES | SUFFIXES | DOUBTFUL_SUFFIXES | CAPITAL_SUFFIXES | ROLES
ALL = frozenset().union(*_LISTS.values())


@functools.lru_cache(maxsize=1 << 15)
def word_key(word: str) -> str:
    plain = word.isascii() and word.isalpha()
    return word.lower() if plain else text.fold(text.normalize(word))


def is_initials(word: str) -> bool:
    """J, J., J.-P., JA or JKL; but not Li, nor a name of one Chinese character."""
    if len(word) > 1 and "." not in word and not word.isupper():
        return False
    letters = [character for character in word if character.isalpha()]
    if "." in word:
        return all(len(part.strip("-")) <= 2 for part in word.split("."))
    if len(letters) == 1:
        return word.isupper() or word.islower()
    no_vowel = set("AEIOUY").isdisjoint(letters) and word.isascii()
    return word.isupper() and len(letters) <= 2 + no_vowel


def telling_words(given: str) -> list[str]:
    """A person's given names, less initials, titles and the like."""
    if len(given) > 3 and given.isascii() and given.isalpha():
        return [] if given.lower() in NOT_GIVEN else [given]
    return [
        word
        for word in given.replace(",", " ").split()
        if (key := word_key(word)) and key not in NOT_GIVEN and not is_initials(word)
    ]
