"""The files that the stages hand to each other."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from onoma.answers.folder import read_folder, write_folder
from onoma.answers.given import GivenNames
from onoma.errors import OnomaError
from onoma.files import replacing, replacing_folder
from onoma.models import Model, family_class
from onoma.names.vectorizer import Vectorizer
from onoma.prepare.enrich import Enriched
from onoma.prepare.normalize import PERSON_COLUMNS
from onoma.prepare.split import Split
from onoma.tables.labelled import read_labelled
from onoma.tables.table import ReadOptions
from onoma.workflow.params import Params
from onoma.workflow.provenance import extra_path

_PERSONS = "train_persons.parquet"


def read_data(params: Params) -> pd.DataFrame:
    """The labelled rows at data.path."""
    data = params.data
    options = ReadOptions(
        data.encoding, data.delimiter, data.sheet, data.header, quoting=data.quoting
    )
    return read_labelled(
        data.path, options, data.name_column, data.label_column, data.na_values, PERSON_COLUMNS
    )


def read_extra(params: Params) -> pd.DataFrame:
    """The rows at data.extra, if any. The other keys of `data` describe data.path, not this file."""
    if not params.data.extra:
        return pd.DataFrame()
    keep = ("given", "country", "sex", "group")
    try:
        return read_labelled(
            str(extra_path(params)), ReadOptions(), "", "", params.data.na_values, keep
        )
    except OnomaError as error:
        raise OnomaError(
            f"data.extra: {error}\nNo option applies to data.extra. A UTF-8 file with the headers "
            "surname and label needs none"
        ) from None


def read_json(path: str) -> Any:
    return json.loads(Path(path).read_bytes())


def write_parquet(path: str, rows: pd.DataFrame) -> None:
    with replacing(Path(path)) as draft:
        rows.to_parquet(draft, index=False)


def read_rows(path: Path) -> pd.DataFrame:
    """One of the split's CSV files. Nan and Null are names here."""
    return pd.read_csv(path, dtype=str, na_filter=False).astype({"count": float})


def write_split(folder: str, split: Split) -> None:
    with replacing_folder(Path(folder)) as draft:
        for name, table in split.tables.items():
            table.to_csv(draft / f"{name}.csv", index=False, lineterminator="\r\n")
        split.persons.to_parquet(draft / _PERSONS, index=False)


def read_split(folder: str) -> Split:
    tables = {file.stem: read_rows(file) for file in Path(folder).glob("*.csv")}
    return Split(tables, pd.read_parquet(Path(folder) / _PERSONS), {})


def write_enriched(folder: str, enriched: Enriched) -> None:
    write_parquet(f"{folder}/enriched.parquet", enriched.surnames)
    write_parquet(f"{folder}/enriched_given.parquet", enriched.given)


def read_enriched(folder: str) -> Enriched:
    files = (f"{folder}/{name}.parquet" for name in ("enriched", "enriched_given"))
    return Enriched(*map(pd.read_parquet, files))


def write_given(folder: str, given: GivenNames | None) -> None:
    write_folder(
        Path(folder), {"given": given and given.settings()}, given.arrays() if given else {}
    )


def read_given(folder: str) -> GivenNames | None:
    settings, arrays = read_folder(Path(folder))
    return GivenNames.restore(settings["given"], arrays) if settings["given"] else None


def read_vectorizer(path: str) -> Vectorizer:
    return Vectorizer(**read_json(path))


def write_trained(folder: str, model: Model) -> None:
    write_folder(Path(folder), {"family": model.family, "config": model.config}, model.arrays())


def read_trained(folder: str, vectorizer: Vectorizer) -> Model:
    settings, arrays = read_folder(Path(folder))
    model: Model = family_class(settings["family"]).restore(settings["config"], arrays, vectorizer)
    return model
