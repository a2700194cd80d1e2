"""Prints the test figures, for the end of `make run`."""

import json
from pathlib import Path

from _stage import reported

from onoma.tables.printing import write_rows

with reported():
    figures = json.loads(Path("metrics/test.json").read_bytes())
    rows = [
        [name, figures[name], people, figures["baseline"].get(name)]
        for name, people in figures["people"].items()
    ]
    write_rows(
        ["test figure", "unseen spellings", "people at random", "commonest label"], rows, "table"
    )
