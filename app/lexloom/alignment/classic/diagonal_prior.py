"""A distribution over sentence positions by their distance from the diagonal.

    P(position | center, length) is proportional to 1 / (1 + ((position - center) / width)²)

The tables of Brown et al. have a row per position and pair of lengths, too sparse for a small corpus. Even with
one free weight per distance (Vogel, Ney and Tillmann 1996), rare words concentrate all mass on the diagonal. Therefore
only the width is estimated, as Dyer, Chahuneau and Smith (2013) do with a different function.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.numeric.kernel import inline_kernel

DISTANCE_OFFSET = MAX_SENTENCE_LENGTH
"""The index of distance 0."""
DISTANCE_COUNT_SHAPE = (2, 2 * MAX_SENTENCE_LENGTH + 1)
"""Row 0 counts each distance. Row 1 sums 1 / normalizer over the draws in which that distance was possible."""
CANDIDATE_WIDTHS = np.geomspace(3, 300, 40)


class DiagonalPrior(NamedTuple):
    weights: NDArray[np.float64]
    cumulative_weights: NDArray[np.float64]


def build_diagonal_prior(width: float) -> DiagonalPrior:
    weights = 1 / (1 + (np.arange(-MAX_SENTENCE_LENGTH, MAX_SENTENCE_LENGTH + 1) / width) ** 2)
    return DiagonalPrior(weights, np.cumulative_sum(weights, include_initial=True))


def build_initial_prior() -> DiagonalPrior:
    """Return a nearly uniform prior, because the two languages may differ in word order."""
    return build_diagonal_prior(CANDIDATE_WIDTHS[-1])


def fit_diagonal_prior(counts: NDArray[np.float64]) -> DiagonalPrior:
    """Select the width that maximizes a lower bound on the likelihood, tight at the width that produced `counts`."""
    distance_counts, inverse_normalizers = counts

    def compute_lower_bound(prior: DiagonalPrior) -> float:
        return float(
            distance_counts @ np.log(prior.weights)
            - distance_counts.sum() * np.log(inverse_normalizers @ prior.weights + 1e-30)
        )

    return max(map(build_diagonal_prior, CANDIDATE_WIDTHS), key=compute_lower_bound)


@inline_kernel
def compute_normalizer(prior: DiagonalPrior, center: int, length: int) -> float:
    return (
        prior.cumulative_weights[DISTANCE_OFFSET - center + length] - prior.cumulative_weights[DISTANCE_OFFSET - center]
    )
