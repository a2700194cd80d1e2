"""Label cleaning, by what it does to a small made-up world."""

import pandas as pd
import pytest
from conftest import made_up_names, own_params, world_params

from onoma.prepare.normalize import MIXED, normalize_rows
from onoma.prepare.split import split_rows
from onoma.workflow import steps
from onoma.world.sources.row import Row
from onoma.world.sources.surname_table import REVIEWED, SEED

HOME = {"Italian": ("IT", "Luca"), "Japanese": ("JP", "Kenji"), "Polish": ("PL", "Zofia")}
PEOPLE = [
    Row(name, label, 3, HOME[label][1], HOME[label][0], "name2nat")
    for name, label in made_up_names(90)
]


def corpus(*rows):
    return normalize_rows(pd.DataFrame([*PEOPLE, *rows]), {})[0]


def origins_of(name, *rows):
    cleaned = steps.enrich(
        corpus(*rows), set(), world_params(**{"enrich.add_spellings": False})
    ).surnames
    assert MIXED not in set(cleaned["label"])
    own = cleaned[cleaned["form"] == name].set_index("label")["count"]
    return (own / own.sum()).to_dict()


def test_an_immigrant_with_a_given_name_from_home_gets_the_origin_of_home():
    immigrant = Row("Nakanomotosaki", "Italian", 1, "Kenji", "IT", "name2nat")
    assert origins_of("nakanomotosaki", immigrant)["Japanese"] > 0.6


def test_a_nation_of_immigrants_is_shared_out_by_spelling():
    american = Row("Szczalowiczski", MIXED, 5, "", "US", "register")
    assert origins_of("szczalowiczski", american)["Polish"] > 0.9


def test_a_native_name_keeps_its_origin():
    assert origins_of(PEOPLE[0].surname.lower()) == pytest.approx({"Italian": 1}, abs=0.02)


def test_the_reviewed_table_overrules_the_sources():
    rows = [
        Row("Ferbello", "Polish", 40, "", "PL", "wikidata"),
        Row("Ferbello", "Italian", 4, "", "", REVIEWED),
    ]
    assert origins_of("ferbello", *rows)["Italian"] > 0.6


def test_a_finer_origin_spreads_from_its_seeds_through_given_names():
    telugu = [f"{a}{b}palli" for a in ("ko", "ma", "ve", "ti") for b in ("tha", "dda", "mpa")]
    rows = [Row(name, "Telugu", 4, "", "", SEED) for name in telugu]
    rows += [Row(name, "Hindi", 4, "", "", SEED) for name in ("Sharma", "Yadav", "Verma")]
    rows += [Row(name, MIXED, 2, "Venkata", "IN", "name2nat") for name in telugu]
    rows += [Row(name, MIXED, 9, "Rakesh", "IN", "name2nat") for name in ("Sharma", "Yadav")]
    after_venkata, after_rakesh = (
        origins_of("tadi", *rows, Row("Tadi", MIXED, 1, given, "IN", "name2nat")).get("Telugu", 0)
        for given in ("Venkata", "Rakesh")
    )
    assert after_venkata > after_rakesh + 0.2


def test_rows_with_no_single_origin_are_never_scored_and_never_leak():
    americans = [Row(row.surname, MIXED, 1, "", "US", "register") for row in PEOPLE]
    split = split_rows(corpus(*americans), 0.15, 0.15, 0.03, 0)
    assert not any(MIXED in set(table["label"]) for table in split.tables.values())
    assert MIXED in set(split.persons["label"])
    assert not split.held_out_folds() & set(split.persons["fold"])


def test_ones_own_rows_can_be_cleaned_without_given_names():
    rows = [*made_up_names(), ("Nakanomotosaki", "Polish")]
    table = normalize_rows(pd.DataFrame(rows, columns=["surname", "label"]).assign(count=1.0), {})[
        0
    ]
    cleaned = steps.enrich(table, set(), own_params(**{"enrich.clean_labels": "always"}))
    assert "Japanese" in set(
        cleaned.surnames["label"][cleaned.surnames["form"] == "nakanomotosaki"]
    )
    assert cleaned.given.empty
