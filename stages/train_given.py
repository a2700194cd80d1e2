"""Trains the model of given names, where the data has any. It serves every family."""

from _stage import reported

from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    given = steps.train_given(records.read_enriched("data"), read_params())
    records.write_given("data/given", given)
