"""The E-step. A link's expected count is the product of both directions' posteriors (Liang, Taskar and Klein 2006)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.alignment.forward_backward import (
    STATE_OFFSET,
    AlignmentLattice,
    accumulate_jump_counts,
    allocate_lattice,
    compute_hmm_posteriors,
)
from lexloom.alignment.joint.vocabulary import BOUNDARY_CLASS
from lexloom.alignment.shards import Shard, get_sentence_lengths
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, lean_kernel

MODEL1_NULL_WEIGHT = 0.01
HMM_NULL_WEIGHT = 0.06
"""The NULL word's weight, on a scale where two independent words have an association of about 1."""
MIN_MODEL1_RELATIVE_COUNT = 0.003
"""Relative to a uniform distribution over the cells. Smaller counts are pruned, which avoids most table writes."""
MIN_HMM_COUNT = 1e-5
MIN_JUMP_COUNT = 0.05


class HmmParameters(NamedTuple):
    association: NDArray[np.float32]
    source_classes: NDArray[np.int32]
    target_classes: NDArray[np.int32]
    forward_jumps: Matrix
    """Jumps over source positions, by the class of the emitted target word."""
    reverse_jumps: Matrix


class AgreementCounts(NamedTuple):
    """One shard's expected counts. `pair_ids` may contain duplicates."""

    pair_ids: NDArray[np.uint32]
    values: NDArray[np.float32]
    log_likelihood: float
    """Summed over both directions, relative to a unigram model."""
    jumps: NDArray[np.float32] | None = None


def run_model1_e_step(shard: Shard, association: NDArray[np.float32]) -> AgreementCounts:
    pair_ids, values = _allocate_count_buffers(shard)
    scratch = np.empty((MAX_SENTENCE_LENGTH + 2, MAX_SENTENCE_LENGTH), np.float32)
    entry_count, log_likelihood = _accumulate_model1_counts(shard, association, scratch, pair_ids, values)
    return AgreementCounts(pair_ids[:entry_count], values[:entry_count], log_likelihood)


def run_hmm_e_step(shard: Shard, model: tuple[HmmParameters, NDArray[np.bool_]]) -> AgreementCounts:
    """`model` includes a mask of the supervised pairs, which contribute no expected counts."""
    hmm, is_supervised = model
    pair_ids, values = _allocate_count_buffers(shard)
    jumps = np.zeros((2, *hmm.forward_jumps.shape), np.float32)
    entry_count, log_likelihood = _accumulate_hmm_counts(
        shard, hmm, is_supervised, (allocate_lattice(), allocate_lattice()), pair_ids, values, jumps
    )
    return AgreementCounts(pair_ids[:entry_count], values[:entry_count], log_likelihood, jumps)


def _allocate_count_buffers(shard: Shard) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    return np.empty(len(shard.cells) + 1, np.uint32), np.empty(len(shard.cells) + 1, np.float32)


@inline_kernel
def compute_bidirectional_posteriors(
    shard: Shard, sentence_index: int, hmm: HmmParameters, forward: AlignmentLattice, reverse: AlignmentLattice
) -> tuple[int, int, float]:
    """Fill both lattices for one sentence. Returns its source length, target length and log-likelihood."""
    text = shard.text
    source_offset, target_offset = text.source_offsets[sentence_index], text.target_offsets[sentence_index]
    source_length, target_length = get_sentence_lengths(shard, sentence_index)
    for j in range(target_length):
        forward.null_probability[j], forward.jump_classes[j] = (
            HMM_NULL_WEIGHT,
            hmm.target_classes[text.target[target_offset + j]],
        )
    for i in range(source_length):
        reverse.null_probability[i], reverse.jump_classes[i] = (
            HMM_NULL_WEIGHT,
            hmm.source_classes[text.source[source_offset + i]],
        )
        row_offset = shard.cell_offsets[sentence_index] + i * target_length
        for j in range(target_length):
            cell_association = hmm.association[shard.cells[np.uint64(row_offset + j)]]
            forward.emission[j, STATE_OFFSET + i] = reverse.emission[i, STATE_OFFSET + j] = cell_association
    forward.jump_classes[target_length] = reverse.jump_classes[source_length] = BOUNDARY_CLASS
    log_likelihood = compute_hmm_posteriors(forward, source_length, target_length, hmm.forward_jumps)
    return (
        source_length,
        target_length,
        log_likelihood + compute_hmm_posteriors(reverse, target_length, source_length, hmm.reverse_jumps),
    )


@lean_kernel
def _accumulate_model1_counts(
    shard: Shard,
    association: NDArray[np.float32],
    scratch: Matrix,
    pair_ids: NDArray[np.uint32],
    values: NDArray[np.float32],
) -> tuple[int, float]:
    """In Model 1, a cell's posterior product is association² / (row sum * column sum)."""
    entry_count, log_likelihood = 0, 0.0
    row_sums, column_sums = scratch[MAX_SENTENCE_LENGTH], scratch[MAX_SENTENCE_LENGTH + 1]
    for sentence_index in range(len(shard.pair_indices)):
        source_length, target_length = get_sentence_lengths(shard, sentence_index)
        cell_offset = shard.cell_offsets[sentence_index]
        for j in range(target_length):
            column_sums[j] = MODEL1_NULL_WEIGHT * source_length
        for i in range(source_length):
            row_sum = np.float32(MODEL1_NULL_WEIGHT * target_length)
            for j in range(target_length):
                cell_association = scratch[i, j] = association[
                    shard.cells[np.uint64(cell_offset + i * target_length + j)]
                ]
                row_sum += cell_association
                column_sums[j] += cell_association
            row_sums[i] = np.float32(1) / row_sum
            log_likelihood += np.log(row_sum / np.float32(target_length))
        for j in range(target_length):
            log_likelihood += np.log(column_sums[j] / np.float32(source_length))
            column_sums[j] = np.float32(1) / column_sums[j]
        min_count = np.float32(MIN_MODEL1_RELATIVE_COUNT / (source_length * target_length))
        for i in range(source_length):
            row_scale = row_sums[i]
            for j in range(target_length):
                posterior_product = scratch[i, j] * scratch[i, j] * row_scale * column_sums[j]
                pair_ids[np.uint64(entry_count)] = shard.cells[np.uint64(cell_offset + i * target_length + j)]
                values[np.uint64(entry_count)] = posterior_product
                entry_count += posterior_product > min_count
    return entry_count, log_likelihood


@lean_kernel
def _accumulate_hmm_counts(
    shard: Shard,
    hmm: HmmParameters,
    is_supervised: NDArray[np.bool_],
    lattices: tuple[AlignmentLattice, AlignmentLattice],
    pair_ids: NDArray[np.uint32],
    values: NDArray[np.float32],
    jump_counts: NDArray[np.float32],
) -> tuple[int, float]:
    (forward, reverse), forward_jump_counts, reverse_jump_counts = lattices, jump_counts[0], jump_counts[1]
    entry_count, log_likelihood = 0, 0.0
    for sentence_index in range(len(shard.pair_indices)):
        source_length, target_length, sentence_log_likelihood = compute_bidirectional_posteriors(
            shard, sentence_index, hmm, forward, reverse
        )
        log_likelihood += sentence_log_likelihood
        if is_supervised[shard.pair_indices[sentence_index]]:
            continue
        for i in range(source_length):
            row_offset = shard.cell_offsets[sentence_index] + i * target_length
            for j in range(target_length):
                posterior_product = forward.posterior[j, STATE_OFFSET + i] * reverse.posterior[i, STATE_OFFSET + j]
                if posterior_product > np.float32(MIN_HMM_COUNT):
                    pair_ids[entry_count], values[entry_count] = shard.cells[row_offset + j], posterior_product
                    entry_count += 1
                    if posterior_product > np.float32(MIN_JUMP_COUNT):
                        accumulate_jump_counts(
                            forward, source_length, j, i, posterior_product, hmm.forward_jumps, forward_jump_counts
                        )
                        accumulate_jump_counts(
                            reverse, target_length, i, j, posterior_product, hmm.reverse_jumps, reverse_jump_counts
                        )
        accumulate_jump_counts(
            forward, source_length, target_length, source_length, np.float32(1), hmm.forward_jumps, forward_jump_counts
        )
        accumulate_jump_counts(
            reverse, target_length, source_length, target_length, np.float32(1), hmm.reverse_jumps, reverse_jump_counts
        )
    return entry_count, log_likelihood
