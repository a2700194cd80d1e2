"""Cleans the world corpus's training labels and adds spellings. Other data passes through."""

from pathlib import Path

from _stage import reported

from onoma.errors import say
from onoma.workflow import records, steps
from onoma.workflow.params import read_params
from onoma.world.atlas import Atlas

with reported():
    split = records.read_split("data/split")
    atlas = Atlas.read(Path("data"))
    rows = steps.enrich(split.persons, split.held_out_folds(), atlas, read_params())
    records.write_enriched("data", rows)
    say(f"Training rows: {len(rows.surnames):,}")
