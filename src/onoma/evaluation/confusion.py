"""What is taken for what, as the report's tables give it."""

import math
from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from onoma.arrays import Array
from onoma.evaluation.metrics import ENOUGH_ROWS, Outcomes

MAX_MATRIX_LABELS = 120
_PANEL_COLUMNS = 8  # as many counts as fit across a phone
_PANEL_ROWS = 6  # leaves columns for labels from outside the panel
_SHOWN_PAIRS = 16
_SHOWN_RIVALS = 2


def matrix_order(outcomes: Outcomes, groups: Mapping[str, str]) -> list[int]:
    """Labels by group and then by name. Of very many, only the largest are kept."""
    largest = np.argsort(-rows_by_label(outcomes), kind="stable")[:MAX_MATRIX_LABELS].tolist()
    return sorted(largest, key=lambda n: (groups.get(outcomes.labels[n], ""), outcomes.labels[n]))


def rows_by_label(outcomes: Outcomes) -> Array:
    """Each label's rows, with those that got no answer."""
    return np.bincount(outcomes.truth, minlength=len(outcomes.labels))


class Matrix(NamedTuple):
    """The confusion matrix, or a part of it."""

    title: str
    rows: list[str]
    columns: list[str]
    counts: Array  # [rows, columns]
    sizes: Array  # [rows]: all of each label's test rows, in these columns or not

    @property
    def shares(self) -> Array:
        shares: Array = self.counts / np.maximum(self.sizes, 1)[:, None]
        return shares


def whole_matrix(outcomes: Outcomes, groups: Mapping[str, str]) -> Matrix:
    order = matrix_order(outcomes, groups)
    labels = [outcomes.labels[n] for n in order]
    counts = outcomes.confusion()[np.ix_(order, order)]
    return Matrix("", labels, labels, counts, rows_by_label(outcomes)[order])


def panels(outcomes: Outcomes, groups: Mapping[str, str]) -> list[Matrix]:
    """The matrix in pieces small enough to print their counts: a few labels of one group,
    against themselves and the labels that they are most taken for."""
    if len(outcomes.labels) <= _PANEL_COLUMNS:
        return [whole_matrix(outcomes, groups)]
    counts = outcomes.confusion()
    sizes = rows_by_label(outcomes)
    labels = np.array(outcomes.labels, object)
    tested = [n for n in matrix_order(outcomes, groups) if sizes[n]]
    pieces = []
    for group, in_group in groupby(tested, lambda n: groups.get(labels[n], "")):
        members = list(in_group)
        for rows in np.array_split(members, math.ceil(len(members) / _PANEL_ROWS)):
            drawn = (counts[rows] / sizes[rows, None]).sum(axis=0)  # [labels]
            others = [n for n in np.argsort(-drawn, kind="stable") if drawn[n] and n not in rows]
            columns = [*rows, *others][:_PANEL_COLUMNS]
            cells = counts[np.ix_(rows, columns)]
            pieces.append(
                Matrix(group, list(labels[rows]), list(labels[columns]), cells, sizes[rows])
            )
    return pieces


def _mistakes(outcomes: Outcomes) -> Array:
    counts = outcomes.confusion()
    np.fill_diagonal(counts, 0)
    return counts


def mostly_taken_for(outcomes: Outcomes) -> dict[str, list[tuple[str, int]]]:
    """Each label's commonest wrong answers, with their counts."""
    return {
        label: [
            (outcomes.labels[n], int(row[n]))
            for n in np.argsort(-row, kind="stable")[:_SHOWN_RIVALS]
            if row[n]
        ]
        for label, row in zip(outcomes.labels, _mistakes(outcomes), strict=True)
    }


def confused_pairs(outcomes: Outcomes) -> list[dict[str, Any]]:
    """The mistakes that take the largest share of a label's rows, where it has enough."""
    counts = _mistakes(outcomes)
    sizes = rows_by_label(outcomes)
    pairs = [
        {
            "label": outcomes.labels[row],
            "predicted": outcomes.labels[column],
            "rows": counts[row, column],
            "of": sizes[row],
        }
        for row, column in np.argwhere(counts).tolist()
        if sizes[row] >= ENOUGH_ROWS
    ]
    return sorted(pairs, key=lambda pair: -pair["rows"] / pair["of"])[:_SHOWN_PAIRS]
