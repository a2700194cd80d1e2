"""From a user's labelled file to the rows that a model trains on, and the figures that judge it."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, SHARED, made_up_names, needs_shared, own_params, world_params
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from onoma import OnomaError
from onoma.evaluation.metrics import Outcomes
from onoma.names import text
from onoma.prepare.normalize import normalize_rows
from onoma.prepare.split import open_to_refit, split_rows
from onoma.tables.labelled import labelled_pieces, read_labelled
from onoma.tables.table import NA_VALUES, ReadOptions
from onoma.workflow import steps
from onoma.workflow.params import read_params
from onoma.world.atlas import Atlas
from onoma.world.spellings import other_scripts, respelt, womens_forms

ROWS = made_up_names(12)
BODY = "".join(f"{name},{label}\n" for name, label in ROWS)
ATLAS = Atlas.read(ROOT / "data")
ORIGINS = {origin.name: origin for origin in ATLAS.origins}


def read(path, content=None, label_map=None):
    if content is not None:
        path = path / "in.csv"
        path.write_text(content, encoding="utf-8")
    return normalize_rows(
        read_labelled(str(path), ReadOptions(), "", "", NA_VALUES), label_map or {}
    )


def normalized(rows, **columns):
    return normalize_rows(
        pd.DataFrame(rows, columns=["surname", "label"]).assign(**{"count": 1.0, **columns}), {}
    )[0]


@pytest.mark.parametrize(
    "content",
    [
        "surname,label\n" + BODY,
        BODY,
        "A title\n\n" + BODY,
        "foo,bar\n" + BODY,
        "Name;Language\n" + BODY.replace(",", ";"),
        "".join(f"{label},{name}\n" for name, label in ROWS),
        "".join(f"{name},{label},1\n" for name, label in ROWS),
        "id,nationality,last name\n" + "".join(f"1,{label},{name}\n" for name, label in ROWS),
    ],
)
def test_labelled_files_in_any_usual_shape(tmp_path, content):
    rows, _ = read(tmp_path, content)
    assert sorted(zip(rows["surname"], rows["label"], strict=True)) == sorted(ROWS)


def test_a_surname_that_is_also_a_header_word_does_not_swallow_the_rows_above(tmp_path):
    content = "Smith,English\nLast,English\nClass,German\nWeber,German\n"
    assert read(tmp_path, content)[1]["rows_kept"] == 4


def test_a_folder_of_lists(tmp_path):
    (tmp_path / "Irish.txt").write_text("Name\nO'Neil, Jr.\n\n")
    (tmp_path / "German.TXT").write_bytes("Müller\r\nSchäfer\r\nKöhler".encode("cp1252"))
    assert read(tmp_path)[0]["form"].tolist() == ["köhler", "müller", "schäfer", "name", "o'neil"]


def test_the_report_says_what_was_merged_and_dropped(tmp_path):
    content = "surname,label,count\nWeber,German,2\nWEBER,german,3\nKoch,German ,1\n"
    content += "Null,German,\nNA,German,1\n12,German,1\nIto,,1\nIto,JP,1\nAbe,JP,0\nX,Other,1\n"
    rows, report = read(tmp_path, content, {"jp": "Japanese", "other": ""})
    assert rows[["form", "label", "count"]].to_numpy().tolist() == [
        ["koch", "German", 1],
        ["null", "German", 1],
        ["weber", "German", 5],
        ["ito", "Japanese", 1],
    ]
    assert report["labels_merged"] == {"German": ["German", "German ", "german"]}
    assert report["rows_dropped"] == {
        "empty": 1,
        "label-dropped-by-map": 1,
        "no-label": 1,
        "no-letters": 1,
        "zero-count": 1,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("surname,label\n", "empty"),
        ("Rossi\nIto\n", "one column"),
        ("surname,label\nRossi,a\nIto,A\n", "at least two labels"),
        ("surname,label,count\nRossi,a,1\nIto,b,-2\n", "line 3: count '-2' is negative"),
        ("label,surname\n" + BODY, "swapped"),
        ("surname,label,split\nRossi,a,holdout\n", "line 2: the split is 'holdout'"),
        ("surname,label\n" + BODY + "Smith, Jr.,English\n", "3 cells, where the table has 2"),
        ("id,b,c\n1,2,3\n4,5,6\n", "data.name_column"),
        pytest.param(
            "surname,label\n" + "".join(f"a{chr(0x4E00 + n)},{n}\n" for n in range(501)),
            "limit is 500",
            id="labels",
        ),
    ],
)
def test_unusable_training_data_gets_its_cause(tmp_path, content, message):
    with pytest.raises(OnomaError, match=message):
        read(tmp_path, content)


@needs_shared
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("names", 20_050),
        ("names_train.csv.gz", 13_374),
        ("surnames.csv", 10_980),
        ("surnames_with_splits.csv", 10_980),
    ],
)
def test_the_tutorials_own_files(name, rows):
    _, report = read(SHARED / "tutorial" / name)
    assert (report["rows_read"], len(report["rows_by_label"])) == (rows, 18)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.text("abáB -", min_size=1, max_size=4), st.sampled_from("xyz")), max_size=60
    ),
    st.integers(0, 99),
)
def test_splits_never_share_a_spelling_and_lose_no_bearer(rows, seed):
    table = normalized([("c", "x"), ("d", "y"), *rows])
    split = split_rows(table, 0.15, 0.15, 0, seed).tables
    train, val, test = (set(split[side]["fold"]) for side in ("train", "val", "test"))
    assert not (train & val or train & test or val & test)
    assert (
        sum(split[side]["count"].sum() for side in ("train", "val", "test")) == table["count"].sum()
    )
    assert set(split["train"]["label"]) == set(table["label"])


def test_a_label_keeps_a_spelling_in_training_though_rarer_labels_deal_out_all_of_them():
    rare = [(f"{stem}{end}", stem) for stem in ("ka", "lo", "mu", "ne") for end in ("b", "d", "g")]
    held = split_rows(normalized(rare), 0.3, 0.3, 0, 0).tables["val"]["surname"]
    rows = normalized([*rare, *((name, "shared") for name in held)])
    assert "shared" in set(split_rows(rows, 0.3, 0.3, 0, 0).tables["train"]["label"])


def test_the_split_is_stratified_and_a_tiny_label_stays_in_training():
    split = split_rows(normalized([*made_up_names(80), ("Solo", "Rare")]), 0.15, 0.15, 0.03, 0)
    assert split.tables["test"]["label"].value_counts().tolist() == [12, 12, 12]
    assert split.report["labels_in_training_only"] == ["Rare"]


def test_held_out_people_are_taken_out_of_training():
    tables = split_rows(normalized(ROWS, count=100.0), 0.15, 0.15, 0.05, 0).tables
    bearers = (
        pd.concat([tables[name] for name in ("train", "val_people", "test_people")])
        .groupby("form")["count"]
        .sum()
    )
    assert np.allclose(bearers, 100)
    assert tables["test_people"]["count"].sum() == pytest.approx(0.05 * bearers.sum(), rel=0.3)


def test_a_blank_split_cell_is_dealt(tmp_path):
    rows = made_up_names(80)
    lines = [f"{name},{label},{'' if n % 2 else 'train'}\n" for n, (name, label) in enumerate(rows)]
    table, _ = read(tmp_path, "surname,label,split\n" + "".join(lines))
    tables = split_rows(table, 0.15, 0.15, 0, 0).tables
    assert [len(tables[side]) for side in ("train", "val", "test")] == [204, 18, 18]
    assert {name for name, _ in rows[::2]} <= set(tables["train"]["surname"])
    assert open_to_refit(table).all()


def test_a_dealt_row_follows_a_spelling_that_the_user_holds_out():
    rows = [("Müller", "Polish"), ("Muller", "Italian"), *made_up_names(20)]
    table = normalized(rows, split=["test"] + [""] * 61)
    split = split_rows(table, 0.15, 0.15, 0, 0)
    assert {"Müller", "Muller"} < set(split.tables["test"]["surname"])
    assert len(split.tables["val"])
    assert set(table["surname"][~open_to_refit(table)]) == {"Müller", "Muller"}


def test_a_chosen_column_of_weights_takes_the_place_of_the_counts(tmp_path):
    (tmp_path / "in.csv").write_text("surname,label,count,freq,w\nRossi,a,1,2,2.5\nKato,b,1,2,\n")
    chosen = {"count": ("w", "--weight")}
    (rows,) = labelled_pieces(
        str(tmp_path / "in.csv"), ReadOptions(), "", "", NA_VALUES, (), chosen
    )
    assert rows["count"].tolist() == [2.5, 1]


def test_leaked_rows_of_a_users_own_split_are_left_out_and_counted():
    rows = [("Rossi", "a"), ("Ito", "b"), ("Abe", "b"), ("RÓSSI", "a"), ("Abe", "a"), ("Neri", "a")]
    split = split_rows(
        normalized(rows, split=["train", "train", "val", "test", "test", "test"]),
        0.15,
        0.15,
        0.03,
        0,
    )
    assert split.tables["test"]["surname"].tolist() == ["Neri"]
    assert split.report["leaked_rows_left_out"] == {"val": 0, "test": 2}


def test_a_users_labels_are_changed_only_when_they_ask():
    rows = normalized(
        [*made_up_names(), ("Nakanomotosaki", "Polish")], given="Ken", country="Japan"
    )
    kept = steps.enrich(rows, set(), own_params()).surnames
    assert kept[["label", "form", "count"]].equals(rows[["label", "form", "count"]])
    cleaned = steps.enrich(rows, set(), own_params(**{"enrich.clean_labels": "always"})).surnames
    assert "Japanese" in set(cleaned["label"][cleaned["form"] == "nakanomotosaki"])


def test_no_added_spelling_is_a_held_out_one():
    rows = normalized(
        [*made_up_names(), ("Malinowski", "Polish"), ("Zalewski", "Polish")],
        given=lambda rows: rows["surname"].str[::-1],
        country="",
        world_source="name2nat",
    )
    forms = steps.enrich(rows, {"malinowska"}, world_params()).surnames["form"].tolist()
    assert "zalewska" in forms
    assert "malinowska" not in text.fold_all(forms)


def test_other_ways_to_write_a_name():
    assert other_scripts(["petrosyan", "dostoyevsky", "иванов"], "russian") == [
        ["петросян", "достоевский", ""]
    ]
    assert other_scripts(["shevchenko"], "ukrainian") == [["шевченко"]]
    assert other_scripts(["yamashita"], "kana") == [["やました"], ["ヤマシタ"]]
    assert respelt(["müller", "weber"], ORIGINS["German"].respellings) == ["mueller", ""]
    czech = [
        womens_forms(name, ORIGINS["Czech"].feminine)
        for name in ("novák", "černý", "hájek", "nováková")
    ]
    assert czech == [["nováková"], ["černá"], ["hájková"], []]
    assert womens_forms("kazlauskas", ORIGINS["Lithuanian"].feminine) == [
        "kazlauskienė",
        "kazlauskaitė",
    ]


def test_the_figures_agree_with_scikit_learn(model, scorer):
    rows = pd.DataFrame(
        [*made_up_names(), ("Smith", "Polish"), ("Rossi", "Japanese")], columns=["surname", "label"]
    )
    probabilities, truth = model.predict_proba(rows["surname"]), rows["label"]
    predicted, present = np.array(model.labels)[probabilities.argmax(axis=1)], truth.unique()
    figures = Outcomes.of(scorer, rows).headline()
    del figures["ece"]
    floored = probabilities.astype(float).clip(1e-6)
    assert figures == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.recall_score(
                truth, predicted, labels=present, average="macro"
            ),
            "macro_f1": metrics.f1_score(truth, predicted, labels=present, average="macro"),
            # scikit-learn gives a tie to the later label, and we to the earlier.
            "top3_accuracy": metrics.top_k_accuracy_score(
                truth,
                probabilities - 1e-12 * np.arange(len(model.labels)),
                k=3,
                labels=model.labels,
            ),
            "log_loss": metrics.log_loss(
                truth, floored / floored.sum(axis=1, keepdims=True), labels=model.labels
            ),
        },
        abs=2e-4,
    )


def test_every_row_counts_and_calibration_follows_the_assumed_mix(model, scorer):
    unscorable = pd.DataFrame(
        {"surname": ["Rossi", "ᏣᎳᎩ", "Ito"], "label": ["Italian", "Italian", "Klingon"]}
    )
    assert Outcomes.of(scorer, unscorable).headline()["accuracy"] == pytest.approx(1 / 3, abs=1e-4)
    # With labels equally likely, the one wrong row weighs as much as the nine right ones.
    model, scorer = model.with_prior("equal"), scorer.with_prior("equal")
    uneven = pd.DataFrame({"surname": "Nakamura", "label": ["Japanese"] * 9 + ["Polish"]})
    assert Outcomes.of(scorer, uneven).headline()["ece"] == pytest.approx(
        model.rank("Nakamura")[0][1] - 0.5, abs=1e-3
    )


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("split.tset", 0.1, "split.tset is not a parameter. Allowed here: val, test, bearers"),
        ("balance", 2, "balance is 2. Input should be less than or equal to 1"),
        ("model", "lstm", "Allowed: cnn, gru, mlp, ngram, rnn"),
        ("train.device", "gpu", "'auto', 'cpu' or 'cuda'"),
        ("models.gru.hiden", 3, "models.gru.hiden is not a parameter"),
        ("model", "hybrid", "no longer trained"),
    ],
)
def test_a_bad_parameter_names_its_key_and_what_is_allowed(key, value, message):
    with pytest.raises(OnomaError, match=message):
        read_params(ROOT / "params.yaml", {"model": "gru", key: value}).quickly_checked_settings()


def test_yaml_as_dvc_writes_it(tmp_path):
    content = (
        (ROOT / "params.yaml")
        .read_text()
        .replace("weight_decay: 0.05", "weight_decay: 1e-05")
        .replace("label_map: {}", "label_map: {NO: SE, x: null}")
    )
    (tmp_path / "params.yaml").write_text(content)
    assert read_params(tmp_path / "params.yaml").normalize.label_map == {"NO": "SE", "x": ""}
