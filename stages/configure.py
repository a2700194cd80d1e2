"""Checks params.yaml, and writes down the settings and the code of the chosen family.

`train` depends on this one file, so it reruns for a change to its own family, to a hybrid's
members, to a module that they import or to the shipped model that they build on, and for no other.
"""

from pathlib import Path

from _stage import reported

from onoma.files import write_json
from onoma.shipped import SHIPPED_MODEL
from onoma.training.job import check_suits_world, starts_from
from onoma.workflow.params import read_params
from onoma.workflow.provenance import digest, with_imports

with reported():
    params = read_params()
    settings = params.effective_settings()
    families = [Path(f"src/onoma/models/{family}.py") for family in settings]
    if Path(params.data.path) == Path("data/raw/world.csv"):  # sooner than `train` would say so
        check_suits_world(settings)
    files = with_imports(families, Path("src"))
    if starts_from(settings) == "shipped":
        files.append(SHIPPED_MODEL / "model.json")  # it holds the weights' checksum
    code = digest(files)
    write_json(
        Path("data/settings.json"), {"model": params.model, "settings": settings, "code": code}
    )
