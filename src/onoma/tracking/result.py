"""What the pipeline made, and the params, metrics and data set that MLflow shows for it."""

import csv
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, Metric

from onoma.answers.scorer import Scorer

_MAX_VALUE = 6000  # characters, MLflow's limit on a param


def _flat(values: Mapping[str, Any], separator: str, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        # A label map's keys are the user's text, which is no valid MLflow key.
        nested = isinstance(value, dict) and key != "label_map"
        flat |= (
            _flat(value, separator, prefix + key + separator) if nested else {prefix + key: value}
        )
    return flat


@dataclass(frozen=True)
class Result:
    scorer: Scorer
    model_folder: Path
    family_file: Path | None  # of a user's own family
    metrics_folder: Path
    pipeline_settings: Mapping[str, Any]  # nested, as in params.yaml
    training_seconds: float | None  # None for a model that was trained elsewhere
    commit: str

    def read(self, file: str) -> Any:
        return json.loads((self.metrics_folder / file).read_bytes())

    def params(self) -> dict[str, str]:
        """The family's settings go by their bare names, so that families share a row."""
        params = _flat(self.pipeline_settings, ".")
        model = self.scorer.model
        params["starts_from"] = "shipped" if model.builds_on_shipped else "nothing"
        for settings in self.scorer.info["params"]["models"].values():
            for key, value in _flat(settings, ".").items():
                params[f"{model.family}.{key}" if key in params else key] = value
        return {key: str(value)[:_MAX_VALUE] for key, value in params.items()}

    def metrics(self) -> list[Metric]:
        now = int(time.time() * 1000)
        final = _flat(self.read("test.json"), "_") | _flat(self.read("val.json"), "_", "val_")
        if self.training_seconds is not None:
            final["training_seconds"] = self.training_seconds
        metrics = [Metric(key, value, now, 0) for key, value in final.items()]
        with (self.metrics_folder / "history.csv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                epoch = int(row.pop("epoch"))
                metrics += [
                    Metric(f"epoch/{key}", float(value), now, epoch) for key, value in row.items()
                ]
        return metrics

    def dataset(self) -> DatasetInput:
        """The data's file name, hash, place and size, and none of its rows."""
        report = self.read("normalize.json")
        dataset = Dataset(
            name=report["data"],
            digest=report["data_sha256"][:8],
            source_type="local",
            source=json.dumps({"uri": self.pipeline_settings["data"]["path"]}),
            profile=json.dumps({"num_rows": report["rows_read"]}),
        )
        return DatasetInput(dataset)
