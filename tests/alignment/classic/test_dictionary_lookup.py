import numpy as np
import pytest

from lexloom.alignment.aligner import align_words
from lexloom.alignment.classic.hybrid import add_dictionary_links
from lexloom.alignment.classic.symmetrization import DirectionalAlignment
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.errors import InputError
from lexloom.common.progress import ignore_progress
from lexloom.formats.records import DictionaryRow


def align_first_pair(source, target, rows, rejected=(), extra_pairs=(), method="dictionary"):
    corpus = build_corpus([(source, target), *extra_pairs])
    supervision = AlignmentSupervision([DictionaryRow(*row) for row in rows], [DictionaryRow(*row) for row in rejected])
    links = align_words(corpus, AlignSettings(method, target_lang="en"), supervision).alignment.get_pair_links(0)
    return [(corpus.source.get_surface_tokens(0)[i], corpus.target.get_surface_tokens(0)[j]) for i, j in links]


def test_english_is_matched_by_lemma():
    rows = [("haere", "to go"), ("tamariki", "child"), ("kurī", "dog")]
    assert align_first_pair("I haere ngā tamariki", "The children went", rows) == [
        ("haere", "went"),
        ("tamariki", "children"),
    ]


@pytest.mark.parametrize(("part_of_speech", "expected"), [("", 1), ("v.t.", 1), ("Verb", 1), ("n.", 0)])
def test_part_of_speech_restricts_lemma_matches(part_of_speech, expected):
    assert align_first_pair("kite", "saw", [("kite", "see", part_of_speech)]) == [("kite", "saw")] * expected


def test_headword_with_macrons_matches_token_without():
    assert align_first_pair("te whanau", "the family", [("whānau", "family")]) == [("whanau", "family")]


def test_exact_spelling_outranks_diacritic_variant():
    rows = [("keke", "cake"), ("kēkē", "armpit")]
    assert align_first_pair("keke kēkē", "armpit cake", rows) == [("keke", "cake"), ("kēkē", "armpit")]


def test_chillu_encodings_match():
    assert align_first_pair("അവൻ", "he", [("അവന്\u200d", "he")]) == [("അവൻ", "he")]


def test_suffixes_are_stripped():
    assert align_first_pair("ಮನೆಯಲ್ಲಿ ಪುಸ್ತಕಗಳು", "books at home", [("ಪುಸ್ತಕ", "book")]) == [("ಪುಸ್ತಕಗಳು", "books")]


def test_compound_parts_are_linked_separately():
    rows = [("പ്രധാന", "prime"), ("മന്ത്രി", "minister")]
    assert align_first_pair("പ്രധാനമന്ത്രി", "the prime minister", rows) == [
        ("പ്രധാനമന്ത്രി", "prime"),
        ("പ്രധാനമന്ത്രി", "minister"),
    ]


def test_phrases_match_only_where_single_words_do_not():
    rows = [("whare pukapuka", "library"), ("tuku", "give up"), ("ata mārie", "good morning")]
    assert align_first_pair(
        "tuku whare pukapuka ata", "gave up library good", rows, extra_pairs=[("mārie", "morning")]
    ) == [
        ("tuku", "gave"),
        ("tuku", "up"),
        ("whare", "library"),
        ("pukapuka", "library"),
    ]
    assert align_first_pair("tuku", "give up", [*rows, ("tuku", "give")]) == [("tuku", "give")]


def test_repeated_words_are_linked_monotonically():
    corpus = build_corpus([("te a te", "the x the")])
    result = align_words(corpus, AlignSettings("dictionary"), AlignmentSupervision([DictionaryRow("te", "the")]))
    assert result.alignment.get_pair_links(0) == [(0, 0), (2, 2)]


def test_rejected_empty_and_overlong_rows_produce_no_links():
    rows = [("whare", "house"), ("", "house"), ("whare", "a very long gloss about a house")]
    assert align_first_pair("whare", "house", rows, rejected=[("Whare", "House")]) == []


def test_hybrid_looks_up_only_unaligned_words():
    corpus = build_corpus([("te manu", "the bird"), ("te", "the")])
    # Both directions align every token to position 0, so their intersection is the link (0, 0).
    forward, reverse = (DirectionalAlignment(np.zeros(3, np.int16), np.ones(3, np.float32)) for _ in range(2))
    supervision = AlignmentSupervision([DictionaryRow("te", "bird"), DictionaryRow("manu", "bird")])
    alignment = add_dictionary_links(corpus, AlignSettings("hybrid"), supervision, ignore_progress, forward, reverse)
    assert [alignment.get_pair_links(0), alignment.get_pair_links(1)] == [[(0, 0), (1, 1)], [(0, 0)]]


@pytest.mark.parametrize("method", ["dictionary", "hybrid"])
def test_missing_dictionary_raises_input_error(method):
    with pytest.raises(InputError, match="needs a dictionary"):
        align_first_pair("whare", "house", [], method=method)
