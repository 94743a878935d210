import numpy as np
import pytest

from lexloom.morphology.english import is_english, lemmatize_word


@pytest.mark.parametrize(
    ("word", "part_of_speech", "expected_lemma"),
    [
        ("wives", "noun", "wife"),
        ("leaves", "noun", "leaf"),
        ("king's", "noun", "king"),
        ("peter's", "proper noun", "peter"),
        ("said", "verb", "say"),
        ("better", "adjective", "good"),
        ("was", "auxiliary", "be"),
        ("his", "pronoun", "his"),
        ("cometh", "verb", "come"),
        ("crieth", "verb", "cry"),
        ("sitteth", "verb", "sit"),
        ("saith", "verb", "say"),
        ("begat", "verb", "beget"),
        ("forest", "noun", "forest"),
        ("whare", "", "whare"),
        ("data", "noun", "data"),
        ("elder", "adjective", "elder"),
        ("smartwatches", "noun", "smartwatch"),
        ("cryptocurrencies", "noun", "cryptocurrency"),
        ("coronavirus", "noun", "coronavirus"),
        ("retweeted", "verb", "retweet"),
        ("vlogging", "verb", "vlog"),
        ("tokenized", "verb", "tokenize"),
    ],
)
def test_lemma(word, part_of_speech, expected_lemma):
    assert lemmatize_word(word, part_of_speech) == expected_lemma


def test_lemma_depends_on_given_part_of_speech():
    assert [lemmatize_word("lives", "noun"), lemmatize_word("lives", "verb"), lemmatize_word("ground", "noun")] == [
        "life",
        "live",
        "ground",
    ]


def test_english_detection_ignores_short_function_words():
    english_words, maori_words = ["the", "dog", "and", "his", "bone"], ["he", "me", "i", "to", "whare"]
    frequencies = np.ones(5, np.int64)
    assert is_english("und", english_words, frequencies)
    assert not is_english("und", maori_words, frequencies)
    assert is_english("en-NZ", maori_words, frequencies)
    assert not is_english("enm", english_words, frequencies)
