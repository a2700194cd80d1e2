"""Given names, as evidence of the surname's origin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from onoma.arrays import Array, row_maxima, row_sums
from onoma.models import under, within
from onoma.models.ngram import NGram
from onoma.names import text
from onoma.names.batch import Batch, cleaned, encode
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer
from onoma.parsing import words

_MIDDLE_WEIGHT = 0.5  # of a middle name, against the first
_HARDLY_ALLOWED = 0.01  # of the best origin's evidence; no given name may speak for less


def combined(evidence: Array, factors: Array) -> Array:
    """The surname's evidence, reweighted. A given name chooses among the origins that the surname
    allows: it lifts no other by more than it lifts the surname's best."""
    rows = np.arange(len(evidence))
    best = evidence.argmax(axis=1)
    barred = evidence < _HARDLY_ALLOWED * evidence[rows, best, None]
    joint: Array = np.where(barred, np.minimum(factors, factors[rows, best, None]), factors)
    joint *= evidence
    joint /= row_sums(joint)
    return joint


@dataclass(frozen=True)
class GivenNames:
    """A second `ngram` model. Its say for a label is (floor + fit / best fit) ** weight."""

    model: NGram
    lexicon: Lexicon
    vectorizer: Vectorizer  # for its scripts
    coverage: Array  # [labels]: from 0 to 1, how well the label's given names are known
    weight: float = 0.9
    floor: float = 0.015  # many people have a given name from elsewhere
    threshold: float = 0.5  # for `uncertain`, where there is a given name
    name_orders: list[str] | None = None  # by label, as origins.csv has them

    def fit_of(self, batch: Batch) -> Array:
        """[names, labels]: how well each name fits each label, where 1 is as well as the average."""
        scores = self.model.scores(batch)
        fit = self.lexicon.evidence(scores, 1, self.lexicon.entries(batch))
        fit *= self.coverage * len(self.coverage)
        fit += 1 - self.coverage
        fit[self.vectorizer.statuses(batch) != text.OK] = 1
        return fit

    def fits(self, given: Sequence[Any]) -> tuple[Array, Array, Array]:
        """`fit_of` each distinct word, and each person's row in it for a first and for a middle
        name. Row 0 stands for none."""
        names = cleaned(given)
        rows = {"": 0}
        first, middle = {}, {}
        for name in dict.fromkeys(names):
            found = words.telling_words(name) or [""]
            first[name] = rows.setdefault(found[0], len(rows))
            if len(found) > 1:
                middle[name] = rows.setdefault(found[1], len(rows))
        firsts = np.fromiter(map(first.__getitem__, names), np.intp, len(names))
        middles = np.array([middle.get(name, 0) for name in names]) if middle else firsts * 0
        return self.fit_of(encode(list(rows))), firsts, middles

    def factors(self, fits: Array, firsts: Array, middles: Array) -> Array:
        """[people, labels]"""
        says = np.exp(np.float32(self.weight) * np.log(self.floor + fits / row_maxima(fits)))
        factors: Array = says[firsts]
        with_middle = np.flatnonzero(middles)
        factors[with_middle] *= says[middles[with_middle]] ** np.float32(_MIDDLE_WEIGHT)
        return factors

    def settings(self) -> dict[str, Any]:
        return {
            "config": self.model.config,
            "lexicon": self.lexicon.settings(),
            "scripts": self.vectorizer.scripts,
            "say": {k: getattr(self, k) for k in ("weight", "floor", "threshold", "name_orders")},
        }

    def arrays(self) -> dict[str, Array]:
        parts = under("model", self.model.arrays()) | under("lexicon", self.lexicon.arrays())
        return parts | {"coverage": self.coverage}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        return cls(
            NGram(settings["config"], within("model", arrays)),
            Lexicon.restore(settings["lexicon"], within("lexicon", arrays)),
            Vectorizer([], settings["scripts"], True),
            arrays["coverage"],
            **settings["say"],
        )
