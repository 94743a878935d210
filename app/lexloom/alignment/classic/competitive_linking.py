"""Competitive linking (Melamed 2000): link the highest-scoring word pair, remove both words, and repeat.

The one-to-one constraint suppresses indirect associations, in which a word merely co-occurs with a translation.
"""

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.classic.dice import compute_dice_scores
from lexloom.alignment.classic.directional_em import (
    find_best_state,
    load_cell_values,
    merge_shard_alignments,
    project_to_diagonal,
)
from lexloom.alignment.classic.symmetrization import UNALIGNED, DirectionalAlignment, create_null_alignment
from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.alignment.forward_backward import STATE_OFFSET, allocate_lattice
from lexloom.alignment.shards import Shard, ShardedCorpus, get_sentence_lengths
from lexloom.common.progress import ProgressCallback
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import lean_kernel


def link_competitively(shards: ShardedCorpus, progress: ProgressCallback) -> DirectionalAlignment:
    """Return each source token's aligned position, with the Dice score as the confidence."""
    return merge_shard_alignments(shards, list(shards.map_shards(_link_shard, compute_dice_scores(shards, progress))))


def _link_shard(shard: Shard, scores: NDArray[np.float32]) -> DirectionalAlignment:
    alignment = create_null_alignment(shard.text.source)
    _link_sentences(shard, scores, allocate_lattice().emission, np.empty(MAX_SENTENCE_LENGTH, np.int64), alignment)
    return alignment


@lean_kernel
def _link_sentences(
    shard: Shard,
    scores: NDArray[np.float32],
    matrix: Matrix,
    best_states: NDArray[np.int64],
    alignment: DirectionalAlignment,
) -> None:
    """`best_states` holds each row's best unlinked state. Ties go to the link nearest the diagonal."""
    for n in range(len(shard.pair_indices)):
        row_count, state_count = get_sentence_lengths(shard, n)
        token_offset = shard.text.source_offsets[n]
        load_cell_values(shard, n, scores, 1.0, matrix)
        for row in range(row_count):
            best_states[row] = find_best_state(matrix, row, row_count, state_count)
        for _ in range(min(row_count, state_count)):
            best_row, best_score, best_distance = 0, np.float32(0), 0
            for row in range(row_count):
                score = matrix[row, STATE_OFFSET + best_states[row]]
                if alignment.positions[token_offset + row] == UNALIGNED and score >= best_score:
                    distance = abs(best_states[row] - project_to_diagonal(row, row_count, state_count))
                    if score > best_score or distance < best_distance:
                        best_row, best_score, best_distance = row, score, distance
            linked_state = best_states[best_row]
            alignment.positions[token_offset + best_row], alignment.confidences[token_offset + best_row] = (
                linked_state,
                best_score,
            )
            for row in range(row_count):
                matrix[row, STATE_OFFSET + linked_state] = 0
                if best_states[row] == linked_state and alignment.positions[token_offset + row] == UNALIGNED:
                    best_states[row] = find_best_state(matrix, row, row_count, state_count)
