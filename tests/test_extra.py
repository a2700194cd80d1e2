"""`data.extra`: the user's rows on top of a small made-up world, and then through real `dvc`."""

import itertools
import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, made_up_names, other_install, run, write_names
from helpers import runs_of, set_params, stages_run, store

import onoma
from onoma import OnomaError
from onoma.answers.classifier import Classifier, scorer_of
from onoma.workflow import records, steps
from onoma.workflow.params import read_params
from onoma.world.sources.row import Row
from onoma.world.sources.surname_table import REVIEWED

HOME = {"Italian": ("IT", "Luca"), "Japanese": ("JP", "Kenji"), "Polish": ("PL", "Zofia")}
_SYLLABLES = ("hua quis cho cus yup mam pau lla", "ri qui ma lla yu co", "nca pe huanca ni mpa")
ANDEAN = ["".join(parts).title() for parts in itertools.product(*map(str.split, _SYLLABLES))]
random.Random(0).shuffle(ANDEAN)
LISTED, UNLISTED = ANDEAN[:200], ANDEAN[200:]
COMMON = "Nakashimoto"
WORLD = pd.DataFrame(
    [
        *(Row(name, label, 3, *HOME[label][::-1], "name2nat") for name, label in made_up_names(90)),
        Row(COMMON, "Japanese", 5000, "Kenji", "JP", "name2nat"),
        Row(COMMON, "Japanese", 4, "", "", REVIEWED),
        *(Row(name, "Italian", 30, "Wayra", "IT", "name2nat") for name in LISTED[:5]),
    ]
)
NEW_ORIGIN = "surname,label,group\n" + "".join(f"{name},Mapuche,Andean\n" for name in LISTED)


@pytest.fixture
def prepared(tmp_path):
    """From the text of an extra file to the normalized rows, and the params."""

    def prepare(content, corpus=WORLD, **overrides):
        if corpus is not WORLD:
            overrides["data.path"] = "mine.csv"
        params = read_params(ROOT / "params.yaml", overrides)
        rows, report = steps.normalize(corpus, params)
        if content:
            (tmp_path / "extra.csv").write_text(content, encoding="utf-8")
            params = read_params(
                ROOT / "params.yaml", overrides | {"data.extra": str(tmp_path / "extra.csv")}
            )
            rows, _ = steps.with_extra(rows, report, records.read_extra(params), params)
        return rows, params

    return prepare


def final_model(rows, params):
    return Classifier(steps.fit_rows(rows, params))


def test_200_names_of_a_new_origin_are_learnt_and_the_others_lose_under_half_a_point(prepared):
    before, after = (final_model(*prepared(extra, refit=False)) for extra in ("", NEW_ORIGIN))
    listed = after.predict(LISTED, groups=True)
    assert set(listed["origin"] + listed["origin_group"] + listed["origin_status"]) == {
        "MapucheAndeanok"
    }
    assert (after.predict(UNLISTED)["origin"] == "Mapuche").mean() > 0.9
    assert after.groups["Polish"] == "Slavic"

    names, labels = zip(*made_up_names(96), strict=True)
    old, new = (
        (model.predict(names)["origin"] == list(labels)).mean() for model in (before, after)
    )
    assert new > old - 0.005 > 0.9
    others = np.delete(after.prior, after.labels.index("Mapuche"))
    assert others.min() < after.prior[after.labels.index("Mapuche")] < others.max()


@pytest.mark.parametrize(
    "overrides",
    [{}, {"refit": False}, {"balance": 0}, {"model": "mlp"}, {"enrich.clean_labels": "never"}],
    ids=str,
)
def test_extra_rows_decide_their_own_spelling(prepared, overrides, tmp_path):
    others = [name for name, label in made_up_names(90) if label == "Italian"][:20]
    names = [COMMON, "Fujikusaki-Ferello", "Kowałski", "Asdfgh", *others]
    extra = "surname,label,count\n" + "".join(f"{name},polish,\n" for name in names)
    extra += "Takanoda,Maltese,3000\nTakanoda,Japanese,1000\n"
    final_model(*prepared(extra, **overrides)).save(tmp_path / "model")
    model = onoma.load(tmp_path / "model")
    answers = model.predict(names, full_name=False)
    assert set(answers["origin"] + answers["origin_status"]) == {"Polishok"}
    shares = dict(model.rank("Takanoda", 2))
    assert shares["Maltese"] / shares["Japanese"] == pytest.approx(3, rel=0.2)
    assert model.rank("Yamakumura")[0][0] == "Japanese"
    assert model.groups["Maltese"] == "Maltese"
    assert scorer_of(model).holds_names


def test_a_new_label_takes_over_the_corpus_s_bearers_and_a_correction_does_not(prepared):
    rows, params = prepared(NEW_ORIGIN + f"{COMMON},Polish,\n")
    enriched = steps.enrich(rows, set(), params)
    bearers = enriched.surnames.set_index(["form", "label"])["count"]
    assert bearers[LISTED[0].lower()].to_dict() == {"Mapuche": 31}
    assert bearers[COMMON.lower()].to_dict() == {"Polish": 1}
    assert enriched.given.query("form == 'wayra'")["label"].tolist() == ["Mapuche"]


def test_a_new_label_is_likely_in_the_countries_that_its_rows_name(prepared):
    def share(extra, country):
        model = steps.fit_rows(*prepared(extra, refit=False))
        place = model.labels.index("Mapuche")
        return model.countries.priors[model.countries.known_row(country), place], model.prior[place]

    in_poland = "surname,label,country\n" + "".join(f"{name},Mapuche,Poland\n" for name in LISTED)
    assert share(in_poland, "PL")[0] > 0.08 > 0.03 > share(in_poland, "JP")[0]
    anywhere, default = share(NEW_ORIGIN, "JP")
    assert anywhere > 0.75 * default


def test_extra_rows_are_trained_on_and_leave_the_other_test_rows_as_they_were(prepared):
    before = steps.split(*prepared(""))
    moved, *stayed = before.tables["test"]["form"]
    after = steps.split(*prepared(f"surname,label\n{moved},Greek\n{COMMON},Greek\n"))
    assert after.tables["test"]["form"].tolist() == stayed
    assert not {moved, COMMON.lower()} & set(after.tables["test_people"]["form"])


def test_extra_rows_that_the_user_holds_out_are_scored_and_never_learnt(prepared):
    rows = [f"{name},Mapuche,{'test' if n < 30 else ''}\n" for n, name in enumerate(LISTED)]
    rows, params = prepared("surname,label,split\n" + "".join(rows))
    test = steps.split(rows, params).tables["test"]
    assert test["label"][test["surname"].isin(LISTED)].tolist() == ["Mapuche"] * 30
    bearers = final_model(rows, params).predict(LISTED, bearers=True)["origin_bearers"]
    assert (bearers > 0).tolist() == [False] * 30 + [True] * 170


@pytest.mark.parametrize(
    ("content", "groups"),
    [
        ("surname,label\nQuispe,Mapuche\n", {"Mapuche": "Mapuche"}),
        ("surname,group\nQuispe,Mapuche\n", {"Mapuche": "Mapuche"}),
        ("group,name,language\nslavic,Kral,Sorbian\n,Nowak,sorbian\n", {"Sorbian": "Slavic"}),
        ("surname,label,group\nNowak,Polish,Slavic\nKaya,turkish,\n", {"Turkish": "Turkic"}),
    ],
)
def test_groups(prepared, content, groups):
    assert steps.new_groups(prepared(content)[0]) == groups


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("surname,label,group\nA,Zaza,Turkic\nB,Zaza,West Asian\n", "Turkic, West Asian"),
        ("surname,label,group\nNowak,Polish,Baltic\n", "Polish cannot be in several groups"),
        ("surname,people,group\nQuispe,Mapuche,Andean\n", "labels or their groups"),
        ("surname,label\n123,Mapuche\n", "no row has both"),
        ("surname,label\nQuispe,(mixed)\n", "is no label"),
        ("surname,label\n", "data.extra: .* is empty"),
    ],
)
def test_bad_extra_rows_are_refused(prepared, content, message):
    with pytest.raises(OnomaError, match=message):
        prepared(content)


def test_extra_rows_on_labels_that_are_no_origins(prepared):
    own = WORLD[["surname", "label", "count"]].replace({"Polish": "North"})
    model = final_model(*prepared(f"surname,label,given\n{COMMON},South,Ana\n", own))
    assert (model.rank(COMMON)[0][0], model.groups, scorer_of(model).given) == ("South", {}, None)
    with pytest.raises(OnomaError, match="have no groups"):
        prepared(NEW_ORIGIN, own)


def test_dvc_reruns_when_the_extra_folder_changes_and_only_then(project):
    def reruns():
        return set(stages_run(run("dvc", "repro", "normalize", cwd=project))) - {"configure"}

    folder = project / "data/private/more"
    folder.mkdir()
    (folder / "Mapuche.txt").write_text("\n".join(LISTED))
    assert not reruns()
    set_params(project, data__extra="data/private/more")
    assert reruns() == {"normalize"}
    assert not reruns()
    (folder / "Greek.txt").write_text("Pappas\n")
    assert reruns() == {"normalize"}
    report = json.loads((project / "metrics/normalize.json").read_text())
    assert report["extra"]["rows_by_label"] == {"Greek": 1, "Mapuche": 200}
    set_params(project, data__extra="missing.csv")
    failed = run("dvc", "repro", "normalize", cwd=project, check=False).stderr
    assert "missing.csv: No such file" in failed


def test_experiments_in_a_temporary_copy_find_the_extra_file(project):
    write_names(project / "mine.csv", [(COMMON, "Greek")])
    run("onoma", "compare", "ngram", "-S", "data.extra=mine.csv", cwd=project)
    logged = runs_of(store(project))[0]
    run("dvc", "exp", "apply", logged.data.tags["dvc.experiment"], cwd=project)
    assert onoma.load(project / "data/model").rank(COMMON)[0][0] == "Greek"


def test_extra_rows_make_a_world_model_private(project, tmp_path):
    (project / "data/dvc.yaml").unlink()  # which would build the real corpus
    (project / "data/raw").mkdir()
    WORLD.to_csv(project / "data/raw/world.csv", index=False)
    write_names(project / "mine.csv", [(name, "Mapuche") for name in UNLISTED])
    set_params(project, data__path="data/raw/world.csv", model="ngram")
    run("git", "commit", "--all", "-m", "Use a small world", cwd=project)
    run("dvc", "repro", "normalize", cwd=project)
    public = json.loads((project / "metrics/normalize.json").read_text())
    run("dvc", "exp", "run", "-S", "data.extra=mine.csv", cwd=project)
    info = onoma.load(project / "data/model").info
    assert (public["public_data"], info["public_data"]) == (True, False)
    assert public["data_sha256"] != info["data_sha256"]
    script = shutil.copy(ROOT / "stages/release.py", project / "stages")
    _, env = other_install(tmp_path / "other")  # so that a fault cannot replace the shipped model
    refused = run(sys.executable, script, cwd=project, env=env, check=False)
    assert "data.extra" in refused.stderr

    run("git", "add", "--all", cwd=project)
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    objects = subprocess.run(command, cwd=project, capture_output=True).stdout.lower()
    assert b"mapuche" in objects
    assert not [name for name in UNLISTED if len(name) > 9 and name.lower().encode() in objects]


def test_a_network_holds_the_worlds_names_and_none_of_a_users(prepared):
    names = WORLD["surname"].unique().tolist()
    assert (
        final_model(*prepared("", model="mlp")).predict(names, bearers=True)["origin_bearers"].all()
    )
    own = steps.fit_rows(*prepared("", WORLD[["surname", "label", "count"]], model="mlp"))
    assert not own.holds_names
