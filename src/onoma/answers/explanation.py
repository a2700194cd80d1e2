"""Takes an answer apart into its spelling, its bearers, the given name and the prior."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from onoma.answers import intake
from onoma.answers.scorer import Answers, Scorer
from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.models.ngram import NGram
from onoma.models.transfer import Transfer, features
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
    rows = FoldedKeys.within(model.folded_rows(batch.folds[0])[:, 0], len(fold))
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
    found = model.marked_rows(batch.forms[0].codes, batch.scripts)[:, 0]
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
    if batch.forms:
        features += _marked_features(model, batch, form)
    step = scale * float(model.steps[int(model.knows(batch)[0])])
    leads: dict[tuple[str, str], float] = defaultdict(float)
    for kind, letters, row in features:
        if 0 < row < len(model.table):
            leads[kind, letters] += step * (
                int(model.table[row, first]) - int(model.table[row, second])
            )
    return [Part(kind, letters, lead) for (kind, letters), lead in leads.items()]


def _transfer_parts(
    model: Transfer, name: str, first: int, second: int, scale: float
) -> list[Part]:
    evidence, bearers = model.base.origins(encode_one(name))
    own, regression = model.config["weights"][:2] if bearers[0] else model.config["weights"][2:]
    leads = features(evidence, bearers)[0] * (
        model.regression[:, first] - model.regression[:, second]
    )
    *by_origin, by_bearers, constant = (scale * regression * leads).tolist()
    size = evidence.shape[1]
    origins = model.config["base"].get("labels") or [f"origin {n + 1}" for n in range(size)]
    return [
        *_spelling_parts(model.own, name, first, second, scale * own),
        *(
            Part("shipped model", origin, by_origin[n] + by_origin[size + n])
            for n, origin in enumerate(origins)
        ),
        Part("shipped model", "its bearers", by_bearers),
        Part("shipped model", "any name", constant),
    ]


def _doubt(scorer: Scorer, people: People, answers: Answers) -> str:
    if answers.status[0] == text.OK:
        return ""
    threshold = float(scorer.read(people).thresholds[0])
    if answers.probabilities.max() < threshold:
        return f"no origin reaches {threshold:.0%}"
    if people.status is not None and people.status[0] == text.UNCERTAIN:
        return "another word may be the surname, or the name may be foreign to its script"
    return "its letters read more like keyboard mashing than like a name"


def explain(
    scorer: Scorer,
    name: str,
    country: str | None = None,
    style: Style | None = None,
) -> Explanation:
    model = scorer.model
    if not isinstance(model, NGram | Transfer):
        raise OnomaError(
            f"explain works for ngram and transfer models, whose scores are sums of parts. This one is {model.family}"
        )
    typed = People([name], intake.country_rows(scorer, country, 1, Counter()))
    people = intake.read_rows(scorer, typed, style or Style()).people
    name = people.surnames[0]
    answers = scorer.answer(people)
    if not text.answered(status := answers.status[0]):
        raise OnomaError(f"there is no answer to explain: the status is {text.STATUSES[status]}")
    probabilities = answers.probabilities[0]
    first, second = np.argsort(-probabilities, kind="stable")[:2].tolist()

    def lead(values: Array) -> float:
        first_value, second_value = values.ravel()[[first, second]].clip(1e-44).tolist()
        return math.log(first_value / second_value)

    # The spelling's parts are read off the table. The others are what each later step changes.
    batch = encode_one(name)
    lexicon = scorer.lexicon
    entry = int(lexicon.entries(batch)[0]) if lexicon else 0
    scale = scorer.calibration.scale * (lexicon.scale if lexicon and entry else 1)
    of_spelling: Any = _transfer_parts if isinstance(model, Transfer) else _spelling_parts
    parts: list[Part] = of_spelling(model, name, first, second, scale)
    whole, by_parts, with_given = (
        scorer.surname_evidence(batch)[0],
        scorer.read(People([name])).evidence,
        scorer.read(people).evidence,
    )
    bearers = {}
    if lexicon:
        parts.append(Part("lexicon", "how many bear rare names", lead(np.exp(lexicon.rarity))))
    if lexicon and entry:
        bearers = {scorer.labels[k]: n for k, n in lexicon.bearers_by_label(entry).items()}
        scores = scale * model.scores(batch)[0] + lexicon.rarity
        parts.append(
            Part("lexicon", "its bearers", lead(whole) - float(scores[first] - scores[second]))
        )
    parts.append(Part("parts", "scored apart", lead(by_parts) - lead(whole)))
    if people.given:
        parts.append(Part("given name", people.given[0], lead(with_given) - lead(by_parts)))
    prior = scorer.priors(people)
    parts.append(Part("prior", country or "default", lead(prior)))
    if scorer.calibration.floored:
        parts.append(
            Part("prior", "allowance for noise", lead(probabilities) - lead(with_given * prior))
        )

    return Explanation(
        (scorer.labels[first], float(probabilities[first])),
        (scorer.labels[second], float(probabilities[second])),
        sorted(
            (part for part in parts if abs(part.log_odds) > 1e-5), key=lambda part: -part.log_odds
        ),
        bearers,
        _doubt(scorer, people, answers),
    )


COLUMNS = ["name", "origin", "against", "kind", "part", "log_odds"]


def as_rows(name: str, found: Explanation) -> list[list[Any]]:
    return [[name, found.answer[0], found.runner_up[0], *part] for part in found.parts]
