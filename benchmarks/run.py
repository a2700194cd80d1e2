"""Measures the figures and writes them into docs/figures.md: `python benchmarks/run.py [PART...]`."""

import importlib
import os
import re
import sys
import time
from pathlib import Path

# One thread for every side of every comparison. This must come before NumPy and torch load.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# An installed package has its bytecode. Without it, each timed process would compile onoma first.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

PAGE = Path(__file__).resolve().parents[1] / "docs/figures.md"

# The page names its own tables: <!-- module.function --> stands above each.
for part in re.findall(r"<!-- (\w+\.\w+) -->", PAGE.read_text(encoding="utf-8")):
    if part.startswith(tuple(sys.argv[1:]) or ""):
        module, function = part.split(".")
        started = time.perf_counter()
        result = getattr(importlib.import_module(module), function)()
        print(f"{part}, in {time.perf_counter() - started:.0f} s\n{result}\n", flush=True)
        before, marker, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {part} -->")
        PAGE.write_text(
            f"{before}{marker}\n{result}\n{rest[rest.index('<!-- end -->') :]}", encoding="utf-8"
        )
