"""Real `dvc`, on a small project that `onoma init` wrote."""

import io
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import urllib.request

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from conftest import (
    ROOT,
    init_ngram_project,
    limited,
    made_up_names,
    other_install,
    run,
    write_names,
)
from helpers import free_port, read_split, runs_of, server, set_params, stages_run, store

import onoma
from onoma.answers.classifier import Classifier, scorer_of
from onoma.evaluation.metrics import Outcomes
from onoma.sklearn import SurnameClassifier
from onoma.workflow import steps
from onoma.workflow.params import read_params

HEADLINE = {"accuracy", "balanced_accuracy", "macro_f1", "top3_accuracy", "log_loss", "ece"}
SECRET = made_up_names()[0][0]


def test_repro_writes_the_promised_files(trained_project):
    for side in ("val", "test"):
        figures = json.loads((trained_project / f"metrics/{side}.json").read_text())
        assert set(figures) > HEADLINE < set(figures["people"])
        assert figures["accuracy"] > 0.9 > figures["baseline"]["accuracy"]
    assert [len(read_split(trained_project, side)) for side in ("train", "val", "test")] == [
        150,
        30,
        30,
    ]
    assert (trained_project / "metrics/confusion.png").read_bytes().startswith(b"\x89PNG")
    assert onoma.load(trained_project / "data/model").rank("Nakashimoto")[0][0] == "Japanese"


def test_two_projects_get_the_same_lock(trained_project, tmp_path):
    init_ngram_project(tmp_path / "again", write_names(tmp_path / "names.csv"))
    run("dvc", "repro", cwd=tmp_path / "again")
    assert (tmp_path / "again/dvc.lock").read_text() == (trained_project / "dvc.lock").read_text()


def reruns(project, last="calibrate", **options):
    stages = stages_run(run("dvc", "repro", last, cwd=project, **options))
    return [stage for stage in stages if stage != "configure"]  # which always runs


def test_a_change_reruns_only_what_it_affects_and_going_back_reruns_nothing(project):
    set_params(project, balance=1, models__gru__hidden=8)
    assert reruns(project) == ["calibrate"]
    set_params(project, model="gru")
    assert set(reruns(project)) == {"train", "count", "calibrate"}
    set_params(project, models__gru__hidden=12)
    assert reruns(project) == ["train", "calibrate"]
    set_params(project, model="ngram", balance=0.5)
    assert set(reruns(project, "refit")) <= {"evaluate"}
    assert onoma.load(project / "data/model").info["params"]["model"] == "ngram"


def test_an_upgrade_reruns_the_stages_and_an_older_onoma_is_refused(project, tmp_path):
    package, environment = other_install(tmp_path / "install")
    assert reruns(project, "split", env=environment) == []
    front = package / "__init__.py"
    front.write_text(front.read_text().replace(onoma.__version__, "9.0.0"))
    assert reruns(project, "split", env=environment) == ["normalize", "split"]
    (project / "onoma-version.txt").write_text("9.0.0\n")
    assert "needs onoma 9.0.0" in run("dvc", "repro", cwd=project, check=False).stderr


def test_a_project_holds_no_library_and_its_settings_may_be_left_out(project):
    assert [file.name for file in (project / "src").rglob("*.*")] == ["README.md"]
    (project / "params.yaml").write_text("data: {path: data/private/names.csv}\n")
    assert reruns(project) == []


def test_only_the_training_of_a_network_imports_torch(project):
    set_params(project, model="mlp")
    script = (
        "import runpy, sys; sys.path.insert(0, 'stages'); runpy.run_path(sys.argv[1]);"
        "print({'torch', 'torch._dynamo'} & set(sys.modules))"
    )
    imported = {
        stage: run(sys.executable, "-c", script, f"stages/{stage}.py", cwd=project).stdout.strip()
        for stage in ("configure", "train", "count", "calibrate", "evaluate", "refit", "track")
    }
    assert {stage: own for stage, own in imported.items() if own != "set()"} == {
        "train": "{'torch'}"
    }
    # The recorded scores gave the figures that the network itself gives.
    rows = read_split(project, "test")
    found = Outcomes.of(scorer_of(onoma.load(project / "data/model")), rows).headline()
    assert found["log_loss"] == json.loads((project / "metrics/test.json").read_text())["log_loss"]


def test_the_stages_and_the_estimator_give_one_model(trained_project):
    params = {"seed": 1337, "split.test": 0.15}
    estimator = SurnameClassifier(validation_fraction=0.15, params=params)
    ours = estimator.fit(*zip(*made_up_names(), strict=True)).classifier_
    theirs = onoma.load(trained_project / "data/model")
    names = [name for name, _ in made_up_names(seed=5)] + ["Smith", "Qx"]
    assert ours.labels == theirs.labels
    assert np.array_equal(ours.predict_proba(names), theirs.predict_proba(names))


_SPARK = """
import json, sys, mlflow
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
origin = mlflow.pyfunc.spark_udf(spark, "models:/onoma@champion")
people = spark.createDataFrame(json.loads(sys.argv[1]), "surname string, given string, country string")
for columns in (people.columns, ["surname"]):
    rows = people.select(origin(F.struct(*columns)).alias("result")).select("result.*").collect()
    print(json.dumps([row.asDict() for row in rows]))
"""


def _invoke(uri, people):
    body = f'{{"dataframe_records": {people.to_json(orient="records")}}}'.encode()
    request = urllib.request.Request(
        f"{uri}/invocations", body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=60) as response:
        return pd.DataFrame(json.load(response)["predictions"])


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17, which is not installed")
def test_given_names_and_countries_give_one_answer_through_every_door(project, tmp_path):
    homes = {"Italian": ("Luca", "IT"), "Japanese": ("Kenji", "JP"), "Polish": ("Zofia", "PL")}
    rows = pd.DataFrame(
        [(name, *homes[label], label) for name, label in made_up_names()],
        columns=["surname", "given", "country", "label"],
    )
    rows.to_csv(project / "data/private/names.csv", index=False)
    run("dvc", "exp", "run", "--name", "people", cwd=project)
    run("onoma", "register", "people", cwd=project)
    cells = [
        ["Mana", "Kenji", "Japan"],
        ["Mana", "Zofia", None],
        ["Mana", None, "ITA"],
        ["Mana", None, None],
        ["Kowalski", "Luca", "PL"],
    ]
    people = pd.DataFrame(cells, columns=["surname", "given", "country"])
    requests = (people, people[["surname"]])
    model = onoma.load(project / "data/model")
    expected = (
        model.predict(people["surname"], given=people["given"], country=people["country"]),
        model.predict(people["surname"]),
    )
    assert expected[0]["origin_p"].nunique() == 5  # so each column has had its say

    def check(answers):
        for fields, wanted in zip(answers, expected, strict=True):
            assert list(fields["origin"]) == list(wanted["origin"])
            assert list(fields["origin_p"]) == pytest.approx(list(wanted["origin_p"]), abs=1e-4)

    params = {"seed": 1337, "split.test": 0.15}
    estimator = SurnameClassifier("ngram", validation_fraction=0.15, params=params)
    estimator.fit(rows.drop(columns="label"), rows["label"])
    check(
        {"origin": estimator.predict(X), "origin_p": estimator.predict_proba(X).max(axis=1)}
        for X in requests
    )

    people.to_csv(tmp_path / "people.csv", index=False)
    tag = ["onoma", "tag", tmp_path / "people.csv", "--model", "data/model"]
    check(
        pd.read_csv(io.StringIO(run(*tag, *options, cwd=project).stdout))
        for options in (["--given-column", "given", "--country-column", "country"], [])
    )

    environment = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{project / 'mlflow.db'}",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    port, options = free_port(), {"cwd": tmp_path, "env": environment}
    serve = "mlflow models serve -m models:/onoma@champion --env-manager local --port"
    with server([*serve.split(), port], port, "/ping", tmp_path / "log", **options) as uri:
        check(_invoke(uri, request) for request in requests)

    printed = run(sys.executable, "-c", _SPARK, json.dumps(cells), **options).stdout
    check(pd.DataFrame(json.loads(line)) for line in printed.splitlines()[-2:])


@pytest.mark.parametrize(("own_split", "refit"), [(False, True), (False, False), (True, True)])
def test_the_final_model_learns_held_out_rows_unless_told_not_to(project, own_split, refit):
    odd = [(f"Qu{a}{b}x", "Polish") for a in "aeiou" for b in "bdfgh"]
    rows = pd.DataFrame([*made_up_names(), *odd], columns=["surname", "label"])
    if own_split:
        rows["split"] = np.resize(["train", "train", "val", "test"], len(rows))
    rows.to_csv(project / "data/private/names.csv", index=False)
    set_params(project, refit=refit)
    run("dvc", "repro", "refit", cwd=project)
    held = read_split(project, "test")["surname"]
    final, measured = (onoma.load(project / f"data/{name}") for name in ("model", "calibrated"))
    assert not measured.predict(held, bearers=True)["origin_bearers"].any()
    assert set(final.predict(held, bearers=True)["origin_bearers"] > 0) == {refit and not own_split}


def test_a_bad_parameter_stops_the_first_stage(project):
    set_params(project, model="gru", models__gru__dropout=7, split__val=0.2)
    result = run("dvc", "repro", cwd=project, check=False)
    assert stages_run(result) == ["configure"]
    assert "models.gru.dropout is '7'" in result.stderr


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu(project):
    set_params(project, model="gru", train__device="cuda")
    assert "finds no GPU" in run(sys.executable, "stages/train.py", cwd=project, check=False).stderr


def test_ctrl_c_leaves_no_finished_model_and_the_next_run_resumes_to_the_same_result(project):
    set_params(project, model="gru", models__gru__epochs=40, train__patience=40)
    process = subprocess.Popen(
        ["dvc", "repro"],
        cwd=project,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    next(line for line in process.stderr if "gru epoch 2 " in line)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert not (project / "data/trained").exists()
    assert onoma.load(project / "data/model").info["params"]["model"] == "ngram"
    assert len(runs_of(store(project))) == 1

    assert "Resuming gru after epoch" in run("dvc", "repro", "train", cwd=project).stderr
    resumed = (project / "data/trained/model.json").read_text()
    assert "Resuming" not in run(sys.executable, project / "stages/train.py").stderr
    assert (project / "data/trained/model.json").read_text() == resumed


def _snapshot(project):
    files = [
        file
        for folder in ("data", "metrics")
        for file in (project / folder).rglob("*")
        if file.is_file()
    ]
    return {file: file.read_bytes() for file in files}


# Dies as a stage first tries to put a finished file in place, which is when most could go wrong.
_KILLED = """
import os, runpy, sys
def die(event, arguments):
    if event == "os.rename" and ".partial-" in str(arguments):
        os.kill(os.getpid(), 9)
sys.addaudithook(die)
sys.path.insert(0, "stages")
runpy.run_path(sys.argv[1])
"""


def test_a_kill_or_a_full_disk_in_any_stage_leaves_earlier_results_whole(project):
    before = _snapshot(project)
    for stage in (
        "configure",
        "count",
        "all_rows",
        "normalize",
        "split",
        "enrich",
        "vectorize",
        "train",
        "train_given",
        "calibrate",
        "evaluate",
        "refit",
    ):
        script = f"stages/{stage}.py"
        assert run(sys.executable, "-c", _KILLED, script, cwd=project, check=False).returncode == -9
        assert (
            "error:"
            in run(
                sys.executable,
                "-B",
                script,
                cwd=project,
                check=False,
                preexec_fn=limited(resource.RLIMIT_FSIZE, 10),
            ).stderr
        )
        assert before.items() <= _snapshot(project).items()
    run("dvc", "repro", "--force", "evaluate", "refit", cwd=project)
    assert _snapshot(project) == before


@pytest.mark.parametrize("place", ['it\'s "$(touch pwned)" é.csv', "lists"])
def test_names_stay_out_of_git_wherever_they_are_put(project, place):
    if place == "lists":
        (project / place).mkdir()
        for name, label in made_up_names():
            (project / place / f"{label}.txt").open("a", encoding="utf-8").write(name + "\n")
    else:
        write_names(project / place)
    set_params(project, data__path=place)
    run("dvc", "exp", "run", cwd=project)
    run("git", "add", "--all", cwd=project)
    objects = subprocess.run(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=project, capture_output=True
    ).stdout
    assert SECRET.lower().encode() not in objects.lower()
    assert b"macro_f1" in objects
    assert not list(project.rglob("pwned"))


def test_dvc_shows_and_compares_results(project):
    run("git", "add", "--all", cwd=project)
    run("git", "commit", "-m", "Train", cwd=project)
    run("dvc", "exp", "run", "-S", "model=mlp", "-n", "small", cwd=project)
    changes = run("dvc", "metrics", "diff", cwd=project).stdout
    assert "log_loss" in changes
    assert len(changes.splitlines()) <= 10
    assert "small" in run("dvc", "exp", "show", "--only-changed", "--md", cwd=project).stdout
    plots = json.loads(run("dvc", "plots", "diff", "--json", cwd=project).stdout)
    assert "errors" not in plots
    assert {"loss", "accuracy", "metrics/confusion.csv", "metrics/confusion.png"} <= set(
        plots["data"]
    )


def test_a_new_family_is_one_file_and_one_block_and_runs_only_when_named(project, tmp_path):
    code, block = re.findall(
        r"```(?:python|yaml)\n(.*?)```", (ROOT / "docs/developing.md").read_text(), re.S
    )
    file, marker = project / "src/families/bag.py", tmp_path / "ran"
    file.write_text(f"{code}\nopen({str(marker)!r}, 'w').close()\n")
    set_params(project, model="bag", models__bag=yaml.safe_load(block)["bag"])
    assert "bag" in run("onoma", "compare", "bag", cwd=project).stdout
    run("dvc", "exp", "run", "-n", "mine", cwd=project)
    assert json.loads((project / "metrics/test.json").read_text())["accuracy"] > 0.8
    run("onoma", "register", "mine", cwd=project)

    marker.unlink()
    predict = ("onoma", "predict", "Nakashimoto", "--model")
    assert "--family-file" in run(*predict, "data/model", cwd=project, check=False).stderr
    assert not marker.exists()
    assert (
        "Nakashimoto  Japanese"
        in run(*predict, "data/model", "--family-file", file, cwd=project).stdout
    )
    assert onoma.load(project / "data/model", family_file=file).rank("Kowalski")[0][0] == "Polish"

    file.write_text(code.replace("(indices.T)", "(indices.T) * -3"))
    with pytest.raises(onoma.OnomaError, match="otherwise than this code"):
        onoma.load(project / "data/model", family_file=file)
    assert "train" in reruns(project, "train")

    file.unlink()  # a logged model has its own copy
    assert "Nakashimoto  Japanese" in run(*predict, "models:/onoma@champion", cwd=project).stdout
    script = (
        "import mlflow, pandas; mlflow.set_tracking_uri('sqlite:///mlflow.db');"
        "model = mlflow.pyfunc.load_model('models:/onoma@champion');"
        "print(model.predict(pandas.DataFrame({'surname': ['Kowalski']}))['origin'][0])"
    )
    assert run(sys.executable, "-c", script, cwd=project).stdout == "Polish\n"


def test_a_family_with_batch_normalisation_trains_though_one_name_has_a_length_of_its_own(tmp_path):
    code = (ROOT / "src/onoma/models/mlp.py").read_text()
    (tmp_path / "src/families").mkdir(parents=True)
    normed = code.replace("nn.ReLU(inplace=True),", "nn.BatchNorm1d(settings.hidden), nn.ReLU(),")
    (tmp_path / "src/families/normed.py").write_text(normed)
    block = "{hidden: 64, dropout: 0, epochs: 10, batch_size: 64, learning_rate: 0.02}"
    (tmp_path / "params.yaml").write_text(
        f"model: normed\ndata: {{path: x}}\nmodels: {{normed: {block}}}"
    )
    params = read_params(tmp_path / "params.yaml")
    long_names = [("Ski" * size, "Polish") for size in range(6, 12)]
    rows = pd.DataFrame([*made_up_names(), *long_names], columns=["surname", "label"]).assign(
        count=1.0
    )
    Classifier(steps.fit_rows(steps.normalize(rows, params)[0], params)).save(tmp_path / "model")
    model = onoma.load(tmp_path / "model", family_file=tmp_path / "src/families/normed.py")
    assert (model.predict(rows["surname"])["origin"] == rows["label"]).mean() > 0.9


def test_a_queued_grid_then_apply_push_and_pull(project, tmp_path):
    run(
        "dvc",
        "exp",
        "run",
        "--queue",
        "-C",
        "data/private",
        "-n",
        "grid",
        "-S",
        "models.ngram.discount=0.5,0.7",
        cwd=project,
    )
    run("dvc", "exp", "run", "--run-all", "--jobs", "2", cwd=project)
    logged = {
        r.data.tags["dvc.experiment"]: r.data.params["discount"] for r in runs_of(store(project))
    }
    assert (len(logged), logged["grid-1"], logged["grid-2"]) == (3, "0.5", "0.7")

    run("dvc", "exp", "apply", "grid-2", cwd=project)
    assert onoma.load(project / "data/model").info["params"]["models"]["ngram"]["discount"] == 0.7
    run("dvc", "remote", "add", "-d", "store", tmp_path / "remote", cwd=project)
    run("git", "add", "--all", cwd=project)
    run("git", "commit", "-m", "Choose a discount", cwd=project)
    run("dvc", "push", cwd=project)
    run("git", "clone", project, tmp_path / "clone")
    run("dvc", "pull", "data/model", cwd=tmp_path / "clone")
    assert onoma.load(tmp_path / "clone/data/model").rank("Kowalski") == onoma.load(
        project / "data/model"
    ).rank("Kowalski")


def test_compare_needs_no_parameter_but_the_data(project):
    path = yaml.safe_load((project / "params.yaml").read_text())["data"]["path"]
    (project / "params.yaml").write_text(yaml.safe_dump({"data": {"path": path}}))
    assert "ngram" in run("onoma", "compare", "ngram", "-S", "++seed=3", cwd=project).stdout


def test_compare_ranks_families_on_a_private_file_and_fails_if_one_fails(project):
    data = write_names(project / "it's, mine.csv")
    result = run(
        "onoma", "compare", "mlp", "ngram", "--data", data.name, "--format", "jsonl", cwd=project
    )
    best, other = map(json.loads, result.stdout.splitlines())
    assert {best["model"], other["model"]} == {"mlp", "ngram"}
    assert best["macro_f1"] >= other["macro_f1"]
    assert best["low"] == best["high"] == 0 >= other["low"]
    assert best["train_s"] is not None
    assert len(runs_of(store(project))) == 3
    assert "model: ngram" in (project / "params.yaml").read_text()
    assert (
        run(
            "onoma", "compare", "mlp", "-S", "models.mlp.hidden=0", cwd=project, check=False
        ).returncode
        == 1
    )
