import io
import zipfile

import pytest

from lexloom.formats.tables.docx import read_docx

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
STYLES = (
    '<w:style w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Note"><w:basedOn w:val="Hidden"/></w:style>'
)


def build_docx(body, part_name="document.xml"):
    relationship = '<Relationships><Relationship Id="r1" Type="urn:relationships/{}" Target="{}"/></Relationships>'
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", relationship.format("officeDocument", f"/word/{part_name}"))
        archive.writestr(f"word/_rels/{part_name}.rels", relationship.format("styles", "styles2.xml"))
        archive.writestr("word/styles2.xml", f"<w:styles {NAMESPACE}>{STYLES}</w:styles>")
        archive.writestr(f"word/{part_name}", f"<w:document {NAMESPACE}><w:body>{body}</w:body></w:document>")
    return output.getvalue()


def build_run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def build_paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def build_placeholder(content):
    return f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def build_row(*cells, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


A, B = build_run("a"), build_run("b")
BEGIN, SEPARATE, END = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (build_paragraph(A + build_run("x", "<w:vanish/>") + build_run("b", '<w:vanish w:val="0"/>')), "ab"),
        (build_paragraph(A + build_run("x", '<w:rStyle w:val="Note"/>')), "a"),
        (build_paragraph(A + build_run("b", '<w:rStyle w:val="Note"/>'), '<w:pStyle w:val="Hidden"/>'), "b"),
        (build_paragraph(A + build_placeholder(B)), "a"),
        (build_paragraph(A) + build_placeholder(build_paragraph(B) * 1000), "a"),
        (build_paragraph(f"{A}<w:r><w:ptab/></w:r>{B}<w:r><w:tab/></w:r>{A}"), "a b a"),
        (build_paragraph(A, "<w:rPr><w:del/></w:rPr>") + build_paragraph(B), "ab"),
        (build_paragraph(A, "<w:rPr><w:vanish/></w:rPr>") + build_paragraph(B), "ab"),
        (
            build_paragraph('<w:r><w:sym w:font="Symbol" w:char="F061"/><w:sym w:font="Arial" w:char="014B"/></w:r>'),
            "αŋ",
        ),
        (build_paragraph(BEGIN + BEGIN + SEPARATE + A + END + SEPARATE + B + END + A), "ba"),
    ],
    ids=range(10),
)
def test_displayed_text_in_paragraphs_and_cells(save_file, body, expected):
    assert read_docx(save_file("a.docx", build_docx(body))).paragraphs == [expected]
    table = f"<w:tbl>{build_row(body)}</w:tbl>"
    assert read_docx(save_file("a.docx", build_docx(table))).tables[0][0].cells == [expected]


@pytest.mark.parametrize("part_name", ["document.xml", "document2.xml"])
def test_deleted_row_is_omitted_under_any_main_part_name(read_pairs, part_name):
    cells = build_paragraph(build_run("tahi")), build_paragraph(build_run("one"))
    table = f"<w:tbl>{build_row(*cells[::-1], properties='<w:del/>')}{build_row(*cells)}</w:tbl>"
    assert read_pairs({"a.docx": build_docx(table, part_name)}) == [("tahi", "one")]
