"""Runs and models are found wherever the project is, and names stay where they were put."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from conftest import ROOT, made_up_names, run, write_names
from helpers import free_port, runs_of, server, set_params, store

import onoma
from onoma.tracking.artifacts import _PATH_COLUMNS
from onoma.tracking.store import open_store

_OPEN = "from onoma.tracking.store import open_store\nwith open_store(create=True): pass"
_DIE_WHILE_CREATING = """
import os, sqlalchemy
@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if "CREATE TABLE latest_metrics" in statement:
        os._exit(9)
"""


_PYFUNC = """
import sys, mlflow, pandas as pd
print(mlflow.pyfunc.load_model(sys.argv[1]).predict(pd.DataFrame({"surname": ["Kowalski"]})).origin[0])
"""


def _answer(address):
    return onoma.load(address).rank("Kowalski")[0][0]


@pytest.mark.parametrize("database", ["mlflow.db", "stores/runs.db"])
@pytest.mark.slow
def test_a_relative_store_keeps_its_runs_and_moves_with_the_project(
    project, database, cli, monkeypatch
):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{database}")
    run("dvc", "exp", "run", "--temp", "-C", "data/private", "-n", "kept", cwd=project)
    moved = project.rename(project.with_name("moved é"))
    monkeypatch.chdir(moved / "data")
    cli("register", "kept")
    assert _answer("models:/onoma@champion") == "Polish"
    assert os.environ["MLFLOW_TRACKING_URI"] == f"sqlite:///{database}"
    assert list(moved.rglob(database.rpartition("/")[2])) == [moved / database]

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///../{database}")
    assert _answer("models:/onoma@champion") == "Polish"


@pytest.mark.slow
def test_loading_changes_the_database_only_after_a_move(project, monkeypatch):
    (logged,) = runs_of(store(project))
    address = f"runs:/{logged.info.run_id}/model"
    monkeypatch.chdir(project)
    before = (project / "mlflow.db").read_bytes()
    assert _answer(address) == "Polish"  # a copy, whose original still has the model
    assert (project / "mlflow.db").read_bytes() == before

    with open_store():
        pass  # now the copy uses its own files
    monkeypatch.chdir(project.parent)
    moved = project.rename(project.with_name("moved"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{moved / 'mlflow.db'}")
    assert _answer(address) == "Polish"


@pytest.mark.slow
def test_a_database_that_moved_alone_keeps_its_models(trained_project, tmp_path, cli):
    shutil.copy(trained_project / "mlflow.db", tmp_path)
    cli("register", runs_of(store(tmp_path))[0].info.run_name)
    assert _answer("models:/onoma@champion") == "Polish"


@pytest.mark.slow
@pytest.mark.parametrize(("release", "model_name"), [("3a62ec8", "model"), ("14d182a", "ngram")])
def test_a_project_of_an_earlier_release_works_whole(
    project, tmp_path, cli, monkeypatch, release, model_name
):
    archive = run("git", "archive", "-o", tmp_path / "old.tar", release, cwd=ROOT, check=False)
    if archive.returncode:
        pytest.skip("this checkout lacks that release's commit")
    (tmp_path / "old").mkdir()
    run("tar", "xf", "old.tar", "-C", "old")
    old = os.environ | {"PYTHONPATH": str(tmp_path / "old/src")}
    run("onoma", "init", "earlier", "--data", project / "data/private/names.csv", env=old)
    earlier = tmp_path / "earlier"
    monkeypatch.chdir(earlier)
    set_params(earlier, model="ngram")
    run("dvc", "repro")
    client = store(earlier)
    (before,) = runs_of(client)

    ranking = run("onoma", "compare", "mlp", "--format", "csv").stdout
    assert ranking.splitlines()[1].startswith("mlp,nothing,")
    port = free_port()
    with server(["onoma", "ui", "--port", port], port, "/health", tmp_path / "log"):
        assert "#/experiments/1/runs" in (tmp_path / "log").read_text()

    # Its params.yaml serves a new project too, whose runs join the old ones.
    shutil.copy(earlier / "params.yaml", project)
    both = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{earlier / 'mlflow.db'}"}
    run("dvc", "repro", cwd=project, env=both)
    new, _, after = runs_of(client)
    assert after.data.metrics == before.data.metrics
    assert (after.info, after.data.params) == (before.info, before.data.params)
    for logged, name in ((after, model_name), (new, "ngram")):
        (model,) = client.get_run(logged.info.run_id).outputs.model_outputs
        assert client.get_logged_model(model.model_id).name == name
        address = f"runs:/{logged.info.run_id}/model"
        assert _answer(address) == "Polish"
        assert (
            run(sys.executable, "-c", _PYFUNC, address, env=both, cwd=tmp_path).stdout == "Polish\n"
        )
        cli("register", logged.info.run_id)
        assert _answer("models:/onoma@champion") == "Polish"
    assert _answer("data/model") == "Polish"


def test_every_path_that_mlflow_records_is_one_that_a_move_rewrites(trained_project):
    with closing(sqlite3.connect(trained_project / "mlflow.db")) as database:
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        columns = set(database.execute(query))
        with_paths = {
            (table, column)
            for table, column in columns
            if database.execute(
                f"SELECT 1 FROM {table} WHERE [{column}] LIKE '%/mlartifacts%'"
            ).fetchone()
        }
    assert with_paths and with_paths <= set(_PATH_COLUMNS) <= columns


def test_register_takes_only_this_projects_run(project, cli, monkeypatch):
    monkeypatch.chdir(project)
    client = store(project)
    (ours,) = runs_of(client)

    def add_run(experiment, name, tags=None):
        run_id = client.create_run(experiment, tags=tags, run_name=name).info.run_id
        client.set_terminated(run_id)
        return run_id

    colleagues = client.create_experiment("colleagues")
    add_run(ours.info.experiment_id, ours.info.run_name)
    add_run(colleagues, ours.info.run_name, ours.data.tags | {"mlflow.runName": ours.info.run_name})
    theirs = add_run(colleagues, "theirs", {"onoma.fingerprint": "f"})
    foreign = add_run(colleagues, "churn")
    cli("register", ours.info.run_name)
    assert client.get_model_version_by_alias("onoma", "champion").run_id == ours.info.run_id
    assert f"Give an id: {theirs}" in cli("register", "theirs", fails=True).output
    assert "logged no run" in cli("register", foreign, fails=True).output
    (project / "params.yaml").unlink()
    assert "ambiguous" in cli("register", ours.info.run_name, fails=True).output


@pytest.mark.slow
def test_a_killed_creation_leaves_no_database_and_a_half_made_one_is_mended(tmp_path, cli):
    killed = run(sys.executable, "-c", _DIE_WHILE_CREATING + _OPEN, cwd=tmp_path, check=False)
    assert killed.returncode == 9
    assert not (tmp_path / "mlflow.db").exists()

    by_mlflow = "import mlflow; mlflow.MlflowClient('sqlite:///mlflow.db')"
    run(sys.executable, "-c", _DIE_WHILE_CREATING + by_mlflow, cwd=tmp_path, check=False)
    assert (tmp_path / "mlflow.db").stat().st_size
    assert "there are no runs" in cli("register", "any", fails=True).output
    with open_store(create=True) as client:
        default = client.get_experiment("0")
    assert default.artifact_location == (tmp_path / "mlartifacts/0").as_uri()


@pytest.mark.slow
def test_a_database_with_runs_is_never_made_anew(project, monkeypatch):
    monkeypatch.chdir(project)
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'another'")
    before = (project / "mlflow.db").read_bytes()
    with pytest.raises(onoma.OnomaError, match="schema"), open_store(create=True):
        pass
    assert (project / "mlflow.db").read_bytes() == before


def test_a_store_in_memory_is_refused(cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///:memory:")
    assert "no plain path" in cli("register", "any", fails=True).output


@pytest.mark.installs
@pytest.mark.slow
def test_sqlalchemy_2_0_opens_a_path_with_a_space_and_an_accent(tmp_path):
    older = tmp_path / "older"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "-t", older, "sqlalchemy==2.0.*")
    folder = tmp_path / "100% café"
    folder.mkdir()
    run(sys.executable, "-c", _OPEN, cwd=folder, env=os.environ | {"PYTHONPATH": str(older)})
    assert set(tmp_path.iterdir()) == {older, folder}
    assert (folder / "mlflow.db").stat().st_size


@pytest.mark.slow
def test_dvc_add_versions_names_and_keeps_them_out_of_git(project):
    def in_git():
        every_file = run("git", "log", "--all", "--name-only", "--format=", cwd=project).stdout
        return {
            file.removeprefix("data/private/") for file in every_file.split() if "private" in file
        }

    lists = project / "data/private/lists"
    lists.mkdir()
    for name, label in made_up_names():
        with (lists / f"{label}.txt").open("a", encoding="utf-8") as file:
            print(name, file=file)
    experiment = ("dvc", "exp", "run", "normalize", "-S", "data.path=data/private/lists")
    run(*experiment, "--temp", "-C", "data/private", cwd=project)
    run(*experiment, cwd=project)
    assert not in_git()

    run("dvc", "add", "data/private/names.csv", "data/private/lists", cwd=project)
    write_names(project / "data/private/later.csv")
    run("git", "add", "--all", cwd=project)
    run("git", "commit", "-m", "Version the names", cwd=project)
    run(*experiment, "--temp", "--force", cwd=project)  # DVC itself now brings the names
    assert in_git() == {".gitignore", "lists.dvc", "names.csv.dvc"}


@pytest.mark.parametrize("data", ["lists", "lists/names.csv"])
def test_init_keeps_private_names_private(tmp_path, cli, data):
    (tmp_path / "lists").mkdir(0o700)
    write_names(tmp_path / "lists/names.csv").chmod(0o600)
    cli("init", "new", "--data", data)
    private = tmp_path / "new/data/private"
    assert next(private.rglob("names.csv")).stat().st_mode & 0o777 == 0o600
    assert not any(path.stat().st_mode & 0o077 for path in (private, *private.rglob("*")))
