"""Counts each name's bearers, and which letters follow which. It serves every family."""

from _stage import reported

from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    rows = records.read_enriched("data")
    counts = steps.count(rows, records.read_split("data/split"), read_params())
    records.write_counts("data/counts", counts)
