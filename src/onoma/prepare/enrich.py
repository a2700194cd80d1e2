"""People -> the rows that a model learns from."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from onoma.names import text
from onoma.names.batch import encode
from onoma.parsing.words import telling_words
from onoma.prepare.extra import overruled
from onoma.prepare.normalize import MIXED
from onoma.training.examples import spelling_weights


class Enriched(NamedTuple):
    """Rows of (label, form, count), in which a person may be shared among labels. `weighed` adds
    each row's `weight` in learning spellings."""

    surnames: pd.DataFrame
    given: pd.DataFrame


def given_forms(persons: pd.DataFrame) -> pd.Series:
    """The normal form of each person's first given name, or blank."""
    codes, distinct = pd.factorize(persons["given"])
    forms = text.normalize_all([next(iter(telling_words(name)), "") for name in distinct.tolist()])
    usable = np.where(encode(forms).status == text.OK, np.array(forms, object), "")
    return pd.Series(usable[codes], persons.index, object)


def _counted(persons: pd.DataFrame, forms: pd.Series) -> pd.DataFrame:
    rows = persons.assign(form=forms)[(forms != "") & (persons["label"] != MIXED)]
    return rows.groupby(["label", "form"], as_index=False)[["count"]].sum()


def as_labelled(persons: pd.DataFrame) -> Enriched:
    rows = _counted(persons, persons["form"])
    return Enriched(
        rows, _counted(persons, given_forms(persons)) if "given" in persons else rows[:0]
    )


def with_settled(corpus: Enriched, settled: pd.DataFrame) -> Enriched:
    """With the people whose labels data.extra settles, in place of any that it overrules."""
    if settled.empty:
        return corpus
    own = as_labelled(settled)
    surnames = pd.concat([corpus.surnames[~overruled(corpus.surnames, settled)], own.surnames])
    both = (surnames, pd.concat([corpus.given, own.given]))
    return Enriched(*(_counted(rows, rows["form"]) for rows in both))


def weighed(rows: Enriched) -> Enriched:
    return Enriched(
        *(own.assign(weight=spelling_weights(own)).reset_index(drop=True) for own in rows)
    )
