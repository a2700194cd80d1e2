"""The MLflow model's code: one column, `surname`, in; the usual fields out."""

from typing import Any

import mlflow.models
import mlflow.pyfunc

import onoma


class SurnameModel(mlflow.pyfunc.PythonModel):  # type: ignore[name-defined, misc]
    def load_context(self, context: Any) -> None:
        self.classifier = onoma.load(context.artifacts["model"])

    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]  # MLflow reads hints as a schema
        top_k = int((params or {}).get("top_k", 3))
        fields = self.classifier.predict(model_input["surname"], top_k, full_name=False)
        # None, which becomes null. NaN is not JSON.
        return fields.astype(object).where(fields.notna(), None)


mlflow.models.set_model(SurnameModel())
