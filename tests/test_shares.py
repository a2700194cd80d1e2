"""`shares`, its figure and its prior, and `evaluate` with weights and countries."""

import csv
import io
import random
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ROOT

import onoma

SEOUL = ["Kim", "Park", "Choi", "Lee"]
LEEDS = ["Smith", "Wright", "Walker", "Lee"]
NORDIC = ["Hansen", "Olsen", "Larsen", "Andersen", "Berg", "Lund", "Holm", "Dahl"]
COLUMNS = ["origin", "share", "low", "high", "rows", "sampling_low", "sampling_high"]


def records(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def write(header, rows):
    Path("in.csv").write_text("\n".join([header, *rows]), encoding="utf-8")


def shares(model, names, **options):
    return model.shares(names, **options).set_index("origin")


def test_shares_by_group_and_weight(cli):
    rows = (
        [f"{name},Seoul,30" for name in SEOUL]
        + [f"{name},leeds ,10" for name in LEEDS]
        + ["Rossi,LEEDS,40", "NA,Seoul,1", "Ito,Seoul,"]
    )
    Path("in.csv").write_text("\n".join(["surname,city,n", *rows]))
    result = cli("shares", "in.csv", "--by", "city", "--weight", "n", "--format", "csv")
    shares = {(row["city"], row["origin"]): float(row["share"]) for row in records(result)}
    assert shares["Seoul", "Korean"] > 0.95
    assert shares["leeds", "Italian"] == pytest.approx(0.5, abs=0.03)
    assert "1 empty" in result.stderr
    assert "1 with no weight" in result.stderr
    assert "█" in cli("shares", "in.csv").stdout


@pytest.mark.parametrize(
    ("cell", "message"), [("-1", "negative"), ("many", "not a number"), ('"1,234"', "thousands")]
)
def test_a_bad_weight_is_named_with_its_line(cli, cell, message):
    Path("in.csv").write_text(f"surname,n\nIto,1\nRossi,{cell}\n")
    error = cli("shares", "in.csv", "--weight", "n", fails=True).stderr
    assert "in.csv, line 3" in error
    assert message in error


@pytest.mark.parametrize(("names", "origin"), [(SEOUL, "Korean"), (LEEDS, "English")])
def test_lee_reads_differently_in_seoul_and_in_leeds(cli, names, origin):
    Path("list.txt").write_text("\n".join(names[:-1] * 200 + ["Lee"]))
    assert records(cli("tag", "list.txt", "--prior", "estimate"))[-1]["origin"] == origin
    Path("prior.csv").write_text(cli("shares", "list.txt", "--format", "csv").stdout)
    assert (
        records(cli("predict", "Lee", "--prior", "prior.csv", "--format", "csv"))[0]["origin"]
        == origin
    )


def test_the_prior_may_be_what_shares_returns(model):
    found = model.shares(["Smith", "Wright", "Walker"] * 50)
    expected = model.with_prior(dict(zip(found["origin"], found["share"], strict=True))).rank("Lee")
    assert model.with_prior(found).rank("Lee") == expected
    assert model.with_prior(found.set_index("origin")["share"]).rank("Lee") == expected
    assert expected[0][0] == "English"
    with pytest.raises(onoma.OnomaError, match="each origin once"):
        model.with_prior(model.shares(["Rossi", "Ito"], by=["a", "b"]))


def test_weights_as_text_are_refused(model):
    with pytest.raises(onoma.OnomaError, match="must be numbers"):
        model.shares(["Rossi", "Ito"], weights=["1.200", "3"])


def test_shares_beat_counting_and_bracket_the_truth(model):
    names = ["Kim", "Lee", "Park", "Choi", "Han", "Song", "Jung", "Kang"] * 100 + [
        "Rossi",
        "Esposito",
    ] * 100
    result = model.shares([*names, None]).set_index("origin")
    assert result["share"].sum() == pytest.approx(1, abs=1e-4)
    assert result.loc["Korean", "share"] == pytest.approx(0.8, abs=0.02)
    assert result.loc["Italian", "low"] < 0.2 < result.loc["Italian", "high"]
    assert result.attrs["rows_left_out"] == 1


def test_whole_weights_are_the_same_as_repeated_rows(model):
    weighted = model.shares(["Rossi", "Ito"], weights=[300, 100])
    repeated = model.shares(["Rossi"] * 300 + ["Ito"] * 100)
    pd.testing.assert_frame_equal(weighted.drop(columns="rows"), repeated.drop(columns="rows"))
    assert (weighted["rows"][0], repeated["rows"][0]) == (2, 400)


def test_shares_of_a_list_too_varied_to_hold_are_still_right(model, monkeypatch):
    monkeypatch.setattr("onoma.estimates.tally._KEPT_NAMES", 2000)
    monkeypatch.setattr("onoma.estimates.tally._MIN_KEPT_PER_GROUP", 2000)
    chance = random.Random(0)
    varied = [
        "".join(chance.choices(["na", "ka", "mi", "to", "shi", "ya", "su"], k=6)) + "moto"
        for _ in range(60_000)
    ]
    result = model.shares(varied + ["Kowalczyk"] * 20_000).set_index("origin")["share"]
    assert result["Polish"] == pytest.approx(0.25, abs=0.01)


def test_both_doors_give_the_same_columns_and_nested_intervals(cli, model):
    names = [*NORDIC, "Rossi", "123"]
    write("surname", names)
    found = model.shares(names, groups=True)
    printed = pd.read_csv(
        io.StringIO(cli("shares", "in.csv", "--groups", "--format", "csv").stdout)
    )
    assert list(found) == COLUMNS
    pd.testing.assert_frame_equal(found, printed, atol=1e-4)
    assert set(found["rows"]) == {9}
    bounds = found[["low", "sampling_low", "share", "sampling_high", "high"]].to_numpy()
    assert (np.diff(bounds) >= 0).all()


def test_plain_names_get_wilsons_interval(model):
    found = shares(model, ["Nakamura"] * 20 + ["Kowalczyk"] * 80)
    sampling = found[["sampling_low", "sampling_high"]]
    assert sampling.loc["Japanese"].tolist() == pytest.approx([0.1334, 0.2888], abs=0.003)
    assert sampling.loc["Zulu"].tolist() == pytest.approx([0, 0.037], abs=0.003)


def test_the_sampling_interval_matches_the_spread_of_samples(model):
    names = [*NORDIC, "Johansson", "Lindqvist", "Kjærgaard", "Haugen", "Rossi", "Meyer"]
    chance = random.Random(0)
    draws = pd.DataFrame(
        [shares(model, chance.choices(names, k=400)).loc["Danish"] for _ in range(150)]
    )
    stated = (draws["sampling_high"] - draws["sampling_low"]).mean() / 2 / 1.96
    assert stated == pytest.approx(draws["share"].std(), rel=0.2)


def test_more_rows_shrink_the_sampling_interval_but_not_the_models_error(model):
    top = model.shares(NORDIC, weights=[10**6] * len(NORDIC)).iloc[0]
    assert top["sampling_high"] - top["sampling_low"] < 0.01
    assert top["high"] - top["low"] > 0.1


def test_survey_weights_count_as_rows_whatever_their_scale(model):
    small, large = (shares(model, ["Rossi", "Ito"] * 20, weights=[w] * 40) for w in (0.5, 900.5))
    pd.testing.assert_frame_equal(small, large, atol=1e-5)


def test_a_group_adds_up_its_origins_and_sheds_the_doubt_between_them(model):
    names = [*NORDIC, "Nakamura"] * 300
    origins, nordic = shares(model, names), shares(model, names, groups=True).loc["Nordic"]
    own = origins[origins.index.map(model.groups) == "Nordic"]
    assert nordic["share"] == pytest.approx(own["share"].sum(), abs=1e-5)
    assert nordic["high"] - nordic["low"] < (own["high"] - own["low"]).max() / 2


def test_a_map_takes_origins_and_groups(cli, model):
    names = ["Kowalczyk", "Ivanov", "Dvořák", "Nakamura", "Esposito"] * 20
    own = {"polish": "Home", "Slavic": "Near", "Italian": "near"}
    found = shares(model, names, map=own)["share"].rename(str.lower)
    assert found[:3].round(1).to_dict() == {"near": 0.6, "home": 0.2, "japanese": 0.2}
    write("surname", names)
    for header in ("", "origin,category\n"):
        Path("map.csv").write_text(header + "polish,Home\nSlavic,Near\n")
        options = ["--map", "map.csv", "--map", "Italian=Near", "--groups", "--format", "csv"]
        rows = records(cli("shares", "in.csv", *options))
        assert {row["origin"] for row in rows[:3]} == {"Near", "Home", "East Asian"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Polsh,Home\nCzech,Near", "'Polsh', which is no origin or group"),
        ("Polish,\nCzech,Near", "no category"),
        ("Polish,Home\nPolish,Near", "twice"),
        ("Polish\nCzech", "two columns"),
    ],
)
def test_a_bad_map_is_refused(cli, content, message):
    write("surname", ["Rossi"])
    Path("map.csv").write_text(content)
    assert message in cli("shares", "in.csv", "--map", "map.csv", fails=True).stderr


def test_groups_need_a_model_that_has_them():
    with pytest.raises(onoma.OnomaError, match="no groups"):
        onoma.load(ROOT / "tests/saved_models/1/ngram").shares(["Rossi"], groups=True)


def test_shares_by_group_serve_as_a_prior(cli, model):
    names = LEEDS[:-1] * 50
    assert model.with_prior(model.shares(names, groups=True)).rank("Lee")[0][0] == "English"
    write("surname", names)
    Path("prior.csv").write_text(cli("shares", "in.csv", "--groups", "--format", "csv").stdout)
    (row,) = records(cli("predict", "Lee", "--prior", "prior.csv", "--format", "csv"))
    assert row["origin"] == "English"


def test_given_names_settle_what_surnames_leave_open(model):
    found = shares(model, ["Jung"] * 100, given=["Jürgen"] * 50 + ["Min-jun"] * 50)["share"]
    assert found[["German", "Korean"]].tolist() == pytest.approx([0.5, 0.5], abs=0.15)


def test_a_list_of_ambiguous_names_is_never_certain(model):
    assert model.shares(["Martin"], weights=[10**6])["low"][0] < 0.95
    assert model.shares(["Kowalczyk"], weights=[10**6])["low"][0] > 0.95


def test_a_country_settles_a_short_list_and_leaves_a_long_one_alone(model):
    for country, origin in (("DK", "Danish"), ("NO", "Norwegian")):
        assert model.shares(NORDIC[:4], country=country)["origin"][0] == origin
    long = [*NORDIC, "Rossi", "Nakamura"] * 2000
    moved = shares(model, long, country="KR")["share"] - shares(model, long)["share"]
    assert moved.abs().max() < 0.005


def test_each_rows_country_is_evidence(model):
    found = shares(model, ["Lee"] * 1000, country=["KR"] * 700 + ["GB"] * 300)
    assert found.loc["Korean", "share"] == pytest.approx(0.7, abs=0.05)


def test_missing_values_of_by_are_one_group(model):
    found = model.shares(["Rossi"] * 4, by=["a", None, float("nan"), float("nan")])
    assert found.drop_duplicates("group")["rows"].tolist() == [1, 3]


def test_an_estimated_prior_follows_the_weights(cli):
    for korean, english, origin in ((500, 1, "Korean"), (1, 500, "English")):
        rows = [f"{n},{korean}" for n in SEOUL[:-1]] + [f"{n},{english}" for n in LEEDS[:-1]]
        write("surname,n", [*rows, "Lee,1"])
        tagged = records(cli("tag", "in.csv", "--prior", "estimate", "--weight", "n"))
        assert tagged[-1]["origin"] == origin
    assert "--prior estimate" in cli("tag", "in.csv", "--weight", "n", fails=True).stderr


def plotted_text(cli, groups):
    write("surname,kind", [f"{name},{group}" for group in groups for name in ("Rossi", "Ito")])
    cli("shares", "in.csv", "--by", "kind", "--plot", "out.svg")
    svg = Path("out.svg").read_text(encoding="utf-8")
    ElementTree.fromstring(svg)
    return re.findall("<!-- (.*?) -->", svg)  # each text is drawn as a shape, under a comment


def test_years_make_a_trend_and_other_values_small_multiples(cli):
    trend = plotted_text(cli, [2010, 1990, 2000, ""])
    assert {"Italian", "Japanese", "kind", "2000"} <= set(trend)
    assert any("2 rows with no kind" in text for text in trend)
    assert plotted_text(cli, ["Law", "Art", "1990"]).count("n = 2") == 3
    many = plotted_text(cli, [f"g{n}" for n in range(40)])
    assert any("18 largest of 40 groups" in text for text in many)


def test_users_text_in_a_figure_stays_text(cli):
    shown = plotted_text(cli, [r"$\oops{$", "--><script>", "a\x1bb"])
    assert {r"$\oops{$", r"a\x1bb"} <= set(shown)
    assert "<script>" not in Path("out.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")])
def test_the_ending_sets_the_figures_format(cli, name, start):
    write("surname", ["Rossi"])
    assert "Italian" in cli("shares", "in.csv", "--plot", name).stdout
    assert Path(name).read_bytes().startswith(start)


def test_a_figure_that_cannot_be_made_is_refused_before_reading(cli, monkeypatch):
    assert ".png, .svg or .pdf" in cli("shares", "none.csv", "--plot", "a.csv", fails=True).stderr
    monkeypatch.delitem(sys.modules, "onoma.estimates.plots", raising=False)
    monkeypatch.delattr("onoma.estimates.plots", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "'plot' extra" in cli("shares", "none.csv", "--plot", "a.png", fails=True).stderr


def test_evaluate_weighs_rows(cli):
    write("surname,label,n", ["Rossi,Italian,9", "Nakamura,Italian,1", "Ito,Italian,0"])
    overall, italian = records(cli("evaluate", "in.csv", "--weight", "n", "--format", "csv"))
    assert (overall["accuracy"], italian["recall"]) == ("0.9", "0.9")
    assert re.search(r"accuracy +0.500 +0.900", cli("evaluate", "in.csv", "--weight", "n").stdout)


def test_evaluate_takes_countries_as_labels_and_says_how(cli):
    rows = ["Rossi,Italy", "Ito,JP", "Müller,DEU", "Iyer,India", "Haddad,ar", "Kowalski,Brazil"]
    write("surname,label", rows)
    result = cli("evaluate", "in.csv", "--map", "Brazil=Polish", "--format", "csv")
    recalls = {row["label"]: row["recall"] for row in records(result)[1:]}
    assert recalls == dict.fromkeys(
        ["German", "Italian", "Japanese", "Polish", "South Asian"], "1.0"
    )
    assert "DEU=German, India=South Asian, Italy=Italian, JP=Japanese." in result.stderr
    assert "ar (1)" in result.stderr  # Arabic, not Argentina


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == onoma.__version__
