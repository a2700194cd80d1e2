import pickle
import random
import string
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import run
from hypothesis import given
from hypothesis import strategies as st

import onoma
from onoma.names.text import STATUSES

NAMES = ["Nakamura", "Kowalski", "Rossi", "Иванов"]


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("Nakamura", "Japanese"), ("Wałęsa", "Polish"), ("WISNIEWSKA", "Polish"), ("Núñez", "Spanish"),
        ("Петросян", "Armenian"),
        ("Саакашвили", "Georgian"), ("Кузнецова", "Russian"), ("Nováková", "Czech"),
        ("Kazlauskienė", "Lithuanian"), ("Diallo", "West African"), ("Dimaculangan", "Filipino"),
        ("Llewelyn", "Welsh"), ("García", "Spanish"), ("MUELLER", "German"), ("김", "Korean"),
    ],
)  # fmt: skip
def test_the_shipped_model_knows_plain_cases(model, name, origin):
    assert model.rank(name, 1)[0][0] == origin


def test_small_origins_do_not_draw_common_english_and_arabic_names(model):
    for name in ("Williams", "Brown", "Johnson", "Smith"):
        assert model.rank(name, 1)[0][0] in ("English", "Welsh")
        assert dict(model.rank(name, 99))["Polynesian"] < 0.03
    assert model.rank("Ali", 1)[0][0] == "Arabic"


def test_the_shipped_model_is_small():
    assert sum(file.stat().st_size for file in onoma.SHIPPED_MODEL.iterdir()) < 25_000_000


@pytest.mark.parametrize(
    "kind",
    [
        *(list, tuple, iter, np.array, pd.Series, pd.Index, pd.Categorical, pd.DataFrame),
        *(pl.Series, pl.DataFrame, pa.array),
        lambda names: pa.table({"surname": names}),
        lambda names: pa.record_batch({"surname": names}),
        lambda names: pa.chunked_array([names[:1], names[1:]]).dictionary_encode(),
        lambda names: list(pa.array(names)),
    ],
)
def test_any_collection_of_names(model, kind):
    assert (
        model.predict(kind(NAMES)).to_numpy().tolist() == model.predict(NAMES).to_numpy().tolist()
    )


@pytest.mark.parametrize(
    "wrong",
    [
        pa.table({"surname": NAMES, "given": NAMES}),
        pl.LazyFrame({"surname": NAMES}),
        pl.col("surname"),
        {"surname": NAMES},
        [{"surname": "Rossi"}],
        ["Rossi", ["Ito"]],
        Path("people.csv"),
        pd.Series(NAMES).str.lower,
    ],
    ids=lambda wrong: type(wrong).__name__,
)
def test_what_is_not_names_is_refused(model, wrong):
    for door in (model.predict, model.predict_proba, model.shares, model.rank):
        with pytest.raises(onoma.OnomaError, match="one column of names"):
            door(wrong)


def test_a_bare_string_is_one_name_and_nothing_is_no_rows(model):
    assert model.predict_proba("Nakamura").shape == (1, len(model.labels))
    assert list(model.predict([], top_k=2)) == [
        "origin",
        "origin_p",
        "origin_2",
        "origin_2_p",
        "origin_status",
    ]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_rows_stay_aligned_with_repeats_gaps_and_any_index(model, dtype):
    names = pd.Series(
        ["Rossi", None, "Nakamura", np.nan, "Rossi", "Nan"], [9, 9, "x", 3, 1, 0], dtype
    )
    result = model.predict(names)
    assert result.index.equals(names.index)
    assert result["origin"].fillna("").tolist()[:5] == ["Italian", "", "Japanese", "", "Italian"]
    assert (result["origin_status"] == "empty").tolist() == [False, True, False, True, False, False]


@pytest.mark.parametrize(
    ("name", "status"),
    [
        (None, "empty"), (pd.NA, "empty"), ("", "empty"), (" \u200b", "empty"), ("12345", "no-letters"),
        (7, "no-letters"), (1e20, "no-letters"),
        ("🙂🙂", "no-letters"), ("---", "no-letters"), ("ᏣᎳᎩ", "unknown-script"),
        ("a" * 101, "too-long"), pytest.param("é" * 5_000_000, "too-long", id="huge"),
    ],
)  # fmt: skip
def test_a_name_with_no_answer_has_a_status_and_nothing_else(model, name, status):
    row = model.predict([name, "Rossi"], coverage=0.9, groups=True, all_probabilities=True).iloc[0]
    assert row["origin_status"] == status
    assert row.drop("origin_status").isna().all()
    assert np.isnan(model.predict_proba([name])).all()
    assert model.rank(name) == []


@pytest.mark.parametrize("name", ["O", "李", "Null", "Nan", "Na", "True", "a" * 100, "é" * 100])
def test_short_odd_and_long_names_are_names(model, name):
    assert model.predict_proba([name]).sum() == pytest.approx(1, abs=1e-5)


@given(st.lists(st.text(st.characters(), max_size=20), max_size=8))
def test_any_text_gets_an_answer_or_a_status_and_the_same_alone(model, names):
    result, probabilities = (
        model.predict(names, full_name=False),
        model.predict_proba(names, full_name=False),
    )
    for name, row, chances in zip(names, result.itertuples(), probabilities, strict=True):
        assert row.origin_status in STATUSES
        if row.origin_status in ("ok", "uncertain"):
            assert row.origin == model.labels[chances.argmax()]
            assert model.rank(name, 1, full_name=False) == [
                (row.origin, pytest.approx(row.origin_p, abs=1e-5))
            ]
        else:
            assert model.rank(name, full_name=False) == []


def test_batches_join_up(model):
    result = model.predict([*NAMES, None] * 8000, coverage=0.8)
    assert len(result.drop_duplicates(["origin", "origin_status", "origin_set"])) == 5
    assert result.tail(5)["origin"].tolist()[:3] == ["Japanese", "Polish", "Italian"]


def test_top_k_is_clipped_to_the_labels_and_checked(model):
    ranking = model.rank("Rossi", 1000)
    assert sorted(label for label, _ in ranking) == sorted(model.labels)
    assert [p for _, p in ranking] == sorted((p for _, p in ranking), reverse=True)
    with pytest.raises(ValueError, match="top_k"):
        model.predict("Rossi", top_k=0)


def test_the_set_is_the_smallest_that_reaches_the_coverage(model):
    chances = [p for _, p in model.rank("Martin", 99)]
    size = len(model.predict("Martin", coverage=0.9)["origin_set"][0].split("|"))
    assert sum(chances[: size - 1]) < 0.9 <= sum(chances[:size])


def test_a_group_adds_up_its_origins(model):
    row = model.predict("Novak", groups=True).iloc[0]
    slavic = sum(p for label, p in model.rank("Novak", 99) if model.groups[label] == "Slavic")
    assert (row["origin_group"], row["origin_group_p"]) == (
        "Slavic",
        pytest.approx(slavic, abs=1e-5),
    )


def test_keyboard_mashing_is_nearly_always_uncertain(model):
    chance = random.Random(1)
    for keys in (string.ascii_lowercase, "asdfghjkl", "qwertasdfgzxcv"):
        mash = ["".join(chance.choices(keys, k=chance.randint(6, 14))) for _ in range(500)]
        assert (model.predict(mash)["origin_status"] == "uncertain").mean() > 0.95
    typed = ["asdfgh", "qwerty", "zxcvbnm", "sdfsdfsdf", "jkljkl", "xxxxxx", "qwertyuiop", "aaaaaa"]
    assert set(model.predict(typed)["origin_status"]) == {"uncertain"}


def test_a_prior_moves_the_answer(model):
    assert model.with_prior({"korean": 0.95}).rank("Lee", 1)[0][0] == "Korean"
    assert model.with_prior({"English": 95, "Irish": 5}).rank("Lee", 1)[0][0] == "English"
    with pytest.raises(ValueError, match="Klingon"):
        model.with_prior({"Klingon": 1})


def test_full_names_are_parsed_on_request_and_never_scored_silently(model):
    names = ["John Nakamura", "Rossi, Maria"]
    assert model.predict(names, full_name=True)["origin_surname"].tolist() == ["Nakamura", "Rossi"]
    with pytest.warns(UserWarning, match="full names"):
        model.predict(names)
    with pytest.warns(UserWarning, match="full names"):
        model.rank("Maria Nakamura")


def test_threads_and_pickles_give_the_same_answers(model):
    expected = model.predict_proba(NAMES * 50)
    with ThreadPoolExecutor(4) as pool:
        assert all(
            np.array_equal(result, expected)
            for result in pool.map(model.predict_proba, [NAMES * 50] * 16)
        )
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(NAMES * 50), expected)


def test_predicting_imports_no_heavy_library():
    code = "import sys; from onoma.cli import main; "
    code += "main(['predict', 'Ito'], standalone_mode=False); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", code).stdout.split())
    assert not loaded & {"torch", "sklearn", "scipy", "dvc", "mlflow", "pandas", "pyarrow"}


def test_a_long_list_gets_the_same_answers_on_several_threads(model, monkeypatch):
    names = [*NAMES, None, "Nguyen-Schmidt", "Acme Inc."] * 6000
    alone = model.predict(names, full_name=False)
    monkeypatch.setattr("onoma.answers.cores.thread_count", lambda: 3)
    assert model.predict(names, full_name=False).equals(alone)
    assert np.allclose(  # BLAS may add a short batch's rows in another order
        model.predict_proba(names, full_name=False)[-7:],
        model.predict_proba(names[:7]),
        rtol=1e-6,
        atol=0,
        equal_nan=True,
    )
