"""Word classes by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class that maximizes the likelihood under a class bigram model, that is
    sum over c, d of f(N(c, d))  -  2 * sum over c of f(N(c)),    where f(x) = x log x.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import inline_kernel, kernel

ITERATIONS = 3
_LOOKUP_TABLE_SIZE = 1 << 16


class _BigramGraph(NamedTuple):
    """Adjacency lists with bigram counts. Row 2w holds the words after word w, and row 2w + 1 those before it."""

    offsets: NDArray[np.int64]
    neighbors: NDArray[np.int64]
    weights: NDArray[np.int64]


def cluster_words(tokens: NDArray[np.int32], vocabulary_size: int, class_count: int) -> NDArray[np.int32]:
    """Each word's class."""
    frequencies = np.bincount(tokens, minlength=vocabulary_size)
    by_frequency = np.argsort(-frequencies, kind="stable")
    classes = np.empty(vocabulary_size, np.int32)
    classes[by_frequency] = np.minimum(np.arange(vocabulary_size), class_count - 1)
    bigrams, counts = np.unique(tokens[:-1].astype(np.int64) * vocabulary_size + tokens[1:], return_counts=True)
    left_words, right_words = np.divmod(bigrams, vocabulary_size)
    is_distinct = left_words != right_words
    left_words, right_words, counts = left_words[is_distinct], right_words[is_distinct], counts[is_distinct]

    rows = np.concatenate([2 * left_words, 2 * right_words + 1])
    order = np.argsort(rows, kind="stable")
    offsets = np.searchsorted(rows[order], np.arange(2 * vocabulary_size + 1))
    graph = _BigramGraph(offsets, np.concatenate([right_words, left_words])[order], np.tile(counts, 2)[order])
    class_bigrams = np.zeros((2, class_count, class_count), np.int64)
    np.add.at(class_bigrams[0], (classes[right_words], classes[left_words]), counts)
    class_bigrams[1] = class_bigrams[0].T
    class_frequencies = np.bincount(classes, frequencies, class_count).astype(np.int64)
    lookup_table = np.arange(_LOOKUP_TABLE_SIZE, dtype=np.float64) * np.log(np.arange(_LOOKUP_TABLE_SIZE).clip(1))
    for _ in range(ITERATIONS):
        _run_exchange_pass(by_frequency, frequencies, graph, lookup_table, classes, class_bigrams, class_frequencies)
    return classes


@kernel
def _run_exchange_pass(
    words: NDArray[np.int64],
    frequencies: NDArray[np.int64],
    graph: _BigramGraph,
    lookup_table: NDArray[np.float64],
    classes: NDArray[np.int32],
    class_bigrams: NDArray[np.int64],
    class_frequencies: NDArray[np.int64],
) -> None:
    """`class_bigrams[direction, d, c]` counts class d after (direction 0) or before (direction 1) class c."""
    offsets, neighbors, weights = graph
    neighbor_counts, gains = np.zeros((2, len(class_frequencies)), np.int64), np.zeros(len(class_frequencies))
    for word in words:
        neighbor_counts.fill(0)
        for direction in range(2):
            for index in range(offsets[2 * word + direction], offsets[2 * word + direction + 1]):
                neighbor_counts[direction, classes[neighbors[index]]] += weights[index]
        _update_class_counts(class_bigrams, class_frequencies, neighbor_counts, classes[word], frequencies[word], -1)
        for word_class in range(len(class_frequencies)):
            gains[word_class] = 2 * (
                _compute_x_log_x(lookup_table, class_frequencies[word_class])
                - _compute_x_log_x(lookup_table, class_frequencies[word_class] + frequencies[word])
            )
        for direction in range(2):
            for neighbor_class in range(len(class_frequencies)):
                added_count = neighbor_counts[direction, neighbor_class]
                if added_count:
                    for word_class in range(len(class_frequencies)):
                        count = class_bigrams[direction, neighbor_class, word_class]
                        gains[word_class] += _compute_x_log_x(lookup_table, count + added_count) - _compute_x_log_x(
                            lookup_table, count
                        )
        for word_class in range(len(class_frequencies)):
            if gains[word_class] > gains[classes[word]]:
                classes[word] = word_class
        _update_class_counts(class_bigrams, class_frequencies, neighbor_counts, classes[word], frequencies[word], 1)


@inline_kernel
def _update_class_counts(
    class_bigrams: NDArray[np.int64],
    class_frequencies: NDArray[np.int64],
    neighbor_counts: NDArray[np.int64],
    word_class: int,
    count: int,
    sign: int,
) -> None:
    class_frequencies[word_class] += sign * count
    for direction in range(2):
        for neighbor_class in range(len(class_frequencies)):
            change = sign * neighbor_counts[direction, neighbor_class]
            if change:
                class_bigrams[direction, neighbor_class, word_class] += change
                class_bigrams[1 - direction, word_class, neighbor_class] += change


@inline_kernel
def _compute_x_log_x(lookup_table: NDArray[np.float64], x: int) -> float:
    return lookup_table[np.uint64(x)] if x < _LOOKUP_TABLE_SIZE else x * np.log(x)
