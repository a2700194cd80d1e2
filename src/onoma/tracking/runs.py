"""Logs the pipeline's outputs as one MLflow run, once."""

import csv
import hashlib
import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mlflow
from mlflow import MlflowClient
from mlflow.entities import Metric

from onoma.tracking.packaging import log_model
from onoma.tracking.store import experiment_id, is_remote, open_store, store_lock
from onoma.workflow.params import Params
from onoma.workflow.provenance import git_commit

_WITHOUT_NAMES = (
    "confusion.png",
    "curves.png",
    "by_label.csv",
    "normalize.json",
    "split.json",
    "val.json",
    "test.json",
)
_MAX_VALUE = 6000  # characters, MLflow's limit on a param


def _flat(values: Mapping[str, Any], separator: str, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        # A label map's keys are the user's text, which is no valid MLflow key.
        nested = isinstance(value, dict) and key != "label_map"
        flat |= (
            _flat(value, separator, prefix + key + separator) if nested else {prefix + key: value}
        )
    return flat


def effective_params(params: Params) -> dict[str, str]:
    """What shaped this run: neither other families' blocks nor the settings of tracking."""
    values = params.model_dump(exclude={"track": True, "train": True}) | {
        "models": params.effective_settings()
    }
    if params.model != "ngram":
        values["train"] = params.train.model_dump(
            include={"device", "recipe", "max_rows_per_epoch"}
        )
    return {key: str(value)[:_MAX_VALUE] for key, value in _flat(values, ".").items()}


def _metrics(folder: Path, seconds: float | None) -> list[Metric]:
    now = int(time.time() * 1000)
    final = _flat(json.loads((folder / "test.json").read_bytes()), "_")
    final |= _flat(json.loads((folder / "val.json").read_bytes()), "_", "val_")
    if seconds is not None:
        final["training_seconds"] = seconds
    metrics = [Metric(key, value, now, 0) for key, value in final.items()]
    with (folder / "history.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            epoch = int(row.pop("epoch"))
            metrics += [
                Metric(f"epoch/{key}", float(value), now, epoch) for key, value in row.items()
            ]
    return metrics


def _is_logged(client: MlflowClient, experiment: str, fingerprint: str, name: str | None) -> bool:
    """Also clears away any run of the same result that was cut off while it was being logged."""
    logged = False
    for run in client.search_runs([experiment], f"tags.`onoma.fingerprint` = '{fingerprint}'"):
        if run.info.status != "FINISHED":
            client.delete_run(run.info.run_id)
        elif name in (None, run.data.tags.get("dvc.experiment")):
            logged = True
    return logged


def log_run(params: Params, model: Path, metrics: Path, seconds: float | None) -> str:
    """Returns what it did, in words."""
    values, description = effective_params(params), json.loads((model / "model.json").read_bytes())
    with_names = params.track.upload_names or description["info"]["public_data"] or not is_remote()
    outputs = [
        with_names,
        values,
        description["checksum"],
        (metrics / "test.json").read_text(),
        (metrics / "val.json").read_text(),
    ]
    fingerprint = hashlib.sha256(json.dumps(outputs).encode()).hexdigest()
    dvc_name = os.environ.get("DVC_EXP_NAME")
    name = dvc_name or f"{params.model}-{fingerprint[:6]}"
    tags = {
        "onoma.fingerprint": fingerprint,
        "data.sha256": description["info"]["data_sha256"],
        "mlflow.source.git.commit": git_commit(),
        "mlflow.source.name": "dvc.yaml",
        "dvc.experiment": dvc_name or "",
    }
    with store_lock(), open_store(create=True) as client:
        experiment = experiment_id(client, params.track.experiment)
        if _is_logged(client, experiment, fingerprint, dvc_name):
            return "This result is already in MLflow."
        with mlflow.start_run(experiment_id=experiment, run_name=name, tags=tags) as run:
            mlflow.log_params(values)
            client.log_batch(run.info.run_id, _metrics(metrics, seconds))
            for file in _WITHOUT_NAMES + (("report.html",) if with_names else ()):
                mlflow.log_artifact(str(metrics / file))
            # A network holds single characters at most; an n-gram table and its lexicon hold names.
            if with_names or "ngram" not in params.effective_settings():
                log_model(model)
    withheld = (
        "" if with_names else " Files that hold your names stayed here: see track.upload_names."
    )
    return f"Logged the MLflow run {name} ({run.info.run_id}).{withheld}"
