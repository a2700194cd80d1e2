"""Encodings, rows and numbers in text files: read rightly, or stopped with the cause."""

import csv
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import made_up_names
from hypothesis import given
from hypothesis import strategies as st

from onoma import OnomaError
from onoma.tables.labelled import read_labelled
from onoma.tables.numbers import NumberColumn
from onoma.tables.reading import open_table
from onoma.tables.table import NA_VALUES, ReadOptions

LISTS = {
    "cp1252": "Niño Muñoz Peña Núñez Ibáñez García López Pérez Sánchez Gómez Díaz Martínez Ordóñez Suárez",
    "cp1250": "Wałęsa Wójcik Dąbrowski Woźniak Kozłowski Mały Król Wiśniewski Zając Jabłoński Pawłowski",
    "cp1251": "Иванов Петров Смирнов Кузнецов Попов Соколов Лебедев Козлов Новиков Морозов",
    "cp1254": "Yılmaz Şahin Çelik Yıldız Doğan Kılıç Aydın Şimşek Erdoğan Güneş Işık Altıntaş",
    "gbk": "王 李 张 刘 陈 杨 黄 赵 吴 周 徐 孙 马 朱 胡 郭 何 高 林 罗",
}
ROWS = made_up_names(12)


def tagged(cli, content, *options, fails=False):
    Path("in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    result = cli("tag", "in.csv", "--format", "jsonl", *options, fails=fails)
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def listing(names):
    return "id,surname\n" + "".join(f"{n},{name}\n" for n, name in enumerate(names))


@pytest.mark.parametrize("encoding", LISTS)
@pytest.mark.parametrize("times", [3, 300])
def test_a_list_in_a_code_page_is_read_rightly_and_the_summary_names_it(cli, encoding, times):
    names = LISTS[encoding].split() * times
    rows, said = tagged(cli, listing(names).encode(encoding))
    assert [row["surname"] for row in rows] == names
    assert f"Read the column 'surname', as {encoding[:2]}" in said


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *(("mac-roman", names) for names in (LISTS["cp1252"], "Krüger Günther Köhler Weiß Braun")),
        *(("cp850", names) for names in (LISTS["cp1252"], "Krüger Günther Köhler Weiß Braun")),
        ("cp852", LISTS["cp1250"]),
        ("cp866", LISTS["cp1251"]),
        ("cp1250", LISTS["cp1250"].upper()),
    ],
)
def test_excels_macintosh_and_dos_files_are_read_rightly(cli, encoding, names):
    rows, _ = tagged(cli, listing(names.split() * 5).encode(encoding))
    assert [row["surname"] for row in rows] == names.split() * 5


def test_an_unclear_encoding_stops_and_shows_both_readings(cli):
    content = listing(["Karlıdağ", "Soysal", "Çağan"]).encode("cp1254")
    _, said = tagged(cli, content, fails=True)
    assert "Karlýdað with --encoding cp1252" in said
    assert "Karlıdağ with --encoding cp1254" in said
    assert tagged(cli, content, "--encoding", "cp1254")[0][2]["surname"] == "Çağan"


def test_one_icelandic_name_does_not_count_against_a_western_list(cli):
    names = [*LISTS["cp1252"].split() * 20, "Sigurðsson"]
    rows, _ = tagged(cli, listing(names).encode("cp1252"))
    assert [row["surname"] for row in rows] == names


def test_one_stray_byte_does_not_change_the_encoding_of_the_rest(cli):
    content = listing(LISTS["cp1251"].split() * 20).encode().replace(b"\n57,", b"\n57,\xe9")
    assert "in.csv, line 59: not valid utf-8" in tagged(cli, content, fails=True)[1]


PERSON = st.tuples(
    st.sampled_from(["Abbe", "Van Dyke", "Last", "Name"]), st.sampled_from(["", "Roma", "New York"])
)


@given(st.lists(PERSON, min_size=1, max_size=50))
def test_with_no_header_every_row_is_data(cli, people):
    content = "".join(f"{name},{city}\n" for name, city in people)
    rows, _ = tagged(cli, content, "--no-header", "-c", "1", "--no-full-name")
    assert [next(iter(row.values())) for row in rows] == [name for name, _ in people]


@pytest.mark.parametrize("first", ["bellandi,nora", "Last,Roma", "Class,Bonn", "Abbe,"])
def test_a_first_row_of_unknown_words_is_never_silently_a_header(cli, first):
    content = f"{first}\nmorishita,kenji\nwrobelski,ewa\n"
    assert "add --header" in tagged(cli, content, "-c", "1", fails=True)[1]
    assert len(tagged(cli, content, "-c", "1", "--no-header")[0]) == 3
    assert len(tagged(cli, content, "-c", "1", "--header")[0]) == 2


def test_names_above_a_header_word_in_a_list_are_not_titles(cli):
    names = ["Abe", "Ito", "", "Name", "Rossi"]
    assert [row["name"] for row in tagged(cli, "\n".join(names))[0]] == names


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("author\nKowalski\n", "'author'."),
        ("Name,Last name (required)\nGiuseppe,Kowalski\n", "'Last name (required)'."),
        ("patent,name_first,name_last\n1,Kenji,Kowalski\n", "'name_last'."),
        ("Staff, 2020\n\nid,surname,city\n1,Kowalski,Roma\n", "'surname', under 1 title row."),
    ],
)
def test_the_surnames_are_found_and_their_column_is_named(cli, content, column):
    rows, said = tagged(cli, content)
    assert [row["origin"] for row in rows] == ["Polish"]
    assert f"Read the column {column}" in said


def test_name_is_no_safe_choice_beside_a_header_that_mentions_a_surname(cli):
    assert "columns 1 and 2" in tagged(cli, "name,apellido materno\nAna,Ruiz\n", fails=True)[1]


def test_a_file_with_no_quoting(cli):
    lines = ["1|Rossi|RETIRED", '2|Ito|"NOT EMPLOYED', "3|Nowak|NURSE", '4|Abe|CLERK"', "5|Neri|X"]
    options = ["-c", "2", "--no-header"]
    assert "add --no-quoting" in tagged(cli, "\n".join(lines[:3]), *options, fails=True)[1]
    assert (
        "line 2: a quoted cell runs over" in tagged(cli, "\n".join(lines), *options, fails=True)[1]
    )
    rows, _ = tagged(cli, "\n".join(lines), *options, "--no-quoting")
    assert [row["column_3"] for row in rows] == [line.split("|")[2] for line in lines]


def labelled(tmp_path, content, **options):
    (tmp_path / "in.csv").write_text(content, encoding="utf-8")
    return read_labelled(str(tmp_path / "in.csv"), ReadOptions(**options), "", "", NA_VALUES)


def test_an_unquoted_comma_before_a_blank_last_cell_is_caught(tmp_path):
    content = "surname,label,notes\n" + "".join(f"{name},{label},\n" for name, label in ROWS)
    with pytest.raises(OnomaError, match="line 38: 4 cells, where the table has 3"):
        labelled(tmp_path, content + "Rossi, Maria,Italian,\n")
    assert len(labelled(tmp_path, content + "Rossi,Italian,,,\n")) == 37


def test_a_labelled_row_is_never_silently_a_header(tmp_path):
    content = "Rossi,Italian\nIto,Japanese\nNowak,Polish\n"
    with pytest.raises(OnomaError, match=r"data\.header"):
        labelled(tmp_path, content)
    assert len(labelled(tmp_path, content, header=False)) == 3


def numbers_in(path):
    with open_table(str(path), ReadOptions()) as table:
        column = NumberColumn(table, 1, blank=0)
        return [number for chunk in table.chunks for number in column.read(chunk)]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.200", "3", "2,5"], [1200, 3, 2.5]),
        (["1.200", "0.5"], [1.2, 0.5]),
        (["1,200", "1,234,567"], [1200, 1234567]),
        (["1.234,5", "1,234.5", "1 200", "1'200"], [1234.5, 1234.5, 1200, 1200]),
        (["60%", "2,5 %", "1.250%", ""], [0.6, 0.025, 0.0125, 0]),
        (["1.200", "3"], None),
        (["1,200", "2.5", "2,5"], None),
    ],
)
def test_a_number_is_read_by_its_column_or_not_at_all(tmp_path, delimiter, cells, expected):
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [["surname", "n"], *(["Ito", cell] for cell in cells)]
        )
    if expected:
        assert numbers_in(tmp_path / "in.csv") == pytest.approx(expected)
    else:
        with pytest.raises(OnomaError, match=r"line 2: n '1.200' could be a decimal or thousands"):
            numbers_in(tmp_path / "in.csv")


def test_a_stored_number_leaves_no_doubt_but_stored_text_does(tmp_path):
    pq.write_table(pa.table({"surname": ["Ito"], "n": [1.234]}), tmp_path / "in.parquet")
    assert numbers_in(tmp_path / "in.parquet") == [1.234]
    pq.write_table(pa.table({"surname": ["Ito"], "n": ["1.234"]}), tmp_path / "in.parquet")
    with pytest.raises(OnomaError, match="decimal or thousands"):
        numbers_in(tmp_path / "in.parquet")


@pytest.mark.parametrize(
    "prior",
    [
        "origin,share\nEnglish,60%\nIrish,5%",
        "origin,percent\nEnglish,60\nIrish,5",
        "English,0.6\nIrish,0.05",
    ],
)
def test_a_prior_in_percent(cli, model, prior):
    Path("prior.csv").write_text(prior)
    output = cli("predict", "Kowalski", "--prior", "prior.csv", "--format", "csv").stdout
    (row,) = csv.DictReader(io.StringIO(output))
    ((origin, chance),) = model.with_prior({"English": 0.6, "Irish": 0.05}).rank("Kowalski", 1)
    assert (row["origin"], float(row["origin_p"])) == (origin, pytest.approx(chance, abs=1e-4))


def test_a_misspelt_first_origin_of_a_prior_is_not_taken_for_a_header(cli):
    Path("prior.csv").write_text("Englsh,0.6\nIrish,0.05")
    assert "'Englsh'" in cli("predict", "Lee", "--prior", "prior.csv", fails=True).stderr
