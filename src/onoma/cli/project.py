"""The commands that work with DVC and MLflow: `init`, `export`, `compare`, `register` and `ui`."""

from pathlib import Path

import click

from onoma.cli import options
from onoma.cli.help import Command
from onoma.errors import OnomaError, needs_extra, say
from onoma.tracking.places import project_root


@click.command(cls=Command)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    help="Your labelled names. They are copied to data/private, and learnt by model: transfer.",
)
def init(folder: Path, data: Path | None) -> None:
    """Write a ready DVC project."""
    import importlib.util
    import shlex

    from onoma.workflow.scaffold import create_project

    create_project(folder, data)
    say(f"Created the project. Next:\n  cd {shlex.quote(str(folder))}\n  dvc repro")
    if not importlib.util.find_spec("dvc"):
        say(
            "First install onoma's 'train' extra, as with `pip install \".[train]\"` in its folder."
        )


@click.command(cls=Command)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@options.model
def export(folder: Path, model: str | None, family_file: str | None) -> None:
    """Write the shipped model, or another, as an MLflow model, to serve over HTTP or in Spark."""
    import shlex

    with needs_extra("serve", "onoma export"):
        from onoma.tracking.packaging import export_model

    export_model(
        options.open_model(model, family_file), folder, Path(family_file) if family_file else None
    )
    place = shlex.quote(str(folder))
    say(f"Wrote {folder}. To serve it: mlflow models serve -m {place} --env-manager local")


@click.command(cls=Command)
@click.argument("families", nargs=-1)
@click.option("--data", help="In place of data.path, for these experiments only.")
@click.option(
    "--set-param",
    "-S",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="As for `dvc exp run`.",
)
@options.format()
def compare(
    families: tuple[str, ...], data: str | None, overrides: tuple[str, ...], format: str
) -> None:
    """Train families as DVC experiments, and rank them on validation rows.

    With none named, all that suit the data.
    """
    with needs_extra("train", "onoma compare"):
        from onoma.workflow.comparison import COLUMNS, compare_families
    from onoma.tables.printing import write_rows

    rows = compare_families(families, data, overrides)
    write_rows(COLUMNS, rows, format)
    say(
        "On validation rows. low and high bound each family's macro-F1 less the best one's (95%, paired)."
    )
    if any(row[COLUMNS.index("starts_from")] == "shipped" for row in rows):
        say(
            "Those that start from the shipped model are ranked apart: "
            "it may know the validation names, under its own origins."
        )


@click.command(cls=Command)
@click.argument("run")
@click.option("--name", default="onoma", show_default=True, help="The registered model's name.")
@click.option("--alias", default="champion", show_default=True)
def register(run: str, name: str, alias: str) -> None:
    """Register the model of an MLflow run, given by name or id, under an alias."""
    with needs_extra("train", "onoma register"):
        from onoma.tracking import registry
        from onoma.workflow.params import read_values

    params = project_root() / "params.yaml"
    experiment = read_values(params)["track"]["experiment"] if params.exists() else None
    version = registry.register(run, name, alias, experiment)
    say(f"Registered version {version}: models:/{name}@{alias}")


@click.command(cls=Command)
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 5000, or any that is free]")
def ui(port: int | None) -> None:
    """Serve MLflow's pages for this project, on this machine only."""
    params = project_root() / "params.yaml"
    if not params.exists():
        raise OnomaError(
            f"`onoma ui` shows a project's runs, and {project_root()} has no params.yaml. "
            "Go to your project's folder, or make one with `onoma init FOLDER`"
        )
    with needs_extra("train", "onoma ui"):
        from onoma.tracking.ui import serve_ui
        from onoma.workflow.params import read_values

    serve_ui(read_values(params)["track"]["experiment"], port)
