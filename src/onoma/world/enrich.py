"""Adds the spellings that the world corpus's sources lack."""

from collections.abc import Collection, Iterator

import pandas as pd

from onoma.names import text
from onoma.training.lexicon import CLEANED_POWER, label_sizes
from onoma.world.atlas import Atlas, Origin
from onoma.world.sources import surname_table
from onoma.world.spellings import other_scripts, respelt, womens_forms

# A copy's weight in learning spellings and its share of bearers, against its original's.
_WOMEN = (0.3, 0.6)  # the sources are mostly of men
_RESPELT = (0.3, 0.1)  # few emigrants' names were respelt
_FOLDED = (0.5, 0.0)  # the lexicon already counts an accented name under its fold
_ROMANISED = (0.5, 0.5)
_OTHER_SCRIPT = (0.7, 0.4)
_RARE_SCRIPT = (0.1, 0.03)  # kana, in which few surnames are written
_ALPHABETS = "[\u0370-\u058f\u10a0-\u10ff]"  # Greek to Georgian, whose folds are usable spellings
_HAN = "[\u3400-\u9fff]"
_MIN_COPIED = 0.25  # bearers; fewer are more likely a stray label than a name of that origin
# In the model-labelled table a name's first origin leads: under the default prior, the others
# together get at most this much of what it has.
_RUNNERS_UP, _PRIOR_POWER = 0.6, 0.5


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
    alphabetic = marked["form"].str.contains(_ALPHABETS)
    for part, shares in ((marked[alphabetic], _ROMANISED), (marked[~alphabetic], _FOLDED)):
        yield _copies(part, text.fold_all(part["form"].tolist()), shares)


def _added_spellings(rows: pd.DataFrame, atlas: Atlas) -> pd.DataFrame:
    copies = [rows[:0]]
    by_label = dict(iter(rows[rows["count"] >= _MIN_COPIED].groupby("label")))
    for origin in atlas.origins:
        if origin.name in by_label:
            copies += _copies_of_origin(by_label[origin.name], origin)
    added = pd.concat(copies, ignore_index=True)
    return added.assign(form=text.normalize_all(added["form"].tolist()))


def with_leaders_ahead(rows: pd.DataFrame, persons: pd.DataFrame, atlas: Atlas) -> pd.DataFrame:
    """Cut back the other origins of each reviewed name, where they would outrank its first."""
    reviewed = persons[persons["world_source"] == surname_table.REVIEWED]
    leaders = reviewed.sort_values("count", kind="stable").groupby("form")["label"].last()
    sizes = rows.groupby("label")["count"].sum()
    prior = pd.Series(atlas.world_bearers(sizes.index.tolist()) ** _PRIOR_POWER, sizes.index)
    rates = rows["count"] / rows["label"].map(label_sizes(sizes))
    standing = rates**CLEANED_POWER * rows["label"].map(prior)
    leads = rows["label"] == rows["form"].map(leaders)
    ahead = standing.where(leads, 0).groupby(rows["form"]).transform("sum")
    behind = standing.where(~leads, 0).groupby(rows["form"]).transform("sum")
    cut = (_RUNNERS_UP * ahead / behind).clip(upper=1).where(~leads & (ahead > 0), 1)
    cut **= 1 / CLEANED_POWER
    return rows.assign(count=rows["count"] * cut, weight=rows["weight"] * cut)


def with_han_at_par(rows: pd.DataFrame) -> pd.DataFrame:
    """Chinese and Japanese both write every name in Han characters. The sources list far fewer of the
    Japanese so, which would make the script itself speak for Chinese."""
    han = rows["form"].str.contains(_HAN) & rows["label"].isin(("Chinese", "Japanese"))
    if not han.any():
        return rows
    shares = rows["count"][han].groupby(rows["label"]).sum() / rows.groupby("label")["count"].sum()
    times = rows["label"].map(shares.max() / shares).where(han, 1)
    return rows.assign(count=rows["count"] * times)


def with_added_spellings(
    rows: pd.DataFrame, held_out: Collection[str], atlas: Atlas
) -> pd.DataFrame:
    """No added row has a fold that is in `held_out`."""
    added = _added_spellings(rows, atlas)
    folds = pd.Index(text.fold_all(added["form"].tolist()), dtype=object)
    usable = ~folds.isin(held_out) & (folds != "") & (folds.str.len() <= text.MAX_LENGTH)
    rows = pd.concat([rows, added[usable]])
    return rows.groupby(["label", "form"], as_index=False)[["count", "weight"]].sum()
