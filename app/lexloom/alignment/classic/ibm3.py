"""IBM Model 3 (Brown et al. 1993): fertility, NULL insertion and distortion.

Each target word e generates φ source words, each of those is followed by a NULL-generated word with probability p1, and
then all are translated and positioned:

    P(f, a | e) = C(m - φ0, φ0) (1 - p1)^(m - 2 φ0) p1^φ0 x φ0! / m^φ0 x product over i of φ_i! n(φ_i | e_i)
                  x product over j of t(f_j | e_(a_j)) d(j | a_j, l, m)

The factor φ0! / m^φ0 makes the NULL word's distortion as deficient as d; without it, far too many words align to NULL
(Och and Ney 2003). Summing over all alignments is intractable, so EM counts the neighborhood of the local maximum that
hill climbing reaches from the Model 2 Viterbi alignment.
"""

from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.classic import ibm2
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
from lexloom.alignment.classic.hill_climbing import (
    HillClimbingState,
    allocate_search_state,
    compute_neighborhood_posteriors,
    maximize_alignment,
)
from lexloom.alignment.forward_backward import STATE_OFFSET, AlignmentLattice
from lexloom.alignment.shards import Shard, get_sentence_lengths
from lexloom.numeric.kernel import inline_kernel, lean_kernel

FERTILITY_LIMIT = 10
INITIAL_INSERTION_PROBABILITY = 0.1
FERTILITY_PRIOR = 20.0
"""Pseudo-counts per word, distributed like the pooled fertilities of all words."""
_EXCESS_FERTILITY_FACTOR = 1e-6
"""The factor per word beyond the maximum fertility, so that even a 1:100 length ratio has nonzero probability."""


class Model3Parameters(NamedTuple):
    position_prior: DiagonalPrior
    """Model 2's prior, for the initial alignment."""
    distortion_prior: DiagonalPrior
    fertilities: NDArray[np.float64]
    """n(φ | e), by target word."""
    insertion_probability: float
    """p1."""


def initialize_from_model2(position_prior: DiagonalPrior, target_vocabulary_size: int) -> Model3Parameters:
    """Poisson fertilities favor no alignment, so the first iteration's counts follow the Model 2 posteriors."""
    poisson = np.array([1 / factorial(fertility) for fertility in range(FERTILITY_LIMIT)])
    fertilities = np.tile(poisson / poisson.sum(), (target_vocabulary_size, 1))
    return Model3Parameters(position_prior, position_prior, fertilities, INITIAL_INSERTION_PROBABILITY)


def _run_e_step(
    shard: Shard,
    lexical: LexicalParameters,
    model: Model3Parameters,
    lattice: AlignmentLattice,
    expected_counts: ExpectedCounts,
) -> tuple[float, list[SparseCounts]]:
    size = 3 * len(shard.text.target)
    distortion_counts, fertility_counts = (
        np.zeros(DISTANCE_COUNT_SHAPE),
        SparseCounts(np.empty(size, np.uint32), np.empty(size, np.float32)),
    )
    scratch = (lattice, allocate_search_state())
    log_likelihood = _accumulate_counts(
        shard, lexical, model, ibm2.NULL_PROBABILITY, scratch, expected_counts, (distortion_counts, fertility_counts)
    )
    insertion_counts = np.array([expected_counts.null_counts.sum(), len(expected_counts.null_counts)])
    return log_likelihood, [to_sparse_counts(distortion_counts), fertility_counts, to_sparse_counts(insertion_counts)]


def _run_m_step(model: Model3Parameters, counts: list[CountTable]) -> Model3Parameters:
    distortion_counts, fertilities, (inserted_count, token_count) = counts
    pooled_counts = fertilities.sum(axis=0) + 1 / FERTILITY_LIMIT
    fertilities += FERTILITY_PRIOR * pooled_counts / pooled_counts.sum()
    fertilities /= fertilities.sum(axis=1, keepdims=True)
    insertion_probability = min(
        (inserted_count + INITIAL_INSERTION_PROBABILITY) / (token_count - inserted_count + 1), 0.9
    )
    return Model3Parameters(
        model.position_prior, fit_diagonal_prior(distortion_counts), fertilities, float(insertion_probability)
    )


@lean_kernel
def _accumulate_counts(
    shard: Shard,
    lexical: LexicalParameters,
    model: Model3Parameters,
    p0: float,
    scratch: tuple[AlignmentLattice, HillClimbingState],
    expected_counts: ExpectedCounts,
    stage_counts: tuple[CountTable, SparseCounts],
) -> float:
    (lattice, search), (distortion_counts, fertility_counts) = scratch, stage_counts
    log_likelihood = 0.0
    for n in range(len(shard.pair_indices)):
        row_count, state_count = get_sentence_lengths(shard, n)
        first_token = shard.text.target_offsets[n]
        load_emissions(shard, n, lexical, 1.0, 1.0, lattice)
        _set_model2_viterbi_alignment(model.position_prior, p0, lattice, row_count, state_count, search)
        log_likelihood += _set_search_factors(shard, n, model, lattice, search) + maximize_alignment(
            search, row_count, state_count
        )
        log_likelihood += np.log(compute_neighborhood_posteriors(search, row_count, state_count, lattice.posterior))
        record_posteriors(shard, n, lexical, lattice.posterior, expected_counts)
        for state in range(state_count):
            center, link_mass = project_to_diagonal(state, state_count, row_count), 0.0
            for row in range(row_count):
                distortion_counts[0, np.uint64(DISTANCE_OFFSET - center + row)] += lattice.posterior[
                    row, STATE_OFFSET + state
                ]
                link_mass += lattice.posterior[row, STATE_OFFSET + state]
            inverse_normalizer = link_mass / compute_normalizer(model.distortion_prior, center, row_count)
            for row in range(row_count):
                distortion_counts[1, np.uint64(DISTANCE_OFFSET - center + row)] += inverse_normalizer
            decrement_probability, increment_probability, token = (
                search.decrement_probability[state],
                search.increment_probability[state],
                first_token + state,
            )
            for step, probability in enumerate(
                (decrement_probability, 1 - decrement_probability - increment_probability, increment_probability)
            ):
                fertility = min(max(search.fertilities[state] + step - 1, 0), FERTILITY_LIMIT - 1)
                fertility_counts.indices[3 * token + step] = shard.text.target[token] * FERTILITY_LIMIT + fertility
                fertility_counts.values[3 * token + step] = probability
    return log_likelihood


@inline_kernel
def _set_model2_viterbi_alignment(
    position_prior: DiagonalPrior,
    p0: float,
    lattice: AlignmentLattice,
    row_count: int,
    state_count: int,
    search: HillClimbingState,
) -> None:
    for row in range(row_count):
        center = project_to_diagonal(row, row_count, state_count)
        best_position, best_score = (
            state_count,
            lattice.null_probability[row] * p0 / (1 - p0) * compute_normalizer(position_prior, center, state_count),
        )
        for state in range(state_count):
            value = (
                lattice.emission[row, STATE_OFFSET + state]
                * position_prior.weights[np.uint64(DISTANCE_OFFSET - center + state)]
            )
            if value > best_score:
                best_position, best_score = state, value
        search.alignment[row] = best_position


@inline_kernel
def _set_search_factors(
    shard: Shard, n: int, model: Model3Parameters, lattice: AlignmentLattice, search: HillClimbingState
) -> float:
    """Fill the weights and fertility ratios of `search`, and return the log of the constant that they omit."""
    row_count, state_count = get_sentence_lengths(shard, n)
    p0 = 1 - model.insertion_probability
    log_constant = row_count * np.log(p0)
    for state in range(state_count):
        center, word_id = (
            project_to_diagonal(state, state_count, row_count),
            shard.text.target[shard.text.target_offsets[n] + state],
        )
        scale = 1 / compute_normalizer(model.distortion_prior, center, row_count)
        for row in range(row_count):
            distortion = model.distortion_prior.weights[np.uint64(DISTANCE_OFFSET - center + row)] * scale
            search.weights[row, state] = lattice.emission[row, STATE_OFFSET + state] * distortion
        log_constant += np.log(model.fertilities[word_id, 0])
        for fertility in range(FERTILITY_LIMIT - 1):
            search.fertility_ratios[state, fertility] = (
                (fertility + 1) * model.fertilities[word_id, fertility + 1] / model.fertilities[word_id, fertility]
            )
        for fertility in range(FERTILITY_LIMIT - 1, row_count + 1):
            search.fertility_ratios[state, fertility] = _EXCESS_FERTILITY_FACTOR
    for row in range(row_count):
        search.weights[row, state_count] = lattice.null_probability[row] / row_count
    for fertility in range(row_count + 1):
        remaining_count = row_count - 2 * fertility
        binomial_ratio = (
            remaining_count * (remaining_count - 1) / (row_count - fertility)
            if remaining_count > 1
            else _EXCESS_FERTILITY_FACTOR
        )
        search.fertility_ratios[state_count, fertility] = binomial_ratio * model.insertion_probability / (p0 * p0)
    return log_constant


STAGE = TrainingStage(
    "IBM 3", _run_e_step, lambda model: [DISTANCE_COUNT_SHAPE, model.fertilities.shape, (2,)], _run_m_step
)
