"""Keeps a model from being scored by other rules than those that it was trained with.

A model folder holds no code. It records what the code did, and loading it checks that this code
does the same.
"""

import inspect
import zlib
from pathlib import Path
from typing import Any

import anyascii
import numpy as np

from onoma.errors import OnomaError
from onoma.models import Model
from onoma.names import text
from onoma.names.batch import encode
from onoma.shipped import PACKAGE

PROBES = ["Nakamura", "Kowalski", "van der Berg", "O'Núñez", "Li", "Иванова", "田中"]
_FIRST_ANYASCII = "0.3.3"  # for folders that record none
_TOLERANCE = 0.01  # in log-odds; processors round a network's sums differently


def _probe_scores(model: Model) -> list[list[float]]:
    scores: list[list[float]] = model.scores(encode(PROBES))[:, :8].astype(float).round(3).tolist()
    return scores


def _source_checksum(model: Model) -> str:
    """Of the files that score a family which needs no other library. Blank for the others."""
    if model.libraries:
        return ""
    files = [
        *sorted((PACKAGE / "names").glob("*.py")),
        PACKAGE / "arrays.py",
        Path(inspect.getfile(type(model))),
    ]
    return f"{zlib.crc32(b''.join(map(Path.read_bytes, files))):08x}"


def rules_of(model: Model) -> dict[str, Any]:
    return {
        "anyascii": anyascii.__version__,
        "source": _source_checksum(model),
        "text": text.rules_digest(),
        "probes": _probe_scores(model),
    }


def check_rules(recorded: dict[str, Any], model: Model, folder: Path) -> None:
    version = recorded.get("anyascii", _FIRST_ANYASCII)
    if version != anyascii.__version__:
        raise OnomaError(
            f"the model in {folder} was trained with anyascii {version}, and "
            f"{anyascii.__version__} may spell names otherwise. Run: pip install anyascii=={version}"
        )
    if recorded.get("source") and recorded["source"] == _source_checksum(model):
        return  # the very same code, which saves a tenth of a short command's time
    if "text" in recorded and not (
        recorded["text"] == text.rules_digest()
        and np.allclose(recorded["probes"], _probe_scores(model), _TOLERANCE, _TOLERANCE)
    ):
        raise OnomaError(
            f"the model in {folder} was trained by code that reads or scores names otherwise than "
            "this code does. Use the code that trained it: an edited family with --family-file, "
            "or an edited copy of onoma with PYTHONPATH=src. Or train it again"
        )
