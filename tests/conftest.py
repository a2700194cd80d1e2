import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import onoma
from onoma.answers.classifier import scorer_of
from onoma.workflow.params import read_params

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
FAMILIES = ["ngram", "transfer", "mlp", "cnn", "rnn", "gru"]

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tests run side by side
for variable in ("MLFLOW_TRACKING_URI", "DVC_ROOT", "DVC_EXP_NAME"):
    os.environ.pop(variable, None)

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)  # fmt: skip
settings.load_profile("quick")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is not here")

# A test that runs a pipeline or a large program is slow. Any other says so with the marker.
_SLOW_FIXTURES = {"trained_project", "page"}
_SLOW_WORDS = {"spark", "libreoffice"}  # in a test's name


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if (
            _SLOW_FIXTURES & set(item.fixturenames)
            or _SLOW_WORDS & set(item.originalname.split("_"))
            or item.get_closest_marker("installs")
        ):
            item.add_marker(pytest.mark.slow)


_LANGUAGES = {
    "Italian": ("ber ros col mar fer gal lom pel", "a i o e", "etti ini ucci ello"),
    "Japanese": ("naka yama taka kawa fuji mizu", "shi ku no ha", "moto mura saki da"),
    "Polish": ("kow wiś zieł szcz krzy wój", "al an ył eń", "ski czyk wicz ak"),
}


def made_up_names(per_label=70, seed=0):
    """(surname, label) pairs of three invented languages that any model can tell apart."""
    chance, rows = random.Random(seed), []
    for label, syllables in _LANGUAGES.items():
        names = set()
        while len(names) < per_label:
            names.add("".join(chance.choice(part.split()) for part in syllables).title())
        rows += [(name, label) for name in sorted(names)]
    return rows


def write_names(path, rows=None):
    lines = [f"{name},{label}\n" for name, label in rows or made_up_names()]
    path.write_text("surname,label\n" + "".join(lines), encoding="utf-8")
    return path


def run(*command, check=True, **options):
    options.setdefault("timeout", 900)
    result = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def limited(kind, size):
    """For `preexec_fn`. A cap on the size of files stands in for a full disk."""

    def apply():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (size, size))

    return apply


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Pytest's own is named after the test, so a message with a path in it could match by chance."""
    return tmp_path_factory.mktemp("t")


@pytest.fixture(scope="session")
def model():
    return onoma.load()


@pytest.fixture(scope="session")
def scorer(model):
    return scorer_of(model)


def world_params(**overrides):
    return read_params(ROOT / "params.yaml", overrides)


def own_params(**overrides):
    """For rows that are not the world corpus."""
    return world_params(**{"data.path": "mine.csv"} | overrides)


def other_install(folder):
    """A copy of onoma to edit, and the environment in which it is the installed one."""
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "data").mkdir()
    for file in (ROOT / "params.yaml", *ROOT.glob("data/*.csv")):
        shutil.copy(file, folder / file.relative_to(ROOT))
    return folder / "src/onoma", os.environ | {"PYTHONPATH": str(folder / "src")}


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    from click.testing import CliRunner

    from onoma.cli import main

    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, input=None, fails=False):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return invoke


def init_ngram_project(folder, data):
    """`init --data` chooses transfer, whose folders are too large to copy for every test."""
    run("onoma", "init", folder, "--data", data)
    params = folder / "params.yaml"
    text = params.read_text(encoding="utf-8")
    params.write_text(text.replace("model: transfer", "model: ngram"), encoding="utf-8")
    run("git", "commit", "--all", "--amend", "--no-edit", "--no-gpg-sign", cwd=folder)


@pytest.fixture(scope="session")
def trained_project(tmp_path_factory):
    """A project on a user's own names, after one `dvc repro`. Tests that change it take a copy."""
    home = tmp_path_factory.mktemp("home")
    project = home / "my project é"
    init_ngram_project(project, write_names(home / "names.csv"))
    run("dvc", "repro", cwd=project)
    return project


@pytest.fixture
def project(trained_project, tmp_path):
    return Path(shutil.copytree(trained_project, tmp_path / "project", symlinks=True))


@pytest.fixture
def page():
    """A page in Chromium."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()
