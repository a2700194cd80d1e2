"""Any family as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

from onoma.errors import OnomaError, needs_extra

with needs_extra("train", "onoma.sklearn"):
    import numpy as np
    import pandas as pd
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted

    from onoma.answers.classifier import Classifier
    from onoma.arrays import Array
    from onoma.names.text import as_text
    from onoma.parsing.people import Names, as_list
    from onoma.shipped import PIPELINE
    from onoma.workflow.params import read_params
    from onoma.workflow.steps import fit_rows, normalize


def _columns(X: Any) -> dict[str, list[Any]]:
    headers = list(getattr(X, "column_names", None) or getattr(X, "columns", ()))
    if len(headers) > 1 and "surname" in headers:
        return {
            name: as_list(X[name]) for name in ("surname", "given", "country") if name in headers
        }
    return {"surname": as_list(X)}


class SurnameClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Runs the pipeline's own code, with the defaults of params.yaml.

    `X` is surnames, or a table with the column `surname` and either or both of `given` and `country`.

    `validation_fraction` of the spellings is held out for stopping, mixing weights and calibration;
    `ngram` is then fitted again on all rows. `params` overrides params.yaml by dotted keys, as in
    `{"models.gru.hidden": 64}`. After `fit`, `classifier_` is the model as `onoma.load` gives one.
    """

    def __init__(
        self,
        model: str = "ngram",
        balance: float = 0.5,
        random_state: Any = None,
        validation_fraction: float = 0.05,
        params: dict[str, Any] | None = None,
    ) -> None:
        self.model = model
        self.balance = balance
        self.random_state = random_state
        self.validation_fraction = validation_fraction
        self.params = params

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Names, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` is each row's number of bearers, as the `count` column is in a file."""
        overrides = {
            "model": self.model,
            "balance": self.balance,
            "split.val": self.validation_fraction,
            "split.test": 0,
            "data.path": "X",
        }
        if self.random_state is not None:
            overrides["seed"] = int(check_random_state(self.random_state).randint(2**31))
        params = read_params(PIPELINE / "params.yaml", overrides | (self.params or {}))

        columns = _columns(X)
        names = columns["surname"]
        labels = column_or_1d(y, warn=True)
        counts = np.ones(len(names)) if sample_weight is None else np.asarray(sample_weight, float)
        check_consistent_length(names, labels, counts)
        if pd.isna(labels).any() or not (np.isfinite(counts) & (counts >= 0)).all():
            raise OnomaError("every row needs a label, and a sample_weight of 0 or more")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        # Weights that are not counts, such as those that sum to 1, must still amount to whole names.
        counts = counts / min(counts[counts > 0].mean(), 1) if counts.any() else counts

        # Classes go through the pipeline as numbers, so that none is merged with another.
        table = pd.DataFrame({name: list(map(as_text, cells)) for name, cells in columns.items()})
        table = table.assign(label=np.char.zfill(codes.astype(str), 4), count=counts)
        fitted = fit_rows(normalize(table, params)[0], params)
        self._full_name = bool(params.data.full_name)
        self._places = np.array(fitted.labels, int)
        labels = [str(label) for label in self.classes_[self._places]]
        self._scorer = replace(fitted, labels=labels)
        self.classifier_ = Classifier(self._scorer)
        return self

    def predict_proba(self, X: Names) -> Array:
        """In the order of `classes_`. A name with no answer gets the label mix that the model assumes."""
        check_is_fitted(self)
        columns = _columns(X)
        # A part of the data may have had no given name or no known country to learn from.
        given = columns.get("given") if self._scorer.given and not self._full_name else None
        country = columns.get("country") if self._scorer.countries else None
        known = self.classifier_.predict_proba(
            columns["surname"], full_name=self._full_name, given=given, country=country
        )
        known[np.isnan(known[:, 0])] = self.classifier_.prior
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, self._places] = known / known.sum(axis=1, keepdims=True)
        return probabilities

    def predict(self, X: Names) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[best]
        return labels
