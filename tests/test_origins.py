"""The answer is the surname's own origin, whatever its bearer's given name or country."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, SHARED, made_up_names, needs_shared, world_params

import onoma
from onoma.answers import explanation
from onoma.answers.classifier import scorer_of
from onoma.answers.judged import Judged
from onoma.evaluation.origins import figures_of, origin_figures
from onoma.parsing.people import Style
from onoma.sklearn import SurnameClassifier
from onoma.workflow import steps
from onoma.world.sources.row import Row

JUDGED = pd.read_csv(ROOT / "data/judged.csv", keep_default_na=False)


@pytest.mark.parametrize(
    ("name", "country", "origin"),
    [
        ("Alain Boghossian", "FR", "Armenian"),
        ("Nancy Pelosi", None, "Italian"),
        ("Nancy Pelosi", "US", "Italian"),
        ("Robert Jensen", "US", "Danish"),
        ("David Feuerstein", "IL", "German"),
        ("望月 良平", None, "Japanese"),
        ("林 さくら", None, "Japanese"),
        ("王 秀英", None, "Chinese"),
        ("Виктор Ким", None, "Korean"),
        ("Gurdeep Singh", None, "Punjabi"),
        ("Juan Quispe", "PE", "Quechua"),
        ("Tarun Gogoi", "IN", "Assamese"),
        ("Masoud Barzani", "IQ", "Kurdish"),
        ("Malala Yousafzai", "PK", "Pashto"),
    ],
)
def test_a_given_name_or_a_country_does_not_take_a_surnames_origin_away(
    model, name, country, origin
):
    assert model.rank(name, 1, full_name=True, country=country)[0][0] == origin


UNLISTED = {
    "Polish": "Grzebieniewski", "Japanese": "Kuzuryuzaki", "Armenian": "Dzithoghtsyan",
    "Georgian": "Tskhadaberishvili", "Finnish": "Hämäläjärvinen", "Greek": "Chatzimavropoulos",
    "Italian": "Scognamiglietti", "German": "Zwetschgenbauer", "Quechua": "Huamanquispe",
    "Pashto": "Gulmandokhel",
}  # fmt: skip


def test_plain_names_that_no_source_has(model):
    found = model.predict(list(UNLISTED.values()), bearers=True)
    assert not found["origin_bearers"].any()
    assert found["origin"].tolist() == list(UNLISTED)


def test_runners_up_and_sets_follow_the_name(model):
    assert model.predict("Nakamura", coverage=0.95)["origin_set"].item() == "Japanese"
    groups = {model.groups[origin] for origin, _ in model.rank("Kowalski", 4)}
    assert groups <= {"Slavic", "Continental Germanic"}
    assert model.predict_proba("Kowalski")[0, model.labels.index("Chinese")] < 1e-5


def test_wrong_labels_put_no_floor_under_a_users_answers():
    names, labels = zip(*made_up_names(90), strict=True)
    noisy = [label if place % 6 else labels[place - 90] for place, label in enumerate(labels)]
    estimator = SurnameClassifier(
        random_state=0, validation_fraction=0.3, params={"refit": False}
    ).fit(names, noisy)
    doubt = scorer_of(estimator.classifier_).calibration.doubt
    assert doubt > 0.03
    assert estimator.predict_proba(names).min() < doubt / 30


def _lead(found):
    return np.log(found.answer[1] / found.runner_up[1])


@pytest.fixture(scope="module")
def explainable(scorer):
    own = SurnameClassifier("transfer", random_state=0).fit(*zip(*made_up_names(), strict=True))
    stored = [
        onoma.load(ROOT / f"tests/saved_models/{n}") for n in ("1/ngram", "2/ngram", "2/transfer")
    ]
    return [scorer, *map(scorer_of, (own.classifier_, *stored))]


@pytest.mark.parametrize(
    "name", ["Kowalski", "O'Brien", "Li", "Zzyzx", "Luca Rossi-Nakamura", "Wałęsa"]
)
def test_an_explanation_adds_up_with_no_remainder(explainable, name, monkeypatch):
    for scorer in explainable:
        found = explanation.explain(scorer, name, "PL" if scorer.countries else None, Style("auto"))
        assert sum(part.log_odds for part in found.parts) == pytest.approx(_lead(found), abs=2e-3)

    usual = explanation._spelling_parts
    monkeypatch.setattr(
        explanation, "_spelling_parts", lambda *given: usual(*given[:-1], -7 * given[-1])
    )
    found = explanation.explain(explainable[0], name)
    assert sum(part.log_odds for part in found.parts) != pytest.approx(_lead(found), abs=0.1)


def test_the_explanation_of_a_transfer_model_names_the_shipped_origins(explainable):
    parts = explanation.explain(explainable[1], "Tanaka").parts
    assert (
        max((p for p in parts if p.kind == "shipped model"), key=lambda p: p.log_odds).letters
        == "Japanese"
    )


def test_the_judged_table_is_sound(model):
    assert set("|".join(JUDGED["origins"]).split("|")) <= {*model.labels, "Other"}
    assert JUDGED["side"].value_counts(normalize=True).round(2).to_dict() == {
        "val": 0.5,
        "test": 0.5,
    }
    assert model.info["figures"]["origins"]["people"] == (JUDGED["side"] == "test").sum()


def test_judged_people_are_held_out_of_every_fit_and_calibrate_the_model():
    labels = JUDGED["origins"].str.partition("|")[0].replace("Other", "English")
    people = [
        Row(p.surname, label, 1, p.given, p.country, "name2nat")
        for p, label in zip(JUDGED.itertuples(), labels, strict=True)
    ]
    relatives = [row._replace(given="Anna", count=3) for row in people[::2]]
    params = world_params()
    rows, _ = steps.normalize(pd.DataFrame(people + relatives), params)
    sides = steps.split(rows, params)
    assert len(sides.tables["val_judged"]) + len(sides.tables["test_judged"]) == len(JUDGED)
    assert set(sides.persons["given"]) == {"Anna"}

    scorer = steps.fit_rows(rows, params)
    lone = sorted(set(rows["fold"]) - set(sides.persons["fold"]))
    assert (scorer.read(Judged.of(scorer, JUDGED).people).bearers == 0).sum() > 0.9 * len(lone) > 0
    assert scorer.calibration.precision == 0.95
    figures = origin_figures(
        steps.fit_rows(rows, world_params(refit=False)), sides.tables["val_judged"]
    )
    assert min(figures[way]["ok_precision"] for way in ("surname", "given", "country")) >= 0.945


def test_the_figures_against_origins(scorer):
    rows = pd.DataFrame(
        [
            ("A", "", "FR", "Armenian"),
            ("B", "", "FR", "French|German"),
            ("C", "", "GB", "Welsh"),
            ("D", "", "FR", "German"),
        ],
        columns=["surname", "given", "country", "origins"],
    )
    answers = [
        {"French": 0.97, "Armenian": 0.03},
        {"German": 0.6, "French": 0.4},
        {"English": 0.9, "Welsh": 0.1},
        {"German": 1},
    ]
    probabilities = pd.DataFrame(answers, columns=scorer.labels).fillna(0).to_numpy(float)
    found = figures_of(
        scorer, Judged.of(scorer, rows), probabilities, np.array([True, False, True, True])
    )
    assert found == pytest.approx({
        "accuracy": 0.5, "log_loss": -np.log(0.03 * 0.1) / 4, "ok_share": 0.75, "ok_precision": 1 / 3,
        "erased": 0.5, "set95_coverage": 0.75, "set95_size": 1.5,
    }, abs=1e-4)  # fmt: skip


def test_a_country_takes_the_place_of_what_a_given_name_says_of_residence(scorer):
    local = replace(scorer, given=replace(scorer.given, local=1.0))
    fits = local.given.fits(["Nancy", "Nancy"])
    placed, anywhere = local.given_factors(fits, np.array([scorer.countries.known_row("US"), -1]))
    assert placed.max() == pytest.approx(placed.min())
    assert anywhere.max() > 2 * anywhere.min()


def test_info_quotes_the_figure_against_origins(cli, model):
    shown = cli("info").stdout
    quoted = shown.partition("To quote")[2].splitlines()[2]
    assert quoted.split()[:2] == [
        "accuracy",
        f"{model.info['figures']['origins']['surname']['accuracy']:.3f}",
    ]


@needs_shared
def test_outside_origins_stay_above_a_floor(scorer):
    figures = origin_figures(
        scorer, pd.read_csv(SHARED / "outside/true-origins.csv", keep_default_na=False)
    )
    assert figures["surname"]["accuracy"] > 0.85
    assert figures["country"]["erased"] < 0.09
