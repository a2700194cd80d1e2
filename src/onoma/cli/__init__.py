"""The `onoma` command. Each command imports its libraries when it runs, so that start-up is quick."""

import os
from typing import Any

import click

from onoma import __version__
from onoma.cli import estimates, evaluate, inspect, predict, project
from onoma.errors import reported


class _Commands(click.Group):
    def main(self, args: Any = None, *more: Any, **options: Any) -> Any:
        if args is None:  # a real command line, not a call from Python
            # Our matrices are small, so BLAS's threads would only start slowly and then spin.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        return super().main(args, *more, **options)

    def invoke(self, ctx: click.Context) -> None:
        with reported():
            super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="onoma")
def main() -> None:
    """Tell the linguistic origin of a surname from its spelling. It describes a spelling, never a person."""


for command in (
    predict.predict, predict.tag, estimates.shares, estimates.rates, inspect.explain,
    evaluate.evaluate, inspect.info, project.init, project.export, project.compare, project.register, project.ui,
):  # fmt: skip
    main.add_command(command)
