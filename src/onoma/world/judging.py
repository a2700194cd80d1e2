"""The judged people: a sample of the corpus, labelled with their surnames' own origins.

The corpus's labels are citizenships, so a model that is calibrated on those takes a Boghossian in
France to be French. These people are never trained on, and the probabilities are fitted to them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from onoma.answers.given import GivenNames
from onoma.answers.judged import Judged
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.names import text
from onoma.shipped import TABLES
from onoma.training.calibrate import fit_threshold
from onoma.training.given import fit_say
from onoma.training.search import best_constants
from onoma.world.atlas import read_table

_PERSON = ["form", "given", "country"]
_SOURCE = "name2nat"  # the one that has whole people
ENOUGH = 200  # on a side; a corpus with fewer is calibrated on its own labels
_MISJUDGED = 1e-4  # the least chance, so that one wrong label cannot decide a fit
# How a known name's spelling weighs against its bearers. Few of the judged bear rare names, so they
# cannot settle that: they let the answers for such names be too sure.
_SPELLING_BEARERS, _KNOWN_SCALE = 3.0, 1.0
_PULL = 2  # of the constants that the citizenships gave, in judged people


def set_judged_apart(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The corpus less one bearer for each judged person, and those people, with their `side`."""
    table = pd.DataFrame(read_table(TABLES / "judged.csv"))
    table = table.assign(form=text.normalize_all(table.pop("surname")))
    near = rows[(rows["world_source"] == _SOURCE) & rows["form"].isin(table["form"])]
    judged = near.reset_index().merge(table, on=_PERSON).drop_duplicates(_PERSON).set_index("index")
    counts = rows["count"] - rows.index.isin(judged.index)
    columns = ["surname", "label", "fold", *_PERSON, "origins", "side"]
    return rows.assign(count=counts)[counts > 0], judged[columns].assign(count=1.0)


def _search(chances: Callable[[float], Array], start: float, size: int) -> float:
    """The constant may become up to five times as large, or as small."""
    logs = np.log([start])
    found = best_constants(
        lambda own: chances(np.exp(own[0])) + _MISJUDGED, np.full(size, 1 / size), logs,
        logs[:, None] + np.log([0.2, 5]), pull=_PULL, steps=np.array([0.2]), tolerance=0.01,
    )  # fmt: skip
    return round(float(np.exp(found[0])), 3)


def _with_scale_fitted(scorer: Scorer, judged: Judged) -> Scorer:
    """One for every way of asking."""

    def tried(scale: float) -> Scorer:
        return replace(
            scorer, calibration=replace(scorer.calibration, scale=round(float(scale), 3))
        )

    def chances(scale: float) -> Array:
        answers = map(tried(scale).answer, judged.ways().values())
        return np.concatenate([judged.chances(own.probabilities) for own in answers])

    size = len(judged.ways()) * len(judged.accepted)
    return tried(_search(chances, scorer.calibration.scale, size))


def _with_given_and_countries_fitted(scorer: Scorer, judged: Judged) -> Scorer:
    given, countries, rows = scorer.given, scorer.countries, judged.people.countries
    assert given and countries and rows is not None
    surnames = scorer.read(judged.ways()["surname"]).evidence
    fits = given.fits(judged.people.given or ())

    def chances(say: GivenNames, power: float | None) -> Array:
        """With no power, they are scored with no country."""
        factors = say.factors(fits, None if power is None else rows, countries.mixes)
        prior = (
            scorer.prior
            if power is None
            else countries.softened(power, scorer.prior).priors_of(rows, scorer.prior)
        )
        return judged.chances(
            scorer.calibration.probabilities(say.combined(surnames, factors), prior)
        )

    def best_power(say: GivenNames) -> float:
        return _search(lambda power: chances(say, power), 0.7, len(rows))

    power, both = best_power(given), np.full(2 * len(rows), 0.5 / len(rows))
    given = fit_say(
        given, lambda say: np.r_[chances(say, None), chances(say, power)] + _MISJUDGED, both
    )
    return replace(
        scorer, given=given, countries=countries.softened(best_power(given), scorer.prior)
    )


def with_margin(precision: float, people: int) -> float:
    """What must be reached on so many people, for new ones to reach `precision` 19 times in 20."""
    return float(precision + 1.64 * np.sqrt(precision * (1 - precision) / people))


def _with_threshold_fitted(scorer: Scorer, judged: Judged) -> Scorer:
    """One for every way of asking: the strictest that any of them needs."""
    assert scorer.given
    answers = [scorer.answer(people).probabilities for people in judged.ways().values()]
    weights = np.ones(len(judged.accepted))
    precision = with_margin(scorer.calibration.precision, len(weights))
    threshold = max(fit_threshold(own, judged.right(own), weights, precision) for own in answers)
    calibration = replace(scorer.calibration, threshold=threshold, known_threshold=None)
    return replace(
        scorer, calibration=calibration, given=replace(scorer.given, threshold=threshold)
    )


def fitted_to_origins(scorer: Scorer, rows: pd.DataFrame) -> Scorer:
    assert scorer.lexicon
    lexicon = replace(scorer.lexicon, spelling_bearers=_SPELLING_BEARERS, scale=_KNOWN_SCALE)
    scorer, judged = replace(scorer, lexicon=lexicon), Judged.of(scorer, rows)
    for step in (_with_scale_fitted, _with_given_and_countries_fitted, _with_threshold_fitted):
        scorer = step(scorer, judged)
    return scorer
