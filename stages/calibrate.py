"""Fits the probabilities on validation rows, and applies `balance`."""

from dataclasses import replace
from pathlib import Path

from _stage import reported

from onoma.workflow import records, steps
from onoma.workflow.params import read_params
from onoma.workflow.provenance import model_info
from onoma.world.atlas import Atlas

with reported():
    params = read_params()
    vectorizer = records.read_vectorizer("data/vectorizer.json")
    classifier = steps.calibrate(
        records.read_trained("data/trained", vectorizer),
        records.read_given("data/given"),
        records.read_enriched("data"),
        records.read_split("data/split"),
        vectorizer,
        Atlas.read(Path("data")),
        params,
    )
    info = model_info(records.read_json("metrics/normalize.json"), params)
    replace(classifier, info=info).save("data/calibrated")
