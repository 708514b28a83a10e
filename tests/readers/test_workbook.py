"""Workbooks, written here as the smallest files that the formats allow."""

import io
import zipfile
from datetime import UTC, date, datetime

import pytest

from tests.readers.contents import contents, told
from tuilab.engine.errors import TuilabError

ROWS = [
    ["Rain report"],
    [],
    ["day", "rain", "site"],
    [date(2024, 1, 31), 1.234, "007"],
    [date(2024, 2, 1), "n/a", "012"],
]
TABLE = {
    "day": [datetime(2024, 1, 31, tzinfo=UTC).timestamp(), datetime(2024, 2, 1, tzinfo=UTC).timestamp()],
    "rain": [1.234, None],
    "site": ["007", "012"],
}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def ods(**sheets):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        kind, attribute = ("date", "date-value") if isinstance(value, date) else ("float", "value")
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>'

    def sheet(name, rows):
        body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{body}</table:table>'

    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{''.join(map(sheet, sheets, sheets.values()))}</office:spreadsheet>",
        }
    )


def xlsx(sheet):
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="a" Type="{schema}/{{}}" Target="{{}}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/one.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{schema}"><sheets><sheet name="S" r:id="a"/></sheets></workbook>',
            "xl/worksheets/one.xml": f"<worksheet>{sheet}</worksheet>",
        }
    )


@pytest.mark.parametrize("settings", [{}, {"decimal": "comma"}, {"header_row": 3}])
def test_a_sheet_goes_through_the_same_decisions_as_text(read, settings):
    assert contents(read(ods(Data=ROWS), "rain.ods", **settings)) == TABLE


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(read):
    book = ods(Cover=[["Read me"], ["Made in 2024"]], Data=ROWS, More=[["a", "b"], [1, 2]])

    assert contents(read(book, "rain.ods")) == TABLE
    assert told(read(book, "rain.ods"), "Data", "More", "--sheet")
    assert contents(read(book, "rain.ods", sheet="more")) == {"a": [1], "b": [2]}
    assert dict(read(book, "rain.ods", sheet="3").reading)["sheet"] == "More"
    with pytest.raises(TuilabError, match="Did you mean More"):
        read(book, "rain.ods", sheet="Mor")


def test_an_error_cell_is_a_gap_with_a_notice(read):
    cells = ['t="str"><v>x', "><v>1.5", 't="e"><v>#DIV/0!', "><v>2"]
    rows = "".join(f'<row r="{i}"><c r="A{i}" {cell}</v></c></row>' for i, cell in enumerate(cells, 1))
    table = read(xlsx(f"<sheetData>{rows}</sheetData>"), "book.xlsx")

    assert contents(table) == {"x": [1.5, None, 2]}
    assert told(table, "#DIV/0!", "line 3")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (xlsx('<dimension ref="A1:XFD1048576"/><sheetData/>'), "limit of"),
        (xlsx("<sheetData/>"), "no data rows"),
        (ods(Data=ROWS)[:200], "damaged"),
        (zipped({"rain.csv": "a,b\n1,2\n"}), "zip archive of rain.csv"),
    ],
    ids=["vast", "empty", "cut short", "archive"],
)
def test_a_workbook_that_cannot_be_used_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(TuilabError, match=cause):
        read(content, "book.xlsx")
