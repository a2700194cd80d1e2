"""Reads data.extra, if it is set.

DVC has no optional dependency: a null among `deps` is an error. So this stage always runs, and the
later ones rerun only when the rows that it writes have changed.
"""

from _stage import reported

from onoma.workflow import records
from onoma.workflow.params import read_params

with reported():
    records.write_parquet("data/extra.parquet", records.read_extra(read_params()))
