"""An experiment's first page: a view that ranks the runs, their colours, and how to read it."""

import colorsys
import json
import re
import time
import zlib

from mlflow import MlflowClient

_VIEW_ID = "best-first"
_SCORE = "metrics.`val_macro_f1`"
_COLUMN_WIDTHS = {  # in pixels, narrow enough that a laptop shows the first three
    _SCORE: 125,
    "params.`model`": 75,
    "attributes.`Dataset`": 195,
    "params.`starts_from`": 110,
    "duration": 85,
    "attributes.`Models`": 130,
    "params.`data.path`": 200,  # runs of earlier releases have no Dataset
}
# In the form in which MLflow's pages save a view. It has no Python call for one.
_VIEW = {
    "orderByKey": _SCORE,
    "orderByAsc": False,
    "selectedColumns": list(_COLUMN_WIDTHS),
    "columnOrder": list(_COLUMN_WIDTHS),
    "columnWidths": _COLUMN_WIDTHS,
}
# MLflow folds away all but the first line.
_DESCRIPTION = """\
Names start with **val_macro_f1**: higher is better. **\\* transfer may know the held-out names.**

A starred run's `starts_from` is `shipped`: it builds on the shipped model, which may know those
names under its own origins, so quote it apart. Rank only runs on the same data.

Macro-F1 is each label's F1 score, averaged, so a rare label counts as much as a common one.
Choose a model by `val_*` (validation rows), then quote `macro_f1` and the other figures without
that prefix (test rows). `people_*` scores people drawn at random, `baseline_*` always answers the
commonest label, and `epoch/*` are the training curves. Duration is the training's.
"""
# The CRCs of earlier releases' views and descriptions, less the time at which a view was made.
_OUTDATED = {0xBDF78F6A, 0x72F52B96, 0x503A4536, 0x9512CB3C, 0xE93460A6}
_RUN_COUNTS = "mlflow.onoma.runsByFamily"  # the prefix hides it from MLflow's pages


def add_view(client: MlflowClient, experiment_id: str) -> None:
    """Leaves alone a view or a description that the user has edited."""
    view = {"name": "Best first", "createdAt": int(time.time() * 1000), "state": json.dumps(_VIEW)}
    tags = {
        f"mlflow.sharedViewState.{_VIEW_ID}": json.dumps(view),
        "mlflow.note.content": _DESCRIPTION,
    }
    had = client.get_experiment(experiment_id).tags
    for key, value in tags.items():
        if key not in had or zlib.crc32(re.sub(r"\d{13}", "", had[key]).encode()) in _OUTDATED:
            client.set_experiment_tag(experiment_id, key, value)


def next_colour(client: MlflowClient, experiment_id: str, family: str) -> str:
    """Each family gets a hue far from the earlier ones', and its runs take turns at three shades."""
    counts = json.loads(client.get_experiment(experiment_id).tags.get(_RUN_COUNTS, "{}"))
    counts[family] = counts.get(family, 0) + 1
    client.set_experiment_tag(experiment_id, _RUN_COUNTS, json.dumps(counts))
    hue, shade = 0.58 + 0.382 * list(counts).index(family), (0.22, 0.42, 0.72)[counts[family] % 3]
    return "#" + bytes(int(255 * part) for part in colorsys.hls_to_rgb(hue % 1, shade, 0.8)).hex()


def view_link(server: str, experiment_id: str) -> str:
    """Without `workflowType`, MLflow opens its GenAI page, which shows no runs."""
    query = f"workflowType=machine_learning&viewStateShareKey={_VIEW_ID}"
    return f"{server.rstrip('/')}/#/experiments/{experiment_id}/runs?{query}"
