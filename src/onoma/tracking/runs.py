"""Logs the pipeline's outputs as one MLflow run, once."""

import hashlib
import json
import os

import mlflow
from mlflow import MlflowClient

from onoma.tracking.packaging import log_model
from onoma.tracking.result import Result
from onoma.tracking.store import experiment_id, is_remote, open_store, store_lock
from onoma.tracking.view import add_view, next_colour

_WITHOUT_NAMES = (
    "confusion.png",
    "curves.png",
    "by_label.csv",
    "normalize.json",
    "split.json",
    "val.json",
    "test.json",
)


def _fingerprint(result: Result, with_names: bool) -> str:
    """The same for two results only if their runs would hold the same."""
    weights = json.loads((result.model_folder / "model.json").read_bytes())["checksum"]
    figures = [result.read("test.json"), result.read("val.json")]
    contents = [with_names, result.params(), result.dataset().dataset.digest, weights, figures]
    return hashlib.sha256(json.dumps(contents).encode()).hexdigest()


def _is_logged(client: MlflowClient, experiment: str, fingerprint: str, name: str | None) -> bool:
    """Also clears away any run of the same result that was cut off while it was being logged."""
    logged = False
    for run in client.search_runs([experiment], f"tags.`onoma.fingerprint` = '{fingerprint}'"):
        if run.info.status != "FINISHED":
            client.delete_run(run.info.run_id)
        elif name in (None, run.data.tags.get("dvc.experiment")):
            logged = True
    return logged


def log_run(result: Result, experiment_name: str, upload_names: bool) -> str:
    """Returns what it did, in words."""
    scorer = result.scorer
    with_names = upload_names or scorer.info["public_data"] or not is_remote()
    fingerprint = _fingerprint(result, with_names)
    dvc_name = os.environ.get("DVC_EXP_NAME")
    name = dvc_name or f"{scorer.model.family}-{fingerprint[:6]}"
    # A reload drops a view's columns, and of those left only the name has room for a score.
    star = "*" if scorer.model.builds_on_shipped else ""
    title = f"{result.read('val.json')['macro_f1']:.3f}{star} {name}"
    tags = {
        "onoma.fingerprint": fingerprint,
        "data.sha256": scorer.info["data_sha256"],
        "mlflow.source.git.commit": result.commit,
        "mlflow.source.name": "dvc.yaml",
        "dvc.experiment": dvc_name or "",
    }
    with store_lock(), open_store(create=True) as client:
        experiment = experiment_id(client, experiment_name)
        add_view(client, experiment)
        if _is_logged(client, experiment, fingerprint, dvc_name):
            return "This result is already in MLflow."
        tags["mlflow.runColor"] = next_colour(client, experiment, scorer.model.family)
        with mlflow.start_run(experiment_id=experiment, run_name=title, tags=tags) as run:
            run_id = run.info.run_id
            mlflow.log_params(result.params())
            client.log_batch(run_id, result.metrics())
            client.log_inputs(run_id, [result.dataset()])
            for file in _WITHOUT_NAMES + (("report.html",) if with_names else ()):
                mlflow.log_artifact(str(result.metrics_folder / file))
            if with_names or not scorer.holds_names:
                log_model(scorer, result.model_folder, result.family_file)
        # Duration is the end less the start. The start stays, since it tells which run is newest.
        training_ms = round(1000 * (result.training_seconds or 0))
        client.set_terminated(run_id, end_time=run.info.start_time + training_ms)
    withheld = (
        "" if with_names else " Files that hold your names stayed here: see track.upload_names."
    )
    return f"Logged the MLflow run {name} ({run_id}).{withheld}"
