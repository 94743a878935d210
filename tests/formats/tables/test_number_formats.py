import io
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from lexloom.formats.tables.spreadsheets.number_formats import format_number

MARCH_1_2024 = 45352


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.5, "0%", "50%"),
        (0.12345, "0.00%", "12.35%"),
        (7, "000", "007"),
        (2.5, "0", "3"),
        (1.1, "0.00", "1.10"),
        (0.5, "#.##", ".5"),
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (-0.001, "0.0", "0.0"),
        (12200000, '0.0,,"M"', "12.2M"),
        (5551234, "000-0000", "555-1234"),
        (-5, r"#,##0_);[Red]\(#,##0\)", "(5)"),
        (0, '0;-0;"none"', "none"),
        (5, ";;;", ""),
        (5, '[<3]"few";[<10]"some";"many"', "some"),
        (12.5, "[$€-407] 0.00", "€ 12.50"),
        (3, 'General" kg"', "3 kg"),
        (3.25, "@", "3.25"),
        (12200000, "0.00E+00", "1.22E+07"),
        (0.00009999, "0.0E+00", "1.0E-04"),
        (12200000, "##0.0E+0", "12.2E+6"),
        (5.25, "# ?/?", "5 1/4"),
        (0.5, "# ??/??", "1/2"),
        (2, "# ?/?", "2"),
        (1.5, "?/8", "12/8"),
        (196 / 1440, "h:mm", "3:16"),
        (1510 / 1440, "[h]:mm", "25:10"),
        (1510 / 1440, "[h]:mm:ss", "25:10:00"),
        (61.5 / 86400, "mm:ss.0", "01:01.5"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (MARCH_1_2024, "d mmmm", "1 March"),
        (MARCH_1_2024, "ddd, dd/mm/yy;@", "Fri, 01/03/24"),
        (MARCH_1_2024 + 0.5, "YYYY-MM-DD hh:mm", "2024-03-01 12:00"),
        (MARCH_1_2024, "[$-40C]d mmmm yyyy", "1 mars 2024"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (-1, "yyyy", "-1"),
    ],
)
def test_format_number(value, code, expected):
    assert format_number(value, code) == expected


@settings(derandomize=True, max_examples=300)
@given(st.floats(), st.lists(st.sampled_from([*'0#?.,;/%"\\[]_ymdhs8@', "E+", "[h]", "[>1]", "AM/PM"])).map("".join))
def test_format_number_accepts_any_code(value, code):
    assert isinstance(format_number(value, code), str)


@pytest.mark.parametrize("uses_1904_dates", [False, True])
def test_xlsx_cells_use_their_formats(read_pairs, uses_1904_dates):
    cells = [(196 / 1440, 20), (0.5, 9), (MARCH_1_2024 - 1462 * uses_1904_dates, "d mmm yyyy"), (430, 0)]
    with xlsxwriter.Workbook(output := io.BytesIO(), {"date_1904": uses_1904_dates}) as workbook:
        workbook.add_worksheet("Empty")
        sheet = workbook.add_worksheet("Q & A")
        for index, (value, code) in enumerate(cells):
            sheet.write(3 + 2 * index, 2, "text")
            sheet.write(3 + 2 * index, 3, value, workbook.add_format({"num_format": code}))
    pairs = read_pairs({"a.xlsx": output.getvalue()}, columns=("C", "D"))
    assert [target for _, target in pairs] == ["3:16", "50%", "1 Mar 2024", "430"]


def test_xls_cells_use_their_formats(read_pairs):
    """The sample was written by xlwt."""
    pairs = read_pairs({"a.xls": Path(__file__).parents[1] / "samples" / "formats.xls"}, columns=("A", "B"))
    assert [target for _, target in pairs] == ["3:16", "25:10", "50%", "007", "430"]


def test_ods_cells_use_their_stored_text(read_pairs):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    cells = [
        (2, 'office:value-type="percentage" office:value="0.5"', "50 %"),
        (1, 'office:value-type="time" office:time-value="PT25H10M00S"', "25:10"),
    ]
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="{count}">'
        '<table:table-cell office:value-type="string"><text:p>text</text:p></table:table-cell>'
        f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell></table:table-row>"
        for count, attributes, text in cells
    )
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    pairs = read_pairs({"a.ods": output.getvalue()}, columns=("A", "B"))
    assert [target for _, target in pairs] == ["50 %", "50 %", "25:10"]
