"""Cleans the world corpus's training labels and adds spellings. Other data passes through."""

from _stage import reported

from onoma.errors import say
from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    split = records.read_split("data/split")
    rows = steps.enrich(split.persons, split.held_out_folds(), read_params())
    records.write_enriched("data", rows)
    say(f"Training rows: {len(rows.surnames):,}")
