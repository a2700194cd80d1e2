"""`evaluate`."""

from typing import TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.cli.help import Command
from onoma.errors import OnomaError, say

if TYPE_CHECKING:
    import pandas as pd

    from onoma.answers.scorer import Scorer

_OVERALL = "(all)"


def _with_countries_matched(labels: "pd.Series", known: list[str], model: "Scorer") -> "pd.Series":
    from onoma.evaluation.country_labels import labels_of_countries

    countries = labels_of_countries(model, sorted(set(labels.unique()) - set(known)))
    matched = {country: label for country, label in countries.items() if label}
    if matched:
        pairs = ", ".join(f"{country}={label}" for country, label in matched.items())
        say(
            f"Scored each country as the origin, or else the group, of most of its people: {pairs}."
        )
    if mixed := [country for country in countries if country not in matched]:
        say(f"No origin or group has most of the people of: {', '.join(mixed)}.")
    return labels.map({label: matched.get(label, label) for label in labels.unique()})


def _in_model_labels(rows: "pd.DataFrame", scorer: "Scorer") -> "pd.DataFrame":
    """The rows whose label the model has, in its spelling. The others are named."""
    from onoma.prepare.normalize import apply_label_map

    labels = [*scorer.groups.values(), *scorer.labels]
    respelt = apply_label_map(rows["label"], {label: label for label in labels})
    rows = rows.assign(label=_with_countries_matched(respelt, labels, scorer))
    known = rows["label"].isin(labels)
    if not known.all():
        lacking = ", ".join(
            f"{label} ({size:,})" for label, size in rows["label"][~known].value_counts().items()
        )
        say(
            f"Left out {(~known).sum():,} rows with labels that the model lacks: {lacking}. Map them with --map."
        )
    if not known.any():
        raise OnomaError(
            "none of the file's labels is one of the model's. `onoma info` lists those"
        )
    return rows[known]


@click.command(cls=Command)
@click.argument("file")
@click.option("--label-column", help="The column of labels, by header or number.")
@click.option(
    "--map",
    "maps",
    multiple=True,
    metavar="YOURS=OURS|FILE",
    help="Rename a label, or drop it with YOURS=. A file has the two as columns.",
)
@click.option("--weight", metavar="COLUMN", help="How many people each row stands for.")
@options.summary
def evaluate(
    label_column: str | None,
    maps: tuple[str, ...],
    weight: str | None,
    model: str | None,
    family_file: str | None,
    format: str,
    **chosen: Any,
) -> None:
    """Score the model on your own labelled names."""
    import pandas as pd

    from onoma.cli.maps import read_maps
    from onoma.cli.source import Source
    from onoma.evaluation.metrics import Outcomes
    from onoma.names import text
    from onoma.prepare.normalize import apply_label_map, merge_label_spellings
    from onoma.tables.labelled import read_labelled
    from onoma.tables.printing import write_lines, write_rows

    scorer, source = options.open_model(model, family_file), Source(**chosen)
    source.check(scorer)
    details = {
        "given": (source.given_column, "--given-column"),
        "residence": (source.country_column, "--country-column"),
    }
    rows = read_labelled(
        source.file,
        source.options(weight),
        source.column or "",
        label_column or "",
        source.missing,
        (),
        details | {"count": (weight, "--weight")},
    )
    labels, _ = merge_label_spellings(apply_label_map(rows["label"], read_maps(maps)))
    codes, surnames = rows["surname"].factorize()
    forms = pd.Index(text.normalize_all(surnames.tolist()))
    rows = rows.assign(form=forms[codes], label=labels)
    usable = (rows["form"] != "") & (rows["label"] != "") & (rows["count"] > 0)
    if not usable.any():
        raise OnomaError(f"no row of {source.file} has a name, a label and a count above 0")
    if not usable.all():
        say(f"Left out {(~usable).sum():,} rows with no name, no label or a count of 0.")
    rows = _in_model_labels(rows[usable], scorer)
    alike = [name for name in ("label", "form", *details) if name in rows]
    rows = rows.groupby(alike, as_index=False, sort=False).agg({"surname": "first", "count": "sum"})
    others = (rows[name].tolist() if name in rows else None for name in details)
    read = source.rows(scorer, source.file, rows["surname"].tolist(), *others)
    rows, scored = (
        rows if read.cells is None else rows.iloc[read.cells],
        read.people.take(read.places),
    )
    source.say_unknown_countries()

    spellings = Outcomes.of(scorer, rows, scored)
    people = spellings.weighted(rows["count"])
    outcomes = people if weight else spellings
    figures, by_label = outcomes.headline(), outcomes.by_label()
    if format == "table":
        write_rows(
            ["figure", "spellings", "people"],
            zip(figures, spellings.headline().values(), people.headline().values(), strict=True),
            format,
        )
        write_lines([""])
        write_rows(list(by_label.columns), by_label.to_numpy().tolist(), format)
    else:
        overall = [
            _OVERALL,
            len(rows),
            *by_label[["recall", "precision", "f1"]].mean(),
            *figures.values(),
        ]
        write_rows(
            [*by_label, *figures],
            [overall, *(row + [None] * len(figures) for row in by_label.to_numpy().tolist())],
            format,
        )
