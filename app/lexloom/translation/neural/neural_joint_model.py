"""A neural network joint model (Devlin et al. 2014), with one hidden layer.

It scores a target word given a source window and the previous target words. The window is centered on the word's
anchor (its affiliated source token). Noise-contrastive estimation, with noise words drawn for the same anchor, learns
    score = log P(word | context) - log P(word | anchor).
The score needs no normalization, and costs the decoder three row additions and one dot product.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.embeddings import (
    QuantizedEmbeddings,
    assign_embedding_rows,
    compress_embeddings,
    decompress_embeddings,
    get_padded_row,
)
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, kernel, lean_kernel
from lexloom.numeric.layers import (
    AdagradLayer,
    KernelFloat,
    add_scaled_row,
    apply_adagrad_step,
    compute_row_dot_product,
    create_layer,
    schedule_learning_rates,
)
from lexloom.translation.bitext import Bitext

HIDDEN_SIZE = 128
WINDOW_RADIUS = 4
HISTORY_LENGTH = 3
NOISE_SAMPLES = 8
UNIGRAM_NOISE_SAMPLES = 2
"""This many of the noise samples are drawn from the unigram distribution."""
EPOCHS = 2
LEARNING_RATE = 0.7
HISTORY_DROPOUT_PERIOD = 12
"""One token in this many has its history truncated in training, as in the decoder's future cost estimates."""
_ROWS_PER_WORD = 2 * WINDOW_RADIUS + 2
"""A source word has one row per window position, and one for the sentence-level bag of words."""


class NeuralJointModel(NamedTuple):
    source_rows: NDArray[np.int32]
    target_rows: NDArray[np.int32]
    source: QuantizedEmbeddings
    history: Matrix
    """`HISTORY_LENGTH` rows for each target word, followed by those for a masked word."""
    output: Matrix


def compute_anchor_scores(bitext: Bitext) -> NDArray[np.float32]:
    """log P(word | anchor) for each target token."""
    sources = np.append(bitext.source, -1)[bitext.anchors].astype(np.int64) + 1
    _, pairs, counts = np.unique(sources << 32 | bitext.target, return_inverse=True, return_counts=True)
    conditional = counts[pairs] / np.bincount(sources)[sources]
    unigram = np.bincount(bitext.target)[bitext.target] / len(bitext.target)
    return np.log(conditional + (unigram - conditional) * UNIGRAM_NOISE_SAMPLES / NOISE_SAMPLES).astype(np.float32)


def train_joint_model(
    bitext: Bitext, vocabulary_sizes: tuple[int, int], held_out_pairs: NDArray[np.int64]
) -> NeuralJointModel:
    rng = np.random.default_rng(0)
    source_rows, target_rows = map(assign_embedding_rows, (bitext.source, bitext.target), vocabulary_sizes, strict=True)
    output_count = int(target_rows.max()) + 1
    layers = embeddings, history, output = (
        create_layer(rng, (int(source_rows.max()) + 1) * _ROWS_PER_WORD, HIDDEN_SIZE, 0.05),
        create_layer(rng, (output_count + 1) * HISTORY_LENGTH, HIDDEN_SIZE, 0.05),
        AdagradLayer(np.zeros((output_count, HIDDEN_SIZE), np.float32), np.ones(output_count, np.float32)),
    )
    source, target = source_rows[bitext.source], target_rows[bitext.target]
    anchor_words = np.append(bitext.source, -1)[bitext.anchors]
    order = np.argsort(anchor_words, kind="stable")
    noise = _NoiseDistribution(target[order], np.searchsorted(anchor_words[order], np.arange(vocabulary_sizes[0] + 1)))
    training_pairs = np.delete(np.arange(len(bitext.source_offsets) - 1), held_out_pairs)
    pairs = np.concatenate([rng.permutation(training_pairs) for _ in range(EPOCHS)])
    _train_weights(layers, bitext, source, target, noise, pairs, schedule_learning_rates(LEARNING_RATE, len(pairs)))
    return NeuralJointModel(
        source_rows,
        target_rows,
        compress_embeddings(embeddings.weights, _ROWS_PER_WORD),
        history.weights,
        output.weights,
    )


def encode_source(network: NeuralJointModel, sentence: NDArray[np.int32]) -> Matrix:
    """Return the source's contribution to the hidden layer, with each token of `sentence` as the anchor."""
    hidden = np.zeros((len(sentence) + 1, HIDDEN_SIZE), np.float32)
    _fill_source_encoding(
        *decompress_embeddings(network.source, network.source_rows[sentence]), 0, len(sentence), hidden
    )
    return hidden


@lean_kernel
def _fill_source_encoding(embeddings: Matrix, rows: NDArray[np.int32], start: int, end: int, hidden: Matrix) -> None:
    """The last row of `hidden` sums the whole sentence."""
    for offset in range(start, end):
        add_scaled_row(
            hidden,
            end - start,
            embeddings,
            rows[offset] * _ROWS_PER_WORD + _ROWS_PER_WORD - 1,
            1 / np.sqrt(end - start),
        )
    for offset in range(start, end):
        add_scaled_row(hidden, offset - start, hidden, end - start, 1.0)
        for slot in range(_ROWS_PER_WORD - 1):
            row = get_padded_row(rows, offset + slot - WINDOW_RADIUS, start, end) * _ROWS_PER_WORD + slot
            add_scaled_row(hidden, offset - start, embeddings, row, 1.0)


@inline_kernel
def score_target_word(
    source: Matrix, history: Matrix, output: Matrix, anchor: int, history_rows: tuple[int, int, int], word: int
) -> KernelFloat:
    """`history_rows` holds the embedding rows of the previous three words, most recent first."""
    anchor_row, word_row, total = np.uint64(anchor), np.uint64(word), np.float32(0)
    a, b, c = (
        np.uint64(history_rows[0] * HISTORY_LENGTH),
        np.uint64(history_rows[1] * HISTORY_LENGTH + 1),
        np.uint64(history_rows[2] * HISTORY_LENGTH + 2),
    )
    for k in range(np.uint64(HIDDEN_SIZE)):
        total += (
            max(source[anchor_row, k] + history[a, k] + history[b, k] + history[c, k], np.float32(0))
            * output[word_row, k]
        )
    return total


class _NoiseDistribution(NamedTuple):
    """The target tokens anchored to source word s are `words[offsets[s]:offsets[s + 1]]`."""

    words: NDArray[np.int32]
    offsets: NDArray[np.int64]


@inline_kernel
def _sample_index(seed: np.uint64, size: int) -> tuple[np.uint64, np.int64]:
    seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return seed, np.int64(seed >> np.uint64(33)) * size >> 31


@kernel
def _train_weights(
    layers: tuple[AdagradLayer, AdagradLayer, AdagradLayer],
    bitext: Bitext,
    source: NDArray[np.int32],
    target: NDArray[np.int32],
    noise: _NoiseDistribution,
    pairs: NDArray[np.int64],
    learning_rates: NDArray[np.float64],
) -> None:
    source_layer, history_layer, output_layer = layers
    history, output, anchors = history_layer.weights, output_layer.weights, bitext.anchors
    hidden, gradient = np.zeros((1, HIDDEN_SIZE), np.float32), np.zeros((1, HIDDEN_SIZE), np.float32)
    history_rows, words = np.zeros(HISTORY_LENGTH, np.int64), np.zeros(NOISE_SAMPLES + 1, np.int64)
    seed = np.uint64(1)
    for iteration in range(len(pairs)):
        pair_index, learning_rate = pairs[iteration], learning_rates[iteration]
        source_start, source_end = bitext.source_offsets[pair_index], bitext.source_offsets[pair_index + 1]
        target_start, target_end = bitext.target_offsets[pair_index], bitext.target_offsets[pair_index + 1]
        if target_start == target_end or anchors[target_start] < 0:
            continue
        source_length = source_end - source_start
        source_hidden = np.zeros((source_length + 1, HIDDEN_SIZE), np.float32)
        _fill_source_encoding(source_layer.weights, source, source_start, source_end, source_hidden)
        source_gradient = np.zeros((source_length + 1, HIDDEN_SIZE), np.float32)
        for offset in range(target_start, target_end):
            seed, visible_length = _sample_index(seed, HISTORY_LENGTH * HISTORY_DROPOUT_PERIOD)
            for slot in range(HISTORY_LENGTH):
                row = (
                    get_padded_row(target, offset - 1 - slot, target_start, target_end)
                    if slot < visible_length
                    else len(output)
                )
                history_rows[slot] = row * HISTORY_LENGTH + slot
            anchor = anchors[offset] - source_start
            anchor_row, a, b, c = (
                np.uint64(anchor),
                np.uint64(history_rows[0]),
                np.uint64(history_rows[1]),
                np.uint64(history_rows[2]),
            )
            for k in range(np.uint64(HIDDEN_SIZE)):
                hidden[0, k] = max(
                    source_hidden[anchor_row, k] + history[a, k] + history[b, k] + history[c, k], np.float32(0)
                )
                gradient[0, k] = 0
            squared_norm = compute_row_dot_product(hidden, 0, hidden, 0)

            # Noise samples that equal the true word are folded into its error term.
            words[0], count, repeats = target[offset], 1, 0
            low, high = noise.offsets[bitext.source[anchors[offset]]], noise.offsets[bitext.source[anchors[offset]] + 1]
            for n in range(NOISE_SAMPLES):
                seed, sample_index = _sample_index(seed, len(noise.words) if n < UNIGRAM_NOISE_SAMPLES else high - low)
                words[count] = noise.words[sample_index if n < UNIGRAM_NOISE_SAMPLES else low + sample_index]
                repeats += words[count] == words[0]
                count += words[count] != words[0]
            for n in range(count):
                probability = 1 / (1 + NOISE_SAMPLES * np.exp(-compute_row_dot_product(hidden, 0, output, words[n])))
                error = 1 - probability * (1 + repeats) if n == 0 else -probability
                if abs(error) > 0.003:
                    add_scaled_row(gradient, 0, output, words[n], error)
                    apply_adagrad_step(
                        output_layer, words[n], hidden, 0, learning_rate * error, error * error * squared_norm
                    )

            for k in range(np.uint64(HIDDEN_SIZE)):
                gradient[0, k] = gradient[0, k] if hidden[0, k] > 0 else np.float32(0)
            squared_norm = compute_row_dot_product(gradient, 0, gradient, 0)
            for slot in range(HISTORY_LENGTH):
                apply_adagrad_step(history_layer, history_rows[slot], gradient, 0, learning_rate, squared_norm)
            add_scaled_row(source_gradient, anchor, gradient, 0, 1.0)

        for offset in range(source_start, source_end):
            squared_norm = compute_row_dot_product(
                source_gradient, offset - source_start, source_gradient, offset - source_start
            )
            if squared_norm > 0:
                add_scaled_row(
                    source_gradient, source_length, source_gradient, offset - source_start, 1 / np.sqrt(source_length)
                )
                for slot in range(_ROWS_PER_WORD - 1):
                    row = (
                        get_padded_row(source, offset + slot - WINDOW_RADIUS, source_start, source_end) * _ROWS_PER_WORD
                        + slot
                    )
                    apply_adagrad_step(
                        source_layer, row, source_gradient, offset - source_start, learning_rate, squared_norm
                    )
        squared_norm = compute_row_dot_product(source_gradient, source_length, source_gradient, source_length)
        for offset in range(source_start, source_end):
            row = source[offset] * _ROWS_PER_WORD + _ROWS_PER_WORD - 1
            apply_adagrad_step(source_layer, row, source_gradient, source_length, 0.3 * learning_rate, squared_norm)
