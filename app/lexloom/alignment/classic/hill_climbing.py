"""Hill climbing over the Model 3 alignments of one sentence pair (Brown et al. 1993; Och and Ney 2003).

An alignment assigns each row a state; state `state_count` is the NULL word. Its probability is a constant times

    product over rows of weights[row, state]
    x product over states of fertility_ratios[state, 0] ... fertility_ratios[state, fertility - 1]

A *move* changes one row's state and a *swap* exchanges two rows' states, so either changes only a few factors.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.alignment.forward_backward import STATE_OFFSET
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, lean_kernel

_MIN_IMPROVEMENT_RATIO = 1 + 1e-9
"""Rounding error must not count as an improvement, or equally probable alignments would be swapped indefinitely."""


class HillClimbingState(NamedTuple):
    weights: NDArray[np.float64]
    fertility_ratios: NDArray[np.float64]
    """By state and fertility: the probability ratio of incrementing that fertility."""
    alignment: NDArray[np.int64]
    """Input: the initial alignment. Output: a local maximum, which no move or swap improves."""
    fertilities: NDArray[np.int64]
    current_ratios: NDArray[np.float64]
    """Each state's entry of `fertility_ratios` at its current fertility."""
    increment_probability: NDArray[np.float64]
    """Output: the probability that a state's fertility is one higher than at the local maximum."""
    decrement_probability: NDArray[np.float64]


def allocate_search_state() -> HillClimbingState:
    size = MAX_SENTENCE_LENGTH + 1
    weights, fertility_ratios = np.empty((2, size, size))
    alignment, fertilities = np.empty((2, size), np.int64)
    current_ratios, increment_probability, decrement_probability = np.empty((3, size))
    return HillClimbingState(
        weights, fertility_ratios, alignment, fertilities, current_ratios, increment_probability, decrement_probability
    )


@lean_kernel
def maximize_alignment(search: HillClimbingState, row_count: int, state_count: int) -> float:
    """Apply each row's best move or swap in turn until convergence. Returns the log of the two products."""
    weights, alignment, fertilities, current_ratios = (
        search.weights,
        search.alignment,
        search.fertilities,
        search.current_ratios,
    )
    for state in range(state_count + 1):
        fertilities[state] = 0
    for row in range(row_count):
        fertilities[alignment[row]] += 1
    for state in range(state_count + 1):
        current_ratios[state] = search.fertility_ratios[state, fertilities[state]]
    row = unchanged_count = 0
    while unchanged_count < row_count:
        old_state = alignment[row]
        removal_ratio = search.fertility_ratios[old_state, fertilities[old_state] - 1]
        best_score, new_state, swap_row = (
            weights[row, old_state] * removal_ratio * _MIN_IMPROVEMENT_RATIO,
            old_state,
            -1,
        )
        for state in range(state_count + 1):
            if weights[row, state] * current_ratios[state] > best_score and state != old_state:
                best_score, new_state = weights[row, state] * current_ratios[state], state
        best_score /= removal_ratio
        for other_row in range(row_count):
            other_state = np.uint64(alignment[other_row])
            if weights[row, other_state] * weights[other_row, old_state] > best_score * weights[other_row, other_state]:
                best_score = weights[row, other_state] * weights[other_row, old_state] / weights[other_row, other_state]
                new_state, swap_row = alignment[other_row], other_row
        alignment[row] = new_state
        if swap_row >= 0:
            alignment[swap_row] = old_state
        elif new_state != old_state:
            fertilities[old_state] -= 1
            fertilities[new_state] += 1
            current_ratios[old_state], current_ratios[new_state] = (
                removal_ratio,
                search.fertility_ratios[new_state, fertilities[new_state]],
            )
        unchanged_count = unchanged_count + 1 if new_state == old_state else 0
        row = row + 1 if row + 1 < row_count else 0

    log_probability = 0.0
    for row in range(row_count):
        log_probability += np.log(weights[row, alignment[row]])
    for state in range(state_count + 1):
        for fertility in range(fertilities[state]):
            log_probability += np.log(search.fertility_ratios[state, fertility])
    return log_probability


@lean_kernel
def compute_neighborhood_posteriors(
    search: HillClimbingState, row_count: int, state_count: int, posterior: Matrix
) -> float:
    """Compute posteriors over the local maximum and its neighbors. Returns their mass relative to the maximum."""
    weights, alignment = search.weights, search.alignment
    for state in range(state_count + 1):
        search.increment_probability[state] = search.decrement_probability[state] = 0
    total_mass = 1.0
    for row in range(row_count):
        old_state = alignment[row]
        scale = 1 / (weights[row, old_state] * search.fertility_ratios[old_state, search.fertilities[old_state] - 1])
        move_mass = 0.0
        for state in range(state_count + 1):
            ratio = weights[row, state] * search.current_ratios[state] * scale if state != old_state else 0.0
            posterior[row, np.uint64(STATE_OFFSET + state)] = ratio
            search.increment_probability[state] += ratio
            move_mass += ratio
        search.decrement_probability[old_state] += move_mass
        total_mass += move_mass
        for other_row in range(row):
            if alignment[other_row] != old_state:
                ratio = _compute_swap_ratio(weights, row, old_state, other_row, alignment[other_row])
                posterior[row, np.uint64(STATE_OFFSET + alignment[other_row])] += ratio
                posterior[other_row, np.uint64(STATE_OFFSET + old_state)] += ratio
                total_mass += ratio
    for row in range(row_count):
        neighbor_mass = np.float32(0)
        for state in range(state_count + 1):
            posterior[row, np.uint64(STATE_OFFSET + state)] *= np.float32(1 / total_mass)
            neighbor_mass += posterior[row, np.uint64(STATE_OFFSET + state)]
        posterior[row, STATE_OFFSET + alignment[row]] = 1 - neighbor_mass
    for state in range(state_count + 1):
        search.increment_probability[state] /= total_mass
        search.decrement_probability[state] /= total_mass
    return total_mass


@inline_kernel
def _compute_swap_ratio(weights: NDArray[np.float64], row: int, state: int, other_row: int, other_state: int) -> float:
    current_weight = weights[row, state] * weights[other_row, other_state]
    return weights[row, other_state] * weights[other_row, state] / current_weight
