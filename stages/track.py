"""Logs the result to MLflow. It always runs, so that a result from DVC's cache is logged too."""

from pathlib import Path

from _stage import reported

from onoma.errors import OnomaError, say
from onoma.tracking.result import Result
from onoma.tracking.runs import log_run
from onoma.workflow import records
from onoma.workflow.params import read_params
from onoma.workflow.provenance import git_commit, recorded_seconds

with reported():
    params = read_params()
    # The other keys of `train` are among the settings of each family that uses them.
    training = {"train": params.train.model_dump(include={"device", "recipe"})}
    result = Result(
        scorer=records.read_model("data/model", params),
        family_file=params.family_file(params.model),
        model_folder=Path("data/model"),
        metrics_folder=Path("metrics"),
        pipeline_settings=params.model_dump(exclude={"models", "track", "train"}) | training,
        training_seconds=recorded_seconds(Path("data/trained")),
        commit=git_commit(),
    )
    try:
        say(log_run(result, params.track.experiment, params.track.upload_names))
    except OnomaError as error:
        raise OnomaError(
            f"{error}. The model is safe in data/model, and the next `dvc repro` will log it"
        ) from None
