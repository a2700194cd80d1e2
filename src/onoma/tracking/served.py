"""The MLflow model's code: `surname` in, and `given` and `country` if there are any; the usual fields out."""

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
        try:
            self.classifier.predict_proba([], country=country or None)  # refuses an unknown one
            fields = self.classifier.predict(
                model_input["surname"],
                int(options.get("top_k", 3)),
                bearers=options.get("bearers", False),
                full_name=options.get("full_name", False) or options.get("surname_only", False),
                surname_only=options.get("surname_only", False),
                given=_given(model_input),
                country=_countries(model_input, country),
            )
        except onoma.OnomaError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        return pd.DataFrame({name: _with_nulls(fields[name]) for name in fields}, fields.index)


mlflow.models.set_model(SurnameModel())
