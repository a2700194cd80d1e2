"""What a training run leaves behind: the model, and its figures by epoch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from onoma.errors import OnomaError
from onoma.models import Model

# Small labels are weighted up, so these are not named as the figures in val.json are.
CURVES = ("train_loss", "val_loss", "train_weighted_accuracy", "val_weighted_accuracy")


class Trained(NamedTuple):
    model: Model
    history: list[dict[str, float]]


def epoch_figures(
    epoch: int, train: tuple[float, float], val: tuple[float, float]
) -> dict[str, float]:
    """One row of the history, from (loss, accuracy) pairs."""
    if not train[0] + val[0] < float("inf"):
        raise OnomaError(
            f"the loss became NaN or infinite in epoch {epoch}. Lower the model's learning_rate"
        )
    values = (train[0], val[0], train[1], val[1])
    return {
        "epoch": epoch,
        **{name: round(float(v), 5) for name, v in zip(CURVES, values, strict=True)},
    }


@contextmanager
def epoch_progress(family: str, epochs: int, verbose: bool) -> Iterator[Any]:
    """Gives a function to call with each epoch's figures. It draws a bar on a terminal."""
    console = Console(stderr=True, quiet=not verbose, markup=False, highlight=False)
    columns = (TextColumn(family), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(family, total=epochs)

        def show(row: dict[str, float]) -> None:
            figures = "  ".join(f"{name} {row[name]:.3f}" for name in CURVES)
            console.print(f"{family} epoch {row['epoch']}  {figures}", soft_wrap=True)
            bar.update(task, completed=row["epoch"])

        yield show
