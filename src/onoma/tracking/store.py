"""Opens the MLflow store: mlflow.db at the project's root, unless MLFLOW_TRACKING_URI names another."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from onoma.errors import OnomaError
from onoma.tracking.artifacts import artifact_folder, follow_move
from onoma.tracking.database import (
    create_database,
    database_path,
    database_uri,
    holds_nothing,
    is_made,
)
from onoma.tracking.places import project_root, scratch_folder


def _chosen_uri() -> str | None:
    """The user's choice, through the environment or `mlflow.set_tracking_uri`."""
    return mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None


def _database() -> Path | None:
    chosen = _chosen_uri()
    return database_path(chosen) if chosen else project_root() / "mlflow.db"


def tracking_uri() -> str:
    """The store's address, which means the same in any folder."""
    uri, database = _chosen_uri() or "sqlite://", _database()
    return database_uri(database, like=uri) if database else uri


def without_password(uri: str) -> str:
    return re.sub(r"//[^/]*@", "//", uri)


def is_remote() -> bool:
    return _database() is None


def _open_database(database: Path, uri: str, create: bool) -> MlflowClient:
    if is_made(database):
        try:
            return MlflowClient(uri)
        except Exception:  # a half-made database fails in as many ways as it has steps
            if not holds_nothing(database):
                raise
    if not create:
        raise OnomaError(
            f"there are no runs in {database}. Run this in a project after `dvc repro`, or set MLFLOW_TRACKING_URI"
        )
    create_database(database, artifact_folder(database))
    return MlflowClient(uri)


@contextmanager
def open_store(*, create: bool = False, read_only: bool = False) -> Iterator[MlflowClient]:
    """A client, with MLflow's own functions pointed at the same store while it is open."""
    chosen = _chosen_uri()
    database = _database()
    uri = tracking_uri()
    try:
        mlflow.set_tracking_uri(uri)
        if database:
            client = _open_database(database, uri, create)
            follow_move(client, database, read_only=read_only)
        else:
            client = MlflowClient(uri)
        yield client
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        shown = database or without_password(uri)
        cause = (
            "it cannot be reached"
            if "Max retries exceeded" in str(error)
            else str(error).partition("\n")[0]
        )
        raise OnomaError(f"MLflow at {shown}: {cause}") from None
    finally:
        mlflow.set_tracking_uri(None)  # type: ignore[arg-type]
        if chosen:  # MLflow keeps either kind of choice in this variable
            os.environ["MLFLOW_TRACKING_URI"] = chosen


def store_lock() -> AbstractContextManager[object]:
    """Two first runs at once would each make a database, and two at any time could log one run twice."""
    from filelock import FileLock  # only now: loading a model needs MLflow alone

    if database := _database():  # beside it, as projects may share one
        database.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(database.with_name(f".{database.name}.lock"))
    return FileLock(scratch_folder("locks") / "mlflow")


def experiment_id(client: MlflowClient, name: str) -> str:
    experiment = client.get_experiment_by_name(name)
    if experiment is None:
        database = _database()
        place = artifact_folder(database).as_uri() if database else None
        return client.create_experiment(
            name, place, {"mlflow.experimentKind": "custom_model_development"}
        )
    if experiment.lifecycle_stage == "deleted":
        # Restoring an experiment restores its runs too, and the user threw those away.
        client.restore_experiment(experiment.experiment_id)
        for run in client.search_runs([experiment.experiment_id]):
            client.delete_run(run.info.run_id)
    return str(experiment.experiment_id)
