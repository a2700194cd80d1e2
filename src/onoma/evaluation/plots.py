"""The pictures: the confusion matrix, the training curves and the report's small charts."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from onoma.errors import printable
from onoma.evaluation.confusion import whole_matrix
from onoma.evaluation.metrics import ENOUGH_ROWS, Outcomes
from onoma.evaluation.trust import bands

BLUE, ORANGE, GREY = "#1f5f9e", "#d9730d", "#9aa3ad"
_STYLE: Any = {
    "text.parse_math": False,  # a label's $ is a dollar sign
    "svg.hashsalt": "onoma",  # the same bytes on every run
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 10,
}
styled = mpl.rc_context(_STYLE)


@styled
def picture(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing"
        )  # a label in a script that the font lacks
        figure.savefig(
            buffer, format=format, dpi=110, metadata={"Date": None} if format == "svg" else {}
        )
    return buffer.getvalue()


def confusion_cells(outcomes: Outcomes, groups: Mapping[str, str]) -> pd.DataFrame:
    """The matrix as rows, for `dvc plots`. Cells under half a percent are left out."""
    matrix = whole_matrix(outcomes, groups)
    labels = matrix.rows
    shares = matrix.shares.round(2)
    cells = [
        (labels[row], labels[column], shares[row, column])
        for row, column in np.argwhere(shares > 0).tolist()
    ]
    return pd.DataFrame(cells, columns=["label", "predicted", "share"])


@styled
def confusion_figure(outcomes: Outcomes, groups: Mapping[str, str]) -> Figure:
    matrix = whole_matrix(outcomes, groups)
    labels = matrix.rows
    shares = matrix.shares
    side = 4 + 0.19 * len(labels)
    figure = Figure((side + 0.8, side + 0.6), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.6, 0, 1), aspect="auto")
    shown = [printable(label)[:24] for label in labels]
    axes.set_xticks(range(len(labels)), shown, rotation=90, fontsize=9)
    axes.set_yticks(range(len(labels)), shown, fontsize=9)
    axes.tick_params(top=True, labeltop=True)  # a laptop shows only the top in MLflow
    axes.set(xlabel="Predicted", ylabel="Label in the data")
    axes.set_title("What each label's test rows are taken for (% of the label)")
    for row, column in np.argwhere(shares >= 0.05).tolist():
        colour = "white" if shares[row, column] > 0.4 else "black"
        axes.text(
            column,
            row,
            f"{100 * shares[row, column]:.0f}",
            ha="center",
            va="center",
            fontsize=7,
            color=colour,
        )
    for place in range(1, len(labels)):
        if groups.get(labels[place]) != groups.get(labels[place - 1]):
            axes.axhline(place - 0.5, color=GREY, linewidth=0.4)
            axes.axvline(place - 0.5, color=GREY, linewidth=0.4)
    figure.colorbar(image, shrink=0.4, format=PercentFormatter(1))
    return figure


def _draw_curve(axes: Axes, history: pd.DataFrame, measure: str) -> None:
    column = measure.replace("accuracy", "weighted_accuracy")
    for side, name, colour in (("train", "training", BLUE), ("val", "validation", ORANGE)):
        axes.plot(
            history["epoch"],
            history[f"{side}_{column}"],
            ".-",
            color=colour,
            label=name,
        )
    axes.set(xlabel="Epoch", ylabel=f"Weighted {measure}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)


@styled
def curves_figure(
    history: pd.DataFrame, measures: tuple[str, ...] = ("loss", "accuracy")
) -> Figure:
    figure = Figure((4.6 * len(measures), 3.4), layout="constrained")
    for axes, measure in zip(
        figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True
    ):
        _draw_curve(axes, history, measure)
    return figure


def _percent_axes(xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    figure = Figure((4.6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(0, 1.02), ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes


@styled
def reliability_figure(sets: Mapping[str, Outcomes]) -> Figure:
    figure, axes = _percent_axes("Probability given", "Answers that were right")
    axes.plot(
        [0, 1], [0, 1], "--", color=GREY, linewidth=1, label="Exactly as sure as it should be"
    )
    for (name, outcomes), colour in zip(sets.items(), (BLUE, ORANGE), strict=True):
        points = bands(outcomes, ENOUGH_ROWS)
        axes.plot(
            [band.said for band in points],
            [band.right / band.answers for band in points],
            ".-",
            color=colour,
            label=name,
        )
    axes.legend(frameon=False, loc="lower right", fontsize=9)
    return figure


@styled
def selection_figure(sets: Mapping[str, Outcomes]) -> Figure:
    figure, axes = _percent_axes("Share kept, surest first", "Accuracy")
    shares = np.linspace(0.02, 1, 50)
    for (name, outcomes), colour in zip(sets.items(), (BLUE, ORANGE), strict=True):
        order = np.argsort(-outcomes.confidence, kind="stable")
        weights = outcomes.weights[order] / outcomes.weights.sum()
        right = np.interp(
            shares, np.r_[0, weights.cumsum()], np.r_[0, (weights * outcomes.right[order]).cumsum()]
        )
        axes.plot(shares, right / shares, color=colour, label=name)
    axes.legend(frameon=False, loc="lower left")
    return figure
