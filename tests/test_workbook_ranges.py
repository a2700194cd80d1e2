"""Filters, tables, totals and formulas around the columns that `tag` adds to a workbook."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from conftest import run
from test_workbooks import BOOK, NEW, SHEET, parts, records, rewrite, tagged, workbook

from onoma.tables.labelled import read_labelled
from onoma.tables.table import ReadOptions

HEADER = ["surname", "first", "n"]
PEOPLE = [["Rossi", "Maria", 3], ["Tanaka", "Ken", 1], ["Kowalski", "Ewa", 2], ["Müller", "Jo", 4]]
ORIGINS = {"Kowalski": "Polish", "Müller": "German", "Rossi": "Italian", "Tanaka": "Japanese"}
TABLE = "xl/tables/table1.xml"

# Recalculates each workbook, and sorts it by the range that LibreOffice's filter buttons use.
SYSTEM_PYTHON = "/usr/bin/python3"  # the one that has LibreOffice's bindings
DRIVER = """
import json, os, pathlib, subprocess, sys, time, uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.table import TableSortField

def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(1200):
        try:
            return resolver.resolve(f"uno:{pipe}StarOffice.ServiceManager")
        except NoConnectException:
            time.sleep(0.1)

def cells(sheet):
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(True)
    return cursor.DataArray

def sort(sheet, database):
    area = database.DataArea
    bottom = area.EndRow - database.TotalsRow
    rows = sheet.getCellRangeByPosition(area.StartColumn, area.StartRow, area.EndColumn, bottom)
    fields = uno.Any("[]com.sun.star.table.TableSortField", (TableSortField(IsAscending=True),))
    options = {"SortFields": fields, "ContainsHeader": database.ContainsHeader}
    rows.sort([PropertyValue(Name=name, Value=value) for name, value in options.items()])

pipe = f"pipe,name=onoma{os.getpid()};urp;"
profile = "-env:UserInstallation=" + pathlib.Path("profile").absolute().as_uri()
office = subprocess.Popen(["soffice", profile, "--headless", "--accept=" + pipe], stdout=2)
desktop = connect(pipe).createInstance("com.sun.star.frame.Desktop")
try:
    for path in sys.argv[1:]:
        book = desktop.loadComponentFromURL(pathlib.Path(path).absolute().as_uri(), "_blank", 0, ())
        sheet = book.Sheets[0]
        book.calculateAll()
        calculated = [cells(each) for each in book.Sheets]
        filters = book.getPropertyValue("UnnamedDatabaseRanges")
        if filters.hasByTable(0):
            sort(sheet, filters.getByTable(0))
        for name in book.DatabaseRanges.ElementNames:
            sort(sheet, book.DatabaseRanges[name])
        print(json.dumps({"calculated": calculated, "sorted": cells(sheet)}))
        book.close(True)
finally:
    desktop.terminate()
    office.wait()
"""


@pytest.fixture(scope="module")
def _libreoffice_is_here():
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    if run(
        SYSTEM_PYTHON, "-c", "import importlib.util as u; exit(not u.find_spec('uno'))", check=False
    ).returncode:
        pytest.skip("LibreOffice's Python bindings (python3-uno) are not installed")


needs_libreoffice = pytest.mark.usefixtures("_libreoffice_is_here")


def in_libreoffice(*paths):
    lines = run(SYSTEM_PYTHON, "-c", DRIVER, *paths).stdout.splitlines()
    return dict(zip(paths, map(json.loads, lines), strict=True))


def convert(path, folder, *options):
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    run(
        "soffice", profile, "--headless", *options, "--convert-to", "xlsx", "--outdir", folder, path
    )


def save(filter=None, tables=(), cells=(), names=(), elsewhere=(), corner="A1", header=True):
    book, sheet = workbook([HEADER, *PEOPLE] if header else PEOPLE, corner)
    if filter:
        sheet.autofilter(filter)
    for area, options in dict(tables).items():
        sheet.add_table(area, options)
    for cell, value in dict(cells).items():
        sheet.write(cell, value)
    for name, meaning in dict(names).items():
        book.define_name(name, meaning)
    if elsewhere:
        book.add_worksheet("Ann's sums").write_column("A1", elsewhere)
        book.add_worksheet("Last")
    book.close()


def columns(*headers):
    return {"columns": [{"header": header} for header in headers]}


OWN = columns(*HEADER)
CODES = columns("code", "meaning")
WITH_TOTALS = {
    "total_row": True,
    "columns": [
        {"header": "surname", "total_string": "Ergebnis"},
        {"header": "first"},
        {"header": "n", "total_function": "sum", "total_value": 10},
    ],
}


def refusal(cli, *options):
    message = cli("tag", "in.xlsx", "-o", "out.xlsx", "--sheet", 1, *options, fails=True).stderr
    assert "-o tagged.csv" in message
    assert not Path("out.xlsx").exists()
    return message


def ranges(part):
    return re.findall(r'<(\w+) [^>]*?\bref="([^"]*)"', parts("out.xlsx")[part].decode())


def defined_names():
    return dict(
        re.findall(r'<definedName name="(.*?)".*?>(.*?)<', parts("out.xlsx")[BOOK].decode())
    )


SORTABLE = {
    "filter": {"filter": "A1:C5"},
    "wide": {"filter": "A1:E5"},
    "very wide": {"filter": "A1:Z1000"},
    "narrow": {"filter": "A1:B5"},
    "one column": {"filter": "A1:A5"},
    "dated title": {
        "filter": "A3:C7",
        "corner": "A3",
        "cells": {"A1": "Staff list", "F1": "2026-05"},
    },
    "far note": {"filter": "A1:C5", "cells": {"H3": "check later"}},
    "table": {"tables": {"A1:C5": OWN}},
    "totals": {"tables": {"A1:C6": WITH_TOTALS}},
    "far table": {"tables": {"A1:C5": OWN, "H1:I3": CODES}},
}


@needs_libreoffice
def test_origins_stay_with_their_rows_when_libreoffice_sorts(cli):
    outputs = []

    def tag(case, source="in.xlsx"):
        outputs.append(f"{case}.xlsx")
        cli("tag", source, "-o", outputs[-1])

    for case, layout in SORTABLE.items():
        save(**layout)
        tag(case)
    save("A1:C5")
    rewrite(SHEET, lambda xml: xml.replace(b'Filter ref="A1:C5"', b'Filter ref="$A$1:$C$5"'))
    tag("Google Sheets")
    convert("in.xlsx", "saved")
    tag("filter by LibreOffice", "saved/in.xlsx")
    save(**SORTABLE["totals"])
    convert("in.xlsx", "saved")
    tag("table by LibreOffice", "saved/in.xlsx")
    for case, result in in_libreoffice(*outputs).items():
        found = [(row[0], row[3]) for row in result["sorted"] if row[0] in ORIGINS]
        assert found == sorted(ORIGINS.items()), case


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$A$1:$C$5", "$A$1:$F$5"),
        ("A:C", "A:F"),
        ("A1", "A1:F1"),
        ("A1:Z9", "A1:Z9"),
        ("C1:C5", "C1:C5"),
    ],
)
def test_a_filter_on_the_names_is_widened_in_its_own_form(cli, old, new):
    save("A1:C5")
    rewrite(
        SHEET, lambda xml: xml.replace(b'Filter ref="A1:C5"', b'Filter ref="%s"' % old.encode())
    )
    cli("tag", "in.xlsx", "-o", "out.xlsx")
    assert ("autoFilter", new) in ranges(SHEET)


def test_views_and_saved_sorts_are_widened(cli):
    save("A1:C5", names={"Z_1_.wvu.FilterData": "=Sheet1!$A$1:$B$5"})
    views = (
        b'<sortState ref="A2:C5"><sortCondition ref="C2:C5"/></sortState><customSheetViews>'
        b'<customSheetView guid="{1}" filter="1"><autoFilter ref="$A$1:$B$5"/></customSheetView>'
        b"</customSheetViews><pageMargins"
    )
    rewrite(SHEET, lambda xml: xml.replace(b"<pageMargins", views))
    with zipfile.ZipFile("in.xlsx", "a") as archive:
        archive.writestr(
            "xl/views.xml", '<namedSheetView><nsvFilter ref="A1:C5"/></namedSheetView>'
        )
        archive.writestr(
            "xl/worksheets/_rels/sheet1.xml.rels",
            '<Relationships><Relationship Id="a" Type="x/namedSheetView" Target="../views.xml"/></Relationships>',
        )
    cli("tag", "in.xlsx", "-o", "out.xlsx")
    assert ranges(SHEET)[1:] == [
        ("autoFilter", "A1:F5"),
        ("sortState", "A2:F5"),
        ("sortCondition", "C2:C5"),
        ("autoFilter", "$A$1:$F$5"),
    ]
    assert ranges("xl/views.xml") == [("nsvFilter", "A1:F5")]
    assert defined_names()["Z_1_.wvu.FilterData"] == "Sheet1!$A$1:$F$5"


def test_names_for_the_range_are_widened_unless_a_formula_uses_them(cli):
    same = {
        "Counted": "Sheet1!$A$1:$C$5",
        "Surnames": "Sheet1!$A$2:$A$5",
        "Other": "Last!$A$1:$C$5",
    }
    names = {"Staff": "Sheet1!$A$2:$C$5", **same}
    save("A1:C5", names=names, elsewhere=["=COUNTA(counted)"])
    tagged(cli, "--sheet", 1)
    widened = {"Staff": "Sheet1!$A$2:$F$5", "_xlnm._FilterDatabase": "Sheet1!$A$1:$F$5"}
    assert defined_names() == same | widened


@pytest.mark.parametrize(
    ("layout", "options", "cause"),
    [
        ({"filter": "A1:C5", "cells": {"E3": "check later"}}, (), "column E is in use"),
        ({"filter": "A1:C5", "cells": {"G3": "would touch"}}, (), "column G is in use"),
        ({"tables": {"A1:C5": OWN, "E1:F3": CODES}}, (), "another table, at E1:F3"),
        ({"tables": {"E1:F3": CODES}}, (), "another table, at E1:F3"),
        ({"filter": "E1:F5"}, (), "another table, at E1:F5"),
        ({"tables": {"A1:B5": columns("surname", "first")}}, (), "column C is in use"),
        ({"tables": {"A1:C5": OWN, "A8:C9": OWN}}, (), "row 8 heads the table Table2"),
        ({"tables": {"A1:C5": OWN}}, ("--no-header", "-c", 1), "Add --header"),
        ({"filter": "B1:C5"}, ("--given-column", "first"), "only some of the columns"),
    ],
)
def test_tag_stops_where_the_columns_could_not_sort_with_the_names(cli, layout, options, cause):
    save(**layout)
    assert cause in refusal(cli, *options)


def test_a_table_that_a_query_fills_is_not_extended(cli):
    save(tables={"A1:C5": OWN})
    rewrite(TABLE, lambda xml: xml.replace(b"<table ", b'<table tableType="queryTable" '))
    assert "filled by a query" in refusal(cli)


def test_a_pivot_table_is_another_table(cli):
    save(cells={"E1": "Row Labels"})
    with zipfile.ZipFile("in.xlsx", "a") as archive:
        archive.writestr(
            "xl/pivot.xml", '<pivotTableDefinition><location ref="E1:F4"/></pivotTableDefinition>'
        )
        archive.writestr(
            "xl/worksheets/_rels/sheet1.xml.rels",
            '<Relationships><Relationship Id="a" Type="x/pivotTable" Target="../pivot.xml"/></Relationships>',
        )
    assert "another table, at E1:F4" in refusal(cli)


@pytest.mark.parametrize(
    ("other", "corner", "own"), [("H1:I3", "A1", "A1:C5"), ("A1:B3", "D1", "D1:F5")]
)
def test_only_the_table_of_the_names_grows(cli, other, corner, own):
    save(tables={own: OWN, other: CODES}, corner=corner)
    tables = tagged(cli).tables
    assert tables["Table1"].column_names == [*HEADER, *NEW]
    assert tables["Table2"].ref == other


def test_a_table_with_no_header_row_takes_in_the_new_columns(cli):
    save(tables={"A1:C4": {"header_row": False}}, header=False)
    sheet = tagged(cli, "--no-header", "-c", 1)
    table = sheet.tables["Table1"]
    assert (table.ref, table.column_names[3:], sheet["D1"].value) == ("A1:F4", NEW, "Italian")


def test_the_gap_under_a_filter_stays_blank(cli):
    save("A1:C5", cells={"C7": "=SUM(C2:C5)"})
    assert not any(cell.value for cell in tagged(cli)[6])


def test_a_totals_row_is_no_person(cli):
    save(tables={"A1:C5": OWN})
    without = cli("shares", "in.xlsx", "--weight", "n").output
    save(tables={"A1:C6": WITH_TOTALS})
    assert cli("shares", "in.xlsx", "--weight", "n").output == without
    assert [row["surname"] for row in records(cli)] == [row[0] for row in PEOPLE]
    assert "A6:C6 is an Excel table's totals row" in cli("tag", "in.xlsx").stderr
    rows = read_labelled("in.xlsx", ReadOptions(), "surname", "first", ())
    assert list(rows["surname"]) == [row[0] for row in PEOPLE]


@pytest.mark.parametrize("cells", [{}, {"J6": "checked"}])
def test_a_totals_row_stays_in_its_table_with_no_answer(cli, cells):
    save(tables={"A1:C6": WITH_TOTALS}, cells={"A7": "Ito", **cells})
    sheet = tagged(cli)
    table = sheet.tables["Table1"]
    assert (table.ref, table.autoFilter.ref, table.totalsRowCount) == ("A1:F6", "A1:F5", 1)
    assert [cell.value for cell in sheet[6]][:6] == [
        "Ergebnis",
        None,
        "=SUBTOTAL(109,[n])",
        *[None] * 3,
    ]
    assert sheet["D7"].value == "Japanese"


def test_a_person_beside_another_tables_totals_is_kept(cli):
    totals = {"total_row": True, "columns": [{"header": "code", "total_string": "Total"}]}
    save(tables={"H1:H3": totals})
    assert [cell.value for cell in tagged(cli)["D"]][1:] == [ORIGINS[row[0]] for row in PEOPLE]


# The new cells are D1:F5. Each formula stands on a second sheet.
NAMES = {
    "Wide": "=Sheet1!$A:$Z",
    "Through": "=SUM(Wide)",
    "Moving": "=Sheet1!A$2",
    "Growing": "=OFFSET(Sheet1!$A$1,0,0,COUNTA(Sheet1!$A:$A),3)",
}
HARMLESS = [
    "=SUM(Sheet1!C:C)+SUM(Sheet1!G:Z)+SUM(Sheet1!A6:Z9)+SUM(Sheet1!7:8)",
    "=SUM(D1:F5,Last!D1:F5)+IFERROR(SUM('Ann''s sums:Last'!E2),0)",
    '=LEN("Sheet1!D2")+LOG10(100)',
    '=VLOOKUP("Rossi",Sheet1!A:Z,3,0)+VLOOKUP(TRIM("Rossi"),Wide,3,FALSE)',
    '=VLOOKUP("Rossi",Table1[],3,0)+INDEX(Table1,2,3)',
    "=SUM(Table1[n])+ROWS(Table1[])+COUNTA(Table1[[#Headers],[surname]:[n]])",
    "=COUNTA(Growing)",
    "=SUM(Sheet1!C2:INDEX(Sheet1!C:C,4))",
]
CHANGED = [
    "=SUM(Sheet1!C2:N2)",
    "=SUM(sheet1!$E:$E)",
    "=COUNTA('Sheet1'!1:1)",
    "=SUM(Sheet1:Last!E2)",
    '=VLOOKUP("Rossi",Sheet1!A:Z,4,0)',
    '=VLOOKUP("Rossi",Sheet1!A:Z,2+2,0)',
    "=SUM(INDEX(Sheet1!A:Z,2,0))",
    "=COUNTA(Table1[])",
    "=COLUMNS(Table1)",
    "=Through",
    '=INDIRECT("Sheet1!D"&2)',
    "=OFFSET(Sheet1!A1,1,3)",
    "=COUNTA(OFFSET(Sheet1!A1,0,0,1,2*3))",
    "=OFFSET(INDEX(Sheet1!A:A,1),1,3)",
    "=OFFSET(Table1[n],0,1,1,1)",
    "=SUM(Sheet1!C2:INDEX(Sheet1!Z:Z,4))",
]


def save_with(formulas):
    save(tables={"A1:C5": OWN}, names=NAMES, elsewhere=formulas)


@pytest.mark.parametrize("formula", [*CHANGED, "=Moving", "=COUNTA(Table1[#Headers])"])
def test_tag_stops_where_a_formula_would_read_the_new_cells(cli, formula):
    save_with([*HARMLESS, formula])
    assert f"D1:F5, which {formula} in Ann's sums!A{len(HARMLESS) + 1}" in refusal(cli)


@needs_libreoffice
def test_libreoffice_recalculates_the_same_values_unless_tag_stops(cli, monkeypatch):
    save_with(HARMLESS)
    tagged(cli, "--sheet", 1)
    Path("out.xlsx").rename("harmless.xlsx")
    save_with(HARMLESS + CHANGED)
    monkeypatch.setattr("onoma.tables.workbooks.extending.check_formulas", lambda *_: NAMES)
    tagged(cli, "--sheet", 1)
    before, harmless, unchecked = (
        [row[0] for row in result["calculated"][1]]
        for result in in_libreoffice("in.xlsx", "harmless.xlsx", "out.xlsx").values()
    )
    assert harmless == before[: len(HARMLESS)]
    assert None not in harmless  # which is what an error comes as
    values = zip(HARMLESS + CHANGED, before, unchecked, strict=True)
    assert [formula for formula, old, new in values if old != new] == CHANGED


@pytest.mark.parametrize(
    ("formula", "shared", "stops"),
    [
        ("Sheet1!A4", "A1:C1", False),
        ("Sheet1!B4", "A1:C1", True),
        ("Sheet1!$B4", "A1:C1", False),
        ("Sheet1!D1", "A1:A2", False),
        ("Sheet1!D1", "A1:A3", True),
        ("Sheet1!D$1", "A1:A3", False),
    ],
)
def test_a_shared_formula_is_checked_in_each_of_its_cells(cli, formula, shared, stops):
    save(corner="A3", elsewhere=[f"={formula}"])
    tag = b'<f t="shared" ref="%s" si="0">' % shared.encode()
    rewrite("xl/worksheets/sheet2.xml", lambda xml: xml.replace(b"<f>", tag))
    if stops:
        assert "sums!A1" in refusal(cli)
    else:
        assert tagged(cli, "--sheet", 1)["D4"].value == "Italian"


def test_a_chart_does_not_gain_the_new_cells(cli):
    book, sheet = workbook([HEADER, *PEOPLE])
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=Sheet1!$C$2:$N$2"})
    sheet.insert_chart("A9", chart)
    book.close()
    assert "in a chart" in refusal(cli)


@needs_libreoffice
def test_the_refusals_way_to_a_new_workbook_works_in_libreoffice(cli):
    save(cells={"D1": "all", "D2": "=SUM(E2:N2)"})
    refusal(cli)
    cli("tag", "in.xlsx", "-o", "tagged.csv")
    convert("tagged.csv", ".", "--infilter=CSV:44,34,76")  # commas, quotes and UTF-8
    rows = list(openpyxl.load_workbook("tagged.xlsx").active.values)[1:]
    assert {row[0]: row[4] for row in rows} == ORIGINS
