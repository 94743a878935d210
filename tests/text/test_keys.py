import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.text.keys import PhraseKeyCache, compute_search_key, strip_accents, to_phrase_key, to_word_key


@pytest.mark.parametrize(
    "spellings", [("അവൻ", "അവന്\u200d"), ("don’t", "Don't"), ("Ma\u0304ori", "māori"), ("wha\u00adre", "whare")]
)
def test_equivalent_spellings_have_equal_word_keys(spellings):
    assert len(set(map(to_word_key, spellings))) == 1


@pytest.mark.parametrize("minimal_pair", [("ಕಿವಿ", "ಕವಿ"), ("കാട്", "കൂട്")])
def test_indic_vowel_signs_distinguish_word_and_search_keys(minimal_pair):
    assert len(set(map(to_word_key, minimal_pair))) == len(set(map(compute_search_key, minimal_pair))) == 2


def test_macrons_distinguish_word_keys_but_not_search_keys():
    assert to_word_key("keke") != to_word_key("kēkē")
    assert {compute_search_key(word) for word in ("maori", "Maaori", "Mäori", "Māori")} == {"maori"}


@given(st.lists(st.text("aAß'’.-7 \n\u00a0\u0304\u00ad\u200b\u200c\u200d\0നെ്ാ😀中ก", max_size=8)))
def test_precomputed_phrase_keys_equal_individual_keys(texts):
    keys = PhraseKeyCache()
    keys.precompute_keys(texts)
    assert keys == {text: to_phrase_key(text) for text in texts}


def test_search_key_strips_accents_from_latin_letters_only():
    assert strip_accents("kēkē мой λόγοι കാട്") == "keke мои λογοι കാട്"
    assert compute_search_key("kēkē мой λόγοι കാട്") == "keke мой λόγοι കാട്"
