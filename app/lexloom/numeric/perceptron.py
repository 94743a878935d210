"""A perceptron with one hidden ReLU layer, which outputs a probability.

All weights are rows of one matrix: the output weights, the biases, one row per dense feature, then one per
*indicator* (a sparse binary feature such as "the source word is `the`"), added to the hidden layer when active.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, lean_kernel
from lexloom.numeric.layers import compute_sigmoid
from lexloom.numeric.simd import (
    WIDE_LANE_COUNT,
    broadcast_wide_scalar,
    load_wide_vector,
    select_where_positive,
    store_vector,
    sum_lanes,
)

HIDDEN_SIZE = WIDE_LANE_COUNT
OUTPUT_ROW, OUTPUT_BIAS_ROW, HIDDEN_BIAS_ROW, FIRST_FEATURE_ROW = range(4)
_ADAM_BETA1, _ADAM_BETA2 = 0.9, 0.999


class ClassifierInputs(NamedTuple):
    features: Matrix
    indicators: NDArray[np.int32]
    """The active indicator ids per candidate. It may have zero columns."""
    feature_count: int
    """The number of leading columns of `features` that the network reads."""


class TrainingSchedule(NamedTuple):
    step_count: int
    batch_size: int
    learning_rates: NDArray[np.float32]
    """Adam's initial learning rate per weight row. It decays linearly to 0."""
    l2_penalties: NDArray[np.float32]
    """The L2 penalty per weight row on the distance from the initial weights."""


def initialize_weights(feature_count: int, seed: int) -> Matrix:
    weights = (
        np.random.default_rng(seed).normal(0, 0.15, (FIRST_FEATURE_ROW + feature_count, HIDDEN_SIZE)).astype(np.float32)
    )
    weights[OUTPUT_BIAS_ROW] = weights[HIDDEN_BIAS_ROW] = 0
    return weights


def predict_probabilities(
    weights: Matrix, examples: ClassifierInputs, example_indices: NDArray[np.int64]
) -> NDArray[np.float32]:
    """Return the probabilities of the examples at `example_indices`."""
    probabilities = np.empty(len(example_indices), np.float32)
    _predict_batch(_copy_cache_aligned(weights), examples, example_indices, probabilities)
    return probabilities


def fit_weights(
    initial_weights: Matrix,
    examples: ClassifierInputs,
    labels: NDArray[np.float32],
    example_indices: NDArray[np.int64],
    schedule: TrainingSchedule,
) -> Matrix:
    """Minimize the cross-entropy at `example_indices` with Adam (Kingma and Ba 2015), from `initial_weights`."""
    weights, gradient, first_moment, second_moment = map(
        _copy_cache_aligned, (initial_weights, *[np.zeros_like(initial_weights)] * 3)
    )
    rng, queue = np.random.default_rng(0), example_indices[:0]
    for step in range(1, schedule.step_count + 1 if len(example_indices) else 0):
        if len(queue) < schedule.batch_size:
            queue = rng.permutation(example_indices)
        batch, queue = queue[: schedule.batch_size], queue[schedule.batch_size :]
        accumulate_gradient(weights, examples, labels, batch, gradient)
        rate_scale = (1 - (step - 1) / schedule.step_count) * (1 - _ADAM_BETA2**step) ** 0.5 / (1 - _ADAM_BETA1**step)
        _apply_adam_step(weights, initial_weights, gradient, first_moment, second_moment, schedule, rate_scale)
    return weights


def _copy_cache_aligned(weights: Matrix) -> Matrix:
    """Return a copy whose rows are aligned to cache lines, which doubles the load throughput."""
    buffer = np.empty(weights.size + 16, np.float32)
    copy = buffer[-buffer.ctypes.data % 64 // 4 :][: weights.size].reshape(weights.shape)
    copy[:] = weights
    return copy


@lean_kernel
def accumulate_gradient(
    weights: Matrix, examples: ClassifierInputs, labels: NDArray[np.float32], batch: NDArray[np.int64], gradient: Matrix
) -> None:
    """Add the gradient of the batch's mean cross-entropy to `gradient`."""
    for example in batch:
        hidden = _compute_hidden_layer(weights, examples, example)
        error = (_compute_output(weights, hidden) - labels[example]) / np.float32(len(batch))
        hidden_gradient = select_where_positive(
            hidden, load_wide_vector(weights, OUTPUT_ROW, 0) * broadcast_wide_scalar(error)
        )
        gradient[OUTPUT_BIAS_ROW, 0] += error
        _add_to_row(gradient, OUTPUT_ROW, hidden * broadcast_wide_scalar(error))
        _add_to_row(gradient, HIDDEN_BIAS_ROW, hidden_gradient)
        for feature in range(examples.feature_count):
            value = broadcast_wide_scalar(examples.features[example, feature])
            _add_to_row(gradient, FIRST_FEATURE_ROW + feature, hidden_gradient * value)
        for slot in range(examples.indicators.shape[1]):
            _add_to_row(
                gradient,
                FIRST_FEATURE_ROW + examples.feature_count + examples.indicators[example, slot],
                hidden_gradient,
            )


@lean_kernel
def _apply_adam_step(
    weights: Matrix,
    initial_weights: Matrix,
    gradient: Matrix,
    first_moment: Matrix,
    second_moment: Matrix,
    schedule: TrainingSchedule,
    rate_scale: float,
) -> None:
    for row in range(len(weights)):
        learning_rate, l2_penalty = schedule.learning_rates[row] * np.float32(rate_scale), schedule.l2_penalties[row]
        for unit in range(HIDDEN_SIZE):
            # The epsilon keeps the moments of inactive weights out of the slow subnormal range.
            total_gradient = (
                gradient[row, unit] + l2_penalty * (weights[row, unit] - initial_weights[row, unit]) + np.float32(1e-15)
            )
            first_moment[row, unit] += np.float32(1 - _ADAM_BETA1) * (total_gradient - first_moment[row, unit])
            second_moment[row, unit] += np.float32(1 - _ADAM_BETA2) * (
                total_gradient * total_gradient - second_moment[row, unit]
            )
            weights[row, unit] -= (
                learning_rate * first_moment[row, unit] / (np.sqrt(second_moment[row, unit]) + np.float32(1e-6))
            )
            gradient[row, unit] = 0


@lean_kernel
def _predict_batch(
    weights: Matrix, examples: ClassifierInputs, example_indices: NDArray[np.int64], probabilities: NDArray[np.float32]
) -> None:
    for slot in range(len(example_indices)):
        probabilities[slot] = _compute_output(weights, _compute_hidden_layer(weights, examples, example_indices[slot]))


@inline_kernel
def _compute_hidden_layer(weights: Matrix, examples: ClassifierInputs, example: int) -> Any:
    preactivations = load_wide_vector(weights, HIDDEN_BIAS_ROW, 0)
    for feature in range(examples.feature_count):
        preactivations = preactivations + load_wide_vector(
            weights, FIRST_FEATURE_ROW + feature, 0
        ) * broadcast_wide_scalar(examples.features[example, feature])
    for slot in range(examples.indicators.shape[1]):
        preactivations = preactivations + load_wide_vector(
            weights, FIRST_FEATURE_ROW + examples.feature_count + examples.indicators[example, slot], 0
        )
    return select_where_positive(preactivations, preactivations)


@inline_kernel
def _compute_output(weights: Matrix, hidden: Any) -> np.float32:
    return compute_sigmoid(sum_lanes(hidden * load_wide_vector(weights, OUTPUT_ROW, 0)) + weights[OUTPUT_BIAS_ROW, 0])


@inline_kernel
def _add_to_row(matrix: Matrix, row: int, vector: Any) -> None:
    store_vector(matrix, row, 0, load_wide_vector(matrix, row, 0) + vector)
