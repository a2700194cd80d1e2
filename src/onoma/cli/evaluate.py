"""`evaluate`."""

from collections import Counter
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, Any

import click

from onoma.cli import options
from onoma.cli.help import Command
from onoma.errors import OnomaError, say

if TYPE_CHECKING:
    import pandas as pd

    from onoma.answers.scorer import Scorer
    from onoma.cli.source import Source
    from onoma.evaluation.metrics import Outcomes

_OVERALL, _LACKING = "(all)", ""
_DETAILS = ("given", "residence")
_CHUNKS_AT_ONCE = 2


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


def _in_model_labels(sizes: "pd.Series", maps: tuple[str, ...], scorer: "Scorer") -> dict[str, str]:
    """`sizes` are the rows of each label as it was typed. Gives those that the model has in its own
    spelling, and names the others."""
    from onoma.cli.maps import read_maps
    from onoma.prepare.normalize import apply_label_map, merge_label_spellings

    typed = sizes.sort_values(ascending=False).index.to_series().astype("str")
    labels, _ = merge_label_spellings(apply_label_map(typed, read_maps(maps)))
    labels = labels[labels != ""]
    ours = [*scorer.groups.values(), *scorer.labels]
    labels = _with_countries_matched(
        apply_label_map(labels, {own: own for own in ours}), ours, scorer
    )
    if len(lacking := sizes.groupby(labels[~labels.isin(ours)]).sum().sort_values(ascending=False)):
        named = ", ".join(f"{label} ({size:,})" for label, size in lacking.items())
        say(
            f"Left out {lacking.sum():,} rows with labels that the model lacks: {named}. Map them with --map."
        )
        if not labels.isin(ours).any():
            raise OnomaError(
                "none of the file's labels is one of the model's. `onoma info` lists those"
            )
    return dict(labels.where(labels.isin(ours), _LACKING).items())  # type: ignore[arg-type]


def _spooled(pieces: "Iterable[pd.DataFrame]", spool: IO[bytes]) -> "tuple[pd.Series, int, int]":
    """How each row is scored depends on which labels the whole file has, so its rows wait on disk.
    Returns the usable rows of each label, and how many rows and pieces there are."""
    import pickle

    import pandas as pd

    from onoma.names.text import normalize_all

    sizes: Counter[str] = Counter()
    total = count = 0
    for rows in pieces:
        codes, surnames = rows["surname"].factorize()
        rows = rows.assign(form=pd.Index(normalize_all(surnames.tolist()))[codes])
        total, count = total + len(rows), count + 1
        rows = rows[(rows["form"] != "") & (rows["count"] > 0)]
        sizes.update(rows["label"].value_counts().to_dict())  # type: ignore[arg-type]
        pickle.dump(rows, spool)
    spool.seek(0)
    return pd.Series(sizes, dtype=int), total, count


def _outcomes(
    pieces: "Iterable[pd.DataFrame]", labels: dict[str, str], scorer: "Scorer", source: "Source"
) -> "tuple[Outcomes, Outcomes]":
    """Of each spelling once, and of their bearers. All that is kept of a row is a number for its spelling."""
    import numpy as np
    import pandas as pd

    from onoma.evaluation.metrics import Outcomes

    among, seen = list(set(labels.values()) - {_LACKING}), np.zeros(1, np.uint64)
    so_far: list[Outcomes] = []
    for rows in pieces:
        rows = rows.assign(label=rows["label"].map(labels).fillna(_LACKING))
        alike = [name for name in ("label", "form", *_DETAILS) if name in rows]
        rows = (
            rows[rows["label"] != _LACKING]
            .groupby(alike, as_index=False, sort=False)
            .agg({"surname": "first", "count": "sum"})
        )
        keys = pd.util.hash_pandas_object(rows[alike], index=False, categorize=False).to_numpy()
        new = seen.take(seen.searchsorted(keys), mode="clip") != keys
        seen = np.sort(np.concatenate([seen, keys[new]]), kind="stable")
        others = (rows[name].tolist() if name in rows else None for name in _DETAILS)
        read = source.rows(scorer, source.typed(scorer, rows["surname"].tolist(), *others))
        source.note(scorer, read, source.file)
        if read.cells is not None:
            rows, new = rows.iloc[read.cells], new[read.cells]
        found = Outcomes.of(scorer, rows, read.people.part(read.places), among=among)
        both = (found.weighted(new), found.weighted(rows["count"]))
        so_far = [own.condensed(*so_far[place : place + 1]) for place, own in enumerate(both)]
    return so_far[0], so_far[1]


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
    import pickle
    import tempfile

    from onoma.cli.source import Source
    from onoma.tables.labelled import labelled_pieces
    from onoma.tables.printing import write_lines, write_rows

    scorer, source = options.open_model(model, family_file), Source(**chosen)
    source.check(scorer)
    named = ((source.given_column, "--given-column"), (source.country_column, "--country-column"))
    columns = dict(zip(_DETAILS, named, strict=True)) | {"count": (weight, "--weight")}
    pieces = labelled_pieces(
        source.file, source.options(weight), source.column or "", label_column or "", source.missing,
        chosen=columns, chunks_at_once=_CHUNKS_AT_ONCE,
    )  # fmt: skip
    with tempfile.TemporaryFile() as spool:
        sizes, total, count = _spooled(pieces, spool)
        if not (labels := _in_model_labels(sizes, maps, scorer)):
            raise OnomaError(f"no row of {source.file} has a name, a label and a count above 0")
        if unusable := total - sizes[list(labels)].sum():
            say(f"Left out {unusable:,} rows with no name, no label or a count of 0.")
        spellings, people = _outcomes(
            (pickle.load(spool) for _ in range(count)), labels, scorer, source
        )
    source.say_unknown_countries()

    outcomes = people if weight else spellings
    figures, by_label = outcomes.headline(), outcomes.by_label()
    by_label["rows"] = spellings.support.round().astype(int)[outcomes.support > 0]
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
            int(by_label["rows"].sum()),
            *by_label[["recall", "precision", "f1"]].mean(),
            *figures.values(),
        ]
        write_rows(
            [*by_label, *figures],
            [overall, *(row + [None] * len(figures) for row in by_label.to_numpy().tolist())],
            format,
        )
