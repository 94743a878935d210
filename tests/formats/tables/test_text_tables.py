import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.common.errors import InputError
from lexloom.formats.dictionary.word_pairs import read_dictionary_rows
from lexloom.formats.options import OptionRequiredError, ReadOptions
from lexloom.formats.records import RawPair, SkippedRow

PAIRS = [("Kia ora", "Hello"), ("Āe, ka pai", "Yes, good, thanks"), ("He whānau nui", "A big family")]
TSV = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
MAORI_ENGLISH = {"source_lang": "mi", "target_lang": "English"}


def test_blank_line_on_one_side_does_not_shift_later_pairs(read_pairs):
    assert read_pairs({"a": "tahi\n\ntoru", "b": "one\ntwo\nthree"}) == [
        ("tahi", "one"),
        ("", "two"),
        ("toru", "three"),
    ]


def test_unequal_line_counts_are_rejected(read_pairs):
    with pytest.raises(OptionRequiredError, match="a has 3 lines but b has 4") as error:
        read_pairs({"a": "tahi\nrua\ntoru", "b": "one\ntwo\nthree\nfour"})
    assert error.value.option_name == "documents"


def test_trailing_blank_lines_are_ignored(read_pairs):
    assert read_pairs({"a": "tahi\n\n \n", "b": "one"}) == [("tahi", "one")]


@pytest.mark.parametrize("mark", ["\u2029", "\u2028", "\x85", "\f", "\v", "\x1c", "\r"])
def test_unicode_separators_do_not_split_lines(read_pairs, mark):
    expected = [(f"tahi{mark}rua", "one two"), ("toru", "three")]
    assert read_pairs({"a": f"tahi{mark}rua\ntoru", "b": "one two\nthree"}) == expected
    assert read_pairs({"a.tsv": f"tahi{mark}rua\tone two\ntoru\tthree"}) == expected
    assert read_pairs({"a.csv": f"tahi{mark}rua,one two\ntoru,three"}) == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_line_ends_and_encodings(read_pairs, end, encoding):
    assert read_pairs({"a.txt": TSV.replace("\n", end).encode(encoding)}) == PAIRS


def test_non_ascii_text_after_detection_sample_is_decoded_or_rejected(read_pairs):
    text = "the house\tla maison\n" * 20_000 + "the summer coffee\tle café de l'été à Noël\n"
    assert read_pairs({"a.tsv": text})[-1][1] == "le café de l'été à Noël"
    assert read_pairs({"a.tsv": text.encode("cp1252")}, encoding="cp1252")[-1][1] == "le café de l'été à Noël"
    with pytest.raises(OptionRequiredError, match="line 20001: this is not utf-8"):
        read_pairs({"a.tsv": text.encode("cp1252")})


@pytest.mark.parametrize("lines", [30, 3000])
def test_invalid_byte_error_names_line(read_pairs, lines):
    with pytest.raises(InputError, match=f"line {lines + 1}: this is not utf-8"):
        read_pairs({"a.tsv": "ഒന്നാം ദിവസം\tthe first day\n".encode() * lines + b"caf\xe9\tcoffee\n"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Kia ora\tHello\nka pai\tgood', [('"Kia ora', "Hello"), ("ka pai", "good")]),
        ('"Kia ora\tHello\nka pai"\tgood', [('"Kia ora', "Hello"), ('ka pai"', "good")]),
        ('"Āe"\t"Yes"\n"Kāo," tāna\tno', [('"Āe"', '"Yes"'), ('"Kāo," tāna', "no")]),
        ('haere\t"he said ""go"""\r\n"tahi\nrua"\ttwo\r\n', [("haere", 'he said "go"'), ("tahi\nrua", "two")]),
        ("Āe, ka pai\tYes, good, thanks", [("Āe, ka pai", "Yes, good, thanks")]),
        ("tahi||| one\ntahi ||| one", [("tahi", "one")] * 2),
        ("null\tNULL\nnan\tNone\n<s>\t007", [("null", "NULL"), ("nan", "None"), ("<s>", "007")]),
        ("kī\tword\nwai\twater", [("kī", "word"), ("wai", "water")]),
        ("# Exported today\ntahi\tone", [("tahi", "one")]),
        (f"Mere\t{'ā' * 40}\t{'b' * 40}", [("ā" * 40, "b" * 40)]),
        ("ko\tis\nhe\ta\n", [("ko", "is"), ("he", "a")]),
        ("Māori\tMāori\nwhare\thouse", [("Māori", "Māori"), ("whare", "house")]),
        ("Āe, ka pai;Yes\nKāo, e hoa;No", [("Āe, ka pai", "Yes"), ("Kāo, e hoa", "No")]),
        ('"Āe" tāna,Yes\n"Kāo, e hoa" , "No" \n', [('"Āe" tāna', "Yes"), ("Kāo, e hoa", "No")]),
        ("tahi\x07\tone", [("tahi\x07", "one")]),
        ("sep=;\r\ntahi,rua;one\r\n", [("tahi,rua", "one")]),
        ("My title\n\ntahi\tone\n\n\t\nrua\ttwo\t\n", [("tahi", "one"), ("rua", "two")]),
        ("1\ttahi\tone\n2\trua\ttwo", [("tahi", "one"), ("rua", "two")]),
        ("id,A,B\n1,tahi,one\n2,rua,two", [("tahi", "one"), ("rua", "two")]),
        ("Source\tTarget\tNotes\ntahi\tone\tchecked", [("tahi", "one")]),
        ("| Māori | English |\n|---|:--|\n| tahi | one |", [("tahi", "one")]),
    ],
)
def test_hand_typed_tables(read_pairs, text, expected):
    assert read_pairs({"pasted": text}) == expected


def test_row_with_extra_separator_is_skipped(read_rows):
    assert read_rows({"f": "tahi ||| one\na ||| b ||| c\nrua ||| two"}) == [
        RawPair("tahi", "one", "f", "line 1"),
        SkippedRow("f", "line 2", "3 columns, where the other lines have 2", "a|||b|||c"),
        RawPair("rua", "two", "f", "line 3"),
    ]


@pytest.mark.parametrize("header", ["Māori;English", "maori ; ENGLISH", "mi;en-NZ", "Te Reo Māori;English translation"])
def test_header_below_title_determines_languages(read_pairs, header):
    text = f"Word list\n\n{header}\nwhare;house\nwai;water\n"
    assert read_pairs({"a.csv": text}) == [("whare", "house"), ("wai", "water")]
    assert read_pairs({"a.csv": text}, source_lang="en", target_lang="mi") == [("house", "whare"), ("water", "wai")]


@pytest.mark.parametrize(
    "top",
    [
        "Sentence in Māori,Sentence in English",
        "Reo Māori,Reo Ingarihi",
        "Te Reo Māori / Māori,Te Reo Pākehā / English",
        "Kupu,Whakamārama",
        "Name:,Mere\nClass:,Room 5\nDate:,3 May\nMāori,English",
        "An instruction\n" * 12 + "Māori,English",
    ],
)
def test_informal_headers_are_detected(read_pairs, top):
    assert read_pairs({"a.csv": top + "\nwhare,house" * 20}, **MAORI_ENGLISH) == [("whare", "house")] * 20


def test_repeated_header_can_swap_columns(read_pairs):
    text = "Māori,English\ntahi,one\n\nEnglish,Māori\ntwo,rua\n\nMāori,English\ntoru,three\n"
    assert read_pairs({"a.csv": text}) == [("tahi", "one"), ("rua", "two"), ("toru", "three")]


def test_language_options_override_source_and_target_headings(read_pairs):
    assert read_pairs({"a.csv": "Source,Target\nhouse,വീട്\n"}, source_lang="ml", target_lang="en") == [("വീട്", "house")]


def test_id_column_is_not_read_as_text(read_pairs):
    with pytest.raises(InputError, match="only one column of text"):
        read_pairs({"a.csv": "id,English\n" + "".join(f"{n},house\n" for n in range(9))}, **MAORI_ENGLISH)


def test_unread_text_column_without_heading_adds_note(read_notes):
    note, _ = read_notes({"a.csv": "tahi,one,,whā,four\nrua,two,,,\ntoru,three,,,\n"})
    assert "column 4 has text too, such as “whā”" in note


def test_extra_columns_require_language_or_columns_option(read_pairs):
    files = {"a.csv": "id,English,notes,Māori\n1,house,a noun,whare\n"}
    assert read_pairs(files, **MAORI_ENGLISH) == [("whare", "house")]
    for columns in [("4", "2"), ("D", "b"), ("maori", "English"), ("mi", "en")]:
        assert read_pairs(files, columns=columns) == [("whare", "house")]
    with pytest.raises(OptionRequiredError, match="1 “id”, 2 “English”, 3 “notes”, 4 “Māori”"):
        read_pairs(files)


def test_header_without_requested_language_requires_columns_option(read_pairs):
    with pytest.raises(OptionRequiredError, match="none is headed “mi”"):
        read_pairs({"a.csv": "French,English\nmaison,house\n"}, **MAORI_ENGLISH)


def test_swapped_languages_are_detected(read_pairs):
    assert read_pairs({"a.tsv": "house\tവീട്\n"}, source_lang="ml", target_lang="en") == [("വീട്", "house")]
    english, maori = "The dog and the cat are here", "Kei konei te kurī me te ngeru"
    assert read_pairs({"a.tsv": f"{english}\t{maori}"}, **MAORI_ENGLISH) == [(maori, english)]
    assert read_pairs({"a.tsv": f"{english}\t{maori}"}, swap=True, **MAORI_ENGLISH) == [(english, maori)]
    assert read_pairs({"x.en": "one", "x.mi": "tahi"}, **MAORI_ENGLISH) == [("tahi", "one")]


def test_verse_ranges_become_one_pair(read_rows):
    rows = read_rows({"a": "v1 v2\n<range>\nv3", "b": "w1\nw2\nw3"})
    assert rows == [RawPair("v1 v2", "w1 w2", "a + b", "lines 1–2"), RawPair("v3", "w3", "a + b", "line 3")]


def test_verse_lists_are_matched_by_reference(read_pairs):
    files = {"a.txt": "RUT 1:1\ttahi\nRUT 1:2\trua\n", "b.txt": "RUT 1:2\ttwo\nRUT 1:3\tthree\n"}
    assert read_pairs(files) == [("tahi", ""), ("rua", "two"), ("", "three")]


def test_pretokenized_text_keeps_every_line_and_ignores_gold_links(read_pairs):
    text = 'source\ttarget\t0-0\n\n" a\u00a0b "\t" c "\t0-0 1p1\nd\te\n'
    expected = [("source", "target"), ("", ""), ('" a\u00a0b "', '" c "'), ("d", "e")]
    assert read_pairs({"gold.tsv": text}, keep_every_line=True) == expected


def test_many_line_files_are_paired_by_name(read_pairs):
    files = {"1.en.txt": "one", "2.en.txt": "two", "1.mi.txt": "tahi", "2.mi.txt": "rua", "more.tsv": "toru\tthree"}
    assert sorted(read_pairs(files, **MAORI_ENGLISH)) == [("rua", "two"), ("tahi", "one"), ("toru", "three")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.tsv": ""}, "is empty"),
        ({"a.tsv": "\n \n"}, "is empty"),
        ({"a": "tahi", "b": ""}, "b is empty"),
        ({"a.csv": "Māori,English\n"}, "no rows of data"),
        ({"a.tsv": "\tone\n\ttwo\n"}, "text on one side only: 2"),
        ({"a.txt": "Well, hello.\nYes, it is.\nNo, thanks."}, "only one column"),
        ({"a.tsv": "".join(f"{number}\tkupu\n" for number in range(9))}, "only one column of text"),
        ({"a.tsv": b"\xff\xd8\xff\xe0\0\x10JFIF"}, "is a picture"),
        ({"a.tsv": bytes(range(256)) * 9}, "not utf-8 text"),
        ({"a.csv": 'tahi,one\n"rua,two\ntoru,three\n'}, "line 2: a quotation mark"),
        ({"a.tsv": "tahi\tone\tuno\nrua\ttwo\tdos\n"}, "has 3 columns"),
    ],
)
def test_error_messages_name_cause(read_pairs, files, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs(files)


@pytest.mark.parametrize(
    "text",
    [
        "whare\thouse\tn.\nhaere\tgo\tverb\n",
        "whare\tn.\thouse\nhaere\tverb\tgo\n",
        "Part of speech,English,Māori\nn.,house,whare\nverb,go,haere\n",
        "Title\n\nHeadword;Gloss;POS;Notes\nwhare;house;n.;\nhaere;go;verb;common\n",
    ],
)
def test_dictionaries_with_a_part_of_speech(save_file, text):
    rows = read_dictionary_rows(save_file("d.txt", text), ReadOptions(**MAORI_ENGLISH))
    assert rows == [("whare", "house", "n."), ("haere", "go", "verb")]


def test_dictionary_is_read_in_corpus_direction(save_file):
    assert read_dictionary_rows(save_file("d.tsv", "house\tವಸತಿ\n"), ReadOptions("kn", "en")) == [("ವಸತಿ", "house", "")]


def test_unbalanced_quotes_in_seed_corpus_lose_no_pairs(read_pairs, shared_data):
    assert len(read_pairs({"seed": shared_data / "parallel" / "mi-en.seed.tsv"})) == 6193


CELL = st.text('aā ,;"\n\t|ക', min_size=1, max_size=8).map(lambda text: f"w{text}w")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;"), st.booleans())
def test_csv_module_output_round_trips(read_pairs, pairs, separator, quote_all):
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows([("Māori", "English"), *pairs])
    assert read_pairs({"a.csv": text.getvalue()}) == pairs


@given(st.binary(max_size=60) | st.text('a,;|"\t\r\n<>\\v1 ', max_size=40), st.sampled_from(["a.csv", "a.tsv", "a"]))
def test_arbitrary_bytes_yield_pairs_or_input_error(read_pairs, content, name):
    try:
        assert any(all(pair) for pair in read_pairs({name: content}))
    except InputError as error:
        assert name in str(error)
