"""What a learner sees in MLflow's pages, in Chromium, for a local store and for a server."""

import json
import os
import re
import runpy
import shutil
import socket
import sys
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import pytest
import yaml
from conftest import ROOT, run
from helpers import free_port, runs_of, server, set_params
from mlflow import MlflowClient
from PIL import Image

from onoma.evaluation import plots
from onoma.tracking import ui
from onoma.tracking.result import Result
from onoma.tracking.view import add_view, next_colour

SCORE = "metrics.`val_macro_f1`"
LAPTOP = {"width": 1280, "height": 800}
_OLD_DESCRIPTION = """\
Rank runs on the same data by **val_macro_f1**: higher is better. The view "Best first" does so.

Macro-F1 is each label's F1 score, averaged, so a rare label counts as much as a common one.
Choose a model by `val_*` (validation rows), then quote `macro_f1` and the other figures without
that prefix (test rows). `people_*` scores people drawn at random, `baseline_*` always answers the
commonest label, and `epoch/*` are the training curves. Duration is the training's.
"""
_MLFLOW_SERVER = "mlflow server --workers 1 --backend-store-uri sqlite:///server.db --port"


class Site(NamedTuple):
    address: str
    link: str  # as `onoma ui` printed it
    runs: dict  # by family
    remote: bool


@pytest.fixture(scope="module")
def two_projects(trained_project, tmp_path_factory):
    """One with a good ngram, and one with an mlp that has learnt next to nothing."""
    good, poor = (
        shutil.copytree(trained_project, tmp_path_factory.mktemp("ranked") / "project")
        for _ in range(2)
    )
    set_params(poor, model="mlp", models__mlp__epochs=1, models__mlp__learning_rate=0.0001)
    run("dvc", "repro", "evaluate", "refit", cwd=poor)
    return good, poor


@pytest.fixture(scope="module", params=["local", "server"])
def site(request, two_projects, tmp_path_factory):
    """The poor run is the newest, so MLflow's own order would put it first."""
    home = tmp_path_factory.mktemp("site")
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    remote = request.param == "server"
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": address if remote else f"sqlite:///{home / 'mlflow.db'}",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = [*_MLFLOW_SERVER.split(), port] if remote else ["onoma", "ui", "--port", port]
    folder = home if remote else two_projects[0]
    with server(command, port, "/health", home / "log", cwd=folder, env=environment):
        for project in two_projects:
            run(sys.executable, "stages/track.py", cwd=project, env=environment)
        if remote:
            printed = run("onoma", "ui", cwd=two_projects[0], env=environment).stderr
        else:
            printed = (home / "log").read_text()
        runs = {each.data.params["model"]: each for each in runs_of(MlflowClient(address))}
        yield Site(address, re.search(r"\S+#/experiments\S+", printed)[0], runs, remote)


def _open(page, link):
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    page.set_default_timeout(90_000)
    page.goto(link)


def _column(page, name):
    """The first line of each of its cells, after any run's colour, which is hidden text."""
    cells = page.locator(f'[role=gridcell][col-id="{name}"]').filter(has_text=re.compile(r"\S"))
    cells.nth(1).wait_for()
    from_top = sorted(cells.all(), key=lambda cell: cell.bounding_box()["y"])
    return [re.sub(r"^#\w+\s+", "", cell.inner_text()).splitlines()[0] for cell in from_top]


@pytest.mark.slow
def test_the_first_page_shows_family_data_and_score_best_first(site, page):
    page.set_viewport_size({"width": 1440, "height": 900})
    _open(page, site.link)
    scores = [site.runs[family].data.metrics["val_macro_f1"] for family in ("ngram", "mlp")]
    assert scores[0] > scores[1]
    assert list(map(float, _column(page, SCORE))) == pytest.approx(scores, abs=0.001)
    assert _column(page, "params.`model`") == ["ngram", "mlp"]
    digest = site.runs["mlp"].data.tags["data.sha256"][:8]
    assert _column(page, "attributes.`Dataset`") == [f"names.csv ({digest})"] * 2
    for column in (SCORE, "params.`model`", "attributes.`Dataset`"):
        page.locator(f'[role=gridcell][col-id="{column}"]').first.click(trial=True)
    assert page.locator(".ag-center-cols-viewport").evaluate("table => table.scrollLeft") == 0


def _assert_in_sight(element):
    """Neither folded away nor scrolled to: both of its ends are what a click there would hit."""
    assert element.evaluate(
        """element => {
            const {left, right, bottom} = element.getBoundingClientRect();
            return [left + 3, right - 3].every(
                x => element.contains(document.elementFromPoint(x, bottom - 5)));
        }"""
    )


@pytest.mark.slow
def test_scores_and_the_caveat_outlast_a_reload_and_back(site, page):
    runs = [site.runs[family] for family in ("ngram", "mlp")]
    names = [
        f"{data.metrics['val_macro_f1']:.3f} {data.params['model']}-"
        + data.tags["onoma.fingerprint"][:6]
        for data in (each.data for each in runs)
    ]

    def check():
        assert _column(page, "attributes.`Run Name`") == names
        _assert_in_sight(page.get_by_role("link", name=names[1]))
        _assert_in_sight(page.get_by_text("* transfer may know the held-out names."))

    page.set_viewport_size(LAPTOP)
    _open(page, site.link)
    check()
    page.reload()
    check()
    page.get_by_role("link", name=names[0]).click()
    page.get_by_role("tab", name="Artifacts").wait_for()
    page.go_back()
    check()


@pytest.mark.slow
def test_two_families_are_drawn_in_two_colours(site, page):
    _open(page, site.link)
    _column(page, SCORE)
    pills = page.locator("[role=gridcell] input[type=color]").all()
    assert {pill.input_value() for pill in pills} == {"#156ec0", "#c0153c"}


@pytest.mark.slow
def test_no_family_or_run_beside_it_shares_a_colour(site):
    client = MlflowClient(site.address)
    experiment = client.create_experiment("colours")
    families = ["ngram", "transfer", "mlp", "cnn", "rnn", "gru", "mine"]
    assert len({next_colour(client, experiment, family) for family in families * 3}) == 21


def test_transfer_is_starred_and_register_takes_a_name_without_its_score(project):
    run("dvc", "exp", "run", "-n", "borrowed", "-S", "model=transfer", cwd=project)
    client = MlflowClient(f"sqlite:///{project / 'mlflow.db'}")
    new, old = runs_of(client)
    assert new.info.run_name == f"{new.data.metrics['val_macro_f1']:.3f}* borrowed"
    client.update_run(old.info.run_id, name="unscored")  # as earlier releases named it
    for name, logged in (("borrowed", new), ("unscored", old)):
        run("onoma", "register", name, "--name", name, cwd=project)
        assert client.get_model_version(name, "1").run_id == logged.info.run_id


@pytest.mark.slow
def test_duration_is_the_trainings_and_a_model_has_its_familys_name(site, page):
    page.set_viewport_size({"width": 2000, "height": 900})
    _open(page, site.link)
    _column(page, SCORE)
    seconds = [site.runs[family].data.metrics["training_seconds"] for family in ("ngram", "mlp")]
    shown = [f"{each:.1f}s" if each >= 1 else f"{each * 1000:.0f}ms" for each in seconds]
    assert _column(page, "duration") == shown
    models = page.locator('[role=gridcell][col-id="attributes.`Models`"] a')
    models.get_by_text("mlp", exact=True).wait_for()
    # An ngram holds the user's names, so it stays off a server.
    assert set(models.all_inner_texts()) == ({"mlp"} if site.remote else {"mlp", "ngram"})


@pytest.mark.slow
def test_families_share_one_row_for_a_setting(site, page):
    runs = [site.runs[family].info for family in ("ngram", "mlp")]
    ids = quote(json.dumps([each.run_id for each in runs]))
    experiments = quote(json.dumps([runs[0].experiment_id]))
    _open(page, f"{site.address}/#/compare-runs?runs={ids}&experiments={experiments}")
    page.get_by_text("Show diff only").first.click()
    page.locator("tr", has_text="split.val").wait_for(state="detached")
    (row,) = page.locator("tr", has_text="learning_rate").all_inner_texts()
    assert row.split() == ["learning_rate", "0.15", "0.0001"]


@pytest.mark.slow
def test_an_edited_description_is_kept(site):
    client = MlflowClient(site.address)
    experiment = client.create_experiment("edited", tags={"mlflow.note.content": "Mine"})
    add_view(client, experiment)
    tags = client.get_experiment(experiment).tags
    assert tags["mlflow.note.content"] == "Mine"
    assert "mlflow.sharedViewState.best-first" in tags


@pytest.mark.slow
def test_an_earlier_releases_description_is_replaced(site):
    client = MlflowClient(site.address)
    experiment = client.create_experiment("old", tags={"mlflow.note.content": _OLD_DESCRIPTION})
    add_view(client, experiment)
    description = client.get_experiment(experiment).tags["mlflow.note.content"]
    assert "transfer may know" in description.splitlines()[0]


@pytest.mark.parametrize("count", [18, 85])
def test_the_confusion_pictures_columns_are_named_at_its_top(count, monkeypatch):
    labels = [f"Vietnamese {n}" for n in range(count)]
    matrix = SimpleNamespace(rows=labels, shares=np.eye(count))
    monkeypatch.setattr(plots, "whole_matrix", lambda *_: matrix)
    figure = plots.confusion_figure(None, {})
    figure.draw_without_rendering()
    axes = figure.axes[0]
    above = [t for t in axes.get_xticklabels() if t.get_window_extent().y0 > axes.bbox.y1]
    assert [text.get_text() for text in above] == labels
    assert axes.title.get_window_extent().y1 <= figure.bbox.y1


def test_the_picture_of_the_stages_is_that_of_dvc_yaml():
    with Image.open(ROOT / "docs/images/stages.png") as picture:
        drawn = json.loads(picture.info["Stages"])
    advice = "run `python docs/stages.py`"
    assert list(drawn) == list(yaml.safe_load((ROOT / "dvc.yaml").read_bytes())["stages"]), advice
    assert drawn == runpy.run_path(ROOT / "docs/stages.py")["read_stages"](), advice
    assert drawn["calibrate"]["after"] == ["count", "train", "train_given"]


def test_a_setting_that_clashes_keeps_its_familys_name(tmp_path):
    scorer = SimpleNamespace(
        model=SimpleNamespace(family="mine", builds_on_shipped=False),
        info={"params": {"models": {"mine": {"seed": 2, "learning_rate": 0.5}}}},
    )
    assert Result(scorer, tmp_path, None, tmp_path, {"seed": 1}, None, "").params() == {
        "seed": "1",
        "starts_from": "nothing",
        "mine.seed": "2",
        "learning_rate": "0.5",
    }


def test_ui_outside_a_project_says_where_to_go_and_leaves_nothing(cli, tmp_path):
    assert "onoma init" in cli("ui", fails=True).output
    assert not list(tmp_path.iterdir())


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


@pytest.mark.slow
def test_ui_refuses_a_taken_port_that_was_asked_for(project, taken_port):
    result = run("onoma", "ui", "--port", taken_port, cwd=project, check=False, timeout=120)
    assert result.returncode
    assert f"port {taken_port}: Address already in use. Leave out --port" in result.stderr
    assert "http" not in result.stderr


def test_ui_steps_aside_when_the_usual_port_is_taken(taken_port, monkeypatch):
    monkeypatch.setattr(ui, "_USUAL_PORT", taken_port)
    assert ui.choose_port(None) not in (0, taken_port)
    monkeypatch.setattr(ui, "_USUAL_PORT", usual := free_port())
    assert ui.choose_port(None) == usual
