"""Checks params.yaml, and writes down the settings and the code of the chosen family.

`train` depends on this one file, so it reruns for a change to its own family, to a hybrid's
members or to a module that they import, and for no other family.
"""

from pathlib import Path

from _stage import reported

from onoma.files import write_json
from onoma.workflow.params import read_params
from onoma.workflow.provenance import digest, with_imports

with reported():
    params = read_params()
    settings = params.effective_settings()
    families = [Path(f"src/onoma/models/{family}.py") for family in settings]
    code = digest(with_imports(families, Path("src")))
    write_json(
        Path("data/settings.json"), {"model": params.model, "settings": settings, "code": code}
    )
