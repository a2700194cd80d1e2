"""Writes data/model: the calibrated model, fitted again on the held-out rows too where it can be."""

from _stage import reported

from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    params = read_params()
    scorer = records.read_model("data/calibrated", params)
    if refitted := steps.will_refit(scorer, params):
        scorer = steps.refit(scorer, records.read_all_rows("data/all_rows"), params)
    records.write_model(
        "data/model",
        scorer,
        refitted=refitted,
        measured_on="the test split, before the refit" if refitted else "the test split",
        figures=records.read_json("metrics/for_model.json"),
    )
