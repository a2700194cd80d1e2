"""Trains the chosen family. After an interruption, a network resumes from its last epoch."""

import time
from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.errors import say
from onoma.files import write_text
from onoma.workflow import records, steps
from onoma.workflow.checkpoints import checkpoint_folder
from onoma.workflow.params import read_params
from onoma.workflow.provenance import record_seconds

INPUTS = [
    "data/settings/train.json",
    "data/enriched.parquet",
    "data/split/val.csv",
    "data/vectorizer.json",
]

with reported():
    params = read_params()
    rows = records.read_enriched("data")
    split = records.read_split("data/split")
    vectorizer = records.read_vectorizer("data/vectorizer.json")
    with checkpoint_folder(INPUTS) as checkpoints:
        say(
            "The curves weigh small labels up, and come before calibration. val.json has the result."
        )
        started = time.perf_counter()
        model, history = steps.train(rows, split, vectorizer, params, checkpoints, verbose=True)
        seconds = time.perf_counter() - started
        records.write_trained("data/trained", model, params, split)
        record_seconds(Path("data/trained"), seconds)
        curves = pd.DataFrame(history).to_csv(index=False, lineterminator="\n")
        write_text(Path("metrics/history.csv"), curves)
