import random

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.alignment.stop_words import learn_stop_words


def test_frequent_word_with_correlated_translation_is_not_stop_word():
    rng = random.Random(1)
    pairs = []
    for pair_index in range(300):
        has_content_word = rng.random() < 0.5
        source = [f"s{pair_index}"] + ["atua"] * has_content_word + ["ai"] * (rng.random() < 0.4)
        target = (
            [f"t{pair_index}"] + ["god"] * has_content_word + ["the"] * (rng.random() < 0.6) + [","] * (pair_index % 2)
        )
        pairs.append((source, target))
    assert learn_stop_words(build_corpus(pairs)) == (["ai"], ["the"])


def test_small_corpus_has_no_stop_words():
    assert learn_stop_words(build_corpus([("te whare", "the house"), ("", "")])) == ([], [])


def test_links_skip_stop_words_and_use_original_positions():
    pairs = [("te whare te kurī", "the dog of the house"), ("te", "the"), ("whare", "house"), ("te kurī", "the dog")]
    supervision = AlignmentSupervision(
        stop_words=(frozenset({"te"}), frozenset({"the", "of"})),
        corrections={3: GoldLinks(frozenset({(0, 0), (1, 1)}))},
    )
    alignment = align_words(build_corpus(pairs), AlignSettings("dice", skip_stop_words=True), supervision).alignment
    assert [alignment.get_pair_links(pair_index) for pair_index in range(4)] == [
        [(1, 4), (3, 1)],
        [],
        [(0, 0)],
        [(0, 0), (1, 1)],
    ]
