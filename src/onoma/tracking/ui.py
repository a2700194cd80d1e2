"""Serves MLflow's pages on this machine, or points to the server that has them."""

import os
import socket

from mlflow.cli import cli as mlflow_command

from onoma.errors import OnomaError, say
from onoma.tracking.store import (
    experiment_id,
    open_store,
    store_lock,
    tracking_uri,
    without_password,
)
from onoma.tracking.view import add_view, view_link

_HOST = "127.0.0.1"
_USUAL_PORT = 5000
_ANY_PORT = 0


def _try_port(port: int) -> int:
    with socket.create_server((_HOST, port)) as probe:
        return int(probe.getsockname()[1])


def choose_port(wanted: int | None) -> int:
    """The user's port, or else the usual one, or else any that is free."""
    try:
        return _try_port(wanted or _USUAL_PORT)
    except OSError as error:
        if wanted is None:
            say(f"Port {_USUAL_PORT} is taken, so another is used.")
            return _try_port(_ANY_PORT)
        raise OnomaError(
            f"cannot serve on port {wanted}: {os.strerror(error.errno or 0)}. "
            "Leave out --port, and a free one is chosen"
        ) from None


def _link(server: str, experiment_name: str) -> str:
    with store_lock(), open_store(create=True) as client:
        experiment = experiment_id(client, experiment_name)
        add_view(client, experiment)
    return view_link(server, experiment)


def serve_ui(experiment: str, port: int | None) -> None:
    store = tracking_uri()
    if store.startswith("http"):
        say(f"The runs are at {_link(without_password(store), experiment)}")
        return
    port = choose_port(port)
    link = _link(f"http://{_HOST}:{port}", experiment)
    say(f"Starting MLflow; Ctrl+C stops it. The runs will be at {link}")
    options = ["--backend-store-uri", store, "--host", _HOST, "--port", str(port), "--workers", "1"]
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    # In this process, so that MLflow gets its signals and passes them on to the server.
    mlflow_command.main(["server", *options])
