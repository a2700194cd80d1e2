"""`predict` and `tag`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.cli.help import Command
from onoma.errors import OnomaError, say

if TYPE_CHECKING:
    from onoma.answers.fields import Request
    from onoma.answers.scorer import Scorer
    from onoma.cli.source import Source
    from onoma.parsing.people import Rows
    from onoma.tables.destination import Destination
    from onoma.tables.table import Table

_PRIOR_HELP = "A file of origins and their shares in the list, as `onoma shares` writes"


def _request(scorer: "Scorer", wanted: dict[str, Any]) -> "Request":
    from onoma.answers.fields import Request

    groups, maps, categories = wanted.pop("groups"), wanted.pop("maps"), None
    if groups or maps:
        from onoma.cli.maps import read_categories

        categories = read_categories(scorer, groups, maps)
    return Request(**wanted, categories=categories)


def _fields_wanted(chosen: dict[str, Any]) -> dict[str, Any]:
    names = ("top_k", "coverage", "groups", "maps", "all_probabilities", "bearers")
    return {name: chosen.pop(name) for name in names}


def _write_tagged(
    scorer: "Scorer",
    wanted: dict[str, Any],
    source: "Source",
    table: "Table",
    to: "Destination",
    prefix: str = "",
) -> str:
    """Returns the count of statuses, in words."""
    import numpy as np

    from onoma.answers.fields import prediction_fields, taken
    from onoma.names.text import STATUSES, label_key
    from onoma.tables.writing import write_table

    request = _request(scorer, wanted | {"surname": source.shows_surname})

    def fields(rows: "Rows") -> dict[str, Any]:
        return {
            prefix + name: own for name, own in prediction_fields(scorer, rows, request).items()
        }

    blank = fields(source.rows(scorer, source.typed(scorer, [])))
    statuses = np.zeros(len(STATUSES), np.int64)
    blocks = source.read(scorer, table, fields)
    if clashes := [name for name in blank if label_key(name) in map(label_key, table.header)]:
        raise OnomaError(
            f"{table.name} already has a column {clashes[0]!r}. Name the new ones apart, as with --prefix onoma_"
        )

    def pieces() -> Iterator[tuple[Any, Any]]:
        for block in blocks:
            added = block.result
            codes = added[f"{prefix}origin_status"].codes
            statuses[:] += np.bincount(codes, minlength=len(statuses))
            yield from ((chunk, taken(added, rows)) for chunk, rows in block.pieces())

    write_table(table, blank, pieces(), to)
    return f"{statuses.sum():,} rows: {source.summary(statuses)}.{source.order_advice()}"


@click.command(cls=Command)
@click.argument("names", nargs=-1)
@options.model
@options.fields(top_k=3)
@options.full_name
@options.split_names
@options.country
@click.option("--prior", metavar="FILE|equal", help=f"{_PRIOR_HELP}; or equal.")
@options.format()
def predict(
    names: tuple[str, ...],
    model: str | None,
    family_file: str | None,
    prior: str | None,
    format: str,
    **chosen: Any,
) -> None:
    """Rank the origins of each name. With none, read one a line from standard input."""
    from onoma.answers.intake import look_like_full_names
    from onoma.cli.priors import with_chosen_prior
    from onoma.cli.source import FULL_NAME_ADVICE, Source
    from onoma.tables.destination import Destination
    from onoma.tables.reading import STANDARD_INPUT, open_table
    from onoma.tables.table import Chunk, Table

    wanted, to = _fields_wanted(chosen), Destination(None, format)
    piped = names in ((), (STANDARD_INPUT,))
    source = Source(
        STANDARD_INPUT, header=False, na_values=None if piped else "", show_progress=False, **chosen
    )
    scorer = with_chosen_prior(options.open_model(model, family_file), prior, source)
    if piped:
        with open_table(source.file, source.options(plain_list=True)) as table:
            _write_tagged(scorer, wanted, source, table, to)
        return
    # Under a locale that is not UTF-8, a terminal's UTF-8 arrives as escaped bytes.
    typed = [name.encode(errors="surrogateescape").decode(errors="replace") for name in names]
    if source.full_name is None:
        source.full_name = False
        if look_like_full_names(typed, scorer):
            say(f"These look like full names. {FULL_NAME_ADVICE}.")
    chunk = Chunk([[name] for name in typed], range(len(typed)))
    _write_tagged(scorer, wanted, source, Table("the names", "list", ["name"], iter([chunk])), to)


@click.command(cls=Command)
@click.argument("file")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Its ending (.csv, .tsv, .jsonl, .xlsx, .parquet, .csv.gz) sets its format.  [default: standard output]",
)
@options.model
@options.fields(top_k=1)
@options.full_name
@options.split_names
@options.country
@click.option(
    "--prior",
    metavar="FILE|equal|estimate",
    help=f"{_PRIOR_HELP}; equal; or estimate, to take them from this list.",
)
@click.option(
    "--weight", metavar="COLUMN", help="For --prior estimate: how many people each row stands for."
)
@click.option("--prefix", default="", help="Put this before the name of each new column.")
@options.reading
@options.format(default=None)
@click.option("--output-encoding", help="[default: the input's]")
@click.option("--output-delimiter", help="[default: the input's]")
def tag(
    output: Path | None,
    model: str | None,
    family_file: str | None,
    prior: str | None,
    weight: str | None,
    prefix: str,
    format: str | None,
    output_encoding: str | None,
    output_delimiter: str | None,
    **chosen: Any,
) -> None:
    """Write a table again with prediction columns added."""
    from onoma.cli.priors import with_chosen_prior
    from onoma.cli.source import Source
    from onoma.tables.destination import check_apart, check_ending, destination_for
    from onoma.tables.reading import open_table

    wanted, output = _fields_wanted(chosen), None if output == Path("-") else output
    source = Source(**chosen)
    if weight and prior != "estimate":
        raise OnomaError("--weight only has a use with --prior estimate")
    check_ending(output, format)
    check_apart(source.file, output)
    scorer = with_chosen_prior(options.open_model(model, family_file), prior, source, weight)
    with open_table(source.file, source.options(weight)) as table:
        to = destination_for(table, output, format, output_encoding, output_delimiter)
        if source.split_names and to.format == "xlsx" and getattr(table, "ending", None):
            raise OnomaError(
                "--split-names adds rows, which would break the workbook's formulas. Write CSV instead"
            )
        source.show_progress = output is not None or not sys.stdout.isatty()
        counts = _write_tagged(scorer, wanted, source, table, to, prefix)
    source.say_unknown_countries()
    say(f"{source.what_was_read} {counts}")
