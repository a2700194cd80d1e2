"""The project's own tables of model-labelled names."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from onoma.arrays import Array
from onoma.world.atlas import read_table
from onoma.world.sources.row import Row

# A row's origins are the only ones within their groups (a seed), or the only ones at all (reviewed).
SEED, REVIEWED = "model-labelled/seed", "model-labelled/reviewed"
_LEADING_BEARERS, _OTHER_BEARERS = 4, 2


def is_from_table(persons: pd.DataFrame) -> Array:
    """Which of the corpus's rows came from this table."""
    return persons["world_source"].isin([SEED, REVIEWED]).to_numpy()


def read(path: Path) -> Iterator[Row]:
    for row in read_table(path):
        source = {"seed": SEED, "reviewed": REVIEWED}[row["kind"]]
        for place, origin in enumerate(row["origins"].split("|")):
            bearers = _OTHER_BEARERS if place else _LEADING_BEARERS
            yield Row(row["surname"], origin, bearers, "", "", source)


def read_given(path: Path) -> Iterator[Row]:
    """data/given_names.csv, for the origins whose given names no source lists."""
    for row in read_table(path):
        yield Row("", row["origin"], _LEADING_BEARERS, row["given"], "", "model-labelled/given")
