"""People -> evidence -> probabilities and statuses. The prior comes last."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from onoma.answers.calibration import Calibration
from onoma.answers.countries import Countries
from onoma.answers.people import People
from onoma.answers.plausibility import Plausibility
from onoma.models import Model
from onoma.names import text
from onoma.names.batch import Array, Batch, encode
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer

PROOF_OF_A_NAME = 3  # bearers; with so many, a name may look as odd as it likes


class Answers(NamedTuple):
    probabilities: Array  # [people, labels]; the row of a name with no answer means nothing
    status: Array
    bearers: Array  # of each surname, in the lexicon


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

    @property
    def holds_names(self) -> bool:
        """Whether a training name could be confirmed from the saved folder."""
        return self.model.holds_names or self.lexicon is not None

    def readability(self, batch: Batch) -> Array:
        """Each name's status, as far as it is known before scoring."""
        status = batch.status.copy()
        for script in np.unique(batch.scripts).tolist():
            if script not in self.vectorizer.script_codes:
                status[(batch.scripts == script) & (status == text.OK)] = text.UNKNOWN_SCRIPT
        return status

    def surname_evidence(self, batch: Batch) -> tuple[Array, Array]:
        """[names, labels] evidence, and each name's bearers."""
        scores = self.model.scores(batch)
        if self.lexicon is None:
            return self.calibration.evidence(scores), np.zeros(len(scores), np.float32)
        entries = self.lexicon.entries(batch)
        evidence = self.calibration.evidence(scores, self.lexicon, entries)
        return evidence, self.lexicon.bearers[entries]

    def likelihoods(self, people: People) -> Array:
        """[people, labels], with no prior."""
        evidence, _ = self.surname_evidence(encode(people.surnames))
        return self.calibration.likelihoods(evidence)

    def priors(self, people: People) -> Array:
        """[labels], or [people, labels] where each has a country."""
        if self.countries is None or people.countries is None:
            return self.prior
        return self.countries.priors_of(people.countries, self.prior)

    def answer(self, people: People) -> Answers:
        batch = encode(people.surnames)
        evidence, bearers = self.surname_evidence(batch)
        probabilities = self.calibration.probabilities(evidence, self.priors(people))
        status = self.readability(batch)
        best = probabilities[np.arange(len(status)), probabilities.argmax(axis=1)]
        unsure = best < self.calibration.thresholds(bearers > 0)
        mashed = self.plausibility.doubts(batch) & (bearers < PROOF_OF_A_NAME)
        status[(unsure | mashed) & (status == text.OK)] = text.UNCERTAIN
        return Answers(probabilities, status, bearers)
