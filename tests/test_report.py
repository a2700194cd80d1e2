"""The report: its sentences against known outcomes, and its page in a real browser."""

import io
import itertools
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from conftest import made_up_names, run, write_names
from helpers import free_port, runs_of, server, set_params, store
from matplotlib.image import imread

from onoma.evaluation import confusion, trust
from onoma.evaluation.metrics import Outcomes

MARKUP = "<img src=x onerror=document.title='run'>$\\frac$</title></svg>"


def outcomes(*kinds, labels="ABC"):
    """From (rows, true label, answer, probability, ok). The model assumes the rows' own mix."""
    rows = [kind[1:] for kind in kinds for _ in range(kind[0])]
    truth, answers, confidence, ok = map(np.array, zip(*rows, strict=True))
    truth = np.array([labels.index(label) for label in truth])
    predicted = np.array([labels.find(label) for label in answers])
    mix = np.bincount(truth, minlength=len(labels)) / len(rows)
    ones = np.ones(len(rows))
    return Outcomes(list(labels), mix, truth, predicted, confidence, *[ones] * 4, ok, ones)


@pytest.mark.parametrize(
    ("right", "wrong", "kind"),
    [(146, 54, "close"), (100, 100, "too sure"), (190, 10, "too modest"), (6, 2, "too few")],
)
def test_the_verdict_follows_the_data(right, wrong, kind):
    verdict = trust.verdict(outcomes((right, "A", "A", 0.75, True), (wrong, "B", "A", 0.75, True)))
    assert (verdict.kind, verdict.answers) == (kind, right + wrong)
    assert (verdict.said, verdict.right) == pytest.approx((0.75, right / (right + wrong)))


def test_errors_in_both_directions_do_not_cancel():
    sure = [(60, "A", "A", 0.95, True), (40, "B", "A", 0.95, True)]
    modest = [(80, "A", "A", 0.45, False), (20, "B", "A", 0.45, False)]
    assert trust.verdict(outcomes(*sure, *modest)).kind == "uneven"


def test_the_example_rests_on_enough_answers():
    rows = outcomes((2, "B", "A", 0.75, True), (40, "A", "A", 0.85, True), (99, "A", "A", 1, True))
    assert trust.verdict(rows).said == pytest.approx(0.85)
    assert trust.verdict(outcomes((5, "A", "-", 0, False))) is None


def test_labels_are_named_where_ok_is_often_wrong():
    rows = outcomes(
        (60, "A", "A", 0.9, True),
        (30, "B", "A", 0.9, True),
        (10, "B", "B", 0.9, True),
        (50, "A", "B", 0.4, False),  # not ok
        (3, "A", "C", 0.9, True),  # too few
    )
    assert trust.often_wrong(rows, rows.predicted, 0.8) == [("A", pytest.approx(1 / 3), 90)]
    assert trust.often_wrong(rows, rows.truth, 0.8) == [("B", pytest.approx(0.75), 40)]
    assert trust.often_wrong(rows, rows.truth, 0.25) == []
    assert confusion.mostly_taken_for(rows) == {
        "A": [("B", 50), ("C", 3)],
        "B": [("A", 30)],
        "C": [],
    }


def test_a_panel_shows_a_label_from_another_group_that_draws_its_names():
    labels = "ABCDEFGHIJKL"
    right = [(5, label, label, 0.9, True) for label in labels]
    rows = outcomes(*right, (4, "A", "L", 0.9, True), (1, "A", "-", 0, False), labels=labels)
    first, *others = confusion.panels(
        rows, dict.fromkeys("AB", "1") | dict.fromkeys(labels[2:], "2")
    )
    assert (first.rows, first.columns) == (["A", "B"], ["A", "B", "L"])
    assert first.counts.tolist() == [[5, 0, 4], [0, 5, 0]]
    assert first.sizes.tolist() == [10, 5]
    assert [label for panel in others for label in panel.rows] == list(labels[2:])


@pytest.fixture(scope="module")
def crowded_project(trained_project, tmp_path_factory):
    """Ninety labels that are often confused, with markup in a label and in names, and no refit."""
    folder = tmp_path_factory.mktemp("crowded") / "project"
    shutil.copytree(trained_project, folder, symlinks=True)
    labels = [MARKUP, "W" * 60, *(f"Origin number {n}" for n in range(88))]
    endings = ["".join(letters) for letters in itertools.product("bdgklmnprs", "aeiou", "nst")]
    rows = [
        (f"<b>{name}{endings[n + (place % 4 == 0)]}", label)
        for n, label in enumerate(labels)
        for place, (name, _) in enumerate(made_up_names(10, seed=n))
    ]
    write_names(folder / "data/private/names.csv", rows)
    set_params(folder, refit=False)
    run("dvc", "repro", "evaluate", cwd=folder)
    return folder


@pytest.fixture(params=["trained_project", "crowded_project"])
def metrics(request, page):
    """The folder of a report, which `page` then shows."""
    folder = request.getfixturevalue(request.param) / "metrics"
    page.goto((folder / "report.html").as_uri())
    return folder


def test_it_opens_with_the_figure_the_warning_and_which_model_was_measured(metrics, page):
    accuracy = json.loads((metrics / "test.json").read_text())["accuracy"]
    assert f"right for {accuracy:.1%} of surnames" in page.inner_text("#quote")
    assert "100.0% to 100.0%" not in page.inner_text("body")
    assert page.locator(".warning").bounding_box()["y"] < 500
    assert re.search(r"says \d+%, it is right \d+% of the time", page.inner_text("#verdict"))
    assert "was not trained on the test rows" in page.inner_text("#measured")
    assert ("fitted again" in page.inner_text("#measured")) == ("crowded" not in str(metrics))
    assert page.locator("figure:has(figcaption) img").count() == page.locator("img").count() == 4


def test_the_matrix_gives_every_labels_counts_as_text(metrics, page):
    shown = page.eval_on_selector_all(
        "#matrix tbody tr",
        "rows => rows.map(row => [row.querySelector('.own'), ...row.cells].map(c => c.innerText))",
    )
    counts = {label: (int(own), sum(map(int, cells))) for own, label, *cells in shown}
    by_label = pd.read_csv(metrics / "by_label.csv").itertuples()
    assert counts == {row.label: (round(row.recall * row.rows), row.rows) for row in by_label}


@pytest.mark.parametrize("width", [360, 700, 1280])
def test_nothing_is_clipped(metrics, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    spilling = page.eval_on_selector_all(
        "div, table, td, th, li",
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)",
    )
    assert spilling == []


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="pdftoppm is not installed")
def test_the_matrix_prints_in_colour_though_backgrounds_are_off(trained_project, page, tmp_path):
    page.goto((trained_project / "metrics/report.html").as_uri())
    page.evaluate("document.body.replaceChildren(document.getElementById('matrix'))")
    page.pdf(path=tmp_path / "report.pdf", print_background=False)
    run("pdftoppm", "-png", "-singlefile", "-r", 96, "report.pdf", "page", cwd=tmp_path)
    pixels = imread(io.BytesIO((tmp_path / "page.png").read_bytes()))
    assert (pixels[..., 2] - pixels[..., 0] > 0.4).sum() > 1000


def test_it_opens_offline_and_keeps_text_as_text(crowded_project, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((crowded_project / "metrics/report.html").as_uri())
    assert [url for url in requests if not url.endswith("report.html") and url[:5] != "data:"] == []
    assert page.title() == "onoma report: ngram"
    assert MARKUP in page.inner_text("#by-label")
    assert MARKUP in page.inner_text("#matrix")
    assert MARKUP in page.text_content("#overview svg")
    assert "<b>" in page.inner_text("#mistakes")
    assert page.locator("b").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 4


def test_it_reads_inside_mlflow(project, page, tmp_path):
    port = free_port()
    command = ["onoma", "ui", "--port", port]
    with server(command, port, "/health", tmp_path / "log", cwd=project) as address:
        logged = runs_of(store(project))[0].info
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.goto(
            f"{address}/#/experiments/{logged.experiment_id}/runs/{logged.run_id}"
            "/artifacts/report.html"
        )
        report = page.frame_locator("iframe")
        report.locator("#quote").wait_for(timeout=90_000)
        assert report.locator("img").evaluate_all("all => all.every(i => i.naturalWidth > 0)")
        report.get_by_role("link", name="Confusion").click()
        assert abs(report.locator("#confusion").evaluate("e => e.getBoundingClientRect().top")) < 5
