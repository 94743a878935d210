"""Compare beam search with exhaustive enumeration of derivations."""

import random

import numpy as np
import pytest

from lexloom.numeric.embeddings import PADDING_ROW
from lexloom.translation.decoder.beam_search import BeamSettings
from lexloom.translation.decoder.constraints import TranslationConstraints
from lexloom.translation.decoder.decoding import compute_path_features, decode_sentence, prepare_sentence
from lexloom.translation.decoder.features import (
    FEATURE_INDEX,
    FEATURES,
    MODEL_COLUMNS,
    ORIENTATION_COLUMNS,
    PHRASE_COLUMNS,
    to_weight_vector,
)
from lexloom.translation.language_model.ngrams import BOS, EOS, FIRST_WORD_NODE, SKIP_SYMBOL
from lexloom.translation.phrase_table.extraction import DISCONTINUOUS_LEFT, DISCONTINUOUS_RIGHT, MONOTONE, SWAP

NO_PRUNING = BeamSettings(stack_size=4000, pop_limit=40_000, threshold=1e9, distortion_limit=8)


@pytest.fixture(scope="module")
def noisy_model(train_from_rows):
    rng = random.Random(3)
    rows = []
    for _ in range(60):
        source, target = rng.choices("abcdef", k=3), rng.choices("uvwxyz", k=3)
        links = [(i, j) for i, j in enumerate(rng.sample(range(3), 3)) if rng.random() < 0.85]
        rows.append((" ".join(source), " ".join(target), links))
    return train_from_rows(rows)


def iter_derivations(options, uncovered):
    if not uncovered:
        yield []
    for option in range(1, len(options.starts)):
        if (span := set(range(options.starts[option], options.ends[option]))) <= uncovered:
            yield from ([option, *rest] for rest in iter_derivations(options, uncovered - span))


def compute_reference_ngram_score(ngrams, root, symbols):
    """Apply the back-off rule to explicit n-grams, without suffix links."""

    def find_node(ngram):
        node = root
        for symbol in ngram:
            first, end = ngrams.nodes["first_child"][node : node + 2].tolist()
            if symbol not in (children := ngrams.symbols[first:end].tolist()):
                return None
            node = first + children.index(symbol)
        return node

    assert find_node([BOS]) == root + FIRST_WORD_NODE + BOS
    text, total = [BOS, *(symbol for symbol in symbols if symbol != SKIP_SYMBOL), EOS], 0.0
    for end in range(2, len(text) + 1):
        start = 0
        while (node := find_node(text[start:end])) is None:
            context = find_node(text[start : end - 1])
            total, start = total + (0 if context is None else ngrams.nodes[context]["backoff"]), start + 1
        total += ngrams.nodes[node]["log_probability"]
    return total


def compute_reference_features(model, sentence, derivation):
    options, size = sentence.options, len(sentence.source.tokens)
    features, covered, last = np.zeros(len(FEATURES)), set(), 0
    inversion_costs = np.diff(np.diff(sentence.reordering.inversion_costs, axis=0), axis=1)
    for option in [*derivation, None]:
        start, end = (size, size) if option is None else (options.starts[option], options.ends[option])
        if start >= options.ends[last]:
            orientation = MONOTONE if set(range(options.ends[last], start)) <= covered else DISCONTINUOUS_RIGHT
        else:
            orientation = SWAP if set(range(end, options.starts[last])) <= covered else DISCONTINUOUS_LEFT
        features[ORIENTATION_COLUMNS][4 + orientation] += options.orientations[last, 4 + orientation]
        features[FEATURE_INDEX["distortion"]] += abs(start - options.ends[last])
        features[FEATURE_INDEX["jump"]] += sentence.reordering.jumps[options.ends[last], start]
        if option is not None:
            features[PHRASE_COLUMNS] += options.features[option]
            features[ORIENTATION_COLUMNS][orientation] += options.orientations[option, orientation]
            covered, last = covered | set(range(start, end)), option
            features[FEATURE_INDEX["disorder"]] += sum(
                inversion_costs[start:end, j].sum() for j in set(range(size)) - covered
            )

    offsets = [
        offset for option in derivation for offset in range(options.offsets[option], options.offsets[option + 1])
    ]
    for factor, root in enumerate(model.ngrams.roots.tolist()):
        features[MODEL_COLUMNS][factor] = compute_reference_ngram_score(
            model.ngrams, root, options.symbols[offsets, factor].tolist()
        )
    words = [PADDING_ROW] * 3 + model.joint_model.target_rows[options.symbols[offsets, 0]].tolist()
    for n, offset in enumerate(offsets):
        history = sum(model.joint_model.history[3 * words[n + 2 - slot] + slot] for slot in range(3))
        hidden = np.maximum(sentence.source_hidden[options.anchors[offset]] + history, 0)
        features[FEATURE_INDEX["context"]] += hidden @ model.joint_model.output[words[n + 3]]
    return features, tuple(options.symbols[offsets, 0].tolist())


@pytest.mark.parametrize("text", ["a", "b c", "f f", "a new d", "e b new", "new c other 7"])
def test_nbest_list_matches_exhaustive_search(noisy_model, text):
    weights = to_weight_vector(noisy_model.weights) + np.random.default_rng(len(text)).normal(0, 0.1, len(FEATURES))
    sentence = prepare_sentence(noisy_model, text.split(), TranslationConstraints())
    best_by_words = {}
    for derivation in iter_derivations(sentence.options, set(range(len(text.split())))):
        features, words = compute_reference_features(noisy_model, sentence, derivation)
        best_by_words[words] = max(best_by_words.get(words, -np.inf), features @ weights)

    decoded = decode_sentence(noisy_model, sentence, weights, 5, NO_PRUNING)
    assert decoded.scores == pytest.approx(sorted(best_by_words.values(), reverse=True)[:5], abs=1e-3)
    assert decode_sentence(noisy_model, sentence, weights).scores[0] == pytest.approx(decoded.scores[0], abs=1e-3)
    expected = [
        compute_reference_features(noisy_model, sentence, decoded.list_path_options(path))[0]
        for path in range(len(decoded.paths))
    ]
    assert compute_path_features(sentence, decoded) == pytest.approx(np.array(expected), abs=1e-3)


def test_minimal_beam_covers_each_token_once(noisy_model):
    rng, weights = random.Random(4), to_weight_vector(noisy_model.weights | {"distortion": 1.0})
    for _ in range(20):
        words = rng.choices("abcdefg", k=rng.randint(1, 90))
        sentence = prepare_sentence(noisy_model, words, TranslationConstraints())
        path_options = decode_sentence(
            noisy_model, sentence, weights, 1, BeamSettings(1, 1, 0.0, 14)
        ).list_path_options(0)
        spans = [range(sentence.options.starts[option], sentence.options.ends[option]) for option in path_options]
        assert sorted(offset for span in spans for offset in span) == list(range(len(words)))
