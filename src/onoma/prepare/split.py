"""Splits rows so that no folded spelling is on two sides, and holds out people as well."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from onoma.corpora import labelled
from onoma.corpora.origins import MIXED
from onoma.prepare.normalize import PERSON_COLUMNS, merge_duplicates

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


def _own_sides(
    rows: pd.DataFrame, val: float, test: float, seed: int
) -> tuple[pd.Series, dict[str, int]]:
    """The user's sides, with any missing one drawn from training. A leaked row has no side."""
    sides = rows["split"].copy()
    missing = {
        side: share for side, share in (("val", val), ("test", test)) if side not in set(sides)
    }
    training = sides == "train"
    if missing:
        sides[training] = _draw_sides(rows[training], missing, seed)
    leaked = {}
    for side, earlier in (("val", ["train"]), ("test", ["train", "val"])):
        leaks = (sides == side) & rows["fold"].isin(rows["fold"][sides.isin(earlier)].unique())
        leaked[side] = len(rows[leaks].drop_duplicates(["form", "label"]))
        sides[leaks] = ""
    return sides, leaked


def _hold_out_bearers(train: pd.DataFrame, share: float, sides: int, seed: int) -> list[pd.Series]:
    """Counts for training and for each side. Every fold and every label keeps a bearer in training."""
    units = train["count"].round().clip(lower=1).to_numpy(np.int64)
    drawn = np.random.default_rng(seed).multinomial(units, [1 - sides * share, *[share] * sides])
    if "world_source" in train:  # the table's rows stand for no people who could be drawn
        in_table = train["world_source"].isin([labelled.SEED, labelled.REVIEWED]).to_numpy()
        drawn[in_table] = 0
        drawn[in_table, 0] = units[in_table]
    stays = pd.Series(drawn[:, 0], train.index)
    for column in ("fold", "label"):
        emptied = (stays.groupby(train[column]).transform("sum") == 0).to_numpy()
        drawn[emptied] = 0
        drawn[emptied, 0] = units[emptied]
    return [(train["count"] * (part / units)) for part in drawn.T]


def split_rows(rows: pd.DataFrame, val: float, test: float, bearers: float, seed: int) -> Split:
    leaked = {"val": 0, "test": 0}
    if "split" in rows:
        sides, leaked = _own_sides(rows, val, test, seed)
        bearers = 0  # the user's training rows stay as they are
    else:
        sides = _draw_sides(rows, {"val": val, "test": test}, seed)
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
    kept, *held = _hold_out_bearers(train, bearers, len(held_sides), seed)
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
        "source": "the data's own split column" if "split" in rows else "drawn by spelling",
        "rows": {side: len(tables[side]) for side in SIDES},
        "leaked_rows_left_out": leaked,
        "labels_in_training_only": sorted(labels["train"] - labels["val"] - labels["test"]),
        "labels_not_in_training": sorted((labels["val"] | labels["test"]) - labels["train"]),
    }
    persons = pd.concat([persons, unscorable], ignore_index=True)
    details = [name for name in PERSON_COLUMNS if name in persons]
    return Split(tables, persons[["form", "fold", "label", "count", *details]], report)
