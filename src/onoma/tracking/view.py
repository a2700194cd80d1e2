"""An experiment's first page: a saved view that ranks the runs, and words on how to read it."""

import json
import time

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
_DESCRIPTION = """\
Rank runs on the same data by **val_macro_f1**: higher is better. The view "Best first" does so.
Press "Override saved view" to keep its columns after a reload.

Quote runs whose **starts_from** is `shipped` apart from those trained from `nothing`: they build on
the shipped model, which may know the held-out names under its own origins.

Macro-F1 is each label's F1 score, averaged, so a rare label counts as much as a common one.
Choose a model by `val_*` (validation rows), then quote `macro_f1` and the other figures without
that prefix (test rows). `people_*` scores people drawn at random, `baseline_*` always answers the
commonest label, and `epoch/*` are the training curves. Duration is the training's.
"""


def add_view(client: MlflowClient, experiment_id: str) -> None:
    """Leaves alone a view or a description that is there, as the user may have edited it."""
    view = {"name": "Best first", "createdAt": int(time.time() * 1000), "state": json.dumps(_VIEW)}
    tags = {
        f"mlflow.sharedViewState.{_VIEW_ID}": json.dumps(view),
        "mlflow.note.content": _DESCRIPTION,
    }
    for key in tags.keys() - client.get_experiment(experiment_id).tags.keys():
        client.set_experiment_tag(experiment_id, key, tags[key])


def view_link(server: str, experiment_id: str) -> str:
    """Without `workflowType`, MLflow opens its GenAI page, which shows no runs."""
    query = f"workflowType=machine_learning&viewStateShareKey={_VIEW_ID}"
    return f"{server.rstrip('/')}/#/experiments/{experiment_id}/runs?{query}"
