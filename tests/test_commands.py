import csv
import io
import json
from pathlib import Path

import pytest
from conftest import ROOT

from onoma.answers.classifier import scorer_of


def records(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_predict_gives_the_same_fields_in_each_format(cli):
    as_csv = records(cli("predict", "Nakamura", "123", "--format", "csv", "--top-k", "2"))
    as_json = [
        json.loads(line)
        for line in cli(
            "predict", "Nakamura", "123", "--format", "jsonl", "-k", "2"
        ).stdout.splitlines()
    ]
    assert (
        list(as_csv[0])
        == list(as_json[0])
        == ["name", "origin", "origin_p", "origin_2", "origin_2_p", "origin_status"]
    )
    assert float(as_csv[0]["origin_p"]) == as_json[0]["origin_p"] > 0.9
    assert (as_csv[1]["origin"], as_json[1]["origin"], as_json[1]["origin_status"]) == (
        "",
        None,
        "no-letters",
    )


def test_predict_reads_lines_and_loses_none(cli):
    rows = records(cli("predict", "--format", "csv", input='Name\n\nRossi\n"Ito\nNA\n'))
    assert [row["name"] for row in rows] == ["Name", "", "Rossi", '"Ito', "NA"]


def test_one_line_names_the_model_and_points_to_the_projects_own(cli):
    assert cli("predict", "Ito").stderr.startswith("Model: shipped")
    Path("data/model").mkdir(parents=True)
    assert "--model data/model" in cli("predict", "Ito").stderr


def test_users_text_cannot_drive_the_terminal(cli):
    for arguments in (["predict", "\x1b[2J[red]Ito"], ["explain", "\x1b[2J[red]Ito"]):
        assert "\\x1b[2J[red]Ito" in cli(*arguments).stdout
    assert "\x1b" not in cli("tag", "\x1b[2J.csv", fails=True).stderr


def test_explain_shows_the_ending_and_refuses_other_families(cli):
    assert "ska$" in cli("explain", "Brzozowiecska").stdout
    assert (
        "This one is gru"
        in cli("explain", "Ito", "--model", ROOT / "tests/saved_models/1/gru", fails=True).stderr
    )


def test_evaluate_does_not_blame_the_labels_where_the_names_are_missing(cli):
    Path("in.csv").write_text("surname,label\n,Italian\n,Polish\n")
    assert "no row of in.csv has a name" in cli("evaluate", "in.csv", fails=True).stderr


def test_evaluate_maps_labels_and_names_those_the_model_lacks(cli):
    Path("in.csv").write_text(
        "surname,label\nRossi,italian\nNakamura,JP\nKowalski,JP\nWorf,Klingon\n"
    )
    Path("map.csv").write_text("from,to\njp,Japanese\n")
    for label_map in ("JP=Japanese", "map.csv"):
        result = cli("evaluate", "in.csv", "--map", label_map, "--format", "csv")
        overall, *by_label = records(result)
        assert float(overall["accuracy"]) == pytest.approx(2 / 3, abs=1e-3)
        assert {row["label"]: row["recall"] for row in by_label} == {
            "Italian": "1.0",
            "Japanese": "0.5",
        }
        assert "Klingon (1)" in result.stderr


def test_info_tells_where_the_shipped_model_came_from(cli, model):
    shown = cli("info").stdout
    assert f"below {scorer_of(model).calibration.threshold:.2f}. The aim: 95%" in shown
    assert all(
        word in shown
        for word in ("name2nat", model.info["data_sha256"], '"balance": 0.5', "macro_f1", "Zulu")
    )
    assert [row["origin"] for row in records(cli("info", "--format", "csv"))] == model.labels


def test_init_leaves_a_used_folder_alone(cli):
    Path("used").mkdir()
    Path("used/params.yaml").write_text("mine")
    assert "not empty" in cli("init", "used", fails=True).stderr


def test_a_project_on_private_names_is_closed_to_others(cli):
    Path("names.csv").write_text("surname,label\nRossi,a\nIto,b\n")
    Path("names.csv").chmod(0o600)
    cli("init", "new", "--data", "names.csv")
    assert Path("new").stat().st_mode & 0o077 == 0


def test_help_shows_the_common_options_first(cli):
    shown = cli("tag", "--help").stdout
    order = ["--output", "--full-name", "More about the names", "--bearers", "--encoding"]
    assert sorted(order, key=shown.index) == order
