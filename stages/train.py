"""Trains the chosen family. After an interruption, a network resumes from its last epoch."""

import hashlib
import shutil
import time
from pathlib import Path

import pandas as pd
from _stage import reported
from filelock import FileLock

from onoma.files import write_text
from onoma.project import PACKAGE, scratch_folder
from onoma.training.examples import Examples
from onoma.training.families import train_family
from onoma.workflow import records
from onoma.workflow.params import read_params
from onoma.workflow.provenance import digest, record_seconds

with reported():
    params = read_params()
    rows = pd.read_parquet("data/enriched.parquet")
    examples = Examples.of(rows, sorted(rows["label"].unique()))
    validation = records.read_validation(Path("data/split"), examples.labels)
    vectorizer = records.read_vectorizer(Path("data/vectorizer.json"))

    inputs = [
        Path("data/enriched.parquet"),
        Path("data/split/val.csv"),
        Path("data/vectorizer.json"),
        *sorted(PACKAGE.rglob("*.py")),
    ]
    key = hashlib.sha256(
        repr((digest(inputs), params.effective_settings(), params.seed)).encode()
    ).hexdigest()
    with FileLock(scratch_folder("locks") / key):  # two queued experiments may have the same inputs
        checkpoints, started = scratch_folder(f"checkpoints/{key}"), time.perf_counter()
        model, history = train_family(
            params, examples, validation, vectorizer, checkpoints=checkpoints, verbose=True
        )
        seconds = time.perf_counter() - started
        records.save_trained(Path("data/trained"), model, examples.labels)
        record_seconds(Path("data/trained"), seconds)
        write_text(
            Path("metrics/history.csv"),
            pd.DataFrame(history).to_csv(index=False, lineterminator="\n"),
        )
        shutil.rmtree(checkpoints)
