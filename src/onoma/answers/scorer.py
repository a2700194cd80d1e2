"""People -> evidence -> probabilities and statuses. The prior comes last."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from onoma.answers import compounds
from onoma.answers.calibration import Calibration
from onoma.answers.cores import on_all_cores
from onoma.answers.countries import Countries
from onoma.answers.given import Fits, GivenNames
from onoma.answers.plausibility import Plausibility
from onoma.answers.priors import prior_from_shares
from onoma.arrays import Array
from onoma.models import Model
from onoma.names import text
from onoma.names.batch import Batch, encode, encode_one
from onoma.names.coded import Coded
from onoma.names.keys import name_keys
from onoma.names.lexicon import LISTED_BEARERS, PROOF_OF_A_NAME, Lexicon
from onoma.names.texts import Texts
from onoma.names.vectorizer import Vectorizer
from onoma.parsing.people import People
from onoma.parsing.screening import are_placeholders
from onoma.parsing.words import JOINERS

if TYPE_CHECKING:
    from onoma.parsing.reader import NameReader


class Evidence(NamedTuple):
    """What people's names say, before any prior."""

    evidence: Array  # [people, labels]; the row of a name with no answer means nothing
    status: Array  # `uncertain` only for keyboard mashing, or a doubtful order
    bearers: Array  # of each surname, in the lexicon
    thresholds: Array  # the probability that each needs, to be `ok`


class Answers(NamedTuple):
    probabilities: Array  # [people, labels]; the row of a name with no answer means nothing
    status: Array
    bearers: Array  # of each surname, in the lexicon
    best: Array  # each one's likeliest label


def _with_screening(status: Array, people: People) -> Array:
    if people.status is None:
        return status
    return np.where(text.answered(people.status), status, people.status)


@dataclass(frozen=True, repr=False, eq=False)
class Scorer:
    """The parts of a trained model. It never changes, so threads may share it."""

    labels: list[str]
    model: Model
    vectorizer: Vectorizer
    calibration: Calibration
    plausibility: Plausibility
    prior: Array  # how likely each label is taken to be beforehand
    lexicon: Lexicon | None = None
    groups: dict[str, str] = field(default_factory=dict)
    countries: Countries | None = None
    info: dict[str, Any] = field(default_factory=dict)
    given: GivenNames | None = None
    by_parts: bool = True  # whether a surname in two parts is scored by them

    @property
    def holds_names(self) -> bool:
        """Whether a training name could be confirmed from the saved folder."""
        return self.model.holds_names or self.lexicon is not None or self.given is not None

    @cached_property
    def name_reader(self) -> "NameReader | None":
        """Only a model of the world corpus knows enough names to take full ones apart."""
        from onoma.parsing.agreement import Names
        from onoma.parsing.reader import NameReader

        given = self.given
        if not (given and given.name_orders and self.lexicon):
            return None
        return NameReader(
            Names(self.lexicon, self._evidence_alone, JOINERS),
            Names(given.lexicon, given.fit_of),
            self.prior,
            tuple(given.name_orders),
        )

    def with_prior(self, shares: Any) -> Self:
        return replace(self, prior=prior_from_shares(shares, self.labels, self.groups, self.prior))

    def statuses(self, people: People) -> Array:
        """Each person's status, as far as it is known before scoring."""
        surnames = Coded.of(people.surnames)
        batch = encode(surnames.values)
        return _with_screening(surnames.spread(self._statuses(batch, name_keys(batch))), people)

    def _statuses(self, batch: Batch, keys: Array) -> Array:
        status = self.vectorizer.statuses(batch)
        if (unread := status == text.UNKNOWN_SCRIPT).any():
            status[unread & (self._entries(batch, keys)[1] >= LISTED_BEARERS)] = text.OK
        status[are_placeholders(keys[0]) & (status == text.OK)] = text.NOT_A_NAME
        return status

    def _entries(self, batch: Batch, keys: Array | None = None) -> tuple[Array | None, Array]:
        """Each name's entry in the lexicon, and its bearers."""
        if self.lexicon is None:
            return None, np.zeros(len(batch.status), np.float32)
        entries = self.lexicon.entries(batch, keys)
        return entries, self.lexicon.bearers.take(entries)

    def _evidence(self, batch: Batch, entries: Array | None) -> Array:
        return self.calibration.evidence(self.model.scores(batch), self.lexicon, entries)

    def surname_evidence(self, batch: Batch) -> tuple[Array, Array]:
        """[names, labels] evidence of each name taken whole, and its bearers."""
        entries, bearers = self._entries(batch)
        return self._evidence(batch, entries), bearers

    def _evidence_alone(self, batch: Batch) -> Array:
        return self.surname_evidence(batch)[0]

    def origins_of_one(self, name: str) -> Array | None:
        """The probabilities that `answer` gives a surname that needs no screening, without most of
        its fixed cost. None where there may be no answer."""
        batch = encode_one(name)
        if not batch.folds or batch.scripts.item() not in self.vectorizer.script_codes:
            return None
        entries, bearers = self._entries(batch)
        apart = self.by_parts and bool(batch.forms) and bearers.item() < compounds.KNOWN_WHOLE
        if apart and len(parts := compounds.parts_in(text.normalize(name))) > 1:
            ends = (self._evidence_alone(encode_one(part)) for part in (parts[0], parts[-1]))
            evidence = compounds.joined_evidence(*ends)
        else:
            evidence = self._evidence(batch, entries)
        probabilities: Array = self.calibration.probabilities(evidence[0], self.prior)
        return probabilities

    def _of_surnames(self, names: Texts) -> Evidence:
        rows, parts = compounds.parts_of(names) if self.by_parts else (np.zeros(0, np.intp), [])
        batch = encode(names.followed_by(parts))  # at once, since each call has a fixed cost
        keys = name_keys(batch)
        status = self._statuses(batch, keys)
        entries, bearers = self._entries(batch, keys)
        apart = (bearers[rows] < compounds.KNOWN_WHOLE) & (status[rows] == text.OK)
        evidence = self._evidence(batch.without(rows[apart]) if parts else batch, entries)
        first, last = evidence[len(names) :: 2][apart], evidence[len(names) + 1 :: 2][apart]
        evidence[rows[apart]] = compounds.joined_evidence(first, last)
        mashed = self.plausibility.doubts(batch) & (bearers < PROOF_OF_A_NAME)
        status[mashed & (status == text.OK)] = text.UNCERTAIN
        columns = (evidence, status, bearers, self.calibration.thresholds(bearers > 0))
        return Evidence(*(column[: len(names)] for column in columns))

    def given_factors(self, fits: Fits, countries: Array | None) -> Array:
        assert self.given
        return self.given.factors(fits, countries, self.countries and self.countries.mixes)

    def read(self, people: People) -> Evidence:
        surnames = Coded.of(people.surnames)
        evidence, status, bearers, thresholds = map(
            surnames.spread, self._of_surnames(surnames.values)
        )
        if people.status is not None:
            status = _with_screening(np.maximum(status, people.status), people)
        if self.given and people.given is not None:
            fits = self.given.fits(people.given)
            evidence = self.given.combined(evidence, self.given_factors(fits, people.countries))
            thresholds[fits.firsts > 0] = self.given.threshold
        return Evidence(evidence, status, bearers, thresholds)

    def likelihoods(self, people: People) -> Array:
        """[people, labels], with no prior."""
        likelihoods = np.empty((len(people), len(self.labels)), np.float32)
        for rows, found in zip(people.slices(), on_all_cores(self.read, people), strict=True):
            likelihoods[rows] = self.calibration.likelihoods(found.evidence)
        return likelihoods

    def priors(self, people: People) -> Array:
        """[labels], or [people, labels] where each has a country."""
        if self.countries is None or people.countries is None:
            return self.prior
        return self.countries.priors_of(people.countries, self.prior)

    def answer(self, people: People) -> Answers:
        evidence, status, bearers, thresholds = self.read(people)
        probabilities = self.calibration.probabilities(evidence, self.priors(people), evidence)
        best = probabilities.argmax(axis=1)
        doubted = probabilities[np.arange(len(best)), best] < thresholds
        status[doubted & (status == text.OK)] = text.UNCERTAIN
        return Answers(probabilities, status, bearers, best)
