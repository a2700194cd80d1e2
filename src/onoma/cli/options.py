"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import onoma
from onoma.errors import say

if TYPE_CHECKING:
    from onoma.answers.scorer import Scorer

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


model = _together(
    click.option(
        "--model",
        metavar="DIR",
        help="A model folder, or an MLflow models:/ or runs:/ address.  [default: the shipped model]",
    ),
    click.option(
        "--family-file", metavar="FILE", help="The code of a model of your own family. It is run."
    ),
)


def format(default: str | None = "table") -> Callable[[F], F]:
    choices = click.Choice(["table", "csv", "jsonl"])
    return click.option(
        "--format", type=choices, default=default, show_default=default or "the input's own"
    )


def _map(purpose: str) -> Callable[[F], F]:
    help = f"{purpose}, which take in origins or groups. A file has the two as columns."
    return click.option("--map", "maps", multiple=True, metavar="FILE|OURS=YOURS", help=help)


def fields(top_k: int) -> Callable[[F], F]:
    fraction = click.FloatRange(0, 1, min_open=True, max_open=True)
    return _together(
        click.option(
            "--top-k",
            "-k",
            type=click.IntRange(1),
            default=top_k,
            show_default=True,
            help="How many origins to rank.",
        ),
        click.option(
            "--coverage",
            type=fraction,
            help="Add origin_set: the fewest origins that reach this probability.",
        ),
        click.option(
            "--groups", is_flag=True, help="Add the likeliest group, such as Slavic or Nordic."
        ),
        _map("Add the likeliest of your own categories"),
        click.option(
            "--bearers",
            is_flag=True,
            help="Add how many people of the surname the model learnt from.",
        ),
        click.option(
            "--all-probabilities",
            is_flag=True,
            help="Add a p_LABEL column for every label, and any group.",
        ),
    )


full_name = _together(
    click.option(
        "--full-name/--no-full-name",
        default=None,
        help="The names are full names; or score each name whole.",
    ),
    click.option(
        "--surname-only",
        is_flag=True,
        help="Take the surname from a full name, and ignore the rest.",
    ),
    click.option(
        "--name-order",
        type=click.Choice(["auto", "given-first", "family-first"]),
        default="auto",
        help="For full names with no comma.",
    ),
)
split_names = click.option(
    "--split-names", metavar="SEP", help="A cell holds several people, with this between them."
)
country = click.option(
    "--country", metavar="CODE", help="Where the people live, as the prior: US, DEU or Japan."
)
reading = _together(
    click.option("--column", "-c", help="The column of names, by header or number."),
    click.option(
        "--given-column", metavar="COLUMN", help="Given names, as evidence beside the surname."
    ),
    click.option("--country-column", metavar="COLUMN", help="The same as --country, row by row."),
    click.option("--sheet", help="A workbook's sheet, by name or number."),
    click.option("--encoding", help="The file's encoding, such as cp1252 or gbk."),
    click.option("--delimiter", help="The file's delimiter: one character, or tab."),
    click.option("--header/--no-header", default=None, help="Whether the first row is a header."),
    click.option(
        "--quoting/--no-quoting",
        default=None,
        help="Whether quotation marks enclose cells, even over lines that look like rows.",
    ),
    click.option(
        "--na-values", metavar="LIST", help="Cells that mean no name, with commas between them."
    ),
)
# For the commands that read a file of people and print one table about them all.
summary = _together(model, full_name, split_names, country, reading, format())
# For `shares` and `rates`.
estimate = _together(
    click.option(
        "--by",
        multiple=True,
        metavar="COLUMN",
        help="Estimate each value of this column apart. Repeat it for each pair of values.",
    ),
    click.option("--weight", metavar="COLUMN", help="How many people each row stands for."),
    click.option(
        "--cluster",
        metavar="COLUMN",
        help="Rows with one value here belong together, as one person's do.",
    ),
    click.option(
        "--groups", is_flag=True, help="Add origins up by group, such as Slavic or Nordic."
    ),
    _map("Add up by your own categories"),
    click.option(
        "--plot",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Also draw a figure, as .png, .svg or .pdf.",
    ),
    summary,
)


def open_model(location: str | None, family_file: str | None) -> "Scorer":
    from onoma.answers.classifier import scorer_of

    scorer = scorer_of(onoma.load(location, family_file=family_file))
    own = location is None and Path("data/model").is_dir()
    hint = " For this project's own, add --model data/model." if own else ""
    say(
        f"Model: {location or 'shipped'} ({scorer.model.family}, {len(scorer.labels)} labels).{hint}"
    )
    return scorer
