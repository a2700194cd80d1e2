"""Fits the probabilities on validation rows, and applies `balance`."""

from _stage import reported

from onoma.workflow import records, steps
from onoma.workflow.params import read_params
from onoma.workflow.provenance import model_info

with reported():
    params = read_params()
    vectorizer = records.read_vectorizer("data/vectorizer.json")
    scorer = steps.calibrate(
        records.read_trained("data/trained", vectorizer, params),
        records.read_given("data/given"),
        records.read_counts("data/counts"),
        records.read_split("data/split"),
        vectorizer,
        params,
    )
    settings = records.read_json("data/trained/model.json")["settings"]
    info = model_info(records.read_json("metrics/normalize.json"), params, settings)
    records.write_model("data/calibrated", scorer, **info)
