"""Estimates a list's make-up by EM over calibrated probabilities, in bounded memory."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import compress, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from onoma.answers.people import People
from onoma.answers.scorer import Scorer
from onoma.errors import OnomaError
from onoma.names import text
from onoma.names.batch import BATCH_SIZE, Array, encode
from onoma.names.keys import name_keys

if TYPE_CHECKING:
    import pandas as pd

FIELDS = ("origin", "share", "low", "high")
MAX_GROUPS = 10_000
# Distinct names held at once. Past this they are thinned to a weighted sample, which the intervals allow for.
_KEPT_NAMES, _MIN_KEPT_PER_GROUP = 100_000, 5_000
_MAX_STEPS, _TOLERANCE, _LEAST_PRIOR = 500, 2e-6, 1e-9
_Z = 1.96
# Plain EM has both powers at 1. It leaks share to labels that the list lacks, since real lists are
# cleaner than the labels that the model was calibrated on.
_EVIDENCE_POWER, _SHARE_POWER = 2, 1.5
# The model's own error, against the share that the spellings leave in dispute between labels.
_MODEL_ERROR = 2.5


class Estimate(NamedTuple):
    share: Array
    low: Array
    high: Array
    largest: Array  # the most of the share that any one spelling carries


def _sampling_variance(likelihoods: Array, weights: Array, share: Array, size: float) -> Array:
    """From the observed information, which grows small where labels are hard to tell apart."""
    ratios = likelihoods / (likelihoods @ share)[:, None]
    information = size * ((ratios.T * weights) @ ratios).astype(np.float64)
    # This small term keeps the labels that the list lacks from making the matrix singular.
    information += np.diag(1 / (share + 1 / size))
    variance: Array = np.diag(np.linalg.inv(information)) - share**2 / (size + 1)
    return variance.clip(0)


def estimate(likelihoods: Array, weights: Array, size: float) -> Estimate:
    """`likelihoods` is [names, labels]; `size` is how many independent rows the names stand for."""
    weights = (weights / weights.sum()).astype(np.float32)
    likelihoods = likelihoods / likelihoods.sum(axis=1, keepdims=True)
    evidence = likelihoods**_EVIDENCE_POWER
    share = np.full(likelihoods.shape[1], 1 / likelihoods.shape[1], np.float32)
    for _ in range(_MAX_STEPS):
        prior = share**_SHARE_POWER + _LEAST_PRIOR
        pulls = weights / (evidence @ prior)
        previous, share = share, prior * (pulls @ evidence)
        if np.abs(share - previous).max() < _TOLERANCE:
            break

    disputed = weights @ (likelihoods * (1 - likelihoods))
    sampling = _Z * np.sqrt(_sampling_variance(likelihoods, weights, share, size))
    margin = np.hypot(sampling, _MODEL_ERROR * disputed)
    low, high = (share - margin).clip(0), (share + margin + 1 / size).clip(max=1)
    return Estimate(share.astype(np.float64), low, high, prior * (evidence.T * pulls).max(axis=1))


class _Group:
    def __init__(self) -> None:
        self.names: dict[str, Any] = Counter()
        self.total = self.squares = 0.0
        self.sample_size = np.inf

    def thin(self, kept: int, random: np.random.Generator) -> None:
        """Priority sampling: heavy names all stay, and light ones stand in for those that go."""
        if len(self.names) > kept:
            weights = np.fromiter(self.names.values(), np.float64)
            priorities = weights / (1 - random.random(len(weights)))
            cut = np.partition(priorities, -kept - 1)[-kept - 1]
            stays = priorities > cut
            self.names = Counter(
                dict(
                    zip(
                        compress(self.names, stays),
                        np.maximum(weights[stays], cut).tolist(),
                        strict=True,
                    )
                )
            )
            self.sample_size = kept / 2  # each later thinning adds some error


class Tally:
    """Takes a list piece by piece."""

    def __init__(self, classifier: Scorer) -> None:
        self.classifier = classifier
        self.statuses = np.zeros(len(text.STATUSES), np.int64)  # `ok` counts every row that is used
        self._groups: dict[Hashable, _Group] = {}
        self._random = np.random.default_rng(0)

    def add(
        self,
        people: People,
        groups: Sequence[Hashable] | None = None,
        weights: Sequence[float] | None = None,
    ) -> None:
        batch = encode(people.surnames)
        status = self.classifier.statuses(people, batch, name_keys(batch))
        self._has_countries = people.countries is not None
        self._has_given = people.given is not None
        names: Sequence[Any] = people.surnames
        if self._has_countries or self._has_given:
            countries = repeat(0) if people.countries is None else people.countries.tolist()
            names = list(zip(names, countries, people.given or repeat(""), strict=False))
        self.statuses += np.bincount(status, minlength=len(self.statuses))
        sizes = np.ones(len(names)) if weights is None else np.asarray(weights, np.float64)
        members: dict[Hashable, list[int]] = {}
        used = np.flatnonzero((status == text.OK) & (sizes > 0)).tolist()
        if groups is not None:
            for row in used:
                members.setdefault(groups[row], []).append(row)
        elif used:
            members[None] = used
        for key, rows in members.items():
            group, own = self._groups.setdefault(key, _Group()), sizes[rows]
            group.total += own.sum()
            # Whole weights count people. Others are survey weights, which shrink the effective size.
            group.squares += float(own.sum() if (own == own.round()).all() else own @ own)
            if weights is None:
                group.names.update(map(names.__getitem__, rows))
            else:
                for row, weight in zip(rows, own.tolist(), strict=True):
                    group.names[names[row]] += weight
        if len(self._groups) > MAX_GROUPS:
            raise OnomaError(
                f"there are more than {MAX_GROUPS:,} groups. Group by a column with fewer values"
            )
        kept = max(_KEPT_NAMES // max(len(self._groups), 1), _MIN_KEPT_PER_GROUP)
        for key in members:
            if len(self._groups[key].names) > 2 * kept:
                self._groups[key].thin(kept, self._random)

    def estimates(self) -> Iterator[tuple[Hashable, Estimate]]:
        if not self._groups:
            raise OnomaError("no row has a name that the model can read, and a weight above 0")
        for key, group in self._groups.items():
            people = People(list(group.names))
            if self._has_countries or self._has_given:
                surnames, countries, given = zip(*group.names, strict=True)
                people = People(
                    surnames, np.array(countries) if self._has_countries else None, given
                )
            likelihoods = np.vstack(list(map(self.classifier.likelihoods, people.batches())))
            if (
                self._has_countries
            ):  # a row's country is evidence, as far as it differs from the rest's
                priors = self.classifier.priors(people)
                likelihoods *= priors / priors.mean(axis=0)
            size = 1 / (group.squares / group.total**2 + 1 / group.sample_size)
            yield key, estimate(likelihoods, np.fromiter(group.names.values(), np.float64), size)

    def as_prior(self) -> dict[str, float]:
        """This list's make-up, to tag the same list with. Empty where it has no names."""
        if not self._groups:
            return {}
        ((_, found),) = self.estimates()
        # No spelling may vouch for itself, or a lone Lee would make its own list part Korean. One
        # more bearer, spread over all labels, keeps a short list from ruling any out.
        shares = (found.share - found.largest).clip(0) + 1 / self.statuses[0] / len(found.share)
        return dict(zip(self.classifier.labels, shares.tolist(), strict=True))

    def rows(self) -> list[tuple[Any, ...]]:
        """(group, origin, share, low, high), each group's largest share first."""
        return [
            (key, self.classifier.labels[place], *(float(values[place]) for values in found[:3]))
            for key, found in self.estimates()
            for place in np.argsort(-found.share, kind="stable")
        ]


def shares_frame(
    classifier: Scorer,
    batches: Iterator[People],
    groups: list[Any] | None,
    weights: list[Any] | None,
) -> "pd.DataFrame":
    import pandas as pd

    if weights and any(isinstance(weight, str) and weight for weight in weights):
        raise OnomaError("weights must be numbers. As text, 1.200 could mean two things")
    sizes = None if weights is None else pd.to_numeric(pd.Series(weights)).fillna(0).tolist()
    if sizes and not all(0 <= size < np.inf for size in sizes):
        raise OnomaError("weights must be 0 or more")
    keys = None if groups is None else [None if pd.isna(group) else group for group in groups]
    tally = Tally(classifier)
    for number, batch in enumerate(batches):
        part = slice(number * BATCH_SIZE, (number + 1) * BATCH_SIZE)
        tally.add(batch, keys and keys[part], sizes and sizes[part])
    frame = pd.DataFrame(tally.rows(), columns=["group", *FIELDS])
    frame.attrs["rows_left_out"] = int(tally.statuses[text.EMPTY :].sum())
    return frame if groups is not None else frame.drop(columns="group")
