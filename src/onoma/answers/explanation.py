"""Takes an `ngram` answer apart into the rows of the table that made it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from onoma.answers.classifier import Classifier
from onoma.errors import OnomaError
from onoma.models import ngram
from onoma.names import text
from onoma.names.batch import Batch, encode_one, script_names


class Part(NamedTuple):
    kind: str
    letters: str  # ^ and $ are the name's edges
    log_odds: float  # for the answer, against the runner-up


class Explanation(NamedTuple):
    """The parts add up to log(answer's probability / runner-up's)."""

    answer: tuple[str, float]
    runner_up: tuple[str, float]
    parts: list[Part]


def _folded_features(
    model: ngram.Family, batch: Batch, fold: str
) -> Iterator[tuple[str, str, int]]:
    rows, edged = model.folded_rows(batch.folded[0].codes)[:, 0].tolist(), f"^{fold}$"
    orders = model.arrays()["orders"]
    for end, row in enumerate(rows[: len(fold) + 1], 2):
        yield "letters", edged[max(end - int(orders[row - 1]), 0) : end], row
    for (kind, places), row in zip(
        ngram.keyed_letters(len(fold)), rows[len(fold) + 1 :], strict=True
    ):
        letters = "".join(fold[place] for place in places)
        gaps = "".join(letter if place in places else "·" for place, letter in enumerate(fold))
        shown = {
            "prefix": ("beginning", f"^{letters}"),
            "suffix": ("ending", f"{letters}$"),
            "name": ("lexicon", fold),
            "both": ("both ends", f"^{fold[0]}…{fold[-2:]}$"),
        }
        yield *shown.get(kind.split()[0], ("length", gaps)), row


def _marked_features(
    model: ngram.Family, batch: Batch, form: str
) -> Iterator[tuple[str, str, int]]:
    edged, script = f"^{form}$", script_names(batch.scripts)[0]
    grams = [
        *form,
        *(edged[start : start + size] for size in (2, 3) for start in range(len(edged) - size + 1)),
    ]
    names = [
        *(("as written", gram) for gram in grams),
        ("script", script),
        ("script", script),
        ("lexicon", form),
    ]
    for (kind, letters), row in zip(
        names, model.marked_rows(batch.marked[0].codes, batch.scripts)[:, 0].tolist(), strict=True
    ):
        yield kind, letters, row


def explain(classifier: Classifier, name: str) -> Explanation:
    model, calibration = classifier.model, classifier.calibration
    if not isinstance(model, ngram.Family):
        raise OnomaError(
            f"explain works for ngram models, whose scores are sums of parts. This one is {model.family}"
        )
    batch, form = encode_one(name), text.normalize(text.as_text(name))
    if not (ranking := classifier.rank(name, 2)):
        raise OnomaError(
            f"there is no answer to explain: the status is {text.STATUSES[classifier.readability(batch)[0]]}"
        )
    first, second = (classifier.labels.index(label) for label, _ in ranking)

    step = float(model.steps[model.knows(batch).item()])
    weights: dict[tuple[str, str], float] = {}
    for kind, letters, row in (
        *_folded_features(model, batch, text.fold(form)),
        *(_marked_features(model, batch, form) if batch.marked else ()),
    ):
        if 0 < row < len(model.table):
            lead = (
                (int(model.table[row, first]) - int(model.table[row, second]))
                * step
                * calibration.scale
            )
            weights[kind, letters] = weights.get((kind, letters), 0) + lead
    weights["beforehand", "label mix"] = float(
        calibration.offsets[first] - calibration.offsets[second]
    )
    # What the floor under every label's probability does to the ratio, worked out on its own.
    floors = [calibration.doubt * calibration.mix[place] for place in (first, second)]
    scores = model.scores(batch)[0].astype(float) * calibration.scale + calibration.offsets
    chances = [
        (ranking[0][1] - floors[0]) * math.exp(scores[place] - scores[first])
        for place in (first, second)
    ]
    weights["beforehand", "allowance for noise"] = math.log1p(floors[0] / chances[0]) - math.log1p(
        floors[1] / chances[1]
    )
    parts = [Part(kind, letters, weight) for (kind, letters), weight in weights.items() if weight]
    return Explanation(ranking[0], ranking[1], sorted(parts, key=lambda part: -part.log_odds))
