"""The benchmarks' data, and their few shared tools."""

import functools
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from onoma.corpora.origins import read_origins
from onoma.prepare.normalize import PERSON_COLUMNS, normalize_rows
from onoma.tables.labelled import read_labelled
from onoma.tables.table import NA_VALUES, ReadOptions
from onoma.workflow.params import read_params

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("ONOMA_BENCH_DATA", ROOT.parent / "shared/data"))
OUTSIDE = ("common", "wiktionary", "native-scripts")
ORIGINS = read_origins(ROOT / "data/origins.csv")


def read(name):
    if not (DATA / name).exists():
        sys.exit(f"There is no {DATA / name}. Set ONOMA_BENCH_DATA: docs/data.md lists the files.")
    return pd.read_csv(DATA / name, keep_default_na=False)


@functools.cache
def world_rows():
    path = str(ROOT / "data/raw/world.csv")
    return normalize_rows(
        read_labelled(path, ReadOptions(), "", "", NA_VALUES, PERSON_COLUMNS), {}
    )[0]


def params(**overrides):
    return read_params(ROOT / "params.yaml", overrides)


def timed(action):
    started = time.perf_counter()
    result = action()
    return result, time.perf_counter() - started


def side_by_side(*actions, rounds=3):
    """The median seconds of each action, taking turns."""
    return np.median([[timed(action)[1] for action in actions] for _ in range(rounds)], axis=0)


def table(header, rows):
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)
    )
