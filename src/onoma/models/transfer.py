"""Any labels, from an `ngram` of the user's rows and from what the shipped model says of each name.

It holds its own copy of that model, so its answers stay when the shipped one changes.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from onoma.arrays import Array
from onoma.models import Model, under, within
from onoma.models.ngram import NGram
from onoma.names.batch import Batch
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer

# These bring the counts to about the size of the other features, which share one penalty.
_BY_ORIGIN_SCALE, _TOTAL_SCALE = 0.2, 0.1


class Base(NamedTuple):
    """What the shipped model needs to weigh a surname's origins."""

    spelling: NGram
    lexicon: Lexicon
    scale: float
    labels: Sequence[str] = ()  # its origins, which format 2 did not keep

    def origins(self, batch: Batch) -> tuple[Array, Array]:
        """[names, origins] evidence, and each name's bearers."""
        entries = self.lexicon.entries(batch)
        evidence = self.lexicon.evidence(self.spelling.scores(batch), self.scale, entries)
        return evidence, self.lexicon.bearers[entries]

    def config(self) -> dict[str, Any]:
        return {
            "spelling": self.spelling.config,
            "lexicon": self.lexicon.settings(),
            "scale": self.scale,
            "labels": list(self.labels),
        }

    def arrays(self) -> dict[str, Array]:
        return under("spelling", self.spelling.arrays()) | under("lexicon", self.lexicon.arrays())

    @classmethod
    def restore(cls, config: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        return cls(
            NGram(config["spelling"], within("spelling", arrays)),
            Lexicon.restore(config["lexicon"], within("lexicon", arrays)),
            config["scale"],
            config.get("labels", ()),
        )


def features(evidence: Array, bearers: Array) -> Array:
    """What the regression reads: how well a name fits each origin, how many bear it there and in
    all, and a constant. The root lets a second choice count too."""
    bearers = bearers[:, None]
    columns = (
        np.sqrt(evidence),
        _BY_ORIGIN_SCALE * np.log1p(evidence * bearers),
        _TOTAL_SCALE * np.log1p(bearers),
        np.ones_like(bearers),
    )
    return np.hstack(columns, dtype=np.float32)


def parts(base: Base, own: NGram, regression: Array, batch: Batch) -> list[Array]:
    """The two scores for names in the shipped lexicon, and then for those of which it knows less."""
    evidence, bearers = base.origins(batch)
    both = (own.scores(batch), features(evidence, bearers) @ regression)
    known = bearers[:, None] > 0
    return [scores * kind for kind in (known, ~known) for scores in both]


class Transfer(Model):
    """`regression` is [features, labels], and `weights` are those of `parts`."""

    trainer = "transfer"
    can_refit = True
    builds_on_shipped = True

    def __init__(
        self,
        base: Base,
        own: NGram,
        regression: Array,
        weights: list[float],
        scripts: Sequence[str],
    ) -> None:
        self.base = base
        self.own = own
        self.regression = regression
        self.extra_scripts = tuple(scripts)
        self.config = {
            "base": base.config(),
            "own": own.config,
            "weights": weights,
            "scripts": list(scripts),
        }

    def scores(self, batch: Batch) -> Array:
        weights = np.array(self.config["weights"], np.float32)
        return np.tensordot(weights, parts(self.base, self.own, self.regression, batch), 1)

    def arrays(self) -> dict[str, Array]:
        return {
            **under("base", self.base.arrays()),
            **under("own", self.own.arrays()),
            "regression": self.regression,
        }

    @classmethod
    def restore(
        cls, config: dict[str, Any], arrays: Mapping[str, Array], vectorizer: Vectorizer
    ) -> Self:
        return cls(
            Base.restore(config["base"], within("base", arrays)),
            NGram(config["own"], within("own", arrays)),
            arrays["regression"],
            config["weights"],
            config["scripts"],
        )
