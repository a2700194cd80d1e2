"""The MLflow model's code: `surname` in, and `given` and `country` if there are any; the usual fields out."""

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
        options = params or {}

        def column(name: str) -> Any:
            return (
                model_input[name]
                if name in model_input and model_input[name].notna().any()
                else None
            )

        countries = column("country")
        try:
            fields = self.classifier.predict(
                model_input["surname"],
                int(options.get("top_k", 3)),
                bearers=options.get("bearers", False),
                full_name=options.get("full_name", False) or options.get("surname_only", False),
                surname_only=options.get("surname_only", False),
                given=column("given"),
                country=(options.get("country") or None) if countries is None else countries,
            )
        except onoma.OnomaError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        # None, which becomes null. NaN is not JSON.
        return fields.astype(object).where(fields.notna(), None)


mlflow.models.set_model(SurnameModel())
