"""Where an interrupted training is kept, so that the next run with the same inputs resumes it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from onoma.tracking.places import scratch_folder
from onoma.workflow.provenance import digest


@contextmanager
def checkpoint_folder(inputs: list[str]) -> Iterator[Path]:
    """It is removed once training has finished."""
    key = digest(map(Path, inputs))
    with FileLock(scratch_folder("locks") / key):  # two queued experiments may have the same inputs
        folder = scratch_folder(f"checkpoints/{key}")
        yield folder
        shutil.rmtree(folder)
