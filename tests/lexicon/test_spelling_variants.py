"""The word pairs here are model-written, and their links are given."""

import pytest

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment, pack_links
from lexloom.lexicon.builder import build_lexicon
from lexloom.text.profile_inference import infer_profile
from lexloom.text.spelling_variants import VariantRules


def build_from_counts(language, counts):
    pairs = [tuple(pair.split("=")) for pair, count in counts.items() for _ in range(count)]
    corpus = build_corpus(pairs, (infer_profile([], language), infer_profile([], "en")))
    return build_lexicon(corpus, Alignment.from_packed([pack_links([(0, 0)])] * len(pairs)), language, "en")


@pytest.mark.parametrize(
    ("language", "counts", "expected_headwords"),
    [
        ("mi", {"whānau=family": 2, "whanau=family": 6, "whaanau=families": 1}, {"whānau"}),
        ("mi", {"kupu=word": 40, "kūpu=word": 1}, {"kupu"}),
        ("mi", {"keke=cake": 3, "kēkē=armpit": 3}, {"keke", "kēkē"}),
        ("sm", {"va'a=boat": 2, "vaa=boat": 3}, {"vaʻa"}),
        ("sm", {"ta'u=tell": 3, "tau=price": 3}, {"taʻu", "tau"}),
        ("qaa", {"lōtiga=prayer": 3, "lotiga=prayer": 2}, {"lōtiga"}),
    ],
)
def test_translations_decide_which_spellings_are_one_word(language, counts, expected_headwords):
    lexicon = build_from_counts(language, counts)
    assert {word.headword_key for word in lexicon.source_words} == expected_headwords
    assert not lexicon.get_possible_variants()


def test_spelling_with_little_evidence_is_doubtful():
    lexicon = build_from_counts("mi", {"pōti=vote": 5, "poti=boat": 1})
    assert {word.headword_key for word in lexicon.source_words} == {"pōti", "poti"}
    assert lexicon.get_possible_variants() == {"poti": "pōti"}


@pytest.mark.parametrize(
    ("language", "first", "second", "expected"),
    [
        ("es", "año", "ano", False),
        ("es", "sólo", "solo", True),
        ("fi", "tuuli", "tuli", False),
        ("mi", "ā-iwi", "aaiwi", True),
        ("ml", "കാട്", "കൂട്", False),
    ],
)
def test_candidates_follow_the_profile(language, first, second, expected):
    rules = VariantRules(infer_profile([], language), [first, second])
    assert (rules.to_variant_key(first) == rules.to_variant_key(second)) == expected
