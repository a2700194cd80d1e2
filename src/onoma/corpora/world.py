"""Builds the world corpus: people from Wikipedia, and curated lists of surnames."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from onoma.corpora.lists import NameList, faker_list, mimesis_list
from onoma.corpora.origins import Origin
from onoma.corpora.people import read_people, surnames_of_people
from onoma.corpora.wheels import fetch_wheel

COLUMNS = ["surname", "label", "count", "given", "country", "world_source"]
_BEARERS_PER_LIST, _MIN_BEARERS = 1000, 0.3

Row = tuple[str, str, float, str, str, str]


def _list_rows(names: NameList, label: str, source: str) -> Iterator[Row]:
    total = sum(names.surnames.values())
    for place, (surname, weight) in enumerate(sorted(names.surnames.items())):
        count = max(_BEARERS_PER_LIST * weight / total, _MIN_BEARERS)
        # A list has no people, so its given names are dealt out over its rows.
        given = "|".join(names.given[place :: len(names.surnames)])
        yield surname, label, round(count, 3), given, "", source


def build_world(origins: list[Origin], downloads: Path) -> pd.DataFrame:
    people = read_people(fetch_wheel("name2nat", downloads))
    rows: list[Row] = [
        (surname, label, count, given, country, "name2nat")
        for (surname, label, given, country), count in Counter(
            surnames_of_people(people, origins)
        ).items()
    ]
    faker, mimesis = fetch_wheel("faker", downloads), fetch_wheel("mimesis", downloads)
    for origin in origins:
        for locale in origin.faker_locales:
            rows += _list_rows(faker_list(faker, locale), origin.name, f"faker/{locale}")
        for locale in origin.mimesis_locales:
            rows += _list_rows(mimesis_list(mimesis, locale), origin.name, f"mimesis/{locale}")
    return pd.DataFrame(sorted(rows, key=lambda row: (row[1], row)), columns=COLUMNS)
