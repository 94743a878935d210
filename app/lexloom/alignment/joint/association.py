"""The M-step: word pair associations from expected link counts.

association(s, t) = prior(s, t) * mean over levels of  count(S, T) * tokens / (frequency(S) * frequency(T))

S and T are the words, then their stems at each level. This equals t(t | s) / P(t) and t(s | t) / P(s), so one
table serves both directions. Dividing by frequencies, not link counts, keeps a rarely linked word from getting
overconfident translation probabilities.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.cell_index import WordPairs
from lexloom.alignment.joint.cognates import MAX_SIMILARITY
from lexloom.alignment.joint.dictionary_prior import MAX_SUPPORT, REJECTED_SUPPORT
from lexloom.alignment.joint.vocabulary import STEM_LEVELS, JointVocabulary
from lexloom.numeric.grouping import compute_offsets, partition_by_size
from lexloom.numeric.kernel import get_default_thread_count, inline_kernel, lean_kernel, map_parallel

MIN_ASSOCIATION = 1e-4
SMOOTHING = 2.0
"""Added to every frequency, so that a singleton does not act as a garbage collector."""
COGNATE_FACTOR = 4.0
COGNATE_RANGE = (0.55, 0.9)
"""The orthographic similarities between which the factor rises from 1 to COGNATE_FACTOR."""
DICTIONARY_FACTOR = 3.0
DICTIONARY_PSEUDO_COUNT = 2.0
DICTIONARY_EXPONENT = 2.0
REJECTED_FACTOR = 0.05
STEM_COUNT_SCALE = 16


class WordPairTable(NamedTuple):
    """Parameters and features, indexed by word pair id."""

    association: NDArray[np.float32]
    counts: NDArray[np.float32]
    """Expected link counts."""
    stem_counts: NDArray[np.uint8]
    """Expected link counts of the middle-level stems, quantized to 1 / STEM_COUNT_SCALE and saturating at 255."""
    orthographic_similarity: NDArray[np.uint8]
    dictionary_support: NDArray[np.int8]


class _StemWeights(NamedTuple):
    order: NDArray[np.int64]
    stems: NDArray[np.uint32]
    word_weights: NDArray[np.float32]
    stem_weights: NDArray[np.float32]


class AssociationPriors(NamedTuple):
    by_similarity: NDArray[np.float32]
    by_support: NDArray[np.float32]
    counts_by_support: NDArray[np.float32]


class _EstimatorInputs(NamedTuple):
    word_pairs: WordPairs
    source: _StemWeights
    target: _StemWeights
    priors: AssociationPriors


class _StemPool(NamedTuple):
    counts: NDArray[np.float32]
    """By target stem, the counts of all source words that share the current word's stem at the same level."""
    nonzero_stems: NDArray[np.uint32]
    """By level, the indices of the nonzero `counts`."""
    nonzero_sizes: NDArray[np.int64]


class AssociationGradient(NamedTuple):
    """The derivative of association(s, t) with respect to count(s, t): prior(s, t) * source[s] · target[t]."""

    source: NDArray[np.float32]
    """By word and level."""
    target: NDArray[np.float32]
    priors: AssociationPriors


class AssociationEstimator:
    """Re-estimates a table's associations from its counts."""

    def __init__(
        self, word_pairs: WordPairs, source: JointVocabulary, target: JointVocabulary, threads: int | None
    ) -> None:
        self._inputs = _EstimatorInputs(
            word_pairs, _compute_stem_weights(source), _compute_stem_weights(target), _build_priors()
        )
        self._token_count = float(source.frequencies.sum() + target.frequencies.sum()) / 2
        self._count_scale, self._threads = 1.0, threads
        # Words that share their shortest stem are processed by the same thread.
        group_starts = np.flatnonzero(np.diff(source.stems[source.order, -1], prepend=-1, append=-1))
        sizes = compute_offsets(np.diff(word_pairs.offsets)[source.order])[group_starts]
        ranges = partition_by_size(sizes, 4 * (threads or get_default_thread_count()))
        self._ranges = [(int(group_starts[start_rank]), int(group_starts[end_rank])) for start_rank, end_rank in ranges]

    def initialize_associations(self, table: WordPairTable) -> None:
        """Set each association to its prior, for the first iteration."""
        _fill_with_priors(table, self._inputs.priors)

    def update_associations(self, table: WordPairTable, total_count: float) -> None:
        """Rescale the counts from `total_count` to the token count first: early iterations have little agreement."""
        count_scale = self._count_scale = self._token_count / max(total_count, 1e-9)
        scale = self._token_count / (STEM_LEVELS + 1)

        def update_range(rank_range: tuple[int, int]) -> None:
            pool = _StemPool(
                np.zeros(len(self._inputs.target.stem_weights), np.float32),
                np.empty((STEM_LEVELS, len(self._inputs.target.order) + 1), np.uint32),
                np.zeros(STEM_LEVELS, np.int64),
            )
            _update_associations(self._inputs, rank_range, count_scale, scale, pool, table)

        map_parallel(update_range, self._ranges, self._threads)

    def compute_gradient(self) -> AssociationGradient:
        source, target = (
            np.column_stack((side.word_weights, side.stem_weights[side.stems]))
            for side in (self._inputs.source, self._inputs.target)
        )
        return AssociationGradient(
            source * np.float32(self._count_scale * self._token_count / (STEM_LEVELS + 1)), target, self._inputs.priors
        )


def _compute_stem_weights(vocabulary: JointVocabulary) -> _StemWeights:
    stem_frequencies = np.bincount(vocabulary.stems.ravel(), vocabulary.frequencies.repeat(STEM_LEVELS))
    word_weights, stem_weights = (
        (1 / (n + SMOOTHING)).astype(np.float32) for n in (vocabulary.frequencies, stem_frequencies)
    )
    return _StemWeights(vocabulary.order, vocabulary.stems, word_weights, stem_weights)


def _build_priors() -> AssociationPriors:
    by_similarity = np.interp(np.linspace(0, 1, 2 * MAX_SIMILARITY + 1), COGNATE_RANGE, (1, COGNATE_FACTOR))
    support_weights = np.append(np.linspace(0, 1, MAX_SUPPORT + 1) ** DICTIONARY_EXPONENT, 0)
    by_support = 1 + (DICTIONARY_FACTOR - 1) * support_weights
    by_support[REJECTED_SUPPORT] = REJECTED_FACTOR
    return AssociationPriors(
        *(
            values.astype(np.float32)
            for values in (by_similarity, by_support, DICTIONARY_PSEUDO_COUNT * support_weights)
        )
    )


@inline_kernel
def compute_pair_prior(table: WordPairTable, priors: AssociationPriors, pair_id: int) -> np.float32:
    cognate_factor = priors.by_similarity[
        np.uint32(table.orthographic_similarity[pair_id, 0] + table.orthographic_similarity[pair_id, 1])
    ]
    return cognate_factor * priors.by_support[table.dictionary_support[pair_id]]


@lean_kernel
def _fill_with_priors(table: WordPairTable, priors: AssociationPriors) -> None:
    for pair_id in range(len(table.association)):
        table.association[pair_id] = compute_pair_prior(table, priors, pair_id)


@lean_kernel
def _update_associations(
    inputs: _EstimatorInputs,
    rank_range: tuple[int, int],
    count_scale: float,
    scale: float,
    pool: _StemPool,
    table: WordPairTable,
) -> None:
    (word_pairs, source, target, priors), (start_rank, end_rank), pooled_counts = inputs, rank_range, pool.counts
    for rank in range(start_rank, end_rank):
        word_id = source.order[rank]
        for level in range(STEM_LEVELS):
            if rank == start_rank or source.stems[word_id, level] != source.stems[source.order[rank - 1], level]:
                _pool_stem_counts(inputs, table.counts, rank, end_rank, level, pool)
        word_weight = source.word_weights[word_id] * np.float32(scale)
        long_weight = source.stem_weights[source.stems[word_id, 0]] * np.float32(scale * count_scale)
        middle_weight = source.stem_weights[source.stems[word_id, 1]] * np.float32(scale * count_scale)
        short_weight = source.stem_weights[source.stems[word_id, 2]] * np.float32(scale * count_scale)
        for pair_id in range(np.uint64(word_pairs.offsets[word_id]), np.uint64(word_pairs.offsets[word_id + 1])):
            target_id, dictionary_support = word_pairs.target_ids[pair_id], table.dictionary_support[pair_id]
            long_stem, middle_stem, short_stem = (
                target.stems[target_id, 0],
                target.stems[target_id, 1],
                target.stems[target_id, 2],
            )
            count = table.counts[pair_id] * np.float32(count_scale) + priors.counts_by_support[dictionary_support]
            mean_association = (
                np.float32(MIN_ASSOCIATION)
                + count * word_weight * target.word_weights[target_id]
                + pooled_counts[long_stem] * long_weight * target.stem_weights[long_stem]
                + pooled_counts[middle_stem] * middle_weight * target.stem_weights[middle_stem]
                + pooled_counts[short_stem] * short_weight * target.stem_weights[short_stem]
            )
            table.association[pair_id] = mean_association * compute_pair_prior(table, priors, pair_id)
            table.stem_counts[pair_id] = np.int32(
                min(pooled_counts[middle_stem] * np.float32(STEM_COUNT_SCALE), np.float32(255))
            )


@inline_kernel
def _pool_stem_counts(
    inputs: _EstimatorInputs, counts: NDArray[np.float32], rank: int, end_rank: int, level: int, pool: _StemPool
) -> None:
    """Replace the previous stem's counts in `pool` with those of the stem at `rank`."""
    word_pairs, source, target, _ = inputs
    for slot in range(pool.nonzero_sizes[level]):
        pool.counts[pool.nonzero_stems[level, slot]] = 0
    nonzero_size = 0
    stem = source.stems[source.order[rank], level]
    while rank < end_rank and source.stems[source.order[rank], level] == stem:
        word_id = source.order[rank]
        for pair_id in range(np.uint64(word_pairs.offsets[word_id]), np.uint64(word_pairs.offsets[word_id + 1])):
            if counts[pair_id] > 0:
                target_stem = target.stems[word_pairs.target_ids[pair_id], level]
                if pool.counts[target_stem] == 0:
                    pool.nonzero_stems[level, np.uint64(nonzero_size)] = target_stem
                    nonzero_size += 1
                pool.counts[target_stem] += counts[pair_id]
        rank += 1
    pool.nonzero_sizes[level] = nonzero_size
