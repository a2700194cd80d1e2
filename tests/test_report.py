"""The report: its sentences against known outcomes, and its page in a real browser."""

import io
import itertools
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, made_up_names, own_params, run, write_names
from helpers import free_port, runs_of, server, set_params, store
from matplotlib.image import imread

from onoma.answers.classifier import Classifier
from onoma.evaluation import confusion, counts, trust
from onoma.evaluation.metrics import Outcomes, bootstrap
from onoma.evaluation.outputs import evaluate
from onoma.prepare.normalize import MIXED
from onoma.training.history import epoch_figures
from onoma.workflow import steps
from onoma.workflow.params import read_params
from onoma.workflow.provenance import model_info
from onoma.world.sources.row import Row

PARAMS = read_params(ROOT / "params.yaml", {"refit": False})
MARKUP = "<img src=x onerror=document.title='run'>$\\frac$</title></svg>"


def outcomes(*kinds, labels="ABC"):
    """From (rows, true label, answer, probability, ok). The model assumes equal labels."""
    rows = [kind[1:] for kind in kinds for _ in range(kind[0])]
    truth, answers, confidence, ok = map(np.array, zip(*rows, strict=True))
    truth = np.array([labels.index(label) for label in truth])
    predicted = np.array([labels.find(label) for label in answers])
    mix = np.full(len(labels), 1 / len(labels))
    ones = np.ones(len(rows))
    return Outcomes(list(labels), mix, truth, predicted, confidence, *[ones] * 4, ok, ones)


def band(said, right, wrong):
    return (right, "A", "A", said, True), (wrong, "B", "A", said, True)


@pytest.mark.parametrize(
    ("right", "wrong", "kind"),
    [
        (700, 300, "close"),
        (690, 310, "too sure"),
        (810, 190, "too modest"),
        (69, 31, "too few"),  # far, perhaps by chance
        (30, 10, "too few"),  # close, perhaps by chance
        (2, 18, "too sure"),
    ],
)
def test_the_verdict_follows_its_example(right, wrong, kind):
    verdict = trust.verdict(outcomes(*band(0.75, right, wrong)))
    assert verdict == (kind, [(pytest.approx(0.75), right, right + wrong)])


def test_many_good_answers_do_not_hide_the_worst_band():
    good = band(0.95, 9500, 500)
    verdict = trust.verdict(outcomes(*good, *band(0.75, 320, 180), *band(0.55, 480, 520)))
    assert verdict == ("too sure", [(pytest.approx(0.75), 320, 500)])
    verdict = trust.verdict(outcomes(*good, *band(0.45, 82, 118), *band(0.75, 1, 2)))
    assert verdict == ("close", [(pytest.approx(0.45), 82, 200)])


def test_errors_in_both_directions_are_both_quoted():
    verdict = trust.verdict(outcomes(*band(0.95, 60, 40), *band(0.45, 80, 20)))
    assert (verdict.kind, [each.right for each in verdict.examples]) == ("uneven", [60, 80])


def test_a_row_with_no_answer_is_in_no_band():
    assert trust.verdict(outcomes((5, "A", "-", 0, False))) is None


def test_the_most_confused_pairs_have_the_largest_shares():
    rows = outcomes(
        (300, "A", "B", 0.9, True),
        (700, "A", "A", 0.9, True),
        (5, "B", "A", 0.9, True),
        (5, "B", "-", 0, False),
        (3, "C", "A", 0.9, True),  # too few
    )
    pairs = [tuple(pair.values()) for pair in confusion.confused_pairs(rows)]
    assert pairs == [("B", "A", 5, 10), ("A", "B", 300, 1000)]


def test_copies_of_a_surname_do_not_narrow_the_interval():
    rows = outcomes(*band(0.5, 450, 450))
    spread = bootstrap(rows, pd.Series(np.arange(900) // 9))["accuracy"].std()
    assert spread == pytest.approx(0.5 / 100**0.5, rel=0.2)


def test_a_spelling_with_several_labels_sets_the_ceiling():
    rows = pd.DataFrame(
        [("Rossi", "A", 2), ("Ali", "A", 6), ("Ali", "B", 3), ("Ali", "B", 4), ("Ali", "C", 1)],
        columns=["surname", "label", "count"],
    )
    rows["form"] = rows["fold"] = rows["surname"].str.lower()
    tested = counts.spelling_counts(rows.drop_duplicates(["form", "label"]))
    assert tested == {"rows": 4, "spellings": 2, "most_repeated": "Ali", "repeats": 3}
    people = counts.people_counts(rows, train=rows[:1])
    assert people == {"all": 16, "with_known_name": 2, "most_right": 9}


def test_a_leaked_row_is_taken_out_once():
    table = pd.DataFrame(
        [
            ("Rossi", "A", "train"),
            ("Rossi", "A", "test"),  # leaked, and merged with the first
            ("Rossi", "B", "test"),
            ("Sato", "B", "train"),
            ("Kato", "B", "val"),
            ("Conti", "A", "test"),
        ],
        columns=["surname", "label", "split"],
    )
    rows, report = steps.normalize(table.assign(count=1.0), own_params())
    ledger = counts.ledger(report, steps.split(rows, own_params()).tables)
    assert (ledger.read, ledger.merged, ledger.left_out, ledger.held_as_people) == (6, 1, 1, 0)
    assert ledger.sides == {"train": 2, "val": 1, "test": 1}


def test_labels_are_named_where_ok_is_often_wrong():
    rows = outcomes(
        (60, "A", "A", 0.9, True),
        (30, "B", "A", 0.9, True),
        (10, "B", "B", 0.9, True),
        (50, "A", "B", 0.4, False),  # not ok
        (3, "A", "C", 0.9, True),  # too few
    )
    assert trust.often_wrong(rows, rows.predicted, 0.8) == [("A", 30, 90)]
    assert trust.often_wrong(rows, rows.truth, 0.8) == [("B", 30, 40)]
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
def small_world():
    """The tables and the files of a corpus with every kind of row, and extra rows on top."""
    names = made_up_names(90)
    homes = {"Italian": ("Luca", "IT"), "Japanese": ("Yui", "JP"), "Polish": ("Jan", "PL")}
    sexes = {"Italian": "m", "Japanese": "f", "Polish": ""}
    corpus = [
        Row(name, label, 40, *homes[label], "name2nat", sexes[label]) for name, label in names
    ]
    corpus += [Row(name, "Polish", 1, "", "PL", "name2nat") for name, _ in names[:90]]
    corpus += [Row(name, MIXED, 1, "", "US", "name2nat") for name, _ in names[:7]]
    corpus += [Row("", "Italian", 1, given, "", "faker") for given in ("Anna", "Marco")]
    corpus += [corpus[0], Row("123", "Italian", 1, "", "IT", "name2nat")]
    extra = pd.DataFrame(
        [names[-1], ("Nowak", "Polish"), ("NOWAK", "Polish"), ("456", "Polish")],
        columns=["surname", "label"],
    )
    rows, report = steps.normalize(pd.DataFrame(corpus), PARAMS)
    rows, report = steps.with_extra(rows, report, extra.assign(count=1.0), PARAMS)
    split = steps.split(rows, PARAMS)
    source = {"data": "world.csv", "sources": "", "public_data": False, "data_sha256": ""}
    model = steps.fit_rows(rows, PARAMS)
    model = replace(model, info=model_info(source | report, PARAMS, {}))
    history = pd.DataFrame([epoch_figures(1, (1, 1), (1, 1))])
    facts = {"normalize": report, "split": split.report, "refit": True}
    return model, split.tables, dict(evaluate(model, split.tables, history, facts))


def cells(page, table):
    """Each line's first cell, with the others."""
    lines = page.eval_on_selector_all(
        f"{table} tbody tr", "rows => rows.map(row => [...row.cells].map(c => c.innerText.trim()))"
    )
    return {first: others for first, *others in lines}


def test_the_rows_add_up(small_world, page):
    _, tables, files = small_world
    page.set_content(files["report.html"].decode())
    sides = [len(tables[side]) for side in ("train", "val", "test")]
    held = 361 - sum(sides)  # of 360 pairs in the corpus, and Nowak
    assert held > 0
    assert {
        name: int(rows.replace("−", "-")) for name, (rows,) in cells(page, "#ledger").items()
    } == {
        "Rows read": 371,
        "Extra rows read": 4,
        "Dropped: no-letters": -2,
        "Merged with the same spelling and label, or holding only a given name": -4,
        "From a country of mixed origins, so with no label to score": -7,
        "Giving way to an extra row": -1,
        "With every bearer held out as people at random": -held,
        "Rows on the three sides": 371 + 4 - 2 - 4 - 7 - 1 - held,
        **dict(zip(("Training", "Validation", "Test"), sides, strict=True)),
    }


def test_each_share_stands_beside_its_own_count(small_world, page):
    model, tables, files = small_world
    page.set_content(files["report.html"].decode())
    test = tables["test"]
    answers = Classifier(model).predict(test["surname"])
    right, ok = answers["origin"] == test["label"], answers["origin_status"] == "ok"
    ceiling = test["form"].nunique() / len(test)
    assert ceiling < 0.9
    assert f"no model could pass {ceiling:.1%}" in page.inner_text("#quote")
    assert f"{ok.sum()} of {len(test)} answers ({ok.mean():.0%})" in page.inner_text("#promises")
    assert f"{right[ok].sum()} of those ({right[ok].mean():.0%})" in page.inner_text("#promises")
    for label, (recall, precision, _) in cells(page, "#by-label").items():
        for shown, own in ((recall, test["label"]), (precision, answers["origin"])):
            assert shown == f"{right[own == label].mean():.1%} of {(own == label).sum()}"
    assert page.locator("#mistakes").count() == 0  # each wrong answer is the spelling's other label

    named = tables["test_people"].query("given != ''")
    people = named.groupby("sex")["count"].sum()
    assert {sex: float(row[0]) for sex, row in cells(page, "#given").items()} == pytest.approx(
        {
            "Women": people["f"],
            "Men": people["m"],
            "Other or not known": people[""],
            "All": people.sum(),
        }
    )
    given = json.loads(files["test.json"])["given"]
    assert list(given) == ["all", "women", "men"]
    assert list(given["all"]) == ["rows", "surname_alone", "with_given_name"]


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
    assert re.search(rf"right for {accuracy:.1%} of \d+ test rows", page.inner_text("#quote"))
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
    sums = {label: (int(own), sum(map(int, cells))) for own, label, *cells in shown}
    by_label = pd.read_csv(metrics / "by_label.csv").itertuples()
    assert sums == {row.label: (round(row.recall * row.rows), row.rows) for row in by_label}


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
