"""One set of checks over every family, and the faults that the tutorials are known for."""

import copy
import functools
import json
import pickle
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import FAMILIES, ROOT, made_up_names, own_params
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import onoma
from onoma.answers.folder import read_folder, write_folder
from onoma.models import family_class, family_names
from onoma.names.batch import encode
from onoma.names.charmap import CharacterMap
from onoma.names.keyindex import KeyIndex
from onoma.names.vectorizer import Vectorizer
from onoma.sklearn import SurnameClassifier
from onoma.training.examples import Examples, HeldOut, Validation
from onoma.training.job import Job
from onoma.training.ngram.features import Features
from onoma.training.ngram.kneser_ney import kneser_ney_weights
from onoma.training.optimizer import Optimizer
from onoma.workflow.params import read_params

NAMES, LABELS = map(list, zip(*made_up_names(), strict=True))
PROBES = ["Nakashimoto", "O", "Kowalski", "Ferretti", "d'Arc-Zoë", "a" * 100, "Qx"]
SAVED = sorted((ROOT / "tests/saved_models").glob("*/*/"))


@functools.cache
def fitted(family):
    return SurnameClassifier(family, random_state=0).fit(NAMES, LABELS)


def test_these_checks_cover_every_family():
    assert (
        sorted([*FAMILIES, "hybrid"]) == family_names() == sorted({folder.name for folder in SAVED})
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_it_learns(family):
    unseen = [row for row in made_up_names(seed=1) if row[0] not in NAMES]
    assert fitted(family).score(*zip(*unseen, strict=True)) > 0.9


@pytest.mark.parametrize("family", FAMILIES)
def test_it_survives_saving_and_pickling(family, tmp_path):
    classifier = fitted(family).classifier_
    classifier.save(tmp_path / "model")
    for again in (onoma.load(tmp_path / "model"), pickle.loads(pickle.dumps(classifier))):
        assert np.array_equal(again.predict_proba(PROBES), classifier.predict_proba(PROBES))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_name_scores_the_same_alone_as_in_any_batch(family):
    classifier = fitted(family).classifier_
    together = classifier.predict_proba([*PROBES, None, *NAMES])
    for name, row in zip(PROBES, together, strict=False):
        assert np.allclose(classifier.predict_proba([name])[0], row, atol=1e-5)
        assert classifier.rank(name, 1)[0][1] == pytest.approx(row.max(), abs=1e-5)
    assert classifier.predict(["Иванов", ""])["origin_status"].tolist() == [
        "unknown-script",
        "empty",
    ]
    assert classifier.predict([]).empty


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_fixes_the_result(family):
    again = SurnameClassifier(family, random_state=0).fit(NAMES, LABELS)
    assert np.array_equal(again.predict_proba(PROBES), fitted(family).predict_proba(PROBES))


@pytest.mark.parametrize("family", ["mlp", "cnn", "rnn", "gru"])
def test_the_published_recipe_trains(family):
    params = {"train.recipe": "published", f"models.{family}.published.epochs": 3}
    assert SurnameClassifier(family, params=params).fit(NAMES, LABELS).score(NAMES, LABELS) > 0.7


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("family", FAMILIES)
def test_it_trains_on_a_gpu(family):
    assert (
        SurnameClassifier(family, params={"train.device": "cuda"})
        .fit(NAMES, LABELS)
        .score(NAMES, LABELS)
        > 0.9
    )


@pytest.mark.parametrize("folder", SAVED, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_model_saved_by_an_earlier_release_scores_alike(folder):
    expected = json.loads((folder.parent / "expected.json").read_text(encoding="utf-8"))
    assert np.allclose(
        onoma.load(folder).predict_proba(expected["names"]), expected[folder.name], atol=1e-4
    )


@pytest.mark.parametrize("version", "23")
def test_a_saved_model_keeps_its_given_names_and_countries(version):
    folder = ROOT / "tests/saved_models" / version
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    people = expected["people"]
    found = onoma.load(folder / "ngram").predict_proba(
        people["surname"], given=people["given"], country=people["country"]
    )
    assert np.allclose(found, people["ngram"], atol=1e-4)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda f: (f / "weights.safetensors").write_bytes(
                (f / "weights.safetensors").read_bytes()[:-9]
            ),
            "checksum does not match",
        ),
        (lambda f: (f / "weights.safetensors").unlink(), "has no weights.safetensors"),
        (lambda f: (f / "model.json").write_text("{"), "model.json cannot be read"),
        (
            lambda f: (f / "model.json").write_bytes(
                (f / "model.json").read_bytes().replace(b"Polish", b"Czech")
            ),
            "checksum does not match",
        ),
        (lambda f: (f / "model.json").write_text('{"format_version": 99}'), "Upgrade onoma"),
        (shutil.rmtree, "no such folder"),
    ],
)
def test_a_damaged_folder_gets_one_clear_message(tmp_path, damage, message):
    fitted("ngram").classifier_.save(tmp_path / "model")
    damage(tmp_path / "model")
    with pytest.raises(onoma.OnomaError, match=message):
        onoma.load(tmp_path / "model")


def _train_mlp(held_labels, **changes):
    rows = pd.DataFrame({"form": [name.lower() for name in NAMES], "label": LABELS, "count": 1.0})
    examples = Examples.of(rows)
    settings = read_params(ROOT / "params.yaml").settings("mlp").model_copy(update=changes)
    held = HeldOut.of(rows.assign(label=held_labels), examples.labels)
    vectorizer = Vectorizer.fit(examples.batch, True, 99)
    return held, Job(
        family_class("mlp"), settings, examples, Validation(held, held), vectorizer, 0
    ).fit()


def test_early_stopping_fires_and_keeps_the_best_epoch():
    held, (network, history) = _train_mlp(
        LABELS[70:] + LABELS[:70], epochs=50, patience=3, schedule="constant", learning_rate=0.001
    )
    assert len(history) == 4
    kept_loss, _ = held.loss_and_accuracy(network.scores(held.batch), np.full(3, 1 / 3))
    assert history[0]["val_loss"] == pytest.approx(kept_loss, abs=1e-4)
    assert kept_loss < history[-1]["val_loss"]


def test_a_loss_that_turns_nan_is_a_clear_error():
    with pytest.raises(onoma.OnomaError, match=r"NaN.*learning_rate"):
        _train_mlp(LABELS, learning_rate=1e30)
    assert np.float32(1e-30) * np.float32(1e-10) > 0  # tiny numbers are no longer flushed to 0


def test_an_unknown_character_has_its_own_index():
    vectorizer = Vectorizer.fit(encode(["ab"]), True, 99)
    assert vectorizer.transform(encode(["aцb"]))[0].codes.ravel().tolist() == [1, 0, 2]


def test_kneser_ney_weights_add_up_to_a_distribution():
    forms = ["aba", "abba", "bab", "aab", "b"]
    features, inputs = Features.fit(encode(forms), np.ones(len(forms)), 10_000)
    grams = len(features.grams)
    weights = kneser_ney_weights(
        features, inputs[:, :grams].T @ np.ones((len(forms), 1), np.float32), 0.8
    )
    words = [format(n, "b")[1:].translate({48: "a", 49: "b"}) for n in range(2, 2**15)]
    # Reading forwards and backwards are averaged as logs, which loses a little, as does the empty name.
    assert 0.8 < np.exp(features.transform(encode(words))[:, :grams] @ weights).sum() <= 1


def test_the_key_index_finds_every_key_and_no_other():
    keys = np.random.default_rng(0).integers(-(2**63), 2**63, 100_000)
    index = KeyIndex.build(keys[:50_000], np.arange(1, 50_001))
    assert np.array_equal(index.find(keys[:50_000]), np.arange(1, 50_001))
    assert not ((index.find(keys[50_000:]) > 0) & (index.find(keys[50_000:]) < 2**22)).any()


def test_the_estimator_runs_inside_scikit_learn():
    frame, numbers = pd.DataFrame({"surname": NAMES}), pd.factorize(np.array(LABELS))[0] * 10
    pipeline = make_pipeline(
        FunctionTransformer(lambda f: f["surname"]), SurnameClassifier(random_state=0)
    )
    assert cross_val_score(pipeline, frame, numbers, cv=2, scoring="neg_log_loss").mean() > -0.7
    search = GridSearchCV(
        SurnameClassifier(), {"model": ["ngram", "mlp"]}, cv=2, error_score="raise"
    )
    assert search.fit(NAMES, numbers, sample_weight=np.ones(len(NAMES))).predict(
        ["Nakashimoto"]
    ) == [10]


def test_sample_weight_counts_bearers():
    for heavy in ("Italian", "Polish"):
        weights = [1] * len(NAMES) + [
            50 if label == heavy else 1 for label in ("Italian", "Polish")
        ]
        estimator = SurnameClassifier().fit(
            [*NAMES, "Lumo", "Lumo"], [*LABELS, "Italian", "Polish"], weights
        )
        assert estimator.predict(["Lumo"]) == [heavy]


def test_balance_takes_out_the_label_mix():
    mixes = [
        SurnameClassifier(balance=b).fit(NAMES[50:], LABELS[50:]).predict_proba([None])[0]
        for b in (0, 1)
    ]
    assert mixes[0] == pytest.approx([20 / 160, 70 / 160, 70 / 160], abs=0.01)
    assert mixes[1] == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_estimator_fits_even_one_name_a_label(family):
    estimator = SurnameClassifier(family).fit(["Rossi", "Tanaka"], ["it", "ja"])
    assert estimator.predict_proba(["Rossi", None]).sum(axis=1) == pytest.approx([1, 1])


def test_the_estimator_refuses_a_continuous_target():
    with pytest.raises(ValueError, match="continuous"):
        SurnameClassifier().fit(NAMES, np.linspace(0, 1, len(NAMES)))


@pytest.mark.parametrize("seed", range(4))
def test_a_label_that_shares_all_its_spellings_with_rarer_ones_is_still_learnt(seed):
    # Each name of "shared" is dealt out with a rarer label, and so may be held out with it.
    rare = [(f"{stem}{end}", stem) for stem in ("ka", "lo", "mu", "ne") for end in ("b", "d", "g")]
    for end in "bdg":
        rows = [*rare, *((name, "shared") for name, _ in rare if name.endswith(end))]
        estimator = SurnameClassifier(random_state=seed, validation_fraction=0.49)
        estimator.fit(*zip(*rows, strict=True))
        assert estimator.classifier_.labels == ["ka", "lo", "mu", "ne", "shared"]
        assert estimator.predict_proba(["kab"]).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("target", "value", "message"),
    [
        ("anyascii.__version__", "9.0", "pip install anyascii==0.3.3"),
        ("onoma.names.text._SUFFIX", re.compile(" md$"), "otherwise than this code"),
        (
            "onoma.names.text._FOLDED",
            CharacterMap(lambda c: c * c.isascii()),
            "otherwise than this code",
        ),
        ("onoma.names.keys._key_matrix", lambda n: np.ones((n + 4, n)), "otherwise than this"),
    ],
    ids=["anyascii", "suffixes", "folds", "keys"],
)
def test_a_model_is_never_scored_by_other_rules(tmp_path, monkeypatch, target, value, message):
    fitted("ngram").classifier_.save(tmp_path / "model")
    monkeypatch.setattr(target, value)
    monkeypatch.setattr("onoma.answers.rules._source_checksum", lambda model: "edited")
    with pytest.raises(onoma.OnomaError, match=message):
        onoma.load(tmp_path / "model")


def test_large_data_gets_less_dropout_and_larger_batches_but_not_as_published():
    tuned, published = (
        own_params(**{"train.recipe": r}).settings("gru") for r in ("tuned", "published")
    )
    assert tuned.for_rows(20_000) == tuned
    large = tuned.for_rows(2_000_000)
    assert (large.dropout, large.batch_size) == (0.05, 510)
    assert (large.epochs, large.max_rows_per_epoch) == (3, 500_000)
    assert published.for_rows(2_000_000) == published


@pytest.mark.parametrize("kind", ["adam", "sgd"])
def test_the_optimizer_steps_as_torchs_own_does(kind):
    settings = own_params(**{"train.optimizer": kind}).settings("mlp")
    ours, theirs = (copy.deepcopy(layer) for layer in [torch.nn.Linear(3, 2)] * 2)
    optimizer = Optimizer(ours, settings)
    usual = {"adam": torch.optim.AdamW, "sgd": torch.optim.SGD}[kind](
        theirs.parameters(), 0.1, weight_decay=settings.weight_decay
    )
    for _ in range(3):
        for layer in (ours, theirs):
            layer.zero_grad()
            layer(torch.ones(3)).tanh().sum().backward()
        optimizer.step(0.1)
        usual.step()
    assert torch.allclose(ours.weight, theirs.weight, atol=1e-6)


def test_a_stored_hybrid_opens_with_a_member_of_the_users_own(tmp_path):
    stored = ROOT / "tests/saved_models/2/hybrid"
    settings, arrays = read_folder(stored)
    settings["config"]["members"][1][0] = "mine"
    write_folder(
        tmp_path / "model", settings, {k.replace("/gru/", "/mine/"): v for k, v in arrays.items()}
    )
    file = shutil.copy(ROOT / "src/onoma/models/gru.py", tmp_path / "mine.py")
    assert onoma.load(tmp_path / "model", family_file=file).rank("Ito") == onoma.load(stored).rank(
        "Ito"
    )


def test_the_model_shows_only_what_the_docs_name(model):
    documented = re.findall(
        r"(?:model|classifier_)\.([a-z_]+)", (ROOT / "docs/usage.md").read_text()
    )
    assert {name for name in dir(model) if not name.startswith("_")} == set(documented)
