"""Trains several families as DVC experiments, and ranks them on the same validation rows."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from dvc.api import DVCFileSystem

from onoma.answers.classifier import Classifier
from onoma.answers.folder import SETTINGS, WEIGHTS, read_scorer
from onoma.errors import OnomaError, say
from onoma.evaluation.metrics import Outcomes, bootstrap
from onoma.models import family_names
from onoma.tracking.places import project_root
from onoma.workflow.params import (
    OWN_FAMILIES,
    RETIRED,
    builds_on_shipped,
    check_suits_world,
    read_values,
)
from onoma.workflow.provenance import PUBLIC_CORPORA, recorded_seconds
from onoma.workflow.records import read_rows
from onoma.world import is_world

COLUMNS = (
    "model", "starts_from", "accuracy", "macro_f1", "top3", "low", "high", "train_s", "names_per_s",
    "size_kb", "experiment",
)  # fmt: skip
_OLD_FAMILIES = "src/onoma/models"


class _Result(NamedTuple):
    family: str
    experiment: str
    outcomes: Outcomes
    folds: pd.Series
    costs: tuple[int | None, int, int]


def _placed(path: str) -> str:
    """An experiment runs in a copy that lacks ignored files, so a user's own file goes by its absolute path."""
    if path in PUBLIC_CORPORA:
        return path
    if not Path(path).exists():
        raise OnomaError(f"there is no {path}")
    return str(Path(path).resolve())


def _data_override(path: str) -> str:
    return (
        "data.path='"
        + re.sub(r"(\\*)('|$)", lambda m: 2 * m[1] + ("\\'" if m[2] else ""), path)
        + "'"
    )


def _run(family: str, name: str, overrides: Sequence[str]) -> None:
    say(f"Training {family} as the experiment {name}")
    settings = [part for override in (*overrides, f"++model={family}") for part in ("-S", override)]
    if (project_root() / "data/raw").is_dir():  # saves building a corpus again
        settings += ["--copy-paths", "data/raw"]
    if (project_root() / OWN_FAMILIES).is_dir():  # the experiment's copy has only what git knows of
        subprocess.run(["git", "add", OWN_FAMILIES], cwd=project_root(), check=False)
    command = [sys.executable, "-m", "dvc", "exp", "run", "--temp", "--name", name, *settings]
    if subprocess.run(command, cwd=project_root(), stdout=sys.stderr, check=False).returncode:
        raise OnomaError(f"the experiment {name} failed, for the reason above")


def _family_file(family: str) -> Path | None:
    """Projects from before 0.3.0 have their own families in their copy of onoma."""
    files = (project_root() / place / f"{family}.py" for place in (OWN_FAMILIES, _OLD_FAMILIES))
    return None if family in family_names() else next(filter(Path.is_file, files), None)


def _measure(family: str, name: str) -> _Result:
    files = DVCFileSystem(str(project_root()), rev=name)
    measured = "data/calibrated" if files.exists("data/calibrated") else "data/model"  # in 0.1.0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for output in (
            f"{measured}/{SETTINGS}",
            f"{measured}/{WEIGHTS}",
            f"data/trained/{SETTINGS}",
            "data/split/val.csv",
        ):
            files.get_file(output, str(folder / output))
        scorer = read_scorer(folder / measured, _family_file(family))
        rows = read_rows(folder / "data/split/val.csv")
        size = sum(file.stat().st_size for file in (folder / measured).iterdir())
        seconds = recorded_seconds(folder / "data/trained")
    outcomes, names = Outcomes.of(scorer, rows), rows["surname"].tolist()
    started = time.perf_counter()
    Classifier(scorer).predict(names, full_name=False)
    speed = int(float(f"{len(names) / (time.perf_counter() - started):.2g}"))
    costs = (None if seconds is None else round(seconds), speed, round(size / 1000))
    return _Result(family, name, outcomes, rows["fold"], costs)


def _ranked(results: Sequence[_Result], start: str) -> list[list[Any]]:
    results = sorted(results, key=lambda result: -result.outcomes.headline()["macro_f1"])
    draws = [bootstrap(result.outcomes, result.folds)["macro_f1"] for result in results]
    rows = []
    for result, own_draws in zip(results, draws, strict=True):
        figures = result.outcomes.headline()
        scores = [figures[key] for key in ("accuracy", "macro_f1", "top3_accuracy")]
        behind = (own_draws - draws[0]).quantile([0.025, 0.975]).tolist()
        rows.append([result.family, start, *scores, *behind, *result.costs, result.experiment])
    return rows


def compare_families(
    families: Sequence[str], data: str | None, overrides: Sequence[str]
) -> list[list[Any]]:
    """One row of COLUMNS for each family, the best macro-F1 first. Those that start from the
    shipped model follow the others, in a ranking of their own."""
    project = project_root()
    values = read_values(project / "params.yaml")  # unchecked, since the experiments check them
    own = values["data"]["path"]
    path = _placed(data or (own if own in PUBLIC_CORPORA else str(project / own)))
    set_paths = [
        each.partition("=")[2].strip("'\"") for each in overrides if each.startswith("data.path=")
    ]
    world = is_world(project, [path, *set_paths][-1])
    older = [file.stem for file in (project / _OLD_FAMILIES).glob("*.py")]
    known = [
        name
        for name in values["models"]
        if name != RETIRED and (name in (older or family_names()) or _family_file(name))
    ]
    for family in families:
        if family not in (*known, *older):
            raise OnomaError(f"no family is called {family!r}. Allowed: {', '.join(known)}")
        if world:
            check_suits_world(family)

    stamp = time.strftime("%m%d-%H%M%S")
    results: dict[str, list[_Result]] = {"nothing": [], "shipped": []}
    for family in families or known:
        if world and builds_on_shipped(family):
            say(f"Skipping {family}: the shipped model has seen the world corpus's held-out rows")
            continue
        _run(family, f"{family}-{stamp}", [_data_override(path), *overrides])
        start = "shipped" if builds_on_shipped(family) else "nothing"
        results[start].append(_measure(family, f"{family}-{stamp}"))
    return [row for start, own in results.items() for row in _ranked(own, start)]
