"""Counts a list's people piece by piece, in bounded memory."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from onoma.arrays import Array, distinct
from onoma.errors import OnomaError
from onoma.estimates.sample import Sample
from onoma.names import text
from onoma.names.coded import Coded
from onoma.names.texts import Texts
from onoma.parsing.people import People, Rows

MAX_GROUPS = 10_000
# Past twice this many units, a list is thinned to a weighted sample of this many. That moves a share
# by about 0.2 points, which the intervals include.
_KEPT_NAMES = 50_000
_MIN_KEPT_PER_GROUP = 5_000  # however many groups there are: about 0.7 points
_LARGEST = 1e15  # their squares must fit a float
_MIXER = 0x2545F4914F6CDD1D


class Scorer(Protocol):
    """What an estimate needs of a model."""

    @property
    def labels(self) -> list[str]: ...
    @property
    def groups(self) -> dict[str, str]: ...
    @property
    def calibration(self) -> Any: ...
    def statuses(self, people: People) -> Array: ...
    def likelihoods(self, people: People) -> Array: ...
    def priors(self, people: People) -> Array: ...


class Columns(NamedTuple):
    """What else is known of each cell."""

    groups: Sequence[Hashable] | None = None
    weights: Array | None = None
    clusters: Sequence[str] | None = None  # a blank one belongs with no other
    outcomes: Array | None = None  # NaN where there is none


class Units(NamedTuple):
    """Columns. A unit is all the rows of one name in one group and one cluster."""

    keys: Array
    surnames: Array
    given: Array
    countries: Array
    groups: Array
    clusters: Array
    copies: Array
    # [units, 8], summed over rows of weight w and outcome y: w and wy; and then 1, y and y² times w,
    # for weights that count people, and times w², for survey weights.
    sums: Array

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))

    def merged(self) -> Self:
        """Each unit once, in the order in which they were met."""
        _, places = np.unique(self.keys, return_inverse=True)
        firsts = np.full(places.max(initial=-1) + 1, len(places))
        np.minimum.at(firsts, places, rows := np.arange(len(places)))
        is_first = firsts[places] == rows
        places = (is_first.cumsum() - 1)[firsts][places]
        sums = np.column_stack([np.bincount(places, column, len(firsts)) for column in self.sums.T])
        return type(self)._make([*(column[is_first] for column in self[:-1]), sums])

    def thinned(self, kept: int, random: "np.random.Generator") -> Self:
        """Priority sampling: heavy units all stay, and light ones stand in for those that go."""
        sizes = np.bincount(self.groups)
        times = np.ones(len(self.keys))
        for group in np.flatnonzero(sizes > 2 * kept):
            rows = np.flatnonzero(self.groups == group)
            weights = self.sums[rows, 0]
            priorities = weights / (1 - random.random(len(rows)))
            cut = np.partition(priorities, -kept - 1)[-kept - 1]
            times[rows] = np.maximum(cut / weights, 1) * (priorities > cut)
        if times.all():
            return self
        units, times = self.take(np.flatnonzero(times)), times[times > 0, None]
        weight, outcome = units.sums[:, :2].T
        by_chance = np.column_stack([weight**2, weight * outcome, outcome**2]) * times * (times - 1)
        sums = units.sums * times
        sums[:, 2:] += np.tile(by_chance, 2)
        return units._replace(sums=sums)


def _hashes(values: Sequence[str]) -> Array:
    return np.fromiter(map(hash, values), np.int64, len(values))


def identified(scorer: Scorer, rows: Rows) -> tuple[Array, Array]:
    """Each row's status, and a number that only rows of the same name and country share."""
    people = rows.people
    keys = np.zeros(len(people), np.int64) if people.countries is None else people.countries
    for column in map(Coded.of, filter(None, (people.surnames, people.given))):
        keys = keys * _MIXER + column.spread(_hashes(column.values))
    status = np.concatenate([scorer.statuses(batch) for _, batch in people.batches()])
    return status[rows.places], keys[rows.places]


class Tally:
    def __init__(self, scorer: Scorer, detail: int = 1) -> None:
        """`detail` multiplies how much of a long list is kept."""
        self.scorer = scorer
        self.statuses = np.zeros(len(text.STATUSES), np.int64)  # `ok` is any name that can be read
        self.weightless = 0  # of those, how many had a weight of 0
        self.without_outcome = 0
        self.yes_or_no = True  # whether every outcome is 0 or 1
        self._detail = detail
        self._groups: dict[Hashable, int] = {}
        self._rows: Counter[int] = Counter()
        self._cells = 0
        self._fractional: set[int] = set()  # the groups that have survey weights
        self._has_countries = self._clustered = False
        self._units: list[Units] = []  # those merged so far, and then those that wait to be
        self._random = np.random.default_rng(0)

    def _group_places(self, groups: Sequence[Hashable]) -> Array:
        values, places = distinct(groups)
        known = [self._groups.setdefault(value, len(self._groups)) for value in values]
        if len(self._groups) > MAX_GROUPS:
            raise OnomaError(
                f"there are more than {MAX_GROUPS:,} groups. Group by a column with fewer values"
            )
        return np.array(known, np.intp)[places]

    def _clusters(self, rows: Rows, named: Sequence[str] | None, size: int) -> Array:
        """For each cell. Only the people of one cell belong together where none is named."""
        own = np.arange(self._cells, self._cells + size)
        self._cells += size
        self._clustered = named is not None or rows.cells is not None
        if named is not None:
            hashes = _hashes(named)
            return np.where(hashes == hash(""), own, hashes)
        return own * self._clustered

    def add(self, rows: Rows, columns: Columns, known: tuple[Array, Array] | None = None) -> None:
        """`known` is what `identified` gives, if that has been worked out."""
        people, places = rows.people, rows.places
        if not len(places):
            return
        cells = np.arange(len(places)) if rows.cells is None else rows.cells
        size = cells[-1] + 1
        groups = self._group_places([None] * size if columns.groups is None else columns.groups)[
            cells
        ]
        clusters = self._clusters(rows, columns.clusters, size)[cells]
        weights = np.ones(len(cells)) if columns.weights is None else columns.weights[cells]
        outcomes = np.zeros(len(cells)) if columns.outcomes is None else columns.outcomes[cells]

        if (
            max(weights.max(), np.nanmax(np.abs(outcomes), initial=0)) > _LARGEST
            or weights[weights > 0].min(initial=1) < 1 / _LARGEST
        ):
            raise OnomaError(
                f"a weight or an outcome is above {_LARGEST:g}, or a weight below {1 / _LARGEST:g}. Use another unit"
            )
        status, names = known or identified(self.scorer, rows)
        self.statuses += np.bincount(status, minlength=len(self.statuses))
        weighed = (status == text.OK) & (weights > 0)
        used = np.flatnonzero(weighed & ~np.isnan(outcomes))
        self.weightless += int((status == text.OK).sum() - weighed.sum())
        self.without_outcome += int(weighed.sum()) - len(used)

        places, groups, clusters = places[used], groups[used], clusters[used]
        w, y = weights[used], outcomes[used]
        self._rows.update(dict(enumerate(np.bincount(groups).tolist())))
        self._fractional.update(np.unique(groups[w != w.round()]).tolist())
        self.yes_or_no &= bool(((y == 0) | (y == 1)).all())
        self._has_countries = people.countries is not None
        surnames, given = (
            Coded.of(people.surnames),
            people.given or Coded(Texts([""]), np.zeros(len(people), int)),
        )
        given = Coded.of(given)
        countries = np.zeros(len(people), np.intp) if people.countries is None else people.countries
        new = Units(
            (names[used] * _MIXER + groups) * _MIXER + clusters,
            np.array(surnames.values, object)[surnames.codes[places]],
            np.array(given.values, object)[given.codes[places]],
            countries[places],
            groups,
            clusters,
            w if columns.clusters is None else np.ones(len(w)),
            np.column_stack([w, w * y, w, w * y, w * y * y, w * w, w * w * y, (w * y) ** 2]),
        )
        self._units.append(new)
        merged, *waiting = (len(units.keys) for units in self._units)
        if sum(waiting) >= merged:  # no sooner, since merging goes over all that is kept
            self._merged()

    def _merged(self) -> Units:
        units = Units(*map(np.concatenate, zip(*self._units, strict=True)))
        self._units.clear()
        kept = self._detail * max(_KEPT_NAMES // len(self._groups), _MIN_KEPT_PER_GROUP)
        self._units.append(units.merged().thinned(kept, self._random))
        return self._units[0]

    def samples(self) -> Iterator[tuple[Hashable, Sample]]:
        """Each group that has any row to go by."""
        if not self._units:
            return
        units = self._merged()
        order = np.argsort(units.groups, kind="stable")
        ends = np.bincount(units.groups, minlength=len(self._groups)).cumsum()
        rows = np.split(order, ends)
        for group in self.groups:
            if len(rows[place := self._groups[group]]):
                yield group, self._sample(units.take(rows[place]), place)

    @property
    def groups(self) -> list[Any]:
        """As first met, but with numbers, such as years, in their own order."""
        groups: list[Any] = list(self._groups)
        ranks = []
        for values in zip(*filter(None, groups), strict=True):
            try:
                ranks.append(
                    [float(value) if value not in ("", None) else np.inf for value in values]
                )
            except (TypeError, ValueError):
                ranks.append(distinct(values)[1].tolist())
        return [groups[place] for place in np.lexsort(ranks[::-1])] if ranks else groups

    def _sample(self, units: Units, place: int) -> Sample:
        weights, outcomes, *squares = units.sums.T
        survey = place in self._fractional
        people = People(
            Coded.of(Texts(units.surnames.tolist())),
            units.countries if self._has_countries else None,
            Coded.of(Texts(units.given.tolist())) if any(units.given) else None,
        )
        return Sample(
            people,
            self._rows[place],
            weights / weights.sum(),
            outcomes / weights,
            np.array(squares[3:] if survey else squares[:3]) / weights.sum() ** 2,
            units.clusters if self._clustered else None,
            np.ones(len(weights)) if survey else units.copies,
        )
