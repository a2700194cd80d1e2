"""Copies onoma's code for a logged model, as a package with a name of its own.

MLflow puts a model's code first on sys.path, and Python imports a name only once. A copy called
`onoma` would stand in for the installed one, or be passed over for it or for another model's.
"""

import hashlib
import re
import shutil
from pathlib import Path

from onoma.shipped import PACKAGE

# Each form of import, and what it becomes. NAME stands for the copy's name.
_IMPORTS = (
    (r"from onoma\b", "from NAME"),  # from onoma.names.text import fold
    (r"import onoma([.\w]* as )", r"import NAME\2"),  # import onoma.names.text as text
    (r"import onoma\b([.\w]*)", r"import NAME\2, NAME as onoma"),  # import onoma.names.text
)


def _with_imports_of(name: str, source: str) -> str:
    for form, renamed in _IMPORTS:
        source = re.sub(rf"(?m)^( *){form}", r"\1" + renamed.replace("NAME", name), source)
    return source


def copy_code(parent: Path, with_shipped_model: bool, family_file: Path | None) -> Path:
    """Returns the new package's folder. Only copies of the same code have the same name."""
    copy = parent / "onoma"
    left_out = ["__pycache__", "pipeline", *([] if with_shipped_model else ["model"])]
    shutil.copytree(
        PACKAGE,
        copy,
        copy_function=shutil.copyfile,
        ignore=shutil.ignore_patterns(*left_out),
    )
    if family_file:
        shutil.copyfile(family_file, copy / "models" / family_file.name)
    contents = hashlib.sha256()
    for file in sorted(file for file in copy.rglob("*") if file.is_file()):
        contents.update(file.relative_to(copy).as_posix().encode() + file.read_bytes())
    name = f"onoma_{contents.hexdigest()[:12]}"
    for file in copy.rglob("*.py"):
        file.write_text(_with_imports_of(name, file.read_text("utf-8")), "utf-8")
    return copy.rename(parent / name)
