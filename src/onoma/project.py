"""Finds the pipeline's own files, and the project that a command runs in."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
SHIPPED_MODEL = PACKAGE / "shipped" / "model"


def pipeline_files() -> Path:
    """The folder with params.yaml and the rest: packaged in a wheel, or the checkout itself."""
    packaged = PACKAGE / "pipeline"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]


def project_root() -> Path:
    """The user's project, even from the temporary copy in which DVC runs a queued experiment."""
    if root := os.environ.get("DVC_ROOT"):
        return Path(root).resolve()
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".dvc").is_dir()), here)


def scratch_folder(name: str) -> Path:
    """An ignored folder for what DVC must not track: checkpoints, timings and downloads."""
    folder = project_root() / ".scratch" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def other_copy() -> Path | None:
    """The project's own `src/onoma`, where that is not the code that is running."""
    package = project_root() / "src" / "onoma"
    if not (project_root() / ".dvc").is_dir() or not package.is_dir() or package.samefile(PACKAGE):
        return None
    # A project higher up, as in /tmp, may be another user's, whose code is not ours to run.
    return package if os.name != "posix" or package.stat().st_uid == os.getuid() else None
