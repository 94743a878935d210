"""The sample sentences are model-written."""

import pytest

from lexloom.alignment.pharaoh import read_gold_file
from lexloom.common.errors import InputError
from lexloom.formats.dictionary.word_pairs import read_dictionary_rows
from lexloom.formats.files.input_file import InputFile, TextFile
from lexloom.formats.options import OptionRequiredError, ReadOptions

TEXTS = {
    "russian": ["Не удалось найти файл.", "Старик пошёл к морю рано утром.", "Произошла ошибка при сохранении."],
    "french": ["L’été est très chaud à la campagne.", "Le garçon a déjà mangé.", "Elle préfère la forêt."],
    "japanese": ["これは日本語の文章です。", "老人は朝早く海へ行きました。"],
    "maori": ["Āe, ka pai", "He whānau nui"],
}


def build_tsv(language):
    return "".join(f"{text}\tThis is a sentence.\n" for text in TEXTS[language])


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("russian", "koi8-r"),
        ("russian", "cp1251"),
        ("russian", "cp866"),
        ("french", "cp1252"),
        ("french", "mac-roman"),
        ("japanese", "euc-jp"),
        ("japanese", "cp932"),
        ("japanese", "iso2022-jp"),
    ],
)
def test_unambiguous_legacy_encoding_is_detected_and_stated(read_pairs, read_notes, language, encoding):
    files = {"a.tsv": build_tsv(language).encode(encoding)}
    assert [source for source, _ in read_pairs(files)] == TEXTS[language]
    assert "is not in Unicode" in read_notes(files)[0]
    assert read_notes(files, encoding=encoding) == []


def test_ambiguous_encoding_is_refused_until_specified(read_pairs):
    files = {"a.tsv": build_tsv("maori").encode("cp1257")}
    with pytest.raises(
        OptionRequiredError, match=r"lines 1 and 2: .* cannot be determined reliably \(candidates: cp1257"
    ):
        read_pairs(files)
    assert [source for source, _ in read_pairs(files, encoding="cp1257")] == TEXTS["maori"]


def test_unlisted_encoding_is_not_read_as_a_similar_one(read_pairs):
    text = "Қазақ тілі мемлекеттік тіл болып табылады.\tOne\nӘрбір адамның өмір сүруге құқығы бар.\tTwo\n"
    with pytest.raises(OptionRequiredError):
        read_pairs({"a.tsv": text.encode("kz1048")})


@pytest.mark.parametrize("language", TEXTS)
@pytest.mark.parametrize("byte", [0x92, 0xE9, 0xFF])
def test_damaged_utf8_is_refused_with_its_line_number(read_pairs, language, byte):
    content = build_tsv(language).encode()
    for offset in range(0, len(content), 7):
        damaged = content[:offset] + bytes([byte]) + content[offset + 1 :]
        if "\ufffd" in damaged.decode(errors="replace"):
            line_number = content.count(b"\n", 0, offset) + 1
            with pytest.raises(InputError, match=f"line {line_number}: this is not utf-8 text, although other parts"):
                read_pairs({"a.tsv": damaged})


def test_mixed_encodings_are_refused(read_pairs):
    content = build_tsv("french").encode("cp1252") + "un café\ta coffee\n".encode()
    with pytest.raises(InputError, match=r"lines 1, 2 and 3: .* mixes encodings"):
        read_pairs({"a.tsv": content})


def test_encoding_option_does_not_apply_to_a_utf8_counterpart_or_a_bom(read_pairs):
    files = {"a.mi": "whānau\n".encode("cp1257"), "a.en": "one’s family\n"}
    assert read_pairs(files, encoding="cp1257") == [("whānau", "one’s family")]
    assert read_pairs({"a.tsv": "kī\tfull".encode("utf-8-sig")}, encoding="cp1257") == [("kī", "full")]


def test_windows_1258_tone_marks_are_composed(read_pairs):
    assert read_pairs({"a.tsv": b"Vi\xea\xf2t\tViet"}, encoding="cp1258") == [("Vi\u1ec7t", "Viet")]


def test_shared_cases(read_pairs, shared_data):
    assert read_pairs({"a.tsv": shared_data / "cases/enc-ja.tsv"})[0][0] == "これは日本語の文章です。"
    assert read_pairs({"a.tsv": shared_data / "cases/enc-vi.tsv"})[0][0].startswith("Tôi không biết tiếng Việt")
    with pytest.raises(InputError, match="lines 155, 577, 1530 and 1917: this is not utf-8"):
        read_pairs({"a.txt": shared_data / "formats/toolbox/pear-stories.txt"})


@pytest.mark.parametrize(
    ("name", "text", "read_file", "expected_ending"),
    [
        (
            "words.csv",
            "whānau,family\nwhare,house\n",
            lambda file: read_dictionary_rows(file, ReadOptions()),
            "Save the file as UTF-8 (in Excel, “CSV UTF-8”).",
        ),
        (
            "gold.tsv",
            "he whānau\ta family\t0-0 1-1\n",
            lambda file: read_gold_file(file.path),
            "Save the file as UTF-8.",
        ),
        ("story.txt", "He whānau\n", lambda file: TextFile(file).read_text(), "Save the file as UTF-8."),
    ],
)
def test_refusal_advice_needs_no_encoding_option(tmp_path, name, text, read_file, expected_ending):
    path = tmp_path / name
    path.write_bytes(text.encode("cp1257"))
    with pytest.raises(InputError, match="cannot be determined reliably") as error:
        read_file(InputFile.from_path(path))
    assert str(error.value).endswith(expected_ending)

    # Excel and Notepad write a byte-order mark.
    path.write_bytes(text.encode("utf-8-sig"))
    assert "whānau" in repr(read_file(InputFile.from_path(path)))
