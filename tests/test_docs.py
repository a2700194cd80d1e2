"""Runs the `sh`, `python` and `r` examples of the README and the docs, page by page.

`bash` blocks install, download or train, which other tests do in their own way. A `text` block
straight after an example is what that example prints.
"""

import os
import re
import shutil
import sys
from contextlib import ExitStack

import pytest
from conftest import ROOT, run, write_names
from helpers import free_port, server

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {
    "sh": ["bash", "-euo", "pipefail", "-c"],
    "python": [sys.executable, "-c"],
    "r": ["Rscript", "-e"],
}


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
    port, options, lacking = str(free_port()), {"cwd": project, "env": environment}, []
    with ExitStack() as servers:
        for language, code in blocks(doc, "sh|python|r|text"):
            code = code.replace("5001", port) if language == "sh" else code
            needs = "java" if "pyspark" in code else "Rscript" if language == "r" else "bash"
            if language == "text":
                assert code == printed
            elif not shutil.which(needs):
                lacking.append(needs)
            elif code.startswith("mlflow models serve"):
                servers.enter_context(
                    server(code.split(), port, "/ping", project / "log", **options)
                )
            else:
                printed = run(*RUNNERS[language], code, **options).stdout
                if doc.name == "other-tools.md" and "onoma export" not in code:
                    assert re.search(r"\bok\b", printed)
    if lacking:
        pytest.skip(f"some examples need {' and '.join(lacking)}, which is not installed")


def test_the_readme_shows_real_results(tmp_path):
    ((_, script),) = blocks(ROOT / "docs/rates.md", "python")
    run(sys.executable, "-c", script, cwd=tmp_path)
    for _, session in blocks(ROOT / "README.md", "console"):
        command, shown = session.removeprefix("$ ").split("\n", 1)
        assert run("bash", "-c", command, cwd=tmp_path).stdout == shown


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
