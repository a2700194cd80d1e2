"""Probabilities -> the fields of a prediction, the same through every door."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.estimates.categories import chosen_categories
from onoma.names.text import NOT_A_NAME, STATUSES, answered
from onoma.parsing.people import People

if TYPE_CHECKING:
    import pandas as pd

SET_SEPARATOR = "|"


class Choice(NamedTuple):
    """A column of text, as places in a list. -1 is a missing value."""

    codes: Array
    values: Sequence[str]

    def take(self, blank: Any = None) -> Array:
        return np.array([*self.values, blank], object).take(self.codes)


# An array holds probabilities, with NaN for a missing value, or counts, with -1.
Column: TypeAlias = "Choice | Array"


def is_count(column: Array) -> bool:
    return column.dtype.kind == "i"


def missing(column: Array) -> Array:
    return column < 0 if is_count(column) else np.isnan(column)


def check_top_k(top_k: int) -> None:
    if (type(top_k) is not int and not isinstance(top_k, Integral)) or top_k < 1:
        raise OnomaError(f"top_k must be a whole number from 1 up, not {top_k!r}")


@dataclass(frozen=True)
class Request:
    """Which fields are wanted."""

    top_k: int = 3
    coverage: float | None = None
    groups: bool = False
    all_probabilities: bool = False
    bearers: bool = False
    surname: bool = False

    def __post_init__(self) -> None:
        check_top_k(self.top_k)
        if self.coverage is not None and not 0 < self.coverage < 1:
            raise OnomaError(f"coverage must be above 0 and below 1, not {self.coverage!r}")


def set_sizes(probabilities: Array, coverage: float) -> Array:
    """How many of each row's likeliest labels reach the coverage."""
    reached = np.sort(probabilities, axis=1)[:, ::-1].cumsum(axis=1)
    sizes: Array = np.minimum((reached < coverage).sum(axis=1) + 1, probabilities.shape[1])
    return sizes


def _ranked(
    name: str, probabilities: Array, values: Sequence[str], top_k: int
) -> dict[str, Column]:
    """The best `top_k` of each row. It spoils `probabilities`."""
    fields: dict[str, Column] = {}
    cells = probabilities.reshape(-1)
    row_starts = np.arange(0, len(cells), len(values))
    for place in range(1, min(top_k, len(values)) + 1):
        field = name if place == 1 else f"{name}_{place}"
        best = probabilities.argmax(axis=1)
        fields[field] = Choice(best, values)
        fields[f"{field}_p"] = cells.take(row_starts + best)
        cells[row_starts + best] = -1
    return fields


def prediction_fields(scorer: Scorer, people: People, request: Request) -> dict[str, Column]:
    """The columns for one batch, without pandas."""
    probabilities, status, bearers = scorer.answer(people)
    labels = scorer.labels
    extras: dict[str, Column] = {}
    if request.coverage is not None:
        order = np.argsort(-probabilities, axis=1, kind="stable")
        sizes = set_sizes(probabilities, request.coverage)
        ranked = np.array(labels, object)[order[:, : sizes.max(initial=0)]].tolist()
        sets = [
            SET_SEPARATOR.join(row[:size]) for row, size in zip(ranked, sizes.tolist(), strict=True)
        ]
        extras["origin_set"] = Choice(np.arange(len(sets)), sets)
    if request.groups:
        names, merge = chosen_categories(labels, scorer.groups, groups=True)
        extras |= _ranked("origin_group", probabilities @ merge, names, 1)
    if request.bearers:
        extras["origin_bearers"] = np.maximum(bearers.round(), bearers > 0).astype(np.int64)
    if request.all_probabilities:
        extras |= {
            f"p_{label}": row for label, row in zip(labels, probabilities.T.copy(), strict=True)
        }
    top = _ranked("origin", probabilities, labels, request.top_k)

    unanswered = np.flatnonzero(~answered(status))
    for column in (*top.values(), *extras.values()):
        if isinstance(column, Choice):
            column.codes[unanswered] = -1
        else:
            column[unanswered] = -1 if is_count(column) else np.nan
    if request.surname:
        shown = np.where(status < NOT_A_NAME, np.arange(len(people)), -1)
        extras["origin_surname"] = Choice(shown, people.surnames)
    return {**top, "origin_status": Choice(status, STATUSES), **extras}


def joined(batches: Sequence[Mapping[str, Column]]) -> dict[str, Column]:
    """Several batches' fields as one."""

    def join(parts: list[Any]) -> Column:
        if not isinstance(parts[0], Choice):
            return np.concatenate(parts, dtype=np.int64 if is_count(parts[0]) else np.float64)
        if all(part.values == parts[0].values for part in parts):
            return Choice(
                np.concatenate([part.codes for part in parts], dtype=np.intp), parts[0].values
            )
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = [
            np.where(p.codes < 0, -1, p.codes + start)
            for p, start in zip(parts, starts, strict=False)
        ]
        return Choice(np.concatenate(codes), [value for part in parts for value in part.values])

    return {name: join([batch[name] for batch in batches]) for name in batches[0]}


def as_frame(fields: Mapping[str, Column], index: Any) -> "pd.DataFrame":
    import pandas as pd  # only now: the command line does without it

    def convert(column: Column) -> Any:
        if not isinstance(column, Choice):
            return pd.arrays.IntegerArray(column, column < 0) if is_count(column) else column
        texts = (
            _short_texts(tuple(column.values))
            if len(column.values) < 1000
            else pd.Index(column.values).array
        )
        return texts.take(column.codes, allow_fill=bool(column.codes.min(initial=0) < 0))

    return pd.DataFrame(
        {name: convert(column) for name, column in fields.items()}, index, copy=False
    )


@functools.lru_cache(maxsize=8)
def _short_texts(values: tuple[str, ...]) -> Any:
    """Labels or statuses, in the type that this pandas uses for text."""
    import pandas as pd

    return pd.Index([*values, ""]).array
