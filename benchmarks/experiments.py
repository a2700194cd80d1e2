"""Whole experiments as a user runs them, beside the same in a project of release 0.2.0."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, ROOT, read, table
from workloads import BOTH_CORES, process

import onoma

_BEFORE = "14d182a"
# ONOMA_BENCH_PROJECTS names a folder in which the projects are kept, which saves building them again.
_HOME = tempfile.TemporaryDirectory()


def released_code(home):
    code = home / "release"
    if not code.exists():
        process("git", "clone", ROOT, code)
        process("git", "checkout", _BEFORE, cwd=code)
    return code


@functools.cache
def _project(corpus, old):
    home = Path(os.environ.get("ONOMA_BENCH_PROJECTS", _HOME.name))
    project = home / f"{corpus}-{'old' if old else 'new'}"
    if not project.exists():
        process(
            "env",
            f"PYTHONPATH={released_code(home) / 'src' if old else ''}",
            "onoma",
            "init",
            project,
        )
        shutil.copytree(ROOT / "data/downloads", project / "data/downloads")
        shutil.copytree(
            DATA / "tutorial/names", project / "data/downloads/tutorial", dirs_exist_ok=True
        )
        _experiment(
            project,
            f"data.path=data/raw/{corpus}.csv",
            f"model={'ngram' if corpus == 'world' else 'mlp'}",
        )
    return project


def _experiment(project, *settings):
    # That release did not install ruamel's C parser, so DVC runs without it there.
    block = "sys.modules['_ruamel_yaml'] = None;" * project.name.endswith("old")
    dvc = [sys.executable, "-c", f"import sys; {block} from dvc.cli import main; sys.exit(main())"]
    options = [part for setting in settings for part in ("-S", setting)]
    return process(*BOTH_CORES, *dvc, "exp", "run", *options, cwd=project)


def _row(what, corpus, *experiments):
    projects = [_project(corpus, old) for old in (True, False)]
    seconds = [
        [_experiment(each, *settings).seconds for each in projects] for settings in experiments
    ]
    before, now = np.median(seconds, axis=0)
    return [what, f"{before:.0f} s", f"{now:.0f} s", f"**{now / before:.2f}**"]


def _slowing(project):
    """The time of `train` beside as many busy processes as there are cores, over its time alone."""
    train = [*BOTH_CORES, sys.executable, "stages/train.py"]
    alone = process(*train, cwd=project).seconds
    busy = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        return f"{process(*train, cwd=project).seconds / alone:.1f}×"
    finally:
        for each in busy:
            each.kill()


def tutorial():
    widths = np.random.default_rng().choice(
        range(150, 190), 3, replace=False
    )  # none from the cache
    rows = [
        _row(
            "`mlp`, after one changed setting",
            "tutorial",
            *([f"models.mlp.hidden={n}", "model=mlp"] for n in widths),
        )
    ]
    project = _project("tutorial", old=False)
    back = _experiment(project, f"models.mlp.hidden={widths[0]}")
    ran = [line.split("'")[1] for _, line in back.lines if line.startswith("Running stage")]
    rows.append([f"Going back, which runs {', '.join(ran)}", "", f"{back.seconds:.0f} s", ""])
    _experiment(project, "model=rnn")
    rows.append(["Training `rnn` beside busy processes, against alone", "", _slowing(project), ""])
    return table(["On the tutorial names", "0.2.0", "Now", "Ratio"], rows)


def _accuracies(project):
    people = json.loads((project / "metrics/test.json").read_bytes())["people"]["accuracy"]
    rows = read("outside/true-origins.csv")
    found = onoma.load(project / "data/model").predict(rows["surname"], full_name=False)["origin"]
    right = [origin in own.split("|") for origin, own in zip(found, rows["origins"], strict=True)]
    return f"{people:.1%}, {np.mean(right):.1%}"


def world():
    rows = [
        _row("A second `ngram` experiment", "world", ["model=ngram", "models.ngram.discount=0.8"])
    ]
    project = _project("world", old=False)
    rows.append(["`gru`", "", f"{_experiment(project, 'model=gru').seconds:.0f} s", ""])
    rows.append(["Its test people, and true-origins.csv by surname", "", _accuracies(project), ""])
    return table(["On the world corpus", "0.2.0", "Now", "Ratio"], rows)
