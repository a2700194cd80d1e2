"""onoma tells the linguistic origin of a surname from its spelling."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onoma.errors import OnomaError, needs_extra
from onoma.shipped import SHIPPED_MODEL

if TYPE_CHECKING:
    from onoma.answers.classifier import Classifier

__all__ = ["SHIPPED_MODEL", "Classifier", "OnomaError", "load"]
__version__ = "0.3.0"


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    family_file: str | os.PathLike[str] | None = None,
) -> "Classifier":
    """Open a model folder, an MLflow `models:/…` or `runs:/…` address, or the shipped model.

    `family_file` is the code of your own family, for a folder that holds a model of it. It is run.
    """
    from onoma.answers.classifier import Classifier
    from onoma.answers.folder import read_scorer

    file = None if family_file is None else Path(family_file).expanduser()
    if isinstance(model, str) and model.startswith(("models:/", "runs:/")):
        with needs_extra("serve", "a model in MLflow"):
            from onoma.tracking.registry import load_logged

        return Classifier(load_logged(model, file))
    return Classifier(
        read_scorer(SHIPPED_MODEL if model is None else Path(model).expanduser(), file)
    )


def __getattr__(name: str) -> Any:
    if name == "Classifier":  # on demand, so that `onoma --help` need not import NumPy
        from onoma.answers.classifier import Classifier

        return Classifier
    raise AttributeError(f"module 'onoma' has no attribute {name!r}")
