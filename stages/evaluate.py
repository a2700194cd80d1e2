"""Scores data/model on the validation and test rows, and draws the pictures and the report."""

import json
from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.answers.classifier import Classifier
from onoma.errors import say
from onoma.evaluation import plots
from onoma.evaluation.metrics import Outcomes, all_figures
from onoma.evaluation.report import render_report
from onoma.files import write_bytes, write_json, write_text
from onoma.prepare.split import read_rows
from onoma.tables.formulas import inert
from onoma.workflow.params import read_params

with reported():
    read_params()
    classifier, metrics = Classifier.load(Path("data/model")), Path("metrics")
    commonest = str(read_rows(Path("data/split/train.csv"))["label"].mode()[0])
    for side in ("val", "test"):
        rows = read_rows(Path(f"data/split/{side}.csv"))
        spellings = Outcomes.of(classifier, rows)
        people = Outcomes.of(
            classifier, read_rows(Path(f"data/split/{side}_people.csv")), by_bearers=True
        )
        baseline = spellings.always(commonest).headline()
        figures = all_figures(spellings, people) | {
            "baseline": {
                key: baseline[key] for key in ("accuracy", "balanced_accuracy", "macro_f1")
            }
        }
        write_json(metrics / f"{side}.json", figures)

    history = pd.read_csv(metrics / "history.csv")
    facts = {
        name: json.loads((metrics / f"{name}.json").read_bytes()) for name in ("normalize", "split")
    }
    tables = {
        "by_label.csv": spellings.by_label().round(4),
        "confusion.csv": plots.confusion_cells(spellings, classifier.groups),
    }
    for name, table in tables.items():
        write_text(metrics / name, table.map(inert).to_csv(index=False, lineterminator="\n"))
    write_bytes(
        metrics / "confusion.png",
        plots.picture(plots.confusion_figure(spellings, classifier.groups), "png"),
    )
    write_bytes(metrics / "curves.png", plots.picture(plots.curves_figure(history), "png"))
    write_text(
        metrics / "report.html",
        render_report(classifier, rows, spellings, people, history, facts | {"figures": figures}),
    )
    for name, values in (("unseen spellings", figures), ("people at random", figures["people"])):
        say(
            f"Test, {name}: accuracy {values['accuracy']:.1%}, "
            f"macro-F1 {values['macro_f1']:.3f}, top 3 {values['top3_accuracy']:.1%}"
        )
