"""A weighted sum of other families' scores."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from onoma.arrays import Array
from onoma.models import Model, family_class
from onoma.names.batch import MARKED_LATIN, Batch
from onoma.names.vectorizer import Vectorizer


def member_parts(members: Sequence[Model], batch: Batch) -> list[Array]:
    """Each member's scores for known Latin names, for new ones, and for other scripts. A member
    that is good at one kind may be poor at another."""
    scores = [member.scores(batch) for member in members]
    known = np.any([member.knows(batch) for member in members], axis=0)
    latin = batch.scripts <= MARKED_LATIN
    kinds = (known & latin, ~known & latin, ~latin)
    return [own * kind[:, None] for kind in kinds for own in scores]


class Hybrid(Model):
    trainer = "hybrid"

    def __init__(
        self, members: Sequence[Model], weights: list[float], vectorizer: Vectorizer
    ) -> None:
        self.members = members
        self.vectorizer = vectorizer
        self.holds_names = any(member.holds_names for member in members)
        self.can_refit = any(member.can_refit for member in members)
        self.builds_on_shipped = any(member.builds_on_shipped for member in members)
        self.libraries = tuple(sorted({name for member in members for name in member.libraries}))
        self.config = {"members": [[m.family, m.config] for m in members], "weights": weights}

    def scores(self, batch: Batch) -> Array:
        weights = np.array(self.config["weights"], np.float32)
        return np.tensordot(weights, member_parts(self.members, batch), 1)

    def arrays(self) -> dict[str, Array]:
        return {
            f"{m.family}/{name}": array for m in self.members for name, array in m.arrays().items()
        }

    @classmethod
    def restore(
        cls, config: dict[str, Any], arrays: Mapping[str, Array], vectorizer: Vectorizer
    ) -> Self:
        members = []
        for family, own_config in config["members"]:
            own = {k.partition("/")[2]: v for k, v in arrays.items() if k.startswith(f"{family}/")}
            members.append(family_class(family).restore(own_config, own, vectorizer))
        return cls(members, config["weights"], vectorizer)
