"""Draws images/stages.png from dvc.yaml. Run it when a stage, or what one reads, changes."""

import json
from pathlib import Path

import yaml
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

PICTURE = Path(__file__).parent / "images/stages.png"
PIPELINE = Path(__file__).parents[1] / "dvc.yaml"
# Each stage's column and row, and its job.
BOXES = {
    "configure": (0, 0, "each stage's settings"),
    "normalize": (1, 0, "tidy names and labels"),
    "split": (2, 0, "train, validation, test"),
    "enrich": (3, 0, "better training rows"),
    "count": (2, 1, "bearers and letters"),
    "train_given": (3, 1, "a model of given names"),
    "vectorize": (4, 0, "characters to indices"),
    "train": (4, 1, "the training loop"),
    "calibrate": (3, 2, "scores to probabilities"),
    "evaluate": (2, 2, "figures and the report"),
    "all_rows": (1, 1, "count held-out rows too"),
    "refit": (1, 2, "learn held-out rows too"),
    "track": (0, 2, "one MLflow run"),
}
WIDTH, HEIGHT = 0.82, 0.6


def read_stages() -> dict[str, dict[str, list[str]]]:
    """Each stage's first output, and the stages that it follows with none in between."""
    stages = yaml.safe_load(PIPELINE.read_bytes())["stages"]
    outs = {
        name: [out if isinstance(out, str) else next(iter(out)) for out in stage.get("outs", [])]
        for name, stage in stages.items()
    }
    earlier: dict[str, set[str]] = {}
    drawn = {}
    for name, stage in stages.items():
        paths = {str(path) for dep in stage["deps"] for path in (dep, Path(dep).parent.as_posix())}
        direct = {other for other in stages if paths & set(outs[other])}
        indirect = {each for other in direct for each in earlier[other]}
        earlier[name] = direct | indirect
        drawn[name] = {"writes": outs[name][:1], "after": sorted(direct - indirect)}
    return drawn


def draw() -> None:
    stages = read_stages()
    figure = Figure((11.5, 4.6))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, 4.5), ylim=(2.45, -0.45))
    axes.set_axis_off()
    boxes = {}
    for name, stage in stages.items():
        x, y, job = BOXES[name]
        edge, face = ("#d9730d", "#fdeedd") if name == "train" else ("#1f5f9e", "#e8f1fa")
        corner = (x - WIDTH / 2, y - HEIGHT / 2)
        box = FancyBboxPatch(corner, WIDTH, HEIGHT, "round,pad=0.01", ec=edge, fc=face)
        boxes[name] = axes.add_patch(box)
        axes.text(x, y - 0.11, name, ha="center", size=13, weight="bold")
        axes.text(x, y + 0.05, job, ha="center", size=10)
        axes.text(x, y + 0.21, "".join(stage["writes"]), ha="center", size=9, family="monospace")
        for other in stage["after"]:
            arrow = {"arrowstyle": "-|>", "fc": "k", "patchA": boxes[other], "patchB": box}
            axes.annotate("", (x, y), BOXES[other][:2], arrowprops=arrow, size=14)
    figure.savefig(PICTURE, dpi=100, metadata={"Stages": json.dumps(stages)})  # for the test


if __name__ == "__main__":
    draw()
