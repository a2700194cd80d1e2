"""Training reads names as `tag` does, and no name leaves as a label."""

import json
import subprocess

import pandas as pd
import pytest
from conftest import made_up_names, own_params, run, write_names
from helpers import set_params

import onoma
from onoma import OnomaError
from onoma.answers.classifier import Classifier
from onoma.sklearn import SurnameClassifier
from onoma.workflow import records, steps

ROWS = made_up_names(20)
FIRSTS = [
    "Maria",
    "Kenji",
    "Zofia",
    "Luca",
    "Anna",
    "Pierre",
    "Olga",
    "Ahmed",
    "Juan",
    "Ingrid",
    "Sven",
    "Chloe",
    "Piotr",
    "Yuki",
    "Hans",
]
FULL = [(f"{FIRSTS[n % 15]} {name}", label) for n, (name, label) in enumerate(ROWS)]


def table(rows):
    return pd.DataFrame(rows, columns=["surname", "label"]).assign(count=1.0)


def params(**overrides):
    return own_params(**{f"data.{key}": value for key, value in overrides.items()})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*ROWS, ("Abe", "Polish\nNowak,Polish")], "rows run together"),
        ([*ROWS, ("Abe", "Polish Nowak,Polish Ito,Japanese")], "rows run together"),
        ([*ROWS, ("Abe", "Nowak " * 20)], "rows run together"),
        (
            [(name, full) for (name, _), (full, _) in zip(ROWS, FULL, strict=True)] * 5,
            "names or ids",
        ),
        ([(label, name) for name, label in ROWS], "names or ids"),
        ([(name, FIRSTS[n % 15]) for n, (name, _) in enumerate(ROWS)], "people's names"),
        ([*ROWS, ("Polish", "Nowakowski")], "looks swapped"),
    ],
)
def test_names_never_pass_as_labels(rows, cause):
    with pytest.raises(OnomaError, match=cause):
        steps.guard_labels(table(rows), params())
    corpus = steps.normalize(table(ROWS), params())
    with pytest.raises(OnomaError, match=cause):
        steps.with_extra(*corpus, table(rows), params())


@pytest.mark.parametrize(
    "labels",
    [
        ["Black", "White", "Korea, Republic of", "Hindi/Urdu"] * 15,
        ["Sami", "Tatar", "Sorbian", *["Other"] * 57],
        [
            "Jordan",
            "Chad",
            "Georgia",
            "Israel",
            "France",
            "Holland",
            "German",
            "French",
            "English",
            "Welsh",
            "Irish",
            "Scottish",
        ]
        * 5,
    ],
)
def test_real_labels_pass(labels):
    rows = table([(name, label) for (name, _), label in zip(ROWS, labels, strict=True)])
    steps.guard_labels(rows, params())
    assert set(steps.normalize(rows, params())[1]["rows_by_label"]) == set(labels)


def test_swallowed_rows_reach_neither_git_nor_mlflow(project):
    rows = [*ROWS, ("Abe", '"Polish'), ("Secretowski", "Polish"), ("Ito", 'Japanese"')]
    path = write_names(project / "data/private/more.csv", rows)
    for quoting, cause in ((None, "look like rows"), (True, "rows run together")):
        set_params(project, data__path=str(path), data__quoting=quoting)
        assert cause in run("dvc", "exp", "run", cwd=project, check=False).stderr
    run("git", "add", "--all", cwd=project)
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    assert b"Secretowski" not in subprocess.run(command, cwd=project, capture_output=True).stdout
    assert b"Secretowski" not in (project / "mlflow.db").read_bytes()


def test_training_on_full_names_takes_a_choice():
    with pytest.raises(OnomaError, match=r"full names. Set data.full_name"):
        steps.normalize(table(FULL), params())
    rows, _ = steps.normalize(table(FULL), params(full_name="true"))
    assert sorted(rows["given"] + " " + rows["surname"]) == sorted(name for name, _ in FULL)
    rows, _ = steps.normalize(table(FULL), params(full_name="false"))
    assert sorted(rows["surname"]) == sorted(name for name, _ in FULL)

    names, labels = zip(*FULL, strict=True)
    estimator = SurnameClassifier(params={"data.full_name": True}).fit(names, labels)
    assert estimator.predict([f"Maria {ROWS[-1][0]}"]).tolist() == ["Polish"]
    assert estimator.classifier_.predict([ROWS[0][0]], bearers=True)["origin_bearers"].item() == 1


def test_training_mends_and_screens_names_as_prediction_does():
    odd = [(name, "Polish") for name in ("MÃ¼hlbach", "Acme Ltd", "Total", "Rossi; Ito")]
    rows, report = steps.normalize(table(ROWS + odd), params())
    assert "mühlbach" in set(rows["form"])
    assert json.dumps(report["rows_dropped"]) == '{"not-a-name": 2, "several-names": 1}'


def test_na_in_the_training_countries_is_no_country():
    rows = table(ROWS).assign(country=["NA", "N/A", "Italy"] * 20)
    model = steps.fit_rows(steps.normalize(rows, params())[0], params())
    assert [names[0] for names in model.countries.names] == ["IT"]


def test_listed_names_in_a_new_script_or_garbled_get_their_labels(tmp_path):
    listed = {"Иванов": "Italian", "MÃ¼hlbach": "Polish", "van der Berg": "Japanese"}
    settings = params(extra=str(write_names(tmp_path / "extra.csv", listed.items())))
    corpus = steps.normalize(table(made_up_names()), settings)
    rows, _ = steps.with_extra(*corpus, records.read_extra(settings), settings)
    Classifier(steps.fit_rows(rows, settings)).save(tmp_path / "model")
    model = onoma.load(tmp_path / "model")
    assert {name: model.rank(name)[0][0] for name in listed} == listed
    assert model.predict(["Иванов", "Петров"])["origin_status"].tolist() == ["ok", "unknown-script"]
