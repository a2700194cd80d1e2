"""A real MLflow store and server, real serving and real Spark."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import NamedTuple

import mlflow
import numpy as np
import pandas as pd
import pytest
from conftest import made_up_names, other_install, run
from helpers import free_port, invoke, runs_of, server, set_params, store
from mlflow import MlflowClient

import onoma
from onoma.sklearn import SurnameClassifier

pytestmark = pytest.mark.slow

NAMES = ["Nakashimoto", None, "Wiśniewski", "FERRETTI", "123", "Иванов"]


def test_a_run_holds_what_is_needed_to_compare_it(trained_project):
    client = store(trained_project)
    (logged,) = runs_of(client)
    figures = json.loads((trained_project / "metrics/test.json").read_text())
    assert logged.data.metrics["macro_f1"] == figures["macro_f1"]
    assert {"val_macro_f1", "people_accuracy", "training_seconds"} < set(logged.data.metrics)
    assert logged.data.params["model"] == "ngram"
    assert not any("gru" in key for key in logged.data.params)
    assert len(client.get_metric_history(logged.info.run_id, "epoch/val_loss")) > 1
    assert (
        logged.data.tags["mlflow.source.git.commit"]
        == run("git", "rev-parse", "HEAD", cwd=trained_project).stdout.strip()
    )
    assert len(logged.data.tags["data.sha256"]) == 64
    assert {"report.html", "confusion.png", "curves.png"} < {
        file.path for file in client.list_artifacts(logged.info.run_id)
    }


def test_no_run_is_lost_or_doubled(project):
    run("dvc", "repro", cwd=project)
    assert len(runs_of(store(project))) == 1
    run(
        "dvc", "exp", "run", "--temp", "-C", "data/private", "-n", "same", cwd=project
    )  # all from the cache
    run(
        "dvc",
        "exp",
        "run",
        "-n",
        "it's",
        "-S",
        '+normalize.label_map={Polish: "P\'l$"}',
        cwd=project,
    )
    run("dvc", "repro", cwd=project)
    runs = runs_of(store(project))
    assert [logged.data.tags["dvc.experiment"] for logged in runs[:2]] == ["it's", "same"]
    assert len(runs) == 3
    # The project was copied, so its artifacts must have followed it.
    assert all(
        logged.info.artifact_uri.startswith(project.as_uri())
        and "training_seconds" in logged.data.metrics
        for logged in runs
    )


def test_two_first_runs_at_once_and_a_deleted_experiment(project):
    (project / "mlflow.db").unlink()
    both = [
        subprocess.Popen(
            [sys.executable, "stages/track.py"],
            cwd=project,
            env=os.environ | {"DVC_EXP_NAME": name},
        )
        for name in "ab"
    ]
    assert [process.wait() for process in both] == [0, 0]
    client = store(project)
    assert len(runs_of(client)) == 2
    client.delete_experiment(client.get_experiment_by_name("onoma").experiment_id)
    run(sys.executable, "stages/track.py", cwd=project)
    assert len(runs_of(client)) == 1


def test_an_unreachable_server_costs_no_model(project):
    set_params(project, balance=1)
    uri = f"http://user:secret@127.0.0.1:{free_port()}"
    result = run(
        "dvc", "repro", cwd=project, check=False, env=os.environ | {"MLFLOW_TRACKING_URI": uri}
    )
    assert "cannot be reached" in result.stderr
    assert "secret" not in result.stderr
    assert onoma.load(project / "data/model").info["params"]["balance"] == 1
    assert "Logged the MLflow run" in run("dvc", "repro", cwd=project).stderr


def test_a_remote_server_gets_names_only_when_asked(project, tmp_path):
    port, home = free_port(), tmp_path / "server"
    home.mkdir()
    command = [
        "mlflow",
        "server",
        "--port",
        port,
        "--workers",
        1,
        "--backend-store-uri",
        "sqlite:///server.db",
    ]
    with server(
        command,
        port,
        "/health",
        tmp_path / "log",
        cwd=home,
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
    ) as uri:
        environment = os.environ | {"MLFLOW_TRACKING_URI": uri}
        run("dvc", "repro", cwd=project, env=environment)
        uploaded = {file.name for file in home.rglob("*")}
        assert "confusion.png" in uploaded
        assert not uploaded & {"report.html", "weights.safetensors"}
        stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
        assert b"names.csv" in stored  # the data set, but none of its rows
        assert not [name for name, _ in made_up_names() if name.encode() in stored]
        set_params(project, track__upload_names=True)
        run("dvc", "repro", cwd=project, env=environment)
        logged, _ = runs_of(MlflowClient(uri))
        assert {"report.html", "weights.safetensors"} < {file.name for file in home.rglob("*")}
        assert (
            "Japanese"
            in run(
                "onoma",
                "predict",
                "Nakashimoto",
                "--model",
                f"runs:/{logged.info.run_id}/model",
                env=environment,
            ).stdout
        )


_SPARK = """
import json, sys, mlflow
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
origin = mlflow.pyfunc.spark_udf(spark, "models:/onoma@champion")
people = spark.createDataFrame(list(enumerate(json.loads(sys.argv[1]))), "id int, surname string").coalesce(1)
rows = people.withColumn("result", origin(F.struct("surname"))).orderBy("id").select("result.*").collect()
print(json.dumps([row.asDict() for row in rows]))
"""


class Registered(NamedTuple):
    project: Path
    estimator: SurnameClassifier
    environment: dict


@pytest.fixture(scope="module")
def registered(trained_project, tmp_path_factory):
    """A project whose model was fitted by the estimator, then logged and registered."""
    project = shutil.copytree(trained_project, tmp_path_factory.mktemp("registry") / "project")
    estimator = SurnameClassifier(random_state=0).fit(*zip(*made_up_names(), strict=True))
    estimator.classifier_.info.update(onoma.load(project / "data/model").info)
    estimator.classifier_.save(project / "data/model")
    run(sys.executable, "stages/track.py", cwd=project, env=os.environ | {"DVC_EXP_NAME": "chosen"})
    run("onoma", "register", "chosen", cwd=project)
    return Registered(
        project,
        estimator,
        os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{project / 'mlflow.db'}"},
    )


@pytest.fixture(scope="module")
def expected(registered):
    fields = onoma.load(registered.project / "data/model").predict(NAMES)
    assert fields["origin"].dropna().tolist() == ["Japanese", "Polish", "Italian"]
    return fields


def _assert_same(fields, expected):
    pd.testing.assert_frame_equal(
        fields[list(expected)].astype(object).fillna(-1),
        expected.astype(object).fillna(-1),
        check_dtype=False,
        atol=1e-4,
    )


def test_the_estimator_gives_the_folders_answers(registered, expected):
    answered = expected["origin"].notna()
    origins = registered.estimator.predict(NAMES)
    assert origins[answered].tolist() == expected["origin"][answered].tolist()
    best = registered.estimator.predict_proba(NAMES).max(axis=1)
    assert np.allclose(best[answered], expected["origin_p"][answered])


def test_the_command_line_gives_the_folders_answers(registered, expected):
    names = [name or "" for name in NAMES]
    options = ["--model", "models:/onoma@champion", "--format", "jsonl"]
    lines = run("onoma", "predict", *names, *options, cwd=registered.project).stdout.splitlines()
    _assert_same(pd.DataFrame(map(json.loads, lines)), expected)


def test_a_model_loaded_from_the_registry_gives_the_folders_answers(
    registered, expected, monkeypatch
):
    monkeypatch.chdir(registered.project)
    _assert_same(onoma.load("models:/onoma/1").predict(NAMES), expected)


def test_the_rest_server_gives_the_folders_answers(registered, expected, tmp_path):
    port = free_port()
    serve = "mlflow models serve -m models:/onoma@champion --env-manager local --port"
    options = {"cwd": tmp_path, "env": registered.environment}
    with server([*serve.split(), port], port, "/ping", tmp_path / "log", **options) as uri:
        _assert_same(invoke(uri, NAMES), expected)
        assert list(invoke(uri, NAMES, top_k=1)) == ["origin", "origin_p", "origin_status"]
        assert invoke(uri, [None])["origin_status"].tolist() == ["empty"]
        assert invoke(uri, ["Kowalski"] * 10_000)["origin"].tolist() == ["Polish"] * 10_000
        with pytest.raises(urllib.error.HTTPError, match="400") as refusal:
            invoke(uri, NAMES, column="name")
        assert "no column called 'surname'" in json.load(refusal.value)["message"]


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17, which is not installed")
def test_spark_gives_the_folders_answers(registered, expected, tmp_path):
    spark = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    options = {"cwd": tmp_path, "env": registered.environment | spark}
    printed = run(sys.executable, "-c", _SPARK, json.dumps(NAMES), **options).stdout
    rows = json.loads(printed.splitlines()[-1], parse_constant=pytest.fail)
    _assert_same(pd.DataFrame(rows), expected)


def _log(classifier, project, name):
    """Logs this model in place of the project's. Returns the run."""
    classifier.info.update(onoma.load(project / "data/model").info)
    classifier.save(project / "data/model")
    run(sys.executable, "stages/track.py", cwd=project, env=os.environ | {"DVC_EXP_NAME": name})
    return runs_of(store(project))[0].info


def _serve(model, tmp_path):
    port = free_port()
    command = ["mlflow", "models", "serve", "-m", model, "--env-manager", "local", "--port", port]
    return server(command, port, "/ping", tmp_path / "log", cwd=tmp_path)


def test_a_served_record_has_its_own_answer_whatever_its_neighbours(project, model, tmp_path):
    logged = _log(onoma.load(), project, "world")
    folder = project / "mlartifacts" / logged.run_id / "artifacts/model"
    assert len(list(folder.rglob("weights.safetensors"))) == 1  # it borrows nothing
    blanks = [{}, {"country": None}, {"country": " ", "given": ""}, {"country": "N/A"}]
    others = [{"country": "KR"}, {"given": "Carl"}, {"surname": None}]
    records = [{"surname": "Jung"} | record for record in blanks + others]
    surnames, given = ([record.get(key) for record in records] for key in ("surname", "given"))
    with _serve(folder, tmp_path) as uri:
        for param, default in [("DE", "Germany"), ("NA", "Namibia"), ("", None)]:
            countries = [default] * 4 + ["KR", default, default]
            expected = model.predict(surnames, given=given, country=countries, bearers=True)
            _assert_same(invoke(uri, records, country=param, bearers=True), expected)
            alone = [invoke(uri, [record], country=param, bearers=True) for record in records]
            _assert_same(pd.concat(alone, ignore_index=True), expected)
        with pytest.raises(urllib.error.HTTPError, match="400"):
            invoke(uri, records, country="Atlantis")


def test_a_served_transfer_model_takes_full_names_apart(project, tmp_path):
    estimator = SurnameClassifier("transfer", random_state=0)
    classifier = estimator.fit(*zip(*made_up_names(), strict=True)).classifier_
    logged = _log(classifier, project, "transfer")
    far = shutil.copytree(project / "mlartifacts" / logged.run_id, tmp_path / "far")
    shutil.rmtree(project)
    names = ["Anna Maria Ferretti", "NAKASHIMOTO Yuki", None]
    records = [{"surname": name, "given": "", "country": ""} for name in names]
    with _serve(far / "artifacts/model", tmp_path) as uri:
        fields = invoke(uri, records, full_name=True)
    assert fields["origin_surname"][:2].tolist() == ["Ferretti", "NAKASHIMOTO"]
    _assert_same(fields, classifier.predict(names, full_name=True))


def test_the_store_keeps_each_models_weights_once_and_the_shipped_ones_once(project, monkeypatch):
    shutil.rmtree(project / "mlartifacts")  # a copy has lost its links
    (project / "mlflow.db").unlink()
    classifier = onoma.load(project / "data/model")
    first, second = (_log(classifier, project, name) for name in "ab")
    weights = list((project / "mlartifacts").rglob("weights.safetensors"))
    assert (len(weights), len({file.stat().st_ino for file in weights})) == (8, 3)

    shutil.rmtree(project / "mlartifacts" / first.run_id)
    monkeypatch.chdir(project)
    assert onoma.load(f"runs:/{second.run_id}/model").labels == classifier.labels


def test_a_logged_models_answers_can_be_pickled(trained_project, tmp_path):
    (folder,) = trained_project.glob("mlartifacts/*/artifacts/model")
    fields = mlflow.pyfunc.load_model(folder).predict(pd.DataFrame({"surname": NAMES}))
    fields.to_pickle(tmp_path / "fields")
    elsewhere = "import pandas; print(*pandas.read_pickle('fields').origin[:3])"
    assert run(sys.executable, "-c", elsewhere, cwd=tmp_path).stdout == "Japanese <NA> Polish\n"


_UI_WITHOUT_EXEC = """
import os
del os.execv, os.execve  # on Windows they return to the shell at once, and leave the server behind
from onoma.cli import main
main()
"""


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]
)
def test_the_ui_stops_with_its_command(project, send, number):
    def is_serving():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = free_port()
    command = [sys.executable, "-c", _UI_WITHOUT_EXEC, "ui", "--port", str(port)]
    with subprocess.Popen(command, cwd=project, start_new_session=True) as process:
        try:
            while not is_serving():
                assert process.poll() is None
                time.sleep(0.2)
            send(process.pid, number)
            assert process.wait(60) == 0
            assert not is_serving()
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


_SIDE_BY_SIDE = """
import sys, mlflow, pandas as pd
def answer(address):
    return mlflow.pyfunc.load_model(address).predict(pd.DataFrame({"surname": ["123"]})).shape[1]
first = answer(sys.argv[1])
import onoma
print(first, onoma.load().rank("Nakamura")[0][0], answer(sys.argv[2]), answer(sys.argv[1]))
"""


def test_each_logged_model_and_the_install_keep_their_own_code(project, tmp_path):
    package, installed = other_install(tmp_path / "install")
    with (package / "__init__.py").open("a") as code:
        code.write(
            "import onoma.answers.classifier\n"
            "usual = onoma.answers.classifier.Classifier.predict\n"
            "onoma.answers.classifier.Classifier.predict = lambda *a, **k: usual(*a, **k).assign(extra='')\n"
        )
    run(sys.executable, "stages/track.py", cwd=project, env=installed | {"DVC_EXP_NAME": "edited"})
    edited, usual = (f"runs:/{logged.info.run_id}/model" for logged in runs_of(store(project)))
    environment = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{project / 'mlflow.db'}"}
    result = run(sys.executable, "-c", _SIDE_BY_SIDE, usual, edited, cwd=tmp_path, env=environment)
    fields = onoma.load(project / "data/model").predict(["123"]).shape[1]
    assert result.stdout.split() == [str(fields), "Japanese", str(fields + 1), str(fields)]


@pytest.mark.installs
def test_the_model_serves_from_its_own_requirements_without_torch(registered, tmp_path):
    run(
        "mlflow",
        "artifacts",
        "download",
        "-u",
        "models:/onoma@champion",
        "-d",
        tmp_path / "model",
        env=registered.environment,
    )
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        "-r",
        tmp_path / "model/requirements.txt",
    )
    assert not list((tmp_path / "env").glob("lib/*/site-packages/torch")) + list(
        (tmp_path / "env").glob("lib/*/site-packages/onoma*")
    )
    port, environment = free_port(), os.environ | {"PATH": f"{python.parent}:/usr/bin:/bin"}
    command = [
        python.with_name("mlflow"),
        "models",
        "serve",
        "-m",
        "model",
        "--env-manager",
        "local",
        "--port",
        port,
    ]
    with server(command, port, "/ping", tmp_path / "log", cwd=tmp_path, env=environment) as uri:
        assert invoke(uri, ["Wiśniewski"])["origin"].tolist() == ["Polish"]


def test_an_unknown_run_or_address_is_a_clear_error(registered):
    assert (
        "The newest are: chosen"
        in run("onoma", "register", "x' OR 1=1", cwd=registered.project, check=False).stderr
    )
    assert (
        "error: MLflow"
        in run(
            "onoma", "info", "--model", "models:/nope@x", cwd=registered.project, check=False
        ).stderr
    )
