"""Reads data.path, brings names and labels to their normal forms, and merges duplicates."""

from pathlib import Path

from _stage import reported

from onoma.errors import OnomaError, say
from onoma.files import replacing, write_json
from onoma.prepare.normalize import PERSON_COLUMNS, normalize_rows
from onoma.tables.labelled import read_labelled
from onoma.tables.table import ReadOptions
from onoma.workflow.params import read_params
from onoma.workflow.provenance import describe_data

with reported():
    params = read_params()
    data = params.data
    options = ReadOptions(
        data.encoding, data.delimiter, data.sheet, data.header, quoting=data.quoting
    )
    table = read_labelled(
        data.path, options, data.name_column, data.label_column, data.na_values, PERSON_COLUMNS
    )
    try:
        rows, report = normalize_rows(table, params.normalize.label_map)
    except OnomaError as error:
        raise OnomaError(f"{data.path}: {error}") from None
    with replacing(Path("data/normalized.parquet")) as draft:
        rows.to_parquet(draft, index=False)
    write_json(Path("metrics/normalize.json"), describe_data(params) | report)

    say(
        f"Kept {report['rows_kept']:,} spellings of {len(report['rows_by_label'])} labels, "
        f"from {report['rows_read']:,} rows."
    )
    for reason, dropped in report["rows_dropped"].items():
        say(f"Dropped as {reason}: {dropped:,}")
    for label, spellings in report["labels_merged"].items():
        say(f"Merged into the label {label}: {', '.join(map(repr, spellings))}")
