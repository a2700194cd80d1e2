"""Cleans the world corpus's training labels and adds spellings. Other data passes through."""

from pathlib import Path

from _stage import reported

from onoma.corpora.origins import read_origins
from onoma.errors import say
from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    split = records.read_split("data/split")
    origins = read_origins(Path("data/origins.csv"))
    rows = steps.enrich(split.persons, split.held_out_folds(), origins, read_params())
    records.write_parquet("data/enriched.parquet", rows)
    say(f"Training rows: {len(rows):,}")
