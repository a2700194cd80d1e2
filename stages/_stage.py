"""Every stage imports this first."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
os.chdir(ROOT)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more would only spin on matrices so small
del sys.path[0]  # this folder, whose scripts could hide libraries
if (ROOT / "src/onoma").is_dir():  # onoma's own checkout, or a queued experiment's copy of it
    sys.path.insert(0, str(ROOT / "src"))

from onoma.errors import reported  # noqa: E402

__all__ = ["reported"]
