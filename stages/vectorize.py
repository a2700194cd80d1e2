"""Fits the character vocabulary and the list of known scripts, on training rows only."""

from dataclasses import asdict
from pathlib import Path

from _stage import reported

from onoma.files import write_json
from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    vectorizer = steps.vectorize(records.read_enriched("data"), read_params())
    write_json(Path("data/vectorizer.json"), asdict(vectorizer))
