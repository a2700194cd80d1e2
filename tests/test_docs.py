"""Runs the `sh` and `python` examples of the README and the docs, page by page.

`bash` blocks install, download or serve, which other tests do in their own way. A `text` block
straight after an example is what that example prints.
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


@pytest.mark.parametrize("doc", [p for p in PAGES if blocks(p, "sh|python")], ids=lambda p: p.name)
def test_the_examples_run(doc, project):
    (project / "people.csv").write_text("surname,city,households\nRossi,Leeds,2\nKim,Seoul,3\n")
    write_names(project / "labelled.csv")
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{project / 'mlflow.db'}",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    printed = ""
    for language, code in blocks(doc, "sh|python|text"):
        if language == "text":
            assert code == printed
            continue
        if "pyspark" in code and not shutil.which("java"):
            pytest.skip("the Spark example needs Java 17, which is not installed")
        runner = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
        printed = run(*runner, "-c", code, cwd=project, env=environment).stdout


def test_the_readme_shows_a_real_prediction():
    ((_, session),) = blocks(ROOT / "README.md", "console")
    command, shown = session.removeprefix("$ ").split("\n", 1)
    assert run("bash", "-c", command).stdout == shown


@pytest.mark.parametrize("doc", PAGES, ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", doc.read_text(encoding="utf-8")
    ):
        file = doc.parent / target if target else doc
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
