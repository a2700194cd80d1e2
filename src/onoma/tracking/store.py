"""Opens the MLflow store: mlflow.db at the project's root, unless MLFLOW_TRACKING_URI names another."""

import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

import mlflow
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from onoma.errors import OnomaError, say
from onoma.project import project_root, scratch_folder

_ARTIFACTS = "mlartifacts"
_ARTIFACT_COLUMNS = (
    ("experiments", "artifact_location"), ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"), ("model_versions", "storage_location"),
)  # fmt: skip


def _own_database() -> Path:
    return project_root() / "mlflow.db"


def _own_uri() -> str:
    return f"sqlite:///{quote(_own_database().as_posix(), safe='/: ')}"


def tracking_uri() -> str:
    """The user's choice, through the environment or `mlflow.set_tracking_uri`, or else the project's."""
    return mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else _own_uri()


def is_remote() -> bool:
    return not tracking_uri().startswith("sqlite:")


def _follow_move() -> None:
    """MLflow stores absolute paths, so a moved or copied project would still use its old place."""
    home = (project_root() / _ARTIFACTS).as_uri()
    with closing(sqlite3.connect(_own_database())) as database, database:
        for (old,) in database.execute("SELECT artifact_location FROM experiments").fetchall():
            if old.startswith("file:") and old.endswith(f"/{_ARTIFACTS}") and old != home:
                for table, column in _ARTIFACT_COLUMNS:
                    database.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, home)
                    )


@contextmanager
def open_store(*, create: bool = False) -> Iterator[MlflowClient]:
    """A client, with MLflow's own functions pointed at the same store while it is open."""
    uri, chosen = tracking_uri(), mlflow.is_tracking_uri_set()
    if not chosen and not create and not _own_database().exists():
        raise OnomaError(
            f"there is no {_own_database()}. Run this in a project after `dvc repro`, or set MLFLOW_TRACKING_URI"
        )
    try:
        mlflow.set_tracking_uri(uri)
        client = MlflowClient(uri)
        if uri == _own_uri():
            client.search_experiments(max_results=1)  # creates the tables
            _follow_move()
        yield client
    except (MlflowException, SQLAlchemyError) as error:
        shown = re.sub(r"//[^/@]*@", "//", uri)  # without any password
        cause = (
            "it cannot be reached"
            if "Max retries exceeded" in str(error)
            else str(error).partition("\n")[0]
        )
        raise OnomaError(f"MLflow at {shown}: {cause}") from None
    finally:
        if not chosen:
            mlflow.set_tracking_uri(None)  # type: ignore[arg-type]


def store_lock() -> AbstractContextManager[object]:
    """Two first runs at once would corrupt a new database, and two at any time could log one run twice."""
    from filelock import FileLock  # only now: loading a model needs MLflow alone

    return FileLock(scratch_folder("locks") / "mlflow")


def experiment_id(client: MlflowClient, name: str) -> str:
    experiment = client.get_experiment_by_name(name)
    if experiment is None:
        place = None if is_remote() else (project_root() / _ARTIFACTS).as_uri()
        return client.create_experiment(
            name, place, {"mlflow.experimentKind": "custom_model_development"}
        )
    if experiment.lifecycle_stage == "deleted":
        # Restoring an experiment restores its runs too, and the user threw those away.
        client.restore_experiment(experiment.experiment_id)
        for run in client.search_runs([experiment.experiment_id]):
            client.delete_run(run.info.run_id)
    return str(experiment.experiment_id)


def serve_ui(experiment: str, port: int) -> NoReturn:
    with store_lock(), open_store(create=True) as client:
        page = (
            f"#/experiments/{experiment_id(client, experiment)}/runs?workflowType=machine_learning"
        )
    if tracking_uri().startswith("http"):
        say(f"The runs are at {tracking_uri().rstrip('/')}/{page}")
        sys.exit(0)
    say(f"The runs will be at http://127.0.0.1:{port}/{page}")
    options = [
        "--backend-store-uri",
        tracking_uri(),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--workers",
        "1",
    ]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    os.execve(sys.executable, [sys.executable, "-m", "mlflow", "ui", *options], environment)
