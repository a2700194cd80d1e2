"""What every family is trained from. A family names its trainer: a module with `fit`."""

import importlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from onoma.arrays import Array
from onoma.models import Model
from onoma.names.vectorizer import Vectorizer
from onoma.training.examples import Examples, Validation
from onoma.training.history import Trained


@dataclass(frozen=True)
class Job:
    family: Any  # its class
    settings: Any
    examples: Examples
    validation: Validation
    vectorizer: Vectorizer
    seed: int
    device: str = "cpu"
    checkpoints: Path | None = None
    verbose: bool = False

    @cached_property
    def curve_mix(self) -> Array:
        """The label mix under which all families' curves are measured, so that they compare."""
        mix: Array = self.examples.weights.sum(axis=0).clip(1e-9) ** 0.5
        return mix / mix.sum()  # type: ignore[no-any-return]

    def _trainer(self) -> Any:
        """Imported only now, since the networks' trainer brings torch with it."""
        own = self.family.trainer
        return importlib.import_module(f"{__package__}.{own}" if own else self.family.__module__)

    def fit(self) -> Trained:
        trained: Trained = self._trainer().fit(self)
        return trained

    def refit(self, model: Model) -> Model:
        """Fit the model again on this job's rows, keeping what validation rows decided for it."""
        refitted: Model = self._trainer().refit(model, self)
        return refitted
