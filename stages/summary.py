"""Prints the test figures, for the end of `make run`."""

import json
from pathlib import Path

from _stage import reported

from onoma.cli.figures import write_figures

with reported():
    write_figures(json.loads(Path("metrics/test.json").read_bytes()))
