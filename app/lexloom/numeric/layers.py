"""Layers, activation and optimizer of the small neural networks. Adagrad keeps one accumulator per row."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel

KernelFloat = Any
"""A float32 inside a kernel; `Any`, so that type checkers allow arithmetic with Python numbers."""


class AdagradLayer(NamedTuple):
    weights: Matrix
    accumulators: NDArray[np.float32]
    """Per row: 1 plus the sum of its squared gradient norms."""


def create_layer(rng: np.random.Generator, row_count: int, width: int, scale: float) -> AdagradLayer:
    """Draw the initial weights uniformly from -`scale` to `scale`."""
    weights = (rng.random((row_count, width), np.float32) - np.float32(0.5)) * np.float32(2 * scale)
    return AdagradLayer(weights, np.ones(row_count, np.float32))


def schedule_learning_rates(learning_rate: float, step_count: int) -> NDArray[np.float64]:
    """Keep `learning_rate` constant for the first half of `step_count`, then decay it linearly to 0."""
    return learning_rate * np.linspace(2, 0, step_count, endpoint=False).clip(max=1)


@inline_kernel
def add_scaled_row(destination: Matrix, row: int, addend: Matrix, addend_row: int, factor: float) -> None:
    i, j, scale_factor = np.uint64(row), np.uint64(addend_row), np.float32(factor)
    for k in range(np.uint64(destination.shape[1])):
        destination[i, k] += scale_factor * addend[j, k]


@inline_kernel
def compute_row_dot_product(first: Matrix, first_row: int, second: Matrix, second_row: int) -> KernelFloat:
    i, j, total = np.uint64(first_row), np.uint64(second_row), np.float32(0)
    for k in range(np.uint64(first.shape[1])):
        total += first[i, k] * second[j, k]
    return total


@inline_kernel
def compute_sigmoid(logit: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + np.exp(min(-logit, np.float32(30))))


@inline_kernel
def apply_adagrad_step(
    layer: AdagradLayer, row: int, gradients: Matrix, gradient_row: int, learning_rate: float, squared_norm: float
) -> None:
    """Move `layer.weights[row]` along `gradients[gradient_row]`, and add `squared_norm` to its accumulator."""
    layer.accumulators[row] += squared_norm
    add_scaled_row(layer.weights, row, gradients, gradient_row, learning_rate * (1 / np.sqrt(layer.accumulators[row])))
