import numpy as np
import pytest

from lexloom.numeric.perceptron import (
    FIRST_FEATURE_ROW,
    HIDDEN_BIAS_ROW,
    OUTPUT_BIAS_ROW,
    OUTPUT_ROW,
    ClassifierInputs,
    TrainingSchedule,
    accumulate_gradient,
    fit_weights,
    initialize_weights,
    predict_probabilities,
)


def compute_reference_probabilities(weights, examples):
    indicator_sums = weights[FIRST_FEATURE_ROW + examples.feature_count :][examples.indicators].sum(axis=1)
    preactivations = (
        examples.features[:, : examples.feature_count] @ weights[FIRST_FEATURE_ROW:][: examples.feature_count]
        + weights[HIDDEN_BIAS_ROW]
        + indicator_sums
    )
    return 1 / (1 + np.exp(-np.maximum(preactivations, 0) @ weights[OUTPUT_ROW] - weights[OUTPUT_BIAS_ROW, 0]))


def test_probabilities_match_numpy_and_gradient_matches_finite_differences():
    rng = np.random.default_rng(1)
    examples = ClassifierInputs(rng.normal(size=(9, 7)).astype(np.float32), rng.integers(0, 4, (9, 2), np.int32), 5)
    weights, labels = initialize_weights(5 + 4, seed=1), rng.integers(0, 2, 9).astype(np.float32)
    assert predict_probabilities(weights, examples, np.arange(9)) == pytest.approx(
        compute_reference_probabilities(weights, examples), abs=1e-5
    )

    def compute_loss(perturbed_weights):
        probabilities = compute_reference_probabilities(perturbed_weights, examples)
        return -np.mean(labels * np.log(probabilities) + (1 - labels) * np.log(1 - probabilities))

    gradient = np.zeros_like(weights)
    accumulate_gradient(weights, examples, labels, np.arange(9), gradient)
    for index in np.ndindex(weights.shape):
        perturbation = np.zeros(weights.shape)
        perturbation[index] = 1e-6
        assert gradient[index] == pytest.approx(
            (compute_loss(weights + perturbation) - compute_loss(weights - perturbation)) / 2e-6, abs=1e-4
        )


def test_network_learns_xor():
    features = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)
    examples, labels = ClassifierInputs(features, np.empty((4, 0), np.int32), 2), np.array([0, 1, 1, 0], np.float32)
    initial_weights = initialize_weights(2, seed=1)
    schedule = TrainingSchedule(
        300, 4, np.full(len(initial_weights), 0.03, np.float32), np.zeros(len(initial_weights), np.float32)
    )
    trained_weights = fit_weights(initial_weights, examples, labels, np.arange(4), schedule)
    assert predict_probabilities(trained_weights, examples, np.arange(4)) == pytest.approx(labels, abs=0.05)
