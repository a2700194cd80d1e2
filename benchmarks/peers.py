"""fastText and scikit-learn, as an engineer who knew the task would train them."""

import tempfile
import warnings

import fasttext
import numpy as np
import pandas as pd
from anyascii import anyascii
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression


def prepare(name):
    """The lower-case ASCII fold, and the native form where it differs."""
    native = name.lower()
    folded = anyascii(native).lower()
    return folded if folded == native else f"{folded} {native}"


class Peer:
    def probabilities(self, names, balance):
        chances = self._raw(list(names)) / self.prior**balance
        return chances / chances.sum(axis=1, keepdims=True)

    def predict(self, names, balance):
        return self.labels[self.probabilities(names, balance).argmax(axis=1)]


class FastText(Peer):
    def __init__(self, names, labels, counts, **settings):
        codes, self.labels = pd.factorize(np.asarray(labels, object))
        chance = np.random.default_rng(0)
        repeats = np.floor(np.asarray(counts) + chance.random(len(codes))).astype(int)
        lines = np.array(
            [f"__label__{code} {prepare(name)}\n" for code, name in zip(codes, names, strict=True)],
            object,
        )
        self.prior = np.bincount(codes, repeats) + 1
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(chance.permutation(np.repeat(lines, repeats)))
            file.flush()
            self.model = fasttext.train_supervised(file.name, thread=1, verbose=0, **settings)

    def _raw(self, names):
        chances = np.zeros((len(names), len(self.labels)))
        for row, labels, values in zip(
            chances, *self.model.predict([prepare(n) for n in names], k=-1), strict=True
        ):
            # fastText adds 1e-5 to each, which dividing by a small prior would blow up.
            row[[int(label[9:]) for label in labels]] = np.maximum(values - 1e-5, 1e-12)
        return chances


class Logistic(Peer):
    def __init__(self, names, labels, counts, **settings):
        self.vectorizer = TfidfVectorizer(
            analyzer="char_wb",
            ngram_range=(1, 5),
            max_features=300_000,
            sublinear_tf=True,
            dtype=np.float32,
        )
        inputs = self.vectorizer.fit_transform([prepare(name) for name in names])
        weights = np.minimum(counts, np.sqrt(counts))
        with warnings.catch_warnings(action="ignore"):  # stopping early is part of its tuning
            self.model = LogisticRegression(random_state=0, **settings).fit(inputs, labels, weights)
        self.labels = self.model.classes_
        self.prior = (
            pd.Series(np.asarray(weights)).groupby(np.asarray(labels)).sum()[self.labels].to_numpy()
        )

    def _raw(self, names):
        return self.model.predict_proba(
            self.vectorizer.transform([prepare(name) for name in names])
        )
