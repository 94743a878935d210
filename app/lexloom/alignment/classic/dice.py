"""The Dice coefficient: each word is linked to the word with which it co-occurs most strongly.

    dice(e, f) = 2 C(e, f) / (C(e) + C(f)), where C counts sentence pairs

A word that is repeated in a sentence counts once, so the score is in [0, 1].
"""

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.classic.directional_em import find_best_state, load_cell_values, merge_shard_alignments
from lexloom.alignment.classic.symmetrization import DirectionalAlignment, create_null_alignment
from lexloom.alignment.forward_backward import STATE_OFFSET, allocate_lattice
from lexloom.alignment.shards import Shard, ShardedCorpus, get_sentence_lengths
from lexloom.common.progress import ProgressCallback
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import lean_kernel


def compute_dice_scores(shards: ShardedCorpus, progress: ProgressCallback) -> NDArray[np.float32]:
    """Return the Dice score of every word pair."""
    corpus, word_pairs = shards.corpus, shards.word_pairs
    source_counts, target_counts, pair_counts = (
        np.zeros(size, np.int32)
        for size in (len(corpus.source.words), len(corpus.target.words), len(word_pairs.target_ids))
    )
    for completed_count, distinct_ids in enumerate(shards.map_shards(_collect_distinct_ids, None)):
        progress("Counting which words occur together", completed_count / len(shards.loaders))
        for counts, indices in zip((source_counts, target_counts, pair_counts), distinct_ids, strict=True):
            np.add.at(counts, indices, np.int32(1))
    return (
        2 * pair_counts / (source_counts[word_pairs.expand_source_ids()] + target_counts[word_pairs.target_ids])
    ).astype(np.float32)


def align_by_dice(shards: ShardedCorpus, progress: ProgressCallback) -> DirectionalAlignment:
    """Return each source token's highest-scoring target position, with the score as the confidence."""
    return merge_shard_alignments(shards, list(shards.map_shards(_align_shard, compute_dice_scores(shards, progress))))


def _collect_distinct_ids(shard: Shard, _: None) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint32]]:
    """Return the source word, target word and word pair ids of the shard, deduplicated within each sentence."""
    text = shard.text
    source_mask, target_mask = np.ones(len(text.source), np.bool_), np.ones(len(text.target), np.bool_)
    _mask_repeated_words(text.source, text.source_offsets, source_mask)
    _mask_repeated_words(text.target, text.target_offsets, target_mask)
    cell_mask = np.empty(len(shard.cells), np.bool_)
    _build_cell_mask(shard, source_mask, target_mask, cell_mask)
    return text.source[source_mask], text.target[target_mask], shard.cells[cell_mask]


def _align_shard(shard: Shard, scores: NDArray[np.float32]) -> DirectionalAlignment:
    alignment = create_null_alignment(shard.text.source)
    _align_sentences(shard, scores, allocate_lattice().emission, alignment)
    return alignment


@lean_kernel
def _mask_repeated_words(word_ids: NDArray[np.int32], offsets: NDArray[np.int64], mask: NDArray[np.bool_]) -> None:
    for n in range(len(offsets) - 1):
        for token in range(offsets[n], offsets[n + 1]):
            for earlier_token in range(offsets[n], token):
                mask[token] &= word_ids[earlier_token] != word_ids[token]


@lean_kernel
def _build_cell_mask(
    shard: Shard, source_mask: NDArray[np.bool_], target_mask: NDArray[np.bool_], cell_mask: NDArray[np.bool_]
) -> None:
    text, cell = shard.text, 0
    for n in range(len(shard.pair_indices)):
        for i in range(text.source_offsets[n], text.source_offsets[n + 1]):
            for j in range(text.target_offsets[n], text.target_offsets[n + 1]):
                cell_mask[cell] = source_mask[i] & target_mask[j]
                cell += 1


@lean_kernel
def _align_sentences(
    shard: Shard, scores: NDArray[np.float32], matrix: Matrix, alignment: DirectionalAlignment
) -> None:
    for n in range(len(shard.pair_indices)):
        row_count, state_count = get_sentence_lengths(shard, n)
        load_cell_values(shard, n, scores, 1.0, matrix)
        for row in range(row_count):
            token, best_position = (
                shard.text.source_offsets[n] + row,
                find_best_state(matrix, row, row_count, state_count),
            )
            alignment.positions[token], alignment.confidences[token] = (
                best_position,
                matrix[row, STATE_OFFSET + best_position],
            )
