"""Copies the pipeline's outputs into the package. `make release` runs it, after `dvc repro`."""

import shutil
from pathlib import Path

from _stage import reported

from onoma import SHIPPED_MODEL
from onoma.answers.folder import read_scorer
from onoma.errors import OnomaError, say
from onoma.files import replacing_folder

with reported():
    scorer = read_scorer(Path("data/model"))
    if not scorer.name_reader or not scorer.info["public_data"] or scorer.model.libraries:
        raise OnomaError(
            "only a model of the world corpus, with no data.extra and no need of torch, can be shipped"
        )
    with replacing_folder(SHIPPED_MODEL) as draft:
        shutil.copytree("data/model", draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
    size = sum(file.stat().st_size for file in SHIPPED_MODEL.iterdir())
    say(f"Wrote {SHIPPED_MODEL}: {size / 1e6:.1f} MB")
