"""`shares`."""

from itertools import groupby
from typing import Any

import click

from onoma.cli import options
from onoma.errors import say

_SHOWN_SHARE = 0.002  # in the table; csv and jsonl give every origin


def _with_bars(rows: list[tuple[Any, ...]]) -> list[list[Any]]:
    from onoma.tables.terminal import bar

    shown = []
    for group, members in groupby(rows, lambda row: row[0]):
        own = list(members)
        large = [row for row in own if row[2] >= _SHOWN_SHARE]
        shown += [[*row, bar(row[2] / own[0][2])] for row in large]
        if len(large) < len(own):
            shown.append(
                [
                    group,
                    f"({len(own) - len(large)} others)",
                    sum(row[2] for row in own[len(large) :]),
                    None,
                    None,
                    "",
                ]
            )
    return shown


@click.command()
@click.argument("file")
@click.option("--by", metavar="COLUMN", help="Estimate each value of this column apart.")
@click.option("--weight", metavar="COLUMN", help="How many people each row stands for.")
@options.model
@options.full_name
@options.split_names
@options.country
@options.reading
@options.format()
def shares(
    by: str | None, weight: str | None, model: str | None, format: str, **given: Any
) -> None:
    """Estimate a list's make-up, with intervals."""
    from onoma.answers.shares import FIELDS, Tally
    from onoma.cli.names import Source
    from onoma.names.text import EMPTY, label_key
    from onoma.tables.columns import find_column
    from onoma.tables.numbers import NumberColumn
    from onoma.tables.printing import write_rows
    from onoma.tables.reading import open_table

    source = Source(**given)
    classifier = options.open_model(model)
    tally = Tally(classifier)
    weightless = 0
    spellings: dict[str, str] = {}  # "Leeds" and "LEEDS " are one group, shown as first met
    with open_table(source.file, source.options(by, weight)) as table:
        group_at, weight_at = (
            find_column(table, (), by, "--by"),
            find_column(table, (), weight, "--weight"),
        )
        sizes = NumberColumn(table, weight_at or 0, blank=0, markers=source.missing)
        for chunk, people in source.read(classifier, table):
            groups = weights = None
            if group_at is not None:
                cells = chunk.column(group_at)
                merged = {
                    cell: spellings.setdefault(label_key(cell), cell.strip())
                    for cell in dict.fromkeys(cells)
                }
                groups = [merged[cell] for cell in cells]
            if weight_at is not None:
                weights = sizes.read(chunk)
                weightless += sum(
                    1
                    for name, size in zip(people.surnames, weights, strict=True)
                    if name and not size
                )
            tally.add(people, groups, weights)

    header, rows = ["group", *FIELDS], tally.rows()
    if group_at is not None and table.header[group_at].strip() not in ("", *FIELDS):
        header[0] = table.header[group_at].strip()
    first = int(group_at is None)
    if format == "table":
        write_rows([*header[first:], ""], (row[first:] for row in _with_bars(rows)), format)
    else:
        write_rows(header[first:], (row[first:] for row in rows), format)
    left_out = tally.statuses.copy()
    left_out[:EMPTY] = 0
    unweighted = f"; {weightless:,} with no weight" if weightless else ""
    counts = f"{tally.statuses.sum():,} rows. Left out: {source.summary(left_out)}{unweighted}."
    source.say_unknown_countries()
    say(f"{source.what_was_read} {counts}")
