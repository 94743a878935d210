"""The sentences here are model-written."""

import pytest

from lexloom.alignment.corpus import build_corpus
from lexloom.morphology.tagger import TAGS, WEIGHTS_PATH, build_tagger_input, tag_tokens


def tag_sentences(*sentences):
    side = build_corpus((sentence, "") for sentence in sentences).source
    return [TAGS[tag] for tag in tag_tokens(build_tagger_input(side.forms, side.form_tokens, side.offsets))]


@pytest.mark.parametrize(
    ("sentence", "token_index", "expected"),
    [
        ("They will book a room.", 2, "verb"),
        ("They read the book.", 3, "noun"),
        ("He turned his left hand.", 3, "adjective"),
        ("He left the house.", 1, "verb"),
        ("We met Tamihana there.", 2, "proper noun"),
        ("He loveth the light.", 1, "verb"),
        ("She spoke glorpishly.", 2, "adverb"),
        ("We saw 12 birds.", 2, "numeral"),
        ("Yes!", 1, ""),
    ],
)
def test_tag_depends_on_context(sentence, token_index, expected):
    assert tag_sentences(sentence)[token_index] == expected


def test_sentences_are_tagged_independently():
    sentences = ["They will", "", "work", "the", "lives"]
    assert tag_sentences(*sentences) == [tag for sentence in sentences for tag in tag_sentences(sentence)]


def test_weights_are_under_one_megabyte():
    assert WEIGHTS_PATH.stat().st_size < 1_000_000
