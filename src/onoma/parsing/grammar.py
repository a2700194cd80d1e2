"""The roles that a cell's words may have -> its readings, by the forms in grammar.txt."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from onoma.arrays import Array
from onoma.parsing.people import Order
from onoma.parsing.roles import CAPITALS, ROLES, SMALL, TITLE_CASE, Kind

Marks = frozenset[str]
Found = dict[tuple[str, Marks], float]  # each word's role, and the forms' marks -> their log weight

_MOST_READINGS = 200  # of any stretch of words; only a cell made to be awkward has more
_MOST_NAMES = 9  # more words make a sentence
_NO_NAMES = frozenset("ITDp,")
# Beside ordinary words, what a word in capitals or in small letters is worth in each role.
_BY_CASE = {
    CAPITALS: {"S": 0.1, "G": 1e-5, "Y": 1e-5, "M": 1e-5},
    SMALL: {"S": 0.01, "G": 0.01, "Y": 0.1, "I": 0.001, "M": 0.01},
}
_PARTLY_IN_CAPITALS = 0.002
_DEGREE_AMONG_CAPITALS = 0.01  # where all is in capitals, nothing looks like one


class Form(NamedTuple):
    parts: tuple[str, ...]
    marks: Marks
    log_weight: float


class Reading(NamedTuple):
    marks: Marks
    surname: tuple[int, ...]  # the places of its words
    given: tuple[int, ...]


class Readings(NamedTuple):
    readings: list[Reading]
    roles: Array  # [readings, words]: places in ROLES
    log_weights: Array


@functools.cache
def _forms() -> dict[str, list[Form]]:
    forms: dict[str, list[Form]] = {}
    for line in Path(__file__).with_name("grammar.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            own = forms.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            weight, *row = line.split()
            marks = frozenset(word[1:] for word in row if word[0] == "+")
            parts = tuple(word for word in row if word[0] != "+")
            own.append(Form(parts, marks, math.log(float(weight))))
    return forms


def _of_part(part: str, words: tuple[str, ...]) -> Iterator[tuple[str, Marks, float]]:
    if part in _forms():
        for form in _forms()[part]:
            for (roles, marks), weight in _matches(form.parts, words).items():
                yield roles, marks | form.marks, weight + form.log_weight
    elif len(words) == 1 and part in words[0]:
        yield part, frozenset(), 0


def _of_row(parts: tuple[str, ...], words: tuple[str, ...]) -> Iterator[tuple[str, Marks, float]]:
    for cut in range(1, len(words) - len(parts) + 2):
        heads = _matches(parts[:1], words[:cut])
        tails = list(_matches(parts[1:], words[cut:]).items()) if heads else []
        for place, ((head, marks), weight) in enumerate(heads.items()):
            # The nth heaviest head can be kept only with the heaviest nth of as many tails.
            most = _MOST_READINGS // (len(heads) - place)
            for (tail, more_marks), more in tails[-most:]:
                yield head + tail, marks | more_marks, weight + more


@functools.lru_cache(maxsize=1 << 16)
def _matches(parts: tuple[str, ...], words: tuple[str, ...]) -> Found:
    """The ways in which these parts can cover these words, each given as the roles that it may have.
    The heaviest come last."""
    ways = _of_part(parts[0], words) if len(parts) == 1 else _of_row(parts, words)
    heaviest = sorted(ways, key=lambda way: way[2])[-_MOST_READINGS:]
    return {(roles, marks): weight for roles, marks, weight in heaviest}


def _by_case(roles: str, marks: Marks, cases: list[str]) -> tuple[Marks, float]:
    pairs = list(zip(roles, cases, strict=True))
    if TITLE_CASE not in cases:
        return marks, _DEGREE_AMONG_CAPITALS ** pairs.count(("D", CAPITALS))
    weight = math.prod(_BY_CASE.get(case, {}).get(role, 1) for role, case in pairs)
    if ("S", CAPITALS) in pairs:  # those who write DUPONT Marie may be of any origin
        return marks - {"turned"}, weight * _PARTLY_IN_CAPITALS ** pairs.count(("S", TITLE_CASE))
    return marks, weight


def _reading(roles: str, marks: Marks) -> Reading:
    if "several" in marks:
        roles = roles[: roles.replace("c", ",").index(",", roles.index("S"))]  # the first person's
    start, end = roles.index("S"), roles.rindex("S") + 1
    start = len(roles[:start].rstrip("pb"))
    end += roles[end : end + 1] in ("m", "e")  # Asan uulu, Hossein Zadeh
    given = tuple(place for place, role in enumerate(roles) if role in "GYV")
    return Reading(marks, tuple(range(start, end)), given)


@functools.lru_cache(maxsize=1 << 12)
def readings(kinds: tuple[Kind, ...], order: Order) -> Readings:
    """All readings of any cell whose words are of these kinds."""
    barred = {"given-first": "family-first", "family-first": "given-first"}.get(order)
    cases = [kind.case for kind in kinds]
    found, places, weights = [], [], []
    words = tuple(kind.roles for kind in kinds)
    sentence = sum(_NO_NAMES.isdisjoint(roles) for roles in words) > _MOST_NAMES
    for (roles, marks), weight in () if sentence else _matches(("cell",), words).items():
        if barred not in marks and sum(map(roles.count, "SGYMFx")) <= _MOST_NAMES:
            marks, by_case = _by_case(roles, marks - {"turned"} if barred else marks, cases)
            found.append(_reading(roles, marks))
            places.append(list(map(ROLES.index, roles)))
            weights.append(weight + math.log(by_case))
    return Readings(found, np.array(places, np.intp), np.array(weights, np.float32))
