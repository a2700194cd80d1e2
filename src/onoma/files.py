"""Writes a file or a folder whole, or not at all."""

import errno
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_PREFIX = ".partial-"


def _clear_abandoned(target: Path) -> None:
    """Remove the drafts of this target that a killed process left. They may be large, and hold names."""
    for scratch in target.parent.glob(f"{_PREFIX}[0-9]*-*") if os.name == "posix" else ():
        try:
            os.kill(int(scratch.name.split("-")[1]), 0)  # sends nothing; asks whether it lives
        except ProcessLookupError:
            if (scratch / target.name).exists():
                shutil.rmtree(scratch, ignore_errors=True)
        except (PermissionError, ValueError, OverflowError):
            continue  # another user's, or not ours at all


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a scratch path, and move what is written there to `target` if all goes well."""
    target = target.resolve()
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o200):
        raise PermissionError(errno.EACCES, "it is read-only", str(target))
    try:
        _clear_abandoned(target)
        scratch = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=target.parent))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    try:
        draft = scratch / target.name
        yield draft
        if target.is_dir() and draft.is_dir():
            target.rename(scratch / f"{target.name}.old")
        elif target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """As `replacing`, with an empty folder to fill."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        draft.mkdir()
        yield draft


def write_bytes(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        draft.write_bytes(content)


def write_text(target: Path, content: str) -> None:
    """Replace a text file, with the same bytes on every system."""
    write_bytes(target, content.encode())


def write_json(target: Path, content: Any) -> None:
    write_text(target, json.dumps(content, indent=2, ensure_ascii=False) + "\n")
