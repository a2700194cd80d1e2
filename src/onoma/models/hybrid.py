"""A weighted sum of other families' scores. It is no longer trained, but stored ones open."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from onoma.arrays import Array
from onoma.models import Model, family_class, under, within
from onoma.names.batch import MARKED_LATIN, Batch
from onoma.names.vectorizer import Vectorizer


class Hybrid(Model):
    def __init__(
        self, members: Sequence[Model], weights: list[float], vectorizer: Vectorizer
    ) -> None:
        self.members = members
        self.vectorizer = vectorizer
        self.libraries = tuple(sorted({name for member in members for name in member.libraries}))
        self.config = {"members": [[m.family, m.config] for m in members], "weights": weights}

    def scores(self, batch: Batch) -> Array:
        """Each member has a weight for known Latin names, for new ones, and for other scripts."""
        scores = [member.scores(batch) for member in self.members]
        known = np.any([member.knows(batch) for member in self.members], axis=0)
        latin = batch.scripts <= MARKED_LATIN
        parts = [
            own * kind[:, None]
            for kind in (known & latin, ~known & latin, ~latin)
            for own in scores
        ]
        return np.tensordot(np.array(self.config["weights"], np.float32), parts, 1)

    def arrays(self) -> dict[str, Array]:
        return {k: v for m in self.members for k, v in under(m.family, m.arrays()).items()}

    @classmethod
    def restore(
        cls,
        config: dict[str, Any],
        arrays: Mapping[str, Array],
        vectorizer: Vectorizer,
        family_file: Path | None = None,
    ) -> Self:
        members = [
            family_class(family, family_file).restore(own, within(family, arrays), vectorizer)
            for family, own in config["members"]
        ]
        return cls(members, config["weights"], vectorizer)
