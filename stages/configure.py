"""Checks params.yaml, and writes down what each stage depends on besides its data."""

from pathlib import Path

from _stage import reported

from onoma.files import replacing_folder, write_json
from onoma.workflow.fingerprints import check_version, fingerprints
from onoma.workflow.params import check_suits_world, read_params

with reported():
    check_version(Path())
    params = read_params()
    if params.world:  # sooner than `train` would say so
        check_suits_world(params.model)
    with replacing_folder(Path("data/settings")) as folder:
        for stage, settings in fingerprints(params).items():
            write_json(folder / f"{stage}.json", settings)
