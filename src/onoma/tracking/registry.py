"""Promotes a run's model under an alias, and opens models by their MLflow address."""

import tempfile
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from mlflow.entities import Run

from onoma.classifier import Classifier
from onoma.errors import OnomaError
from onoma.tracking.store import open_store


def _find_run(client: MlflowClient, wanted: str) -> Run:
    """The newest run with this name or id. Matched here, so that no user's text enters a filter."""
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    runs = client.search_runs(experiments, "attributes.status = 'FINISHED'", max_results=50_000)
    for run in runs:
        if wanted in (run.info.run_id, run.info.run_name):
            return run
    newest = ", ".join(run.info.run_name for run in runs[:8]) or "none"
    raise OnomaError(f"MLflow has no run called {wanted!r}. The newest are: {newest}")


def register(run_name: str, name: str, alias: str) -> str:
    """Returns the new version's number."""
    with open_store() as client:
        run = _find_run(client, run_name)
        outputs = client.get_run(run.info.run_id).outputs
        if not (models := outputs.model_outputs if outputs else []):
            raise OnomaError(
                f"the run {run_name} has no model. A remote server gets one only with track.upload_names"
            )
        version = mlflow.register_model(f"models:/{models[0].model_id}", name).version
        client.set_registered_model_alias(name, alias, version)
    return str(version)


def load_logged(uri: str) -> Classifier:
    """Reads only the model folder, so none of the logged code runs."""
    with open_store(), tempfile.TemporaryDirectory() as scratch:
        downloaded = Path(mlflow.artifacts.download_artifacts(uri, dst_path=scratch))
        found = next(downloaded.rglob("model.json"), None)
        if found is None:
            raise OnomaError(f"{uri} holds no onoma model. A run's is at runs:/RUN_ID/model")
        return Classifier.load(found.parent)
