"""What the readers of curated lists share."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from onoma.world.sources.row import Row

# A list says nothing of how many people it stands for. It counts as a small country's worth.
_BEARERS_PER_LIST, _MIN_BEARERS, _MAX_MEAN_BEARERS = 1000, 0.3, 5


def weighted(names: Any) -> dict[str, float]:
    """Weights that average one, so that lists with and without weights can be joined."""
    if isinstance(names, Mapping):
        mean = sum(names.values()) / len(names)
        return {name: weight / mean for name, weight in names.items()}
    return dict.fromkeys(names, 1.0) if isinstance(names, Iterable) else {}


def _bearers(names: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    each = min(_BEARERS_PER_LIST / max(len(names), 1), _MAX_MEAN_BEARERS)
    for name, weight in sorted(names.items()):
        yield name, round(max(each * weight, _MIN_BEARERS), 2)


def list_rows(
    surnames: Mapping[str, float], given: Mapping[str, float], label: str, country: str, source: str
) -> Iterator[Row]:
    for name, count in _bearers(surnames):
        yield Row(name, label, count, "", country, source)
    for name, count in _bearers(given):
        yield Row("", label, count, name, country, source)
