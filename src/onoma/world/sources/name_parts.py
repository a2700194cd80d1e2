"""Takes Wikipedia's names apart by their form alone. parsing/reader.py does better, but it needs the
model that is learnt from them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from onoma.parsing import words as lists
from onoma.parsing.screening import without_asides
from onoma.parsing.words import is_initials, word_key

_AFTER_A_NAME = {"jr", "jnr", "sr", "snr", "filho", "neto", "sobrinho", "junior"}
_BEFORE_A_NAME = {"mr", "mrs", "miss", "dr", "doctor", "sir", "dame", "lady", "lord", "captain"}


class Parts(NamedTuple):
    surname: str
    given: str


def _is_whole(words: Sequence[str]) -> bool:
    """Whether these can be a given name and a surname, and not just "Van der Berg"."""
    return sum(word_key(word) not in lists.PARTICLES for word in words) > 1


def name_words(name: str) -> list[str]:
    """The words of a name, less asides, a title and a suffix."""
    words = [word for word in without_asides(name).split() if word_key(word)]
    if len(words) > 1 and word_key(words[0]) in _BEFORE_A_NAME:
        del words[0]
    if words and word_key(words[-1]) in _AFTER_A_NAME and _is_whole(words[:-1]):
        del words[-1]
    return words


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
        and (words[end - 1].islower() or word_key(words[end - 1]) in lists.LEADING_PARTICLES)
    ):
        end += 1
    return Parts(" ".join(words[:end]), " ".join(words[end:]))
