"""Labels go to git and to MLflow's server, and names must not. This stops names that pose as labels."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from onoma.answers.folder import shipped
from onoma.answers.intake import name_reader
from onoma.errors import OnomaError
from onoma.names.text import label_key

_LONGEST = 100  # characters
_ENOUGH_NAMES = 3  # fewer under one label can be neither learnt nor tested
_FEW_LABELS = 10  # so few could well be surnames by chance, as Black and White are
_SWALLOWED = r"\S\s*[\r\n]\s*\S|\S[,;|\t]\S.* .*\S[,;|\t]\S"  # lines, or rows run together
_WHICH_COLUMN = "Check data.name_column and data.label_column"


def _is_public(label: str, known: set[str]) -> bool:
    model = shipped()
    origins = map(label_key, (*model.labels, *model.groups.values()))
    is_country = model.countries is not None and model.countries.row_of(label) >= 0
    return label in known or label in origins or is_country


def _check_text(labels: pd.Series) -> None:
    distinct = pd.Series(labels.unique(), dtype=object)
    odd = distinct[
        (distinct.str.len() > _LONGEST) | distinct.str[:_LONGEST].str.contains(_SWALLOWED)
    ]
    if len(odd):
        raise OnomaError(
            f"the label that begins {odd.iloc[0][:40]!r} looks like several rows run together. Look "
            f"for stray quotation marks. A label is one line of at most {_LONGEST} characters"
        )


def check_labels_are_no_names(rows: pd.DataFrame, known: Collection[str], chosen: bool) -> None:
    """`known` labels have passed already. `chosen` is whether the user named the column of labels."""
    _check_text(rows["label"])
    keys = {label: label_key(label) for label in rows["label"].unique()}
    pairs = rows[["surname"]].assign(label=rows["label"].map(keys)).drop_duplicates()
    pairs = pairs[pairs["label"] != ""]
    sizes = pairs["label"].value_counts()
    passed = set(map(label_key, known))
    own = sizes[[not _is_public(str(label), passed) for label in sizes.index]]
    thin = own[own < _ENOUGH_NAMES]
    if len(thin) >= _ENOUGH_NAMES and thin.sum() > len(pairs) / 2:
        raise OnomaError(
            f"{len(thin):,} labels, such as {thin.index[0]!r}, have fewer than {_ENOUGH_NAMES} names "
            f"each, so the labels look like names or ids. {_WHICH_COLUMN}"
        )
    if chosen:
        return
    if len(own) > _FEW_LABELS and np.mean(name_reader().are_known(list(own.index))) > 0.7:
        raise OnomaError(
            f"the labels, such as {own.index[0]!r}, look like people's names. {_WHICH_COLUMN}"
        )
    lone = pairs[pairs["label"].isin(thin.index)]
    swapped = lone[lone["surname"].map(label_key).isin(sizes.index.difference(thin.index))]
    if len(swapped):
        name, label = swapped.iloc[0]
        raise OnomaError(
            f"the name {name!r} has the label {label!r}, so that row looks swapped. "
            "Mend it, or confirm the column with data.label_column"
        )
