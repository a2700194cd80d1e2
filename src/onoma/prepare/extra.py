"""The user's own rows, on top of the corpus: `data.extra`.

They travel with the corpus's rows, marked by the column `extra`. Those of a label that the corpus
lacks also have a `group`.
"""

from typing import Any

import pandas as pd

from onoma.errors import OnomaError
from onoma.names.text import label_key
from onoma.prepare.normalize import MIXED, PERSON_COLUMNS, check_labels, tidy_rows

# In learning spellings. A count from a census would otherwise dwarf the rest of its label.
_FEWEST_BEARERS, _MOST_BEARERS = 1, 20


def is_extra(rows: pd.DataFrame) -> pd.Series:
    return rows["extra"] if "extra" in rows else pd.Series(False, rows.index)


def is_listed(rows: pd.DataFrame) -> pd.Series:
    """Which rows, of either kind, have a spelling that the extra rows list."""
    return rows["form"].isin(rows["form"][is_extra(rows)].unique())


def new_groups(rows: pd.DataFrame) -> dict[str, str]:
    """Each label that only the extra rows have, with its group."""
    if "extra" not in rows:
        return {}
    new = rows[rows["group"] != ""]
    return dict(zip(new["label"], new["group"], strict=True))


def _spelt_as(cells: pd.Series, known: set[str]) -> pd.Series:
    """Case and spacing make no new label, and no new group."""
    spellings = {label_key(name): name for name in sorted(known)}
    return cells.map(lambda cell: spellings.setdefault(label_key(cell), " ".join(cell.split())))


def _group_of(label: str, named: set[str], groups: dict[str, str]) -> str:
    """An origin keeps the group that it has. A new label that names none is a group of its own."""
    if named and not groups:
        raise OnomaError("the labels of data.path have no groups, so leave the column `group` out")
    choices = named | ({groups[label]} if label in groups else set())
    if len(choices) > 1:
        raise OnomaError(f"{label} cannot be in several groups: {', '.join(sorted(choices))}")
    return choices.pop() if choices else label


def add_extra(
    corpus: pd.DataFrame, table: pd.DataFrame, origins: dict[str, str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Normalized rows with the extra ones after them, and a report on those, which holds no names.
    `origins` are the shipped ones, each with its group."""
    known = set(corpus["label"].unique())
    groups = origins if known - {MIXED} <= set(origins) else {}
    blank = pd.Series("", table.index)
    table = table.assign(
        label=_spelt_as(table["label"], known | set(groups)),
        group=_spelt_as(table.get("group", blank), set(groups.values())),
        split=table.get("split", blank).replace("", "train"),
    )
    if MIXED in set(table["label"]):
        raise OnomaError(f"{MIXED} is no label. Give each name an origin")
    rows, report = tidy_rows(table, {})
    chosen = {
        label: _group_of(label, set(table["group"][table["label"] == label]) - {""}, groups)
        for label in report["rows_by_label"]
    }
    new = {label: group for label, group in chosen.items() if label not in known}
    details = [name for name in PERSON_COLUMNS if name in corpus]
    corpus = corpus.assign(split=corpus.get("split", ""), extra=False, group="")
    rows = rows.assign(extra=True, group=rows["label"].map(lambda label: new.get(label, "")))
    rows = rows.assign(**{name: rows.get(name, "") for name in details})
    joined = pd.concat([corpus, rows[corpus.columns]], ignore_index=True)
    check_labels(joined["label"])
    return joined, report | {"new_labels": new}


def listed_shares(rows: pd.DataFrame) -> pd.DataFrame:
    """`form`, `label` and `count` of the extra rows, with each label's `share` of its form."""
    listed = rows[is_extra(rows)].groupby(["form", "label"], as_index=False)[["count"]].sum()
    return listed.assign(share=listed["count"] / listed.groupby("form")["count"].transform("sum"))


def set_apart(persons: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The corpus's people, and those whose labels the user has settled: the extra rows, and the
    corpus's bearers of the names that a new label lists."""
    corpus, extra = persons[~is_extra(persons)], persons[is_extra(persons)]
    if extra.empty:
        return corpus, extra
    bearers = extra.groupby("form")["count"].transform("sum")
    own = extra.assign(
        count=extra["count"] / bearers * bearers.clip(_FEWEST_BEARERS, _MOST_BEARERS)
    )
    claimed = corpus["form"].isin(extra["form"][extra["group"] != ""].unique())
    shares = listed_shares(extra).drop(columns="count")
    taken = corpus[claimed].drop(columns="label").merge(shares, on="form")
    taken["count"] *= taken.pop("share")
    return corpus[~claimed], pd.concat([own, taken], ignore_index=True)


def overruled(rows: pd.DataFrame, settled: pd.DataFrame) -> pd.Series:
    """Which rows give a listed name a label that the user does not."""
    pairs, agreed = (pd.MultiIndex.from_frame(part[["form", "label"]]) for part in (rows, settled))
    return rows["form"].isin(settled["form"].unique()) & ~pairs.isin(agreed)
