"""Fits the probabilities on validation rows, applies `balance`, and writes data/model."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.answers.classifier import Classifier
from onoma.answers.plausibility import Plausibility
from onoma.corpora.origins import label_groups, read_origins
from onoma.evaluation.metrics import held_out_figures
from onoma.names.batch import encode
from onoma.prepare.split import read_rows
from onoma.training.calibrate import assumed_mix, fit_calibration
from onoma.workflow import records
from onoma.workflow.params import read_params
from onoma.workflow.provenance import model_info

with reported():
    params = read_params()
    vectorizer = records.read_vectorizer(Path("data/vectorizer.json"))
    model, labels = records.load_trained(Path("data/trained"), vectorizer)
    mix = assumed_mix(read_rows(Path("data/split/train.csv")), labels, params.balance)
    validation = records.read_validation(Path("data/split"), labels)
    calibration = fit_calibration(model, validation, mix, params.calibrate.precision)
    plausibility = Plausibility.fit(
        encode(pd.read_parquet("data/enriched.parquet")["form"].unique().tolist())
    )

    groups = label_groups(labels, read_origins(Path("data/origins.csv")))
    classifier = Classifier(labels, model, vectorizer, calibration, plausibility, groups)
    figures = held_out_figures(
        classifier, *(read_rows(Path(f"data/split/{name}.csv")) for name in ("val", "val_people"))
    )
    data = json.loads(Path("metrics/normalize.json").read_bytes())
    replace(classifier, info=model_info(data, params, "validation", figures)).save("data/model")
