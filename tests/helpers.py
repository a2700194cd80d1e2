import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.request

import pandas as pd
import pytest
import yaml
from mlflow import MlflowClient


def set_params(project, **changes):
    """Keys use __ for a dot."""
    params = yaml.safe_load((project / "params.yaml").read_text(encoding="utf-8"))
    for key, value in changes.items():
        *blocks, name = key.split("__")
        block = params
        for step in blocks:
            block = block[step]
        block[name] = value
    (project / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False), encoding="utf-8")


def stages_run(result):
    return re.findall(r"Running stage '([^']+)'", result.stdout)


def store(project):
    return MlflowClient(f"sqlite:///{project / 'mlflow.db'}")


def runs_of(client):
    return client.search_runs([client.get_experiment_by_name("onoma").experiment_id])


def read_split(project, side):
    return pd.read_csv(project / f"data/split/{side}.csv", keep_default_na=False)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def server(command, port, path, log, **options):
    """Start a server on loopback, wait until it answers, and end it with all its children."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            with (
                contextlib.suppress(OSError),
                urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=5),
            ):
                break
            time.sleep(0.5)
        else:
            raise AssertionError(log.read_text())
        yield f"http://127.0.0.1:{port}"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def invoke(uri, names, column="surname", **params):
    records = [name if isinstance(name, dict) else {column: name} for name in names]
    body = json.dumps({"dataframe_records": records, "params": params})
    request = urllib.request.Request(
        f"{uri}/invocations", body.encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=60) as response:
        return pd.DataFrame(json.load(response, parse_constant=pytest.fail)["predictions"])
