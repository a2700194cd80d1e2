"""Where an interrupted training is kept, so that the next run with the same inputs resumes it."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from onoma.shipped import PACKAGE
from onoma.tracking.places import scratch_folder
from onoma.workflow.params import Params
from onoma.workflow.provenance import digest


@contextmanager
def checkpoint_folder(inputs: list[str], params: Params) -> Iterator[Path]:
    """It is removed once training has finished."""
    files = [*map(Path, inputs), *sorted(PACKAGE.rglob("*.py"))]
    key = hashlib.sha256(f"{digest(files)} {params.seed}".encode()).hexdigest()
    with FileLock(scratch_folder("locks") / key):  # two queued experiments may have the same inputs
        folder = scratch_folder(f"checkpoints/{key}")
        yield folder
        shutil.rmtree(folder)
