"""Reads data.path, brings names and labels to their normal forms, merges duplicates, and adds
the extra rows."""

from pathlib import Path

from _stage import reported

from onoma.errors import OnomaError, say
from onoma.files import write_json
from onoma.prepare.normalize import MIXED
from onoma.workflow import records, steps
from onoma.workflow.params import read_params
from onoma.workflow.provenance import describe_data

with reported():
    params = read_params()
    table = records.read_data(params)
    try:
        steps.guard_labels(table, params)
        rows, report = steps.normalize(table, params)
    except OnomaError as error:
        raise OnomaError(f"{params.data.path}: {error}") from None
    labels = len(report["rows_by_label"].keys() - {MIXED})
    if params.data.extra:
        extra = records.read_extra(params)
        try:
            rows, report = steps.with_extra(rows, report, extra, params)
        except OnomaError as error:
            raise OnomaError(f"{params.data.extra}: {error}") from None
    records.write_parquet("data/normalized.parquet", rows)
    write_json(Path("metrics/normalize.json"), describe_data(params) | report)

    say(f"Kept {report['rows_kept']:,} pairs of a spelling and a label, of {labels} labels.")
    for reason, dropped in report["rows_dropped"].items():
        say(f"Dropped as {reason}: {dropped:,}")
    for label, spellings in report["labels_merged"].items():
        say(f"Merged into the label {label}: {', '.join(map(repr, spellings))}")
    if own := report.get("extra"):
        say(f"Added {own['rows_kept']:,} spellings from {params.data.extra}.")
        for reason, dropped in own["rows_dropped"].items():
            say(f"Extra rows dropped as {reason}: {dropped:,}")
        for label in own["new_labels"]:
            say(f"New label: {label}, with {own['rows_by_label'][label]:,} spellings")
