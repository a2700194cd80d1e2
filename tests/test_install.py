"""The wheel, in a clean environment outside the checkout."""

import json
import os
import shutil
import sys
import sysconfig
import urllib.error
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT, run, write_names
from helpers import free_port, invoke, server


def _install(folder, extras=""):
    """Returns the new environment's Python."""
    pip, python = [sys.executable, "-m", "pip"], folder / "env/bin/python"
    run(*pip, "wheel", "--no-deps", "-w", folder, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    (wheel,) = folder.glob("*.whl")
    run(
        *pip,
        "--python",
        python,
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        f"{wheel}{extras}",
    )
    return python


@pytest.mark.installs
def test_a_plain_install_predicts_and_tags_and_with_the_extra_it_trains(tmp_path):
    python = _install(tmp_path)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    assert not {"torch", "sklearn", "scipy", "dvc", "mlflow"} & {
        path.name for path in packages.iterdir()
    }
    assert (packages / "onoma/py.typed").exists()

    def onoma(*arguments, check=True):
        return run(python.with_name("onoma"), *arguments, cwd=tmp_path, check=check)

    names = write_names(tmp_path / "names.csv")
    (tmp_path / "won.csv").write_text("surname,won\n" + "Ito,1\nIto,0\n" * 20)
    assert "Japanese" in onoma("predict", "Nakamura").stdout
    for command in (
        ["tag", names, "-o", "out.xlsx"],
        ["shares", "out.xlsx"],
        ["rates", "won.csv", "--outcome", "won"],
        ["evaluate", names],
        ["explain", "Ito"],
        ["info"],
    ):
        onoma(*command)
    assert (
        "'train' extra"
        in onoma("predict", "Ito", "--model", ROOT / "tests/saved_models/1/gru", check=False).stderr
    )
    assert "'serve' extra" in onoma("export", "served", check=False).stderr
    onoma("init", "project", "--data", names)

    # The extra's libraries are borrowed from this environment, which saves installing torch again.
    (packages / "train.pth").write_text(sysconfig.get_path("purelib"))
    environment = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    run(python, "-m", "dvc", "repro", cwd=tmp_path / "project", env=environment)
    assert "Japanese" in onoma("predict", "Nakashimoto", "--model", "project/data/model").stdout
    run(
        python,
        "-c",
        "from onoma.sklearn import SurnameClassifier as S; S().fit(['a', 'b'], [0, 1])",
        cwd=tmp_path,
    )


_SPARK = """
import json, mlflow
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
fields, params = "origin string, origin_group string", {"groups": True, "full_name": True}
origin = mlflow.pyfunc.spark_udf(spark, "served", fields, params=params)
people = spark.createDataFrame([("Lech Wałęsa",), (None,)], "surname string").coalesce(1)
print(json.dumps(people.select(origin(F.struct("surname")).alias("r")).select("r.*").collect()))
"""


@pytest.mark.installs
def test_the_serve_extra_exports_the_shipped_model_for_http_and_spark(tmp_path, model):
    python = _install(tmp_path, "[serve]")
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    assert not {"torch", "dvc"} & {path.name for path in packages.iterdir()}
    environment = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": tmp_path, "env": environment}
    run(python.with_name("onoma"), "export", "served", **options)
    assert (
        "exists already"
        in run(python.with_name("onoma"), "export", "served", check=False, **options).stderr
    )
    assert not {"mlruns", "mlflow.db"} & {path.name for path in tmp_path.iterdir()}

    port, cells = free_port(), ["Wang Xiaoming; Jan Hansen", "Ann Lee"]
    command = [
        python,
        "-m",
        "mlflow",
        "models",
        "serve",
        "-m",
        "served",
        "--env-manager",
        "local",
        "--port",
        port,
    ]
    same = {
        "coverage": 0.9,
        "groups": True,
        "all_probabilities": True,
        "bearers": True,
        "split_names": ";",
    }
    with server(command, port, "/ping", tmp_path / "log", **options) as uri:
        found = invoke(
            uri,
            cells,
            name_order="given-first",
            map=["Nordic=North"],
            prior=["English=0.5"],
            **same,
        )
        with pytest.raises(urllib.error.HTTPError, match="400"):
            invoke(uri, cells, map=["Nordic"])
    expected = model.with_prior({"English": 0.5}).predict(
        cells, full_name="given-first", map={"Nordic": "North"}, **same
    )
    pd.testing.assert_frame_equal(
        found, expected.reset_index(drop=True), check_dtype=False, atol=1e-6
    )

    if not shutil.which("java"):
        pytest.skip("Spark needs Java 17, which is not installed")
    # Spark alone is borrowed from this environment, which saves building its 400 MB again.
    for name in ("pyspark", "py4j"):
        (packages / name).symlink_to(Path(sysconfig.get_path("purelib"), name))
    environment |= {"PYSPARK_PYTHON": str(python), "SPARK_LOCAL_IP": "127.0.0.1"}
    printed = run(python, "-c", _SPARK, **options).stdout
    assert json.loads(printed.splitlines()[-1]) == [["Polish", "Slavic"], [None, None]]
