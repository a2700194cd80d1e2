"""Counts a file's people, for `shares`, `rates` and `--prior estimate`."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.cli.source import Block, Source
from onoma.estimates.outcomes import check_not_mixed, yes_or_no
from onoma.estimates.tally import Columns, Tally, identified
from onoma.names.text import EMPTY, label_key
from onoma.tables.columns import find_column
from onoma.tables.numbers import NumberColumn
from onoma.tables.reading import open_table


def _numbers(column: NumberColumn, block: Block) -> Array:
    return np.fromiter(chain.from_iterable(map(column.read, block.chunks)), np.float64)


def tally_file(
    tally: Tally,
    scorer: Scorer,
    source: Source,
    by: Sequence[str] = (),
    weight: str | None = None,
    cluster: str | None = None,
    outcome: str | None = None,
) -> list[str]:
    """Returns the headers of the columns `by`. A group is a tuple of their values."""
    spellings: dict[tuple[int, str], str] = {}
    missing = {marker.casefold() for marker in source.missing}

    def merged(cells: list[str], place: int) -> Iterator[str]:
        """Leeds and LEEDS are one group, shown as first met."""
        shown = {
            cell: spellings.setdefault((place, label_key(cell)), cell.strip())
            for cell in dict.fromkeys(cells)
        }
        return map(shown.__getitem__, cells)

    def ids(cells: list[str]) -> list[str]:
        """Letter case may tell ids apart, so it counts."""
        return ["" if own.casefold() in missing else own for own in map(str.strip, cells)]

    words: set[str] = set()

    def word(cell: str) -> float | None:
        words.add(cell)
        return yes_or_no(cell)

    with open_table(source.file, source.options(*by, weight, cluster, outcome)) as table:
        found = (find_column(table, (), column, "--by") for column in by)
        places = list(dict.fromkeys(place for place in found if place is not None))
        weight_at = find_column(table, (), weight, "--weight")
        cluster_at = find_column(table, (), cluster, "--cluster")
        outcome_at = find_column(table, (), outcome, "--outcome")
        weights = NumberColumn(table, weight_at or 0, 0, source.missing)
        outcomes = NumberColumn(
            table, outcome_at or 0, np.nan, {*source.missing, *missing, "."}, word
        )
        for block in source.read(scorer, table, lambda rows: identified(scorer, rows)):
            groups = zip(*(merged(block.column(at), at) for at in places), strict=True)
            columns = Columns(
                list(groups) if places else None,
                None if weight_at is None else _numbers(weights, block),
                None if cluster_at is None else ids(block.column(cluster_at)),
                None if outcome_at is None else _numbers(outcomes, block),
            )
            tally.add(block.rows, columns, block.result)
    check_not_mixed(bool(words), tally.yes_or_no)
    return [table.header[place].strip() for place in places]


def summary(tally: Tally, source: Source) -> str:
    left_out = tally.statuses.copy()
    left_out[:EMPTY] = 0
    others = {"with no weight": tally.weightless, "with no outcome": tally.without_outcome}
    causes = [source.summary(left_out)] if left_out.any() else []
    causes += [f"{rows:,} {cause}" for cause, rows in others.items() if rows]
    counts = f"{tally.statuses.sum():,} rows. Left out: {'; '.join(causes) or 'none'}."
    return f"{source.what_was_read} {counts}{source.order_advice()}"
