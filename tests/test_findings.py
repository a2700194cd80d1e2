"""Clusters, differences and `rates`."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import made_up_names

import onoma

PLAIN = {"Japanese": "Nakamura", "Polish": "Kowalczyk", "Italian": "Esposito"}
RATE_COLUMNS = ["origin", "rate", "low", "high", "share", "rows"]
DIFFERENCE = ["difference", "difference_low", "difference_high"]


def records(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def width(row, prefix=""):
    return row[prefix + "high"] - row[prefix + "low"]


def japanese(frame):
    return frame[frame["origin"] == "Japanese"].iloc[-1]


def people(size, seed=0, rates=(0.2, 0.5, 0.5)):
    random = np.random.default_rng(seed)
    origins = random.integers(3, size=size)
    return pd.DataFrame({
        "surname": np.array(list(PLAIN.values()))[origins],
        "won": random.random(size) < np.array(rates)[origins],
    })  # fmt: skip


def test_a_cluster_of_copies_counts_as_one_row(model):
    rows = people(300)
    copies = rows.loc[rows.index.repeat(9)]
    for estimate in (
        lambda own, **options: model.shares(own["surname"], **options).assign(
            low=lambda found: found["sampling_low"], high=lambda found: found["sampling_high"]
        ),
        lambda own, **options: model.rates(own["surname"], own["won"], **options),
    ):
        once = width(japanese(estimate(rows)))
        assert width(japanese(estimate(copies, cluster=copies.index))) == pytest.approx(
            once, rel=0.1
        )
        assert width(japanese(estimate(copies))) < 0.8 * once


def test_the_people_of_a_cell_are_a_cluster_and_whole_weights_are_copies_of_it(model):
    cells = ["Nakamura; Nakamura; Nakamura; Nakamura", "Esposito; Esposito; Esposito; Esposito"]
    split = japanese(model.shares(cells * 100, split_names=";"))
    assert split["rows"] == 800
    single = japanese(model.shares(["Nakamura", "Esposito"] * 100))
    assert width(split, "sampling_") == pytest.approx(width(single, "sampling_"), rel=0.03)
    weighed = japanese(model.shares(cells, weights=[100, 100], split_names=";"))
    assert width(weighed, "sampling_") == pytest.approx(width(split, "sampling_"), rel=0.03)


def test_blank_clusters_belong_with_none_and_one_cluster_says_nothing(model):
    names = people(200)["surname"]
    alone = width(japanese(model.shares(names)), "sampling_")
    blank = japanese(model.shares(names, cluster=[None] * 200))
    assert width(blank, "sampling_") == pytest.approx(alone, rel=0.03)
    assert width(japanese(model.shares(names, cluster=["a"] * 200))) > 0.99


@pytest.mark.parametrize("kept", [50_000, 150])
def test_intervals_match_the_spread_of_clustered_samples_even_when_thinned(
    model, kept, monkeypatch
):
    monkeypatch.setattr("onoma.estimates.tally._KEPT_NAMES", kept)
    monkeypatch.setattr("onoma.estimates.tally._MIN_KEPT_PER_GROUP", kept)
    found = []
    for seed in range(120):
        rows = people(300, seed, (0.5, 0.5, 0.5))
        rows = rows.loc[rows.index.repeat(3)].assign(
            score=np.random.default_rng(seed).normal(size=900)
        )
        options = {"cluster": rows.index, "weights": np.resize([0.5, 1.5, 2.5, 1], 900)}
        share = japanese(model.shares(rows["surname"], **options))
        rate = japanese(model.rates(rows["surname"], rows["won"] + rows["score"], **options))
        found.append([share["share"], rate["rate"], width(share, "sampling_"), width(rate)])
    found = np.array(found)
    assert found[:, :2].mean(axis=0) == pytest.approx([1 / 3, 0.5], abs=0.03)
    assert found[:, 2:].mean(axis=0) / 3.92 == pytest.approx(found[:, :2].std(axis=0), rel=0.2)


def test_a_difference_has_an_interval_of_its_own(cli, model):
    names = ["Nakamura"] * 200 + ["Esposito"] * 800 + ["Nakamura"] * 300 + ["Esposito"] * 700
    years = [2019] * 1000 + [2020] * 1000
    found = model.shares(names, by=years, reference=2019)
    rise = japanese(found)
    assert rise["difference"] == pytest.approx(0.1, abs=0.005)
    assert 0.04 < rise["difference_low"] < 0.065  # Newcombe's interval alone begins at 0.062
    assert (found.loc[found["group"] == 2019, DIFFERENCE] == 0).all().all()
    pd.DataFrame({"surname": names, "group": years}).to_csv("in.csv", index=False)
    printed = cli("shares", "in.csv", "--by", "group", "--reference", "2019", "--format", "csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed.stdout)), found, atol=1e-4)


def test_the_same_people_in_both_years_make_a_difference_surer(model):
    names, years = list(people(400)["surname"]) * 2, [1] * 400 + [2] * 400
    apart = japanese(model.shares(names, by=years, reference=1))
    paired = japanese(model.shares(names, by=years, reference=1, cluster=list(range(400)) * 2))
    assert width(paired, "difference_") < width(apart, "difference_") / 2


def test_a_look_alike_that_rises_is_not_taken_for_a_change(model):
    russian = ["Ivanov", "Smirnov", "Kuznetsov", "Popov", "Sokolov", "Volkov", "Moroz", "Savchenko"]
    ukrainian, german = ["Shevchenko", "Kovalenko", "Melnyk", "Bondar"], ["Schneider", "Hoffmann"]

    def year(russians):
        parts = ((russian, russians), (ukrainian, 1000), (german, 19_000 - russians))
        return [name for names, size in parts for name in np.resize(names, size)]

    found = model.shares(year(1000) + year(8000), by=[1] * 20_000 + [2] * 20_000, reference=1)
    later = found[found["group"] == 2].set_index("origin")
    assert later.loc["Ukrainian", "sampling_low"] > 0.07  # it seems to have risen from 5%
    assert later.loc["Ukrainian", "difference_low"] < later.loc["Ukrainian", "difference"] - 0.03
    assert later.loc["Russian", "difference_low"] > 0.1


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_by_a_table_compares_within_its_other_columns(model, table):
    names = ["Nakamura", "Esposito", "Nakamura", "Nakamura", "Esposito"]
    by = table({"venue": list("aabbc"), "year": [1, 2, 1, 2, 2]})
    found = model.shares(names, by=by, reference=1)
    found = found[found["origin"] == "Japanese"].set_index(["venue", "year"])["difference"]
    assert found.round(1).fillna(9).to_dict() == {
        ("a", 1): 0, ("a", 2): -1, ("b", 1): 0, ("b", 2): 0, ("c", 2): 9,
    }  # fmt: skip
    assert japanese(model.shares(names, by=by, reference=("a", 1)))["difference"] < -0.9


def test_a_reference_that_is_not_there_is_refused(cli, model):
    rows = people(300)
    rows.assign(year=1).to_csv("in.csv", index=False)
    assert "needs --by" in cli("shares", "in.csv", "--reference", "1", fails=True).stderr
    assert (
        "is no value"
        in cli("shares", "in.csv", "--by", "year", "--reference", "2", fails=True).stderr
    )
    for reference, message in (("Polsh", "is no origin"), ("Zulu", "fewer than 20 people")):
        with pytest.raises(onoma.OnomaError, match=message):
            model.rates(rows["surname"], rows["won"], reference=reference)


def test_rates_of_plain_names_are_their_means(cli, model):
    rows = people(3000)
    found = model.rates(rows["surname"], rows["won"], reference="slavic")
    assert list(found) == RATE_COLUMNS + DIFFERENCE
    by_origin, means = (
        found.set_index("origin"),
        rows.groupby("surname")["won"].agg(["mean", "size"]),
    )
    for origin, name in PLAIN.items():
        assert by_origin.loc[origin, "rate"] == pytest.approx(means.loc[name, "mean"], abs=0.002)
        assert by_origin.loc[origin, "rows"] == pytest.approx(means.loc[name, "size"], abs=2)
    assert by_origin.loc["Japanese", "difference_high"] < -0.2
    assert (
        by_origin.loc["Italian", "difference_low"] < 0 < by_origin.loc["Italian", "difference_high"]
    )
    rows.to_csv("in.csv", index=False)
    printed = cli("rates", "in.csv", "--outcome", "won", "--reference", "Slavic", "--format", "csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed.stdout)), found, atol=1e-4)


def test_a_name_of_two_origins_does_not_pull_their_rates_together(model):
    names = [
        "Kjærgaard",
        "Vestergaard",
        "Hansen",
        "Olsen",
        "Haugen",
        "Bjørnstad",
        "Hansen",
        "Olsen",
    ] * 500
    won = pd.Series(([1] * 4 + [0] * 4) * 500)
    by_first = won.groupby(model.predict(names)["origin"]).mean()
    found = model.rates(names, won).set_index("origin")["rate"]
    gaps = [own["Danish"] - own["Norwegian"] for own in (by_first, found)]
    assert gaps[0] + 0.1 < gaps[1] <= 1  # the true gap is 1


def test_whole_weights_are_repeated_rows_for_rates(model):
    names, won, weights = (
        ["Nakamura", "Nakamura", "Esposito", "Esposito"],
        [1, 0, 1, 0],
        [30, 70, 60, 40],
    )
    repeated = model.rates(np.repeat(names, weights), np.repeat(won, weights)).set_index("origin")
    weighed = model.rates(names, won, weights=weights).set_index("origin")
    pd.testing.assert_frame_equal(weighed.drop(columns="rows"), repeated.drop(columns="rows"))


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("yes", "No"), ("TRUE", "false"), (" Y", "n"), ("1.0", "0,0"), ("ja", "nein")],
)
def test_outcomes_as_people_write_them(cli, yes, no):
    cells = [yes] * 30 + [no] * 70 + ["", "NA", "."]
    Path("in.csv").write_text("surname;won\n" + "".join(f"Nakamura;{cell}\n" for cell in cells))
    result = cli("rates", "in.csv", "--outcome", "won", "--format", "csv")
    (row,) = records(result)
    assert (row["rate"], row["rows"]) == ("0.3", "100")
    assert [float(row["low"]), float(row["high"])] == pytest.approx(
        [0.219, 0.396], abs=0.002
    )  # Wilson's
    assert "3 with no outcome" in result.stderr


def test_numbers_may_be_negative_and_other_words_are_refused(cli, model):
    Path("in.csv").write_text("surname;pay\n" + "Nakamura;-1.500,5\nNakamura;500,5\n" * 20)
    assert (
        records(cli("rates", "in.csv", "--outcome", "pay", "--format", "csv"))[0]["rate"]
        == "-500.0"
    )
    Path("in.csv").write_text("surname,won\nIto,yes\nIto,maybe\n")
    assert (
        "line 3: won 'maybe' is not yes or no"
        in cli("rates", "in.csv", "--outcome", "won", fails=True).stderr
    )
    assert model.rates(["Ito"] * 44, ["yes", False, None, 1.0] * 11)["rate"][0] == pytest.approx(
        2 / 3
    )
    with pytest.raises(onoma.OnomaError, match="not 'maybe'"):
        model.rates(["Ito"], ["maybe"])


def test_small_origins_are_left_out_and_counted(cli, model):
    rows = pd.concat([people(300), pd.DataFrame({"surname": ["Papadopoulos"] * 12, "won": True})])
    found = model.rates(rows["surname"], rows["won"])
    assert set(found["origin"]) == set(PLAIN)
    assert found.attrs["rows_of_small_origins"] == 12
    rows.to_csv("in.csv", index=False)
    assert (
        "About 12 rows are of origins with under 20"
        in cli("rates", "in.csv", "--outcome", "won").stderr
    )
    with pytest.raises(onoma.OnomaError, match="no origin has the 20 people"):
        model.rates(["Ito"], [1])


@pytest.mark.parametrize(
    "command",
    [["shares"], ["shares", "--by", "year", "--reference", "1"], ["rates", "--outcome", "won"],
     ["rates", "--outcome", "won", "--by", "year", "--reference", "Polish"]],
)  # fmt: skip
def test_the_table_has_one_interval_a_row_and_a_figure(cli, command):
    people(600).assign(year=[1, 2] * 300).to_csv("in.csv", index=False)
    lines = cli(*command, "in.csv", "--plot", "out.svg").stdout.splitlines()
    assert "95% interval" in lines[2]
    assert max(line.count(" to ") for line in lines[3:]) == 1
    assert "Japanese" in re.findall("<!-- (.*?) -->", Path("out.svg").read_text(encoding="utf-8"))


def test_a_split_cell_gives_each_persons_text_and_position(cli, model):
    cells = pd.Series(["Rossi M; Ito K", None, "Dr. Ann Cole"], ["a", "b", "c"])
    found = model.predict(cells, full_name=True, split_names=";")
    assert list(zip(found.index, found["origin_person"], found["origin_position"], strict=True)) == [
        ("a", "Rossi M", 1), ("a", "Ito K", 2), ("b", "", 1), ("c", "Dr. Ann Cole", 1),
    ]  # fmt: skip
    cells.rename("authors").to_csv("in.csv")
    tagged = pd.DataFrame(records(cli("tag", "in.csv", "--full-name", "--split-names", ";")))
    assert tagged["origin_person"].tolist() == found["origin_person"].tolist()
    assert tagged["origin_position"].tolist() == ["1", "2", "1", "1"]


def test_tag_takes_a_map_and_gives_probabilities_by_category(cli, model):
    Path("in.csv").write_text("surname\nHansen\n")
    (row,) = records(
        cli("tag", "in.csv", "--groups", "--map", "Nordic=North", "--all-probabilities")
    )
    nordic = sum(
        float(row[f"p_{label}"]) for label, group in model.groups.items() if group == "Nordic"
    )
    assert (row["origin_group"], float(row["p_group_North"])) == (
        "North",
        pytest.approx(nordic, abs=1e-3),
    )
    found = model.predict(["Hansen"], groups=True, map={"Nordic": "North"}, all_probabilities=True)
    assert set(row) - {"surname"} <= set(found)
    assert found.filter(like="p_group_").sum(axis=1)[0] == pytest.approx(1, abs=1e-5)


def test_python_explains_and_estimates_a_prior_as_the_commands_do(cli, model):
    printed = cli(
        "explain", "Carl Jung", "--full-name", "--country", "US", "--format", "csv"
    ).stdout
    found = model.explain("Carl Jung", full_name=True, country="US")
    pd.testing.assert_frame_equal(
        found, pd.read_csv(io.StringIO(printed), keep_default_na=False), atol=1e-4
    )
    names = ["Wright", "Walker", "Smith"] * 5 + ["Lee"]
    Path("in.txt").write_text("\n".join(names))
    tagged = records(cli("tag", "in.txt", "--prior", "estimate"))[-1]
    ((origin, chance),) = model.with_estimated_prior(names).rank("Lee", 1)
    assert (origin, chance) == ("English", pytest.approx(float(tagged["origin_p"]), abs=1e-4))


def test_groups_that_differ_only_in_case_are_not_confused(model):
    found = model.shares(["Rossi"] * 50 + ["Ito"] * 50, by=["a"] * 50 + ["A"] * 50, reference="a")
    assert japanese(found)[["group", "difference"]].tolist() == ["A", pytest.approx(1, abs=0.01)]


def test_one_cluster_has_no_rate_and_lists_are_no_values(model):
    with pytest.raises(onoma.OnomaError, match="more than one cluster"):
        model.rates(["Rossi"] * 50, range(50), cluster=[1] * 50)
    with pytest.raises(onoma.OnomaError, match="one plain value"):
        model.shares(["Rossi"], by=[[1, 2]])


def test_an_origin_in_few_clusters_is_not_found_to_differ(model):
    random, found = np.random.default_rng(0), []
    teams = np.arange(33).repeat(30)
    names = np.where(teams < 3, "Nakamura", "Esposito")
    for _ in range(100):
        won = random.random(len(teams)) < random.uniform(0.1, 0.9, 33)[teams]
        gap = japanese(model.rates(names, won, cluster=teams, reference="Italian"))
        found.append(not gap["difference_low"] <= 0 <= gap["difference_high"])
    assert np.mean(found) < 0.08
    assert set(model.rates(names, won, cluster=teams.clip(2))["origin"]) == {"Italian"}


def test_small_rates_keep_their_digits(cli):
    Path("in.csv").write_text(
        "surname,y,n\nEsposito,1,40\nEsposito,0,1000000\nIto,1,10\nIto,0,1000000\n"
    )
    command = ["rates", "in.csv", "--outcome", "y", "--weight", "n"]
    rates = {row["origin"]: float(row["rate"]) for row in records(cli(*command, "--format", "csv"))}
    assert (rates["Italian"], rates["Japanese"]) == pytest.approx((4e-5, 1e-5), rel=0.02)
    assert "0.0040%" in cli(*command).stdout


def test_years_come_in_order_and_those_with_no_estimate_are_named(cli):
    rows = [f"Ito,{year},{n % 2}" for year in (2021, 2019, 2020) for n in range(30)]
    Path("in.csv").write_text("\n".join(["surname,year,y", *rows, "Ito,1999,1"]))
    result = cli("rates", "in.csv", "--outcome", "y", "--by", "year", "--format", "csv")
    assert [row["year"] for row in records(result)] == ["2019", "2020", "2021"]
    assert "no estimate, for: 1999." in result.stderr


def test_outcomes_that_would_mislead_are_refused(cli, model):
    for cells, message in (("yes no 99", "a code for a missing value"), ("1 3e21", "another unit")):
        Path("in.csv").write_text(
            "surname,y\n" + "".join(f"Ito,{cell}\n" for cell in cells.split() * 20)
        )
        assert message in cli("rates", "in.csv", "--outcome", "y", fails=True).stderr
    rows = people(100)
    with pytest.raises(onoma.OnomaError, match="different orders"):
        model.rates(rows["surname"], rows["won"].sort_values())


def test_a_thinned_list_has_the_interval_of_what_was_kept(model, monkeypatch):
    names = [name for name, _ in made_up_names()] * 5
    whole = width(japanese(model.shares(names)), "sampling_")
    monkeypatch.setattr("onoma.estimates.tally._KEPT_NAMES", 42)
    monkeypatch.setattr("onoma.estimates.tally._MIN_KEPT_PER_GROUP", 42)
    assert width(japanese(model.shares(names)), "sampling_") > 3 * whole  # 42 names, for 1,050 rows
