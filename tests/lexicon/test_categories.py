"""The sentences here are model-written, and their links are given."""

from itertools import product

import numpy as np
import pytest

from lexloom.morphology.categories import categorize_family, categorize_term, is_number
from lexloom.morphology.foreign_words import mask_foreign_words
from tests.lexicon.test_builder import build_from_lines


def map_categories(words):
    return {word.key: word.category for word in words}


def test_cased_text_has_names_numbers_and_function_words():
    lexicon = build_from_lines(
        *(
            f"viděl {name} a {noun} 1984 | he saw {name} and {gloss} 1984 | 0-1 1-2 2-3 3-4 4-5"
            for name, noun, gloss in [
                ("Novák", "dům", "houses"),
                ("Smith", "strom", "trees"),
                ("Olsen", "řeku", "rivers"),
            ]
        )
    )
    expected = {"novák": "name", "smith": "name", "1984": "number", "a": "function_word", "dům": "word"}
    assert map_categories(lexicon.source_words).items() >= expected.items()
    assert map_categories(lexicon.target_words).items() >= {"olsen": "name", "and": "function_word"}.items()


def test_name_in_script_without_capitals_is_found_by_its_link():
    lexicon = build_from_lines(
        "ಅವನು ಲಂಡನ್ ನೋಡಿದನು | he saw London | 0-0 1-2 2-1",
        "ಅವನು ಮನೆ ನೋಡಿದನು | he saw houses | 0-0 1-2 2-1",
        "ಅವನು email ನೋಡಿದನು | he saw email | 0-0 1-2 2-1",
        source_lang="kn",
    )
    assert map_categories(lexicon.source_words).items() >= {"ಲಂಡನ್": "name", "ಮನೆ": "word", "email": "foreign"}.items()


def test_capitalized_nouns_are_not_names():
    nouns = [("Haus", "house"), ("Baum", "tree"), ("Fluss", "river"), ("Hund", "dog"), ("Berlin", "Berlin")]
    lexicon = build_from_lines(*[f"er sah {noun} | he saw {gloss} | 0-0 1-1 2-2" for noun, gloss in nouns] * 8)
    assert [word.key for word in lexicon.source_words if word.category == "name"] == ["berlin"]


def test_copied_word_is_foreign_only_if_its_spelling_is():
    native_keys = list(
        map("".join, product(["ka", "ri", "mo", "te", "wha"], ["na", "ki", "ro", "pu"], ["a", "i", "u"]))
    )
    opposite_keys = list(
        map("".join, product(["str", "bl", "sl", "d", "cl"], ["o", "i", "u"], ["bs", "ll", "sd", "ld"]))
    )
    keys = [*native_keys, "kanaro", "blids", "λόγος"]
    is_copied = np.arange(len(keys)) >= len(native_keys)
    is_foreign = mask_foreign_words(keys, np.ones(len(keys), bool), is_copied, opposite_keys)
    assert np.array(keys)[is_foreign].tolist() == ["blids", "λόγος"]


@pytest.mark.parametrize(
    ("key", "expected"), [("3.5", True), ("20th", True), ("೧೨", True), ("19-летний", False), ("三", False), ("", False)]
)
def test_number_is_written_in_digits(key, expected):
    assert is_number(key) == expected


def test_ordinary_word_prevails_in_terms_and_families():
    assert categorize_term(["name", "word"]) == categorize_family([("name", 3), ("word", 2)]) == "word"
    assert categorize_term(["function_word", "name"]) == categorize_family([("name", 5), ("word", 2)]) == "name"


def test_inflected_form_of_name_is_name(monkeypatch):
    monkeypatch.setattr("lexloom.lexicon.word_categories.mask_names", lambda _: np.array([True, False, False]))
    lexicon = build_from_lines(
        "ചൈന | to China | 0-1", "ചൈനയിലെ | in China | 0-1", "വീട് | a house | 0-1", source_lang="ml"
    )
    assert map_categories(lexicon.source_words) == {"ചൈന": "name", "ചൈനയിലെ": "name", "വീട്": "word"}
