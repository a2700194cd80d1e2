"""Logs the result to MLflow. It always runs, so that a result from DVC's cache is logged too."""

from pathlib import Path

from _stage import reported

from onoma.errors import OnomaError, say
from onoma.tracking.runs import log_run
from onoma.workflow.params import read_params
from onoma.workflow.provenance import recorded_seconds

with reported():
    params = read_params()
    try:
        say(
            log_run(
                params, Path("data/model"), Path("metrics"), recorded_seconds(Path("data/trained"))
            )
        )
    except OnomaError as error:
        raise OnomaError(
            f"{error}. The model is safe in data/model, and the next `dvc repro` will log it"
        ) from None
