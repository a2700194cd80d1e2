"""Downloads the classic tutorial names into data/raw/tutorial.csv."""

import os
from pathlib import Path

import yaml
from _stage import reported

from onoma.files import write_text
from onoma.prepare.tutorial import build_tutorial
from onoma.tracking.places import project_root

with reported():
    source = yaml.load(Path("data/tutorial.yaml").read_bytes(), yaml.BaseLoader)
    url = os.environ.get("ONOMA_TUTORIAL_URL", source["url"])
    rows = build_tutorial(url, source["sha256"], project_root() / "data/downloads/tutorial")
    write_text(Path("data/raw/tutorial.csv"), rows.to_csv(index=False, lineterminator="\n"))
