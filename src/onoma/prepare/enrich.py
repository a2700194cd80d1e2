"""Cleans the world corpus's training labels, and adds the spellings that its sources lack."""

from collections.abc import Collection, Iterator

import pandas as pd

from onoma.corpora.origins import Origin
from onoma.names import text
from onoma.prepare.cleaning import cleaned_rows, given_names
from onoma.prepare.normalize import is_world
from onoma.prepare.spellings import other_scripts, respelt, womens_forms
from onoma.training.examples import spelling_weights

# A copy's weight in learning spellings and its share of bearers, against its original's.
_WOMEN, _RESPELT, _FOLDED = (0.3, 0.6), (0.3, 0.1), (0.5, 0.0)
_OTHER_SCRIPT, _RARE_SCRIPT = (0.7, 0.4), (0.1, 0.03)
_MIN_COPIED = 0.25  # bearers; fewer are more likely a stray label than a name of that origin
# Given names teach something of a language's spelling to origins that have few surnames.
_GIVEN_WEIGHT, _FEW_SURNAMES = 0.2, 8000


def _copies(
    rows: pd.DataFrame, forms: list[str] | list[list[str]], shares: tuple[float, float]
) -> pd.DataFrame:
    copies = rows.assign(weight=rows["weight"] * shares[0], count=rows["count"] * shares[1])
    copies = (
        copies.assign(form=pd.Series(forms, rows.index, object))
        .explode("form", ignore_index=True)
        .dropna()
    )
    return copies[copies["form"] != ""].astype({"form": "str"})


def _copies_of_origin(rows: pd.DataFrame, origin: Origin) -> Iterator[pd.DataFrame]:
    written = rows
    if origin.feminine:
        women = _copies(
            rows, [womens_forms(form, origin.feminine) for form in rows["form"].tolist()], _WOMEN
        )
        written = pd.concat([rows, women], ignore_index=True)
        yield women
    if origin.respellings:
        yield _copies(rows, respelt(rows["form"].tolist(), origin.respellings), _RESPELT)
    if origin.script_copies:
        scripts = other_scripts(written["form"].tolist(), origin.script_copies)
        for forms in scripts:
            yield _copies(written, forms, _OTHER_SCRIPT if len(scripts) == 1 else _RARE_SCRIPT)
    # Registers drop accents, and write other scripts in Latin letters.
    marked = written[~written["form"].str.fullmatch("[a-z' ]+")]
    yield _copies(marked, text.fold_all(marked["form"].tolist()), _FOLDED)


def _added_spellings(
    rows: pd.DataFrame, persons: pd.DataFrame, origins: list[Origin]
) -> pd.DataFrame:
    surnames = rows["label"].value_counts()
    listed = persons[(persons["country"] == "") & (persons["label"].map(surnames) < _FEW_SURNAMES)]
    given = given_names(listed)
    copies = [
        pd.DataFrame(
            {
                "form": given,
                "label": listed["label"][given.index],
                "count": 0.0,
                "weight": _GIVEN_WEIGHT,
            }
        )
    ]
    for origin in origins:
        copies += _copies_of_origin(
            rows[(rows["label"] == origin.name) & (rows["count"] >= _MIN_COPIED)], origin
        )
    added = pd.concat(copies, ignore_index=True)
    return added.assign(form=text.normalize_all(added["form"].tolist()))


def enrich_rows(
    persons: pd.DataFrame,
    held_out: Collection[str],
    origins: list[Origin],
    seed: int,
    *,
    clean_labels: str,
    keep_label: float,
    add_spellings: bool,
) -> pd.DataFrame:
    """Rows of (label, form, count, weight). No added row has a fold that is in `held_out`."""
    world = is_world(persons)
    if clean_labels == "always" or (clean_labels == "world" and world):
        rows = cleaned_rows(persons, origins if world else [], keep_label, seed)
    else:
        rows = persons.groupby(["label", "form"], as_index=False)[["count"]].sum()
    rows = rows.assign(weight=spelling_weights(rows))
    if world and add_spellings:
        added = _added_spellings(rows, persons, origins)
        folds = pd.Index(text.fold_all(added["form"].tolist()), dtype=object)
        usable = ~folds.isin(held_out) & (folds != "") & (folds.str.len() <= text.MAX_LENGTH)
        rows = pd.concat([rows, added[usable]])
    return rows.groupby(["label", "form"], as_index=False)[["count", "weight"]].sum()
