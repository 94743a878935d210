import io
import subprocess
import sys
import zipfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import etree

from lexloom.formats.corpus.writer import serialize_corpus
from lexloom.formats.records import RawPair
from lexloom.text.languages import resolve_language

MAORI, ENGLISH = resolve_language("mi"), resolve_language("en")
FRAGMENTS = [*"aā=+-@'\",;|<>&\t\n ", "അവന്\u200d", "a\u0304", "\u2028", "|||", "007", "😀", "_x000D_", "<r>", "</r>"]
TEXT = (
    st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=6)
    .map("".join)
    .map(lambda text: text.strip(" \t\n") or "a")
)


def export_pairs(pairs, format):
    return b"".join(serialize_corpus([RawPair(*pair) for pair in pairs], format, MAORI, ENGLISH))


def run_convert(*arguments, **run_options):
    command = [sys.executable, "-m", "lexloom", "convert", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **run_options)


@pytest.mark.parametrize("format", ["tsv", "csv", "xlsx", "tmx"])
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4))
@example([("-tanga", "=x"), ("+a", "@b"), ("'=x", "'tis")])
@example([('"Āe"', '"Yes"')])
@example([("|||", "a\n|||")])
@example([("<r>a</r>", "a\ta\na\ta")])
def test_text_round_trips_in_every_format(read_pairs, format, pairs):
    assert read_pairs({f"a.{format}": export_pairs(pairs, format)}) == pairs


def test_tsv_is_quoted_only_when_required():
    assert export_pairs([('"Āe," tāna', "-yes")], "tsv").decode() == '"Āe," tāna\t-yes\n'
    assert export_pairs([("a\nb", 'c"')], "tsv") == b'"a\nb"\t"c"""\n'


def test_csv_and_xlsx_escape_formulas():
    pairs = [("-tanga", "=x"), ("whānau", "@b")]
    assert export_pairs(pairs, "csv").decode() == "\ufeffMāori,English\r\n'-tanga,'=x\r\nwhānau,'@b\r\n"
    sheet = zipfile.ZipFile(io.BytesIO(export_pairs(pairs, "xlsx"))).read("xl/worksheets/sheet1.xml")
    assert b"<t>=x</t>" in sheet
    assert b"<f>" not in sheet


def test_line_files_have_equal_line_counts():
    archive = zipfile.ZipFile(io.BytesIO(export_pairs([("a\r\nb", "c"), ("", "d")], "zip")))
    assert [archive.read(name) for name in archive.namelist()] == [b"a b\n\n", b"c\nd\n"]


def test_tmx_is_valid_even_with_control_characters(shared_data):
    document = etree.fromstring(export_pairs([("<script>\x07]]>", "a & b"), ("", "alone")], "tmx"))
    etree.DTD(shared_data / "formats" / "schemas" / "tmx14.dtd").assertValid(document)
    assert document.findtext(".//seg") == "<script> ]]>"


def test_convert_reads_a_pipe_and_warns_on_standard_error():
    result = run_convert("/dev/stdin", input="tahi ||| one\na ||| b ||| c\nrua |||\n")
    assert result.stdout == "tahi\tone\nrua\t\n"
    assert "line 2: skipped" in result.stderr
    assert "line 3: text on one side only" in result.stderr


def test_convert_takes_language_tags_from_header(tmp_path):
    (tmp_path / "a.csv").write_text("Kannada,English\nಮನೆ,house\n", encoding="utf-8")
    run_convert(tmp_path / "a.csv", "-o", tmp_path / "a.tmx", check=True)
    assert '<tuv xml:lang="kn"><seg>ಮನೆ</seg>' in (tmp_path / "a.tmx").read_text(encoding="utf-8")


def test_convert_error_names_option_and_preserves_existing_output(tmp_path):
    for name, text in {"a": "tahi\nrua\n", "b": "one\n", "out.tsv": "old"}.items():
        (tmp_path / name).write_text(text)
    result = run_convert(tmp_path / "a", tmp_path / "b", "-o", tmp_path / "out.tsv")
    assert (result.returncode, result.stderr.count("\n"), "--documents" in result.stderr) == (1, 1, True)
    assert {path.name: path.read_text() for path in tmp_path.glob("*out*")} == {"out.tsv": "old"}


def test_convert_writes_two_line_files(tmp_path):
    run_convert("/dev/stdin", "-o", tmp_path / "a", "-o", tmp_path / "b", input="tahi\tone\n\ttwo\n", check=True)
    assert [(tmp_path / name).read_text() for name in "ab"] == ["tahi\n\n", "one\ntwo\n"]
