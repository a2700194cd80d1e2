"""Cleans the world corpus's training labels and adds spellings. Other data passes through."""

from pathlib import Path

import pandas as pd
from _stage import reported

from onoma.corpora.origins import read_origins
from onoma.errors import say
from onoma.files import replacing
from onoma.prepare.enrich import enrich_rows
from onoma.prepare.split import read_rows
from onoma.workflow.params import read_params

with reported():
    params = read_params()
    persons = pd.read_parquet("data/split/train_persons.parquet")
    held_out = {
        fold
        for side in ("val", "test")
        for fold in read_rows(Path(f"data/split/{side}.csv"))["fold"].tolist()
    }
    rows = enrich_rows(
        persons, held_out, read_origins(Path("data/origins.csv")), params.enrich, params.seed
    )
    with replacing(Path("data/enriched.parquet")) as draft:
        rows.to_parquet(draft, index=False)
    say(f"Training rows: {len(rows):,}")
