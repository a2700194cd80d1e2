"""Estimates from Python's columns, and as DataFrames."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from onoma.arrays import Array, distinct
from onoma.errors import OnomaError
from onoma.estimates.outcomes import check_not_mixed, yes_or_no
from onoma.estimates.results import result_table
from onoma.estimates.tally import Columns, Tally
from onoma.names import text
from onoma.parsing.people import as_column


def _values(column: Any, size: int, name: str) -> list[Any]:
    """With None for each missing value, since no two NaN are equal."""
    values = pd.Series(as_column(column, size, name), dtype=object)
    found: list[Any] = values.where(values.notna(), None).tolist()
    if not all(issubclass(kind, Hashable) for kind in set(map(type, found))):
        raise OnomaError(f"`{name}` needs one plain value for each name, and has lists or the like")
    return found


def _weights(weights: list[Any]) -> Array:
    if any(isinstance(weight, str) and weight for weight in weights):
        raise OnomaError("weights must be numbers. As text, 1.200 could mean two things")
    sizes: Array = pd.to_numeric(pd.Series(weights)).fillna(0).to_numpy(np.float64)
    if not ((sizes >= 0) & (sizes < np.inf)).all():
        raise OnomaError("weights must be 0 or more")
    return sizes


def _outcome(value: Any) -> float:
    if isinstance(value, str):
        number = {"": np.nan, "0": 0.0, "1": 1.0}.get(value.strip(), yes_or_no(value))
    else:
        number = np.nan if value is None else float(value) if hasattr(value, "__float__") else None
    if number is None or np.isinf(number):
        raise OnomaError(
            f"an outcome must be yes or no, a number or missing, not {str(value)[:40]!r}"
        )
    return number


def _by_columns(by: Any) -> Mapping[Any, Any] | None:
    """The columns of a table of pandas, Polars or Arrow, or of a dict."""
    if isinstance(by, Mapping):
        return by
    headers = getattr(by, "column_names", None) or (
        by.columns if hasattr(type(by), "columns") else ()
    )
    return {header: by[header] for header in headers} if len(headers) > 1 else None


def check_same_order(names: Any, outcome: Any) -> None:
    """Columns are paired by position, where pandas would have paired these by their index."""
    both = isinstance(names, pd.Series) and isinstance(outcome, pd.Series)
    if both and not names.index.equals(outcome.index) and set(names.index) == set(outcome.index):
        raise OnomaError(
            "`names` and `outcome` have the same index in different orders. Put them in one order"
        )


def read_columns(
    size: int, by: Any, weights: Any, cluster: Any, outcome: Any = None
) -> tuple[Columns, list[str]]:
    """And the headers of `by`."""
    table = {} if by is None else _by_columns(by) or {"group": by}
    groups = zip(*(_values(column, size, "by") for column in table.values()), strict=True)
    columns = Columns(list(groups) if table else None)
    if weights is not None:
        columns = columns._replace(weights=_weights(_values(weights, size, "weights")))
    if cluster is not None:
        ids = _values(cluster, size, "cluster")
        columns = columns._replace(clusters=["" if own is None else str(own) for own in ids])
    if outcome is not None:
        values, places = distinct(_values(outcome, size, "outcome"))
        numbers = np.array(list(map(_outcome, values)))
        has_words = any(isinstance(value, str) and value.strip() for value in values)
        check_not_mixed(has_words, set(numbers[~np.isnan(numbers)]) <= {0, 1})
        columns = columns._replace(outcomes=numbers[places])
    return columns, list(map(str, table))


def as_frame(rows: Sequence[Any], tally: Tally, by: list[str], compared: bool) -> pd.DataFrame:
    header, cells = result_table(rows, by, compared)
    frame = pd.DataFrame(cells, columns=header)
    frame.attrs["rows_left_out"] = int(tally.statuses[text.EMPTY :].sum()) + tally.without_outcome
    return frame
