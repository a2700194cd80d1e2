"""The files of a model folder: model.json and weights.safetensors. Reading them runs no code."""

import functools
import json
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from onoma.answers.calibration import Calibration
from onoma.answers.countries import Countries
from onoma.answers.given import GivenNames
from onoma.answers.plausibility import Plausibility
from onoma.answers.rules import check_rules, rules_of
from onoma.answers.scorer import Scorer
from onoma.arrays import Array
from onoma.errors import OnomaError
from onoma.files import clear_abandoned, replacing_folder, write_text
from onoma.models import Model, family_class, under, within
from onoma.names.lexicon import Lexicon
from onoma.names.vectorizer import Vectorizer
from onoma.shipped import SHIPPED_MODEL

FORMAT_VERSION = 3
SETTINGS, WEIGHTS = "model.json", "weights.safetensors"
_PIECE = 1 << 16  # bytes; holding the whole file too would double the time to load it


def _checksum(settings: Mapping[str, Any], weights: Iterable[bytes]) -> str:
    """Catches damage and edits, not forgery. It ignores how the JSON is laid out."""
    checksum = zlib.crc32(json.dumps(settings, sort_keys=True).encode())
    for piece in weights:
        checksum = zlib.crc32(piece, checksum)
    return f"{checksum:08x}"


def write_folder(folder: Path, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    if folder.exists() and any(file.name not in (SETTINGS, WEIGHTS) for file in folder.iterdir()):
        raise OnomaError(f"{folder} holds other files than a model's. Choose a new folder")
    weights = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
    settings = json.loads(json.dumps({"format_version": FORMAT_VERSION, **settings}))
    settings = {**settings, "checksum": _checksum(settings, [weights])}
    with replacing_folder(folder) as draft:
        (draft / WEIGHTS).write_bytes(weights)
        write_text(draft / SETTINGS, json.dumps(settings, ensure_ascii=False, indent=1) + "\n")


def _from_format_1(
    settings: dict[str, Any], arrays: dict[str, Array]
) -> tuple[dict[str, Any], dict[str, Array]]:
    """It kept the prior with the calibration, and any lexicon inside the model."""
    if "calibration" not in settings:
        return settings, arrays
    prior = settings["calibration"].pop("mix")
    plausibility = arrays.pop("plausibility")
    settings = {**settings, "prior": prior, "lexicon": None, "countries": None}
    settings |= {"given": None, "by_parts": False}
    return settings, {**under("model", arrays), "plausibility": plausibility}


def read_folder(folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    if not folder.exists():
        clear_abandoned(folder.parent)  # puts back a folder whose replacement was cut short
    for name in (SETTINGS, WEIGHTS):
        if not (folder / name).is_file():
            lacks = f"it has no {name}" if folder.is_dir() else "there is no such folder"
            raise OnomaError(
                f"{folder} is not a model folder: {lacks}. `dvc repro` writes data/model"
            )
    damaged = f"the model in {folder} is damaged or was edited (%s). Copy or train it again"
    try:
        settings = json.loads((folder / SETTINGS).read_bytes())
        version, checksum = int(settings["format_version"]), settings.pop("checksum", None)
    except (ValueError, KeyError, TypeError) as error:
        raise OnomaError(damaged.replace("%s", f"{SETTINGS} cannot be read")) from error
    if version > FORMAT_VERSION:
        raise OnomaError(
            f"the model in {folder} has format version {version}, and this onoma reads up to "
            f"{FORMAT_VERSION}. Upgrade onoma"
        )
    # Loaded before they are checked, so that a folder that is replaced in between cannot pass.
    arrays = None
    with suppress(safetensors.SafetensorError, OSError):  # the check then says what is wrong
        arrays = safetensors.numpy.load_file(folder / WEIGHTS)
    with (folder / WEIGHTS).open("rb") as file:
        whole = checksum == _checksum(settings, iter(lambda: file.read(_PIECE), b""))
    if not whole or arrays is None:
        cause = f"{WEIGHTS} cannot be read" if whole else "its checksum does not match"
        raise OnomaError(damaged.replace("%s", cause))
    return _from_format_1(settings, arrays) if version == 1 else (settings, arrays)


def write_scorer(folder: Path, scorer: Scorer) -> None:
    countries = scorer.countries
    settings = {
        "family": scorer.model.family,
        "labels": scorer.labels,
        "groups": scorer.groups,
        "info": scorer.info,
        "config": scorer.model.config,
        "calibration": asdict(scorer.calibration),
        "prior": scorer.prior.tolist(),
        "lexicon": scorer.lexicon and scorer.lexicon.settings(),
        "countries": countries and countries.names,
        "given": scorer.given and scorer.given.settings(),
        "by_parts": scorer.by_parts,
        "plausibility_limits": scorer.plausibility.limits,
        "vectorizer": asdict(scorer.vectorizer),
        "rules": rules_of(scorer.model),
    }
    arrays = {
        **under("model", scorer.model.arrays()),
        **under("lexicon", scorer.lexicon.arrays() if scorer.lexicon else {}),
        **under("given", scorer.given.arrays() if scorer.given else {}),
        **({"countries": countries.priors, "country_mixes": countries.mixes} if countries else {}),
        "plausibility": scorer.plausibility.odds,
    }
    write_folder(folder, settings, arrays)


def restored(
    settings: Mapping[str, Any],
    arrays: Mapping[str, Array],
    vectorizer: Vectorizer,
    family_file: Path | None,
) -> Model:
    family = family_class(settings["family"], family_file)
    for_members = {"family_file": family_file} if "members" in settings["config"] else {}
    model: Model = family.restore(settings["config"], arrays, vectorizer, **for_members)
    return model


def read_scorer(
    folder: Path, family_file: Path | None = None, model: Model | None = None
) -> Scorer:
    """`model` is the folder's, where the caller has it already."""
    settings, arrays = read_folder(folder)
    if "calibration" not in settings:
        raise OnomaError(
            f"the model in {folder} is not calibrated yet. The finished one is data/model"
        )
    vectorizer = Vectorizer(**settings["vectorizer"])
    if model is None:
        model = restored(settings, within("model", arrays), vectorizer, family_file)
        check_rules(settings.get("rules", {}), model, folder)
    return Scorer(
        settings["labels"],
        model,
        vectorizer,
        Calibration(**settings["calibration"]),
        Plausibility(arrays["plausibility"], settings["plausibility_limits"]),
        np.array(settings["prior"], np.float32),
        settings["lexicon"] and Lexicon.restore(settings["lexicon"], within("lexicon", arrays)),
        settings["groups"],
        settings["countries"]
        and Countries(
            settings["countries"],
            arrays.get("country_mixes", arrays["countries"]),
            arrays["countries"],
        ),
        settings["info"],
        settings["given"] and GivenNames.restore(settings["given"], within("given", arrays)),
        settings["by_parts"],
    )


@functools.cache
def shipped() -> Scorer:
    if not SHIPPED_MODEL.is_dir():  # as in the code that travels with a logged model
        raise OnomaError("this model needs the shipped one to take full names apart. Pass surnames")
    return read_scorer(SHIPPED_MODEL)
