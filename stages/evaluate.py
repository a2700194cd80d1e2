"""Scores the model on the rows that it has not seen, and draws the pictures and the report."""

from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.errors import say
from onoma.evaluation.outputs import evaluate
from onoma.files import write_bytes
from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    params = read_params()
    scorer = records.read_model("data/calibrated", params)
    facts = {
        "normalize": records.read_json("metrics/normalize.json"),
        "split": records.read_json("metrics/split.json"),
        "refit": steps.will_refit(scorer, params),
    }
    tables = records.read_split("data/split").tables
    for name, content in evaluate(scorer, tables, pd.read_csv("metrics/history.csv"), facts):
        write_bytes(Path("metrics") / name, content)

    figures = records.read_json("metrics/test.json")
    if origins := figures.get("origins"):
        say(f"Test, surnames' own origins: accuracy {origins['surname']['accuracy']:.1%}")
    for name, values in (("unseen spellings", figures), ("people at random", figures["people"])):
        say(
            f"Test, {name}: accuracy {values['accuracy']:.1%}, "
            f"macro-F1 {values['macro_f1']:.3f}, top 3 {values['top3_accuracy']:.1%}"
        )
