"""The perceptrons that score word pairs and headword candidates. `benchmarks.train_morphology` fits them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import Matrix
from lexloom.numeric.perceptron import ClassifierInputs, predict_probabilities

WEIGHTS_PATH = Path(__file__).parent / "weights" / "morphology.npz"

type Scorer = Callable[[str, Matrix], NDArray[np.float32]]
"""Maps a perceptron's name and its features to a probability per row."""


def score_features(name: str, features: Matrix) -> NDArray[np.float32]:
    """The `Scorer` with the shipped weights."""
    return apply_perceptron(_load_weights()[name], features)


def apply_perceptron(weights: Matrix, features: Matrix) -> NDArray[np.float32]:
    return predict_probabilities(weights, to_classifier_inputs(features), np.arange(len(features)))


def to_classifier_inputs(features: Matrix) -> ClassifierInputs:
    return ClassifierInputs(features, np.zeros((len(features), 0), np.int32), features.shape[1])


@cache
def _load_weights() -> dict[str, Matrix]:
    with np.load(WEIGHTS_PATH) as stored:
        return dict(stored)
