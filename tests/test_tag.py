import csv
import gzip
import io
import json
import os
import resource
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import limited, run
from hypothesis import given
from hypothesis import strategies as st

CLEAN = "id,surname,city\n1,Müller,Köln\n2,Nakamura,Kyoto\n3,Lefèvre,Lyon\n4,Núñez,León\n"
ORIGINS = ["German", "Japanese", "French", "Spanish"]


def origins(cli, content, *options, name="in.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    lines = cli("tag", name, "--format", "jsonl", *options).stdout.splitlines()
    return [origin for line in lines if (origin := json.loads(line)["origin"])]


def rows_of(path, **options):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **options))


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in ",;\t|"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",,\n")),
        *(
            CLEAN.encode(encoding)
            for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
        ),
        gzip.compress(CLEAN.encode(), mtime=0),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Members, spring 2024\n\n" + CLEAN,
        "Names,,\n,,\n" + CLEAN,
        "Exported by; the office\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("surname", " LAST_NAME "),
        CLEAN.replace("city", "id"),
        CLEAN.replace("city", "name"),
        CLEAN.replace(",Kyoto", "").replace("Lyon", "Lyon,"),
        CLEAN.rstrip(),
        "Müller\nNakamura\nLefèvre\nNúñez\n",
        "Our members\n\nSurname\nMüller\n\nNakamura, Jr.\nLefèvre\nNúñez",
        '{"surname": "Müller"}\n{}\n{"x": 1, "surname": "Nakamura"}\n\n{"surname": "Lefèvre"}\n{"surname": "Núñez"}',
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(cli, content):
    assert origins(cli, content, name="my données.csv") == ORIGINS


def test_an_accent_that_first_appears_far_down(cli):
    Path("in.csv").write_bytes(("surname\n" + "Smith\n" * 500_000 + "Müller\n").encode("cp1252"))
    cli("tag", "in.csv", "-o", "out.csv")
    assert (
        Path("out.csv").read_bytes().splitlines()[-1].startswith("Müller,German".encode("cp1252"))
    )


def test_encoding_and_delimiter_can_be_given(cli):
    assert origins(
        cli, "id:surname\n1:王\n".encode("gbk"), "--encoding", "gbk", "--delimiter", ":"
    ) == ["Chinese"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_output_is_saved_as_the_input_was(cli, encoding):
    lines = ["sep=;", "A title", *CLEAN.replace(",", ";").replace("Kyoto", '"Kyoto"').splitlines()]
    Path("in.csv").write_bytes("".join(line + "\r\n" for line in lines).encode(encoding))
    cli("tag", "in.csv", "-o", "out.csv")
    written = Path("out.csv").read_bytes()
    assert written[:4] == Path("in.csv").read_bytes()[:4]
    assert [
        line.rsplit(";", 3)[0] for line in written.decode(encoding).split("\r\n")[2:-1]
    ] == lines[2:]
    assert cli("tag", "in.csv").stdout_bytes == written


CELLS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), max_size=8
) | st.sampled_from(
    [
        "00501",
        "1.10",
        "NA",
        "12345678901234567890",
        "a\nb",
        "a\r\nb",
        '"',
        "=1+1",
        " ",
        "Smith",
        ",",
        ";",
    ]
)


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), max_size=6), st.sampled_from(",;\t|"))
def test_any_table_comes_out_as_it_went_in(cli, rows, delimiter):
    table = [["id", "surname", "note"], *rows]
    with Path("in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(table)
    cli("tag", "in.csv", "-o", "out.csv", "--no-full-name", "--encoding", "utf-8")
    written = rows_of("out.csv", delimiter=delimiter)
    assert [row[:3] for row in written] == table
    assert {len(row) for row in written} == {6}


def test_markers_are_empty_and_counted_but_null_is_a_name(cli):
    Path("in.csv").write_text("surname\nNA\nNULL\nUnknown\nNull\nNa\nNan\n")
    result = cli("tag", "in.csv")
    assert [row[3] == "empty" for row in csv.reader(io.StringIO(result.stdout))][1:] == [
        True
    ] * 3 + [False] * 3
    assert "3 of the empty held a marker" in result.stderr
    assert cli("tag", "in.csv", "--na-values", "Null").stdout.count("empty") == 1


def test_parquet_and_json_lines_keep_their_types(cli):
    table = pa.table(
        {"surname": ["Rossi", None], "id": pa.array([2**63, None], pa.uint64()), "tags": [[1], []]}
    )
    pq.write_table(table, "in.parquet")
    cli("tag", "in.parquet", "-o", "out.parquet")
    written = pq.read_table("out.parquet")
    assert written.select(table.column_names) == table
    assert written["origin"].to_pylist() == ["Italian", None]

    line = '{"surname":"Rossi", "price": 1.10, "id": 12345678901234567890, "deep": {"a": [1]}'
    Path("in.jsonl").write_text(line + "}\n")
    assert cli("tag", "in.jsonl").stdout.startswith(line + ', "origin": "Italian"')
    assert "Rossi,1.10,12345678901234567890" in cli("tag", "in.jsonl", "--format", "csv").stdout


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "jsonl", "xlsx", "parquet"])
def test_every_format_can_be_written_and_read_again(cli, suffix):
    Path("in.csv").write_text(CLEAN, encoding="utf-8")
    cli("tag", "in.csv", "-o", f"out.{suffix}", "--prefix", "first_")
    again = [
        json.loads(line)
        for line in cli("tag", f"out.{suffix}", "--format", "jsonl").stdout.splitlines()
    ]
    assert [row["origin"] for row in again] == [row["first_origin"] for row in again] == ORIGINS


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,Rossi\n", [], "1: 'a', 2: 'b'"),
        ("a;b;c\n1;Rossi\n2;Ito;x;y\n3;Abe\n", [], "cannot tell which column"),
        ("surname,Surname\na,b\n", [], "columns 1 and 2"),
        (CLEAN, ["--column", "nope"], "no column 'nope'"),
        ("surname,Origin\nRossi,x\n", [], "already has a column"),
        ("name\nJohn Smith\nMaria Rossi\n", [], "--full-name"),
        ("Smith, John\nRossi, Maria\n", [], "--full-name"),
        ('surname,a\nRossi,1\n"Tanaka,2\nIto,3\n', [], "in.csv, line 3: a quotation mark"),
        ('{"surname": "Rossi"}\n{"surname": \n', [], "in.csv, line 2: not valid JSON"),
        (
            b"surname\nRossi\nM\xfcller\n",
            ["--encoding", "utf-8"],
            "in.csv, line 3: not valid utf-8",
        ),
        (CLEAN, ["--encoding", "nope"], "no encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], [], "incomplete gzip"),
        (b"PK\x03\x04broken", [], "not a workbook"),
        (b"PAR1broken", [], "not a Parquet file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), [], "is a picture"),
        (bytes(range(256)), [], "not a text file"),
    ],
)
def test_an_unclear_file_gets_its_cause_and_leaves_earlier_output_whole(
    cli, content, options, message
):
    Path("in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("out.csv").write_text("earlier")
    assert message in cli("tag", "in.csv", "-o", "out.csv", *options, fails=True).stderr
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]


def test_the_input_is_never_overwritten(cli):
    Path("in.csv").write_text(CLEAN, encoding="utf-8")
    Path("link.csv").symlink_to("in.csv")
    assert "overwrite the input" in cli("tag", "in.csv", "-o", "link.csv", fails=True).stderr
    assert (
        "overwrite the input" in run("sh", "-c", "onoma tag in.csv >> in.csv", check=False).stderr
    )
    assert Path("in.csv").read_text(encoding="utf-8") == CLEAN


def test_full_names_show_the_part_used_and_never_as_a_formula(cli):
    Path("in.txt").write_text("Nakamura, Ken\nDr. Maria Rossi\nJohn =cmd\n")
    rows = list(csv.DictReader(io.StringIO(cli("tag", "in.txt", "--full-name").stdout)))
    assert [row["origin_surname"] for row in rows] == ["Nakamura", "Rossi", "'=cmd"]
    assert rows[0]["name"] == "Nakamura, Ken"


def test_one_overlong_cell_does_not_stop_the_file(cli):
    Path("in.csv").write_text(f"surname,id\n{'x' * 3_000_000},1\nRossi,2\n")
    assert "1 ok, 1 too-long" in cli("tag", "in.csv", "-o", "out.csv").stderr


def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    with gzip.open(tmp_path / "line.csv.gz", "wb", compresslevel=1) as file:
        file.writelines([b"a" * 10**6] * 100)
    with (
        zipfile.ZipFile(
            tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as file,
    ):
        file.writelines([b" " * 10**6] * 1001)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "surname", "x"
    book.save(tmp_path / "sparse.xlsx")
    for name in ("line.csv.gz", "big.xlsx", "sparse.xlsx"):
        result = run(
            "onoma",
            "tag",
            tmp_path / name,
            check=False,
            timeout=60,
            preexec_fn=limited(resource.RLIMIT_DATA, 2**30),
        )
        assert result.returncode == 1
        assert "the limit of " in result.stderr


@pytest.fixture
def long_file(tmp_path):
    (tmp_path / "in.csv").write_text("id,surname\n" + "1,Rossi\n" * 2_000_000)
    (tmp_path / "out.csv").write_text("earlier")
    return tmp_path


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_full_disk_leaves_the_earlier_output(long_file, output):
    (long_file / output).write_text("earlier")
    result = run(
        "onoma",
        "tag",
        "in.csv",
        "-o",
        output,
        cwd=long_file,
        check=False,
        preexec_fn=limited(resource.RLIMIT_FSIZE, 2000),
    )
    assert result.returncode == 1
    assert output in result.stderr
    assert (long_file / output).read_text() == "earlier"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_leaves_the_earlier_output(long_file, how):
    process = subprocess.Popen(
        ["onoma", "tag", "in.csv", "-o", "out.csv"], cwd=long_file, stderr=subprocess.PIPE
    )
    while not any(file.stat().st_size for file in long_file.glob(".partial-*/out.csv")):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(how)
    assert b"Traceback" not in process.communicate()[1]
    assert (long_file / "out.csv").read_text() == "earlier"
    run("onoma", "tag", "in.csv", "-o", "out.csv", cwd=long_file)
    assert (long_file / "out.csv").read_text().count("Italian") == 2_000_000
    assert not list(long_file.glob(".partial-*"))


def test_a_read_only_output_and_a_closed_pipe(long_file):
    (long_file / "out.csv").chmod(0o444)
    assert (
        "read-only"
        in run("onoma", "tag", "in.csv", "-o", "out.csv", cwd=long_file, check=False).stderr
    )
    result = run("sh", "-c", "onoma tag in.csv | head -n 1", cwd=long_file)
    assert result.stdout.startswith("id,surname,origin")
    assert len(result.stderr.splitlines()) == 1


def test_a_cell_cannot_drive_a_terminal(tmp_path):
    (tmp_path / "in.csv").write_text("surname,note\nRossi,\x1b[2J\n")
    screen, terminal = os.openpty()
    subprocess.run(["onoma", "tag", tmp_path / "in.csv"], stdout=terminal, check=True)
    assert b"Rossi,\\x1b[2J,Italian" in os.read(screen, 1000)


def test_a_locale_that_is_not_utf8():
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert (
        "Wałęsa,Polish"
        in run("onoma", "predict", "Wałęsa", "--format", "csv", env=environment).stdout
    )
    assert "Wałęsa,Polish" in run("onoma", "tag", "-", input="Wałęsa\n", env=environment).stdout
