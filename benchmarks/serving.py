"""Names a second through MLflow's server and through Spark, with the shipped model."""

import json
import os
import shutil
import sys
import tempfile
import urllib.request
from pathlib import Path

import pandas as pd
from common import ROOT, side_by_side, table
from workloads import distinct_latin

import onoma
from onoma.answers.folder import shipped
from onoma.tracking.packaging import log_model

sys.path.insert(0, str(ROOT / "tests"))
from helpers import free_port, server


def _served(uri, names):
    body = json.dumps({"inputs": {"surname": names}}).encode()
    request = urllib.request.Request(
        f"{uri}/invocations", body, {"Content-Type": "application/json"}
    )
    model = onoma.load()
    seconds, ours = side_by_side(
        lambda: urllib.request.urlopen(request).read(), lambda: model.predict(names), rounds=9
    )
    door = f"`mlflow models serve`, {len(names):,} a request"
    return [door, f"{len(names) / seconds:,.0f}", f"{ours / seconds:.0%}"]


def _on_spark(folder, model_uri, names):
    import mlflow
    from pyspark.sql import SparkSession, functions

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
    pd.DataFrame({"surname": names}).to_parquet(folder / "names.parquet")
    origin = mlflow.pyfunc.spark_udf(spark, model_uri)
    tagged = spark.read.parquet(str(folder / "names.parquet")).select(
        origin(functions.struct("surname"))
    )
    (seconds,) = side_by_side(lambda: tagged.write.format("noop").mode("overwrite").save())
    spark.stop()
    return ["Spark, for each core", f"{len(names) / seconds:,.0f}", ""]


def doors():
    import mlflow

    names = distinct_latin()
    port = free_port()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
        with mlflow.start_run(experiment_id=mlflow.create_experiment("bench", folder.as_uri())):
            log_model(shipped(), onoma.SHIPPED_MODEL)
        model = str(next(folder.rglob("MLmodel")).parent)
        command = [
            "mlflow",
            "models",
            "serve",
            "-m",
            model,
            "--env-manager",
            "local",
            "--port",
            port,
        ]
        with server(command, port, "/ping", folder / "log", cwd=folder) as uri:
            rows = [_served(uri, names[:size]) for size in (1, 10_000)]
        if shutil.which("java"):
            rows.append(_on_spark(folder, model, names[: len(names) // 2]))
    return table(["Door", "Names a second", "Of the time, `predict`"], rows)
