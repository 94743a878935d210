import json
import math
import os
import random
import subprocess
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.translation.inspection.exports import export_model
from lexloom.translation.inspection.sentence_scoring import compute_sentence_probability
from lexloom.translation.language_model.arpa import escape_word
from lexloom.translation.language_model.ngrams import UNKNOWN_SYMBOL, estimate_discounts, estimate_ngrams, score_symbols

VOCABULARY_SIZE = 5
TEXTS = st.lists(st.lists(st.integers(0, VOCABULARY_SIZE - 1), min_size=1, max_size=7), min_size=1, max_size=25)
HISTORIES = st.lists(st.integers(0, VOCABULARY_SIZE - 1) | st.just(UNKNOWN_SYMBOL), max_size=6)


def estimate_model(sentences, *orders):
    tokens = np.array([word for sentence in sentences for word in sentence], np.int32)
    return estimate_ngrams(tokens, np.cumsum([0, *map(len, sentences)]), VOCABULARY_SIZE, *orders)


def compute_probabilities(model, sentence):
    return np.exp(score_symbols(model, np.array(sentence, np.int32)))


def compute_reference_probability(sentences, order, history, word):
    padded = [("<s>", *sentence, "</s>") for sentence in sentences]
    counts = Counter(
        padded_sentence[i : i + n]
        for padded_sentence in padded
        for n in range(1, order + 1)
        for i in range(len(padded_sentence) - n + 1)
    )
    del counts["<s>",]
    adjusted = {
        ngram: count if len(ngram) == order or ngram[0] == "<s>" else sum(longer[1:] == ngram for longer in counts)
        for ngram, count in counts.items()
    }
    probability = 1 / (VOCABULARY_SIZE + 2)
    for n in range(min(order, len(history) + 1)):
        context = history[len(history) - n :]
        discounts = estimate_discounts(np.array([c for ngram, c in adjusted.items() if len(ngram) == n + 1], int))
        successor_counts = {ngram[-1]: count for ngram, count in adjusted.items() if ngram[:-1] == context}
        if successor_counts:
            discounted_count = successor_counts.get(word, 0) - discounts[min(successor_counts.get(word, 0), 3)]
            probability = (
                discounted_count + probability * sum(discounts[min(count, 3)] for count in successor_counts.values())
            ) / sum(successor_counts.values())
    return probability


def test_bigram_probability_matches_manual_calculation():
    # Each of 0, 1 and the end follows one distinct symbol: P(0) = 0.5/3 + 0.5/7. Then "<s> 0" occurs twice.
    assert compute_probabilities(estimate_model([[0, 1], [0, 1]], 2), [0])[0] == pytest.approx(
        1 / 2 + 1 / 2 * (0.5 / 3 + 0.5 / 7)
    )


def test_discounts_follow_chen_and_goodman():
    counts = np.array([1] * 8 + [2] * 4 + [3] * 2 + [4] + [9])
    assert estimate_discounts(counts) == pytest.approx([0, 0.5, 1.25, 2])


@given(TEXTS, st.integers(2, 5), HISTORIES)
def test_scores_match_reference_implementation(sentences, order, sentence):
    words = ("<s>", *sentence, "</s>")
    expected = [compute_reference_probability(sentences, order, words[:n], words[n]) for n in range(1, len(words))]
    assert compute_probabilities(estimate_model(sentences, order), sentence) == pytest.approx(expected, rel=1e-4)


def test_singletons_above_unpruned_order_are_pruned():
    # Of the bigrams, only "<s> 0" occurs twice. The root, eight symbols and the sentinel node make up the rest.
    assert len(estimate_model([[0, 1], [0, 2]], 3, 1).nodes) == 1 + 10


@given(TEXTS, HISTORIES, st.integers(1, 5))
def test_conditional_probabilities_sum_to_one(sentences, history, max_unpruned_order):
    model = estimate_model(sentences, 5, max_unpruned_order)
    words = sum(
        compute_probabilities(model, [*history, word])[-2] for word in (*range(VOCABULARY_SIZE), UNKNOWN_SYMBOL)
    )
    assert words + compute_probabilities(model, history)[-1] == pytest.approx(1, abs=1e-4)


KENLM_SCRIPT = """
import json, sys, kenlm
model = kenlm.Model(sys.argv[1])
print(json.dumps([(model.score(line), model.perplexity(line)) for line in json.load(sys.stdin)]))
"""


def score_with_kenlm(arpa_path, lines):
    command = [os.environ["KENLM_PYTHON"], "-c", KENLM_SCRIPT, arpa_path]
    return json.loads(subprocess.check_output(command, input=json.dumps(lines), text=True))


@pytest.mark.skipif("KENLM_PYTHON" not in os.environ, reason="needs KENLM_PYTHON, a Python that can import kenlm")
@pytest.mark.parametrize("pair_count", [3, 400])
def test_arpa_export_gives_same_scores_in_kenlm(train_from_rows, tmp_path, pair_count):
    rng = random.Random(2)
    words = ["<s>", "</s>", "<unk>", "|||", "null", "kēkē", "അവൻ", "don't", *(f"w{n}" for n in range(40))]

    def generate_sentence():
        return " ".join(rng.choices(words, [1 / (n + 1) for n in range(len(words))], k=rng.randint(1, 9)))

    rows = [("a", generate_sentence(), [(0, 0)]) for _ in range(pair_count)]
    model = train_from_rows(rows, pretokenized=True)
    (path := tmp_path / "model.arpa").write_bytes(b"".join(export_model(model, "arpa")))
    TEXTS = [*(target for _, target, _ in rows[:20]), *(f"{generate_sentence()} new" for _ in range(30)), ""]
    expected = score_with_kenlm(path, [" ".join(map(escape_word, text.split())) for text in TEXTS])
    for text, (log10_probability, perplexity) in zip(TEXTS, expected, strict=True):
        actual = compute_sentence_probability(model, text)
        assert actual.log10_probability == pytest.approx(log10_probability, abs=1e-4)
        assert actual.perplexity == pytest.approx(perplexity, rel=1e-4)


def test_monolingual_text_extends_language_model(train_from_rows, toy_rows, toy_model):
    extended_model = train_from_rows(toy_rows, monolingual_sentences=["The weka runs.", ""])
    before, after = (compute_sentence_probability(model, "The weka runs.") for model in (toy_model, extended_model))
    assert [word.is_known for word in before.words] == [True, False, False, True]
    assert all(word.is_known for word in after.words)
    assert after.log10_probability > before.log10_probability + math.log10(100)
