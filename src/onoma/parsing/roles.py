"""Words -> the roles that each may have in a name, and how likely each is.

A weight is a number of people: for a surname or a given name its bearers in the corpus, and for the
other roles as many bearers as it is worth.
"""

import functools
import re
import string
from itertools import compress
from typing import NamedTuple

import numpy as np

from onoma.arrays import Array, are_among, flags
from onoma.names import text
from onoma.names.batch import MARKED_LATIN, PLAIN, SYMBOLS, Batch, encode, script_code
from onoma.names.keys import name_keys
from onoma.names.lexicon import Lexicon
from onoma.names.texts import Texts
from onoma.parsing import screening
from onoma.parsing.words import LEADING_PARTICLES, LISTS

ROLES = "".join(
    (
        "S",  # surname
        "G",  # given name
        "Y",  # a syllable of a given name, as in Chinese or Korean
        "M",  # a surname that serves as a middle name
        "F",  # a word of someone else's name, such as the father's
        "P",  # patronymic
        "x",  # anything at all
        "I",  # initial
        "J",  # initials with nothing between them
        "p",  # particle
        "c",  # the conjunction between two surnames
        "a",  # the first half of a name, such as Abdul
        "e",  # the second half of one, such as Zadeh
        "V",  # Thị and Văn
        "N",  # épouse
        "m",  # oğlu and its kin
        "K",  # a/l
        "R",  # w/o
        "b",  # bin
        "T",  # title
        "D",  # degree
        "t",  # the tail of a degree, as in M.Sc
        "A",  # née, or a role such as attorney
        ",",
    )
)
_OF_ANY_WORD = ROLES[:7]
TITLE_CASE, CAPITALS, SMALL, CASELESS = "Aa", "AA", "aa", ""

UNSEEN = 0.3  # bearers, for a word that a lexicon lacks
_LISTED: dict[str, dict[str, float]] = {
    "titles": {"T": 3000, "D": 30},
    "titles or names": {"T": 30},
    "degrees": {"D": 1000},
    "degrees or names": {"D": 3},
    "ends of degrees": {"t": 10_000},
    "asides": {"A": 300},
    "asides or names": {"A": 3},
    "married as": {"N": 300},
    "first halves": {"a": 300},
    "second halves": {"e": 300},
    "middle syllables": {"V": 2000},
    "child of": {"K": 300},
    "relative of": {"R": 300},
    "son of": {"b": 300},
    "after a father": {"m": 100},
    "particles": {"p": 300},
    "particles or names": {"p": 300},
    "common particles": {"p": 2000},
    "sure particles": {"p": 3000},
    "conjunctions": {"c": 1000},
}
# For each list of endings: its weight as a patronymic, and what it does to UNSEEN for a surname and
# for a given name.
_ENDINGS = {
    "surname endings": (0, 3, 0.03),
    "patronymic or surname endings": (0.3, 3, 0.03),
    "patronymic endings": (100, 1, 0.01),
}
_LONGEST_ENDING = 6
_INITIAL, _RARE_INITIALS = 3000, "ioquxyz"
_LONGEST_ABBREVIATION = 6
SYLLABLE = 30
_IS_VOWEL = np.array([letter in "aeiouy" for letter in " " + string.ascii_lowercase])
_LISTED_AS_NAME = 0.01  # of UNSEEN, for a word on a list that no lexicon has
_PARTICLE_AS_GIVEN = 10  # the corpus drops them from given names, though Le, Van and Di are such
_NAME_WITH_A_DOT = 0.01
_MIXED_CASE = re.compile(
    r"(?:[A-Z][a-z]{0,3})?[A-Z]+[a-z]{0,2}[A-Z]?|[A-Z]{2,}[a-z]+[A-Z]?"
)  # MdB, RNDr
_UNSAYABLE = re.compile(
    "^[^aeiouy]*$|[^aeiouyh]{4}|^[^aeiouyhs][^aeiouyh]{2}|[^aeiouyhn][^aeiouyh]{2}$"
)
_ALPHABETS = (
    PLAIN,
    MARKED_LATIN,
    script_code("Cyrillic"),
)  # whose words are looked up by their folds


class Kind(NamedTuple):
    """All that the grammar needs to know of a word."""

    roles: str
    case: str


class Words(NamedTuple):
    log_weights: Array  # [roles, words]
    kinds: list[Kind]
    kind_of: Array  # each word's place in `kinds`, or -1 where it is only digits or signs
    ends_a_sentence: Array  # whether its dot is no part of it, should it be a name
    suspect: Array  # whether a cell with this word needs screening


def _by_look(word: str, fold: str, letters: int) -> dict[str, float]:
    """An unlisted degree is still a degree."""
    short = letters <= _LONGEST_ABBREVIATION
    if letters == 1:
        return {"I": _INITIAL, "D": 1 if word.islower() else 0}  # a footnote's mark
    if "/" in word:  # as Amharic shortens its titles
        return {"T": 3}
    if word.endswith("."):
        abbreviation: dict[str, float] = {"T": 100, "D": 30, "t": 1000, "I": 30 * (letters <= 4)}
        return abbreviation if short else {}
    found: dict[str, float] = {"t": 1} if letters <= 3 else {}
    if word.isupper() and short:
        sayable = not _UNSAYABLE.search(fold)
        found["D"] = 3 if not sayable else 0.1 if letters == 2 else 1e-4
        if letters <= 3:
            usual = 40 if letters == 2 else 0.1 if sayable else 3
            found["J"] = usual * 0.15 ** sum(map(fold.count, _RARE_INITIALS))
    elif _MIXED_CASE.fullmatch(word) and not (word.istitle() or word.isupper()):
        found["D"] = 3
    return found


@functools.cache
def _listed() -> dict[str, dict[str, float]]:
    roles: dict[str, dict[str, float]] = {}
    for name, own in _LISTED.items():
        for form in text.normalize_all(LISTS[name]):
            roles[form] = own | roles.get(form, {})
    return roles


@functools.cache
def _notable_keys() -> Array:
    return np.unique(name_keys(encode([*_listed(), *screening.SUSPECT_IN_FULL_NAMES]))[0])


class Described(NamedTuple):
    """A word that is not plainly a name."""

    kind: Kind
    factors: Array  # for each role: its weight, or for the roles of any word what multiplies that
    unseen: float
    ends_a_sentence: bool
    suspect: bool


@functools.cache
def _kind_and_factors(weights: tuple[tuple[str, float], ...], case: str) -> tuple[Kind, Array]:
    of_role = dict(weights)
    factors = np.array([of_role.get(role, 0) for role in ROLES], np.float32)
    return Kind("".join(compress(ROLES, factors)), case), factors


@functools.lru_cache(maxsize=1 << 15)
def _described(word: str, by_fold: bool) -> Described:
    form = text.normalize(word)
    key = text.fold(form) if by_fold and "/" not in word else form
    letters, dotted = sum(map(str.isalpha, word)), word.endswith(".") and key != "st"
    listed = {**_listed().get(key, {}), **_listed().get(form, {})}
    looks = _by_look(word, key, letters)
    weights = {role: max(listed.get(role, 0), looks.get(role, 0)) for role in listed | looks}
    weights |= dict.fromkeys(_OF_ANY_WORD, 1.0)
    if dotted or letters == 1:
        weights |= dict.fromkeys("SGYM", 0 if dotted and letters == 1 else _NAME_WITH_A_DOT)
    if "-" in word and form.rpartition(" ")[2] in LEADING_PARTICLES:  # Jansen-de Vries
        weights["p"] = 30_000
    if dotted:
        weights["p"] = 0
    elif form in LEADING_PARTICLES:  # Ó is no initial
        weights["I"] = 0
    if word == ",":
        weights = {",": 1, "x": 1}
    cases = {CAPITALS: word.isupper(), SMALL: word.islower(), TITLE_CASE: word != word.lower()}
    case = next(
        (name for name, fits in cases.items() if fits and (letters > 1 or name == SMALL)), CASELESS
    )
    return Described(
        *_kind_and_factors(tuple(weights.items()), case),
        UNSEEN * (_LISTED_AS_NAME if listed else 1),
        dotted,
        key in screening.SUSPECT_IN_FULL_NAMES,
    )


@functools.cache
def _endings() -> tuple[Array, Array]:
    """Words that end alike lie together, once their letters are read backwards. These are the
    borders between such stretches, and what `_ENDINGS` says of each."""
    borders, says = [], []
    for name, own in _ENDINGS.items():
        for ending, start in zip(LISTS[name], _backwards(encode(LISTS[name])), strict=True):
            borders.append((start, start + SYMBOLS ** (_LONGEST_ENDING - len(ending))))
            says.append(own)
    edges = np.unique(borders)
    table = np.tile(np.array([0, 1, 1], np.float32), (len(edges) + 1, 1))
    for (start, end), own in zip(borders, says, strict=True):
        table[edges.searchsorted(start) + 1 : edges.searchsorted(end) + 1] = own
    return edges, table


def _backwards(batch: Batch) -> Array:
    """Each word's last letters as a number, in which the very last counts most."""
    numbers = np.zeros(len(batch.status), np.int64)
    places = float(SYMBOLS) ** np.arange(_LONGEST_ENDING)
    for block in batch.folds:
        for own, letters in block.by_length():
            numbers[block.rows[own]] = places[-len(letters) :] @ letters[-_LONGEST_ENDING:]
    return numbers


def _are_syllables(batch: Batch) -> Array:
    found = np.zeros(len(batch.status), bool)
    for rows, letters, lengths in batch.folds:
        if (short := lengths <= _LONGEST_ABBREVIATION)[0]:
            vowels = _IS_VOWEL.take(letters)
            found[rows] = short & (vowels[0] + (vowels[1:] > vowels[:-1]).sum(axis=0) <= 1)
    return found


def _bearers(lexicon: Lexicon, batch: Batch, keys: Array) -> Array:
    """A name that is unknown in its own alphabet may be known in the Latin one."""
    bearers: Array = lexicon.bearers[lexicon.entries(batch, keys)]
    if (batch.scripts > MARKED_LATIN).any():
        as_latin = batch._replace(scripts=batch.scripts * 0)
        bearers = np.maximum(bearers, lexicon.bearers[lexicon.entries(as_latin, keys)])
    return bearers


def _plain_words(words: Texts, fold_keys: Array) -> tuple[Array, Array]:
    """Nearly all words are plain: with no odd character, too long for an abbreviation, and on no list.
    Returns which, and which of those are in capitals."""
    lengths = words.glance.lengths
    titled, capitals = flags(str.istitle, words), np.zeros(len(words), bool)
    others = np.flatnonzero(~titled & (lengths > _LONGEST_ABBREVIATION))
    capitals[others] = flags(str.isupper, words.at(others))
    unlisted = ~are_among(fold_keys, _notable_keys()) & np.isin(
        screening.kinds_in(words), (0, screening.GAP)
    )
    return unlisted & (capitals | (titled & (lengths > 3))), capitals


def roles_of(words: Texts, surnames: Lexicon, given: Lexicon) -> Words:
    batch = encode(words)
    keys = name_keys(batch)
    plain, capitals = _plain_words(words, keys[0])
    kinds = {Kind(_OF_ANY_WORD, TITLE_CASE): 0, Kind(_OF_ANY_WORD, CAPITALS): 1}
    kind_of = capitals.astype(np.intp)
    weights = np.zeros((len(ROLES), len(words)), np.float32)
    weights[: len(_OF_ANY_WORD)] = 1
    unseen = np.full(len(words), UNSEEN, np.float32)
    dotted, suspect = np.zeros((2, len(words)), bool)
    if others := np.flatnonzero(~plain).tolist():
        by_fold = np.isin(batch.scripts[others], _ALPHABETS).tolist()
        described = map(_described, map(words.__getitem__, others), by_fold)
        own_kinds, factors, unseen[others], dotted[others], suspect[others] = zip(
            *described, strict=True
        )
        kind_of[others] = [kinds.setdefault(kind, len(kinds)) for kind in own_kinds]
        weights[:, others] = np.transpose(factors)

    of = dict(zip(ROLES, weights, strict=True))
    edges, table = _endings()
    as_patronymic, new_surname, new_given = table[edges.searchsorted(_backwards(batch), "right")].T
    as_surname = _bearers(surnames, batch, keys) + unseen * new_surname
    as_given = _bearers(given, batch, keys) + unseen * new_given
    of["S"] *= as_surname
    of["M"] *= as_surname
    of["G"] *= as_given + _PARTICLE_AS_GIVEN * (of["p"] > 0)
    # The corpus has few syllables by themselves. Nearly any that is a name may be one.
    of["Y"] *= _are_syllables(batch) * np.minimum(3 * (as_surname + as_given), SYLLABLE)
    of["F"] *= as_surname + as_given + of["p"] + of["I"]
    of["P"] *= as_patronymic
    of["x"] *= UNSEEN
    kind_of[np.isin(batch.status, (text.EMPTY, text.NO_LETTERS)) & (of[","] == 0)] = -1
    weights += 1e-30
    np.log(weights[: len(_OF_ANY_WORD)], out=weights[: len(_OF_ANY_WORD)])
    weights[len(_OF_ANY_WORD) :, others] = np.log(
        weights[len(_OF_ANY_WORD) :, others]
    )  # no other has these
    return Words(weights, list(kinds), kind_of, dotted, suspect)
