"""Probabilities -> the fields of a prediction, the same through every door."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

import numpy as np

from onoma.answers.cores import on_all_cores
from onoma.answers.scorer import Scorer
from onoma.arrays import Array, in_turn
from onoma.errors import OnomaError
from onoma.estimates.categories import Categories
from onoma.names.coded import Coded
from onoma.names.text import NOT_A_NAME, STATUSES, answered
from onoma.parsing.people import People, Rows

if TYPE_CHECKING:
    import pandas as pd

SET_SEPARATOR = "|"
_FEW_VALUES = 1000


class Choice(NamedTuple):
    """A column of text, as places in a list. -1 is a missing value."""

    codes: Array
    values: Sequence[str]

    def take(self, blank: Any = None) -> Array:
        return np.array([*self.values, blank], object).take(self.codes)

    def compact(self) -> "Choice":
        """With no more values than rows."""
        if len(self.values) <= max(len(self.codes), _FEW_VALUES):
            return self
        used, codes = np.unique(self.codes.clip(0), return_inverse=True)
        values = [self.values[place] for place in used.tolist()]
        return Choice(np.where(self.codes < 0, -1, codes), values)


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
    categories: Categories | None = None  # the groups, or the user's own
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
    name: str, probabilities: Array, best: Array, values: Sequence[str], top_k: int
) -> dict[str, Column]:
    """The top `top_k` of each row, of which `best` is the first. It spoils `probabilities`."""
    fields: dict[str, Column] = {}
    cells = probabilities.reshape(-1)
    row_starts = np.arange(0, len(cells), len(values))
    for place in range(1, min(top_k, len(values)) + 1):
        field = name if place == 1 else f"{name}_{place}"
        best = best if place == 1 else probabilities.argmax(axis=1)
        fields[field] = Choice(best, values)
        fields[f"{field}_p"] = cells.take(row_starts + best)
        cells[row_starts + best] = -1
    return fields


def _each(prefix: str, names: Sequence[str], probabilities: Array) -> dict[str, Column]:
    return {prefix + name: row for name, row in zip(names, probabilities.T.copy(), strict=True)}


def _of_batch(scorer: Scorer, request: Request, people: People) -> dict[str, Column]:
    probabilities, status, bearers, best = scorer.answer(people)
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
    by_group = {}
    if request.categories:
        names, merge = request.categories
        merged = probabilities @ merge
        by_group = _each("p_group_", names, merged) if request.all_probabilities else {}
        extras |= _ranked("origin_group", merged, merged.argmax(axis=1), names, 1)
    if request.bearers:
        extras["origin_bearers"] = np.maximum(bearers.round(), bearers > 0).astype(np.int64)
    if request.all_probabilities:
        extras |= _each("p_", labels, probabilities) | by_group
    top = _ranked("origin", probabilities, best, labels, request.top_k)

    unanswered = np.flatnonzero(~answered(status))
    for column in (*top.values(), *extras.values()):
        if isinstance(column, Choice):
            column.codes[unanswered] = -1
        else:
            column[unanswered] = -1 if is_count(column) else np.nan
    return {**top, "origin_status": Choice(status, STATUSES), **extras}


def _joined(parts: list[Any]) -> Column:
    if not isinstance(parts[0], Choice):
        return np.concatenate(parts)
    if all(part.values is parts[0].values for part in parts):
        return Choice(np.concatenate([part.codes for part in parts]), parts[0].values)
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    codes = [np.where(p.codes < 0, -1, p.codes + n) for p, n in zip(parts, starts, strict=False)]
    return Choice(np.concatenate(codes), [value for part in parts for value in part.values])


def taken(fields: Mapping[str, Column], rows: Array | slice) -> dict[str, Column]:
    return {
        name: Choice(column.codes[rows], column.values).compact()
        if isinstance(column, Choice)
        else column[rows]
        for name, column in fields.items()
    }


def prediction_fields(scorer: Scorer, rows: Rows, request: Request) -> dict[str, Column]:
    """The columns for each row, without pandas."""
    people = rows.people
    fields, *more = on_all_cores(functools.partial(_of_batch, scorer, request), people)
    if more:
        fields = {
            name: _joined([own, *(batch[name] for batch in more)]) for name, own in fields.items()
        }
    if request.surname:
        status = cast(Choice, fields["origin_status"]).codes
        surnames = Coded.of(people.surnames)
        fields["origin_surname"] = Choice(
            np.where(status < NOT_A_NAME, surnames.codes, -1), surnames.values
        )
    if not in_turn(rows.places, len(people)):
        fields = taken(fields, rows.places)
    if rows.cells is not None:
        places = np.arange(len(rows.cells))
        fields["origin_person"] = Choice(places, rows.texts)
        fields["origin_position"] = places - rows.cells.searchsorted(rows.cells) + 1
    return fields


def as_frame(fields: Mapping[str, Column], index: Any) -> "pd.DataFrame":
    import pandas as pd  # only now: the command line does without it

    def convert(column: Column) -> Any:
        if not isinstance(column, Choice):
            return (
                pd.arrays.IntegerArray(column, column < 0)
                if is_count(column)
                else column.astype(float)
            )
        texts = (
            _short_texts(tuple(column.values))
            if len(column.values) < _FEW_VALUES
            else _as_texts(column.values)
        )
        return texts.take(column.codes, allow_fill=bool(column.codes.min(initial=0) < 0))

    return pd.DataFrame(
        {name: convert(column) for name, column in fields.items()}, index, copy=False
    )


def _as_texts(values: Sequence[str]) -> Any:
    """In the type that this pandas uses for text."""
    import pandas as pd

    try:
        return pd.Index([*values, ""]).array
    except UnicodeEncodeError:  # half of a character, which Arrow cannot hold
        return _as_texts([value.encode(errors="replace").decode() for value in values])


_short_texts = functools.lru_cache(maxsize=8)(_as_texts)  # labels or statuses
