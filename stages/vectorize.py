"""Fits the character vocabulary and the list of known scripts, on training rows only."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.files import write_json
from onoma.names.batch import encode
from onoma.names.vectorizer import Vectorizer
from onoma.workflow.params import read_params

with reported():
    settings = read_params().vectorize
    forms = pd.read_parquet("data/enriched.parquet")["form"].unique().tolist()
    vectorizer = Vectorizer.fit(encode(forms), settings.keep_accents, settings.max_characters)
    write_json(Path("data/vectorizer.json"), asdict(vectorizer))
