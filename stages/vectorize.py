"""Fits the character vocabulary and the list of known scripts, on training rows only."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.files import write_json
from onoma.workflow import steps
from onoma.workflow.params import read_params

with reported():
    vectorizer = steps.vectorize(pd.read_parquet("data/enriched.parquet"), read_params())
    write_json(Path("data/vectorizer.json"), asdict(vectorizer))
