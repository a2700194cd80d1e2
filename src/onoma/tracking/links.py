"""Keeps each of a model's files once in a store on this machine, by hard links.

MLflow never changes a logged file in place, and deleting a run leaves the other links whole.
"""

import filecmp
import os
import shutil
from contextlib import suppress
from pathlib import Path


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without links
        shutil.copyfile(source, target)


def linked_copy(folder: Path, copy: Path) -> None:
    shutil.copytree(folder, copy, copy_function=_link_or_copy)


def link_to_twin(file: Path, others: list[Path]) -> None:
    """Makes the file a link to the first of the others that has the same bytes."""
    draft = file.with_suffix(".link")
    with suppress(OSError):  # it only saves room
        for other in others:
            if other != file and filecmp.cmp(file, other, shallow=False):
                draft.hardlink_to(other)
                draft.replace(file)
                return
