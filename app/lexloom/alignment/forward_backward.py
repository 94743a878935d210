"""Link posteriors for one sentence pair in one direction: Model 1, and the HMM of Vogel, Ney and Tillmann (1996).

Each *observation* (a word) is emitted by one *state*, a word of the other sentence, or by the NULL word. The HMM starts
before the first state, ends after the last, and keeps its state when NULL emits. Each jump of up to MAX_JUMP positions
has its own weight and longer jumps share one, so the cost is O(states x observations), not O(states² x observations).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, lean_kernel
from lexloom.numeric.simd import LANE_COUNT, broadcast_scalar, load_vector, store_vector, sum_lanes

MAX_JUMP = 7
LONG_JUMP = 2 * MAX_JUMP + 1
JUMP_BUCKET_COUNT = LONG_JUMP + 1
"""A row of jump weights has the jumps -MAX_JUMP to MAX_JUMP, then at LONG_JUMP the total weight of longer jumps."""
STATE_OFFSET = LANE_COUNT + 1
"""The column of state 0. The start state is the preceding column, and both ends are zero-padded."""
ROW_WIDTH = STATE_OFFSET + MAX_SENTENCE_LENGTH + 2 * LANE_COUNT + 5


class AlignmentLattice(NamedTuple):
    """Scratch buffers for one direction. Row r is observation r, and column STATE_OFFSET + s is state s."""

    emission: Matrix
    """Input: the weight of the observation given the state."""
    null_probability: NDArray[np.float32]
    """Input: the weight of each observation given the NULL word."""
    jump_classes: NDArray[np.int32]
    """Input: the row of jump weights for each observation, then for the final jump. Defaults to 0."""
    posterior: Matrix
    """Output: the probability of each link. 1 minus a row's sum is the NULL posterior."""
    alpha: Matrix
    """Scaled forward probabilities: row r is the state distribution before observation r."""
    beta: Matrix
    scales: NDArray[np.float32]
    taps: NDArray[np.float32]


def allocate_lattice() -> AlignmentLattice:
    def allocate_matrix(row_count: int = MAX_SENTENCE_LENGTH + 1) -> Matrix:
        return np.zeros((row_count, ROW_WIDTH), np.float32)

    def allocate_vector() -> NDArray[np.float32]:
        return np.zeros(MAX_SENTENCE_LENGTH + 1, np.float32)

    return AlignmentLattice(
        allocate_matrix(),
        allocate_vector(),
        np.zeros(MAX_SENTENCE_LENGTH + 1, np.int32),
        allocate_matrix(),
        allocate_matrix(),
        allocate_matrix(2),
        allocate_vector(),
        allocate_vector(),
    )


@lean_kernel
def compute_model1_posteriors(lattice: AlignmentLattice, state_count: int, observation_count: int) -> float:
    """Compute posteriors under a uniform alignment prior. Returns the log-likelihood."""
    emission, posterior = lattice.emission, lattice.posterior
    log_likelihood = 0.0
    for row in range(observation_count):
        store_vector(emission, row, STATE_OFFSET + state_count, broadcast_scalar(0))
        sums = broadcast_scalar(0)
        for column in range(LANE_COUNT, STATE_OFFSET + state_count, LANE_COUNT):
            sums = sums + load_vector(emission, row, column)
        normalizer = sum_lanes(sums) + lattice.null_probability[row] * np.float32(state_count)
        for column in range(LANE_COUNT, STATE_OFFSET + state_count, LANE_COUNT):
            store_vector(
                posterior,
                row,
                column,
                load_vector(emission, row, column) * broadcast_scalar(np.float32(1) / normalizer),
            )
        log_likelihood += np.log(normalizer / np.float32(state_count))
    return log_likelihood


@lean_kernel
def compute_hmm_posteriors(lattice: AlignmentLattice, state_count: int, observation_count: int, jumps: Matrix) -> float:
    """Run the forward-backward algorithm. Returns the log-likelihood.

    link_mass[r, s] = emission[r, s] * sum over p of alpha[r, p] * jump(s - p)
    alpha[r + 1, s] = link_mass[r, s] + alpha[r, s] * null_probability[r], normalized to sum to 1
    """
    emission, posterior, alpha, beta = lattice.emission, lattice.posterior, lattice.alpha, lattice.beta
    taps, end = lattice.taps, STATE_OFFSET + state_count
    for column in range(LANE_COUNT, end + LANE_COUNT, LANE_COUNT):
        store_vector(alpha, 0, column, broadcast_scalar(0))
        store_vector(beta, 0, column, broadcast_scalar(0))
        store_vector(beta, 1, column, broadcast_scalar(0))
    alpha[0, STATE_OFFSET - 1] = 1
    log_likelihood = 0.0
    for row in range(observation_count):
        store_vector(emission, row, end, broadcast_scalar(0))
        long_jump_weight = _set_filter_taps(taps, jumps, lattice.jump_classes[row], state_count)
        sums = broadcast_scalar(0)
        for column in range(LANE_COUNT, end, LANE_COUNT):
            link_mass = (
                broadcast_scalar(long_jump_weight) + _apply_jump_filter(alpha, row, column, taps, -1)
            ) * load_vector(emission, row, column)
            state_mass = link_mass + load_vector(alpha, row, column) * broadcast_scalar(lattice.null_probability[row])
            store_vector(posterior, row, column, link_mass)
            store_vector(alpha, row + 1, column, state_mass)
            sums = sums + state_mass
        scale = lattice.scales[row] = np.float32(1) / sum_lanes(sums)
        for column in range(LANE_COUNT, end, LANE_COUNT):
            store_vector(alpha, row + 1, column, load_vector(alpha, row + 1, column) * broadcast_scalar(scale))
        store_vector(alpha, row + 1, end, broadcast_scalar(0))
        log_likelihood -= np.log(scale)

    long_jump_weight = _set_filter_taps(taps, jumps, lattice.jump_classes[observation_count], state_count)
    for column in range(STATE_OFFSET - 1, end):
        beta[0, column] = long_jump_weight + (
            taps[MAX_JUMP + end - column] if end - column <= MAX_JUMP else np.float32(0)
        )
    # A separate loop: with the store above in it, the order of this sum would depend on the arrays' addresses.
    final_probability = np.float32(0)
    for column in range(STATE_OFFSET - 1, end):
        final_probability += beta[0, column] * alpha[observation_count, column]
    final_scale = np.float32(1) / final_probability
    for row in range(observation_count - 1, -1, -1):
        scale = lattice.scales[row] * final_scale
        final_scale = np.float32(1)
        sums = broadcast_scalar(0)
        for column in range(LANE_COUNT, end, LANE_COUNT):
            scaled_beta = load_vector(beta, 0, column) * broadcast_scalar(scale)
            emission_beta = scaled_beta * load_vector(emission, row, column)
            store_vector(posterior, row, column, load_vector(posterior, row, column) * scaled_beta)
            store_vector(beta, 0, column, scaled_beta * broadcast_scalar(lattice.null_probability[row]))
            store_vector(beta, 1, column, emission_beta)
            sums = sums + emission_beta
        long_jump_mass = broadcast_scalar(
            _set_filter_taps(taps, jumps, lattice.jump_classes[row], state_count) * sum_lanes(sums)
        )
        for column in range(LANE_COUNT, end, LANE_COUNT):
            store_vector(
                beta,
                0,
                column,
                load_vector(beta, 0, column) + long_jump_mass + _apply_jump_filter(beta, 1, column, taps, 1),
            )
        store_vector(beta, 0, end, broadcast_scalar(0))
    return log_likelihood + np.log(final_probability)


@lean_kernel
def accumulate_jump_counts(
    lattice: AlignmentLattice, state_count: int, row: int, state: int, weight: np.float32, jumps: Matrix, counts: Matrix
) -> None:
    """Distribute `weight` over the jumps into link (`row`, `state`). Call it after `compute_hmm_posteriors`.

    For the final jump, `row` is the observation count and `state` is `state_count`.
    """
    jump_class, alpha = lattice.jump_classes[row], lattice.alpha
    short_jump_mass = short_jump_probability = np.float32(0)
    for tap in range(LONG_JUMP):
        previous_alpha = alpha[row, np.uint64(STATE_OFFSET + state + MAX_JUMP - tap)]
        short_jump_mass += previous_alpha
        short_jump_probability += previous_alpha * jumps[jump_class, tap]
    long_jump_probability = (
        max(np.float32(1) - short_jump_mass, np.float32(0)) * jumps[jump_class, LONG_JUMP] / np.float32(state_count)
    )
    normalized_weight = weight / (short_jump_probability + long_jump_probability)
    for tap in range(LONG_JUMP):
        counts[jump_class, tap] += (
            normalized_weight * alpha[row, np.uint64(STATE_OFFSET + state + MAX_JUMP - tap)] * jumps[jump_class, tap]
        )
    counts[jump_class, LONG_JUMP] += normalized_weight * long_jump_probability


@inline_kernel
def _set_filter_taps(taps: NDArray[np.float32], jumps: Matrix, jump_class: int, state_count: int) -> np.float32:
    """Return the weight of one long jump, and set `taps` to each short jump's weight minus that weight."""
    long_jump_weight = jumps[jump_class, LONG_JUMP] / np.float32(state_count)
    for tap in range(LONG_JUMP):
        taps[tap] = jumps[jump_class, tap] - long_jump_weight
    return long_jump_weight


@inline_kernel
def _apply_jump_filter(matrix: Matrix, row: int, column: int, taps: NDArray[np.float32], sign: int) -> Any:
    """Return the sum over short jumps d of taps[d] * matrix[row, column + sign * d], for eight columns."""
    forward_sum, backward_sum = load_vector(matrix, row, column) * broadcast_scalar(taps[MAX_JUMP]), broadcast_scalar(0)
    for step in range(1, MAX_JUMP + 1):
        forward_sum = forward_sum + load_vector(matrix, row, column + sign * step) * broadcast_scalar(
            taps[MAX_JUMP + step]
        )
        backward_sum = backward_sum + load_vector(matrix, row, column - sign * step) * broadcast_scalar(
            taps[MAX_JUMP - step]
        )
    return forward_sum + backward_sum
