"""Writes data/model: the calibrated model, fitted again on the held-out rows too where it can be."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.answers.classifier import Classifier
from onoma.evaluation.metrics import held_out_figures
from onoma.workflow import records, steps
from onoma.workflow.params import read_params
from onoma.world.atlas import Atlas

with reported():
    params = read_params()
    measured = Classifier.load(Path("data/calibrated"))
    rows = pd.read_parquet("data/normalized.parquet")
    classifier = steps.refit(measured, rows, Atlas.read(Path("data")), params)

    tables = records.read_split("data/split").tables
    refitted = steps.will_refit(measured, params)
    info = measured.info | {
        "refitted": refitted,
        "measured_on": "the test split, before the refit" if refitted else "the test split",
        "figures": held_out_figures(measured, tables["test"], tables["test_people"]),
    }
    replace(classifier, info=info).save("data/model")
