"""The MLflow model's code: one column, `surname`, in; the usual fields out."""

from typing import Any

import mlflow.models
import mlflow.pyfunc
import pandas as pd
from mlflow.exceptions import MlflowException

import onoma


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
        top_k = int((params or {}).get("top_k", 3))
        fields = self.classifier.predict(model_input["surname"], top_k, full_name=False)
        # None, which becomes null. NaN is not JSON.
        return fields.astype(object).where(fields.notna(), None)


mlflow.models.set_model(SurnameModel())
