"""Given names, as evidence of the surname's origin."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from onoma.arrays import Array, are_among, row_maxima, row_sums
from onoma.models import under, within
from onoma.models.ngram import NGram
from onoma.names import text
from onoma.names.batch import Batch, encode, script_code
from onoma.names.coded import Coded
from onoma.names.keys import name_keys
from onoma.names.lexicon import Lexicon
from onoma.names.texts import Texts
from onoma.names.vectorizer import Vectorizer
from onoma.parsing import words

_SAY = ("local", "floor", "weight", "threshold", "name_orders")
_TABLES = ("coverage", "by_script", "neighbours")
_MIDDLE_WEIGHT = 0.5  # of a middle name, against the first
# A given name in these scripts counts twice. 林 健太 and 林志强 live where their names are from.
_AT_HOME = (script_code("Han"), script_code("Kana"))
_HARDLY_ALLOWED = 0.01  # of the best origin's evidence


@functools.cache
def _not_given() -> Array:
    return name_keys(encode([word for word in words.NOT_GIVEN if word.isascii()]))[0]  # type: ignore[no-any-return]


class Fits(NamedTuple):
    """How well each distinct given name fits each label, and which are each person's."""

    table: Array  # [names, labels]; row 0 stands for no name
    firsts: Array  # [people]
    middles: Array
    at_home: Array  # [names]: whether its script is one that emigrants give up


@dataclass(frozen=True)
class GivenNames:
    """A second `ngram` model. A given name comes with the surname's origin, or else from where its
    bearer lives. In that case it tells of the origin only as far as the place does."""

    model: NGram
    lexicon: Lexicon
    vectorizer: Vectorizer  # for its scripts
    coverage: Array  # [labels]: from 0 to 1, how well the label's given names are known
    by_script: Array | None = None  # [scripts, labels]: the same, in each script
    neighbours: Array | None = None  # [labels, labels]: the mix that each label's people live among
    local: float = 0.7  # the share of people whose given name comes from where they live
    floor: float = 0.03  # for those whose given name is from anywhere
    weight: float = 1.0  # a power, on all that a given name says
    threshold: float = 0.5  # for `uncertain`, where there is a given name
    name_orders: list[str] | None = None  # by label, as origins.csv has them

    def fit_of(self, batch: Batch) -> Array:
        """[names, labels]: how well each name fits each label, where 1 is as well as the average."""
        scores = self.model.scores(batch)
        fit = self.lexicon.evidence(scores, 1, self.lexicon.entries(batch))
        fit *= self.coverage * len(self.coverage)
        fit += 1 - self.coverage
        if self.by_script is not None:
            for script, known in zip(self.vectorizer.scripts, self.by_script, strict=True):
                if script != text.LATIN and (own := batch.scripts == script_code(script)).any():
                    # In a script that we hardly know for a label, a name says nothing against it.
                    fit[own] = known * fit[own] + (1 - known) * row_maxima(known * fit[own])
        fit[self.vectorizer.statuses(batch) != text.OK] = 1
        return fit

    def fits(self, given: Sequence[Any]) -> Fits:
        names = Coded.of(given)
        words_of = [
            [name] if len(name) > 3 and name.isalpha() else words.telling_words(name)
            for name in names.values
        ]
        firsts = ["", *(own[0] if own else "" for own in words_of)]
        with_middle = [place for place, own in enumerate(words_of) if len(own) > 1]
        batch = encode(Texts(firsts + [words_of[place][1] for place in with_middle]))
        telling = (batch.status != text.EMPTY) & ~are_among(name_keys(batch)[0], _not_given())
        rows, middles = np.arange(len(telling)) * telling, np.zeros(len(words_of), np.intp)
        middles[with_middle] = rows[len(firsts) :]
        at_home = np.isin(batch.scripts, _AT_HOME)
        return Fits(
            self.fit_of(batch), names.spread(rows[1 : len(firsts)]), names.spread(middles), at_home
        )

    def _say(self, fit: Array, around: Array | None) -> Array:
        """`around` is each row's mix of labels where its bearer lives, if that is known."""
        if self.neighbours is not None:
            of_place = fit @ self.neighbours.T if around is None else row_sums(fit * around)
            says = np.float32(self.local) * of_place + np.float32(1 - self.local) * fit
        else:  # format 2
            says = fit
        says = np.float32(self.floor) + says * (1 / row_maxima(fit))
        powered: Array = np.exp(np.float32(self.weight) * np.log(says))
        return powered

    def factors(self, fits: Fits, countries: Array | None = None, mixes: Any = None) -> Array:
        """[people, labels]: what each one's given names multiply the surname's evidence by.
        `countries` are their rows in `mixes`, and below 0 for none."""

        anywhere = self._say(fits.table, None)
        if self.neighbours is not None:
            anywhere[fits.at_home] **= 2
        anywhere[0] = 1

        def says(names: Array, places: Array | None) -> Array:
            own: Array = anywhere.take(names, 0)
            if places is not None and self.neighbours is not None:
                placed = np.flatnonzero((places >= 0) & (names > 0))
                own[placed] = self._say(fits.table[names[placed]], mixes[places[placed]])
                own[placed[fits.at_home[names[placed]]]] **= 2
            return own

        factors, with_middle = (
            says(fits.firsts, countries),
            np.flatnonzero(fits.middles * fits.firsts),
        )
        places = None if countries is None else countries[with_middle]
        factors[with_middle] *= says(fits.middles[with_middle], places) ** np.float32(
            _MIDDLE_WEIGHT
        )
        return factors

    def combined(self, evidence: Array, factors: Array) -> Array:
        """The surname's evidence, reweighted."""
        if self.neighbours is None:  # format 2 lifts no unlikely origin by more than the best one
            rows, best = np.arange(len(evidence)), evidence.argmax(axis=1)
            barred = evidence < _HARDLY_ALLOWED * evidence[rows, best, None]
            factors = np.where(barred, np.minimum(factors, factors[rows, best, None]), factors)
        joint: Array = evidence * factors
        joint *= 1 / row_sums(joint)
        return joint

    def with_say_of(self, other: Self) -> Self:
        """With what calibration fitted for the other."""
        return replace(self, neighbours=other.neighbours, **other.settings()["say"])

    def settings(self) -> dict[str, Any]:
        return {
            "config": self.model.config,
            "lexicon": self.lexicon.settings(),
            "scripts": self.vectorizer.scripts,
            "say": {k: getattr(self, k) for k in _SAY},
        }

    def arrays(self) -> dict[str, Array]:
        parts = under("model", self.model.arrays()) | under("lexicon", self.lexicon.arrays())
        return parts | {name: own for name in _TABLES if (own := getattr(self, name)) is not None}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        tables = {name: arrays[name] for name in _TABLES if name in arrays}
        return cls(
            NGram(settings["config"], within("model", arrays)),
            Lexicon.restore(settings["lexicon"], within("lexicon", arrays)),
            Vectorizer([], settings["scripts"], True),
            **settings["say"] | tables,
        )
