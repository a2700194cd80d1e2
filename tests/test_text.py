import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma.names import text
from onoma.names.batch import encode, encode_one

ANY_TEXT = st.text(st.characters(), max_size=30) | st.text(
    "aéİıßǰ' -.jrJRI\u0301\u200d\u3099かΐ가ᄀ", max_size=12
)


@pytest.mark.parametrize(
    ("name", "folded"),
    [
        ("Ślusàrski", "slusarski"), ("Wałęsa", "walesa"), ("Großmann", "grossmann"),
        ("Søndergaard", "sondergaard"), ("Иванов", "ivanov"), ("山田", "shantian"), ("Đặng", "dang"),
        ("Þórsson", "thorsson"), ("Məmmədov", "mammadov"), ("O'Neil-Smith", "oneilsmith"),
    ],
)  # fmt: skip
def test_the_fold_loses_no_letter(name, folded):
    assert text.fold(text.normalize(name)) == folded


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "Müller",
            "MÜLLER",
            "müller",
            "Mu\u0308ller",
            " Müller\u00a0",
            "Mül\u00adler",
            "\ufeffMüller\u200b",
        ],
        ["O'Brien", "O’Brien", "OʼBRIEN", "O`Brien", "O´Brien", "'O'Brien'"],
        ["García-López", "García–López", "García  López", "García\u00a0López", "García - López"],
        [
            "Smith",
            "Ｓｍｉｔｈ",
            "Smith Jr.",
            "SMITH, JR",
            "Smith III",
            "Smith 3rd",
            "Smith Jr. III",
            "Smith\n",
        ],
        ["Yılmaz", "YILMAZ", "yilmaz"],
        ["Çelik", "ÇELİK"],
        ["Groß", "GROSS", "GROẞ"],
        ["Παπαδόπουλος", "ΠΑΠΑΔΟΠΟΥΛΟΣ"],
        ["ヤマダ", "ﾔﾏﾀﾞ"],
    ],
)
def test_ways_of_typing_a_name_get_one_answer(model, spellings):
    assert len(set(text.normalize_all(spellings))) == 1
    probabilities = model.predict_proba(spellings, full_name=False)
    assert np.allclose(probabilities, probabilities[0], atol=1e-6)


@given(ANY_TEXT)
def test_normalising_twice_equals_once(name):
    (once,) = text.normalize_all([name])
    assert text.normalize(once) == once


def test_every_character_normalises_stably_and_whatever_its_composition():
    characters = [
        chr(code)
        for code in range(1, 0x20000)
        if unicodedata.category(chr(code)) not in ("Cn", "Co")
    ]
    once = text.normalize_all(characters)
    assert text.normalize_all(once) == once
    assert text.normalize_all([unicodedata.normalize("NFD", c) for c in characters]) == once


@given(st.lists(ANY_TEXT, max_size=6))
def test_a_batch_is_normalised_as_its_names_are_alone(names):
    assert text.normalize_all(names) == [text.normalize(text.as_text(name)) for name in names]
    assert encode(names).status.tolist() == [encode_one(name).status[0] for name in names]


def test_the_rules_are_those_that_saved_models_were_trained_with():
    assert text.rules_digest() == "545e6511"
