"""What each stage depends on besides its data: its settings, and a checksum of onoma's code.

DVC cannot follow an installed library, or a setting that params.yaml leaves to its default. So
`configure` writes these down, a file for each stage, and DVC follows the files.
"""

from pathlib import Path
from typing import Any

from onoma import __version__
from onoma.errors import OnomaError
from onoma.models import family_names
from onoma.shipped import PACKAGE, SHIPPED_MODEL, TABLES, VERSION_FILE
from onoma.workflow.params import Params, builds_on_shipped
from onoma.workflow.provenance import digest, extra_files

_SETTINGS = {
    "world": "",
    "tutorial": "",
    "normalize": "data normalize",
    "split": "seed split",
    "enrich": "seed enrich",
    "vectorize": "vectorize",
    "train": "model seed",
    "train_given": "seed given",
    "count": "",
    "calibrate": "seed balance split enrich calibrate",
    "evaluate": "refit",
    "all_rows": "refit seed enrich vectorize given",
    "refit": "refit seed",
}
_NO_STAGE_RUNS = ("cli", "estimates", "pipeline", "shipped/model", "sklearn.py", "tracking")
_LOOP = ("models/_network.py", "training/batches.py", "training/loop.py", "training/optimizer.py")


def _files(*parts: str) -> set[Path]:
    found = (file for part in parts for file in (PACKAGE / part, *(PACKAGE / part).rglob("*")))
    return {file for file in found if file.suffix in (".py", ".txt", ".csv", ".html")}


def check_version(project: Path) -> None:
    file = project / VERSION_FILE
    needed = file.read_text().strip() if file.exists() else __version__
    if _numbers(needed) > _numbers(__version__):
        raise OnomaError(f"this project needs onoma {needed} or newer, and this is {__version__}")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]


def fingerprints(params: Params) -> dict[str, dict[str, Any]]:
    families = _files(*(f"models/{name}.py" for name in family_names() if name != "ngram"))
    shared = _files("") - _files(*_NO_STAGE_RUNS, *_LOOP, "evaluation") - families
    code = digest([*sorted(shared), *sorted(TABLES.glob("*.csv"))])
    found = {
        stage: params.model_dump(include=set(keys.split())) | {"onoma": code}
        for stage, keys in _SETTINGS.items()
    }
    shipped = SHIPPED_MODEL / "model.json"  # it holds the weights' checksum
    family = [params.family_file(params.model) or PACKAGE / f"models/{params.model}.py"]
    if builds_on_shipped(params.model):
        family.append(shipped)
    found["train"] |= {
        "settings": params.quickly_checked_settings(),
        "device": params.train.device,
        "family": digest([*family, *sorted(_files(*_LOOP))]),
    }
    found["normalize"]["extra"] = [(file.name, digest([file])) for file in extra_files(params)]
    found["evaluate"]["report"] = digest(sorted(_files("evaluation")))
    for stage in ("count", "all_rows"):  # the names of data.extra must win under the default prior
        found[stage] |= {
            "max_lexicon": params.max_lexicon,
            "balance": params.data.extra and params.balance,
            "shipped": not params.world and digest([shipped]),
        }
    return found
