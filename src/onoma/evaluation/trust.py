"""What the report says of the probabilities and of the status `ok`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from onoma.evaluation.metrics import CALIBRATION_BINS, Outcomes
from onoma.names.batch import Array

ENOUGH_ANSWERS = 10  # a share of fewer says too little
CLOSE = 0.05  # the largest calibration error that still earns a yes
_ENOUGH_FOR_A_VERDICT = 100
_TELLING_PROBABILITY = 0.75  # nearly every model is right when it says 99%

Kind = Literal["too few", "close", "too sure", "too modest", "uneven"]


@dataclass(frozen=True)
class Verdict:
    """When the model says `said`, it is right `right` of the time, over this many `answers`."""

    kind: Kind
    said: float
    right: float
    answers: int


def verdict(outcomes: Outcomes) -> Verdict | None:
    """None where the model gave no answer to a name of its own labels."""
    scored = (outcomes.predicted >= 0) & (outcomes.assumed_weights > 0)
    if not scored.any():
        return None
    weights = outcomes.assumed_weights[scored]
    said = outcomes.confidence[scored]
    right = outcomes.right[scored]

    # The example is the bin nearest to the telling probability, of those that are full enough.
    bins = (said * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
    sizes = np.bincount(bins)
    full = np.flatnonzero(sizes >= min(3 * ENOUGH_ANSWERS, sizes.max()))
    middles = (full + 0.5) / CALIBRATION_BINS
    example = bins == full[np.abs(middles - _TELLING_PROBABILITY).argmin()]

    error = outcomes.headline()["ece"]
    lean = np.average(said - right, weights=weights)
    kind: Kind
    if scored.sum() < _ENOUGH_FOR_A_VERDICT:
        kind = "too few"
    elif error <= CLOSE:
        kind = "close"
    elif abs(lean) < error / 2:
        kind = "uneven"
    else:
        kind = "too sure" if lean > 0 else "too modest"
    return Verdict(
        kind,
        said=float(np.average(said[example], weights=weights[example])),
        right=float(np.average(right[example], weights=weights[example])),
        answers=int(example.sum()),
    )


class WeakLabel(NamedTuple):
    label: str
    wrong: float  # the share of its `ok` answers
    answers: int


def often_wrong(outcomes: Outcomes, by: Array, aim: float) -> list[WeakLabel]:
    """The labels whose `ok` answers are right less often than `aim`, worst first.
    `by` gives each row's label: the true one, or the predicted one."""
    ok = outcomes.ok & (outcomes.assumed_weights > 0)
    answers = np.bincount(by[ok])
    total = np.bincount(by[ok], outcomes.assumed_weights[ok])
    wrong = np.bincount(by[ok], (outcomes.assumed_weights * ~outcomes.right)[ok])
    labels = [
        WeakLabel(outcomes.labels[label], wrong[label] / total[label], answers[label])
        for label in np.flatnonzero(answers >= ENOUGH_ANSWERS)
    ]
    # In whole percent, as they are shown.
    weak = [each for each in labels if round(each.wrong, 2) > round(1 - aim, 2)]
    return sorted(weak, key=lambda each: -each.wrong)
