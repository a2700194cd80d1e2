"""Logs a model folder as an MLflow pyfunc that runs far from the project."""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import mlflow
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from onoma.answers.fields import Request, prediction_fields
from onoma.answers.folder import WEIGHTS
from onoma.answers.scorer import Scorer
from onoma.parsing.people import People
from onoma.shipped import PACKAGE, SHIPPED_MODEL
from onoma.tracking.artifacts import local_path
from onoma.tracking.code_copy import copy_code
from onoma.tracking.links import link_to_twin, linked_copy

_SERVED = Path(__file__).resolve().with_name("served.py").relative_to(PACKAGE)
_SHIPPED_WEIGHTS = f"code/*/{SHIPPED_MODEL.relative_to(PACKAGE).as_posix()}/{WEIGHTS}"
_LIBRARIES = (
    "mlflow",
    "numpy",
    "pandas",
    "anyascii",
    "safetensors",
    "ftfy",
    "pylatexenc",
    "threadpoolctl",
)


def _signature(scorer: Scorer) -> ModelSignature:
    fields = prediction_fields(scorer, People([]), Request())
    # Optional, since a required column may hold no missing value.
    outputs = [
        ColSpec("double" if name.endswith("_p") else "string", name, required=False)
        for name in fields
    ]
    inputs = [ColSpec("string", name, required=False) for name in ("surname", "given", "country")]
    params = [ParamSpec("top_k", "long", 3), ParamSpec("country", "string", "")]
    params += [
        ParamSpec(flag, "boolean", False) for flag in ("bearers", "full_name", "surname_only")
    ]
    return ModelSignature(Schema(list(inputs)), Schema(list(outputs)), ParamSchema(params))


@contextmanager
def _importable_copy(with_shipped_model: bool, family_file: Path | None) -> Iterator[Path]:
    """MLflow runs the model's file while it logs it, before it has put `code_paths` on sys.path."""
    with tempfile.TemporaryDirectory() as scratch:
        code = copy_code(Path(scratch), with_shipped_model, family_file)
        sys.path.append(scratch)
        try:
            yield code
        finally:
            sys.path.remove(scratch)


def _copy_to_run(model_uri: str) -> None:
    """MLflow finds a model at runs:/RUN_ID/FAMILY. A copy gives every run runs:/RUN_ID/model."""
    run_uri = mlflow.get_artifact_uri("model")
    if model_uri.startswith("file:///") and run_uri.startswith("file:///"):
        model = local_path(model_uri)  # models/MODEL_ID/artifacts
        for weights in model.glob(_SHIPPED_WEIGHTS):
            link_to_twin(weights, list(model.parents[1].glob(f"*/*/{_SHIPPED_WEIGHTS}")))
        linked_copy(model, local_path(run_uri))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            copy = mlflow.artifacts.download_artifacts(model_uri, dst_path=scratch)
            mlflow.log_artifacts(copy, "model")


def log_model(scorer: Scorer, folder: Path, family_file: Path | None = None) -> None:
    """Log to the active run. onoma is not on PyPI, so its code travels with the model."""
    libraries = (*_LIBRARIES, *scorer.model.libraries)
    artifacts = {"model": str(folder)} | ({"family": str(family_file)} if family_file else {})
    with _importable_copy(not scorer.name_reader, family_file) as code:
        # With an example, MLflow would load the model to try it, and so import torch.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        logged = mlflow.pyfunc.log_model(
            name=scorer.model.family,
            python_model=str(code / _SERVED),
            artifacts=artifacts,
            code_paths=[str(code)],
            signature=_signature(scorer),
            pip_requirements=[f"{name}=={version(name).partition('+')[0]}" for name in libraries],
        )
    _copy_to_run(mlflow.get_logged_model(logged.model_id).artifact_location)
