"""Counts, from the world corpus, the habits by which `fullnames` takes a name apart."""

from typing import Any

import pandas as pd

from onoma.corpora.origins import Origin
from onoma.names import text

_MIN_BEARERS, _CLEAR_LEAD = 4, 3


def count_habits(rows: pd.DataFrame, origins: list[Origin]) -> dict[str, Any]:
    """The fields of `fullnames.Habits`, from normalised rows."""

    def bearers(part: pd.DataFrame, column: str = "fold") -> pd.Series:
        return part.groupby(column)["count"].sum()

    def clearly(these: pd.Series, those: pd.Series, lead: float = _CLEAR_LEAD) -> list[str]:
        ahead = (these >= _MIN_BEARERS) & (these > lead * those.reindex(these.index, fill_value=0))
        return [word for word in these.index[ahead] if word]

    order = rows["label"].map({origin.name: origin.name_order for origin in origins})
    east, west = rows[order == "family-first"], rows[order != "family-first"]
    people = west[west["country"] != ""]
    given = bearers(
        people.assign(given=text.fold_all(text.normalize_all(people["given"].tolist()))), "given"
    )
    leading = clearly(bearers(east), given, 1)
    characters = bearers(east[east["form"].str.len() == 1], "form")
    return {
        "given": clearly(given, bearers(rows)),
        "leading": {
            **bearers(east)[leading].round().astype(int).to_dict(),
            **dict.fromkeys(characters.index[~characters.index.str.isascii()], 1),
        },
        "paired": clearly(bearers(rows[order == "two-surnames"]) * 2, given, 2),
        "trailing": clearly(bearers(west), given.add(bearers(east), fill_value=0)),
    }
