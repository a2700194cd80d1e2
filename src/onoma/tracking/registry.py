"""Promotes a run's model under an alias, and opens models by their MLflow address."""

import re
import tempfile
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from mlflow.entities import Run

from onoma.answers.folder import read_scorer
from onoma.answers.scorer import Scorer
from onoma.errors import OnomaError
from onoma.tracking.store import open_store


def _find_run(client: MlflowClient, wanted: str, experiment: str | None) -> Run:
    """onoma's run with this id, or its newest with this name in the experiment.

    Matched here, so that no user's text enters a filter.
    """
    experiments = {each.experiment_id: each.name for each in client.search_experiments()}
    ours = "attributes.status = 'FINISHED' AND tags.`onoma.fingerprint` != ''"
    runs = client.search_runs(list(experiments), ours, max_results=50_000)
    namesakes: dict[str, Run] = {}  # the newest in each experiment
    names = [re.sub(r"^\d\.\d{3}\*? ", "", run.info.run_name) for run in runs]  # less the score
    for run, name in zip(runs, names, strict=True):
        if run.info.run_id == wanted:
            return run
        if wanted in (name, run.info.run_name):
            namesakes.setdefault(experiments[run.info.experiment_id], run)
    if experiment in namesakes:
        return namesakes[experiment]
    if experiment is None and len(namesakes) == 1:
        return next(iter(namesakes.values()))
    if namesakes:
        choices = ", ".join(f"{run.info.run_id} in {name!r}" for name, run in namesakes.items())
        where = f"not in this project's experiment, {experiment!r}" if experiment else "ambiguous"
        raise OnomaError(f"the run {wanted!r} is {where}. Give an id: {choices}")
    newest = ", ".join(names[:8]) or "none"
    raise OnomaError(f"onoma has logged no run called {wanted!r}. The newest are: {newest}")


def register(run_name: str, name: str, alias: str, experiment: str | None) -> str:
    """Returns the new version's number. `experiment` is the project's, or None outside one."""
    with open_store() as client:
        run = _find_run(client, run_name, experiment)
        outputs = client.get_run(run.info.run_id).outputs
        if not (models := outputs.model_outputs if outputs else []):
            raise OnomaError(
                f"the run {run_name} has no model. A remote server gets one only with track.upload_names"
            )
        version = mlflow.register_model(f"models:/{models[0].model_id}", name).version
        client.set_registered_model_alias(name, alias, version)
    return str(version)


def load_logged(uri: str, family_file: Path | None) -> Scorer:
    """None of the logged code runs, but for the file of a user's own family, beside the folder."""
    with open_store(read_only=True), tempfile.TemporaryDirectory() as scratch:
        downloaded = Path(mlflow.artifacts.download_artifacts(uri, dst_path=scratch))
        # The one nearest the top, since the logged code may hold the shipped model.
        found = min(downloaded.rglob("model.json"), key=lambda f: len(f.parts), default=None)
        if found is None:
            raise OnomaError(f"{uri} holds no onoma model. A run's is at runs:/RUN_ID/model")
        return read_scorer(found.parent, family_file or next(found.parents[1].glob("*.py"), None))
