"""Inside a project whose copy of the code was edited, lets that copy run the command."""

import filecmp
import os
import subprocess
import sys
from pathlib import Path

from onoma.errors import say
from onoma.project import PACKAGE, other_copy


def _is_edited(copy: Path) -> bool:
    """A copy of another release is not an edit: this code opens its models, and is newer."""

    def same(file: Path) -> bool:
        ours = PACKAGE / file.relative_to(copy)
        return ours.is_file() and filecmp.cmp(file, ours, shallow=False)

    return same(copy / "__init__.py") and not all(map(same, copy.rglob("*.py")))


def hand_over_to_project(arguments: list[str]) -> None:
    """The stages train with the project's code, so the same code must use their models."""
    uses_project = arguments[:1] == ["compare"] or any(a.startswith("--model") for a in arguments)
    if not (uses_project and (copy := other_copy()) and _is_edited(copy)):
        return
    say(f"Using this project's edited code, in {copy}.")
    paths = filter(None, [str(copy.parent), os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join(paths)
    command = [sys.executable, "-P", "-m", "onoma", *arguments]
    if os.name == "posix":
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))  # on Windows, `execv` would return to the shell at once
