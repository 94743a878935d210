"""IBM Model 2 (Brown et al. 1993): Model 1 with a non-uniform alignment probability.

    P(f | e) = product over j of (p0 t(f_j | NULL) + (1 - p0) sum over i of a(i | j, l, m) t(f_j | e_i))

The alignment probability a depends on the distance of i from the diagonal.
"""

import numpy as np

from lexloom.alignment.classic.diagonal_prior import (
    DISTANCE_COUNT_SHAPE,
    DISTANCE_OFFSET,
    DiagonalPrior,
    compute_normalizer,
    fit_diagonal_prior,
)
from lexloom.alignment.classic.directional_em import (
    CountTable,
    ExpectedCounts,
    LexicalParameters,
    SparseCounts,
    TrainingStage,
    load_emissions,
    project_to_diagonal,
    record_posteriors,
    to_sparse_counts,
)
from lexloom.alignment.forward_backward import STATE_OFFSET, AlignmentLattice, compute_model1_posteriors
from lexloom.alignment.shards import Shard, get_sentence_lengths
from lexloom.numeric.kernel import lean_kernel

NULL_PROBABILITY = 0.2
"""p0."""


def _run_e_step(
    shard: Shard,
    lexical: LexicalParameters,
    position_prior: DiagonalPrior,
    lattice: AlignmentLattice,
    expected_counts: ExpectedCounts,
) -> tuple[float, list[SparseCounts]]:
    counts = np.zeros(DISTANCE_COUNT_SHAPE)
    return _accumulate_counts(shard, lexical, position_prior, NULL_PROBABILITY, lattice, expected_counts, counts), [
        to_sparse_counts(counts)
    ]


@lean_kernel
def _accumulate_counts(
    shard: Shard,
    lexical: LexicalParameters,
    position_prior: DiagonalPrior,
    p0: float,
    lattice: AlignmentLattice,
    expected_counts: ExpectedCounts,
    counts: CountTable,
) -> float:
    log_likelihood = 0.0
    for n in range(len(shard.pair_indices)):
        row_count, state_count = get_sentence_lengths(shard, n)
        # Model 1's kernel divides by the number of states, which the position probabilities replace.
        load_emissions(shard, n, lexical, (1 - p0) * state_count, p0, lattice)
        for row in range(row_count):
            center = project_to_diagonal(row, row_count, state_count)
            scale = 1 / compute_normalizer(position_prior, center, state_count)
            for state in range(state_count):
                weight = position_prior.weights[np.uint64(DISTANCE_OFFSET - center + state)]
                lattice.emission[row, np.uint64(STATE_OFFSET + state)] *= weight * scale
        log_likelihood += compute_model1_posteriors(lattice, state_count, row_count)
        record_posteriors(shard, n, lexical, lattice.posterior, expected_counts)
        for row in range(row_count):
            center = project_to_diagonal(row, row_count, state_count)
            inverse_normalizer = (
                1 - expected_counts.null_counts[shard.text.source_offsets[n] + row]
            ) / compute_normalizer(position_prior, center, state_count)
            for state in range(state_count):
                counts[0, np.uint64(DISTANCE_OFFSET - center + state)] += lattice.posterior[
                    row, np.uint64(STATE_OFFSET + state)
                ]
                counts[1, np.uint64(DISTANCE_OFFSET - center + state)] += inverse_normalizer
    return log_likelihood


STAGE = TrainingStage(
    "IBM 2", _run_e_step, lambda _: [DISTANCE_COUNT_SHAPE], lambda _, counts: fit_diagonal_prior(counts[0])
)
