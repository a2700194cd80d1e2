import csv
import datetime
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from conftest import run

SHEET = "xl/worksheets/sheet1.xml"
BOOK = "xl/workbook.xml"
NEW = ["origin", "origin_p", "origin_status"]


def workbook(rows, corner="A1"):
    book = xlsxwriter.Workbook("in.xlsx")
    sheet = book.add_worksheet()
    top, left = xlsxwriter.utility.xl_cell_to_rowcol(corner)
    for number, row in enumerate(rows, top):
        sheet.write_row(number, left, row)
    return book, sheet


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(part, change):
    content = parts("in.xlsx")
    content[part] = change(content[part])
    with zipfile.ZipFile("in.xlsx", "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def tagged(cli, *options, source="in.xlsx"):
    cli("tag", source, "-o", "out.xlsx", *options)
    return openpyxl.load_workbook("out.xlsx").active


def records(cli, *options):
    lines = cli("tag", "in.xlsx", "--format", "jsonl", *options).stdout.splitlines()
    return list(map(json.loads, lines))


def save_rich_workbook():
    book, sheet = workbook([["Staff"], [], ["surname", "pay"], ["Rossi", 2], [], ["Tanaka", 3]])
    sheet.write("C3", "double", book.add_format({"bold": True}))
    sheet.write_formula("C4", "=B4*2", book.add_format({"num_format": "0.0%"}), 4)
    sheet.write_url("C6", "https://example.org/", string="page")
    sheet.write_comment("A4", "a comment")
    sheet.set_row(5, options={"hidden": True})
    sheet.set_column("D:XFD", options={"hidden": True})
    sheet.autofilter("A3:C6")
    for cell in ("E4", "K4", "A9"):
        sheet.write_blank(cell, None, book.add_format({"bg_color": "red"}))
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=Sheet1!$B$4:$B$6"})
    book.add_worksheet("Chart").insert_chart("A1", chart)
    book.close()


def test_columns_are_added_and_the_rest_of_the_workbook_stays(cli):
    save_rich_workbook()
    sheet = tagged(cli)
    expected = parts("in.xlsx") | {SHEET: b""}
    expected[BOOK] = expected[BOOK].replace(b"$A$3:$C$6", b"$A$3:$F$6")
    assert parts("out.xlsx") | {SHEET: b""} == expected
    assert [cell.value for cell in sheet[3]][3:6] == NEW
    assert [cell.value for cell in sheet["D"]][3:6] == ["Italian", None, "Japanese"]
    assert 0.5 < sheet["E4"].value <= 1
    assert (sheet["C4"].value, sheet["C4"].number_format) == ("=B4*2", "0.0%")
    assert openpyxl.load_workbook("out.xlsx", data_only=True).active["C4"].value == 4
    assert sheet["C6"].hyperlink.target == "https://example.org/"
    assert sheet.row_dimensions[6].hidden
    assert sheet["D3"].font.bold
    assert sheet["K4"].fill.fgColor.rgb == sheet["A9"].fill.fgColor.rgb == "FFFF0000"
    assert [(c.min, c.hidden) for c in sheet.column_dimensions.values()] == [(4, False), (7, True)]
    assert sheet.auto_filter.ref == "A3:F6"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_the_result(cli, tmp_path):
    save_rich_workbook()
    tagged(cli)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "csv", "out.xlsx")
    assert re.search(r"Rossi,2,400[.0]*%,Italian,0\.\d+,ok", Path("out.csv").read_text())


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: re.sub(rb"(</c>|</row>)", rb"\1\n  ", xml),
        lambda xml: xml.replace(b"</sheetData>", b'<row r="9" ht="30"/></sheetData>'),
    ],
    ids=["no references", "a prefix", "indented", "a self-closed row"],
)
def test_sheets_as_other_programs_write_them(cli, change):
    book, sheet = workbook([["surname", "zip"], ["Rossi"], ["Tanaka", 7]])
    sheet.write("B2", 501, book.add_format({"num_format": "00000"}))
    book.close()
    rewrite(SHEET, change)
    assert [row[:3] for row in tagged(cli).values][:3] == [
        ("surname", "zip", "origin"),
        ("Rossi", 501, "Italian"),
        ("Tanaka", 7, "Japanese"),
    ]
    assert records(cli)[0]["zip"] == "00501"


def test_an_excel_table_takes_in_the_new_columns(cli):
    book, sheet = workbook([[], ["Rossi", 1]])
    sheet.add_table("A1:B2", {"columns": [{"header": "surname"}, {"header": "n"}]})
    book.close()
    (table,) = tagged(cli).tables.values()
    assert table.ref == table.autoFilter.ref == "A1:E2"
    assert table.column_names == ["surname", "n", *NEW]


def test_a_formula_with_empty_text_is_not_written_over(cli):
    book, sheet = workbook([["surname", "n"], ["Rossi", 1]])
    sheet.write_formula("C2", '=""', None, "gone")
    book.close()
    rewrite(SHEET, lambda xml: xml.replace(b"gone", b""))
    assert [cell.value for cell in tagged(cli)[2]][2:4] == ['=""', "Italian"]


def test_a_workbook_keeps_its_values_and_text_stays_text(cli):
    moment = datetime.datetime(2020, 1, 2, 3, 4)
    cells = ["Al =R<s&_x0041_", "00501", 1.1, True, moment, "=1+1", "#N/A", "<r>a</r>", "a\nb"]
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("People")
    for row in (["A title"], [], ["Surname", *"abcdefgh"], cells):
        sheet.append(row)
    sheet["F4"].data_type = "s"
    book.save("in.xlsx")
    assert "Sheet, People" in cli("tag", "in.xlsx", fails=True).stderr
    cli("tag", "in.xlsx", "--sheet", "people", "-o", "out.xlsx", "--full-name", "--prefix", "=<")
    written = openpyxl.load_workbook("out.xlsx")["People"]
    assert [cell.value for cell in written[4]][1:9] == cells[1:]
    assert written["J3"].value.startswith("=<origin")
    assert {cell.data_type for cell in (written["F4"], written["J3"], *written[3])} == {"s"}


def test_columns_count_from_a_and_stay_in_place(cli):
    workbook([["who", "n"], ["Rossi", 1]], "C3")[0].close()
    sheet = tagged(cli, "-c", 3, "--header")
    assert [sheet[cell].value for cell in ("C4", "E3", "E4")] == ["Rossi", "origin", "Italian"]


def test_a_sheet_with_no_header_keeps_its_rows_in_place(cli):
    workbook([["Rossi"], ["Tanaka"]])[0].close()
    assert "From column B come origin" in cli("tag", "in.xlsx", "-o", "out.xlsx").stderr
    assert openpyxl.load_workbook("out.xlsx").active["B1"].value == "Italian"


def test_macros_stay_in_a_file_named_for_them(cli):
    workbook([["surname"], ["Rossi"]])[0].close()
    assert ".xlsx" in cli("tag", "in.xlsx", "-o", "out.xlsm", fails=True).stderr
    plain = b"openxmlformats-officedocument.spreadsheetml.sheet.main"
    rewrite("[Content_Types].xml", lambda x: x.replace(plain, b"ms-excel.sheet.macroEnabled.main"))
    assert ".xlsm" in cli("tag", "in.xlsx", "-o", "out.xlsx", fails=True).stderr
    cli("tag", "in.xlsx", "-o", "out.xlsm")
    assert openpyxl.load_workbook("out.xlsm").active["B2"].value == "Italian"


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (2134, "00000", "02134"),
        (1234567, "00000", "1234567"),
        (12345678, r"000\-00\-0000", "012-34-5678"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (2134, "#,##0.00", "2134"),
        (2.5, "000", "2.5"),
        (-5000, "dd/mm/yyyy", "1886-04-22"),
    ],
)
def test_a_csv_shows_what_the_format_showed(cli, number, code, shown):
    book, sheet = workbook([["surname", "value"], ["Müller"]])
    sheet.write("B2", number, book.add_format({"num_format": code}))
    book.close()
    cli("tag", "in.xlsx", "-o", "out.csv")
    text = Path("out.csv").read_bytes().decode()
    assert text.startswith("\ufeffsurname")  # the mark by which Excel knows UTF-8
    assert f"Müller,{shown},German" in text


def test_an_error_cell_is_kept_but_is_no_name(cli):
    book, sheet = workbook([["surname", "n"], ["Rossi", 1]])
    sheet.write_formula("A3", "=nope()", None, "#NAME?")
    book.close()
    cli("tag", "in.xlsx", "-o", "out.parquet")
    row = pq.read_table("out.parquet").to_pylist()[1]
    assert (row["surname"], row["origin"], row["origin_status"]) == ("#NAME?", None, "empty")


def test_a_formula_with_no_result_is_not_an_empty_name(cli):
    book = openpyxl.Workbook()
    for row in (["surname", "tidy"], ["Rossi", "=TRIM(A2)"], [None, "=TRIM(A3)"]):
        book.active.append(row)
    book.save("in.xlsx")
    assert "cell B2: a formula with no" in cli("tag", "in.xlsx", "-c", "tidy", fails=True).stderr
    assert "2 formulas have no saved result" in cli("tag", "in.xlsx").stderr
    assert [cell.value for cell in tagged(cli)[2]][:3] == ["Rossi", "=TRIM(A2)", "Italian"]


def test_a_merged_cell_fills_its_rows_but_not_its_columns(cli):
    book, sheet = workbook([["city", "surname"], ["", "Rossi"], ["", "Tanaka"], [], ["Ely", "Lee"]])
    sheet.merge_range("A2:A3", "Rome")
    sheet.merge_range("A4:D4", "Retired")
    book.close()
    assert [(row["city"], row["surname"]) for row in records(cli)] == [
        ("Rome", "Rossi"),
        ("Rome", "Tanaka"),
        ("Retired", ""),
        ("Ely", "Lee"),
    ]
    assert tagged(cli)["E2"].value == "Italian"


def test_more_columns_than_excel_holds(cli):
    rows = [["surname", *(f"c{n}" for n in range(16_382))], ["Rossi", *["1"] * 16_382]]
    workbook(rows)[0].close()
    Path("in.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    for source in ("in.csv", "in.xlsx"):
        assert "at most 16,384 columns" in cli("tag", source, "-o", "out.xlsx", fails=True).stderr


@pytest.mark.parametrize(
    ("cells", "delimiter", "stored"),
    [
        (["7", "-2.5", "NA"], ",", [7, -2.5, "NA"]),
        (["2,5", "3"], ";", [2.5, 3]),
        (["02134", "12345"], ",", None),
        (["1.200", "3"], ",", None),
        (["12345678901234567890"], ",", None),
        (["+4930123", "1E5", "=1+1", "<r>a</r>"], ",", None),
    ],
)
def test_numbers_from_csv_are_numbers_where_that_loses_nothing(cli, cells, delimiter, stored):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [["surname", "value", "price"], *(["Rossi", cell, "1.10"] for cell in cells)]
    )
    Path("in.csv").write_text(text.getvalue())
    sheet = tagged(cli, source="in.csv")
    assert [cell.value for cell in sheet["B"][1:]] == (stored or cells)
    assert "f" not in {cell.data_type for cell in sheet["B"]}
    assert (sheet["C2"].value, sheet["C2"].number_format) == (1.1, "0.00")


def test_a_date_that_excel_cannot_hold_is_written_as_text(cli):
    born = [datetime.date(1850, 6, 1), datetime.date(1950, 6, 1)]
    pq.write_table(pa.table({"surname": ["Rossi"] * 2, "born": born}), "in.parquet")
    written = [cell.value for cell in tagged(cli, source="in.parquet")["B"][1:]]
    assert written == ["1850-06-01", datetime.datetime(1950, 6, 1)]


@pytest.mark.parametrize("source", ["in.csv", "in.xlsx"])
def test_a_workbook_stores_probabilities_with_four_decimals(cli, source):
    Path("in.csv").write_text("surname\nRossi\nNakamura\nKowalski\n")
    cli("tag", "in.csv", "-o", "in.xlsx", "--prefix", "old_")
    cli("tag", source, "-o", "out.xlsx")
    header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    stored = [row[header.index("origin_p")] for row in rows]
    assert stored == [round(chance, 4) for chance in stored]


@pytest.mark.parametrize(
    ("title", "written"),
    [
        ("Members of the association in 2024", "Members of the association in 2"),
        ("2024/25 [a]: *?\\", "2024_25 _a__ ___"),
        ("'Members of the Roman societies' list", "Members of the Roman societies"),
        ("Members of the association in 😀", "Members of the association in "),
        ("History", "History_"),
        ("'", "Sheet1"),
    ],
)
def test_an_ods_sheet_gets_a_title_that_excel_allows(cli, title, written):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    rows = "".join(
        f'<table:table-row><table:table-cell office:value-type="string"><text:p>{text}</text:p>'
        "</table:table-cell></table:table-row>"
        for text in ("surname", "Rossi")
    )
    with zipfile.ZipFile("in.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="{title}">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    sheet = tagged(cli, source="in.ods")
    assert (sheet.title, sheet["B2"].value) == (written, "Italian")
