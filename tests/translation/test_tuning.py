from collections import Counter
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.corpus import build_corpus
from lexloom.translation.evaluation import score_translations, split_corpus
from lexloom.translation.language_model.word_classes import cluster_words
from lexloom.translation.neural.neural_reordering import score_reorderings
from lexloom.translation.translator import Translator
from lexloom.translation.tuning.expected_bleu import compute_bleu_statistics, tune_weights

SENTENCES = st.lists(st.integers(0, 2), max_size=12)


@given(SENTENCES, SENTENCES)
def test_bleu_counts_are_clipped_matches(output, reference):
    def count_ngrams(words, n):
        return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))

    matches = [(count_ngrams(output, n) & count_ngrams(reference, n)).total() for n in (1, 2, 3, 4)]
    totals = [count_ngrams(output, n).total() for n in (1, 2, 3, 4)]
    offsets = np.arange(3) * len(output)
    assert (
        compute_bleu_statistics(np.array(output * 2, np.int32), offsets, np.array(reference, np.int32)).tolist()
        == [matches + totals] * 2
    )


def test_tuning_improves_bleu_independently_of_thread_count(train_from_rows, toy_rows):
    model, dev = train_from_rows(toy_rows[:15]), [row[:2] for row in toy_rows[15:60]]
    untuned_model = replace(
        model, weights=dict.fromkeys(model.weights, 0.0) | {"forward": 0.5, "distortion": -0.1, "phrases": 0.3}
    )

    def compute_bleu(model):
        return score_translations(
            [Translator(model).translate_sentence(source).text for source, _ in dev], [pair[1] for pair in dev]
        ).bleu

    weights = tune_weights(untuned_model, dev, threads=1)
    assert weights == tune_weights(untuned_model, dev, threads=3)
    assert compute_bleu(replace(untuned_model, weights=weights)) > compute_bleu(untuned_model) + 20


def test_corpus_splits_have_disjoint_sources():
    pairs = [(f"word{n % 50} two", f"target {n}") for n in range(120)] + [("", "one side")]
    splits = [
        {pairs[pair_index][0] for pair_index in pair_indices} for pair_indices in split_corpus(build_corpus(pairs))
    ]
    assert [len(split) for split in splits] == [40, 5, 5]
    assert len(set.union(*splits)) == 50


def test_sentence_bleu_is_smoothed():
    scores = score_translations(["The dog ran"], ["the dog sat."])
    assert scores.bleu == 0 < scores.sentence_bleus[0] < 100
    assert score_translations(["राम घर आयो।"], ["राम घर आयो ।"]).bleu > 99.9


def test_words_with_same_contexts_share_class():
    # The text cycles through word 0, one of 1 to 3, and one of 4 to 7.
    tokens = np.random.default_rng(0).integers([0, 1, 4], [1, 4, 8], (300, 3)).ravel().astype(np.int32)
    classes = cluster_words(tokens, 8, 3).tolist()
    assert [classes.index(word_class) for word_class in classes] == [0, 1, 1, 1, 4, 4, 4, 4]


def test_reordering_model_learns_adjective_noun_inversion(toy_model):
    tokens = np.array(
        [toy_model.source_ids[word] for word in ["te", "ika", "nui", "kite", "te", "manu", "."]], np.int32
    )
    jumps = score_reorderings(toy_model.reordering_model, tokens, np.zeros(7, bool)).jumps
    assert [jumps[end].argmax() for end in (0, 1, 3, 2, 7)] == [0, 2, 1, 3, 7]
