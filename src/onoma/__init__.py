"""onoma tells the linguistic origin of a surname from its spelling."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onoma.errors import OnomaError, needs_extra
from onoma.shipped import SHIPPED_MODEL

if TYPE_CHECKING:
    from onoma.answers.classifier import Classifier

__all__ = ["SHIPPED_MODEL", "Classifier", "OnomaError", "load"]
__version__ = "0.2.0"


def load(model: str | os.PathLike[str] | None = None) -> "Classifier":
    """Open a model folder, an MLflow `models:/…` or `runs:/…` address, or the shipped model."""
    from onoma.answers.classifier import Classifier

    if isinstance(model, str) and model.startswith(("models:/", "runs:/")):
        with needs_extra("train", "a model in MLflow"):
            from onoma.tracking.registry import load_logged

        return load_logged(model)
    return Classifier.load(SHIPPED_MODEL if model is None else Path(model).expanduser())


def __getattr__(name: str) -> Any:
    if name == "Classifier":  # on demand, so that `onoma --help` need not import NumPy
        from onoma.answers.classifier import Classifier

        return Classifier
    raise AttributeError(f"module 'onoma' has no attribute {name!r}")
