"""Writes a file or a folder whole, or not at all, and leaves it as private as it was."""

import errno
import json
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_SCRATCH = re.compile(r"\.partial-(\d{1,9})-\w+")  # with the number of its process
_ACCESS_LIST = "system.posix_acl_access"


@contextmanager
def _locked(scratch: Path) -> Iterator[None]:
    """Mark a scratch folder as in use. Another container sees the lock, but not our process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(scratch, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            pass  # some network drives have no locks
        yield
    finally:
        os.close(handle)


def _discard(scratch: Path) -> None:
    """Remove a scratch folder. If a folder was moved aside and never replaced, put it back first."""
    for old in scratch.glob("*.old"):
        if (scratch / old.stem).is_dir():
            old.rename(scratch.parent / old.stem)
    shutil.rmtree(scratch, ignore_errors=True)


def _has_ended(process: int) -> bool:
    try:
        os.kill(process, 0)  # sends nothing; asks whether it lives
    except ProcessLookupError:
        return True
    return False


def clear_abandoned(folder: Path) -> None:
    """Tidy up after killed processes, whose drafts may be large, and hold names."""
    for scratch in folder.glob(".partial-*") if os.name == "posix" else ():
        with suppress(OSError):  # another user's, or still in use
            if (named := _SCRATCH.fullmatch(scratch.name)) and _has_ended(int(named[1])):
                with _locked(scratch):
                    _discard(scratch)


def _copy_access(old: Path, new: Path) -> None:
    """Give `new` the owner, the group and the permissions of `old`, as far as we are allowed."""
    before = old.stat()
    mode = stat.S_IMODE(before.st_mode)
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, before.st_gid)
            os.chown(new, before.st_uid, -1)
        if new.stat().st_gid != before.st_gid:
            mode &= ~0o070 | (mode & 0o007) << 3  # another group gets only what everyone had
    if sys.platform == "linux":
        with suppress(OSError):  # most files have no such list
            os.removexattr(new, _ACCESS_LIST)
        with suppress(OSError):
            os.setxattr(new, _ACCESS_LIST, os.getxattr(old, _ACCESS_LIST))
    new.chmod(mode)


def _keep_access(target: Path, draft: Path) -> None:
    """What replaces something takes its access. A new file is as private as the most private old one."""
    if draft.is_dir():
        old_files = [path for path in target.rglob("*") if path.is_file()]
        most_private = min(old_files, key=lambda path: path.stat().st_mode & 0o077, default=None)
        for new in list(draft.rglob("*")):
            old = target / new.relative_to(draft)
            if new.is_symlink():
                continue
            if old.exists() and old.is_dir() == new.is_dir():
                _copy_access(old, new)
            elif new.is_file() and most_private:
                _copy_access(most_private, new)
    _copy_access(target, draft)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a scratch path, and move what is written there to `target` if all goes well."""
    target = target.resolve()
    clear_abandoned(target.parent)
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o200):
        raise PermissionError(errno.EACCES, "it is read-only", str(target))
    scratch = target.parent / f".partial-{os.getpid()}-{os.urandom(4).hex()}"
    try:
        # On Windows, 0o700 sets an owner-only ACL, which a file would keep after it is moved out.
        scratch.mkdir(0o700 if os.name == "posix" else 0o777)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    try:
        with _locked(scratch):
            draft = scratch / target.name
            yield draft
            if target.exists() and target.is_dir() == draft.is_dir():
                _keep_access(target, draft)
                if target.is_dir():
                    target.rename(scratch / f"{target.name}.old")
            draft.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
        raise
    finally:
        _discard(scratch)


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


def read_lists(path: Path) -> dict[str, list[str]]:
    """A file of words under [headings]. A line that begins with # is a comment."""
    lists: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            current = lists.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            current += line.split()
    return lists
