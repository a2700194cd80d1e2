"""Reads data.path, brings names and labels to their normal forms, and merges duplicates."""

from pathlib import Path

from _stage import reported

from onoma.corpora.origins import MIXED
from onoma.errors import OnomaError, say
from onoma.files import write_json
from onoma.workflow import records, steps
from onoma.workflow.params import read_params
from onoma.workflow.provenance import describe_data

with reported():
    params = read_params()
    table = records.read_data(params)
    try:
        rows, report = steps.normalize(table, params)
    except OnomaError as error:
        raise OnomaError(f"{params.data.path}: {error}") from None
    records.write_parquet("data/normalized.parquet", rows)
    write_json(Path("metrics/normalize.json"), describe_data(params) | report)

    labels = len(report["rows_by_label"].keys() - {MIXED})
    say(
        f"Kept {report['rows_kept']:,} spellings of {labels} labels, "
        f"from {report['rows_read']:,} rows."
    )
    for reason, dropped in report["rows_dropped"].items():
        say(f"Dropped as {reason}: {dropped:,}")
    for label, spellings in report["labels_merged"].items():
        say(f"Merged into the label {label}: {', '.join(map(repr, spellings))}")
