"""What comes with the package: its model, and the pipeline's files."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED_MODEL = PACKAGE / "shipped" / "model"


def pipeline_files() -> Path:
    """The folder with params.yaml and the rest: packaged in a wheel, or the checkout itself."""
    packaged = PACKAGE / "pipeline"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]
