"""All the files of the evaluate stage."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from onoma.answers.scorer import Scorer
from onoma.evaluation import plots
from onoma.evaluation.metrics import Outcomes, all_figures, given_figures
from onoma.evaluation.origins import origin_figures
from onoma.evaluation.report import render_report
from onoma.tables.formulas import inert

_DVC_METRICS = ("accuracy", "macro_f1", "log_loss", "ece")
_BASELINE = ("accuracy", "balanced_accuracy", "macro_f1")
_GIVEN = ("rows", "surname_alone", "with_given_name")


def _json(content: Any) -> bytes:
    return (json.dumps(content, indent=2) + "\n").encode()


def _csv(table: pd.DataFrame) -> bytes:
    return table.map(inert).to_csv(index=False, lineterminator="\n").encode()


def evaluate(
    scorer: Scorer,
    tables: Mapping[str, pd.DataFrame],
    history: pd.DataFrame,
    facts: Mapping[str, Any],
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. `tables` are the split's; `facts` go to the report."""
    commonest = str(tables["train"]["label"].mode()[0])
    for side in ("val", "test"):
        spellings = Outcomes.of(scorer, tables[side])
        people = Outcomes.of(scorer, tables[f"{side}_people"], by_bearers=True)
        baseline = spellings.always(commonest).headline()
        figures = all_figures(spellings, people) | {"baseline": {k: baseline[k] for k in _BASELINE}}
        if by_given := given_figures(scorer, tables[f"{side}_people"]):
            figures["given"] = {
                kind: {key: by_given[kind][key] for key in _GIVEN}
                for kind in ("all", "women", "men")
                if kind in by_given
            }
        headline = {key: figures[key] for key in _DVC_METRICS}
        judged = {}
        if f"{side}_judged" in tables:
            judged["origins"] = origin_figures(scorer, tables[f"{side}_judged"])
            headline["origin_accuracy"] = judged["origins"]["surname"]["accuracy"]
        figures |= judged
        yield f"{side}.json", _json(figures)
        yield f"headline/{side}.json", _json(headline)

    # The rest is of the test rows.
    recalls = {
        key: each.by_label().set_index("label")["recall"].round(4).to_dict()
        for key, each in (("recall", spellings), ("people_recall", people))
    }
    yield (
        "for_model.json",
        _json(all_figures(spellings, people) | judged | recalls),
    )  # for `onoma info`
    yield "by_label.csv", _csv(spellings.by_label().round(4))
    yield "confusion.csv", _csv(plots.confusion_cells(spellings, scorer.groups))
    yield (
        "confusion.png",
        plots.picture(plots.confusion_figure(spellings, scorer.groups), "png"),
    )
    yield "curves.png", plots.picture(plots.curves_figure(history), "png")
    facts = {**facts, "figures": figures, "commonest": commonest, "by_given": by_given}
    report = render_report(scorer, tables, spellings, people, history, facts)
    yield "report.html", report.encode()
