import subprocess
import sys

import iso639
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langcodes.registry_parser import parse_registry

from lexloom.text.language_tags import match_tag, normalize_tag
from lexloom.text.languages import Language, find_common_language, resolve_language, suggest_languages

ISO_LANGUAGES = [language for language in iso639.ALL_LANGUAGES if language.status == "A" and language.scope != "S"]


def test_every_iana_code_resolves_to_itself():
    codes = [entry["Subtag"] for entry in parse_registry() if entry["Type"] == "language" and entry["Subtag"].isalpha()]
    assert len(codes) > 8_000
    assert [code for code in codes if resolve_language(code).tag != code] == []


def test_every_iso_language_resolves_by_code_and_name():
    expected_tags = {language: language.part1 or language.part3 for language in ISO_LANGUAGES}
    assert all(resolve_language(language.part3).tag == tag for language, tag in expected_tags.items())
    ambiguous_names = {
        language.name for language, tag in expected_tags.items() if resolve_language(language.name).tag != tag
    }
    assert ambiguous_names == {"En", "Odia", "Western Panjabi"}


@pytest.mark.parametrize(
    ("text", "tag", "name"),
    [
        ("kaa", "kaa", "Kara-Kalpak"),
        ("Karakalpak", "kaa", "Kara-Kalpak"),
        ("Daakaka", "bpa", "Daakaka"),
        ("bpa", "bpa", "Daakaka"),
        ("Maaori", "mi", "Māori"),
        ("mri", "mi", "Māori"),
        ("apalai", "apy", "Apalaí"),
        ("ger", "de", "German"),
        ("EN_nz", "en-NZ", "English"),
        ("En", "en", "English"),
        ("En (enc)", "enc", "En"),
        ("Ga", "gaa", "Ga"),
        ("ga", "ga", "Irish"),
        ("zh-yue", "yue", "Cantonese"),
        ("qaa-x-abc", "qaa-x-abc", "qaa-x-abc"),
        ("My dialect (old)", "und", "My dialect (old)"),
    ],
)
def test_resolve_language(text, tag, name):
    assert resolve_language(text) == Language(tag, name)


def test_common_languages_do_not_import_iso_tables():
    script = (
        "import sys; from lexloom.text.languages import resolve_language as resolve;"
        "[resolve(text).direction for text in ('mi', 'English', 'en-NZ', 'Māori', '', 'und')];"
        "assert 'iso639' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("word", ["the", "and", "Are", "Mango", "kai"])
def test_ordinary_words_are_not_common_languages(word):
    assert find_common_language(word) is None


@pytest.mark.parametrize(("tag", "direction"), [("bpa", "ltr"), ("skr", "rtl"), ("pa-PK", "rtl"), ("qaa", "auto")])
def test_writing_direction_follows_tag(tag, direction):
    assert Language(tag, "").direction == direction


@pytest.mark.parametrize(
    ("query", "value"), [("daak", "Daakaka"), ("bpa", "Daakaka"), ("maori", "Māori"), ("ory", "Odia (ory)")]
)
def test_best_match_is_first_suggestion(query, value):
    suggestion = suggest_languages(query, 5)[0]
    assert suggestion.value == value
    assert query in suggestion.label.lower()


@pytest.mark.parametrize(
    ("tag", "expected"), [("EN_us", "en-US"), ("sr_RS@latin", "sr-Latn-RS"), ("mi-X-ETIC", "mi-x-etic")]
)
def test_normalize_tag(tag, expected):
    assert normalize_tag(tag) == expected


@pytest.mark.parametrize(
    ("requested", "tags", "expected"),
    [
        ("sr-Latn", "sr-Cyrl-RS sr-Latn-RS", "sr-Latn-RS"),
        ("sr-Latn", "sr-RS sr-ME", "sr-ME"),
        ("sr-Latn", "sr-Cyrl sr", None),
        ("sr", "sr-Latn sr-Cyrl", "sr-Cyrl"),
        ("sr", "sr-Latn", "sr-Latn"),
        ("ru", "ru-Latn", None),
        ("zh-Hant", "zh-CN zh-TW", "zh-TW"),
        ("zh-TW", "zh-Hans zh-CN", None),
        ("mi", "mi-fonipa mi-NZ", "mi-NZ"),
        ("mi", "mi-fonipa mi-Zxxx-x-audio", None),
        ("mi", "mi-x-old mri", "mri"),
        ("mi-fonipa", "mi mi-Latn-fonipa-x-etic", "mi-Latn-fonipa-x-etic"),
        ("mi-x-north", "mi-x-south", None),
        ("en-NZ", "en-US en-GB", "en-GB"),
        ("pt", "pt-BR pt-PT pt-PT", "pt-PT"),
        ("he", "iw-IL", "iw-IL"),
        ("sw", "swh", "swh"),
        ("no", "nn nb-NO", "nb-NO"),
        ("hr", "bs sr-Latn", None),
        ("kaa", "ka", None),
        ("und", "und en", None),
        ("en", "source ??", None),
    ],
)
def test_match_tag(requested, tags, expected):
    assert match_tag(requested, tags.split()) == expected


SUBTAGS = [
    "",
    "en",
    "zh",
    "cmn",
    "und",
    "x",
    "i",
    "t",
    "qaa",
    "sgn",
    "Latn",
    "US",
    "419",
    "fonipa",
    "klingon",
    "ā",
    "@",
]
TAGS = st.lists(st.sampled_from(SUBTAGS), max_size=5).map("-".join)


@given(TAGS, TAGS)
def test_malformed_tags_raise_no_error(requested, tag):
    language = resolve_language(requested)
    assert language.direction in ("ltr", "rtl", "auto")
    assert Language(tag, "").direction in ("ltr", "rtl", "auto")
    assert match_tag(language.tag, [tag]) in (tag, None)
    assert match_tag(tag, [tag]) in (tag, None)
