"""The family that builds on the shipped model."""

import json
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, SHARED, made_up_names, needs_shared, other_install, run, write_names
from helpers import stages_run
from mlflow import MlflowClient

import onoma
from onoma.answers.classifier import scorer_of
from onoma.names.batch import encode
from onoma.sklearn import SurnameClassifier
from onoma.workflow import comparison, records, steps
from onoma.workflow.params import read_params

TAUGHT = {
    "east": "Tanaka Suzuki Watanabe Yamamoto Kobayashi Sato Inoue Kimura",
    "north": "Ivanov Petrov Smirnov Kuznetsov Sokolov Lebedev Morozov Volkov",
    "south": "Rossi Bianchi Esposito Ferrari Ricci Lombardi Moretti Colombo",
}
NEW = {
    "east": "Endo Ueno Abe Goto Fujii Ono Chiba Kubo",
    "north": "Tolstoy Pushkin Gagarin Chernykh Yeltsin Ilyina Fomin Nikitina",
    "south": "Bruno Gallo Greco Russo Fontana Caruso Mazza Pagano",
}


def columns(names_by_label):
    rows = [(name, label) for label, names in names_by_label.items() for name in names.split()]
    return list(map(list, zip(*rows, strict=True)))


def fit(family, names, labels, **options):
    return SurnameClassifier(family, random_state=0, **options).fit(names, labels)


@pytest.fixture(scope="module")
def few():
    return fit("transfer", *columns(TAUGHT))


def test_eight_names_a_label_place_names_that_look_nothing_like_them(few):
    assert few.score(*columns(NEW)) > 0.95
    assert fit("ngram", *columns(TAUGHT)).score(*columns(NEW)) < 0.8


def test_few_names_do_not_make_ordinary_ones_look_mashed(few):
    answers = few.classifier_.predict(columns(NEW)[0])
    sure = answers[answers["origin_p"] > 0.9]
    assert len(sure) > 10
    assert set(sure["origin_status"]) == {"ok"}
    assert scorer_of(few.classifier_).plausibility.doubts(encode(["xkcdqwzx"])).all()


def test_it_reads_the_scripts_of_its_labels_origins_and_no_others(few):
    answers = few.classifier_.predict(["Соловьёв", "山田", "ศรีสุข", "김"])
    assert answers["origin"].tolist()[:2] == ["north", "east"]
    assert answers["origin_status"].tolist()[2:] == ["unknown-script"] * 2


def _unrelated(seed):
    """Names of three origins, labelled by a letter that any of them may end in."""
    chance = random.Random(seed)
    names = [name + chance.choice("aeiou") for name, _ in made_up_names(90, seed)]
    return names, [name[-1] in "ae" for name in names]


def test_labels_that_have_nothing_to_do_with_origin_lose_nothing():
    ngram, transfer = (fit(family, *_unrelated(0)) for family in ("ngram", "transfer"))
    assert transfer.score(*_unrelated(1)) >= ngram.score(*_unrelated(1)) - 0.005 > 0.9
    assert transfer.classifier_.predict(["山田"])["origin_status"].tolist() == ["unknown-script"]


def test_many_validation_rows_fit_the_mix_without_cross_validation(monkeypatch):
    monkeypatch.setattr("onoma.training.transfer._ENOUGH_HELD_OUT", 5)
    monkeypatch.delattr("onoma.training.transfer._cross_validated")
    assert fit("transfer", *columns(TAUGHT), validation_fraction=0.4).score(*columns(NEW)) > 0.9


def test_its_folder_needs_neither_the_shipped_model_nor_a_training_library(few, tmp_path):
    few.classifier_.save(tmp_path / "model")
    without_model = shutil.ignore_patterns("model", "__pycache__")
    shutil.copytree(ROOT / "src/onoma", tmp_path / "onoma", ignore=without_model)
    script = (
        "import sys; sys.modules.update(torch=None, scipy=None, sklearn=None, pydantic=None)\n"
        "import onoma; assert 'src' not in onoma.__file__\n"
        "print(onoma.load('model').predict_proba(['Endo', 'Fomin']).tolist())"
    )
    found = json.loads(run(sys.executable, "-c", script, cwd=tmp_path).stdout)
    assert np.allclose(found, few.classifier_.predict_proba(["Endo", "Fomin"]))


def test_the_world_corpus_is_refused_under_any_file_name(tmp_path):
    table = pd.DataFrame(made_up_names(), columns=["surname", "label"])
    table.assign(given="", country="", world_source="list").to_csv(
        tmp_path / "copy.csv", index=False
    )
    changes = {"model": "transfer", "data.path": str(tmp_path / "copy.csv")}
    params = read_params(ROOT / "params.yaml", changes)
    with pytest.raises(onoma.OnomaError, match="has seen the world corpus"):
        steps.fit_rows(steps.normalize(records.read_data(params), params)[0], params)


def test_a_world_project_refuses_it_before_any_work(cli):
    cli("init", ".")
    params = Path("params.yaml")
    assert "model: ngram" in params.read_text()
    assert "has seen the world corpus" in cli("compare", "ngram", "transfer", fails=True).stderr
    params.write_text(params.read_text().replace("model: ngram", "model: transfer"))
    refusal = run(sys.executable, "stages/configure.py", check=False)
    assert refusal.returncode == 1
    assert "has seen the world corpus" in refusal.stderr


def test_compare_skips_it_on_the_world_corpus_only(cli, monkeypatch):
    cli("init", ".")
    trained = []  # in place of real runs, which take minutes on that corpus
    monkeypatch.setattr(comparison, "_run", lambda family, *_: trained.append(family))
    monkeypatch.setattr(comparison, "_measure", lambda *_: None)
    monkeypatch.setattr(comparison, "_ranked", lambda *_: [])
    assert "Skipping transfer" in cli("compare").stderr
    assert "ngram" in trained
    assert "transfer" not in trained
    cli("compare", "-S", "data.path=data/raw/tutorial.csv")
    assert "transfer" in trained


@pytest.mark.slow
def test_a_project_on_a_users_names_builds_on_the_shipped_model(tmp_path):
    project = tmp_path / "project"
    run("onoma", "init", project, "--data", write_names(tmp_path / "names.csv"))
    run("dvc", "repro", cwd=project)
    model = onoma.load(project / "data/model")
    assert model.info["params"]["model"] == "transfer"
    assert model.rank("山田")[0][0] == "Japanese"
    assert "Quote these figures apart" in (project / "metrics/report.html").read_text("utf-8")
    client = MlflowClient(f"sqlite:///{project / 'mlflow.db'}")
    (logged,) = client.search_runs([client.get_experiment_by_name("onoma").experiment_id])
    assert logged.data.params["starts_from"] == "shipped"

    table = run("onoma", "compare", "transfer", "ngram", "--format", "jsonl", cwd=project).stdout
    rows = [json.loads(line) for line in table.splitlines()]
    assert [(row["model"], row["starts_from"], row["low"], row["high"]) for row in rows] == [
        ("ngram", "nothing", 0, 0),
        ("transfer", "shipped", 0, 0),
    ]

    package, environment = other_install(tmp_path / "install")
    shutil.copytree(
        ROOT / "tests/saved_models/2/ngram", package / "shipped/model", dirs_exist_ok=True
    )
    assert stages_run(run("dvc", "repro", "train", cwd=project, env=environment)) == [
        "configure",
        "train",
    ]


@needs_shared
def test_it_reaches_its_aim_with_27_names_a_label():
    rows = pd.read_csv(SHARED / "tutorial/folds.csv", keep_default_na=False)
    train = rows[rows["fold"] != 0].sample(frac=1, random_state=0).groupby("label").head(27)
    test = rows[rows["fold"] == 0]
    model = fit("transfer", train["surname"], train["label"])
    assert model.score(test["surname"], test["label"]) > 0.73
