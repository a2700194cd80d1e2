"""Where a project keeps its records."""

import os
from pathlib import Path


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
