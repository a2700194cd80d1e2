"""Where a SQLite store keeps its files, also after a move: MLflow records absolute paths."""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from mlflow import MlflowClient
from mlflow.entities import ViewType

_FOLDER = "mlartifacts"
_OUR_LOCATION = re.compile(rf"(file:.*/{_FOLDER})(/0)?")  # 0 is MLflow's Default experiment
_PATH_COLUMNS = (
    ("experiments", "artifact_location"), ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"), ("model_versions", "storage_location"),
)  # fmt: skip


def artifact_folder(database: Path) -> Path:
    """In the project that holds the database, or else beside it, so that the two move together."""
    projects = (folder for folder in database.parents if (folder / ".dvc").is_dir())
    return next(projects, database.parent) / _FOLDER


def local_path(uri: str) -> Path:
    return Path(url2pathname(urlparse(uri).path))


def _any_exists(uris: list[str]) -> bool:
    return any(local_path(uri).exists() for uri in uris)


def _rewrite_paths(database: Path, old: str, new: str) -> None:
    """MLflow has no call for this, so it is done in its private tables."""
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, column in _PATH_COLUMNS:
            connection.execute(
                f"UPDATE {table} SET {column} = replace({column}, :old, :new)"
                f" WHERE instr({column} || '/', :old || '/') = 1",
                {"old": old, "new": new},
            )


def follow_move(client: MlflowClient, database: Path, *, read_only: bool) -> None:
    """Point a moved or copied store at the files that came with it."""
    home = artifact_folder(database).as_uri()
    elsewhere = defaultdict(list)
    for experiment in client.search_experiments(ViewType.ALL):
        ours = _OUR_LOCATION.fullmatch(experiment.artifact_location)
        if ours and ours[1] != home:
            elsewhere[ours[1]].append(experiment.experiment_id)
    for old, experiments in elsewhere.items():
        runs = client.search_runs(experiments, "attributes.status = 'FINISHED'", ViewType.ALL, 20)
        recorded = [run.info.artifact_uri for run in runs]
        if read_only and (not runs or _any_exists(recorded)):
            continue  # whatever is to be read is in place
        if not runs or _any_exists([home + uri.removeprefix(old) for uri in recorded]):
            _rewrite_paths(database, old, home)
