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

from onoma.answers.scorer import Scorer
from onoma.evaluation import confusion, counts, plots, trust
from onoma.evaluation.metrics import ENOUGH_ROWS, Outcomes, bootstrap
from onoma.names.batch import encode, script_names

_INTERVAL = [0.025, 0.975]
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


def _by_label(outcomes: Outcomes) -> list[dict[Any, Any]]:
    table = outcomes.by_label()
    answers = pd.Series(outcomes.confusion().sum(axis=0), outcomes.labels)
    table["answers"] = table["label"].map(answers)
    return table.sort_values("recall", kind="stable").to_dict("records")


def _confident_mistakes(rows: pd.DataFrame, outcomes: Outcomes) -> list[dict[Any, Any]]:
    table = rows.assign(
        predicted=np.array(outcomes.labels)[outcomes.predicted], confidence=outcomes.confidence
    )
    # An answer that is right for another row of the spelling is one that no model could avoid.
    excused = rows["form"].isin(rows["form"][outcomes.right].unique())
    wrong = table[~excused & (outcomes.predicted >= 0)].sort_values(
        "confidence", ascending=False, kind="stable"
    )
    return (
        wrong.groupby("predicted")
        .head(_MISTAKES_PER_LABEL)
        .head(_SHOWN_MISTAKES)
        .to_dict("records")
    )


def render_report(
    scorer: Scorer,
    tables: Mapping[str, pd.DataFrame],
    spellings: Outcomes,
    people: Outcomes,
    history: pd.DataFrame,
    facts: Mapping[str, Any],
) -> str:
    """`facts` has the test `figures` and `by_given`, the `commonest` label in training, the reports
    of the `normalize` and `split` stages, and `refit`: whether data/model is then fitted again."""
    rows = tables["test"]
    sets = {"Unseen spellings": spellings, "People at random": people}
    aim = scorer.calibration.precision
    letters = rows["fold"].str.count("[a-z]").to_numpy()
    lengths = pd.cut(letters, [-1, *_LENGTHS.values()], labels=list(_LENGTHS))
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
        "people": lambda count: f"{count:,.1f}".removesuffix(".0"),
    }
    return templates.get_template("report.html").render(
        **facts,
        model=scorer,
        script=_SCRIPT,
        script_hash=base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode(),
        intervals={
            "spellings": bootstrap(spellings, rows["fold"]).quantile(_INTERVAL),
            "people": bootstrap(people, tables["test_people"]["fold"]).quantile(_INTERVAL),
        },
        ledger=counts.ledger(facts["normalize"], tables),
        tested=counts.spelling_counts(rows),
        people=counts.people_counts(tables["test_people"], tables["train"]),
        untested=sorted(set(scorer.labels) - set(rows["label"])),
        untrained=sorted(set(rows["label"]) & set(facts["split"]["labels_not_in_training"])),
        by_label=_by_label(spellings),
        taken_for=confusion.mostly_taken_for(spellings),
        matrix=confusion.whole_matrix(spellings, scorer.groups),
        panels=confusion.panels(spellings, scorer.groups),
        pairs=confusion.confused_pairs(spellings),
        verdict=trust.verdict(spellings),
        promises=trust.promises(spellings),
        weak_answers=trust.often_wrong(spellings, spellings.predicted, aim),
        weak_labels=trust.often_wrong(spellings, spellings.truth, aim),
        enough_rows=ENOUGH_ROWS,
        close=trust.CLOSE,
        enough_for_a_yes=trust.ENOUGH_FOR_A_YES,
        mistakes_per_label=_MISTAKES_PER_LABEL,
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
