"""The figures against surnames' own origins, where the data has judged people."""

from typing import Any

import numpy as np
import pandas as pd

from onoma.answers.fields import set_sizes
from onoma.answers.judged import Judged
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.evaluation.metrics import LEAST_CHANCE
from onoma.names import text

_COVERAGE = 0.95
_AS_ONE = "British and Irish"  # a Scottish name in England is no minority's


def _main_origins(scorer: Scorer, judged: Judged) -> Array:
    """[people, labels]: the main origin of each one's country."""
    assert scorer.countries and judged.people.countries is not None
    main = scorer.countries.mixes[judged.people.countries].argmax(axis=1)
    kinds = np.array(
        [_AS_ONE if scorer.groups.get(own) == _AS_ONE else own for own in scorer.labels]
    )
    found: Array = kinds[main, None] == kinds
    return found


def figures_of(scorer: Scorer, judged: Judged, probabilities: Array, ok: Array) -> dict[str, float]:
    """`erased` is the share of minorities' surnames that get their country's main origin, as `ok`."""
    right, best = judged.right(probabilities), probabilities.argmax(axis=1)
    main = _main_origins(scorer, judged)
    minority = ~(main & judged.accepted).any(axis=1)
    best_accepted = (probabilities * judged.accepted).max(axis=1, keepdims=True)
    ahead = (probabilities * (probabilities > best_accepted)).sum(axis=1)
    figures = {
        "accuracy": right.mean(),
        "log_loss": -np.log(judged.chances(probabilities).clip(LEAST_CHANCE)).mean(),
        "ok_share": ok.mean(),
        "ok_precision": (ok & right).sum() / max(ok.sum(), 1),
        "erased": (minority & ok & main[np.arange(len(best)), best]).sum() / max(minority.sum(), 1),
        "set95_coverage": (ahead < _COVERAGE).mean(),
        "set95_size": set_sizes(probabilities, _COVERAGE).mean(),
    }
    return {name: round(float(value), 4) for name, value in figures.items()}


def origin_figures(scorer: Scorer, rows: pd.DataFrame) -> dict[str, Any]:
    """By surname, with the given name, and with the country too; and by surname for new ones alone."""
    judged = Judged.of(scorer, rows)
    answers = {way: scorer.answer(people) for way, people in judged.ways().items()}
    new = answers["surname"].bearers == 0
    right = judged.right(answers["surname"].probabilities)[new]
    return {
        "people": len(rows),
        **{
            way: figures_of(scorer, judged, own.probabilities, own.status == text.OK)
            for way, own in answers.items()
        },
        "new_surnames": {
            "people": len(right),
            "accuracy": round(float(right.sum() / max(len(right), 1)), 4),
        },
    }
