"""Every stage imports this first."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# A queued experiment runs in a copy of the project, and must use that copy's code, not the install's.
sys.path[0] = str(ROOT / "src")
os.chdir(ROOT)

from onoma.errors import reported  # noqa: E402

__all__ = ["reported"]
