import csv
import io
from collections import Counter
from dataclasses import replace

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html

from lexloom.common.errors import InputError
from lexloom.formats.dictionary.entries import invert_entries, merge_entry
from lexloom.formats.dictionary.files import read_dictionary_file, serialize_dictionary
from lexloom.formats.dictionary.records import DictionaryMetadata, Entry, Example, LexiconRow, Sense
from lexloom.formats.dictionary.word_pairs import read_dictionary_rows
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.text.languages import resolve_language

FORMATS = ["csv", "tsv", "xlsx", "lift", "tbx"]
EXAMPLE = Example("He whare nui.", 'A "big" house, <b>&.', "RUT 1:4")
ENTRIES = [
    Entry(
        "whare",
        (
            Sense(("house", "building; hut"), "noun", "Where people\nlive", "Common", (EXAMPLE,)),
            Sense(("habitation",), "stative", status="suggested"),
            Sense(("dog",), status="rejected"),
        ),
        "id 1/ā_x",
        forms=("wharetanga", "whare, iti"),
    ),
    Entry("kī", (Sense(("full",), "adjective"),), "2", 1),
    Entry("kī", (Sense(("say",), "verb"), Sense(definition="To put into words")), "3", 2),
    Entry("-tanga", (Sense(("=x", "+a", "@b", "007", "null"), "proper noun"),), "4"),
    Entry("അവന്\u200d", (), "5"),
]
ROWS = [
    LexiconRow("tāngata", "men", 3, 0.75, 0.9, "tangata", "man", "noun", example=EXAMPLE),
    LexiconRow("tāngata", "people", 1, 0.25, 0.2, "tangata", "people", "noun"),
    LexiconRow("tangata", "man", 2, 1.0, 0.9, "tangata", "man", "noun"),
]


def build_metadata(source="mi", target="en", **properties):
    return DictionaryMetadata(resolve_language(source), resolve_language(target), **properties)


def export_dictionary(items, format_name, metadata=None):
    return b"".join(serialize_dictionary(items, format_name, metadata or build_metadata()))


def write_file(directory, name, content):
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory / name


def read_entries(path, source="mi", target="en"):
    dictionary = read_dictionary_file(InputFile.from_path(path), ReadOptions(source, target))
    return list(dictionary.entries), dictionary


def assert_valid(shared_data, format_name, content):
    schemas = shared_data / "formats" / "schemas"
    checks = {
        "lift": lambda: [etree.RelaxNG(file=str(schemas / "lift-0.13.rng"))],
        "tbx": lambda: [
            etree.DTD(str(schemas / "TBXBasiccoreStructV02.dtd")),
            etree.RelaxNG(file=str(schemas / "TBXBasicRNGV02.rng")),
        ],
    }
    for schema in checks[format_name]():
        schema.assertValid(etree.fromstring(content))


@pytest.mark.parametrize("format_name", FORMATS)
def test_entries_round_trip(tmp_path, format_name):
    entries, dictionary = read_entries(
        write_file(tmp_path, f"x.{format_name}", export_dictionary(ENTRIES, format_name))
    )
    assert (entries, dictionary.skipped_rows) == (ENTRIES, [])


TEXT = st.text("aā\"'<&=,;|\t\n\x01 ൻ", min_size=1, max_size=6).map(lambda text: f"{text}x")
SENSES = st.builds(
    Sense,
    st.lists(TEXT, min_size=1, max_size=2).map(tuple),
    st.sampled_from(["", "noun", "particle"]),
    TEXT,
    TEXT,
    st.lists(st.builds(Example, TEXT, TEXT, TEXT), max_size=3).map(tuple),
    st.sampled_from(["approved", "suggested", "rejected"]),
)


@pytest.mark.parametrize("format_name", ["csv", "xlsx", "lift", "tbx"])
@given(stored=st.builds(Entry, TEXT, st.lists(SENSES, max_size=3).map(tuple), st.just("7"), st.integers(0, 3)))
def test_merging_own_export_is_identity(tmp_path_factory, format_name, stored):
    path = write_file(tmp_path_factory.getbasetemp(), f"own.{format_name}", export_dictionary([stored], format_name))
    (imported,), _ = read_entries(path)
    assert merge_entry(stored, imported) == stored


@pytest.mark.parametrize("format_name", FORMATS)
def test_reversed_export_is_inverted_on_import(tmp_path, format_name):
    stored = Entry("whare", (Sense(("house", "hut"), "noun", examples=(EXAMPLE,)),), "1")
    path = write_file(
        tmp_path,
        f"x.{format_name}",
        export_dictionary(invert_entries([stored]), format_name, build_metadata("en", "mi")),
    )
    (imported,), dictionary = read_entries(path)
    assert dictionary.is_reversed
    assert (imported.headword, [sense.translations for sense in imported.senses]) == ("whare", [("house",), ("hut",)])
    assert merge_entry(stored, imported) == stored


@pytest.mark.parametrize("format_name", FORMATS)
def test_file_without_requested_language_is_rejected(tmp_path, format_name):
    with pytest.raises(InputError, match=r"no words in Kannada.*Māori \(mi\)"):
        read_entries(write_file(tmp_path, f"x.{format_name}", export_dictionary(ENTRIES, format_name)), "kn")


@pytest.mark.parametrize("format_name", FORMATS)
def test_dictionary_rows_omit_rejected_senses(tmp_path, format_name):
    path = write_file(tmp_path, f"x.{format_name}", export_dictionary(ENTRIES, format_name))
    rows = read_dictionary_rows(InputFile.from_path(path), ReadOptions())
    assert {row.target for row in rows if row.source == "whare"} == {"house", "building; hut", "habitation"}


@pytest.mark.parametrize("format_name", ["lift", "tbx"])
def test_xml_is_valid(shared_data, format_name):
    unsafe_entry = Entry("a\x01<b>", (Sense(("]]>",), "\x02", examples=(Example("\x0b", "", "\x03"),)),), "\x04")
    assert_valid(shared_data, format_name, export_dictionary([*ENTRIES, *ROWS, unsafe_entry], format_name))


def test_csv_has_row_per_form_and_translation():
    content = export_dictionary([*ROWS, ENTRIES[3]], "csv")
    assert content.startswith("\ufeffsource,target,count,probability,headword,".encode())
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert rows[1][:11] == ["tāngata", "men", "3", "0.75", "tangata", "0.9", "noun", "suggested", *EXAMPLE]
    assert rows[4][:2] == ["'-tanga", "'=x"]


def test_rows_are_grouped_by_headword(tmp_path):
    (entry,), _ = read_entries(write_file(tmp_path, "x.lift", export_dictionary(ROWS, "lift")))
    assert (entry.headword, entry.forms) == ("tangata", ("tāngata",))
    assert [(sense.translations, sense.examples) for sense in entry.senses] == [
        (("man",), (EXAMPLE,)),
        (("people",), ()),
    ]


def test_invalid_rows_are_skipped_and_reported(tmp_path):
    table = "Māori,English,Status,Notes\nwhare,house,,old\nkai,,,\nwai,water,maybe,\n,,,\nwhare,hut,Approved,old\n"
    entries, dictionary = read_entries(write_file(tmp_path, "x.csv", table))
    assert entries == [Entry("whare", (Sense(("house", "hut"), note="old"),))]
    assert [(row.place, row.reason) for row in dictionary.skipped_rows] == [
        ("line 3", "the word or its translation is missing"),
        ("line 4", "the status “maybe” is not approved, suggested or rejected"),
    ]


def test_two_columns_without_header(tmp_path):
    entries, _ = read_entries(write_file(tmp_path, "x.tsv", "whare\thouse\nkai\tfood\nwhare\thut\n"))
    assert entries == [Entry("whare", (Sense(("house", "hut")),)), Entry("kai", (Sense(("food",)),))]


def test_workbook_with_matching_sheets_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "x.xlsx") as book:
        first, second, third = (book.add_worksheet(name) for name in ("A to K", "L to W", "About"))
        first.write_row(0, 0, ["Māori", "English"])
        first.merge_range(1, 0, 2, 0, "kai")
        first.write_column(1, 1, ["food", "eat"])
        second.write_row(0, 0, ["English", "Māori"])
        second.write_row(1, 0, ["water", "wai"])
        third.write(0, 0, "Made in class")
    entries, dictionary = read_entries(tmp_path / "x.xlsx")
    assert entries == [Entry("kai", (Sense(("food", "eat")),)), Entry("wai", (Sense(("water",)),))]
    assert [row.place for row in dictionary.skipped_rows] == ["sheet About"]


def test_repeated_header_is_skipped_and_column_is_read_once(tmp_path):
    entries, dictionary = read_entries(
        write_file(tmp_path, "x.csv", "Word,Definition\nkai,food\nWord,Definition\nwai,water\n")
    )
    assert entries == [Entry("kai", (Sense(("food",)),)), Entry("wai", (Sense(("water",)),))]
    assert [row.place for row in dictionary.skipped_rows] == ["line 3"]


def test_swapped_detail_table_is_detected_by_script(tmp_path):
    entries, _ = read_entries(write_file(tmp_path, "x.csv", "source,target,note\nforest,കാട്,old\n"), "ml")
    assert entries == [Entry("കാട്", (Sense(("forest",), note="old"),))]


def test_swapped_word_list_is_detected_by_english_words(tmp_path):
    path = write_file(tmp_path, "x.tsv", "house\twhare\nfood\tkai\nwater\twai\ndog\tkurī\n")
    assert [entry.headword for entry in read_entries(path)[0]] == ["whare", "kai", "wai", "kurī"]
    assert [entry.headword for entry in read_entries(path, "en", "mi")[0]] == ["house", "food", "water", "dog"]


def test_reordered_rows_yield_complete_entries(tmp_path):
    header, *rows = csv.reader(io.StringIO(export_dictionary(ENTRIES[1:3], "csv").decode("utf-8-sig")))
    buffer = io.StringIO()
    csv.writer(buffer).writerows([header, rows[2], rows[0], rows[1]])
    assert read_entries(write_file(tmp_path, "x.csv", buffer.getvalue()))[0] == [ENTRIES[2], ENTRIES[1]]


def test_merge_overwrites_only_with_matching_id():
    stored = Entry("whare", (Sense(("house",), "noun", "old"),), "1")
    edited = Entry("wharé", (Sense(("house", "hut"), "", "new"),), "1")
    assert merge_entry(stored, edited) == Entry("wharé", (Sense(("house", "hut"), "noun", "new"),), "1")
    assert merge_entry(stored, replace(edited, id="")) == Entry("whare", (Sense(("house", "hut"), "noun", "old"),), "1")
    assert merge_entry(stored, Entry("whare", (Sense(("suit",)),))).senses == (*stored.senses, Sense(("suit",)))


def count_xml_nodes(root):
    """Every attribute and piece of text in the entries, with the path to it."""
    return Counter(
        (
            *(ancestor.tag for ancestor in element.iterancestors()),
            element.tag,
            *sorted(element.attrib.items()),
            *f"{element.text or ''} {element.tail or ''}".split(),
        )
        for entry in root.iter("entry")
        for element in entry.iter("*")
    )


@pytest.mark.parametrize(
    ("name", "count"),
    [("flex-Sena", 1462), ("spec-full-entry", 1), ("spec-simple", 1), ("spec-subsenses", 1), ("spec-reversals", 1)],
)
def test_real_lift_files_round_trip_and_validate(shared_data, tmp_path, name, count):
    path = shared_data / "formats" / "lift" / f"{name}.lift"
    entries, dictionary = read_entries(path, "seh")
    assert (len(entries), dictionary.skipped_rows) == (count, [])
    content = export_dictionary(entries, "lift", build_metadata("seh", lift_header=dictionary.lift_header))
    assert_valid(shared_data, "lift", content)
    assert count_xml_nodes(etree.fromstring(content)) == count_xml_nodes(etree.parse(path).getroot())
    assert read_entries(write_file(tmp_path, "again.lift", content), "seh")[0] == entries


def test_lift_edit_preserves_residue(shared_data):
    (entry,), _ = read_entries(shared_data / "formats" / "lift" / "spec-full-entry.lift")
    assert (entry.id, entry.headword, entry.forms, entry.senses[0].translations) == (
        "abat",
        "abat",
        ("abatke",),
        ("grove",),
    )
    sense = replace(entry.senses[0], translations=("orchard",), examples=entry.senses[0].examples[:1])
    root = etree.fromstring(export_dictionary([replace(entry, senses=(sense,))], "lift"))
    assert root.xpath("//sense[@id='abat_']/gloss/text/text()") == ["orchard", "dusun"]
    assert root.xpath("//example/translation/form/@lang") == ["en", "id"]
    assert root.xpath("//note[@type='encyclopedic']//span/text()") == ["not"]


def test_invalid_lift_entries_are_reported(tmp_path):
    entry = '<entry {}><lexical-unit><form lang="mri"><text>{}</text></form></lexical-unit></entry>\n'
    cases = [('id="a"', "kai"), ('id="a"', "wai"), ('id="b"', ""), ('dateDeleted="2020-01-01"', "ahi")]
    content = '<lift version="0.13">\n' + "".join(entry.format(*case) for case in cases) + "</lift>"
    entries, dictionary = read_entries(write_file(tmp_path, "x.lift", content))
    assert [entry.headword for entry in entries] == ["kai"]
    assert [row.place for row in dictionary.skipped_rows] == ["line 3", "line 4", "line 5"]


@pytest.mark.parametrize(
    ("name", "target", "headword", "translations", "part"),
    [
        ("omegat-sample", "hu", "alpha smoothing factor", ("hu translation",), "noun"),
        ("byu-basic-sample", "fr", "federated database", ("base de données fédérée",), "noun"),
        ("v3-min", "es", "accretion disc", ("disco de acreción", "disco de acrecimiento"), "noun"),
        ("v3-basic-astronomy", "es", "black hole", ("agujero negro",), "noun"),
    ],
)
def test_real_tbx_files(shared_data, name, target, headword, translations, part):
    entries, _ = read_entries(shared_data / "formats" / "tbx" / f"{name}.tbx", "en", target)
    sense = next(entry for entry in entries if entry.headword == headword).senses[0]
    assert (sense.translations, sense.part_of_speech) == (translations, part)
    assert_valid(shared_data, "tbx", export_dictionary(entries, "tbx", build_metadata("en", target)))


def test_empty_tbx_raises_before_streaming():
    with pytest.raises(InputError, match="no entries"):
        serialize_dictionary([], "tbx", build_metadata())


def test_printable_page_sorts_by_alphabet_and_escapes_text():
    words = ["whare", "wiki", "ngaru", "nui", "āta", "<script>"]
    entries = [Entry(word, (Sense(("{{7*7}}",)),)) for word in words] + [
        Entry("kore", (Sense(("x",), status="rejected"),))
    ]
    page = html.fromstring(export_dictionary(entries, "html"))
    assert page.xpath("//dfn/text()") == ["āta", "nui", "ngaru", "wiki", "whare", "<script>"]
    assert page.xpath("//h2/text()")[:5] == ["A", "N", "Ng", "W", "Wh"]
    edited = html.fromstring(export_dictionary(entries, "html", build_metadata(alphabet="w h i n g u a")))
    assert edited.xpath("//dfn/text()")[:4] == ["whare", "wiki", "ngaru", "nui"]
