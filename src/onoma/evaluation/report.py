"""Writes the report: one page that opens offline. It holds names, so it stays out of git."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from onoma.answers.classifier import Classifier
from onoma.evaluation import plots
from onoma.evaluation.metrics import Outcomes, bootstrap
from onoma.names.batch import encode, script_names

_SHOWN_PAIRS, _SHOWN_MISTAKES, _MISTAKES_PER_LABEL = 20, 18, 2
_LENGTHS = {"1–3": 3, "4–5": 5, "6–7": 7, "8–9": 9, "10–12": 12, "13 or more": np.inf}


def _image(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plots.picture(figure, "svg")).decode()


def _accuracy_by(kinds: Any, outcomes: Outcomes) -> list[dict[Any, Any]]:
    table = (
        pd.Series(outcomes.right).groupby(kinds, observed=True).agg(rows="size", accuracy="mean")
    )
    return table.rename_axis("kind").reset_index().to_dict("records")


def _confused_pairs(outcomes: Outcomes) -> list[dict[str, Any]]:
    counts = outcomes.confusion()
    totals = counts.sum(axis=1, keepdims=True)
    np.fill_diagonal(counts, 0)
    # Adding to the total keeps a label of three rows from leading the list.
    worst = np.argsort(-(counts / (totals + 20)), axis=None, kind="stable")[:_SHOWN_PAIRS]
    return [
        {
            "label": outcomes.labels[row],
            "predicted": outcomes.labels[column],
            "rows": counts[row, column],
            "share": counts[row, column] / totals[row, 0],
        }
        for row, column in zip(*np.unravel_index(worst, counts.shape), strict=True)
        if counts[row, column]
    ]


def _confident_mistakes(rows: pd.DataFrame, outcomes: Outcomes) -> list[dict[Any, Any]]:
    table = rows.assign(
        predicted=np.array(outcomes.labels)[outcomes.predicted], confidence=outcomes.confidence
    )
    wrong = table[~outcomes.right & (outcomes.predicted >= 0)].sort_values(
        "confidence", ascending=False, kind="stable"
    )
    return (
        wrong.groupby("predicted")
        .head(_MISTAKES_PER_LABEL)
        .head(_SHOWN_MISTAKES)
        .to_dict("records")
    )


def render_report(
    classifier: Classifier,
    rows: pd.DataFrame,
    spellings: Outcomes,
    people: Outcomes,
    history: pd.DataFrame,
    facts: Mapping[str, Any],
) -> str:
    """`facts` has the test `figures`, and the reports of the `normalize` and `split` stages."""
    sets = {"Unseen spellings": spellings, "People at random": people}
    labels, counts = plots.ordered_confusion(spellings, classifier.groups)
    lengths = pd.cut(
        rows["fold"].str.len().to_numpy(), [0, *_LENGTHS.values()], labels=list(_LENGTHS)
    )
    scripts = np.array(script_names(encode(rows["form"].tolist()).scripts))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters |= {"percent": "{:.1%}".format, "whole": "{:,.0f}".format}
    return templates.get_template("report.html").render(
        **facts,
        model=classifier,
        intervals={
            key: bootstrap(o).quantile([0.025, 0.975])
            for key, o in (("spellings", spellings), ("people", people))
        },
        by_label=spellings.by_label().sort_values("recall", kind="stable").to_dict("records"),
        matrix_labels=labels,
        matrix=counts.tolist(),
        pairs=_confused_pairs(spellings),
        mistakes=_confident_mistakes(rows, spellings),
        by_script=sorted(_accuracy_by(scripts, spellings), key=lambda row: -row["rows"]),
        by_length=_accuracy_by(lengths, spellings),
        reliability=_image(plots.reliability_figure(sets)),
        selection=_image(plots.selection_figure(sets)),
        curves={
            measure: _image(plots.curves_figure(history, (measure,)))
            for measure in ("loss", "accuracy")
        },
    )
