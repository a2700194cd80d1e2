"""One file a family. A family's name is its file's name, and the file holds one model class."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from onoma.errors import OnomaError, needs_extra
from onoma.names.batch import Array, Batch
from onoma.names.vectorizer import Vectorizer
from onoma.project import other_copy


class Model(ABC):
    """Scores names against labels. Scores are log-odds, before calibration."""

    config: dict[str, Any]  # as JSON, all that `restore` needs besides the arrays

    # What a family declares about itself, so that no other code need know it by name:
    trainer: ClassVar[str]  # the module in onoma.training that fits it
    holds_names = True  # whether a training name could be confirmed from its arrays
    can_refit = False  # whether it can be fitted again with no rows held out
    libraries: tuple[str, ...] = ()  # what it needs to predict, beyond a plain install
    builds_on_shipped = False  # whether it starts from the shipped model, and not from nothing
    extra_scripts: tuple[str, ...] = ()  # those that it reads even if no training name has them

    @abstractmethod
    def scores(self, batch: Batch) -> Array:
        """A new float32 array [names, labels]. Rows of names with no answer mean nothing."""

    def knows(self, batch: Batch) -> Array:
        """Which of these names the model holds whole, in a lexicon."""
        return np.zeros(len(batch.status), bool)

    def with_extra_scripts(self, vectorizer: Vectorizer) -> Vectorizer:
        return replace(vectorizer, scripts=sorted({*vectorizer.scripts, *self.extra_scripts}))

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """The weights."""

    @classmethod
    @abstractmethod
    def restore(
        cls, config: dict[str, Any], arrays: Mapping[str, Array], vectorizer: Vectorizer
    ) -> Self:
        """The model that gave this `config` and these `arrays`."""

    @property
    def family(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.restore, (self.config, self.arrays(), getattr(self, "vectorizer", None))


def under(part: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{part}/{name}": array for name, array in arrays.items()}


def within(part: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Undoes `under`."""
    start = f"{part}/"
    return {k.removeprefix(start): array for k, array in arrays.items() if k.startswith(start)}


def _folders() -> list[Path]:
    """Where families are: here, and then in the project that the user works in."""
    project = other_copy()
    return [Path(__file__).parent, *([project / "models"] if project else [])]


def family_names() -> list[str]:
    return sorted({file.stem for folder in _folders() for file in folder.glob("[!_]*.py")})


def family_class(name: str) -> Any:
    """Import a family only now: most of them bring torch with them."""
    if name not in family_names():
        raise OnomaError(
            f"no model family is called {name!r}. Allowed: {', '.join(family_names())}. "
            "A project's own family is known inside that project"
        )
    __path__[:] = map(str, _folders())
    with needs_extra("train", f"a {name} model"):
        module = importlib.import_module(f"{__name__}.{name}")
    own = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Model)
        and value.__module__ == module.__name__
    }
    finished = [kind for kind in own if not own & set(kind.__subclasses__())]
    if len(finished) != 1:
        raise OnomaError(f"models/{name}.py must define one model class, and has {len(finished)}")
    return finished[0]
