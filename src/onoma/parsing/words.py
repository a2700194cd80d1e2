"""The word lists of words.txt, and the form in which a word is looked up in them."""

import functools
from pathlib import Path

from onoma.files import read_lists
from onoma.names import text

LISTS = read_lists(Path(__file__).with_name("words.txt"))
TITLES = frozenset(LISTS["titles"])
DEGREES = frozenset(LISTS["degrees"])
SURE_PARTICLES = frozenset(LISTS["sure particles"])
LEADING_PARTICLES = SURE_PARTICLES.union(LISTS["common particles"])
PARTICLES = LEADING_PARTICLES.union(LISTS["particles"])
CONJUNCTIONS = frozenset(LISTS["conjunctions"])
TRIMMINGS = TITLES | DEGREES
JOINERS = PARTICLES | CONJUNCTIONS
PLACEHOLDERS = frozenset(word.replace("-", "") for word in LISTS["placeholders"])
NOT_GIVEN = TRIMMINGS | PLACEHOLDERS | PARTICLES - {"ben", "al"}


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
    return [
        word
        for word in given.replace(",", " ").split()
        if (key := word_key(word)) and key not in NOT_GIVEN and not is_initials(word)
    ]


def is_cjk_letter(character: str) -> bool:
    """Chinese, Japanese or Korean."""
    return character >= "\u3005" and text.script_of(character) in (
        "Han",
        "Kana",
        "Hangul",
        "Halfwidth",
    )
