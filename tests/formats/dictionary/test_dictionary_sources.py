"""Dictionaries as other tools and people write them."""

import io
import zipfile
from dataclasses import replace

import pytest
from lxml import etree

from lexloom.formats.dictionary.files import read_dictionary_file, serialize_dictionary
from lexloom.formats.dictionary.records import DictionaryMetadata, Entry, Sense
from lexloom.formats.dictionary.word_pairs import read_dictionary_rows
from lexloom.formats.options import ReadOptions
from lexloom.text.languages import resolve_language


@pytest.fixture
def read_words(save_file):
    return lambda name, content, *languages: [
        row[:2] for row in read_dictionary_rows(save_file(name, content), ReadOptions(*languages))
    ]


@pytest.fixture
def read_entries(save_file):
    return lambda content: list(read_dictionary_file(save_file("a.lift", content), ReadOptions("mi", "en")).entries)


def build_lift(sense):
    headword = '<lexical-unit><form lang="mi"><text>whare</text></form></lexical-unit>'
    return f'<lift version="0.13"><entry id="1">{headword}<sense>{sense}</sense></entry></lift>'


def build_gloss(text, tag="en"):
    return f'<gloss lang="{tag}"><text>{text}</text></gloss>'


def build_definition(text):
    return f'<definition><form lang="en"><text>{text}</text></form></definition>'


def export_lift(entries):
    return b"".join(
        serialize_dictionary(entries, "lift", DictionaryMetadata(resolve_language("mi"), resolve_language("en")))
    )


@pytest.mark.parametrize(
    ("name", "languages", "expected"),
    [
        ("regions.tbx", ("en", "sr-Latn"), [("house", "kuća")]),
        ("regions.tbx", ("sr-Latn", "sr-Cyrl"), [("kuća", "кућа")]),
        ("case.tbx", ("en", "fr"), [("house", "maison"), ("dog", "chien")]),
        ("case.tbx", (), [("house", "maison"), ("dog", "chien")]),
        ("defonly.lift", ("mi", "en"), [("whare", "house"), ("waka", "canoe")]),
        ("defonly.lift", ("en", "mi"), [("house", "whare"), ("canoe", "waka")]),
        ("ipa.lift", ("mi", "en"), [("whare", "house"), ("whare", "building")]),
        ("ipa.lift", (), [("whare", "house"), ("whare", "building")]),
    ],
)
def test_case_files(read_words, shared_data, name, languages, expected):
    assert read_words(name, shared_data / "cases" / name, *languages) == expected


def test_fieldworks_archive(read_words, shared_data):
    words = read_words("", shared_data / "formats" / "lift" / "flex-Lotud.zip", "Lotud", "en")
    assert len(words) > 5_000
    assert {"gush", "spurt", "spout"} <= {translation for _, translation in words}


def test_lift_companion_files_are_skipped(read_words):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as output:
        output.writestr("d/d.lift", build_lift(build_gloss("house")))
        for name in ("d.lift-ranges", "d.WeSayConfig", "d.lift.bak", "audio/a.wav", "others/a.csv", "pictures\\a.png"):
            output.writestr(f"d/{name}", b"\x89PNG")
        output.writestr("d/more.tsv", "kai\tfood\n")
    assert read_words("d.zip", archive.getvalue(), "mi", "en") == [("whare", "house"), ("kai", "food")]


@pytest.mark.parametrize(
    ("sense", "expected"),
    [
        (build_gloss("house; hut (small; old)"), ("house", "hut (small; old)")),
        (build_gloss("house") + build_gloss("hut", "EN"), ("house", "hut")),
        (build_gloss("house") + build_definition("building"), ("house",)),
        (build_definition("house; meeting house."), ("house", "meeting house")),
        (build_definition("house; a place where people live"), ("house",)),
        (build_definition("a place where people live"), ()),
    ],
)
def test_lift_translations_round_trip(read_entries, sense, expected):
    (entry,) = read_entries(build_lift(sense))
    assert entry.senses[0].translations == expected
    exported = export_lift([entry])
    assert etree.fromstring(exported).xpath("//text/text()") == etree.fromstring(build_lift(sense)).xpath(
        "//text/text()"
    )
    assert read_entries(exported) == [entry]


@pytest.mark.parametrize("sense", [build_gloss("house; hut"), build_definition("house; hut")])
@pytest.mark.parametrize("translations", [("house", "home"), ("house; hut",), ()])
def test_edited_lift_translations_are_exported(read_entries, sense, translations):
    (entry,) = read_entries(build_lift(sense))
    edited = replace(entry, senses=(replace(entry.senses[0], translations=translations),))
    assert read_entries(export_lift([edited]))[0].senses[0].translations == translations


def test_own_short_definition_stays_a_definition(read_entries, shared_data):
    entries = [Entry("whare", (Sense(definition="house"), Sense(("a; b",))), "1")]
    exported = export_lift(entries)
    etree.RelaxNG(file=str(shared_data / "formats/schemas/lift-0.13.rng")).assertValid(etree.fromstring(exported))
    assert read_entries(exported) == entries


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tahi one\nmano 1,000", [("tahi", "one"), ("mano", "1,000")]),
        ("mano 1,000\nmiriona 1,000,000\n", [("mano", "1,000"), ("miriona", "1,000,000")]),
        ("tahi,number one\nrua,number two\n", [("tahi", "number one"), ("rua", "number two")]),
        ("tahi     one\nwhare nui  big house\n", [("tahi", "one"), ("whare nui", "big house")]),
        ("tahi: one\nwhare nui: big house\n", [("tahi", "one"), ("whare nui", "big house")]),
    ],
)
def test_space_separated_word_list(read_words, text, expected):
    assert read_words("words.txt", text) == expected


def test_ambiguous_space_separated_line_is_reported(save_file):
    dictionary = read_dictionary_file(save_file("words.txt", "tahi one\nwhare nui big house\nrua two\n"), ReadOptions())
    assert [entry.headword for entry in dictionary.entries] == ["tahi", "rua"]
    assert [row.place for row in dictionary.skipped_rows] == ["line 2"]
