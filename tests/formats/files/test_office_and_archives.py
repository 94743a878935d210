import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pytest
import xlsxwriter

from lexloom.common.errors import InputError
from lexloom.formats.corpus import reader
from lexloom.formats.files import input_file
from lexloom.formats.files.xml_stream import iter_elements
from lexloom.formats.options import OptionRequiredError
from lexloom.formats.records import RawPair

TMX = '<tmx><body><tu><tuv lang="mi"><seg>{}</seg></tuv><tuv lang="en"><seg>one</seg></tuv></tu></body></tmx>'


def build_zip(members):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def build_xlsx(**sheets):
    """Each sheet is {first cell's address: row}."""
    with xlsxwriter.Workbook(output := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for address, row in rows.items():
                sheet.write_row(address, row)
    return output.getvalue()


def build_ods(rows):
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    namespaces = " ".join(f'xmlns:{name}="{prefix}:{name}:1.0"' for name in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="One">{rows}</table:table></office:spreadsheet>'
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {namespaces}><office:body>{table}</office:body>"
            "</office:document-content>",
        }
    )


def build_ods_row(*cells, rows=1, columns=1):
    start = f'<table:table-cell office:value-type="string" table:number-columns-repeated="{columns}">'
    filled = "".join(f"{start}<text:p>{cell}</text:p></table:table-cell>" for cell in cells)
    empty = '<table:table-cell table:number-columns-repeated="1000"/>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{filled}{empty}</table:table-row>'


def test_sheet_with_title_margin_and_numbers(read_rows):
    book = build_xlsx(
        About={"A1": ["Read me"]},
        Words={
            "B2": ["My list"],
            "B4": ["English", "Notes", "Māori"],
            "B5": [430, "", "007"],
            "B7": [True, "x", "pono"],
        },
    )
    _, *pairs = read_rows({"a": book}, source_lang="mi", target_lang="en")
    assert pairs == [RawPair("007", "430", "a", "row 5"), RawPair("pono", "TRUE", "a", "row 7")]
    assert read_rows({"a": book}, columns=("D", "B"))[1:] == pairs


def test_sheet_option_selects_by_name_or_number(read_pairs):
    book = {"a.xlsx": build_xlsx(First={"A1": ["tahi", "one"]}, Second={"A1": ["rua", "two"]})}
    assert read_pairs(book) == [("tahi", "one")]
    assert read_pairs(book, sheet="second") == read_pairs(book, sheet="2") == [("rua", "two")]
    with pytest.raises(OptionRequiredError, match="It has: First, Second"):
        read_pairs(book, sheet="Third")


def test_sheets_with_the_same_headings_are_all_read(read_rows, read_notes):
    book = build_xlsx(
        One={"A1": ["Māori", "English"], "A2": ["tahi", "one"]},
        Class={"A1": ["Name", "Room"], "A2": ["Mere", "Tōtara"]},
        Two={"A1": ["English", "No.", "maori"], "A2": ["two", 1, "rua"], "A3": ["three", 2, "toru"]},
    )
    assert read_rows({"a": book}, source_lang="mi", target_lang="en") == [
        RawPair("tahi", "one", "a", "One, row 2"),
        RawPair("rua", "two", "a", "Two, row 2"),
        RawPair("toru", "three", "a", "Two, row 3"),
    ]
    assert read_notes({"a": book}, source_lang="mi") == ["Only part of a was read. It also has: Class."]
    assert read_rows({"a": book}, sheet="One") == [RawPair("tahi", "one", "a", "row 2")]


def test_merged_cell_is_repeated_in_each_row(read_pairs):
    with xlsxwriter.Workbook(output := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for cells, text in {"A1:A2": "wai", "A3:A4": "ahi", "B3:B4": "fire"}.items():
            sheet.merge_range(cells, text)
        for cell, text in {"B1": "water", "B2": "who", "B5": "sun"}.items():
            sheet.write(cell, text)
    expected = [("wai", "water"), ("wai", "who"), ("ahi", "fire"), ("", "sun")]
    assert read_pairs({"a.xlsx": output.getvalue()}) == expected

    table = (document := docx.Document()).add_table(4, 2)
    for row, (maori, english) in zip(table.rows, expected, strict=True):
        row.cells[0].text, row.cells[1].text = maori * (english != "who"), english
    table.cell(0, 0).merge(table.cell(1, 0))
    document.save(output := io.BytesIO())
    assert read_pairs({"a.docx": output.getvalue()}) == expected


def test_xls_workbook(read_rows):
    """The sample was written by xlwt: a title, numbered rows, a merged cell and a number."""
    title, *pairs = read_rows({"a": Path(__file__).parents[1] / "samples" / "words.xls"}, source_lang="mi")
    assert title.text == "Word list"
    assert [pair[:2] for pair in pairs] == [("whānau", "family"), ("whānau", "to be born"), ("വീട്", "430")]


def test_ods_trailing_empty_rows_are_ignored(read_pairs):
    rows = build_ods_row("Māori", "English") + build_ods_row("whānau", "family") + build_ods_row(rows=1_048_000)
    assert read_pairs({"a.ods": build_ods(rows)}) == [("whānau", "family")]


def test_word_tables_are_read_across_headings(read_pairs):
    document = docx.Document()
    for heading, cells in [("A", ("tahi\nrua", "one two")), ("B", ("toru", "three"))]:
        document.add_heading(heading)
        table = document.add_table(2, 2)
        for row, texts in zip(table.rows, [("Māori", "English"), cells], strict=True):
            row.cells[0].text, row.cells[1].text = texts
    document.save(output := io.BytesIO())
    assert read_pairs({"a.docx": output.getvalue()}) == [("tahi rua", "one two"), ("toru", "three")]


def test_tracked_changes_count_as_accepted(read_pairs):
    changed = "<ins><r><t>rua</t></r></ins><del><r><delText>tahi</delText></r></del>"
    body = f"<document><tbl><tr><tc><p>{changed}</p></tc><tc><p><r><t>two</t></r></p></tc></tr></tbl></document>"
    assert read_pairs({"a.docx": build_zip({"word/document.xml": body})}) == [("rua", "two")]


def test_nested_archive_with_mixed_formats(read_pairs):
    members = {
        "a.tmx.gz": gzip.compress(TMX.format("tahi").encode("utf-16")),
        "b.xlsx": build_xlsx(Sheet={"A1": ["rua", "two"]}),
        "c.en": "three",
        "c.mi": "toru",
        "README": "Not for reading",
        "__MACOSX/._b.xlsx": b"\0\5",
    }
    pairs = read_pairs({"all.zip": build_zip(members)}, source_lang="mi", target_lang="en")
    assert pairs == [("tahi", "one"), ("rua", "two"), ("toru", "three")]


def build_billion_laughs():
    entities = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 11))
    return f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{entities}]>' + TMX.format("&e10;")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gzip.compress(b"a\tb\n" * 5_000_000), "unpacks to more than 16 MB"),
        (lambda: build_zip({"a.tsv": b"a\tb\n" * 5_000_000}), "unpacks to more than 16 MB"),
        (lambda: build_zip({"word/document.xml": b" " * 20_000_000}), "unpacks to more than 16 MB"),
        (lambda: build_zip({"a": build_zip({"b": build_zip({"c": build_zip({"d": "a\tb"})})})}), "more than 3 deep"),
        (lambda: gzip.compress(b"a\tb\n" * 99)[:-9], "damaged or incomplete"),
        (lambda: build_xlsx(Sheet={"A1": ["a", "b"]})[:-99], "damaged or incomplete"),
        (lambda: build_xlsx(Sheet={"A1": ["a", "b"], "XFD1048576": ["c"]}), "1,048,576 rows by 16,384 columns"),
        (lambda: build_xlsx(Sheet={f"A{row}": ["ā" * 32_000] * 9 for row in range(1, 999)}), "more than 512 MB"),
        (lambda: build_ods(build_ods_row("a", rows=1_000_000, columns=1000)), "1,000,000 rows by 1,000 columns"),
        (
            lambda: build_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": "<a/>"}),
            "as TXT, DOCX",
        ),
        (build_billion_laughs, "expand without bound"),
        (lambda: TMX.format("<ph/>" * 200_001), "200,000 XML elements"),
        (lambda: TMX.format("a & b"), "not well-formed XML.*line 1"),
    ],
)
def test_corrupt_and_oversized_files_are_rejected(read_pairs, make, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs({"file": make()})


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap holds on Linux only")
@pytest.mark.parametrize(
    "make",
    [
        lambda: gzip.compress(b"a\tb\n" * 5_000_000) * 500,  # 10 GB, unpacked.
        lambda: build_ods(build_ods_row("a", rows=1_000_000, columns=1000)),
        lambda: build_billion_laughs().encode(),
    ],
)
def test_oversized_files_are_rejected_under_memory_limit(tmp_path, make):
    (tmp_path / "file").write_bytes(make())
    command = 'ulimit -d 500000; exec "$0" -m lexloom convert "$1"'
    result = subprocess.run(["sh", "-c", command, sys.executable, tmp_path / "file"], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("lexloom: file") and result.stderr.count("\n") == 1


def test_xml_external_entities_are_not_loaded(read_pairs, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    (definitions := tmp_path / "outside.dtd").write_text('<!ENTITY x "secret">')
    for doctype in (f'[<!ENTITY x SYSTEM "{secret.as_uri()}">]', f'SYSTEM "{definitions.as_uri()}"'):
        with pytest.raises(InputError, match="Entity 'x' not defined"):
            read_pairs({"a.tmx": f"<!DOCTYPE tmx {doctype}>" + TMX.format("tahi &x;")})


def test_file_above_size_limit_is_rejected(read_pairs, tmp_path):
    with (tmp_path / "big.tsv").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    with pytest.raises(InputError, match="has 1,073,741,825 bytes; the maximum is 1,073,741,824"):
        read_pairs({"big": tmp_path / "big.tsv"})


def test_pair_count_and_line_length_limits(read_pairs, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAIRS", 2)
    monkeypatch.setattr(input_file, "MAX_LINE_CHARACTERS", 20)
    with pytest.raises(InputError, match="more than 2 pairs"):
        read_pairs({"a.tsv": "tahi\tone\n" * 3})
    with pytest.raises(InputError, match="line 2: longer than the limit of 20"):
        read_pairs({"a.tsv": "tahi\tone\n" + "roa " * 9})


def test_unrequested_xml_elements_are_discarded(save_file):
    file = save_file("a", "<a><b>" + "<note><c/></note>" * 300_000 + "<tu><seg>tahi</seg></tu></b></a>")
    units = [(unit.findtext("seg"), len(unit.getparent()) < 5_000) for unit in iter_elements(file, "tu")]
    assert units == [("tahi", True)]
