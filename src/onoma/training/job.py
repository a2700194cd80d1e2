"""What every family is trained from. A family names its trainer: a module here with `fit`."""

import importlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.models import Model, family_class
from onoma.names.vectorizer import Vectorizer
from onoma.training.examples import Examples, Validation
from onoma.training.history import Trained, epoch_figures


def _trainer(family: str) -> Any:
    """Imported only now, since the networks' trainer brings torch with it."""
    return importlib.import_module(f"{__package__}.{family_class(family).trainer}")


def settings_class(family: str) -> Any:
    """A network has its own. For the others it is the trainer's, so that they predict without pydantic."""
    return getattr(family_class(family), "Settings", None) or _trainer(family).Settings


def starts_from(families: Iterable[str]) -> str:
    """What a family and its members know before they see a row: "shipped" or "nothing"."""
    built_on = any(family_class(family).builds_on_shipped for family in families)
    return "shipped" if built_on else "nothing"


def check_suits_world(families: Iterable[str]) -> None:
    if starts_from(families) == "shipped":
        raise OnomaError(
            "transfer builds on the shipped model, which has seen the world corpus's test rows. "
            "Point data.path at your own names, or choose another model, such as ngram"
        )


@dataclass(frozen=True)
class Job:
    examples: Examples
    validation: Validation
    vectorizer: Vectorizer
    settings: Mapping[str, Any]  # of the chosen family, and of any members
    seed: int
    device: str = "cpu"
    checkpoints: Path | None = None
    verbose: bool = False

    @cached_property
    def curve_mix(self) -> Array:
        """The label mix under which all families' curves are measured, so that they compare."""
        mix: Array = self.examples.weights.sum(axis=0).clip(1e-9) ** 0.5
        return mix / mix.sum()  # type: ignore[no-any-return]

    def fit(self, family: str) -> Trained:
        trained: Trained = _trainer(family).fit(family, self)
        return trained

    def finished(self, model: Model, history: list[dict[str, float]]) -> Trained:
        """For a sum of models: the curves of one of them, and one more point for the sum."""
        figures = [
            rows.loss_and_accuracy(model.scores(rows.batch), self.curve_mix)
            for rows in (self.examples.sample, self.validation.spellings)
        ]
        return Trained(model, [*history, epoch_figures(len(history) + 1, *figures)])

    def refit(self, model: Model) -> Model:
        """Fit the model again on this job's rows, keeping what validation rows decided for it."""
        return _trainer(model.family).refit(model, self) if model.can_refit else model
