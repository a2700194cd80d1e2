"""A network's scores of the held-out names, written down by `train`.

Importing torch takes longer than training a small network. With these, no later stage need import it.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from onoma.answers.compounds import parts_in
from onoma.answers.rules import PROBES
from onoma.arrays import Array
from onoma.models import Model
from onoma.names import text
from onoma.names.batch import Batch, encode
from onoma.names.keys import name_keys

TRAITS = ("family", "config", "holds_names", "libraries", "builds_on_shipped", "extra_scripts")
_MAX_NAMES = 50_000  # with more, the import hardly counts


def _keys(batch: Batch) -> Array:
    of_fold, of_form = name_keys(batch)
    keys: Array = np.where(of_form, of_form, of_fold)
    return keys


def record(model: Model, forms: Iterable[str]) -> dict[str, Array]:
    names = {"", *forms, *text.normalize_all(PROBES)}  # "" stands for any row that is not scored
    names = names.union(*map(parts_in, names)) if len(names) <= _MAX_NAMES else set()
    batch = encode(sorted(names))
    keys, first = np.unique(_keys(batch), return_index=True)
    return {"keys": keys, "scores": model.scores(batch)[first]}


class Recorded(Model):
    """Stands in for a model, and restores that one only for a name that it has no scores of."""

    def __init__(
        self,
        traits: Mapping[str, Any],
        weights: dict[str, Array],
        recorded: Mapping[str, Array],
        restore: Callable[[], Model],
    ) -> None:
        vars(self).update({name: traits[name] for name in TRAITS})
        self._weights = weights
        self._keys = pd.Index(recorded["keys"])
        self._scores = recorded["scores"]
        self._restore = restore

    @cached_property
    def _model(self) -> Model:
        return self._restore()

    def scores(self, batch: Batch) -> Array:
        rows = self._keys.get_indexer(pd.Index(_keys(batch)))
        return self._model.scores(batch) if (rows < 0).any() else self._scores[rows]

    def arrays(self) -> dict[str, Array]:
        return self._weights

    @classmethod
    def restore(cls, *_: Any) -> NoReturn:
        raise TypeError("a stand-in is saved as the model that it stands for")
