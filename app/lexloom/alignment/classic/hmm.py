"""The directional HMM of Vogel, Ney and Tillmann (1996): each alignment position depends on the previous one.

    P(f, a | e) = product over j of jump(a_j - a_(j-1)) t(f_j | e_(a_j))

With probability p0 the NULL word emits the word instead, and the position is unchanged (Och and Ney 2003).
"""

import numpy as np

from lexloom.alignment.classic.directional_em import (
    CountTable,
    ExpectedCounts,
    LexicalParameters,
    SparseCounts,
    TrainingStage,
    load_emissions,
    record_posteriors,
    to_sparse_counts,
)
from lexloom.alignment.forward_backward import (
    JUMP_BUCKET_COUNT,
    LONG_JUMP,
    STATE_OFFSET,
    AlignmentLattice,
    accumulate_jump_counts,
    compute_hmm_posteriors,
)
from lexloom.alignment.shards import Shard, get_sentence_lengths
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import lean_kernel

NULL_PROBABILITY = 0.2
"""p0."""
_UNIFORM_WEIGHT = 0.4
"""Uniform interpolation: rare words fit any position, so raw jump counts are too peaked (Och and Ney 2003)."""
_MIN_POSTERIOR = 0.01
"""Jumps into links with a lower posterior are not counted."""


def build_uniform_jumps() -> Matrix:
    """Return uniform jump weights. The long-jump bucket has the total weight of all short jumps."""
    jumps = np.ones((1, JUMP_BUCKET_COUNT), np.float32)
    jumps[0, LONG_JUMP] = LONG_JUMP
    return jumps / jumps.sum()


def _run_e_step(
    shard: Shard, lexical: LexicalParameters, jumps: Matrix, lattice: AlignmentLattice, expected_counts: ExpectedCounts
) -> tuple[float, list[SparseCounts]]:
    counts = np.zeros_like(jumps)
    return _accumulate_counts(shard, lexical, jumps, NULL_PROBABILITY, lattice, expected_counts, counts), [
        to_sparse_counts(counts)
    ]


def _run_m_step(_: Matrix, counts: list[CountTable]) -> Matrix:
    return ((1 - _UNIFORM_WEIGHT) * counts[0] / counts[0].sum() + _UNIFORM_WEIGHT * build_uniform_jumps()).astype(
        np.float32
    )


@lean_kernel
def _accumulate_counts(
    shard: Shard,
    lexical: LexicalParameters,
    jumps: Matrix,
    p0: float,
    lattice: AlignmentLattice,
    expected_counts: ExpectedCounts,
    counts: Matrix,
) -> float:
    log_likelihood = 0.0
    for n in range(len(shard.pair_indices)):
        row_count, state_count = get_sentence_lengths(shard, n)
        load_emissions(shard, n, lexical, 1 - p0, p0, lattice)
        log_likelihood += compute_hmm_posteriors(lattice, state_count, row_count, jumps)
        for row in range(row_count):
            for state in range(state_count):
                posterior = lattice.posterior[row, np.uint64(STATE_OFFSET + state)]
                if posterior > _MIN_POSTERIOR:
                    accumulate_jump_counts(lattice, state_count, row, state, posterior, jumps, counts)
        accumulate_jump_counts(lattice, state_count, row_count, state_count, np.float32(1), jumps, counts)
        record_posteriors(shard, n, lexical, lattice.posterior, expected_counts)
    return log_likelihood


STAGE = TrainingStage("HMM", _run_e_step, lambda jumps: [jumps.shape], _run_m_step)
