import pytest

from lexloom.morphology.letters import compose_word, compose_words, decompose_word, decompose_words
from lexloom.morphology.prefixes import truncate_words


def test_syllables_become_consonants_and_vowels():
    assert decompose_word("ಮನೆ") == "ಮಅನಎ"
    assert decompose_word("കാട്") == "കആട"
    assert len(decompose_word("한국")) == 6


@pytest.mark.parametrize("word", ["whānau", "ദൈവത്തിന്റെ", "അവൻ", "സൗഹൃദം", "ಕನ್ನಡ", "ज़िंदगी", "한국어", "அவர்கள்", ""])
def test_composition_inverts_decomposition(word):
    assert compose_word(decompose_word(word)) == word
    assert compose_words(decompose_words([word, "a", word])) == [word, "a", word]


def test_prefixes_ignore_accents_and_final_letter_shapes():
    assert truncate_words(["whānau", "a"], 4) == ["whan", "a"]
    assert len(set(truncate_words(["മകൻ", "മകനെ"], 5))) == 1
    assert truncate_words([], 4) == []
