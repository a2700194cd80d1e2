"""Does enrich, train_given and count again with the held-out rows too, for every family's refit."""

import pandas as pd
from _stage import reported

from onoma.workflow import records, steps
from onoma.workflow.params import read_params

with reported():
    params = read_params()
    rows = pd.read_parquet("data/normalized.parquet")
    counts = records.read_counts("data/counts")
    records.write_all_rows(
        "data/all_rows", steps.all_rows(rows, counts, params) if params.refit else None
    )
