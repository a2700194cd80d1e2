"""Nobody is lost, invented or given another's origin: the answer is right, or the command stops."""

import csv
import io
import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pycountry
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SPLIT = ("--column", "authors", "--full-name", "--split-names", ";")


def tagged(cli, content, *options, name="in.csv"):
    if content is not None:
        Path(name).write_text(content, encoding="utf-8")
    lines = cli("tag", name, "--format", "jsonl", *options).stdout.splitlines()
    return pd.DataFrame(map(json.loads, lines))


def refusal(cli, content, *options, name="in.csv"):
    if content is not None:
        Path(name).write_text(content, encoding="utf-8")
    return cli("shares", name, *options, fails=True).stderr


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('id,surname,city\n1,Rossi,Roma\n2,Abe,"\n3,Kral,Brno\n4,Nowak,"\n5,Ito,Kobe\n', 3),
        ('id,surname,city\n1,"Abe,Kobe\n2,Nowak,Lodz"\n3,Ito,Kobe\n', 2),
        ('id;surname;city\n1;Abe;"\n2;Kral\n\n3;Nowak;"\n4;Ito;Kobe\n', 2),
        ('surname, city\n"Abe, Kobe\nNowak", Lodz\nIto, Kobe\nRossi, Roma\n', 2),
        ('surname,"city\nAbe,Kobe\nNowak,Lodz"\nIto,Kobe\n', 1),
        ('surname\nRossi\n"\nAbe\nNowak\n"\nIto\n', 3),
        ("surname,n\n" + "Rossi,1\n" * 40_000 + 'Abe,"\nNowak,"\n', 40_002),
    ],
    ids=range(7),
)
def test_two_stray_quotes_stop(cli, content, line):
    said = refusal(cli, content)
    assert f"line {line}: a quoted cell runs over lines that look like rows" in said
    rows = tagged(cli, None, "--no-quoting", "-c", "surname")
    assert len(rows) >= len(content.split()) // (1 + (", " in content)) - 1


@pytest.mark.parametrize(
    "note",
    ["Via Roma 1\nMilano, Italy", "One, two\n\nthree, four\r\nfive", "a\nb", '{\n"a":1,"b":2\n}'],
)
@pytest.mark.parametrize("header", ["surname,note", "note,surname", "id,note,surname"])
def test_a_real_cell_of_several_lines_is_read(cli, note, header):
    rows = pd.DataFrame({"id": [1, 2], "surname": ["Rossi", "Ito"], "note": [note, "x"]})
    found = tagged(cli, rows[header.split(",")].to_csv(index=False))
    assert found["origin"].tolist() == ["Italian", "Japanese"]


def test_the_user_can_vouch_for_a_cell_that_looks_like_rows(cli):
    content = 'surname,note\nRossi,"a\nb,c"\n'
    assert "add --quoting" in refusal(cli, content)
    assert tagged(cli, content, "--quoting")["note"].tolist() == ["a\nb,c"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("city,surname\nRoma,Rossi\nWashington, DC,Tanaka\n", []),
        ("city,surname\nRoma,Rossi\nWashington,DC,Tanaka\n", []),
        ("city,surname\nRoma,Rossi\nWashington, DC,\n", []),
        ("city,surname,a,b\nRoma,Rossi,,\nWashington,DC,Tanaka,,\n", []),
        ("Roma,Rossi\nKobe,Ito\nWashington,DC,Tanaka\n", ["--no-header", "-c", "2"]),
    ],
)
def test_a_row_with_too_many_cells_stops(cli, content, options):
    assert re.search(r"line 3: \d cells, where the table has", refusal(cli, content, *options))


@pytest.mark.parametrize("rows", ["Roma,Rossi,\nKobe,Ito,\n", 'Roma,Rossi\nKobe,Ito,,""\n'])
def test_spare_blank_cells_are_no_fault(cli, rows):
    Path("in.csv").write_text("city,surname\n" + rows)
    found = pd.read_csv(io.StringIO(cli("tag", "in.csv").stdout))
    assert found["origin"].tolist() == ["Italian", "Japanese"]


@pytest.mark.parametrize(
    ("cell", "separator", "surnames"),
    [
        ("Suharto; Maria Rossi", ";", "Suharto|Rossi"),
        ("Ken; Maria Rossi", ";", "Ken|Rossi"),
        ("Ken and Maria Rossi", "and", "Ken|Rossi"),
        ("Suharto and Maria Rossi", ";", "Suharto|Rossi"),
        ("John and Maria Rossi", ";", "Rossi|Rossi"),
        ("Ken Ito & Maria Rossi & Acme Ltd", "&", "Ito|Rossi|"),
        ("J&uuml;rgen M&uuml;ller; Ken Ito", ";", "Müller|Ito"),
        (r"Hans M{\"u}ller & Ken Ito", ";", "Müller|Ito"),
    ],
)
def test_each_person_of_a_cell_keeps_their_own_surname(cli, cell, separator, surnames):
    content = f'year,authors\n2020,"{cell.replace(chr(34), chr(34) * 2)}"\n'
    rows = tagged(cli, content, *SPLIT[:-1], separator)
    assert "|".join(rows["origin_surname"].fillna("")) == surnames


def test_a_paper_with_5000_authors(cli):
    authors = "; ".join(["Ken Nakamura"] * 4000 + ["Maria Rossi"] * 1000)
    Path("in.csv").write_text(f"year,authors\n2020,{authors}\n")
    first = next(
        csv.DictReader(io.StringIO(cli("shares", "in.csv", *SPLIT, "--format", "csv").stdout))
    )
    assert (first["rows"], float(first["share"])) == ("5000", pytest.approx(0.8, abs=0.01))
    cli("tag", "in.csv", *SPLIT, "-o", "out.parquet")
    origins = pq.read_table("out.parquet", columns=["origin"])["origin"].to_pylist()
    assert origins == ["Japanese"] * 4000 + ["Italian"] * 1000


@pytest.mark.parametrize("header", ["authors\n", ""])
def test_one_column_is_not_cut_at_the_separator_of_its_people(cli, header):
    rows = tagged(cli, header + "Ann Rossi; Ken Ito\nJan Nowak; Eva Kral\n", *SPLIT[2:])
    assert rows["origin_surname"].tolist() == ["Rossi", "Ito", "Nowak", "Kral"]
    rows = tagged(cli, 'year;authors\n2020;"Ann Rossi; Ken Ito"\n', *SPLIT[2:])
    assert rows["origin_surname"].tolist() == ["Rossi", "Ito"]


@pytest.mark.parametrize(
    ("firsts", "each"),
    [("Carl;Min-ho", ["Carl", "Min-ho"]), (";Carl", ["", "Carl"]), ("Carl", ["", ""])],
)
def test_given_names_are_split_too(cli, model, firsts, each):
    options = ("-c", "last", "--given-column", "first", "--split-names", ";")
    rows = tagged(cli, f"last,first\nJung;Jung,{firsts}\n", *options)
    expected = model.predict(["Jung", "Jung"], given=each)
    assert rows["origin_p"].tolist() == pytest.approx(expected["origin_p"].tolist(), abs=1e-4)


@pytest.mark.parametrize("name", ["in.jsonl", "in.parquet"])
def test_an_array_of_names_is_several_people(cli, name):
    def save(cells):
        pq.write_table(pa.table({"authors": cells}), "in.parquet")
        Path("in.jsonl").write_text("".join(json.dumps({"authors": c}) + "\n" for c in cells))

    save([["Anna Rossi", "Ken Ito"], ["Ola Nowak"], [], None])
    rows = tagged(cli, None, *SPLIT[:3], name=name)
    assert rows["origin_status"].tolist() == ["several-names", "ok", "empty", "empty"]
    rows = tagged(cli, None, *SPLIT, name=name)
    assert rows["origin"].fillna("").tolist() == ["Italian", "Japanese", "Polish", "", ""]
    for cells in ([None, [{"family": "Ito"}]], [None, {"family": "Ito"}], [None, [["Ito"]]]):
        save(cells)
        assert " 2: 'authors' holds objects" in refusal(cli, None, *SPLIT, name=name)


@pytest.mark.parametrize(
    "content",
    [
        '{"data": [{"surname": "Rossi"}, {"surname": "Ito"}], "name": "Export"}',
        '{"name": "Export", "result": {"names": ["Rossi", "Ito"]}}',
    ],
)
def test_an_object_that_wraps_the_rows_is_no_row(cli, content):
    assert "is a single JSON object" in refusal(cli, content, name="in.json")
    assert len(tagged(cli, '{"surname": "Rossi", "tags": ["a"]}', name="in.jsonl")) == 1


def test_a_folder_is_read_whole_and_without_its_notes(cli):
    for place, surname in (("parts/year=1", "Rossi"), ("elsewhere", "Ito")):
        Path(place).mkdir(parents=True)
        pq.write_table(pa.table({"surname": [surname]}), f"{place}/0.parquet")
    Path("parts/year=2").symlink_to("../elsewhere")
    Path("parts/notes.txt").write_text("Exported by hand\n")
    assert tagged(cli, None, name="parts")["surname"].tolist() == ["Rossi", "Ito"]
    Path("parts/latest").symlink_to("year=1")
    assert "would be read twice" in refusal(cli, None, name="parts")

    Path("lists").mkdir()
    for name in ("Italian", "Polish", "README", "LICENSE"):
        Path(f"lists/{name}.txt").write_text("Rossi\n")
    assert tagged(cli, None, name="lists")["label"].tolist() == ["Italian", "Polish"]
    pq.write_table(pa.table({"surname": ["Ito"]}), "lists/0.parquet")
    assert "both Parquet parts and lists" in refusal(cli, None, name="lists")


def test_na_in_a_column_is_no_country(cli, model):
    markers = ["", "NA", "N/A", "n/a", "#N/A", "NULL", "N.A."]
    content = "surname,country\n" + "".join(f"Lee,{c}\n" for c in [*markers, "NAM", "Namibia"])
    chances = tagged(cli, content, "--country-column", "country")["origin_p"].tolist()
    anywhere, there = (model.rank("Lee", country=c)[0][1] for c in (None, "NA"))
    assert abs(anywhere - there) > 0.05
    assert chances == pytest.approx([anywhere] * len(markers) + [there] * 2, abs=1e-4)
    assert "no prior" in refusal(cli, None, "--country", "N/A")


def test_every_iso_code_and_some_former_states_have_a_prior(scorer):
    row = scorer.countries.known_row
    for country in pycountry.countries:
        assert row(country.alpha_2) == row(country.alpha_3) == row(country.name) >= 0
    nearest = {"Northern Ireland": "GB", "West Germany": "DE", "Jersey": "GB", "Réunion": "FR"}
    assert list(map(row, nearest)) == list(map(row, nearest.values()))


def test_two_columns_to_group_by_both_count_and_no_other_option_is_repeated(cli):
    Path("in.csv").write_text("venue,year,surname\nA,1,Rossi\nB,1,Ito\nA,2,Nowak\n")
    options = ("--by", "venue", "--by", "year", "--format", "csv", "--plot", "a.png")
    found = pd.read_csv(io.StringIO(cli("shares", "in.csv", *options).stdout))
    assert found.groupby(["venue", "year"])["origin"].first().to_dict() == {
        ("A", 1): "Italian", ("A", 2): "Polish", ("B", 1): "Japanese",
    }  # fmt: skip
    for repeated in ("-c 1 --column 3", "--country US --country=DE", "--header --no-header"):
        assert "is given 2 times" in refusal(cli, None, *repeated.split())
    assert "is given 2 times" in cli("ui", "--port", "1", "--port", "2", fails=True).stderr


@pytest.mark.parametrize(
    ("cell", "surname"),
    [
        (r"\href{https://example.org}{Maria Rossi}", "Rossi"),
        (r"CORP\nowak", "nowak"),
        (r"Lech Wa\l{}\k{e}sa\thanks{On leave}", "Wałęsa"),
        (r"{\bf Nguy\~{\^e}n}, An", "Nguyễn"),
        (r"J.~Garc\'{\i}a", "García"),
    ],
)
def test_a_backslash_keeps_the_name(model, cell, surname):
    assert model.predict([cell], full_name=True)["origin_surname"].item() == surname


@given(st.lists(st.sampled_from([*"\\{}$%&^' a", "href", "sqrt", "frac", "begin", "verb", "c"])))
def test_no_latex_ends_a_file(model, parts):
    assert model.predict(["".join(parts), "Rossi"], full_name=False)["origin"][1] == "Italian"


@pytest.mark.parametrize("missing", [pd.NA, float("nan"), pd.NaT, ""])
def test_rank_takes_missing_values(model, missing):
    assert model.rank("Lee", given=missing, country=missing) == model.rank("Lee")


@pytest.mark.parametrize(
    "rows", ["Italian,South,\nPolish,East,\n", "Italian,South\nPolish,East,\n"]
)
def test_a_map_with_a_trailing_separator(cli, rows):
    Path("map.csv").write_text(rows)
    result = cli("shares", "-", "--map", "map.csv", "--format", "csv", input="Nowak\n")
    assert result.stdout.splitlines()[1].startswith("East,")


_PERSON = st.sampled_from([
    ("Rossi", "Maria"), ("Jung", "Carl"), ("Jung", "Min-ho"), ("Suharto", ""), ("王", ""),
    ("Wałęsa", "Lech"), ("Lee", "Ann"), ("Anonymous", ""), ("Acme Ltd", ""), ("ᏣᎳᎩ", ""),
])  # fmt: skip
_ROW = st.tuples(
    st.lists(_PERSON, min_size=1, max_size=3),
    st.sampled_from(["", "US", "KR", "NA", "Atlantis"]),
    st.sampled_from(["", "a, b", 'say "hi"', "two\nlines", "x;y"]),
)


def _save(table, ending):
    if ending == "parquet":
        table.to_parquet("in.parquet")
    elif ending == "xlsx":
        book = openpyxl.Workbook()
        for row in [list(table), *table.to_numpy().tolist()]:
            book.active.append(row)
        book.save("in.xlsx")
    elif ending in ("json", "jsonl"):
        table.to_json(f"in.{ending}", orient="records", lines=ending == "jsonl")
    else:
        table.to_csv(f"in.{ending}", sep={"csv": ",", "tsv": "\t", "txt": ";"}[ending], index=False)


@settings(max_examples=60)
@given(
    st.lists(_ROW, min_size=1, max_size=5),
    st.sampled_from(["csv", "tsv", "txt", "jsonl", "json", "parquet", "xlsx"]),
    st.sampled_from(["surnames", "given", "full"]),
    st.booleans(),
    st.booleans(),
)
def test_everyone_is_answered_or_reported_and_keeps_their_own_answer(
    cli, model, rows, ending, style, split, by_country
):
    rows = [(people if split else people[:1], *rest) for people, *rest in rows]
    as_cell = list if split and ending in ("jsonl", "json", "parquet") else "; ".join

    def typed(surname, first):
        return f"{first} {surname}".strip() if style == "full" else surname

    table = pd.DataFrame(
        {
            "id": str(number),
            "authors": as_cell([typed(*person) for person in people]),
            "first": as_cell([first for _, first in people]),
            "country": country,
            "note": note,
        }
        for number, (people, country, note) in enumerate(rows)
    )
    _save(table, ending)
    options = ["-c", "authors", "--full-name" if style == "full" else "--no-full-name"]
    options += ["--given-column", "first"] * (style == "given") + ["--split-names", ";"] * split
    options += ["--country-column", "country"] * by_country

    alone = pd.concat(
        model.predict(
            [typed(surname, first)],
            full_name=style == "full",
            given=[first] if style == "given" else None,
            country=country if by_country and country in ("US", "KR") else None,
        ).assign(id=number)
        for number, (people, country, _) in enumerate(rows)
        for surname, first in people
    )
    found = tagged(cli, None, *options, name=f"in.{ending}").astype({"id": int, "origin_p": float})
    for field in ("id", "origin", "origin_status"):
        assert found[field].fillna("").tolist() == alone[field].fillna("").tolist()
    assert found["origin_p"].tolist() == pytest.approx(
        alone["origin_p"].tolist(), abs=1e-4, nan_ok=True
    )

    if answered := alone["origin"].notna().sum():
        result = cli("shares", f"in.{ending}", *options, "--format", "csv")
        assert set(pd.read_csv(io.StringIO(result.stdout))["rows"]) == {answered}
        left_out = re.findall(r"(\d+) [a-z]", result.stderr.partition("Left out:")[2])
        assert answered + sum(map(int, left_out)) == len(alone)
