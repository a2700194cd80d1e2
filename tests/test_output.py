import csv
import io
import json
import os
import subprocess
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from conftest import run

RECORD = {"surname": "Rossi", "=head": "=1+1", "at": "@SUM(A1)", "minus": "-2+3", "debt": -2.5}


def rows_in(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def names(cli):
    Path("in.csv").write_text("id,surname\n1,Rossi\n")


@pytest.mark.parametrize("source", ["in.xlsx", "in.parquet", "in.jsonl"])
def test_text_like_a_formula_stays_text_in_a_csv(cli, source):
    with xlsxwriter.Workbook("in.xlsx", {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, RECORD)
        sheet.write_row(1, 0, RECORD.values())
    pq.write_table(pa.Table.from_pylist([RECORD]), "in.parquet")
    Path("in.jsonl").write_text(json.dumps(RECORD))
    header, row = rows_in(cli("tag", source, "--format", "csv").stdout)
    assert header[1] == "'=head"
    assert row[:5] == ["Rossi", "'=1+1", "'@SUM(A1)", "'-2+3", "-2.5"]


def test_a_typed_or_listed_name_stays_text_in_a_csv(cli):
    Path("in.txt").write_text("Rossi\n=1+1\n")
    assert rows_in(cli("tag", "in.txt").stdout)[2][0] == "'=1+1"
    assert rows_in(cli("predict", "=1+1", "--format", "csv").stdout)[1][0] == "'=1+1"


@pytest.mark.parametrize("lines", [["surname,=a", "Rossi,=1+1"], ["surname", "=1+1"]])
def test_a_csv_keeps_its_own_formulas(cli, lines):
    Path("in.csv").write_text("\n".join(lines))
    written = cli("tag", "in.csv").stdout.splitlines()
    assert [line.rsplit(",", 3)[0] for line in written] == lines


@pytest.mark.parametrize(
    "output",
    [
        *(
            f"out.{end}"
            for end in ("xls", "json", "dta", "parquet.gz", "xlsx.gz", "csv.zip", "ods")
        ),
        "out.unheard",
        "out.json --format jsonl",
        "out.xlsx --format csv",
        "out.csv --format jsonl",
    ],
)
def test_an_ending_that_would_be_untrue_is_refused(cli, names, output):
    message = cli("tag", "in.csv", "-o", *output.split(), fails=True).stderr
    assert "cannot write" in message or "does not go with" in message
    assert list(Path().iterdir()) == [Path("in.csv")]


@pytest.mark.parametrize("output", ["out", "out.txt", "OUT.CSV", "out.2027 --format csv"])
def test_an_ending_that_promises_nothing_else_gets_text(cli, names, output):
    cli("tag", "in.csv", "-o", *output.split())
    assert "1,Rossi,Italian" in Path(output.split()[0]).read_text()


@pytest.mark.parametrize("output", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>"])
def test_a_log_that_the_shell_opened_is_added_to(names, output):
    Path("log").write_text("earlier\n")
    run("sh", "-c", f"onoma tag in.csv -o {output} log")
    log = Path("log").read_text()
    assert log.startswith("earlier\n")
    assert "1,Rossi,Italian" in log


@pytest.mark.parametrize("output", ["part-0.parquet", "new.parquet", "new.csv"])
def test_no_output_goes_into_an_input_folder_of_parts(cli, output):
    Path("parts").mkdir()
    pq.write_table(pa.table({"surname": ["Rossi"]}), "parts/part-0.parquet")
    assert "outside that folder" in cli("tag", "parts", "-o", f"parts/{output}", fails=True).stderr


def test_a_killed_workbook_run_leaves_no_rows_for_good(names, tmp_path):
    Path("long.csv").write_text("id,surname\n" + "1,Rossi\n" * 500_000)
    Path("temp").mkdir()
    process = subprocess.Popen(
        ["onoma", "tag", "long.csv", "-o", "out.xlsx"],
        env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
    )
    while not any(file.stat().st_size for file in tmp_path.glob(".partial-*/*")):
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    run("onoma", "tag", "in.csv", "-o", "out.xlsx")
    left = {path.name for path in tmp_path.rglob("*")}
    assert left == {"in.csv", "long.csv", "out.xlsx", "temp"}
