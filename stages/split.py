"""Splits the rows by folded spelling into training, validation and test."""

from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.errors import OnomaError, say
from onoma.files import write_json
from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    split = steps.split(pd.read_parquet("data/normalized.parquet"), read_params())
    sizes = split.report["rows"]
    if not all(sizes.values()) or split.tables["train"]["label"].nunique() < 2:
        raise OnomaError(
            f"too few names to train and test on: the split gives {sizes}. Training needs two "
            "labels, and validation and test need a label with at least three distinct spellings"
        )
    records.write_split("data/split", split)
    write_json(Path("metrics/split.json"), split.report)

    say("Rows: " + ", ".join(f"{side} {size:,}" for side, size in sizes.items()))
    for side, leaked in split.report["leaked_rows_left_out"].items():
        if leaked:
            say(f"Left out {leaked:,} {side} rows whose spelling leaked from an earlier side.")
    if small := split.report["labels_in_training_only"]:
        say(f"In training only, so not scored: {', '.join(small)}")
    if unseen := split.report["labels_not_in_training"]:
        say(f"Not in training, so always scored as wrong: {', '.join(unseen)}")
