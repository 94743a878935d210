"""A neural reordering model, which predicts the relative target order of two source tokens.

For tokens i < j the inputs are the window around each, the words between them and their distance. The three outputs
are whether j precedes i (Tromble and Eisner 2009), whether j directly follows i, and whether i directly follows j.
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
from lexloom.numeric.grouping import Matrix, compute_offsets
from lexloom.numeric.kernel import inline_kernel, kernel, lean_kernel
from lexloom.numeric.layers import (
    AdagradLayer,
    add_scaled_row,
    apply_adagrad_step,
    compute_row_dot_product,
    compute_sigmoid,
    create_layer,
    schedule_learning_rates,
)
from lexloom.translation.bitext import Bitext, compute_link_targets

HIDDEN_SIZE = 64
WINDOW_RADIUS = 2
MAX_DISTANCE = 16
MAX_EPOCHS, MAX_TOKENS = 3, 600_000
"""Training stops at whichever limit it reaches first."""
LEARNING_RATE = 0.5
MIN_JUMP_SCORE = -7.0
"""The log probability of any jump longer than MAX_DISTANCE."""

_INVERTED, _FOLLOWS, _PRECEDES = range(3)
_LEFT, _RIGHT, _BETWEEN = range(3)
_WALL_LOGIT = 20.0
_NEGLIGIBLE_ERROR = 0.02
_WINDOW_SIZE = 2 * WINDOW_RADIUS + 1
_ROWS_PER_WORD = 2 * _WINDOW_SIZE + 1


class NeuralReorderingModel(NamedTuple):
    rows: NDArray[np.int32]
    words: QuantizedEmbeddings
    distances: Matrix
    output_weights: Matrix


class ReorderingScores(NamedTuple):
    jumps: NDArray[np.float64]
    """log P(a phrase starts at j | the last one ended just before i). j = length is the sentence end."""
    inversion_costs: NDArray[np.float64]
    """Two-dimensional prefix sums of the positive log odds that j is translated before i."""


def train_reordering_model(bitext: Bitext, vocabulary_size: int) -> NeuralReorderingModel:
    rng = np.random.default_rng(0)
    rows = assign_embedding_rows(bitext.source, vocabulary_size)
    layers = words, distances, output = (
        create_layer(rng, (int(rows.max()) + 1) * _ROWS_PER_WORD, HIDDEN_SIZE, 0.05),
        create_layer(rng, MAX_DISTANCE + 1, HIDDEN_SIZE, 0.3),
        create_layer(rng, 3, HIDDEN_SIZE, 0.1),
    )
    link_counts = np.bincount(bitext.linked_sources, minlength=len(bitext.source))
    target_positions = np.bincount(bitext.linked_sources, compute_link_targets(bitext), len(link_counts)) / np.maximum(
        link_counts, 1
    )
    # An unlinked token takes the position of the previous linked token, or else of the sentence start.
    sizes = np.diff(bitext.source_offsets)
    previous_linked = np.maximum.accumulate(np.where(link_counts > 0, np.arange(len(link_counts)), -1))
    has_previous_linked = previous_linked >= np.repeat(bitext.source_offsets[:-1], sizes)
    target_positions = np.where(
        has_previous_linked, target_positions[previous_linked], np.repeat(bitext.target_offsets[:-1], sizes) - 0.25
    )
    ranks = np.empty(len(target_positions), np.int64)
    ranks[np.argsort(target_positions, kind="stable")] = np.arange(len(target_positions))

    linked_pairs = np.flatnonzero(np.diff(bitext.link_offsets[bitext.target_offsets]))
    pairs = np.concatenate([rng.permutation(linked_pairs) for _ in range(MAX_EPOCHS)])
    pairs = pairs[np.cumsum(sizes[pairs]) <= MAX_TOKENS]
    _train_weights(
        layers,
        rows[bitext.source],
        bitext.source_offsets,
        ranks,
        pairs,
        schedule_learning_rates(LEARNING_RATE, len(pairs)),
    )
    return NeuralReorderingModel(
        rows, compress_embeddings(words.weights, _ROWS_PER_WORD), distances.weights, output.weights
    )


def score_reorderings(
    network: NeuralReorderingModel, sentence: NDArray[np.int32], walls: NDArray[np.bool_]
) -> ReorderingScores:
    """`walls` marks reordering walls, as in Moses: inversions across them are penalized whatever the prediction."""
    size = len(sentence)
    encodings, logits = np.zeros((3 * (size + 2), HIDDEN_SIZE), np.float32), np.zeros((3, size + 2, size + 2))
    hidden, running_sum = np.zeros((MAX_DISTANCE + 1, HIDDEN_SIZE), np.float32), np.zeros((1, HIDDEN_SIZE), np.float32)
    _encode_tokens(*decompress_embeddings(network.words, network.rows[sentence]), 0, size, encodings)
    _predict_logits(encodings, network.distances, network.output_weights, hidden, running_sum, logits)
    is_in_range = np.triu(np.tri(size + 2, k=MAX_DISTANCE, dtype=np.bool_), 1)
    follows = np.where(is_in_range, -np.logaddexp(0, -logits[_FOLLOWS]), MIN_JUMP_SCORE)
    follows = np.where(is_in_range.T, -np.logaddexp(0, -logits[_PRECEDES].T), follows)
    wall_sums = compute_offsets(walls)
    crosses_wall = np.triu(wall_sums[1:] > wall_sums[:-1, None], 1)
    inverted = np.where(crosses_wall, -_WALL_LOGIT, logits[_INVERTED, 1:-1, 1:-1])
    inversion_costs = np.zeros((size + 1, size + 1))
    inversion_costs[1:, 1:] = np.maximum(inverted - inverted.T, 0).cumsum(axis=0).cumsum(axis=1)
    return ReorderingScores(np.maximum(follows[:-1, 1:], MIN_JUMP_SCORE), inversion_costs)


@lean_kernel
def _encode_tokens(words: Matrix, rows: NDArray[np.int32], start: int, end: int, encodings: Matrix) -> None:
    """Row 3n + role of `encodings` is position n's hidden layer input in that role. Both boundaries are positions."""
    for n in range(end - start + 2):
        for slot in range(_ROWS_PER_WORD):
            add_scaled_row(
                encodings,
                3 * n + slot // _WINDOW_SIZE,
                words,
                _get_embedding_row(rows, start + n - 1, slot, start, end),
                1.0,
            )


@inline_kernel
def _get_embedding_row(rows: NDArray[np.int32], offset: int, slot: int, start: int, end: int) -> int:
    shift = slot % _WINDOW_SIZE - WINDOW_RADIUS if slot < 2 * _WINDOW_SIZE else 0
    return get_padded_row(rows, offset + shift, start, end) * _ROWS_PER_WORD + slot


@inline_kernel
def _compute_hidden(hidden: Matrix, running_sum: Matrix, encodings: Matrix, distances: Matrix, i: int, j: int) -> None:
    """Fill `hidden[j - i]`, and add j to the sum of the left token and those between."""
    hidden_row, right, between = np.uint64(j - i), np.uint64(3 * j + _RIGHT), np.uint64(3 * j + _BETWEEN)
    for k in range(np.uint64(HIDDEN_SIZE)):
        hidden[hidden_row, k] = max(running_sum[0, k] + encodings[right, k] + distances[hidden_row, k], np.float32(0))
        running_sum[0, k] += encodings[between, k]


@inline_kernel
def _compute_logits(hidden: Matrix, output_weights: Matrix, row: int) -> tuple[np.float32, np.float32, np.float32]:
    hidden_row, a, b, c = np.uint64(row), np.float32(0), np.float32(0), np.float32(0)
    for k in range(np.uint64(HIDDEN_SIZE)):
        a += hidden[hidden_row, k] * output_weights[0, k]
        b += hidden[hidden_row, k] * output_weights[1, k]
        c += hidden[hidden_row, k] * output_weights[2, k]
    return a, b, c


@lean_kernel
def _predict_logits(
    encodings: Matrix,
    distances: Matrix,
    output_weights: Matrix,
    hidden: Matrix,
    running_sum: Matrix,
    logits: NDArray[np.float64],
) -> None:
    size = logits.shape[1]
    for i in range(size):
        for k in range(HIDDEN_SIZE):
            running_sum[0, k] = encodings[3 * i + _LEFT, k]
        for j in range(i + 1, min(size, i + MAX_DISTANCE + 1)):
            _compute_hidden(hidden, running_sum, encodings, distances, i, j)
            logits[_INVERTED, i, j], logits[_FOLLOWS, i, j], logits[_PRECEDES, i, j] = _compute_logits(
                hidden, output_weights, j - i
            )


@kernel
def _train_weights(
    layers: tuple[AdagradLayer, AdagradLayer, AdagradLayer],
    rows: NDArray[np.int32],
    offsets: NDArray[np.int64],
    ranks: NDArray[np.int64],
    pairs: NDArray[np.int64],
    learning_rates: NDArray[np.float64],
) -> None:
    word_layer, distance_layer, output_layer = layers
    distances, output_weights = distance_layer.weights, output_layer.weights
    hidden, running_sum = np.zeros((MAX_DISTANCE + 1, HIDDEN_SIZE), np.float32), np.zeros((1, HIDDEN_SIZE), np.float32)
    left_gradient = np.zeros((1, HIDDEN_SIZE), np.float32)
    for iteration in range(len(pairs)):
        learning_rate = learning_rates[iteration]
        start, end = offsets[pairs[iteration]], offsets[pairs[iteration] + 1]
        size = end - start + 2
        encodings, encoding_gradients = (
            np.zeros((3 * size, HIDDEN_SIZE), np.float32),
            np.zeros((3 * size, HIDDEN_SIZE), np.float32),
        )
        _encode_tokens(word_layer.weights, rows, start, end, encodings)
        distance_gradients, output_gradients = (
            np.zeros((len(distances), HIDDEN_SIZE), np.float32),
            np.zeros((3, HIDDEN_SIZE), np.float32),
        )
        for i in range(size):
            for k in range(HIDDEN_SIZE):
                running_sum[0, k], left_gradient[0, k] = encodings[3 * i + _LEFT, k], 0
            last = min(size - 1, i + MAX_DISTANCE)
            for j in range(i + 1, last + 1):
                _compute_hidden(hidden, running_sum, encodings, distances, i, j)
            for j in range(last, i, -1):
                rank_difference = (ranks[start + j - 1] if j < size - 1 else end) - (
                    ranks[start + i - 1] if i else start - 1
                )
                a, b, c = _compute_logits(hidden, output_weights, j - i)
                a, b, c = (
                    np.float32(rank_difference < 0) - compute_sigmoid(a),
                    np.float32(rank_difference == 1) - compute_sigmoid(b),
                    np.float32(rank_difference == -1) - compute_sigmoid(c),
                )
                if abs(a) + abs(b) + abs(c) > _NEGLIGIBLE_ERROR:
                    hidden_row, right = np.uint64(j - i), np.uint64(3 * j + _RIGHT)
                    for k in range(np.uint64(HIDDEN_SIZE)):
                        output_gradients[0, k] += a * hidden[hidden_row, k]
                        output_gradients[1, k] += b * hidden[hidden_row, k]
                        output_gradients[2, k] += c * hidden[hidden_row, k]
                    for k in range(np.uint64(HIDDEN_SIZE)):
                        gradient = a * output_weights[0, k] + b * output_weights[1, k] + c * output_weights[2, k]
                        gradient = gradient if hidden[hidden_row, k] > 0 else np.float32(0)
                        left_gradient[0, k] += gradient
                        encoding_gradients[right, k] += gradient
                        distance_gradients[hidden_row, k] += gradient
                # Token j - 1 is the left token, or lies between the two, in every pair accumulated in `left_gradient`.
                encoding_row = np.uint64(3 * (j - 1) + (_BETWEEN if j - 1 > i else _LEFT))
                for k in range(np.uint64(HIDDEN_SIZE)):
                    encoding_gradients[encoding_row, k] += left_gradient[0, k]

        for n in range(size):
            for slot in range(_ROWS_PER_WORD):
                row = _get_embedding_row(rows, start + n - 1, slot, start, end)
                _apply_gradient(word_layer, row, encoding_gradients, 3 * n + slot // _WINDOW_SIZE, learning_rate)
        for row in range(len(distances)):
            _apply_gradient(distance_layer, row, distance_gradients, row, learning_rate)
        for row in range(len(output_weights)):
            _apply_gradient(output_layer, row, output_gradients, row, learning_rate)


@inline_kernel
def _apply_gradient(layer: AdagradLayer, row: int, gradients: Matrix, gradient_row: int, learning_rate: float) -> None:
    squared_norm = compute_row_dot_product(gradients, gradient_row, gradients, gradient_row)
    apply_adagrad_step(layer, row, gradients, gradient_row, learning_rate, squared_norm)
