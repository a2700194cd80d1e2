"""Checks params.yaml, and writes down the settings and the code of the chosen family.

`train` depends on this one file, so it reruns for a change to its own family or to a hybrid's
members, and for no other.
"""

from pathlib import Path

from _stage import reported

from onoma.files import write_json
from onoma.training.params import read_params
from onoma.training.provenance import digest

with reported():
    params = read_params()
    settings = params.effective_settings()
    code = digest(Path(f"src/onoma/models/{family}.py") for family in settings)
    write_json(
        Path("data/settings.json"), {"model": params.model, "settings": settings, "code": code}
    )
