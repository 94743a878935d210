from itertools import batched

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.corpus import build_corpus
from lexloom.text.keys import to_word_key
from lexloom.text.profile import BASIC_PROFILE
from lexloom.text.profile_inference import infer_profile
from lexloom.text.tokenizer import find_token_spans, is_word, tokenize_text

EDGE_CASE_CHARACTERS = "ab1 \t\n.,'’-\u00a0\u0301\u200d\u200b\u00ad\x00\x1fകാ്ൻನ😀🇳🇿中文ไทย"
EDGE_CASE_TEXTS = st.lists(
    st.sampled_from([*EDGE_CASE_CHARACTERS, *"‘ʻl:nİ", "<b>", '<a b="c">', "%s", "&apos;", "&nbsp;", "&lt;", "www.a"]),
    max_size=12,
).map("".join)
PROFILES = [BASIC_PROFILE, *(infer_profile([], tag) for tag in ("en", "sm", "fr", "tr", "tl", "zh"))]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("ഒന്നാം ಕನ್ನಡ Ma\u0304ori", ["ഒന്നാം", "ಕನ್ನಡ", "Ma\u0304ori"]),
        ("tahi\u00a0rua", ["tahi", "rua"]),
        ("430 tau", ["430", "tau"]),
        ("राम आयो।", ["राम", "आयो", "।"]),
        ("“Hawaiʻi, don’t!”", ["“", "Hawaiʻi", ",", "don’t", "!", "”"]),
    ],
)
def test_text_splits_at_word_boundaries(text, tokens):
    assert tokenize_text(text) == tokens


def test_pretokenized_text_splits_at_ascii_spaces_only():
    assert tokenize_text("tahi\u00a0rua  toru.", pretokenized=True) == ["tahi\u00a0rua", "toru."]


def test_offsets_count_code_points():
    assert find_token_spans("😀 kia ora") == [(0, 1), (2, 5), (6, 9)]
    assert find_token_spans("tahi\u00a0rua") == [(0, 4), (5, 8)]
    assert find_token_spans("tahi\u00a0rua", pretokenized=True) == [(0, 8)]


@pytest.mark.parametrize(
    "word", ["ഒന്നാം", "ಕನ್ನಡ", "Ma\u0304ori", "അവന്\u200d", "Hawaiʻi", "don’t", "null", "NULL", "007"]
)
def test_word_is_single_token(word):
    assert tokenize_text(word) == [word]
    assert is_word(word)


def test_is_word_accepts_numbers_and_rejects_danda():
    tokens = tokenize_text("430 tau राम आयो।")
    assert tokens == ["430", "tau", "राम", "आयो", "।"]
    assert [is_word(token) for token in tokens] == [True, True, True, True, False]


@given(
    st.lists(EDGE_CASE_TEXTS | st.lists(st.text(EDGE_CASE_CHARACTERS, max_size=3)), max_size=6),
    st.sampled_from(PROFILES),
    st.booleans(),
)
def test_corpus_tokens_match_tokenizer(sentences, profile, pretokenized):
    pairs = ((sentence, "") for sentence in sentences)
    corpus_side = build_corpus(pairs, (profile, profile), pretokenized=pretokenized).source
    for pair_index, sentence in enumerate(sentences):
        tokens = tokenize_text(sentence, profile, pretokenized=pretokenized) if isinstance(sentence, str) else sentence
        assert corpus_side.get_surface_tokens(pair_index) == tokens
        assert [corpus_side.words[word] for word in corpus_side.get_word_ids(pair_index)] == [
            to_word_key(token, profile) for token in tokens
        ]


@given(EDGE_CASE_TEXTS, st.sampled_from(PROFILES))
def test_spans_are_ordered_and_cover_all_visible_text(text, profile):
    spans = find_token_spans(text, profile)
    assert [text[start:end] for start, end in spans] == tokenize_text(text, profile)
    offsets = [0, *(offset for span in spans for offset in span), len(text)]
    assert offsets == sorted(offsets)
    gaps = "".join(text[start:end] for start, end in batched(offsets, 2, strict=True)).replace("&nbsp;", "")
    assert not any(character.isprintable() for character in gaps.replace(" ", ""))
