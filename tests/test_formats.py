"""Zips, JSON, Stata and Parquet, in and out, and the files that are not tables."""

import datetime
import gzip
import json
import math
import os
import shutil
import struct
import sys
import tracemalloc
import zipfile
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import run

from onoma.tables import stata
from onoma.tables.jsonl import reading as jsonl

CSV = "surname,city\nRossi,Roma\nNakamura,Kyoto\n"
PEOPLE = [{"surname": "Rossi", "city": "Roma"}, {"surname": "Nakamura", "city": "Kyoto"}]
ORIGINS = ["Italian", "Japanese"]


def tagged(cli, path):
    lines = cli("tag", path, "--format", "jsonl").stdout.splitlines()
    return [json.loads(line, parse_constant=pytest.fail, parse_float=Decimal) for line in lines]


def column(rows, key):
    return [row[key] for row in rows]


def refusal(cli, *arguments):
    return " ".join(cli("tag", *arguments, fails=True).output.split())


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write_part(path, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.json", "t.parquet", "t.xlsx", "t.dta"])
def test_a_zip_of_one_table(cli, name):
    frame = pd.DataFrame(PEOPLE)
    Path("t.csv").write_text(CSV)
    Path("t.csv.gz").write_bytes(gzip.compress(CSV.encode()))
    frame.to_json("t.json", orient="records")
    frame.to_parquet("t.parquet")
    frame.to_excel("t.xlsx", index=False)
    frame.to_stata("t.dta")
    extras = {"data/": "", "__MACOSX/t.csv": "x", "data/.DS_Store": "x", "README.md": "x"}
    write_zip("in.zip", extras | {f"data/{name}": Path(name).read_bytes()})
    assert column(tagged(cli, "in.zip"), "origin") == ORIGINS


def test_zips_that_are_not_one_table(cli):
    write_zip("two.zip", {"a.csv": CSV, "b.csv": CSV})
    assert "a.csv, b.csv" in refusal(cli, "two.zip")
    Path("cut.zip").write_bytes(Path("two.zip").read_bytes()[:60])
    assert "incomplete zip" in refusal(cli, "cut.zip")
    write_zip("in.docx", {"[Content_Types].xml": "", "word/document.xml": ""})
    assert "Word document" in refusal(cli, "in.docx")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"BEGIN:VCARD\nN:Rossi;Anna\nEND:VCARD\n", "vCard"),
        ("BEGIN:VCARD\nN:Rossi;Anna\nEND:VCARD\n".encode("utf-16"), "vCard"),
        (b"% Encoding: UTF-8\n\n@Article{rossi,\n author = {Rossi}\n}\n", "BibTeX"),
        (b"TY  - JOUR\nAU  - Rossi\n", "RIS"),
        (b'{\n "people": []\n}', "JSON object"),
        (b'{"surname":{"0":"Rossi","1":"Lee"}}', "holds objects"),
        (b"<people>\n<name>Rossi</name></people>", "XML"),
        (b"<!DOCTYPE html>\n<p>Rossi", "HTML"),
        (b"%PDF-1.7\n", "PDF"),
        (b"$FL2@(#) IBM SPSS", "SPSS"),
        (b"<stata_dta><header><release>118", "not a Stata file"),
        (b'[{"surname": "Rossi"},\n{"surname": ', "line 2: not valid JSON"),
        (b'[{"surname": "Rossi"}]\n[{"surname": "Lee"}]', "more after the array"),
        (b'{"surname": "Rossi", "x": ' + b"[" * 300 + b"]" * 300 + b"}", "100 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_table_is_refused_by_name(cli, content, kind):
    Path("in").write_bytes(content)
    assert kind in refusal(cli, "in")


@pytest.mark.parametrize("items", [PEOPLE, ["Rossi", "Nakamura"]])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array(cli, monkeypatch, items, indent):
    Path("in.json").write_text(json.dumps(items, indent=indent))
    assert column(tagged(cli, "in.json"), "origin") == ORIGINS
    monkeypatch.setattr(jsonl, "MAX_ARRAY_BYTES", 10)
    assert "limit of 10 bytes" in refusal(cli, "in.json")


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(cli, monkeypatch, version):
    monkeypatch.setattr(stata, "CHUNK_ROWS", 2)
    frame = pd.DataFrame(
        {
            "surname": ["Müller", "Rossi", "Nakamura"],
            "answer": [1, 2, 9],
            "age": pd.array([30, 40, None], "Int16"),
            "weight": pd.array([0.1, 0.2, 0.3], "float32"),
            "born": pd.to_datetime(["1990-01-02", "1991-01-02", None]),
        }
    )
    frame.to_stata(
        "in.dta",
        write_index=False,
        version=version,
        value_labels={"answer": {1: "yes", 2: "yes"}},
        convert_strl=["surname"] if version > 114 else None,
    )
    cli("tag", "in.dta", "-o", "out.parquet")
    written = pq.read_table("out.parquet").to_pydict()
    assert written["surname"] == ["Müller", "Rossi", "Nakamura"]
    assert written["origin"] == ["German", *ORIGINS]
    assert written["answer"] == ["yes", "yes", "9"]
    assert written["age"] == [30, 40, None]
    assert written["weight"] == [0.1, 0.2, 0.3]
    assert written["born"][1:] == [datetime.datetime(1991, 1, 2), None]


def test_whole_floats_of_stata_keep_every_digit(cli):
    ids = pd.array([100_000_008, 123_456_792, 0.1], "float32")
    pd.DataFrame({"surname": "Rossi", "id": ids}).to_stata("in.dta")
    assert column(tagged(cli, "in.dta"), "id") == [100_000_008, 123_456_792, Decimal("0.1")]


@pytest.mark.parametrize("version", [114, 118])
@pytest.mark.parametrize(
    ("kind", "missing"),  # the bytes of .a, .b and .z
    [
        ("int8", [struct.pack("<b", 101 + n) for n in (1, 2, 26)]),
        ("float32", [struct.pack("<i", 0x7F000000 + (n << 11)) for n in (1, 2, 26)]),
        ("float64", [struct.pack("<q", (0x7FE << 52) + (n << 40)) for n in (1, 2, 26)]),
    ],
)
def test_labelled_missing_values_of_stata(cli, monkeypatch, version, kind, missing):
    monkeypatch.setattr(stata, "CHUNK_ROWS", 2)
    answers = pd.Series([1, 2, 91, 92, 93], dtype=kind)
    born = pd.to_datetime(["1990-01-02"] * 4 + [None])
    frame = pd.DataFrame({"surname": "Rossi", "answer": answers, "born": born})
    labels = {"answer": {1: "yes", 2_147_483_622: "refused", 2_147_483_647: "not asked"}}
    frame.to_stata("in.dta", write_index=False, version=version, value_labels=labels)
    content = Path("in.dta").read_bytes()
    for row, code in enumerate(missing, 2):  # pandas writes none of them
        content = content.replace(b"Rossi" + answers.to_numpy()[row].tobytes(), b"Rossi" + code)
    # Stata names a set of labels apart from its column. Only pandas' private list links the two.
    Path("in.dta").write_bytes(content.replace(b"answer", b"replie", 1))
    rows = tagged(cli, "in.dta")
    assert column(rows, "replie") == ["yes", "2", "refused", None, "not asked"]
    assert column(rows, "born")[3:] == ["1990-01-02T00:00:00", None]


def test_old_stata_files_are_in_their_maker_s_code_page(cli):
    names = ["Иванов", "Кузнецова", "Смирнов", "Попова", "Соколов", "Лебедева"] * 10
    as_saved = [name.encode("cp1251").decode("latin-1") for name in names]
    pd.DataFrame({"surname": as_saved}).to_stata("in.dta", version=114)
    cli("tag", "in.dta", "--encoding", "cp1251", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["surname"].to_pylist() == names
    assert column(tagged(cli, "in.dta"), "surname") == names


def test_a_list_that_only_begins_like_markup(cli):
    Path("in.txt").write_text("<NA>\n<NA>\nRossi\n")
    assert column(tagged(cli, "in.txt"), "origin")[-1] == "Italian"


def test_a_folder_of_parquet_parts(cli):
    write_part("t/year=2020/zip=02134/part-0.parquet", surname=["Rossi"], n=pa.array([1], "int8"))
    write_part(
        "t/year=__HIVE_DEFAULT_PARTITION__/zip=a%2Fb/part-0", n=[2**40], surname=["Nakamura"], x=[1]
    )
    write_part("t/_temporary/0/part-1.parquet", surname=["Unfinished"])
    for note in ("_SUCCESS", ".part-0.parquet.crc", "README.txt"):
        Path("t", note).write_text("x")
    rows = tagged(cli, "t")
    assert [[row[key] for key in ("origin", "n", "x", "year", "zip")] for row in rows] == [
        ["Italian", 1, None, 2020, "02134"],
        ["Japanese", 2**40, 1, None, "a/b"],
    ]
    write_part("t/part-2.parquet", surname=["Lee"], n=["many"])
    assert "disagree on a column's type" in refusal(cli, "t")
    Path("t/_delta_log").mkdir()
    assert "Delta Lake" in refusal(cli, "t")


@pytest.mark.parametrize(
    ("texts", "kind", "values"),
    [
        (["1", "-2147483648"], "int32", [1, -(2**31)]),
        (["1", "3000000000"], "int64", [1, 3_000_000_000]),
        (["1", "9" * 20], "decimal128(20, 0)", [1, 10**20 - 1]),
        (["2", "1.50", "1.0E-5", "-Infinity"], "double", [2, 1.5, 1e-5, -math.inf]),
        (
            ["2020-01-02", "__HIVE_DEFAULT_PARTITION__"],
            "date32[day]",
            [datetime.date(2020, 1, 2), None],
        ),
        (["2020-01-02 03%3A04%3A05"], "timestamp[us]", [datetime.datetime(2020, 1, 2, 3, 4, 5)]),
        (["__HIVE_DEFAULT_PARTITION__"], "string", [None]),
        (["02134", "10001"], "string", None),
        (["01.5", "1.5"], "string", None),
        (["1E3", "1"], "string", None),
        (["9" * 39], "string", None),
        (["0.12345678901234567890"], "string", None),
        (["2020-02-30"], "string", None),
    ],
)
def test_a_partition_has_its_type_unless_that_would_change_it(cli, texts, kind, values):
    for place, text in enumerate(texts):
        write_part(f"t/place={place}/key={text}/part.parquet", surname=["Rossi"])
    cli("tag", "t", "-o", "out.parquet")
    written = pq.read_table("out.parquet")["key"]
    assert (str(written.type), written.to_pylist()) == (kind, values or texts)


def test_a_partition_s_time_does_not_become_an_instant_beside_hive_s_int96(cli):
    part = Path("t/at=2020-01-02 03%3A04%3A05/part.parquet")
    part.parent.mkdir(parents=True)
    table = pa.table({"surname": ["Rossi"], "seen": [datetime.datetime(2020, 1, 1)]})
    pq.write_table(table, part, use_deprecated_int96_timestamps=True)
    cli("tag", "t", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["at"].to_pylist() == ["2020-01-02 03:04:05"]


@pytest.mark.parametrize("names", [["surname", "n"], [0, 1]])
def test_pandas_reads_its_frame_back_with_the_new_columns(cli, names):
    frame = pd.DataFrame({"a": ["Rossi", "Nakamura"], "b": pd.array([1, None], "Int64")}, [7, 3])
    frame.set_axis(names, axis=1).to_parquet("in.parquet")
    cli("tag", "in.parquet", "-c", 1 if names[0] else "0", "-o", "out.parquet")
    written = pd.read_parquet("out.parquet")
    assert written["origin"].to_dict() == {7: "Italian", 3: "Japanese"}
    assert written.dtypes.iloc[1] == "Int64"


def test_int96_keeps_both_far_years_and_nanoseconds(cli):
    far = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999999), datetime.datetime(1, 1, 1, 12)]
    fine = pa.array([1_600_000_000_123_456_789, None], pa.timestamp("ns"))
    table = pa.table({"surname": ["Rossi", "Lee"], "far": far, "fine": fine})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True)
    cli("tag", "in.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["fine"].chunk(0) == fine
    assert pq.read_table("out.parquet", coerce_int96_timestamp_unit="us")["far"].to_pylist() == far
    assert column(tagged(cli, "in.parquet"), "far") == [time.isoformat() for time in far]


_SPARK = """
import subprocess
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
spark.conf.set("spark.sql.parquet.mergeSchema", "true")
spark.conf.set("spark.sql.session.timeZone", "UTC")
people = spark.sql('''
    select surname, timestamp(t) as t, array(timestamp(t)) as ts, date(t) as d,
        cast(t as timestamp_ntz) as local, year, year * 3000000000 as id, year / 4 as rate,
        year * 10000000000000000000 as huge, make_date(2020, 1, year) as day, date(t) as far,
        make_timestamp(2020, 1, year, 3, 4, 5) as at
    from values ("Rossi", 1, "9999-12-31 23:59:59.999999"), ("Nakamura", 2, "0001-01-01 00:00:00")
    as people(surname, year, t)''')
for dates, int96 in [("CORRECTED", "CORRECTED"), ("LEGACY", "LEGACY"), ("CORRECTED", "LEGACY")]:
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", dates)
    spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", int96)
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    name = dates + int96
    later = people.where("year = 2").withColumn("later", people.local)
    for part in (people.where("year = 1"), later):
        part.write.partitionBy(people.columns[5:]).mode("append").parquet(name)
    subprocess.run(["onoma", "tag", name, "--bearers", "-o", name + ".parquet"], check=True)
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")  # where a shift would show
    before, after = spark.read.parquet(name), spark.read.parquet(name + ".parquet")
    types = dict(before.dtypes) | {"at": "timestamp_ntz", "origin_bearers": "bigint"}
    types["far"] = "string" if dates == "LEGACY" else "date"
    assert types.items() <= dict(after.dtypes).items(), (types, after.dtypes)
    texts = [f"string({column})" for column in before.columns]
    rows = [sorted(frame.selectExpr(*texts).collect()) for frame in (before, after)]
    assert rows[0] == rows[1], rows
    assert sorted(row.origin for row in after.select("origin").collect()) == ["Italian", "Japanese"]
"""


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17, which is not installed")
def test_spark_reads_its_table_back_with_the_new_columns(cli):
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    run(sys.executable, "-c", _SPARK, env=environment)
    assert [time.year for time in pq.read_table("CORRECTEDCORRECTED.parquet")["t"].to_pylist()] == [
        9999,
        1,
    ]
    assert len(tagged(cli, "LEGACYLEGACY")) == 2  # its first day is before Python's


def test_json_lines_are_valid_whatever_the_cells(cli):
    exact = Decimal("12345678901234567890.10")
    write_part(
        "in.parquet",
        surname=["Rossi"],
        deep=[{"x": [math.nan, -math.inf, 0.5]}],
        raw=[b"a\xff"],
        exact=[exact],
        early=pa.array([[-800_000]], pa.list_(pa.date32())),
    )
    (row,) = tagged(cli, "in.parquet")
    assert row["deep"] == {"x": [None, "-Infinity", 0.5]}
    assert (row["raw"], row["exact"], row["early"]) == ("a\\xff", exact, ["-0221-09-04"])
    Path("in.jsonl").write_text('{"surname": "Rossi", "a": "\\" NaN", "b": [NaN, {"c": Infinity}]}')
    (row,) = tagged(cli, "in.jsonl")
    assert (row["a"], row["b"]) == ('" NaN', [None, {"c": "Infinity"}])


def test_json_keeps_its_types_in_parquet(cli):
    Path("in.jsonl").write_text(
        '{"surname": "Rossi", "n": 1, "x": 1, "ok": true, "deep": {"a": [1]}, "mixed": 1, '
        '"huge": 123456789012345678901, "id": 9007199254740993, "fine": 0.12345678901234567890123}\n'
        + '{"surname": "Lee"}\n' * 20_000
        + '{"x": 2.5, "deep": {"b": "c"}, "mixed": [1.10], "id": 0.5, "none": {}}\n'
    )
    cli("tag", "in.jsonl", "-o", "out.parquet")
    written = pq.read_table("out.parquet").take([0, 20_001])
    expected = {
        "n": [1, None],
        "x": [1.0, 2.5],
        "ok": [True, None],
        "deep": [{"a": [1], "b": None}, {"a": None, "b": "c"}],
        "mixed": ["1", "[1.10]"],
        "huge": ["123456789012345678901", None],
        "id": ["9007199254740993", "0.5"],
        "fine": ["0.12345678901234567890123", None],
        "none": [None, "{}"],
    }
    assert repr(written.select(list(expected)).to_pydict()) == repr(expected)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_a_lone_surrogate(cli, suffix):
    person = {"surname": "Nakamura\ud83d", "k\udc00": {"k\udc00": "\ud83d"}}
    Path("in.jsonl").write_text(json.dumps(person))
    cli("tag", "in.jsonl", "-o", f"out.{suffix}")
    (row,) = map(
        json.loads,
        cli("tag", f"out.{suffix}", "--prefix", "again", "--format", "jsonl").stdout.splitlines(),
    )
    assert row["surname"] == ("Nakamura\ud83d" if suffix == "jsonl" else "Nakamura\\ud83d")


def test_a_new_key_on_every_line(cli):
    Path("in.jsonl").write_text(
        "".join(f'{{"surname": "Rossi", "k{n}": 1}}\n' for n in range(5000))
    )
    tracemalloc.start()
    try:
        cli("tag", "in.jsonl", "-o", "out.jsonl")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 150e6  # whole rows alone would take 200 MB
    assert json.loads(Path("out.jsonl").read_text().splitlines()[-1])["k4999"] == 1
    for output in ("out.csv", "out.parquet"):
        assert "limit of 2,000 columns" in refusal(cli, "in.jsonl", "-o", output)
