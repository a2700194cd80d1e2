"""Trains several families as DVC experiments, and ranks them on the same validation rows."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dvc.api import DVCFileSystem

from onoma.answers.classifier import Classifier
from onoma.errors import OnomaError, say
from onoma.evaluation.metrics import Outcomes, bootstrap
from onoma.tracking.places import project_root
from onoma.training.job import check_suits_world, starts_from
from onoma.workflow.params import read_params
from onoma.workflow.provenance import recorded_seconds
from onoma.workflow.records import read_rows

COLUMNS = (
    "model",
    "starts_from",
    "accuracy",
    "macro_f1",
    "top3",
    "low",
    "high",
    "train_s",
    "names_per_s",
    "size_kb",
    "experiment",
)


class _Result(NamedTuple):
    family: str
    experiment: str
    outcomes: Outcomes
    costs: tuple[int | None, int, int]


def _data_override(path: str) -> str:
    """An experiment runs in a copy that lacks ignored files, so a user's own file goes by its absolute path."""
    if path not in ("data/raw/world.csv", "data/raw/tutorial.csv"):
        path = str(Path(path).resolve())
        if not Path(path).exists():
            raise OnomaError(f"there is no {path}")
    return (
        "data.path='"
        + re.sub(r"(\\*)('|$)", lambda m: 2 * m[1] + ("\\'" if m[2] else ""), path)
        + "'"
    )


def _run(family: str, name: str, overrides: Sequence[str]) -> None:
    say(f"Training {family} as the experiment {name}")
    settings = [part for override in (*overrides, f"model={family}") for part in ("-S", override)]
    if (project_root() / "data/raw").is_dir():  # saves building a corpus again
        settings += ["--copy-paths", "data/raw"]
    command = [sys.executable, "-m", "dvc", "exp", "run", "--temp", "--name", name, *settings]
    if subprocess.run(command, cwd=project_root(), stdout=sys.stderr, check=False).returncode:
        raise OnomaError(f"the experiment {name} failed, for the reason above")


def _measure(family: str, name: str) -> _Result:
    files = DVCFileSystem(str(project_root()), rev=name)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for output in (
            "data/calibrated/model.json",
            "data/calibrated/weights.safetensors",
            "data/trained/model.json",
            "data/split/val.csv",
        ):
            files.get_file(output, str(folder / output))
        classifier, rows = (
            Classifier.load(folder / "data/calibrated"),
            read_rows(folder / "data/split/val.csv"),
        )
        size = sum(file.stat().st_size for file in (folder / "data/calibrated").iterdir())
        seconds = recorded_seconds(folder / "data/trained")
    outcomes, names = Outcomes.of(classifier, rows), rows["surname"].tolist()
    started = time.perf_counter()
    classifier.predict(names, full_name=False)
    speed = len(names) / (time.perf_counter() - started)
    return _Result(
        family,
        name,
        outcomes,
        (
            None if seconds is None else round(seconds),
            int(float(f"{speed:.2g}")),
            round(size / 1000),
        ),
    )


def _is_world(path: str, overrides: Sequence[str]) -> bool:
    for override in overrides:
        key, _, value = override.partition("=")
        if key == "data.path":
            path = value.strip("'\"")
    return Path(path).parts[-3:] == ("data", "raw", "world.csv")


def _ranked(results: Sequence[_Result], start: str) -> list[list[Any]]:
    results = sorted(results, key=lambda result: -result.outcomes.headline()["macro_f1"])
    draws = [bootstrap(result.outcomes)["macro_f1"] for result in results]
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
    file = project_root() / "params.yaml"
    params = read_params(file)
    path = data or (
        params.data.path
        if params.data.path.startswith("data/raw/")
        else str(project_root() / params.data.path)
    )
    starts = {}
    for family in families or params.models:
        with_members = read_params(file, {"model": family}).chosen_settings()
        starts[family] = starts_from(with_members)
        if families and _is_world(path, overrides):
            check_suits_world(with_members)

    stamp = time.strftime("%m%d-%H%M%S")
    results: dict[str, list[_Result]] = {"nothing": [], "shipped": []}
    for family, start in starts.items():
        if start == "shipped" and _is_world(path, overrides):
            say(f"Skipping {family}: the shipped model has seen the world corpus's held-out rows")
            continue
        _run(family, f"{family}-{stamp}", [_data_override(path), *overrides])
        results[start].append(_measure(family, f"{family}-{stamp}"))
    return [row for start, own in results.items() for row in _ranked(own, start)]
