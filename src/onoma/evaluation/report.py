"""Writes the report: one page that opens offline. It holds names, so it stays out of git."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from onoma.answers.classifier import Classifier
from onoma.evaluation import confusion, plots, trust
from onoma.evaluation.metrics import Outcomes, bootstrap
from onoma.names.batch import encode, script_names

_SHOWN_MISTAKES = 16
_MISTAKES_PER_LABEL = 2
_LENGTHS = {"1–3": 3, "4–5": 5, "6–7": 7, "8–9": 9, "10–12": 12, "13 or more": np.inf}
# MLflow's viewer blocks links within a page. The page allows this one script, by its hash.
_SCRIPT = """
for (const link of document.querySelectorAll("nav a")) link.onclick = event => {
  event.preventDefault();
  document.querySelector(link.hash).scrollIntoView();
};
"""


def _image(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plots.picture(figure, "svg")).decode()


def _accuracy_by(kinds: Any, outcomes: Outcomes) -> list[dict[Any, Any]]:
    table = (
        pd.Series(outcomes.right).groupby(kinds, observed=True).agg(rows="size", accuracy="mean")
    )
    return table.rename_axis("kind").reset_index().to_dict("records")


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
    """`facts` has the test `figures`, the reports of the `normalize` and `split` stages, and
    `refit`: whether data/model is then fitted again on the held-out rows."""
    sets = {"Unseen spellings": spellings, "People at random": people}
    aim = classifier.calibration.precision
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
    templates.filters |= {
        "percent": "{:.1%}".format,
        "rough": "{:.0%}".format,
        "whole": "{:,.0f}".format,
    }
    return templates.get_template("report.html").render(
        **facts,
        model=classifier,
        script=_SCRIPT,
        script_hash=base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode(),
        intervals={
            key: bootstrap(o).quantile([0.025, 0.975])
            for key, o in (("spellings", spellings), ("people", people))
        },
        by_label=spellings.by_label().sort_values("recall", kind="stable").to_dict("records"),
        taken_for=confusion.mostly_taken_for(spellings),
        matrix=confusion.whole_matrix(spellings, classifier.groups),
        panels=confusion.panels(spellings, classifier.groups),
        pairs=confusion.confused_pairs(spellings),
        verdict=trust.verdict(spellings),
        weak_answers=trust.often_wrong(spellings, spellings.predicted, aim),
        weak_labels=trust.often_wrong(spellings, spellings.truth, aim),
        enough_answers=trust.ENOUGH_ANSWERS,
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
