"""Lexicalized reordering: a phrase pair's orientation probabilities, relative to the previous and next phrases.

Most phrase pairs occur once, so their counts are smoothed with a prior estimated from their boundary words.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.translation.bitext import Bitext
from lexloom.translation.phrase_table.extraction import ORIENTATION_COUNT

PRIOR_COUNT = 3.0
_WORD_PRIOR_COUNT = 30.0
_MAX_SAMPLE_SIZE = 2_000_000
_BOUNDARY_WORD_WEIGHT = 0.6
"""Below 1, because the four boundary words are not independent."""


class OrientationPrior(NamedTuple):
    """Each orientation's overall log probability, and the additive term for each boundary word of a phrase."""

    overall: NDArray[np.float32]
    first_source: NDArray[np.float32]
    last_source: NDArray[np.float32]
    first_target: NDArray[np.float32]
    last_target: NDArray[np.float32]


def estimate_orientation_prior(
    bitext: Bitext, occurrences: NDArray[np.void], vocabulary_sizes: tuple[int, int]
) -> OrientationPrior:
    occurrences = occurrences[:: len(occurrences) // _MAX_SAMPLE_SIZE + 1].copy()
    orientations = occurrences["previous_orientation"].copy(), occurrences["next_orientation"].copy()
    overall = _normalize_orientations(
        np.concatenate([np.bincount(orientation, minlength=ORIENTATION_COUNT) for orientation in orientations])[None]
        + 1.0
    )
    tables = []
    for words, vocabulary_size in zip(
        _get_boundary_words(bitext, occurrences), np.repeat(vocabulary_sizes, 2), strict=True
    ):
        counts = [
            np.bincount(words * ORIENTATION_COUNT + orientation, minlength=vocabulary_size * ORIENTATION_COUNT)
            for orientation in orientations
        ]
        probabilities = _normalize_orientations(
            np.hstack([direction_counts.reshape(-1, ORIENTATION_COUNT) for direction_counts in counts])
            + _WORD_PRIOR_COUNT * overall
        )
        tables.append((_BOUNDARY_WORD_WEIGHT * np.log(probabilities / overall)).astype(np.float32))
    return OrientationPrior(np.log(overall).astype(np.float32), *tables)


def score_orientations(
    orientation_prior: OrientationPrior, bitext: Bitext, rows: NDArray[np.void]
) -> NDArray[np.float64]:
    """Log probabilities for rows of the phrase table."""
    prior = orientation_prior.overall + sum(
        table.take(words, axis=0)
        for table, words in zip(orientation_prior[1:], _get_boundary_words(bitext, rows), strict=True)
    )
    return np.log(
        _normalize_orientations(rows["orientations"] + PRIOR_COUNT * _normalize_orientations(np.exp(prior))),
        dtype=np.float64,
    )


def _get_boundary_words(bitext: Bitext, phrases: NDArray[np.void]) -> list[NDArray[np.int32]]:
    return [
        tokens[phrases[f"{side}_start"] + offset]
        for side, tokens in (("source", bitext.source), ("target", bitext.target))
        for offset in (0, phrases[f"{side}_length"] - 1)
    ]


def _normalize_orientations(values: NDArray[np.number]) -> NDArray[np.floating]:
    distributions = values.reshape(-1, ORIENTATION_COUNT)
    return (distributions / (distributions @ np.ones((ORIENTATION_COUNT, 1), values.dtype))).reshape(values.shape)
