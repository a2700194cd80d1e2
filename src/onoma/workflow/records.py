"""The files that the stages hand to each other."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from onoma.answers.folder import read_folder, read_scorer, restored, write_folder, write_scorer
from onoma.answers.given import GivenNames
from onoma.answers.plausibility import Plausibility
from onoma.answers.scorer import Scorer
from onoma.errors import OnomaError
from onoma.files import replacing, replacing_folder, write_json
from onoma.models import Model, under, within
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer
from onoma.prepare.enrich import Enriched
from onoma.prepare.normalize import PERSON_COLUMNS
from onoma.prepare.split import Split
from onoma.tables.labelled import read_labelled
from onoma.tables.table import ReadOptions
from onoma.training.counts import AllRows, Counts
from onoma.workflow.params import Params
from onoma.workflow.provenance import extra_path
from onoma.workflow.recorded import TRAITS, Recorded, record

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
    """The rows at data.extra. The reading options of `data` describe data.path, not this file."""
    keep = ("given", "country", "sex", "group")
    try:
        return read_labelled(
            str(extra_path(params)), ReadOptions(), "", "", params.data.na_values, keep
        )
    except OnomaError as error:
        raise OnomaError(
            f"data.extra: {error}\nNo reading option applies to data.extra. A UTF-8 file with the headers "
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


def write_counts(folder: str, counts: Counts) -> None:
    lexicon = counts.lexicon
    settings = {
        "sizes": counts.sizes,
        "lexicon": lexicon and lexicon.settings(),
        "limits": counts.plausibility.limits,
        "scripts": counts.scripts,
    }
    arrays = under("lexicon", lexicon.arrays() if lexicon else {})
    write_folder(Path(folder), settings, arrays | {"odds": counts.plausibility.odds})


def read_counts(folder: str) -> Counts:
    settings, arrays = read_folder(Path(folder))
    lexicon = settings["lexicon"] and Lexicon.restore(
        settings["lexicon"], within("lexicon", arrays)
    )
    return Counts(
        settings["sizes"],
        lexicon,
        Plausibility(arrays["odds"], settings["limits"]),
        settings["scripts"],
    )


def write_all_rows(folder: str, learnt: AllRows | None) -> None:
    with replacing_folder(Path(folder)) as draft:
        write_json(draft / "written.json", bool(learnt))  # DVC takes no empty folder
        if learnt:
            write_parquet(f"{draft}/enriched.parquet", learnt.surnames)
            write_given(f"{draft}/given", learnt.given)
            write_counts(f"{draft}/counts", learnt.counts)


def read_all_rows(folder: str) -> AllRows:
    surnames = pd.read_parquet(f"{folder}/enriched.parquet")
    return AllRows(surnames, read_given(f"{folder}/given"), read_counts(f"{folder}/counts"))


def write_trained(folder: str, model: Model, params: Params, sides: Split) -> None:
    settings = {name: getattr(model, name) for name in TRAITS}
    arrays = under("model", model.arrays())
    if model.libraries and not model.can_refit:
        held_out = [rows["form"] for side, rows in sides.tables.items() if side != "train"]
        arrays |= under("recorded", record(model, pd.concat(held_out).unique()))
    write_folder(
        Path(folder), settings | {"settings": params.settings(params.model).model_dump()}, arrays
    )


def read_trained(folder: str, vectorizer: Vectorizer, params: Params) -> Model:
    settings, arrays = read_folder(Path(folder))
    weights, scores = within("model", arrays), within("recorded", arrays)
    restore = partial(
        restored, settings, weights, vectorizer, params.family_file(settings["family"])
    )
    return Recorded(settings, weights, scores, restore) if scores else restore()


def read_model(folder: str, params: Params) -> Scorer:
    """data/calibrated or data/model. A network in them is the one in data/trained."""
    own, trained = (read_json(f"{each}/model.json") for each in (folder, "data/trained"))
    model = None
    if trained["libraries"] and own["config"] == trained["config"]:
        model = read_trained("data/trained", Vectorizer(**own["vectorizer"]), params)
    return read_scorer(Path(folder), params.family_file(own["family"]), model)


def write_model(folder: str, scorer: Scorer, **info: Any) -> None:
    write_scorer(Path(folder), replace(scorer, info=scorer.info | info))
