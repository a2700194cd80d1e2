"""Splits rows so that no folded spelling is on two sides, and holds out people as well."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from onoma.arrays import Array
from onoma.prepare.extra import is_extra, is_listed
from onoma.prepare.normalize import MIXED, PERSON_COLUMNS, merge_duplicates

SIDES = ("train", "val", "test")
_COLUMNS = ["surname", "label", "count", "form", "fold"]
_MIN_SPELLINGS = 3  # one for each side


@dataclass(frozen=True)
class Split:
    """`train`, `val` and `test` share no fold. `val_people` and `test_people` stand for people drawn
    at random, most of whom bear a name that is in `train`."""

    tables: dict[str, pd.DataFrame]
    persons: pd.DataFrame  # the training rows, with any given names and countries
    report: dict[str, Any]

    def held_out_folds(self) -> set[str]:
        return {*self.tables["val"]["fold"].tolist(), *self.tables["test"]["fold"].tolist()}


def _draw_sides(rows: pd.DataFrame, shares: dict[str, float], seed: int) -> pd.Series:
    """Each row's side. A fold with several labels is dealt out with the rarest of them."""
    pairs = rows.loc[(rows["label"] != MIXED) & (rows["fold"] != ""), ["fold", "label"]]
    pairs = pairs.drop_duplicates()
    pairs["size"] = pairs.groupby("label")["fold"].transform("size")
    folds = pairs.sort_values(["size", "label", "fold"]).drop_duplicates("fold")
    folds = folds.sample(frac=1, random_state=seed)
    place, dealt = (
        folds.groupby("label").cumcount(),
        folds.groupby("label")["fold"].transform("size"),
    )
    sides, taken = pd.Series("train", folds.index), 0
    for side, share in shares.items():
        wanted = np.maximum(np.round(dealt * share), share > 0) * (dealt >= _MIN_SPELLINGS)
        upto = np.minimum(taken + wanted, dealt - 1)
        sides[(place >= taken) & (place < upto)] = side
        taken = upto
    sides = sides.set_axis(folds["fold"])
    # A label whose folds were all dealt out with other labels still needs one to learn from.
    taught = pairs["label"][pairs["fold"].map(sides) == "train"]
    untaught = pairs[~pairs["label"].isin(taught)]
    sides[untaught.groupby("label")["fold"].min().to_numpy()] = "train"
    return rows["fold"].map(sides).fillna("train")


def _stated(rows: pd.DataFrame) -> pd.Series:
    """The side that the user gave each row, or blank for a row to be dealt."""
    return rows["split"] if "split" in rows else pd.Series("", rows.index)


def _stated_for_fold(rows: pd.DataFrame) -> pd.Series:
    """For each row, the earliest side that the user gave any row of its fold, or blank."""
    stated, sides = _stated(rows), pd.Series("", rows.index)
    for side in reversed(SIDES):
        sides[rows["fold"].isin(rows["fold"][stated == side].unique())] = side
    return sides


def open_to_refit(rows: pd.DataFrame) -> pd.Series:
    """All rows but those that the user holds out, and the dealt ones that would give them away."""
    stated = _stated(rows)
    return stated.where(stated != "", _stated_for_fold(rows)).isin(["train", ""])


def _sides(rows: pd.DataFrame, shares: dict[str, float], seed: int) -> pd.Series:
    """The user's sides, with blank ones dealt. Extra rows do not change how the rest are dealt."""
    stated, corpus = _stated(rows), ~is_extra(rows)
    dealt = stated == ""
    own = set(stated[corpus].unique())
    missing = {side: share for side, share in shares.items() if side not in own}
    if dealt.any() and len(missing) == len(shares):
        missing = {}  # the dealt rows fill both sides
    sides = stated.copy()
    if dealt.any():
        present = {side: share for side, share in shares.items() if side not in missing}
        sides[dealt] = _draw_sides(rows[dealt], present, seed)
        of_fold = _stated_for_fold(rows)
        sides = sides.mask(dealt & (of_fold != ""), of_fold)
    if missing:
        training = (sides == "train") & ~rows["fold"].isin(rows["fold"][~corpus].unique())
        sides[training] = _draw_sides(rows[training], missing, seed)
    return sides


def _without_leaks(rows: pd.DataFrame, sides: pd.Series) -> tuple[pd.Series, dict[str, int]]:
    """A row whose fold is on an earlier side gets none."""
    leaked = {}
    for side, earlier in (("val", ["train"]), ("test", ["train", "val"])):
        leaks = (sides == side) & rows["fold"].isin(rows["fold"][sides.isin(earlier)].unique())
        leaked[side] = len(rows[leaks].drop_duplicates(["form", "label"]))
        sides = sides.mask(leaks, "")
    return sides, leaked


def _hold_out_bearers(
    train: pd.DataFrame, whole: Array, share: float, sides: int, seed: int
) -> list[pd.Series]:
    """Counts for training and for each side. Every fold and every label keeps a bearer in training."""
    units = train["count"].round().clip(lower=1).to_numpy(np.int64)
    drawn = np.random.default_rng(seed).multinomial(units, [1 - sides * share, *[share] * sides])
    drawn[whole] = 0
    drawn[whole, 0] = units[whole]
    stays = pd.Series(drawn[:, 0], train.index)
    for column in ("fold", "label"):
        emptied = (stays.groupby(train[column]).transform("sum") == 0).to_numpy()
        drawn[emptied] = 0
        drawn[emptied, 0] = units[emptied]
    return [(train["count"] * (part / units)) for part in drawn.T]


def split_rows(
    rows: pd.DataFrame,
    val: float,
    test: float,
    bearers: float,
    seed: int,
    undrawn: Array | bool = False,
    taught: Collection[str] = (),
) -> Split:
    """`undrawn` marks rows that stand for no people who could be held out. The folds in `taught` are
    not held out as spellings."""
    whole = is_listed(rows) | undrawn  # the user has settled the listed names
    sides = _sides(rows, {"val": val, "test": test}, seed)
    sides = sides.mask(rows["fold"].isin(taught) & (_stated(rows) == ""), "train")
    sides, leaked = _without_leaks(rows, sides)
    # A listed name that is held out is scored by the user's label alone.
    sides = sides.mask(is_listed(rows) & ~is_extra(rows) & (sides != "train"), "")
    own_split = (_stated(rows)[~is_extra(rows)] != "").any()
    if own_split:
        bearers = 0  # the user's training rows stay as they are
    # What has no surname or no single origin cannot be scored, but teaches where its side allows.
    scorable = (rows["form"] != "") & (rows["label"] != MIXED)
    sides = sides.where(rows["form"] != "", "train")
    unscorable = rows[~scorable & (sides == "train")]
    rows, sides = rows[scorable], sides[scorable]

    personal = [name for name in ("given", "sex") if name in rows]

    def merged(part: pd.DataFrame, details: Sequence[str] = ()) -> pd.DataFrame:
        table = part.loc[part["count"] > 0, [*_COLUMNS, *details]]
        return merge_duplicates(table, ["label", "form", *details]).round({"count": 4})

    train = rows[sides == "train"]
    held_sides = [side for side, share in (("val", val), ("test", test)) if share]
    kept, *held = _hold_out_bearers(
        train, whole[train.index].to_numpy(), bearers, len(held_sides), seed
    )
    known = {
        side: train.assign(count=counts) for side, counts in zip(held_sides, held, strict=True)
    }
    persons = train.assign(count=kept)[kept > 0]
    tables = {"train": merged(persons)}
    for side in SIDES[1:]:
        people = rows[sides == side]
        tables[side] = merged(people)
        if bearers and side in known and len(people):
            # A person with a name of their own would be new to the model. None is held out above,
            # so this side's lone bearers stand in for them, at the rate of the others.
            lone = people[people.groupby("fold")["count"].transform("sum") < 1.5]
            rate = bearers * train["fold"].nunique() / people["fold"].nunique()
            people = pd.concat([known[side], lone.assign(count=lone["count"] * rate)])
        tables[f"{side}_people"] = merged(people, personal)

    labels = {side: set(tables[side]["label"]) for side in SIDES}
    report = {
        "source": "the data's own split column" if own_split else "drawn by spelling",
        "rows": {side: len(tables[side]) for side in SIDES},
        "leaked_rows_left_out": leaked,
        "labels_in_training_only": sorted(labels["train"] - labels["val"] - labels["test"]),
        "labels_not_in_training": sorted((labels["val"] | labels["test"]) - labels["train"]),
    }
    persons = pd.concat([persons, unscorable], ignore_index=True)
    details = [name for name in (*PERSON_COLUMNS, "extra", "group") if name in persons]
    return Split(tables, persons[["form", "fold", "label", "count", *details]], report)
