"""The perceptron that tells names from other words. `benchmarks.categories` fits it.

It is trained with random groups of features removed, so one network serves scripts without capitals, languages that
capitalize every noun, translations other than English, and languages without a library.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexloom.morphology.scorers import apply_perceptron
from lexloom.numeric.grouping import BoolArray, Matrix

WEIGHTS_PATH = Path(__file__).parent / "weights" / "names.npy"
_UNCASED_THRESHOLD = 0.75
"""A hidden ordinary word is the worse error, and without capitals it is also the more probable one."""


class NameFeatures(NamedTuple):
    """Groups of features, with a row per word. A group's first column is 1, or its row is 0 if it is unavailable."""

    counts: Matrix
    letter_case: Matrix
    translation_case: Matrix
    """Includes the similarity of the transliterations."""
    english: Matrix
    library: Matrix


def mask_names(features: NameFeatures, weights: Matrix | None = None) -> BoolArray:
    """Flag the names, by the shipped weights unless `weights` is given."""
    probabilities = apply_perceptron(_load_weights() if weights is None else weights, np.hstack(features))
    has_evidence = features.letter_case[:, 0] + features.translation_case[:, 0] > 0
    return has_evidence & (probabilities >= np.where(features.letter_case[:, 0] > 0, 0.5, _UNCASED_THRESHOLD))


@cache
def _load_weights() -> Matrix:
    return np.load(WEIGHTS_PATH)
