"""Takes an `ngram` answer apart into its spelling, its bearers and its prior."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.answers import intake
from onoma.answers.scorer import Answers, Scorer
from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.models.ngram import NGram
from onoma.names import text
from onoma.names.batch import Batch, encode_one, script_names
from onoma.names.keys import FoldedKeys, MarkedKeys, keyed_letters
from onoma.parsing.people import People, Style


class Part(NamedTuple):
    kind: str
    letters: str  # ^ and $ are the name's edges
    log_odds: float  # for the answer, against the runner-up


class Explanation(NamedTuple):
    """The parts add up to log(answer's probability / runner-up's)."""

    answer: tuple[str, float]
    runner_up: tuple[str, float]
    parts: list[Part]
    bearers: dict[str, float]  # by label, most first
    doubt: str  # why the status is `uncertain`, if it is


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


def _spelling_parts(model: NGram, name: str, first: int, second: int, scale: float) -> list[Part]:
    batch = encode_one(name)
    form = text.normalize(text.as_text(name))
    features = [*_folded_features(model, batch, text.fold(form))]
    if batch.marked:
        features += _marked_features(model, batch, form)
    step = scale * float(model.steps[int(model.knows(batch)[0])])
    leads: dict[tuple[str, str], float] = defaultdict(float)
    for kind, letters, row in features:
        if 0 < row < len(model.table):
            leads[kind, letters] += step * (
                int(model.table[row, first]) - int(model.table[row, second])
            )
    return [Part(kind, letters, lead) for (kind, letters), lead in leads.items()]


def _doubt(scorer: Scorer, people: People, answers: Answers) -> str:
    if answers.status[0] == text.OK:
        return ""
    threshold = float(scorer.read(people).thresholds[0])
    if answers.probabilities.max() < threshold:
        return f"no origin reaches {threshold:.0%}"
    return "its letters read more like keyboard mashing than like a name"


def explain(
    scorer: Scorer,
    name: str,
    country: str | None = None,
    style: Style | None = None,
) -> Explanation:
    model = scorer.model
    if not isinstance(model, NGram):
        raise OnomaError(
            f"explain works for ngram models, whose scores are sums of parts. This one is {model.family}"
        )
    typed = People([name], intake.country_rows(scorer, country, 1, Counter()))
    people = intake.prepared(scorer, typed, style or Style())
    name = people.surnames[0]
    answers = scorer.answer(people)
    if not text.answered(status := answers.status[0]):
        raise OnomaError(f"there is no answer to explain: the status is {text.STATUSES[status]}")
    probabilities = answers.probabilities[0]
    first, second = np.argsort(-probabilities, kind="stable")[:2].tolist()
    parts: list[Part] = []

    def add_what_leads_to(values: Array, kind: str, shown: str) -> None:
        """The part that takes the parts so far to the log-odds of these values."""
        lead = math.log(max(values[first], 1e-38)) - math.log(max(values[second], 1e-38))
        parts.append(Part(kind, shown, lead - math.fsum(part.log_odds for part in parts)))

    batch = encode_one(name)
    lexicon = scorer.lexicon
    entry = int(lexicon.entries(batch)[0]) if lexicon else 0
    scale = scorer.calibration.scale * (lexicon.scale if lexicon and entry else 1)
    parts += _spelling_parts(model, name, first, second, scale)
    evidence = scorer.surname_evidence(batch)[0][0]
    bearers = {}
    if lexicon and entry:
        bearers = {scorer.labels[k]: n for k, n in lexicon.bearers_by_label(entry).items()}
        add_what_leads_to(evidence, "lexicon", "its bearers")
    if " " in text.normalize(name):
        add_what_leads_to(scorer.read(People([name])).evidence[0], "parts", "scored apart")
    if people.given and people.given[0]:
        add_what_leads_to(scorer.read(people).evidence[0], "given name", people.given[0])
    prior = scorer.priors(people).ravel()
    parts.append(Part("prior", country or "default", math.log(prior[first] / prior[second])))
    add_what_leads_to(probabilities, "prior", "allowance for noise")

    return Explanation(
        (scorer.labels[first], float(probabilities[first])),
        (scorer.labels[second], float(probabilities[second])),
        sorted(
            (part for part in parts if abs(part.log_odds) > 1e-6), key=lambda part: -part.log_odds
        ),
        bearers,
        _doubt(scorer, people, answers),
    )
