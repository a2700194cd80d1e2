"""Every stage imports this first."""

import atexit
import gc
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
os.chdir(ROOT)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more would only spin on matrices so small
# A short stage would spend a fifth of its time looking for garbage among the libraries' objects.
gc.set_threshold(200_000)
atexit.register(gc.freeze)
del sys.path[0]  # this folder, whose scripts could hide libraries
if (ROOT / "src/onoma").is_dir():  # onoma's own checkout, or a queued experiment's copy of it
    sys.path.insert(0, str(ROOT / "src"))

from onoma.errors import reported  # noqa: E402

__all__ = ["reported"]
