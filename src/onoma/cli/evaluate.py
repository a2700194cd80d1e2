"""`evaluate`."""

from typing import TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.errors import OnomaError, say

if TYPE_CHECKING:
    import pandas as pd

_OVERALL = "(all)"


def _read_label_map(maps: tuple[str, ...]) -> dict[str, str]:
    from pathlib import Path

    from onoma.tables.reading import open_table
    from onoma.tables.table import ReadOptions

    label_map: dict[str, str] = {}
    for entry in maps:
        if "=" in entry and not Path(entry).exists():
            label_map.update([(entry.rpartition("=")[0], entry.rpartition("=")[2])])
            continue
        with open_table(
            entry, ReadOptions(header=False)
        ) as table:  # a header maps a label that no row has
            if len(table.header) != 2:
                raise OnomaError(f"{entry} needs two columns: your label, and the model's")
            for chunk in table.chunks:
                label_map.update(zip(chunk.column(0), chunk.column(1), strict=True))
    return label_map


def _in_model_labels(rows: "pd.DataFrame", labels: list[str]) -> "pd.DataFrame":
    """The rows whose label the model has, in its spelling. The others are named."""
    from onoma.prepare.normalize import apply_label_map

    rows = rows.assign(label=apply_label_map(rows["label"], {label: label for label in labels}))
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


@click.command()
@click.argument("file")
@click.option("--label-column", help="The column of labels, by header or number.")
@click.option(
    "--map",
    "maps",
    multiple=True,
    metavar="YOURS=OURS|FILE",
    help="Rename a label, or drop it with YOURS=. A file has the two as columns.",
)
@options.model
@options.full_name
@options.split_names
@options.country
@options.reading
@options.format()
def evaluate(
    label_column: str | None, maps: tuple[str, ...], model: str | None, format: str, **given: Any
) -> None:
    """Score the model on your own labelled names."""
    from onoma.cli.names import Cells, Source
    from onoma.evaluation.metrics import Outcomes
    from onoma.names import text
    from onoma.prepare.normalize import apply_label_map, merge_label_spellings
    from onoma.tables.labelled import read_labelled
    from onoma.tables.printing import write_lines, write_rows

    classifier, source = options.open_model(model), Source(**given)
    source.check(classifier)
    chosen = {
        "given": (source.given_column, "--given-column"),
        "residence": (source.country_column, "--country-column"),
    }
    rows = read_labelled(
        source.file,
        source.options(),
        source.column or "",
        label_column or "",
        source.missing,
        (),
        chosen,
    )
    labels, _ = merge_label_spellings(apply_label_map(rows["label"], _read_label_map(maps)))
    rows = rows.assign(form=text.normalize_all(rows["surname"].tolist()), label=labels)
    usable = (rows["form"] != "") & (rows["label"] != "") & (rows["count"] > 0)
    if not usable.all():
        say(f"Left out {(~usable).sum():,} rows with no name, no label or a count of 0.")
    rows = _in_model_labels(rows[usable], [*classifier.groups.values(), *classifier.labels])
    alike = [name for name in ("label", "form", *chosen) if name in rows]
    rows = rows.groupby(alike, as_index=False).agg({"surname": "first", "count": "sum"})
    cells = Cells(*(rows[name].tolist() if name in rows else None for name in ("surname", *chosen)))  # type: ignore[arg-type]
    owners, scored = source.people(classifier, cells, source.file)
    rows = rows if owners is None else rows.iloc[owners]
    source.say_unknown_countries()

    outcomes = Outcomes.of(classifier, rows, scored)
    figures, by_label = outcomes.headline(), outcomes.by_label()
    people = Outcomes.of(classifier, rows, scored, by_bearers=True).headline()
    if format == "table":
        write_rows(
            ["figure", "spellings", "people"],
            [[name, figures[name], people[name]] for name in figures],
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
