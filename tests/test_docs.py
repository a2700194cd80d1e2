"""Runs the `sh` and `python` examples of the README and the docs, page by page.

`bash` blocks install, download or serve, which other tests do in their own way.
"""

import os
import re
import shutil
import sys

import pytest
from conftest import ROOT, run, write_names

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, languages):
    return re.findall(
        rf"^```({languages})\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S
    )


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh|python")], ids=lambda p: p.name)
def test_the_examples_run(page, project):
    (project / "people.csv").write_text("surname,city,households\nRossi,Leeds,2\nKim,Seoul,3\n")
    write_names(project / "labelled.csv")
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{project / 'mlflow.db'}",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    for language, code in blocks(page, "sh|python"):
        if "pyspark" in code and not shutil.which("java"):
            pytest.skip("the Spark example needs Java 17, which is not installed")
        runner = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
        run(*runner, "-c", code, cwd=project, env=environment)


def test_the_readme_shows_a_real_prediction():
    ((_, session),) = blocks(ROOT / "README.md", "console")
    command, shown = session.removeprefix("$ ").split("\n", 1)
    assert run("bash", "-c", command).stdout == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
