"""Logs a model folder as an MLflow pyfunc that runs far from the project."""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from onoma.answers.fields import Request, prediction_fields
from onoma.answers.folder import WEIGHTS, write_scorer
from onoma.answers.intake import read_rows
from onoma.answers.scorer import Scorer
from onoma.errors import OnomaError
from onoma.files import replacing_folder
from onoma.parsing.people import People, Style
from onoma.shipped import PACKAGE, SHIPPED_MODEL
from onoma.tracking.artifacts import local_path
from onoma.tracking.code_copy import copy_code
from onoma.tracking.links import link_to_twin, linked_copy

_SERVED = Path(__file__).resolve().with_name("served.py").relative_to(PACKAGE)
_SHIPPED_WEIGHTS = f"code/*/{SHIPPED_MODEL.relative_to(PACKAGE).as_posix()}/{WEIGHTS}"
_FLAGS = ("groups", "all_probabilities", "bearers", "full_name", "surname_only")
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
    fields = prediction_fields(scorer, read_rows(scorer, People([]), Style()), Request())
    # Optional, since a required column may hold no missing value.
    outputs = [
        ColSpec("double" if name.endswith("_p") else "string", name, required=False)
        for name in fields
    ]
    inputs = [ColSpec("string", name, required=False) for name in ("surname", "given", "country")]
    params = [
        ParamSpec("top_k", "long", 3),
        ParamSpec("coverage", "double", 0.0),
        ParamSpec("name_order", "string", "auto"),
        *(ParamSpec(name, "string", "") for name in ("country", "split_names")),
        *(ParamSpec(name, "string", [], (-1,)) for name in ("map", "prior")),
        *(ParamSpec(flag, "boolean", False) for flag in _FLAGS),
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


@contextmanager
def _pyfunc_options(
    scorer: Scorer, folder: Path, family_file: Path | None
) -> Iterator[dict[str, Any]]:
    """onoma is not on PyPI, so its code travels with the model."""
    libraries = (*_LIBRARIES, *scorer.model.libraries)
    with _importable_copy(not scorer.name_reader, family_file) as code:
        # With an example, MLflow would load the model to try it, and so import torch.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        yield {
            "python_model": str(code / _SERVED),
            "artifacts": {"model": str(folder)}
            | ({"family": str(family_file)} if family_file else {}),
            "code_paths": [str(code)],
            "signature": _signature(scorer),
            "pip_requirements": [
                f"{name}=={version(name).partition('+')[0]}" for name in libraries
            ],
        }


def log_model(scorer: Scorer, folder: Path, family_file: Path | None = None) -> None:
    """Log to the active run."""
    with _pyfunc_options(scorer, folder, family_file) as options:
        logged = mlflow.pyfunc.log_model(name=scorer.model.family, **options)
    _copy_to_run(mlflow.get_logged_model(logged.model_id).artifact_location)


def export_model(scorer: Scorer, target: Path, family_file: Path | None) -> None:
    """Write the same to a folder, with no run and no store."""
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise OnomaError(f"{target} exists already. Name a new folder, or remove it first")
    with tempfile.TemporaryDirectory() as scratch, replacing_folder(target) as draft:
        write_scorer(folder := Path(scratch, "model"), scorer)
        with _pyfunc_options(scorer, folder, family_file) as options:
            mlflow.pyfunc.save_model(str(draft), **options)
