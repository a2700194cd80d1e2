"""`shares`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.cli.help import Command
from onoma.errors import OnomaError, needs_extra, say

if TYPE_CHECKING:
    from onoma.answers.scorer import Scorer
    from onoma.cli.source import Source
    from onoma.estimates.shares import Share
    from onoma.estimates.tally import Tally

_SHOWN_SHARE = 0.002  # in the table; csv and jsonl give every origin
_BAR_WIDTH = 20
_PICTURES = (".png", ".svg", ".pdf")
_MAP_HEADERS = ("origin", "origins", "group", "label", "from")


def _with_bars(rows: "list[Share]") -> Iterator[list[Any]]:
    from onoma.tables.terminal import bar

    for group, members in groupby(rows, lambda row: row.group):
        own = list(members)
        large = [row for row in own if row.share >= _SHOWN_SHARE]
        yield from ([*row, bar(row.share / own[0].share, _BAR_WIDTH)] for row in large)
        if small := [row.share for row in own[len(large) :]]:
            yield [group, f"({len(small)} others)", sum(small), *[None] * 5, ""]


def _values(group: Any) -> tuple[str, ...]:
    return tuple(group or ())


def _group_headers(headers: list[str], taken: Sequence[str]) -> list[str]:
    """The columns' own headers, unless one would repeat another in the result."""
    stand_ins = ["group", *(f"group_{n}" for n in range(2, len(headers) + 1))]
    return [
        stand_ins[n] if own in ("", *taken, *headers[:n]) else own for n, own in enumerate(headers)
    ]


def tally_file(
    scorer: "Scorer", source: "Source", by: Sequence[str], weight: str | None
) -> "tuple[Tally, list[str]]":
    """The file's people, and the headers of the columns `by`. A group is a tuple of their values."""
    from onoma.estimates.tally import Tally
    from onoma.names.text import label_key
    from onoma.tables.columns import find_column
    from onoma.tables.numbers import NumberColumn
    from onoma.tables.reading import open_table

    tally = Tally(scorer)
    spellings: dict[tuple[int, str], str] = {}

    def merged(cells: list[str], place: int) -> Iterator[str]:
        """Leeds and LEEDS are one group, shown as first met."""
        shown = {
            cell: spellings.setdefault((place, label_key(cell)), cell.strip())
            for cell in dict.fromkeys(cells)
        }
        return map(shown.__getitem__, cells)

    with open_table(source.file, source.options(*by, weight)) as table:
        found = (find_column(table, (), column, "--by") for column in by)
        places = list(dict.fromkeys(place for place in found if place is not None))
        weight_at = find_column(table, (), weight, "--weight")
        sizes = NumberColumn(table, weight_at or 0, blank=0, markers=source.missing)
        for chunk, people in source.read(scorer, table):
            groups = list(zip(*(merged(chunk.column(at), at) for at in places), strict=True))
            tally.add(people, groups or None, None if weight_at is None else sizes.read(chunk))
    return tally, [table.header[place].strip() for place in places]


@click.command(cls=Command)
@click.argument("file")
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Estimate each value of this column apart. Repeat it for each pair of values.",
)
@click.option("--weight", metavar="COLUMN", help="How many people each row stands for.")
@click.option("--groups", is_flag=True, help="Add origins up by group, such as Slavic or Nordic.")
@click.option(
    "--map",
    "maps",
    multiple=True,
    metavar="FILE|OURS=YOURS",
    help="Add origins or groups up by your own categories. A file has the two as columns.",
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw a figure, as .png, .svg or .pdf.",
)
@options.summary
def shares(
    by: tuple[str, ...],
    weight: str | None,
    groups: bool,
    maps: tuple[str, ...],
    plot: Path | None,
    model: str | None,
    family_file: str | None,
    format: str,
    **chosen: Any,
) -> None:
    """Estimate a list's make-up, with intervals."""
    from onoma.cli.maps import read_maps
    from onoma.cli.source import Source
    from onoma.estimates.categories import chosen_categories
    from onoma.estimates.shares import Share, share_rows
    from onoma.files import write_bytes
    from onoma.names.text import EMPTY, label_key
    from onoma.tables.destination import check_apart
    from onoma.tables.printing import write_rows

    source = Source(**chosen)
    if plot:
        if plot.suffix.lower() not in _PICTURES:
            raise OnomaError(f"--plot needs a name that ends in .png, .svg or .pdf, not {plot}")
        check_apart(source.file, plot)
        with needs_extra("plot", "--plot"):
            from onoma.estimates.shares_plot import shares_picture
    scorer = options.open_model(model, family_file)
    headers = set(_MAP_HEADERS) - set(map(label_key, scorer.labels))
    own = {old: new for old, new in read_maps(maps).items() if label_key(old) not in headers}
    categories = chosen_categories(scorer.labels, scorer.groups, groups, own)
    tally, by_headers = tally_file(scorer, source, by, weight)
    rows = share_rows(tally, categories)

    if plot:
        named = [row._replace(group=", ".join(_values(row.group))) for row in rows]
        write_bytes(plot, shares_picture(named, ", ".join(by_headers), plot.suffix[1:].lower()))
    header = [*_group_headers(by_headers, Share._fields), *Share._fields[1:]]
    shown: Iterable[Sequence[Any]] = rows
    if format == "table":
        header, shown = [*header, ""], _with_bars(rows)
    write_rows(header, ([*_values(group), *rest] for group, *rest in shown), format)
    left_out = tally.statuses.copy()
    left_out[:EMPTY] = 0
    unweighted = f"; {tally.weightless:,} with no weight" if tally.weightless else ""
    counts = f"{tally.statuses.sum():,} rows. Left out: {source.summary(left_out)}{unweighted}."
    source.say_unknown_countries()
    say(f"{source.what_was_read} {counts}{source.order_advice()}")
