"""The shipped model against surnames' own origins, beside fastText with the same priors."""

import numpy as np
import pandas as pd
import world_peers
from common import ROOT, read, table

from onoma.answers.folder import shipped
from onoma.answers.judged import Judged
from onoma.evaluation.origins import figures_of, origin_figures
from onoma.training.calibrate import fit_threshold
from onoma.world.judging import with_margin

_WAYS = {"surname": "the surname", "given": "with the given name", "country": "and the country"}
_HEADER = [
    "Right",
    "Loss",
    "Erased",
    "Answers `ok`",
    "Of those, right",
    "95% sets cover",
    "Their size",
]
_POWERS = np.arange(0.4, 1.5, 0.1)


def _cells(figures):
    shares = [
        f"{100 * figures[key]:.1f}"
        for key in ("erased", "ok_share", "ok_precision", "set95_coverage")
    ]
    return [
        f"{100 * figures['accuracy']:.1f}",
        f"{figures['log_loss']:.3f}",
        *shares,
        f"{figures['set95_size']:.1f}",
    ]


def _peer_answers(corpus, judged, way):
    """At each power of its evidence."""
    people, model = judged.ways()[way], world_peers.surname_model(corpus)
    if way == "surname":
        evidence = model.probabilities(people.surnames, 1)
    else:
        evidence = world_peers.joined_probabilities(corpus, people.surnames, people.given)
    evidence = pd.DataFrame(evidence, columns=model.labels).reindex(
        columns=shipped().labels, fill_value=0
    )
    joint = [evidence.to_numpy() ** power * shipped().priors(people) for power in _POWERS]
    return [own / own.sum(axis=1, keepdims=True) for own in joint]


def _peer_figures(corpus, way, tuning, scored):
    tried = _peer_answers(corpus, tuning, way)
    best = np.argmax([np.log(tuning.chances(own) + 1e-4).mean() for own in tried])
    weights = np.ones(len(tuning.accepted))
    precision = with_margin(shipped().calibration.precision, len(weights))
    threshold = fit_threshold(tried[best], tuning.right(tried[best]), weights, precision)
    answers = _peer_answers(corpus, scored, way)[best]
    return figures_of(shipped(), scored, answers, answers.max(axis=1) >= threshold)


def against_peers():
    rows = read("outside/true-origins.csv")
    judged = pd.read_csv(ROOT / "data/judged.csv", keep_default_na=False)
    tuning, scored = (Judged.of(shipped(), own) for own in (judged[judged["side"] == "val"], rows))
    ours, lines = origin_figures(shipped(), rows), []
    for way, name in _WAYS.items():
        for corpus in (world_peers.RAW, world_peers.CLEANED):
            lines.append(
                [
                    f"fastText, on {corpus}",
                    name,
                    *_cells(_peer_figures(corpus, way, tuning, scored)),
                ]
            )
        lines.append(["**onoma**", name, *_cells(ours[way])])
    return table(["Model", "From", *_HEADER], lines)


def own_test():
    figures = shipped().info["figures"]["origins"]
    lines = [[name.capitalize(), *_cells(figures[way])] for way, name in _WAYS.items()]
    new = figures["new_surnames"]
    note = (
        f"Of these {figures['people']:,} people, {new['people']:,} have a surname that the model lacks. "
        f"It is right for {new['accuracy']:.1%} of those."
    )
    return f"{table(['From', *_HEADER], lines)}\n\n{note}"
