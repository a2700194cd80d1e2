"""What comes with the package: its model, and the pipeline's files."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED_MODEL = PACKAGE / "shipped" / "model"
# The folder with params.yaml and the rest: packaged in a wheel, or else the checkout itself.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
VERSION_FILE = "onoma-version.txt"  # in a project
TABLES = PIPELINE / "data"
