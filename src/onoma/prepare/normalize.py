"""Labelled rows as the user gave them -> merged rows of normal forms, and a report."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from onoma.errors import OnomaError
from onoma.names import text
from onoma.names.batch import encode

MAX_LABELS = 500
MIXED = "(mixed)"  # the label of a row whose source tells no one origin. It teaches, but is never scored
PERSON_COLUMNS = ["given", "country", "sex", "world_source"]


def merge_label_spellings(labels: pd.Series) -> tuple[pd.Series, dict[str, list[str]]]:
    """Give labels that differ only in case or spacing their commonest spelling."""
    spellings: dict[str, list[str]] = {}
    counts = labels.value_counts().to_dict()
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        spellings.setdefault(text.label_key(str(label)), []).append(str(label))
    chosen = {one: " ".join(group[0].split()) for group in spellings.values() for one in group}
    merged = {chosen[group[0]]: sorted(group) for group in spellings.values() if len(group) > 1}
    return labels.map(chosen), merged


def apply_label_map(labels: pd.Series, label_map: Mapping[str, str]) -> pd.Series:
    """Rename labels, whatever their case. A blank or null target makes the label blank."""
    targets = {text.label_key(old): new for old, new in label_map.items()}
    return labels.map(
        {label: targets.get(text.label_key(label), label) for label in labels.unique()}
    )


def merge_duplicates(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """One row for each value of `by`, with its bearers added up and its first spelling."""
    firsts = {name: "first" for name in ("surname", "fold") if name not in by}
    merged = rows.groupby(by, as_index=False, sort=True).agg({**firsts, "count": "sum"})
    return merged[[name for name in rows if name in merged]]


def tidy_rows(
    rows: pd.DataFrame, label_map: Mapping[str, str], given_alone: bool = False
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Rows need `surname`, `label` and `count`; with `given_alone`, a surname may be blank.
    The report holds labels and numbers, no names."""
    unlabelled = rows["label"].str.strip() == ""
    unused = set(map(text.label_key, label_map)) - set(map(text.label_key, rows["label"].unique()))
    if unused:
        raise OnomaError(
            f"normalize.label_map names labels that the data lacks: {', '.join(sorted(unused))}"
        )
    labels, merged_labels = merge_label_spellings(apply_label_map(rows["label"], label_map))

    codes, names = pd.factorize(rows["surname"])
    status = encode(names.tolist()).status[codes]
    if "status" in rows:  # from screening
        status = np.where(rows["status"], rows["status"], status)
    usable = status == text.OK
    if given_alone:
        usable |= (rows["surname"] == "").to_numpy()
    reasons = np.select(
        [~usable, unlabelled, labels == "", rows["count"] == 0],
        [np.array(text.STATUSES)[status], "no-label", "label-dropped-by-map", "zero-count"],
        "",
    )
    forms = text.normalize_all(names.tolist())
    kept = rows.assign(
        label=labels,
        form=pd.array(forms, "str")[codes],
        fold=pd.array(text.fold_all(forms), "str")[codes],
    )[reasons == ""]
    dropped = dict(sorted(Counter(reasons[reasons != ""].tolist()).items()))
    if kept.empty:
        why = ", ".join(f"{size} {reason}" for reason, size in dropped.items())
        raise OnomaError(
            f"no row has both a usable name and a label ({why or 'there are no rows'})"
        )

    details = [name for name in ("split", *PERSON_COLUMNS) if name in kept]
    merged = merge_duplicates(kept, ["label", "form", *details])
    pairs = merged[merged["form"] != ""].drop_duplicates(["label", "form"])
    return merged, {
        "rows_read": len(rows),
        "rows_dropped": dropped,
        "duplicates_merged": len(kept) - len(pairs),
        "rows_kept": len(pairs),
        "labels_merged": merged_labels,
        "rows_by_label": pairs["label"].value_counts().sort_index().to_dict(),
    }


def normalize_rows(
    rows: pd.DataFrame, label_map: Mapping[str, str], given_alone: bool = False
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """`tidy_rows`, for data that must be enough to train on."""
    merged, report = tidy_rows(rows, label_map, given_alone)
    check_labels(merged["label"])
    return merged, report


def check_labels(labels: pd.Series) -> None:
    distinct = labels.unique()
    if len(distinct) == 1:
        raise OnomaError(
            f"every row has the label {distinct[0]!r}. Training needs at least two labels"
        )
    if len(distinct) > MAX_LABELS:
        raise OnomaError(
            f"there are {len(distinct):,} labels, and the limit is {MAX_LABELS}. Check "
            "data.label_column, or merge labels with normalize.label_map"
        )
