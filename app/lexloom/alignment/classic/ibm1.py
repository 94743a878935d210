"""IBM Model 1 (Brown, Della Pietra, Della Pietra and Mercer 1993): lexical translation, independent of word order.

Each of the m source words f is aligned to one of the l target words e, or to NULL, with uniform probability:

    P(f | e) = product over j of (t(f_j | NULL) + sum over i of t(f_j | e_i)) / (l + 1)
"""

from lexloom.alignment.classic.directional_em import (
    ExpectedCounts,
    LexicalParameters,
    SparseCounts,
    TrainingStage,
    load_emissions,
    record_posteriors,
)
from lexloom.alignment.forward_backward import AlignmentLattice, compute_model1_posteriors
from lexloom.alignment.shards import Shard, get_sentence_lengths
from lexloom.numeric.kernel import lean_kernel


def _run_e_step(
    shard: Shard, lexical: LexicalParameters, _: None, lattice: AlignmentLattice, expected_counts: ExpectedCounts
) -> tuple[float, list[SparseCounts]]:
    return _accumulate_counts(shard, lexical, lattice, expected_counts), []


@lean_kernel
def _accumulate_counts(
    shard: Shard, lexical: LexicalParameters, lattice: AlignmentLattice, expected_counts: ExpectedCounts
) -> float:
    log_likelihood = 0.0
    for n in range(len(shard.pair_indices)):
        row_count, state_count = get_sentence_lengths(shard, n)
        load_emissions(shard, n, lexical, state_count / (state_count + 1), 1 / (state_count + 1), lattice)
        log_likelihood += compute_model1_posteriors(lattice, state_count, row_count)
        record_posteriors(shard, n, lexical, lattice.posterior, expected_counts)
    return log_likelihood


STAGE = TrainingStage("IBM 1", _run_e_step, lambda _: [], lambda *_: None)
