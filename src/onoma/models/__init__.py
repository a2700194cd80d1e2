"""One file a family. A family's name is its file's name, and the file holds one model class."""

import functools
import importlib
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError, needs_extra
from onoma.names.batch import Batch
from onoma.names.vectorizer import Vectorizer


class Model(ABC):
    """Scores names against labels. Scores are log-odds, before calibration."""

    config: dict[str, Any]  # as JSON, all that `restore` needs besides the arrays

    family: ClassVar[str]

    # What a family declares about itself, so that no other code need know it by name:
    trainer = ""  # the module in onoma.training that fits it; blank for the family's own file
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

    def __init_subclass__(cls) -> None:
        cls.family = cls.__module__.rpartition(".")[2]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.restore, (self.config, self.arrays(), getattr(self, "vectorizer", None))


def under(part: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{part}/{name}": array for name, array in arrays.items()}


def within(part: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Undoes `under`."""
    start = f"{part}/"
    return {k.removeprefix(start): array for k, array in arrays.items() if k.startswith(start)}


def family_names() -> list[str]:
    return sorted(file.stem for file in Path(__file__).parent.glob("[!_]*.py"))


@functools.cache
def _own_module(file: Path, source: bytes) -> ModuleType:
    """Named for its contents, so that it hides neither a family of ours nor another of the user's."""
    module = ModuleType(f"{__name__}.own_{zlib.crc32(source):08x}")
    module.__file__, module.__package__ = str(file), __name__
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:  # whatever the user's code may raise
        raise OnomaError(f"{file} cannot be run: {type(error).__name__}: {error}") from error
    return module


def family_class(name: str, file: Path | None = None) -> Any:
    """`file` is the code of a user's own family. A family is imported only now: most bring torch."""
    if file and (name not in family_names() or file.stem == name):
        module = _own_module(file, file.read_bytes())
    elif name in family_names():
        with needs_extra("train", f"a {name} model"):
            module = importlib.import_module(f"{__name__}.{name}")
    else:
        raise OnomaError(
            f"{name!r} is no family of onoma's own. If you trust its code, name that file with "
            f"--family-file (in Python, family_file=). A project has it in src/families/{name}.py"
        )
    own = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Model)
        and value.__module__ == module.__name__
    }
    finished = [kind for kind in own if not own & set(kind.__subclasses__())]
    if len(finished) != 1:
        raise OnomaError(f"{module.__file__} must define one model class, and has {len(finished)}")
    finished[0].family = name
    return finished[0]
