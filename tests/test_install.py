"""The wheel, in a clean environment outside the checkout."""

import os
import sys
import sysconfig

import pytest
from conftest import ROOT, run, write_names


@pytest.mark.installs
def test_a_plain_install_predicts_and_tags_and_with_the_extra_it_trains(tmp_path):
    pip, python = [sys.executable, "-m", "pip"], tmp_path / "env/bin/python"
    run(*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    run(
        *pip,
        "--python",
        python,
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        *tmp_path.glob("*.whl"),
    )
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    assert not {"torch", "sklearn", "scipy", "dvc", "mlflow"} & {
        path.name for path in packages.iterdir()
    }
    assert (packages / "onoma/py.typed").exists()

    def onoma(*arguments, check=True):
        return run(python.with_name("onoma"), *arguments, cwd=tmp_path, check=check)

    names = write_names(tmp_path / "names.csv")
    assert "Japanese" in onoma("predict", "Nakamura").stdout
    for command in (
        ["tag", names, "-o", "out.xlsx"],
        ["shares", "out.xlsx"],
        ["evaluate", names],
        ["explain", "Ito"],
        ["info"],
    ):
        onoma(*command)
    assert (
        "'train' extra"
        in onoma("predict", "Ito", "--model", ROOT / "tests/saved_models/1/gru", check=False).stderr
    )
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
