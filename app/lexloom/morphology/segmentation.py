"""Unsupervised segmentation of words into morphs.

A word is a sequence of independently drawn morphs, whose probabilities are estimated by EM. As in Morfessor (Creutz
and Lagus 2002), each morph has a code length cost, amortized over its occurrences:
    score(m) = log P(m) - CHARACTER_COST * length(m) / count(m)
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import compute_offsets
from lexloom.numeric.kernel import kernel

MAX_MORPH_LENGTH = 20
CHARACTER_COST = 1.0
ITERATIONS = 8


def segment_words(words: Sequence[str], weights: NDArray[np.floating]) -> list[list[str]]:
    """Each word's morphs."""
    text = "".join(words)
    offsets = compute_offsets([*map(len, words)])
    morph_ids, lengths = _index_repeated_substrings(np.frombuffer(text.encode("utf-32-le"), np.uint32), offsets)
    expected_counts = np.zeros(len(lengths))
    _accumulate_expected_counts(morph_ids, offsets, weights, np.ones(len(lengths)), expected_counts)
    for _ in range(ITERATIONS):
        probabilities = _estimate_probabilities(expected_counts, lengths)
        expected_counts[:] = 0
        _accumulate_expected_counts(morph_ids, offsets, weights, probabilities, expected_counts)
    starts = _find_viterbi_boundaries(morph_ids, offsets, _estimate_probabilities(expected_counts, lengths))
    boundaries = np.flatnonzero(starts).tolist()
    segments = [text[start:end] for start, end in pairwise(boundaries)]
    first_segments = np.searchsorted(boundaries, offsets).tolist()
    return [segments[first:last] for first, last in pairwise(first_segments)]


def _estimate_probabilities(expected_counts: NDArray[np.float64], lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    probabilities = (
        expected_counts / expected_counts.sum() * np.exp(-CHARACTER_COST * lengths / np.maximum(expected_counts, 1))
    )
    return np.where(lengths == 1, np.maximum(probabilities, 1e-7), probabilities)


def _index_repeated_substrings(
    text: NDArray[np.uint32], offsets: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """`morph_ids[i, n]` is the id of the n + 1 characters at offset i, or -1 if a prefix of them is unique."""
    morph_ids = np.full((len(text), MAX_MORPH_LENGTH), -1, np.int32)
    remaining_lengths = np.repeat(offsets[1:], np.diff(offsets)) - np.arange(len(text))
    start_offsets, ids = np.arange(len(text)), np.zeros(len(text), np.int64)
    sizes: list[int] = []
    for n in range(MAX_MORPH_LENGTH):
        _, ids, counts = np.unique(ids << 21 | text[start_offsets + n], return_inverse=True, return_counts=True)
        morph_ids[start_offsets, n] = sum(sizes) + ids
        sizes.append(len(counts))
        can_extend = (counts[ids] > 1) & (remaining_lengths[start_offsets] > n + 1)
        start_offsets, ids = start_offsets[can_extend], ids[can_extend]
    return morph_ids, np.repeat(np.arange(1, MAX_MORPH_LENGTH + 1), sizes)


@kernel
def _accumulate_expected_counts(
    morph_ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    weights: NDArray[np.floating],
    probabilities: NDArray[np.float64],
    expected_counts: NDArray[np.float64],
) -> None:
    """Add each morph's expected count to `expected_counts`, by the forward-backward algorithm."""
    for word in range(len(weights)):
        start, size = offsets[word], offsets[word + 1] - offsets[word]
        forward, backward = np.zeros(size + 1), np.zeros(size + 1)
        forward[0] = backward[size] = 1.0
        for i in range(size - 1, -1, -1):
            for n in range(MAX_MORPH_LENGTH):
                if morph_ids[start + i, n] < 0:
                    break
                backward[i] += probabilities[morph_ids[start + i, n]] * backward[i + n + 1]
        for i in range(size):
            for n in range(MAX_MORPH_LENGTH):
                morph = morph_ids[start + i, n]
                if morph < 0:
                    break
                forward[i + n + 1] += forward[i] * probabilities[morph]
                expected_counts[morph] += (
                    weights[word] * forward[i] * probabilities[morph] * backward[i + n + 1] / backward[0]
                )


@kernel
def _find_viterbi_boundaries(
    morph_ids: NDArray[np.int32], offsets: NDArray[np.int64], probabilities: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Flag the offsets where a morph of the Viterbi segmentation starts, and the end of the text."""
    starts = np.zeros(len(morph_ids) + 1, np.bool_)
    best_scores, best_lengths = np.zeros(len(morph_ids) + 1), np.ones(len(morph_ids), np.int64)
    for word in range(len(offsets) - 1):
        end = offsets[word + 1]
        for i in range(end - 1, offsets[word] - 1, -1):
            for n in range(MAX_MORPH_LENGTH):
                if morph_ids[i, n] < 0:
                    break
                probability = probabilities[morph_ids[i, n]] * (best_scores[i + n + 1] if i + n + 1 < end else 1.0)
                if probability > best_scores[i]:
                    best_scores[i], best_lengths[i] = probability, n + 1
    offset = 0
    while offset < len(morph_ids):
        starts[offset] = True
        offset += best_lengths[offset]
    starts[len(morph_ids)] = True
    return starts
