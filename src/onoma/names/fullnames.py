"""Takes the surname from a full name, for users' lists and for the world corpus alike."""

import functools
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self, get_args

from onoma.errors import OnomaError
from onoma.names import text
from onoma.project import PACKAGE

Order = Literal["auto", "given-first", "family-first"]


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


TITLES = _words(
    "mr mrs ms miss mx dr prof professor doctor sir dame lady lord rev revd reverend fr hon "
    "capt captain col sgt lt herr frau mme mlle monsieur madame sr sra srta ing dott dipl med"
)
SUFFIXES = _words("jr jnr sr snr junior ii iii iv nd rd th esq phd md dds cpa rn filho")
_HONOURS = _words("mba obe mbe")  # in capitals only: Mba and Obe are surnames
# Also surnames, so they are suffixes only after a given name and a surname.
_AMBIGUOUS_SUFFIXES = _words("neto sobrinho ii junior")
_AFTER_COMMA = SUFFIXES | _HONOURS
PARTICLES = _words(
    "van von der den de del della delle degli dei dela delos di da das dos do du des la le las "
    "los lo ter ten te t het op zu zur vom af av al el ul bin bint binti ben ibn abu abd abdel "
    "ait ould mac mc nic ni ua ui o st saint san ap"
)
_SAMPLE, _FULL_SHARE = 100, 0.4
_CONJUNCTIONS = _words("y i e")
_ASIDE = re.compile(r'\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|“[^“”]*”')
_UNSPACED = re.compile("[\u3400-\u9fff\uac00-\ud7a3]{2,5}")
_PATRONYMIC = re.compile("(?:ovich|evich|ovna|evna|ivna|ovych|ichna)$")


@functools.lru_cache(maxsize=1 << 17)
def word_key(word: str) -> str:
    """A word as the lists above and the tables of habits hold it."""
    return text.fold(text.normalize(word))


class Parts(NamedTuple):
    surname: str
    given: str
    second: str = ""  # what follows the first of two surnames


def name_words(name: str) -> list[str]:
    """The words of a name, less asides, titles and suffixes."""
    words = [word for word in _ASIDE.sub(" ", name).split() if word_key(word)]
    while len(words) > 1 and word_key(words[0]) in TITLES:
        del words[0]
    while len(words) > 1:
        last = word_key(words[-1])
        ambiguous = last in _AMBIGUOUS_SUFFIXES or (last in _HONOURS and words[-1].isupper())
        if not (len(words) > 2 if ambiguous else last in SUFFIXES):
            break
        del words[-1]
    return words


def _surname_start(words: Sequence[str], end: int, earliest: int) -> int:
    start = end - 1
    while start > earliest and word_key(words[start - 1]) in PARTICLES:
        if words[start - 1].endswith(".") and len(words[start - 1]) == 2:
            break  # an initial: John O. Smith
        start -= 1
    return start


def given_first(words: Sequence[str], is_surname: Callable[[str], bool] | None = None) -> Parts:
    """The last word with its particles. Where `is_surname` vouches for the word before, the name
    has two surnames, as in Spanish, and the first of them is the family's."""
    end = len(words)
    # "van Gogh" has no given name, but "Ben Smith" and "Al Gore" do.
    start = _surname_start(words, end, 0 if words[0].islower() and not words[-1].islower() else 1)
    if is_surname and start >= 2:
        joined = start >= 3 and word_key(words[start - 1]) in _CONJUNCTIONS
        if is_surname(word_key(words[start - 1 - joined])):
            end = start - joined
            start = _surname_start(words, end, 1)
    return Parts(" ".join(words[start:end]), words[0] if start else "", " ".join(words[end:]))


def family_first(words: Sequence[str]) -> Parts:
    """The first word, with its particles where a given name still follows."""
    end = 1
    while (
        end < len(words) - 1 and words[end - 1].islower() and word_key(words[end - 1]) in PARTICLES
    ):
        end += 1
    return Parts(" ".join(words[:end]), " ".join(words[end:]))


class Habits(NamedTuple):
    """Folded words that tell how a name is built, counted from the world corpus."""

    given: frozenset[str]  # far more often a given name than a surname
    leading: Mapping[str, int]  # surnames that are written first, with their bearers
    paired: frozenset[str]  # surnames of peoples who carry two
    trailing: frozenset[str]  # common surnames that are written last

    @classmethod
    @functools.cache
    def shipped(cls) -> Self:
        lists = json.loads((PACKAGE / "shipped" / "habits.json").read_bytes())
        sets = {key: frozenset(lists[key]) for key in ("given", "paired", "trailing")}
        return cls(leading=lists["leading"], **sets)

    def puts_family_first(self, words: Sequence[str]) -> bool:
        first, last = word_key(words[0]), word_key(words[-1])
        capitals = [word.isupper() and len(word_key(word)) > 1 for word in words]
        if capitals[0] != capitals[-1] and len(first) > 2 and len(last) > 2:
            return capitals[0]  # DUPONT Marie
        if len(last) == 1 and len(first) > 1 and words[-1].isascii():
            return True  # Smith J.
        if words[-1].count(".") > 1 or (
            len(words) == 3 and _PATRONYMIC.search(last) and first not in self.given
        ):
            return True  # Smith J.R., Ivanov Ivan Ivanovich
        # Short words are passed over, since Min or Van are found all over the world.
        western = any(len(key) > 3 and key in self.given for key in map(word_key, words[1:]))
        if first in self.leading and last not in self.trailing and not western:
            return "-" in words[-1] or self.leading[first] > self.leading.get(last, 0)
        return first in self.trailing and last in self.given and len(words) == 2


def _surname_of(name: str, order: Order) -> str:
    habits = Habits.shipped()
    pieces = [words for piece in re.split("[,，]", name) if (words := name_words(piece))]
    pieces[1:] = [words for words in pieces[1:] if not set(map(word_key, words)) <= _AFTER_COMMA]
    if not pieces:
        return name
    words = pieces[0]
    if len(pieces) > 1:  # Last, First
        return " ".join(words)
    if len(words) == 1:
        if not _UNSPACED.fullmatch(words[0]):
            return words[0]
        # Chinese and Korean surnames have one character; Japanese ones mostly have two.
        return words[0][: 1 if words[0][0] in habits.leading and len(words[0]) < 4 else 2]
    if order == "family-first" or (
        order == "auto" and (_UNSPACED.fullmatch("".join(words)) or habits.puts_family_first(words))
    ):
        return family_first(words).surname
    two_surnames = word_key(words[-1]) in habits.paired or any(w in _CONJUNCTIONS for w in words)
    parts = given_first(words, habits.paired.__contains__ if two_surnames else None)
    return f"{parts.surname} {parts.second}".rstrip()


def surnames_of(names: Sequence[Any], order: Order = "auto") -> list[str]:
    """The part of each full name that is its surname, as it was typed."""
    if order not in get_args(Order):
        raise OnomaError(f"full_name must be True, False or one of {', '.join(get_args(Order))}")
    return [_surname_of(text.as_text(name), order) for name in names]


def look_like_full_names(names: Sequence[Any]) -> bool:
    """Whether most of these plainly hold a given name as well as a surname."""

    def is_full(name: str) -> bool:
        words = name_words(name.replace(",", " "))
        keys = [word_key(word) for word in words]
        if len(keys) < 2 or (keys[0] in PARTICLES and "," not in name):
            return False
        habits = Habits.shipped()
        leads = keys[0] in habits.leading and keys[-1] not in habits.trailing
        return (
            "," in name
            or leads
            or any(k in habits.given or len(k) == 1 for k in (keys[0], keys[-1]))
        )

    filled = [
        name.strip()
        for name in names[:: len(names) // _SAMPLE + 1]
        if isinstance(name, str) and name
    ]
    spaced = [text.as_text(name) for name in filled if " " in name or "," in name]
    return len(spaced) > _FULL_SHARE * len(filled) and sum(
        map(is_full, spaced)
    ) > _FULL_SHARE * len(filled)
