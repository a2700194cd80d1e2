"""Each shortcut that scoring takes gives what the plain way gives."""

import pickle
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from onoma.answers import compounds
from onoma.answers.classifier import scorer_of
from onoma.arrays import softmax
from onoma.models.ngram import MAX_ENTRY, NGram
from onoma.names import text
from onoma.names.batch import encode, encode_one
from onoma.names.coded import Coded
from onoma.names.keys import name_keys
from onoma.names.texts import cleaned
from onoma.parsing import screening
from onoma.parsing.cutting import Cut

WORDS = [
    "Li",
    "de",
    "van",
    "y",
    "O'Neil",
    "GARCÍA",
    "Nakamura",
    "Schmidt",
    "Иванова",
    "Jr",
    "x" * 30,
]
NAME = st.one_of(
    st.builds(str.join, st.sampled_from(" -"), st.lists(st.sampled_from(WORDS), max_size=4)),
    st.text("abekKsié?' -.1田", max_size=20),
)
NAMES = st.lists(NAME, max_size=12)


def _as_lists(batch):
    blocks = (batch.folded, batch.marked)
    codes = [
        {row: own for rows, codes in kind for row, own in zip(rows, codes.T.tolist(), strict=True)}
        for kind in blocks
    ]
    return batch.status.tolist(), batch.scripts.tolist(), codes


@given(NAMES)
def test_padding_changes_no_score(model, names):
    scorer, batch = scorer_of(model), encode(names)
    for read in (scorer.model.scores, scorer.plausibility._scores, lambda own: name_keys(own).T):
        alone = [read(encode_one(name))[0] for name in names]
        assert np.allclose(read(batch).ravel(), np.ravel(alone), rtol=0, atol=1e-4)


@given(NAME, st.sampled_from([1, 3, 500]))
def test_one_name_is_ranked_as_in_a_list(model, name, top_k):
    ranked, (row,) = (
        model.rank(name, top_k, full_name=False),
        model.predict_proba([name], full_name=False),
    )
    expected = [] if np.isnan(row[0]) else np.sort(row)[::-1][:top_k]
    assert [chance for _, chance in ranked] == pytest.approx(expected, abs=1e-6)
    assert [row[model.labels.index(label)] for label, _ in ranked] == pytest.approx(
        expected, abs=1e-6
    )
    assert len(dict(ranked)) == len(ranked)


@given(NAMES)
def test_parts_are_found_at_once_as_they_are_name_by_name(names):
    rows, parts = compounds.parts_of(cleaned(names))
    each = enumerate(map(compounds.parts_in, text.normalize_all(names)))
    assert dict(zip(rows.tolist(), zip(parts[::2], parts[1::2], strict=True), strict=True)) == {
        row: (own[0], own[-1]) for row, own in each if len(own) > 1
    }


@given(NAMES, NAMES, st.integers(0, 5))
def test_a_glance_that_is_handed_on_still_holds(names, more, start):
    screened, _ = screening.screen([*names, "JÃ¸rgensen", r"M{\"u}ller", "Ito", *more])
    sent = pickle.loads(pickle.dumps(screened))
    texts = Coded(sent, np.arange(len(sent)))[start:].values.followed_by(more)
    assert texts == [*screened[start:], *more]
    assert _as_lists(encode(texts)) == _as_lists(encode(list(texts)))


@given(st.lists(st.text("abAé田 \t\u00a0\u2003\u3000\u200b\ud800-", max_size=9), max_size=8))
def test_cells_are_cut_where_python_splits_them(cells):
    cut = Cut.of(cells)
    assert len(set(cut.words)) == len(cut.words)
    assert list(zip(cut.cells.tolist(), cut.words.at(cut.places), strict=True)) == [
        (row, word) for row, cell in enumerate(cells) for word in cell.split()
    ]


def test_the_characters_that_skip_composing_need_none():
    skipped = [c for c in map(chr, range(0x3000)) if not text._MAY_COMPOSE.search(c)]
    pairs = (unicodedata.decomposition(chr(point)).split() for point in range(0x30000))
    seconds = {chr(int(pair[1], 16)) for pair in pairs if len(pair) == 2 and pair[0][0] != "<"}
    assert seconds.isdisjoint(skipped)
    assert all(
        unicodedata.normalize("NFC", c) == c and not unicodedata.combining(c) for c in skipped
    )


@pytest.mark.parametrize("entry", [1, 42, 43, MAX_ENTRY, -MAX_ENTRY])
def test_no_sum_of_rows_overflows(model, entry):
    shipped = scorer_of(model).model
    table = np.full((3, 2), entry, np.int8)
    rows = np.ones((413, 5), np.intp)
    assert (
        NGram(shipped.config, shipped.arrays() | {"table": table})._sum(rows) == 413 * entry
    ).all()


@pytest.mark.parametrize("shift", [0, 39, -39, 200, -200])
def test_softmax_holds_far_from_zero(shift):
    scores = np.random.default_rng(0).normal(size=(4, 9)).astype(np.float32)
    scores[1] += shift
    assert np.allclose(softmax(scores.copy()), special.softmax(scores, axis=1), atol=1e-6)


def test_one_name_skips_screening_only_where_a_list_does():
    cells = cleaned([f"a{character}b" for character in map(chr, range(1, 0x3005))])
    odd = screening.kinds_in(cells) & (screening.SIGN | screening.PUNCTUATION)
    assert not any(map(screening.is_plain, cells.at(np.flatnonzero(odd))))
