import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH, build_corpus
from lexloom.alignment.evaluation.metrics import score_alignment
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.progress import OperationCancelledError
from lexloom.formats.records import DictionaryRow

METHODS = ["dice", "competitive", "ibm1", "ibm2", "hmm", "ibm3", "dictionary", "hybrid"]
SUPERVISION = AlignmentSupervision([DictionaryRow(f"s{word_id}", f"t{word_id}") for word_id in range(40)])


def generate_shuffled_pairs(pair_count=200):
    rng = random.Random(0)
    sentences = [rng.sample(range(40), rng.randint(2, 9)) for _ in range(pair_count)]
    return [([f"s{n}" for n in words], [f"t{n}" for n in rng.sample(words, len(words))]) for words in sentences]


def compute_link_confidences(pairs, pair_index, *settings, supervision=SUPERVISION):
    alignment = align_words(build_corpus(pairs), AlignSettings(*settings), supervision).alignment
    return {
        (i, j): c
        for i, j, c in alignment.links[alignment.offsets[pair_index] : alignment.offsets[pair_index + 1]].tolist()
    }


def test_dice_scores_match_hand_computed_values():
    pairs = [("a b b", "y x"), ("a", "x"), ("a", "x z"), ("b", "y"), ("c", "y")]
    assert compute_link_confidences(pairs, 0, "dice", "reverse") == approx(
        {(0, 1): 6 / 6, (1, 0): 4 / 5, (2, 0): 4 / 5}
    )
    assert compute_link_confidences(pairs, 2, "dice", "forward") == approx({(0, 0): 6 / 6, (0, 1): 2 / 4})


def test_competitive_linking_matches_greedy_reference():
    rng = random.Random(1)
    pairs = [(rng.sample("abcdefghij", 4), rng.sample("qrstuvwxyz", 6)) for _ in range(300)]
    counts = Counter(word for source, target in pairs for word in source + target)
    pair_counts = Counter((f, e) for source, target in pairs for f in source for e in target)
    alignment, checked_count = align_words(build_corpus(pairs), AlignSettings("competitive")).alignment, 0
    for pair_index, (source, target) in enumerate(pairs):
        scores = {
            (i, j): 2 * pair_counts[f, e] / (counts[f] + counts[e])
            for i, f in enumerate(source)
            for j, e in enumerate(target)
        }
        if len(set(scores.values())) == len(scores):
            expected_links = []
            for i, j in sorted(scores, key=scores.get, reverse=True):
                expected_links += [(i, j)] * all(i != a and j != b for a, b in expected_links)
            assert alignment.get_pair_links(pair_index) == sorted(expected_links)
            checked_count += 1
    assert checked_count > 50


@pytest.mark.parametrize("method", METHODS)
def test_one_to_one_lexicon_is_recovered_independently_of_thread_count(method):
    pairs = generate_shuffled_pairs()
    single_threaded, multithreaded = (
        align_words(build_corpus(pairs), AlignSettings(method, threads=n), SUPERVISION) for n in (1, 3)
    )
    assert (single_threaded.alignment.links.tobytes(), single_threaded.log_likelihoods) == (
        multithreaded.alignment.links.tobytes(),
        multithreaded.log_likelihoods,
    )
    gold = {
        pair_index: GoldLinks(frozenset((i, target.index(f"t{word[1:]}")) for i, word in enumerate(source)))
        for pair_index, (source, target) in enumerate(pairs)
    }
    assert score_alignment(single_threaded.alignment, gold).error < 0.01


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "pairs",
    [
        [("s1", "t1")],
        [("s1", ""), ("s1 s2", "t1 t2"), ("s1 " * (MAX_SENTENCE_LENGTH + 1), "t1")],
        [
            ("s1", "t1 " * MAX_SENTENCE_LENGTH),
            ("s1 " * MAX_SENTENCE_LENGTH, "t1"),
            ("s2 " * MAX_SENTENCE_LENGTH, "t2 " * MAX_SENTENCE_LENGTH),
        ],
    ],
    ids=["one pair", "untrainable pairs", "extreme lengths"],
)
def test_degenerate_corpora_give_valid_links_and_finite_likelihoods(method, pairs):
    corpus = build_corpus(pairs)
    result = align_words(corpus, AlignSettings(method), SUPERVISION)
    links, pair_indices = result.alignment.links, result.alignment.expand_pair_indices()
    assert len(links) and corpus.trainable[pair_indices].all()
    assert ((links["confidence"] > 0) & (links["confidence"] <= 1)).all()
    assert (links["source"] < corpus.source.lengths[pair_indices]).all()
    assert (links["target"] < corpus.target.lengths[pair_indices]).all()
    assert all(np.isfinite(values).all() for values in result.log_likelihoods.values())


@pytest.mark.parametrize(("method", "stages"), [("ibm3", ["IBM 1", "IBM 2", "IBM 3"]), ("hmm", ["IBM 1", "HMM"])])
def test_log_likelihood_increases_within_each_stage(method, stages):
    history = align_words(build_corpus(generate_shuffled_pairs()), AlignSettings(method)).log_likelihoods
    assert list(history) == stages
    assert all(current > previous - 1 for values in history.values() for previous, current in pairwise(values))


@pytest.mark.parametrize("method", ["ibm1", "ibm2", "hmm", "ibm3"])
def test_corrections_generalize_to_uncorrected_pairs(method):
    pairs = [("a b", "x y")] * 6
    crossed_supervision = AlignmentSupervision(
        corrections=dict.fromkeys(range(1, 6), GoldLinks(frozenset({(0, 1), (1, 0)})))
    )
    assert list(compute_link_confidences(pairs, 0, method)) == [(0, 0), (1, 1)]
    assert list(compute_link_confidences(pairs, 0, method, supervision=crossed_supervision)) == [(0, 1), (1, 0)]


@pytest.mark.parametrize("method", METHODS)
def test_progress_callback_cancels_run(method):
    def cancel_run(stage, fraction):
        raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        align_words(build_corpus(generate_shuffled_pairs(20)), AlignSettings(method), SUPERVISION, cancel_run)
