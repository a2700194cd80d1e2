"""Takes full names apart, by choosing the likeliest whole reading of each.

For "Dr. Kim Oleg Petrovich":

1. roles.py gives each word its possible roles, with weights.
2. grammar.py finds the rows of roles that make a name: T S G P, T G G S, and so on.
3. candidates.py keeps the heaviest few.
4. agreement.py weighs how well each of those suits one origin.

marks.py and cjk.py take the names whose marks or script need no grammar.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from onoma.arrays import Array, row_sums
from onoma.errors import OnomaError
from onoma.names import text
from onoma.names.batch import batch_slices
from onoma.names.coded import Coded
from onoma.names.lexicon import PROOF_OF_A_NAME
from onoma.names.texts import Texts, cleaned
from onoma.parsing import cjk, marks, screening
from onoma.parsing.agreement import Forms, Names
from onoma.parsing.candidates import Candidates, Phrases, candidates
from onoma.parsing.cutting import Cut
from onoma.parsing.people import ORDERS, Order
from onoma.parsing.repair import repaired
from onoma.parsing.roles import UNSEEN, roles_of

_CLOSE = math.log(10)  # a reading that leads by less may well be the wrong one
_PLAINLY_GIVEN = 0.1  # a word's bearers as a surname, over those as a given name


class Split(NamedTuple):
    surnames: Coded
    given: Coded
    status: Array  # `uncertain` where another reading, with another origin, is close
    orders: Array  # places in ORDERS; "auto" where a comma or the like left no choice


class Screened(NamedTuple):
    names: list[str]  # mended, and less their asides
    status: Array
    settled: dict[int, tuple[str, str]]  # by row: the surname and the given names
    in_cjk: list[int]


def _best(cells: Array, log_weights: Array, size: int) -> Array:
    """For each cell the row of its heaviest candidate, or -1."""
    heaviest = np.full(size, -np.inf, log_weights.dtype)
    np.maximum.at(heaviest, cells, log_weights)
    best, rows = np.full(size, -1), np.flatnonzero(log_weights == heaviest[cells])
    best[cells[rows]] = rows
    return best


def _with_no_reading(cell: str) -> int:
    """A cell with no letters gets its status when it is scored."""
    if not any(map(str.isalpha, cell)):
        return text.OK
    return text.SEVERAL_NAMES if cell.count(",") > 1 else text.NOT_A_NAME


@dataclass(frozen=True)
class NameReader:
    """Has what a model has learnt from the world corpus."""

    surnames: Names
    given: Names
    prior: Array
    name_orders: tuple[str, ...]  # by label

    def are_known(self, names: Sequence[str]) -> Array:
        """Whether each begins or ends with a word that several people bear, as either name."""
        ends = [word for name in names for word in (name.split()[0], name.split()[-1])]
        known: Array = self._bearers(ends).reshape(-1, 2).max(axis=1) >= PROOF_OF_A_NAME
        return known

    def _bearers(self, found: Sequence[str]) -> Array:
        bearers: Array = self.surnames.bearers(found) + self.given.bearers(found)
        return bearers

    def is_given_name(self, word: str) -> bool:
        """Whether a word is well known as a given name, and far less as a surname."""
        return bool(
            self.surnames.bearers([word]) + UNSEEN < _PLAINLY_GIVEN * self.given.bearers([word])
        )

    def all_known(self, found: Sequence[str]) -> bool:
        return bool((self._bearers(found) >= PROOF_OF_A_NAME).all())

    def _screened(self, cells: Sequence[Any]) -> Screened:
        names = list(typed := cleaned(cells))
        found = Screened(names, np.zeros(len(names), np.uint8), {}, [])
        odd = screening.kinds_in(typed) & (screening.SIGN | screening.CJK)
        for row in np.flatnonzero(odd).tolist():
            cell = text.as_text(repaired(names[row]))
            if parts := marks.settled(cell):
                found.settled[row], names[row] = parts, ""
                continue
            names[row] = marks.bare(cell)
            if cjk.is_no_name(names[row]):
                found.status[row] = text.NOT_A_NAME
            elif cjk.are_several(names[row], lambda name: self.surnames.bearers([name])[0] > 0):
                found.status[row] = text.SEVERAL_NAMES
            elif cjk.is_cjk(names[row]):
                found.in_cjk.append(row)
            else:
                found.status[row] = screening.status_of(cell, self.all_known)
        return found

    def _candidates(
        self, cells: Screened, order: Order, forms: Forms
    ) -> tuple[Candidates, Phrases]:
        """It screens the cells that have a suspect word."""
        names, status, _, in_cjk = cells
        in_words = names.copy()
        for row in in_cjk:
            in_words[row] = ""
        cut = Cut.of(in_words)
        roles = roles_of(cut.words, self.surnames.lexicon, self.given.lexicon)
        for row in set(cut.cells[roles.suspect[cut.places]].tolist()):
            status[row] = status[row] or screening.status_of(names[row], self.all_known)
        phrases = Phrases(cut.words, roles.ends_a_sentence)
        found = list(candidates(cut, roles, order, forms, phrases))
        if in_cjk:
            cuts = cjk.weighed_cuts(names, in_cjk, self.surnames.bearers, self.given.bearers)
            found.append(Candidates.of_cuts(cuts, phrases, forms.place(frozenset())))
        return Candidates.joined(found), phrases

    def _agreement(self, rivals: Candidates, forms: Forms, texts: Texts) -> tuple[Array, Array]:
        """Each one's whole log weight, and its likeliest origin."""
        weights, origins = rivals.log_weights.copy(), np.zeros(len(rivals.cells), np.intp)
        by_cell = np.argsort(rivals.cells)
        for part in batch_slices(len(by_cell)):
            own = rivals.take(rows := by_cell[part])
            surnames = self.surnames.fits(Coded(texts, own.surnames)[:], self.prior)
            given = self.given.fits(Coded(texts, own.given)[:], self.prior)
            joint = forms.agreement(own.forms, surnames, given, self.prior)
            weights[rows] += np.log(row_sums(joint)[:, 0])
            origins[rows] = joint.argmax(axis=1)
        return weights, origins

    def _choose(
        self, found: Candidates, forms: Forms, texts: Texts, size: int
    ) -> tuple[Array, Array]:
        """Each cell's likeliest candidate, or -1, and whether it is in doubt."""
        best = _best(found.cells, found.log_weights + forms.log_range()[0][found.forms], size)
        leaders = best[found.cells]
        several = forms.have("several")[found.forms]
        differs = (found.surnames != found.surnames[leaders]) | (several != several[leaders])
        doubted = np.zeros(size, bool)
        rows = np.flatnonzero(np.bincount(found.cells, differs, size)[found.cells])
        if not len(rows):
            return best, doubted

        # Only where the surname is at stake are the models asked.
        rivals = found.take(rows)
        weights, origins = self._agreement(rivals, forms, texts)
        winners = _best(rivals.cells, weights, size)[rivals.cells]
        best[rivals.cells] = rows[winners]
        close = (weights > weights[winners] - _CLOSE) & (origins != origins[winners])
        doubted[rivals.cells[close & (rivals.surnames != rivals.surnames[winners])]] = True
        return best, doubted

    def _foreign(self, cells: Screened, surnames: Coded) -> list[int]:
        """The rows that are foreign names in Chinese, Japanese or Korean script."""
        if not cells.in_cjk:
            return []
        own = list(surnames[cells.in_cjk])
        unknown = compress(zip(cells.in_cjk, own, strict=True), self.surnames.bearers(own) == 0)
        return [row for row, surname in unknown if cjk.looks_foreign(cells.names[row], surname)]

    def split(self, cells: Sequence[Any], order: Order) -> Split:
        if order not in ORDERS:
            raise OnomaError(f"full_name must be True, False or one of {', '.join(ORDERS)}")
        screened, forms = self._screened(cells), Forms(self.name_orders)
        names, status, settled, _ = screened
        found, phrases = self._candidates(screened, order, forms)
        best, doubted = self._choose(found, forms, phrases.texts, len(names))

        rows, unread = np.flatnonzero(best >= 0), np.flatnonzero(best < 0).tolist()
        chosen, (blank,) = found.take(best[rows]), phrases.places([""])
        surnames, given = np.full((2, len(names)), blank)
        surnames[rows], given[rows] = chosen.surnames, chosen.given
        surnames[unread] = phrases.places(names[row] for row in unread)
        surnames[list(settled)] = phrases.places(last for last, _ in settled.values())
        given[list(settled)] = phrases.places(first for _, first in settled.values())
        doubted[self._foreign(screened, Coded(phrases.texts, surnames))] = True

        several = rows[forms.have("several")[chosen.forms]]
        status[several[status[several] == text.OK]] = text.SEVERAL_NAMES
        for row in unread:
            status[row] = status[row] or _with_no_reading(names[row])
        orders = np.zeros(len(names), np.uint8)
        of_form = sum(place * forms.have(name) for place, name in enumerate(ORDERS))
        orders[rows] = np.take(of_form, chosen.forms) * (chosen.given != blank)
        surnames[status > 0] = given[status > 0] = blank
        orders[status > 0] = 0
        status[doubted & (status == text.OK)] = text.UNCERTAIN
        return Split(Coded(phrases.texts, surnames), Coded(phrases.texts, given), status, orders)
