"""Builds the world corpus from its sources. A new source is one reader and one row of sources.csv."""

import importlib
from pathlib import Path

import numpy as np
import pandas as pd

from onoma.names import text
from onoma.shipped import TABLES
from onoma.world.atlas import Atlas, read_table
from onoma.world.sources import surname_table
from onoma.world.sources.downloads import fetch
from onoma.world.sources.row import Row


def without_twins(rows: pd.DataFrame) -> pd.DataFrame:
    """Wikidata holds Wikipedia's people too, so it counts only for the bearers that it adds."""
    folds = text.fold_all(text.normalize_all(rows["surname"].tolist()))
    nation = rows["country"].str[:2]
    by_name = [nation, pd.Series(folds, rows.index)]
    wikidata = (rows["world_source"] == "wikidata") & (rows["surname"] != "")
    theirs = rows["count"].where(wikidata, 0).groupby(by_name).transform("sum")
    known = (
        rows["count"].where(rows["world_source"] == "name2nat", 0).groupby(by_name).transform("sum")
    )
    counts = rows["count"].mask(wikidata, (rows["count"] * (1 - known / theirs)).round(2))
    return rows.assign(count=counts)[counts > 0]


def with_sexes(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each person the sex of their first name, where the lists of men and women agree on one."""
    firsts = rows["given"].str.lower().str.partition(" ")[0]
    listed = rows["count"].where(rows["sex"] != "", 0).groupby(firsts).transform("sum")
    women = rows["count"].where(rows["sex"] == "f", 0).groupby(firsts).transform("sum") / listed
    sexes = np.select([rows["surname"] == "", women > 0.9, women < 0.1], ["", "f", "m"], "")
    return rows.assign(sex=sexes)


def build_world(downloads: Path) -> pd.DataFrame:
    atlas = Atlas.read(TABLES)
    rows = [
        *surname_table.read(TABLES / "surnames.csv"),
        *surname_table.read_given(TABLES / "given_names.csv"),
    ]
    for source in read_table(TABLES / "sources.csv"):
        reader = importlib.import_module(f"{__package__}.sources.{source['reader']}")
        rows += reader.read(fetch(source, downloads), atlas)
    return with_sexes(without_twins(pd.DataFrame(rows, columns=Row._fields)))
