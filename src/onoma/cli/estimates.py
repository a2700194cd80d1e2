"""`shares` and `rates`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from onoma.cli import options
from onoma.cli.help import Command
from onoma.errors import OnomaError, needs_extra, say

_PICTURES = (".png", ".svg", ".pdf")
_EVERY_DIGIT = 30  # rates come rounded already


def _estimate(
    outcome: str | None,
    reference: str | None,
    by: Sequence[str],
    weight: str | None,
    cluster: str | None,
    groups: bool,
    maps: Sequence[str],
    plot: Path | None,
    model: str | None,
    family_file: str | None,
    format: str,
    **chosen: Any,
) -> None:
    """Rates where there is an outcome, and else shares."""
    from onoma.cli.maps import read_categories
    from onoma.cli.plain_table import write_estimates
    from onoma.cli.source import Source
    from onoma.cli.tallying import summary, tally_file
    from onoma.estimates.rates import DETAIL, LEAST_PEOPLE, rate_rows
    from onoma.estimates.results import result_table
    from onoma.estimates.shares import share_rows
    from onoma.estimates.tally import Tally
    from onoma.files import write_bytes
    from onoma.tables.destination import check_apart
    from onoma.tables.printing import write_rows
    from onoma.tables.table import DECIMALS

    source = Source(**chosen)
    if plot:
        if plot.suffix.lower() not in _PICTURES:
            raise OnomaError(f"--plot needs a name that ends in .png, .svg or .pdf, not {plot}")
        check_apart(source.file, plot)
        with needs_extra("plot", "--plot"):
            from onoma.estimates import plots
    scorer = options.open_model(model, family_file)
    categories = read_categories(scorer, groups, maps)
    tally = Tally(scorer, DETAIL if outcome else 1)
    headers = tally_file(tally, scorer, source, by, weight, cluster, outcome)
    rows: Any
    if outcome:
        rows, too_small = rate_rows(tally, categories, reference)
    else:
        rows, too_small = share_rows(tally, categories, reference), 0

    if plot:
        named = [row._replace(group=", ".join(row.group) if row.group else None) for row in rows]
        figure = (
            plots.rates_figure(named, outcome, reference, tally.yes_or_no)
            if outcome
            else plots.shares_figure(named, ", ".join(headers))
        )
        write_bytes(plot, plots.picture(figure, plot.suffix[1:].lower()))
    if format == "table":
        write_estimates(rows, headers, reference, tally.yes_or_no)
    else:
        write_rows(
            *result_table(rows, headers, reference is not None),
            format,
            _EVERY_DIGIT if outcome else DECIMALS,
        )
    source.say_unknown_countries()
    shown = {row.group for row in rows}
    if lacking := [
        ", ".join(group) or "(blank)" for group in tally.groups if group and group not in shown
    ]:
        more = f" and {len(lacking) - 10:,} more" if len(lacking) > 10 else ""
        say(f"Too few usable rows, and so no estimate, for: {'; '.join(lacking[:10])}{more}.")
    small = (
        f" About {too_small:,} rows are of origins with under {LEAST_PEOPLE} people, "
        "or in one cluster, which get no rate."
    )
    say(summary(tally, source) + (small if too_small else ""))


@click.command(cls=Command)
@click.argument("file")
@click.option(
    "--reference", metavar="VALUE", help="Add each share's difference from this value of --by."
)
@options.estimate
def shares(**chosen: Any) -> None:
    """Estimate a list's make-up, with intervals."""
    if chosen["reference"] is not None and not chosen["by"]:
        raise OnomaError("--reference is a value of --by, so it needs --by")
    _estimate(None, **chosen)


@click.command(cls=Command)
@click.argument("file")
@click.option(
    "--outcome", metavar="COLUMN", required=True, help="Yes or no, 1 or 0, or any number."
)
@click.option(
    "--reference",
    metavar="ORIGIN",
    help="Add each rate's difference from this origin, group or category.",
)
@options.estimate
def rates(**chosen: Any) -> None:
    """Estimate an outcome's mean for each origin, with intervals. It is for auditing groups."""
    if not chosen["outcome"]:
        raise OnomaError("--outcome needs a column's header or number")
    _estimate(**chosen)
