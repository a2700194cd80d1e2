"""Writes a new project from the pipeline's files."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from onoma import __version__
from onoma.errors import OnomaError
from onoma.files import write_text
from onoma.shipped import PIPELINE, VERSION_FILE

_FILES = (
    "dvc.yaml", "params.yaml", "stages", "data/dvc.yaml", "data/tutorial.yaml",
    ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitattributes", ".gitignore",
)  # fmt: skip
_FAMILIES_README = "Your own families go here: NAME.py, with a block models.NAME in params.yaml.\n"
_README = """# An onoma project

    dvc repro                            # train and evaluate; the settings are in params.yaml
    dvc exp run -S model=gru             # try another family
    onoma ui                             # compare the runs in MLflow
    onoma predict Nakamura --model data/model

Your own names belong in data/private. Git ignores every file that .gitignore does not list.
The stages run the installed onoma. Your own families belong in src/families.
"""


def _copy(source: Path, target: Path, copy_file: Callable[..., object] = shutil.copyfile) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(
            source,
            target,
            copy_function=copy_file,
            ignore=shutil.ignore_patterns("__pycache__", "release.py", "summary.py"),
        )
    else:
        copy_file(source, target)


def _commit(folder: Path) -> None:
    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, text=True, check=False
        )

    git("init")
    # DVC's experiments need a first commit, and a name to commit under.
    for key, stand_in in (("user.name", "onoma"), ("user.email", "onoma@localhost")):
        if git("config", key).returncode:
            git("config", key, stand_in)
    git("add", ".")
    if (result := git("commit", "--no-gpg-sign", "-m", "Start an onoma project")).returncode:
        raise OnomaError(
            f"the project is in {folder}, but git could not commit it: {result.stderr.strip()}"
        )


def create_project(folder: Path, data: Path | None) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise OnomaError(f"{folder} is not empty. Choose a new folder")
    if data and data.resolve() in folder.resolve().parents:
        raise OnomaError(f"{folder} would be inside the data that it copies. Choose another place")
    if not shutil.which("git"):
        raise OnomaError("git is not installed, and DVC needs it")
    if data and not all(path.stat().st_mode & 0o005 for path in (data, *data.resolve().parents)):
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)  # the splits, the model and DVC's cache will hold these names too
    for name in _FILES:
        _copy(PIPELINE / name, folder / name)
    write_text(folder / VERSION_FILE, f"{__version__}\n")
    write_text(folder / "src/families/README.md", _FAMILIES_README)
    write_text(folder / "README.md", _README)
    # For its owner alone: a closed folder around the original may be all that guards it.
    (folder / "data/private").mkdir(mode=0o700)
    if data:
        place = "data/private/" + data.resolve().name.replace("${", "_")  # DVC would expand it
        _copy(data, folder / place, shutil.copy)  # with its permissions
        params = (folder / "params.yaml").read_text(encoding="utf-8")
        line = f"  path: {json.dumps(place, ensure_ascii=False)}"
        params = re.sub(r"(?m)^  path: .*$", lambda _: line, params, count=1)
        write_text(folder / "params.yaml", re.sub(r"(?m)^model: \w+", "model: transfer", params))
    _commit(folder)
