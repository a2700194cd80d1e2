"""Which words of a full name are the surname. Where its form leaves that open, the two models say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, get_args

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.names import text
from onoma.names.batch import Batch, Texts, cleaned, encode
from onoma.names.keys import name_keys
from onoma.names.lexicon import PROOF_OF_A_NAME, Lexicon
from onoma.parsing import fullnames, screening, words
from onoma.parsing.fullnames import Order, Parts, Readings
from onoma.parsing.words import telling_words

# How often a name is written surname first, by its origin's `name_order`.
_SURNAME_FIRST = {"family-first": 0.5, "either": 0.1}
_SURNAME_FIRST_ELSEWHERE = 0.01
_UNSEEN = 0.3  # bearers, for a word that a lexicon lacks
# The share of given names that are from elsewhere than the surname. Those who take a Western one
# also take the Western order.
_FOREIGN_IF_USUAL, _FOREIGN_IF_TURNED = 0.3, 0.02
_INITIALS = 3000  # as many bearers of a given name as any one set of initials is worth
_WORTH_A_LOOK = 0.3  # the least odds, by bearers alone, at which a name might be surname first
_SECOND_WORD = 0.03  # what a further word costs a reading
_NEW_LEADING = 0.1  # and what an unknown surname does, where it comes first
_PLAINLY_GIVEN = 0.1  # a word's bearers as a surname, over those as a given name
_SAMPLE, _FULL_SHARE = 100, 0.4


def _bearers(lexicon: Lexicon, names: Sequence[str]) -> Array:
    bearers: Array = lexicon.bearers[lexicon.entries(encode(names))]
    return bearers + _UNSEEN


@dataclass(frozen=True)
class NameReader:
    """Takes full names apart, with what a model has learnt from the world corpus."""

    surnames: Lexicon
    given: Lexicon
    surname_origins: Callable[[Batch], tuple[Array, Array]]  # probabilities, and bearers
    given_fit: Callable[[Batch], Array]
    prior: Array
    name_orders: list[str]  # by label

    def _by_label(self, value_of: Callable[[str], float]) -> Array:
        return np.array(list(map(value_of, self.name_orders)), np.float32)

    def _origins(self, surnames: Sequence[str]) -> tuple[Array, Array]:
        origins, bearers = self.surname_origins(encode(surnames))
        return origins, bearers + _UNSEEN

    def _chance(self, readings: Sequence[Parts], turned: bool) -> Array:
        """How many people would be so named and so written, up to a factor that all readings share."""
        origins, bearers = self._origins([parts.surname for parts in readings])
        given = [(telling_words(parts.given) or [""])[-1 if turned else 0] for parts in readings]
        # Jeong Woon is one given name, which the corpus mostly writes with a hyphen.
        joined = _bearers(self.given, [parts.given for parts in readings]) > 1
        given = [
            p.given if whole else word
            for p, word, whole in zip(readings, given, joined, strict=True)
        ]
        fit = self.given_fit(encode(given))
        fit /= (fit @ self.prior)[:, None]
        foreign = _FOREIGN_IF_TURNED if turned else _FOREIGN_IF_USUAL
        first = self._by_label(lambda order: _SURNAME_FIRST.get(order, _SURNAME_FIRST_ELSEWHERE))
        order = first if turned else 1 - first
        agreement = (origins * ((1 - foreign) * fit + foreign)) @ order
        chance: Array = bearers * _bearers(self.given, given) * agreement
        chance[
            [not whole and " " in p.given for p, whole in zip(readings, joined, strict=True)]
        ] *= _SECOND_WORD
        if turned:  # those who write the surname first have few surnames, and the lexicon has them
            chance[bearers < 1] *= _NEW_LEADING
        return np.where([not parts.given for parts in readings], bearers * _INITIALS, chance)

    def _turned(self, usual: Sequence[Parts], turned: Sequence[Parts]) -> Array:
        """Which of these are written surname first."""
        for_usual = self._chance(usual, turned=False)
        # Jun WU is rare beside Smith JA, unless the whole name is in capitals.
        for_usual[[not t.given and not t.surname.isupper() for t in turned]] *= 0.1
        more: Array = self._chance(turned, turned=True) > for_usual
        return more

    def _surname_odds(self, found: Sequence[str]) -> Array:
        """For each word, its bearers as a surname over its bearers as a given name."""
        places = {word: place for place, word in enumerate(dict.fromkeys(found))}
        batch = encode(list(places))
        keys = name_keys(batch)
        as_surname, as_given = (
            own.bearers[own.entries(batch, keys)] + _UNSEEN for own in (self.surnames, self.given)
        )
        odds: Array = (as_surname / as_given)[list(map(places.__getitem__, found))]
        return odds

    def are_known(self, names: Sequence[str]) -> Array:
        """Whether each begins or ends with a word that several people bear, as either name."""
        ends = [word for name in names for word in (name.split()[0], name.split()[-1])]
        bearers = _bearers(self.surnames, ends) + _bearers(self.given, ends)
        known: Array = bearers.reshape(-1, 2).max(axis=1) > PROOF_OF_A_NAME
        return known

    def is_given_name(self, word: str) -> bool:
        """Whether a word is well known as a given name, and far less as a surname."""
        return bool(self._surname_odds([word])[0] < _PLAINLY_GIVEN)

    def _could_lead(self, heads: Sequence[str], tails: Sequence[str]) -> Array:
        """A quick first look, which spares most names the full one: John is seldom the surname."""
        odds = self._surname_odds(heads)
        could: Array = odds > _WORTH_A_LOOK
        could[could] = odds[could] > _WORTH_A_LOOK * self._surname_odds(
            list(compress(tails, could))
        )
        return could

    def _paired(self, usual: Sequence[Parts], paired: Sequence[Parts]) -> Array:
        """Which of these have two surnames: García Márquez, but not Carlos Pérez or Harvey Oswald."""
        pairs = zip(usual, paired, strict=True)
        middles = [two.surname.removesuffix(one.surname).strip() for one, two in pairs]
        joined = np.array([middle.split()[-1] in words.CONJUNCTIONS for middle in middles])
        origins, bearers = self._origins(middles)
        both = origins + self._origins([parts.surname for parts in usual])[0]
        as_given = _bearers(self.given, middles)
        two_surnames = self._by_label(lambda order: order == "two-surnames")
        long_given = self._by_label(lambda order: order not in ("", "two-surnames"))
        iberian = (both @ two_surnames > 0.7) & (bearers >= as_given)
        # Many a surname also serves in a given name: John Fitzgerald Kennedy, Min Chae Kim.
        elsewhere = (both @ long_given < 0.7) & (bearers > 3 * as_given)
        found: Array = joined | iberian | elsewhere
        return found

    def _unspaced(self, name: str) -> Parts:
        """Chinese and Korean surnames mostly have one character, and Japanese ones two."""
        one, two, whole = _bearers(self.surnames, [name[:1], name[:2], name]) > 1
        size = len(name) if whole else 2 if two or not one or len(name) > 3 else 1
        return Parts(name[:size], name[size:])

    def _choose(self, found: list[Readings]) -> list[Parts]:
        chosen = [readings.usual for readings in found]

        def prefer(others: dict[int, Parts], is_better: Callable[[Any, Any], Array]) -> None:
            if others:
                better = is_better([found[row].usual for row in others], list(others.values()))
                for row in compress(others, better):
                    chosen[row] = others[row]

        prefer({row: own.paired for row, own in enumerate(found) if own.paired}, self._paired)
        turned = {row: own.turned for row, own in enumerate(found) if own.turned}
        could = self._could_lead(
            [parts.surname for parts in turned.values()],
            [found[row].usual.surname for row in turned],
        )
        pairs = zip(turned.items(), could, strict=True)
        prefer({row: parts for (row, parts), yes in pairs if yes or not parts.given}, self._turned)
        for row, parts in enumerate(chosen):
            if not parts.given and fullnames.UNSPACED.fullmatch(parts.surname):
                chosen[row] = self._unspaced(parts.surname)
        return chosen

    def split(self, cells: Sequence[Any], order: Order) -> tuple[Texts, Texts, Array]:
        """Each cell's surname, its given names and its status."""
        if order not in get_args(Order):
            raise OnomaError(
                f"full_name must be True, False or one of {', '.join(get_args(Order))}"
            )
        names = cleaned(cells)
        surnames = list(names)
        given = [""] * len(names)
        pairs, others = [], []
        for row, pair in enumerate(fullnames.plain_pairs(names)):
            if not pair:
                others.append(row)
            elif pair[1]:  # a comma
                surnames[row], _, given[row] = pair
            else:
                given[row], _, surnames[row] = pair
                pairs.append(row)

        turned = pairs if order == "family-first" else []
        if order == "auto" and pairs:
            could = self._could_lead(
                [given[row] for row in pairs], [surnames[row] for row in pairs]
            )
            if rows := list(compress(pairs, could)):
                usual = [Parts(surnames[row], given[row]) for row in rows]
                turned = list(compress(rows, self._turned(usual, [Parts(g, s) for s, g in usual])))
        for row in turned:
            surnames[row], given[row] = given[row], surnames[row]

        status = np.zeros(len(names), np.uint8)
        repaired, status[others] = screening.screen([names[row] for row in others], full=True)
        chosen = self._choose([fullnames.readings(name, order) for name in repaired])
        for row, parts in zip(others, chosen, strict=True):
            surnames[row], given[row] = parts if status[row] == text.OK else ("", "")
        return Texts(surnames), Texts(given), status

    def holds_full_names(self, spaced: Sequence[str], filled: int) -> bool:
        """Whether many of `filled` names plainly hold a given name as well as a surname."""
        _, given, status = self.split(spaced, "auto")
        firsts = [(telling_words(name) or [""])[0] for name in given]
        plain = _bearers(self.given, firsts) > 1 + _bearers(self.surnames, firsts)
        initials = [
            any(map(words.is_initials, fullnames.name_words(name)))
            and not name.startswith(("Ó ", "O "))
            for name in spaced
        ]
        commas = ["," in name and bool(own) for name, own in zip(spaced, given, strict=True)]
        full = ((plain | initials | commas) & (status == text.OK)) | (status == text.SEVERAL_NAMES)
        return bool(full.sum() > _FULL_SHARE * filled)


def spaced_sample(names: Sequence[Any]) -> tuple[list[str], int] | None:
    """Those of a sample that have several words, and its size; None where they are too few to matter."""
    sample = names[:: len(names) // _SAMPLE + 1]
    filled = [name.strip() for name in sample if isinstance(name, str) and name]
    spaced = [name for name in filled if " " in name or "," in name]
    return (spaced, len(filled)) if len(spaced) > _FULL_SHARE * len(filled) else None
