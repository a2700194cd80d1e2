"""What the report counts: where the data's rows went, and what the test rows are."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from onoma.prepare.normalize import MIXED

_SIDES = ("train", "val", "test")


class Ledger(NamedTuple):
    """The rows read, less each kind that is taken out, are the rows of the three sides."""

    read: int
    extra: int
    dropped: dict[str, int]
    merged: int  # normalize counts the rows with only a given name among these
    mixed: int
    held_as_people: int
    left_out: int  # leaked, or giving way to an extra row
    sides: dict[str, int]


def ledger(normalize: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> Ledger:
    extra = normalize.get("extra", {})
    sides = {side: len(tables[side]) for side in _SIDES}
    mixed = normalize["rows_by_label"].get(MIXED, 0)
    pairs = pd.concat(table[["form", "label"]] for table in tables.values()).drop_duplicates()
    used = int((pairs["label"] != MIXED).sum())
    return Ledger(
        read=normalize["rows_read"],
        extra=extra.get("rows_read", 0),
        dropped=Counter(normalize["rows_dropped"]) + Counter(extra.get("rows_dropped", {})),
        merged=normalize["duplicates_merged"] + extra.get("duplicates_merged", 0),
        mixed=mixed,
        held_as_people=used - sum(sides.values()),
        # The split's own count of leaks will not do: it has rows that another side keeps.
        left_out=normalize["rows_kept"] + extra.get("rows_kept", 0) - mixed - used,
        sides=sides,
    )


def spelling_counts(rows: pd.DataFrame) -> dict[str, Any]:
    """A spelling gets one answer, so `spellings` is also the most rows that can be right."""
    labels = rows.groupby("form")["label"].transform("size")
    return {
        "rows": len(rows),
        "spellings": rows["form"].nunique(),
        "most_repeated": rows["surname"].iloc[int(labels.argmax())],
        "repeats": labels.max(),
    }


def people_counts(people: pd.DataFrame, train: pd.DataFrame) -> dict[str, float]:
    bearers = people.groupby(["form", "label"])["count"].sum()
    return {
        "all": bearers.sum(),
        "with_known_name": people["count"][people["fold"].isin(train["fold"].unique())].sum(),
        "most_right": bearers.groupby("form").max().sum(),
    }
