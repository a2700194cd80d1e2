"""The MLflow model's code: `surname` in, and `given` and `country` if there are any; the usual fields out."""

from collections.abc import Iterable, Sequence
from typing import Any

import mlflow.models
import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

import onoma
from onoma.answers.countries import as_cell, is_missing
from onoma.names.text import as_text


class _Texts(pd.arrays.StringArray):
    """MLflow casts text to `np.str_` for Spark, which in any of pandas' own types spells a null out."""

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        return self if dtype == np.str_ else super().astype(dtype, copy)

    def __reduce__(self) -> Any:  # a pickle could not find this file again
        return pd.array, (self.tolist(), "string")


def _with_nulls(field: Any) -> Any:
    """A missing value that is null both in Spark and in JSON, which has no NaN."""
    cells = field.to_numpy(object, na_value=None)
    return cells if pd.api.types.is_numeric_dtype(field) else _Texts(cells)


# A column that says nothing is not passed on, since a model that cannot use it would refuse it.
def _given(records: pd.DataFrame) -> list[str] | None:
    names = list(map(as_text, records.get("given", ())))
    return names if any(map(str.strip, names)) else None


def _countries(records: pd.DataFrame, default: str) -> list[str] | str | None:
    cells = list(map(as_text, records.get("country", ())))
    missing = set(filter(is_missing, set(cells)))
    if missing.issuperset(cells):
        return default or None
    return [as_cell(default) if cell in missing else cell for cell in cells]


def _pairs(entries: Iterable[str], param: str) -> dict[str, str]:
    if not all("=" in entry for entry in entries):
        raise onoma.OnomaError(f"each entry of `{param}` needs the form ORIGIN=VALUE")
    return dict(str(entry).split("=", 1) for entry in entries)


def _with_prior(model: onoma.Classifier, entries: Sequence[str]) -> onoma.Classifier:
    if list(entries) == ["equal"]:
        return model.with_prior("equal")
    shares = pd.to_numeric(pd.Series(_pairs(entries, "prior")), errors="coerce")
    return model.with_prior(shares) if len(shares) else model


class SurnameModel(mlflow.pyfunc.PythonModel):  # type: ignore[name-defined, misc]
    def load_context(self, context: Any) -> None:
        self.classifier = onoma.load(context.artifacts["model"])

    def predict(
        self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        if "surname" not in model_input:  # MLflow checks only for required columns
            raise MlflowException.invalid_parameter_value(
                "The input has no column called 'surname'. Give the column of names that name."
            )
        options = params or {}
        country = options.get("country") or ""
        order, surname_only = options.get("name_order", "auto"), options.get("surname_only", False)
        full_name = options.get("full_name", False) or surname_only
        try:
            self.classifier.predict_proba([], country=country or None)  # refuses an unknown one
            fields = _with_prior(self.classifier, options.get("prior", ())).predict(
                model_input["surname"],
                int(options.get("top_k", 3)),
                coverage=options.get("coverage") or None,
                map=_pairs(options.get("map", ()), "map"),
                full_name=full_name if order == "auto" else order,
                surname_only=surname_only,
                given=_given(model_input),
                country=_countries(model_input, country),
                split_names=options.get("split_names") or None,
                **{
                    flag: options.get(flag, False)
                    for flag in ("groups", "all_probabilities", "bearers")
                },
            )
        except onoma.OnomaError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        return pd.DataFrame({name: _with_nulls(fields[name]) for name in fields}, fields.index)


mlflow.models.set_model(SurnameModel())
