"""Makes the model that ships in the package. `make release` runs it; DVC does not.

It trains and calibrates as the pipeline does, at balance 1, takes the test figures, and then fits
the model again on every row.
"""

import json
from dataclasses import replace
from pathlib import Path

from _stage import reported

from onoma import SHIPPED_MODEL
from onoma.corpora.habits import count_habits
from onoma.corpora.origins import label_groups, read_origins
from onoma.errors import say
from onoma.evaluation.metrics import held_out_figures
from onoma.files import write_text
from onoma.prepare.normalize import PERSON_COLUMNS, normalize_rows
from onoma.prepare.split import split_rows
from onoma.tables.labelled import read_labelled
from onoma.tables.table import ReadOptions
from onoma.workflow.fitting import fit_classifier, refit
from onoma.workflow.params import read_params
from onoma.workflow.provenance import describe_data, git_commit, model_info

with reported():
    params = read_params(
        overrides={"model": "ngram", "balance": 1, "data.path": "data/raw/world.csv"}
    )
    origins = read_origins(Path("data/origins.csv"))
    table = read_labelled(
        params.data.path, ReadOptions(), "", "", params.data.na_values, PERSON_COLUMNS
    )
    rows, report = normalize_rows(table, {})
    split = split_rows(rows, params.split.val, params.split.test, params.split.bearers, params.seed)
    classifier = fit_classifier(split, params, origins)
    figures = held_out_figures(classifier, split.tables["test"], split.tables["test_people"])

    info = model_info(
        describe_data(params) | report,
        params,
        "the test split, before the refit on all rows",
        figures,
    )
    info["params"] |= params.model_dump(include={"split", "enrich"})
    groups = label_groups(classifier.labels, origins)
    replace(
        refit(classifier, rows, params, origins),
        groups=groups,
        info=info | {"commit": git_commit()},
    ).save(SHIPPED_MODEL)
    write_text(
        SHIPPED_MODEL.with_name("habits.json"),
        json.dumps(count_habits(rows, origins), ensure_ascii=False),
    )
    say(
        f"Wrote {SHIPPED_MODEL}: {sum(file.stat().st_size for file in SHIPPED_MODEL.iterdir()) / 1e6:.1f} MB"
    )
