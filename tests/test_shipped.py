"""The shipped model's answers, and what a prior or a country does to them."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from conftest import ROOT, SHARED, needs_shared

import onoma

PLAIN_CASES = {
    "English": "Johnson Thomas Long Peterson Smith Taylor Baker",
    "Scottish": "MacDonald Campbell Stewart",
    "Spanish": "Gonzales Cortez Reyes Rodriguez",
    "German": "Einstein Goldberg Schmidt",
    "Russian": "Иванов Ivanov Smirnov",
    "Chinese": "Wong Chow Leung Zhang",
    "Hebrew": "Cohen Mizrahi",
    "Hindi": "Sharma Yadav शर्मा",
    "Urdu": "Syed Qureshi",
    "Punjabi": "Dhillon Sandhu ਸੰਧੂ",
    "Bengali": "Banerjee Chakraborty মুখোপাধ্যায়",
    "Gujarati": "Patel",
    "Marathi": "Patil Gaikwad",
    "Tamil": "Subramanian",
    "Telugu": "Reddy",
    "Malayalam": "Nair",
    "Nepali": "Shrestha",
    "Sinhala": "Jayasuriya ජයසිංහ",
    "Yoruba": "Adeyemi",
    "Igbo": "Okafor",
    "Hausa": "Danjuma",
    "Amharic": "Tesfaye ተስፋዬ",
    "Somali": "Warsame",
    "Shona": "Mugabe",
    "Sotho": "Mokoena",
    "Central African": "Ilunga",
    "Maltese": "Zammit",
    "Belarusian": "Лукашэнка",
    "Malay": "Zulkifli",
    "Burmese": "Aung အောင်",
    "Khmer": "Sok សុខ",
    "Hmong": "Moua",
}


def records(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.mark.parametrize("origin", PLAIN_CASES)
def test_common_names_get_the_origin_that_a_reader_expects(model, origin):
    names = PLAIN_CASES[origin].split()
    assert dict(zip(names, model.predict(names)["origin"], strict=True)) == dict.fromkeys(
        names, origin
    )


def test_the_held_out_figures_stay_above_a_floor(model):
    figures = model.info["figures"]
    assert figures["balanced_accuracy"] > 0.45
    assert figures["people"]["accuracy"] > 0.65


@needs_shared
@pytest.mark.parametrize(
    ("name", "floor"), [("players", 0.66), ("wiktionary", 0.65), ("finer-origins", 0.7)]
)
def test_outside_surnames_stay_above_a_floor(model, name, floor):
    rows = pd.read_csv(SHARED / f"outside/{name}.csv", keep_default_na=False)
    found = model.with_prior("equal").predict(rows["surname"], 1)["origin"]
    right = (found == rows["label"]) | (found.map(model.groups) == rows["label"])
    assert right.groupby(rows["label"]).mean().mean() > floor


def test_a_country_moves_a_shared_name_and_erases_no_minority(model):
    assert [model.rank("Lee", 1, country=c)[0][0] for c in ("KR", "gbr", "Hong Kong")] == [
        "Korean",
        "English",
        "Chinese",
    ]
    found = model.predict(["Chow", "Leung", "Wong", "Hassan", "Syed"], country="US")["origin"]
    assert found.tolist() == ["Chinese", "Chinese", "Chinese", "Arabic", "Urdu"]


def test_a_country_for_each_row(model):
    countries = ["South Korea", "United Kingdom", None, "", "Atlantis", "Atlantis"]
    with pytest.warns(UserWarning, match=r"in 2 rows.*'Atlantis' \(2\)"):
        found = model.predict_proba(["Lee"] * 6, country=countries)
    expected = [model.predict_proba("Lee", country=c)[0] for c in ("KR", "UK", *[None] * 4)]
    assert np.allclose(found, expected, atol=1e-6)


def test_a_country_that_cannot_be_used_is_refused(model):
    with pytest.raises(onoma.OnomaError, match="no prior for the country 'Atlantis'"):
        model.predict("Lee", country="Atlantis")
    with pytest.raises(onoma.OnomaError, match="one value for each name"):
        model.predict(["Lee", "Kim"], country=["US"])
    with pytest.raises(onoma.OnomaError, match="no priors by country"):
        onoma.load(ROOT / "tests/saved_models/1/ngram").predict("Lee", country="US")


def test_the_country_column_in_each_command(cli):
    rows = ["Lee,KOR,Korean", "Lee,GB,English", "Shikongo,NA,Central African", "Rossi,Oz,Italian"]
    Path("in.csv").write_text("\n".join(["surname,country,label", *rows]))
    tagged = cli("tag", "in.csv", "--country-column", "country")
    assert [row["origin"] for row in records(tagged)] == [row.split(",")[2] for row in rows]
    scored = cli("evaluate", "in.csv", "--country-column", "country", "--format", "csv")
    assert float(records(scored)[0]["accuracy"]) == 1
    for result in (tagged, scored, cli("shares", "in.csv", "--country-column", "2")):
        assert "in 1 rows, which got the default prior: 'Oz' (1)." in result.stderr


def test_the_equal_prior_stays_available(cli, model):
    (row,) = records(cli("predict", "Williams", "--prior", "equal", "--format", "csv"))
    equal = model.with_prior(dict.fromkeys(model.labels, 1)).rank("Williams", 1)[0]
    assert (row["origin"], float(row["origin_p"])) == ("Welsh", pytest.approx(equal[1], abs=1e-4))


def test_a_group_stands_wherever_an_origin_does(cli, model):
    prior = pd.Series(model.with_prior({"south asian": 0.5, "Tamil": 0.2}).prior, model.labels)
    assert prior.groupby(model.groups).sum()["South Asian"] == pytest.approx(0.7, abs=0.01)
    assert prior["Tamil"] == pytest.approx(0.2, abs=0.01)

    Path("in.csv").write_text(
        "surname,label\nPatel,South Asian\nReddy,IN\nRossi,South Asian\nIto,Japanese\n"
    )
    scored = records(cli("evaluate", "in.csv", "--map", "IN=South Asian", "--format", "csv"))
    assert {row["label"]: row["recall"] for row in scored[1:]} == {
        "South Asian": "0.6667",
        "Japanese": "1.0",
    }


def test_bearers_are_whole_numbers_in_every_format(cli):
    Path("in.csv").write_text("surname\nSmith\nZzyzxkowskiewicz\n123\n")
    lines = cli("tag", "in.csv", "--bearers", "--format", "jsonl").stdout.splitlines()
    bearers = [json.loads(line)["origin_bearers"] for line in lines]
    assert bearers[0] > 1000
    assert bearers[1:] == [0, None]
    assert [row["origin_bearers"] for row in records(cli("tag", "in.csv", "--bearers"))] == [
        str(bearers[0]),
        "0",
        "",
    ]
    for ending in ("parquet", "xlsx"):
        cli("tag", "in.csv", "--bearers", "-o", f"out.{ending}")
    assert pq.read_table("out.parquet")["origin_bearers"].to_pylist() == bearers
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["E"]][1:] == bearers


def test_explain_gives_the_bearers_the_prior_and_the_reason_for_doubt(cli):
    shown = cli("explain", "Lee", "--country", "KR").stdout
    assert "Bearers learnt from: Korean 1," in shown
    assert "Status: ok" in shown
    assert any(line.split()[:2] == ["prior", "KR"] for line in shown.splitlines())
    assert "uncertain, since no origin reaches" in cli("explain", "Zorbanek").stdout
    assert "goes by spelling alone" in cli("explain", "Zorbanek").stdout
