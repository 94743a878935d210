"""Active learning: the order in which sentence pairs are reviewed.

Uncertainty sampling, with more weight on words that are often uncertain. A pair's gain is its uncertainty per token to
read, times the fraction of its bigrams that no approved or already selected pair has, which defers near-duplicates.
Selection is greedy.
"""

import heapq
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.alignment.links import Alignment

_UNALIGNED_UNCERTAINTY = 0.7
"""High, because corrections mostly teach how to treat frequent words that the model leaves unaligned."""
_FREQUENCY_EXPONENT = 0.5
_OVERHEAD_WORDS = 8
"""The fixed cost of reviewing a pair, in words. It keeps very short pairs from ranking first."""
_CANDIDATE_POOL_FACTOR = 4
_MISMATCH_THRESHOLD = 0.5
"""A pair is a suspected mismatch if its link coverage, relative to the corpus median, is below this."""
_PRIOR_WORDS = 4
"""Smoothing for short pairs: pseudo-words with median coverage."""


def select_informative_pairs(
    corpus: Corpus,
    alignment: Alignment,
    approved_indices: Sequence[int],
    candidate_indices: NDArray[np.int64],
    limit: int,
) -> NDArray[np.int64]:
    """Return up to `limit` of `candidate_indices`, the most informative first."""
    confidences = _compute_token_confidences(corpus, alignment)
    uncertainty = _compute_weighted_uncertainty(corpus.source, confidences[0]) + _compute_weighted_uncertainty(
        corpus.target, confidences[1]
    )
    gains = uncertainty / (corpus.source.lengths + corpus.target.lengths + _OVERHEAD_WORDS)
    candidate_indices = candidate_indices[
        corpus.trainable[candidate_indices] & ~np.isin(candidate_indices, approved_indices)
    ]
    candidate_indices = candidate_indices[
        np.argsort(-gains[candidate_indices], kind="stable")[: limit * _CANDIDATE_POOL_FACTOR]
    ]
    covered_bigrams = {
        bigram for pair_index in approved_indices for bigram in _extract_bigrams(corpus.source, pair_index)
    }
    heap = list(zip((-gains[candidate_indices]).tolist(), candidate_indices.tolist(), strict=True))
    selected_indices: list[int] = []
    # Lazy greedy selection: gains only decrease, so a pair that is still first after recomputation is the best.
    while heap and len(selected_indices) < limit:
        _, pair_index = heapq.heappop(heap)
        bigrams = _extract_bigrams(corpus.source, pair_index)
        gain = float(gains[pair_index]) * len(bigrams - covered_bigrams) / len(bigrams)
        if heap and gain < -heap[0][0]:
            heapq.heappush(heap, (-gain, pair_index))
        else:
            selected_indices.append(pair_index)
            covered_bigrams |= bigrams
    return np.array(selected_indices, np.int64)


def find_mismatched_pairs(corpus: Corpus, alignment: Alignment, limit: int) -> NDArray[np.int64]:
    """Return the indices of up to `limit` pairs that may not be translations, the most likely first."""
    coverage = _compute_relative_coverage(corpus, _compute_token_confidences(corpus, alignment))
    mismatch_indices = np.flatnonzero(corpus.trainable & (coverage < _MISMATCH_THRESHOLD))
    return mismatch_indices[np.argsort(coverage[mismatch_indices], kind="stable")[:limit]]


def _compute_token_confidences(corpus: Corpus, alignment: Alignment) -> list[NDArray[np.float32]]:
    """Return, per token of each side, the maximum confidence of its links, or 0."""
    confidences, link_counts = [], np.diff(alignment.offsets)
    for side, side_name in ((corpus.source, "source"), (corpus.target, "target")):
        confidences.append(np.zeros(len(side.tokens), np.float32))
        token_indices = np.repeat(side.offsets[:-1], link_counts) + alignment.links[side_name]
        np.maximum.at(confidences[-1], token_indices, np.ascontiguousarray(alignment.links["confidence"]))
    return confidences


def _compute_weighted_uncertainty(side: CorpusSide, confidences: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return each pair's uncertainty. A token is weighted by its word's total uncertainty in the corpus."""
    uncertainties = np.where(confidences > 0, 1 - confidences, np.float32(_UNALIGNED_UNCERTAINTY))
    weights = np.bincount(side.tokens, uncertainties, len(side.words)).astype(np.float32) ** _FREQUENCY_EXPONENT
    return side.sum_by_sentence(uncertainties * weights[side.tokens])


def _extract_bigrams(side: CorpusSide, pair_index: int) -> set[tuple[int, int]]:
    return set(pairwise([-1, *side.get_word_ids(pair_index).tolist()]))


def _compute_relative_coverage(corpus: Corpus, confidences: list[NDArray[np.float32]]) -> NDArray[np.float64]:
    """Return each pair's confidence-weighted link coverage, divided by the corpus median."""
    confidence_sums = corpus.source.sum_by_sentence(confidences[0]) + corpus.target.sum_by_sentence(confidences[1])
    lengths = corpus.source.lengths + corpus.target.lengths
    median_coverage = (
        float(np.median((confidence_sums / np.maximum(lengths, 1))[corpus.trainable])) if corpus.trainable.any() else 0
    )
    return (
        (confidence_sums / median_coverage + _PRIOR_WORDS) / (lengths + _PRIOR_WORDS)
        if median_coverage
        else np.ones(len(corpus))
    )
