"""What `train` and `calibrate` read from earlier stages, and hand to each other."""

import json
from pathlib import Path

from onoma.answers.folder import read_folder, write_folder
from onoma.models import Model, family_class
from onoma.names.vectorizer import Vectorizer
from onoma.prepare.split import read_rows
from onoma.training.examples import Validation


def read_validation(folder: Path, labels: list[str]) -> Validation:
    return Validation.of(
        read_rows(folder / "val.csv"), read_rows(folder / "val_people.csv"), labels
    )


def read_vectorizer(path: Path) -> Vectorizer:
    return Vectorizer(**json.loads(path.read_bytes()))


def save_trained(folder: Path, model: Model, labels: list[str]) -> None:
    write_folder(
        folder, {"family": model.family, "labels": labels, "config": model.config}, model.arrays()
    )


def load_trained(folder: Path, vectorizer: Vectorizer) -> tuple[Model, list[str]]:
    settings, arrays = read_folder(folder)
    return family_class(settings["family"]).restore(
        settings["config"], arrays, vectorizer
    ), settings["labels"]
