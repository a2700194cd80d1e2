"""What the report says of the probabilities and of the status `ok`. Rows are counted as they are,
not under the assumed mix, so that each share is a share of the count beside it."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc

from onoma.arrays import Array
from onoma.evaluation.metrics import COVERAGE, ENOUGH_ROWS, Outcomes

CLOSE = 5  # points; the widest gap that still earns a yes
ENOUGH_FOR_A_YES = 100  # answers in a band; fewer can be close by luck
_BY_CHANCE = 0.05  # over all bands together


def _points(share: float) -> int:
    """Shares are judged as they are shown, so that no verdict seems to contradict them."""
    return round(100 * share)


class Band(NamedTuple):
    """The answers of about one probability."""

    said: float  # their mean probability
    right: float
    answers: float

    @property
    def gap(self) -> int:
        """How far too sure they are."""
        return _points(self.said) - _points(self.right / self.answers)


def bands(outcomes: Outcomes, fewest_rows: int = 1) -> list[Band]:
    found = []
    for band in np.unique(outcomes.bins):
        rows = (outcomes.bins == band) & (outcomes.predicted >= 0)
        if rows.sum() >= fewest_rows:
            weights = outcomes.weights[rows]
            said = float(np.average(outcomes.confidence[rows], weights=weights))
            found.append(Band(min(said, 1), float(weights @ outcomes.right[rows]), weights.sum()))
    return found


class Verdict(NamedTuple):
    kind: Literal["too few", "close", "too sure", "too modest", "uneven"]
    examples: list[Band]  # the bands that decide it


def _by_chance(band: Band) -> float:
    """How often a model that is right as often as it says would be this far off, either way."""
    right, answers = int(band.right), int(band.answers)
    return 2 * float(min(bdtr(right, answers, band.said), bdtrc(right - 1, answers, band.said)))


def verdict(outcomes: Outcomes) -> Verdict | None:
    """The worst band decides, and is the example. None where no row got an answer."""
    every = bands(outcomes)
    if not every:
        return None
    clearly_off = [
        band
        for band in every
        if abs(band.gap) > CLOSE and _by_chance(band) * len(every) < _BY_CHANCE
    ]
    if clearly_off:
        by_gap = sorted(clearly_off, key=lambda band: band.gap)
        modest, sure = by_gap[0], by_gap[-1]
        if modest.gap < 0 < sure.gap:
            return Verdict("uneven", [sure, modest])
        return Verdict("too sure", [sure]) if sure.gap > 0 else Verdict("too modest", [modest])
    full = [band for band in every if band.answers >= ENOUGH_FOR_A_YES]
    if not full:
        return Verdict("too few", [max(every, key=lambda band: band.answers)])
    worst = max(full, key=lambda band: abs(band.gap))
    return Verdict("close" if abs(worst.gap) <= CLOSE else "too few", [worst])


def promises(outcomes: Outcomes) -> dict[str, float]:
    """The counts by which `ok` and `origin_set` keep their word, or do not."""
    answered = outcomes.predicted >= 0
    return {
        "answers": answered.sum(),
        "ok": outcomes.ok.sum(),
        "ok_right": (outcomes.ok & outcomes.right).sum(),
        "listed": outcomes.set_size.sum(),
        "covered": (outcomes.ahead < COVERAGE).sum(),
    }


class WeakLabel(NamedTuple):
    label: str
    wrong: int
    answers: int  # that are `ok`


def often_wrong(outcomes: Outcomes, by: Array, aim: float) -> list[WeakLabel]:
    """The labels whose `ok` answers are right less often than `aim`, worst first.
    `by` gives each row's label: the true one, or the predicted one."""
    answers = np.bincount(by[outcomes.ok])
    wrong = np.bincount(by[outcomes.ok & ~outcomes.right], minlength=len(answers))
    labels = [
        WeakLabel(outcomes.labels[label], int(wrong[label]), int(answers[label]))
        for label in np.flatnonzero(answers >= ENOUGH_ROWS)
    ]
    weak = [each for each in labels if _points(each.wrong / each.answers) > _points(1 - aim)]
    return sorted(weak, key=lambda each: -each.wrong / each.answers)
