"""Logs a model folder as an MLflow pyfunc that runs far from the project."""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import mlflow
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from onoma.classifier import Classifier
from onoma.project import PACKAGE

_EXAMPLE = ["Nakamura", "Kowalski", "O'Brien"]
_LIBRARIES, _NETWORK_LIBRARIES = (
    ("mlflow", "numpy", "pandas", "anyascii", "safetensors"),
    ("torch", "pydantic"),
)


def _signature(classifier: Classifier) -> ModelSignature:
    fields = classifier.predict(_EXAMPLE).columns
    # Optional, since a required column may hold no missing value.
    outputs = [
        ColSpec("double" if name.endswith("_p") else "string", name, required=False)
        for name in fields
    ]
    inputs = Schema([ColSpec("string", "surname", required=False)])
    return ModelSignature(
        inputs, Schema(list(outputs)), ParamSchema([ParamSpec("top_k", "long", 3)])
    )


def log_model(folder: Path) -> None:
    """Log to the active run. onoma is not on PyPI, so its code travels with the model."""
    classifier = Classifier.load(folder)
    libraries = _LIBRARIES + (() if classifier.model.family == "ngram" else _NETWORK_LIBRARIES)
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch) / "onoma"
        shutil.copytree(
            PACKAGE, code, ignore=shutil.ignore_patterns("__pycache__", "model", "pipeline")
        )
        mlflow.pyfunc.log_model(
            name="model",
            python_model=str(Path(__file__).with_name("served.py")),
            artifacts={"model": str(folder)},
            code_paths=[str(code)],
            signature=_signature(classifier),
            input_example=pd.DataFrame({"surname": _EXAMPLE}),
            pip_requirements=[f"{name}=={version(name).partition('+')[0]}" for name in libraries],
        )
