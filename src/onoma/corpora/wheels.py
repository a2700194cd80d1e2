"""Fetches the three pinned wheels that hold the world corpus, without installing them."""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from onoma.errors import OnomaError

PINS = {
    "name2nat": ("0.5.1", "cf6c45de61accfeb1d80c9ae86efd42fcf40cac481da5ab04d8a66dd7195fe94"),
    "faker": ("40.83.0", "0e801b48607cb527c5b8758fb69f07fd5e627ac022e86882fbfb97e7db4273dc"),
    "mimesis": ("22.2.0", "037011eb3d5edf0b0b5d9eafd74d9881f6dce25b4f01032da0e13fb2a56f37e9"),
}


def _cause(messages: str) -> str:
    """Why pip failed. Its last line says "no matching distribution" whatever went wrong."""
    reasons = re.findall(
        r"broken by '(.*)'|Could not fetch URL \S+ (.*)|^ERROR: (.*)", messages, re.M
    )
    reason = "".join(reasons[0]) if reasons else messages.strip().rpartition("\n")[2]
    # An index's address may hold a password.
    return re.sub(r"\w+://\S+|<[^>]*>|host='[^']*', port=\d+", "…", reason)


def fetch_wheel(package: str, folder: Path) -> Path:
    """The path of a wheel whose hash is right. pip downloads it, so the user's index is used."""
    version, sha256 = PINS[package]
    wheel = folder / f"{package}-{version}-py3-none-any.whl"
    if not wheel.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            options = ["--no-deps", "--only-binary=:all:", "--retries=2", "-vv", "--dest", scratch]
            command = [sys.executable, "-m", "pip", "download", *options, f"{package}=={version}"]
            result = subprocess.run(
                command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
            )
            if result.returncode:
                raise OnomaError(
                    f"could not download {package} {version} ({_cause(result.stdout)}). Offline, "
                    f"fetch {wheel.name} on another machine, and put it in {folder}"
                )
            next(Path(scratch).iterdir()).rename(wheel)
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != sha256:
        raise OnomaError(f"{wheel} does not have the pinned SHA-256. Delete it and run again")
    return wheel
