"""Counts a list's people piece by piece, in bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import compress, repeat
from typing import Any, Protocol

import numpy as np

from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.names import text
from onoma.names.batch import Batch, encode
from onoma.names.keys import name_keys
from onoma.parsing.people import People

MAX_GROUPS = 10_000
# Past twice this many distinct people, a list is thinned to a weighted sample of this many. That
# moves a share by about 0.2 points, which the sampling interval includes.
_KEPT_NAMES = 50_000
_MIN_KEPT_PER_GROUP = 5_000  # however many groups there are: about 0.7 points


class Scorer(Protocol):
    """What an estimate needs of a model."""

    @property
    def labels(self) -> list[str]: ...
    @property
    def calibration(self) -> Any: ...
    def statuses(self, people: People, batch: Batch, keys: Array) -> Array: ...
    def likelihoods(self, people: People) -> Array: ...
    def priors(self, people: People) -> Array: ...


class Counted:
    """The people of one list, or of one value of `by`."""

    def __init__(self) -> None:
        self.rows = 0
        # A key is a surname, or (surname, country, given names) where more is known.
        self._weights: dict[Any, Any] = Counter()
        self._total = 0.0
        self._squares = 0.0
        self._whole = True
        self._sample_size = np.inf

    def add(self, keys: list[Any], weights: Array) -> None:
        self.rows += len(keys)
        self._total += float(weights.sum())
        self._squares += float(weights @ weights)
        self._whole &= bool((weights == weights.round()).all())
        if (weights == 1).all():
            self._weights.update(keys)
        else:
            so_far = self._weights.get
            for key, weight in zip(keys, weights.tolist(), strict=True):
                self._weights[key] = so_far(key, 0) + weight

    def thin(self, kept: int, random: "np.random.Generator") -> None:
        """Priority sampling: heavy names all stay, and light ones stand in for those that go."""
        if len(self._weights) <= 2 * kept:
            return
        weights = self.weights()
        priorities = weights / (1 - random.random(len(weights)))
        cut = np.partition(priorities, -kept - 1)[-kept - 1]
        stays = priorities > cut
        keys = compress(self._weights, stays.tolist())
        new_weights = np.maximum(weights[stays], cut).tolist()
        self._weights = Counter(dict(zip(keys, new_weights, strict=True)))
        self._sample_size = kept

    def people(self) -> People:
        keys = list(self._weights)
        if not isinstance(keys[0], tuple):
            return People(keys)
        surnames, countries, given = ([key[place] for key in keys] for place in range(3))
        return People(
            surnames,
            None if countries[0] is None else np.array(countries),
            given if any(given) else None,
        )

    def weights(self) -> Array:
        return np.fromiter(self._weights.values(), np.float64, len(self._weights))

    @property
    def size(self) -> float:
        """How many independent people these stand for. Whole weights count people. Others are
        survey weights, for which this is Kish's effective size."""
        size = self._total if self._whole else self._total**2 / self._squares
        return 1 / (1 / size + 1 / self._sample_size)


class Tally:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self.statuses = np.zeros(len(text.STATUSES), np.int64)  # `ok` is any name that can be read
        self.weightless = 0  # of those, how many had a weight of 0
        self.groups: dict[Hashable, Counted] = defaultdict(Counted)
        self._random = np.random.default_rng(0)

    def add(
        self,
        people: People,
        groups: Sequence[Hashable] | None = None,
        weights: Sequence[float] | Array | None = None,
    ) -> None:
        batch = encode(people.surnames)
        status = self.scorer.statuses(people, batch, name_keys(batch))
        self.statuses += np.bincount(status, minlength=len(self.statuses))
        sizes = np.ones(len(people)) if weights is None else np.asarray(weights, np.float64)
        used = np.flatnonzero((status == text.OK) & (sizes > 0)).tolist()
        self.weightless += int((status == text.OK).sum()) - len(used)

        keys: Sequence[Any] = people.surnames
        if people.countries is not None or people.given is not None:
            countries = repeat(None) if people.countries is None else people.countries.tolist()
            keys = list(zip(keys, countries, people.given or repeat(""), strict=False))
        members: dict[Hashable, list[int]] = defaultdict(list)
        if groups is not None:
            for row in used:
                members[groups[row]].append(row)
        elif used:
            members[None] = used
        for group, rows in members.items():
            self.groups[group].add([keys[row] for row in rows], sizes[rows])
        if len(self.groups) > MAX_GROUPS:
            raise OnomaError(
                f"there are more than {MAX_GROUPS:,} groups. Group by a column with fewer values"
            )
        kept = max(_KEPT_NAMES // max(len(self.groups), 1), _MIN_KEPT_PER_GROUP)
        for group in members:
            self.groups[group].thin(kept, self._random)
