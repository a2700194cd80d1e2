"""`explain`, `evaluate` and `info`: the commands that look into a model."""

import json
import math
from typing import TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.errors import OnomaError, say

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_LOG_ODDS = 0.1  # in the table; csv and jsonl give every part
_OVERALL = "(all)"


@click.command()
@click.argument("name")
@options.model
@options.format()
def explain(name: str, model: str | None, format: str) -> None:
    """Show which parts of a spelling carry the answer, against the runner-up."""
    from onoma.answers import explanation
    from onoma.tables.printing import write_lines, write_rows
    from onoma.tables.terminal import bar

    (first, first_p), (second, second_p), parts = explanation.explain(
        options.open_model(model), name
    )
    if format != "table":
        write_rows(
            ["name", "origin", "against", "kind", "part", "log_odds"],
            [[name, first, second, *part] for part in parts],
            format,
        )
        return
    widest = max((abs(part.log_odds) for part in parts), default=1)
    rows: list[list[Any]] = [
        [*part, first if part.log_odds > 0 else second, bar(abs(part.log_odds) / widest, 20)]
        for part in parts
        if abs(part.log_odds) >= _SHOWN_LOG_ODDS
    ]
    if small := [part.log_odds for part in parts if abs(part.log_odds) < _SHOWN_LOG_ODDS]:
        rows.append([f"{len(small)} small parts", "", math.fsum(small), "", ""])
    rows.append(["total", "", math.fsum(part.log_odds for part in parts), first, ""])
    write_lines([f"{name}: {first} {first_p:.1%}, against {second} {second_p:.1%}", ""])
    write_rows(["kind", "part", "log_odds", "for", ""], rows, format)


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
@options.reading
@options.format()
def evaluate(
    label_column: str | None, maps: tuple[str, ...], model: str | None, format: str, **given: Any
) -> None:
    """Score the model on your own labelled names."""
    from onoma.cli.names import Source
    from onoma.evaluation.metrics import Outcomes
    from onoma.names import fullnames, text
    from onoma.prepare.normalize import apply_label_map, merge_label_spellings
    from onoma.tables.labelled import read_labelled
    from onoma.tables.printing import write_lines, write_rows

    classifier, source = options.open_model(model), Source(**given)
    rows = read_labelled(
        source.file, source.options(), source.column or "", label_column or "", source.missing
    )
    names = rows["surname"].tolist()
    if source.full_name:
        names = fullnames.surnames_of(names, source.name_order)
    source.refuse_full_names(names, source.file)
    labels, _ = merge_label_spellings(apply_label_map(rows["label"], _read_label_map(maps)))
    rows = rows.assign(surname=names, form=text.normalize_all(names), label=labels)
    usable = (rows["form"] != "") & (rows["label"] != "") & (rows["count"] > 0)
    if not usable.all():
        say(f"Left out {(~usable).sum():,} rows with no name, no label or a count of 0.")
    rows = _in_model_labels(rows[usable], classifier.labels)
    rows = rows.groupby(["label", "form"], as_index=False).agg({"surname": "first", "count": "sum"})

    outcomes = Outcomes.of(classifier, rows)
    figures, by_label = outcomes.headline(), outcomes.by_label()
    people = Outcomes.of(classifier, rows, by_bearers=True).headline()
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


@click.command()
@options.model
@options.format()
def info(model: str | None, format: str) -> None:
    """List a model's labels, its data and its held-out figures."""
    from onoma.tables.printing import write_lines, write_rows

    classifier = options.open_model(model)
    facts, figures = classifier.info, classifier.info.get("figures", {})
    by_label = [
        classifier.groups,
        facts.get("rows_by_label", {}),
        figures.get("recall", {}),
        figures.get("people_recall", {}),
    ]
    if format == "table":
        about = {
            "family": classifier.model.family,
            "data": facts.get("data"),
            "sources": facts.get("sources"),
            "commit": facts.get("commit"),
            "params": json.dumps(facts["params"], ensure_ascii=False)
            if "params" in facts
            else None,
            "scripts": ", ".join(classifier.vectorizer.scripts),
            "uncertain": f"below {classifier.calibration.threshold:.2f}, so that at least "
            f"{classifier.calibration.precision:.0%} of ok answers are right",
            "figures": facts.get("measured_on"),
        }
        write_lines([*(f"{name:<10} {value}" for name, value in about.items() if value), ""])
        people = figures.get("people", {})
        write_rows(
            ["figure", "unseen spellings", "people at random"],
            [[name, figures[name], people[name]] for name in people],
            format,
        )
        write_lines([""])
    rows = [[label, *(values.get(label) for values in by_label)] for label in classifier.labels]
    write_rows(["origin", "group", "spellings", "recall", "people_recall"], rows, format)
