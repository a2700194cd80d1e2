"""Builds data/raw/world.csv from three pinned PyPI packages."""

from pathlib import Path

from _stage import reported

from onoma.corpora.origins import read_origins
from onoma.corpora.world import build_world
from onoma.errors import say
from onoma.files import write_text
from onoma.project import project_root

with reported():
    rows = build_world(read_origins(Path("data/origins.csv")), project_root() / "data/downloads")
    write_text(Path("data/raw/world.csv"), rows.to_csv(index=False, lineterminator="\n"))
    say(f"Built {rows['surname'].nunique():,} surnames of {rows['label'].nunique()} origins.")
