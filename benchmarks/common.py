"""The benchmarks' data, and their few shared tools."""

import functools
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from onoma.workflow import records, steps
from onoma.workflow.params import read_params

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("ONOMA_BENCH_DATA", ROOT.parent / "shared/data"))


def read(name):
    if not (DATA / name).exists():
        sys.exit(f"There is no {DATA / name}. Set ONOMA_BENCH_DATA: docs/data.md lists the files.")
    return pd.read_csv(DATA / name, keep_default_na=False)


def params(**overrides):
    return read_params(ROOT / "params.yaml", overrides)


@functools.cache
def world_rows():
    """The world corpus as the `normalize` stage leaves it. Some rows hold only a given name."""
    settings = params(**{"data.path": str(ROOT / "data/raw/world.csv")})
    return steps.normalize(records.read_data(settings), settings)[0]


def world_surnames():
    return world_rows()[world_rows()["form"] != ""]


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
