"""Downloads the classic 18-language names from a pinned commit, and checks each file's SHA-256."""

import hashlib
import http.client
import urllib.request
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from onoma.errors import OnomaError
from onoma.files import write_bytes

_MAX_BYTES = 10_000_000


def _fetch(url: str, file: Path, sha256: str, files: int) -> bytes:
    if file.exists():
        content, source = file.read_bytes(), f"{file}. Delete it and run again"
    else:
        try:
            with urllib.request.urlopen(url, timeout=20) as response:
                content, source = response.read(_MAX_BYTES), f"{url}, so it was not used"
        except (OSError, http.client.HTTPException) as error:
            raise OnomaError(
                f"could not download {url} ({getattr(error, 'reason', error)}). Offline, fetch the "
                f"{files} .txt files beside it on another machine, and put them in {file.parent}"
            ) from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise OnomaError(f"the SHA-256 is not the pinned one for {source}")
    if not file.exists():
        write_bytes(file, content)
    return content


def build_tutorial(url: str, hashes: Mapping[str, str], downloads: Path) -> pd.DataFrame:
    rows = []
    for label, sha256 in sorted(hashes.items()):
        content = _fetch(
            f"{url.rstrip('/')}/{label}.txt", downloads / f"{label}.txt", sha256, len(hashes)
        )
        rows += [(name.strip(), label) for name in content.decode().split("\n") if name.strip()]
    return pd.DataFrame(rows, columns=["surname", "label"])
