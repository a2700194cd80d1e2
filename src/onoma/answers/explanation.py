"""Takes an `ngram` answer apart into the rows of the table that made it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.answers.classifier import Classifier
from onoma.errors import OnomaError
from onoma.models.ngram import NGram
from onoma.names import text
from onoma.names.batch import Batch, encode_one, script_names
from onoma.names.keys import FoldedKeys, MarkedKeys, keyed_letters


class Part(NamedTuple):
    kind: str
    letters: str  # ^ and $ are the name's edges
    log_odds: float  # for the answer, against the runner-up


class Explanation(NamedTuple):
    """The parts add up to log(answer's probability / runner-up's)."""

    answer: tuple[str, float]
    runner_up: tuple[str, float]
    parts: list[Part]


def _folded_features(model: NGram, batch: Batch, fold: str) -> Iterator[tuple[str, str, int]]:
    rows = FoldedKeys.within(model.folded_rows(batch.folded[0].codes)[:, 0], len(fold))
    edged = f"^{fold}$"
    orders = model.arrays()["orders"]
    for end, row in enumerate(rows.grams.tolist(), 2):
        yield "letters", edged[max(end - int(orders[row - 1]), 0) : end], row
    keyed_rows = [*rows.ends.tolist(), int(rows.name)]
    for (kind, places), row in zip(keyed_letters(len(fold)), keyed_rows, strict=True):
        letters = "".join(fold[place] for place in places)
        gaps = "".join(letter if place in places else "·" for place, letter in enumerate(fold))
        shown = {
            "prefix": ("beginning", f"^{letters}"),
            "suffix": ("ending", f"{letters}$"),
            "name": ("lexicon", fold),
            "both": ("both ends", f"^{fold[0]}…{fold[-2:]}$"),
        }
        yield *shown.get(kind.split()[0], ("length", gaps)), row


def _marked_features(model: NGram, batch: Batch, form: str) -> Iterator[tuple[str, str, int]]:
    found = model.marked_rows(batch.marked[0].codes, batch.scripts)[:, 0]
    rows = MarkedKeys.within(found, len(form))
    edged = f"^{form}$"
    for text_read, size, own in (
        (form, 1, rows.characters),
        (edged, 2, rows.pairs),
        (edged, 3, rows.triples),
    ):
        for start, row in enumerate(own.tolist()):
            yield "as written", text_read[start : start + size], row
    for row in rows.script.tolist():
        yield "script", script_names(batch.scripts)[0], row
    yield "lexicon", form, int(rows.name)


def explain(classifier: Classifier, name: str) -> Explanation:
    model, calibration = classifier.model, classifier.calibration
    if not isinstance(model, NGram):
        raise OnomaError(
            f"explain works for ngram models, whose scores are sums of parts. This one is {model.family}"
        )
    batch, form = encode_one(name), text.normalize(text.as_text(name))
    if not (ranking := classifier.rank(name, 2)):
        raise OnomaError(
            f"there is no answer to explain: the status is {text.STATUSES[classifier.readability(batch)[0]]}"
        )
    first, second = (classifier.labels.index(label) for label, _ in ranking)

    offsets = np.log(classifier.prior)
    step = float(model.steps[int(model.knows(batch)[0])])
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
    weights["beforehand", "label mix"] = float(offsets[first] - offsets[second])
    # What the floor under every label's probability does to the ratio, worked out on its own.
    floors = [calibration.doubt * float(classifier.prior[place]) for place in (first, second)]
    scores = model.scores(batch)[0].astype(float) * calibration.scale + offsets
    chances = [
        (ranking[0][1] - floors[0]) * math.exp(scores[place] - scores[first])
        for place in (first, second)
    ]
    weights["beforehand", "allowance for noise"] = math.log1p(floors[0] / chances[0]) - math.log1p(
        floors[1] / chances[1]
    )
    parts = [Part(kind, letters, weight) for (kind, letters), weight in weights.items() if weight]
    return Explanation(ranking[0], ranking[1], sorted(parts, key=lambda part: -part.log_odds))
