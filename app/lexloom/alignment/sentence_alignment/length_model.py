"""Bead scores from sentence lengths and paragraph boundaries.

Text length is gamma-distributed. The log ratio of target length to source length has a Student's t distribution whose
scale decreases with length. All parameters are estimated from the two documents.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.sentence_alignment.beads import (
    BEAD_TYPES,
    MAX_BEAD_SIZE,
    BeadPath,
    BeadScoreTables,
    mask_two_sided_beads,
)

_CLASSES_PER_LOG_UNIT = 28
_CLASS_LENGTHS = np.exp(np.arange(256) / _CLASSES_PER_LOG_UNIT)
"""The length in characters that each class represents."""
_DEGREES_OF_FREEDOM = 5
_DEFAULT_BEAD_PRIORS = np.array([0.86, 0.025, 0.025, 0.04, 0.04, 0.001, 0.0035, 0.0015])
FREE_TRANSLATION_BEAD_PRIORS = np.array([0.5, 0.03, 0.03, 0.17, 0.17, 0.02, 0.04, 0.04])
"""A free translation may merge or split half of the sentences."""
_TWO_TO_TWO_TYPE, _TWO_TO_TWO_PRIOR = 5, 0.001
"""The 2-2 prior is fixed, not estimated: any two consecutive free translations resemble a 2-2 bead."""
_DEFAULT_SCALE = 0.18
_PRIOR_BEAD_COUNT = 30
"""The pseudo-count of the default values, which keeps a short document from overfitting."""


@dataclass(frozen=True)
class DocumentOutline:
    """The sentence lengths and paragraph boundaries of one document."""

    character_offsets: NDArray[np.int64]
    """The character offset of each sentence, followed by the total length."""
    paragraph_breaks: NDArray[np.uint8]
    """Whether a paragraph ends at each of those offsets."""

    def __len__(self) -> int:
        return len(self.character_offsets) - 1

    def compute_length_classes(self) -> NDArray[np.uint8]:
        boundaries = np.arange(len(self.character_offsets))[:, None]
        lengths = (
            self.character_offsets[boundaries]
            - self.character_offsets[np.maximum(boundaries - np.arange(MAX_BEAD_SIZE + 1), 0)]
        )
        return np.minimum(np.round(np.log(np.maximum(lengths, 1)) * _CLASSES_PER_LOG_UNIT), 255).astype(np.uint8)


@dataclass(frozen=True)
class SentenceLengthModel:
    log_ratio: float
    scale: float = _DEFAULT_SCALE
    """The scale of the t distribution at a length of 100 characters."""
    bead_priors: NDArray[np.float64] | None = None
    paragraph_scores: NDArray[np.float64] | None = None
    bonus: float = 0.0
    """Added to the score of each two-sided bead."""

    def build_score_tables(
        self, source: DocumentOutline, target: DocumentOutline, lexical_scores: NDArray[np.float32] | None = None
    ) -> BeadScoreTables:
        return BeadScoreTables(
            self._compute_length_scores(source, target),
            source.compute_length_classes(),
            target.compute_length_classes(),
            np.zeros((2, 2), np.float32) if self.paragraph_scores is None else self.paragraph_scores.astype(np.float32),
            source.paragraph_breaks,
            target.paragraph_breaks,
            np.zeros((0, len(BEAD_TYPES)), np.float32) if lexical_scores is None else lexical_scores,
        )

    def _compute_length_scores(self, source: DocumentOutline, target: DocumentOutline) -> NDArray[np.float32]:
        sqrt_ratio = math.exp(self.log_ratio / 2)
        source_lengths, target_lengths = _CLASS_LENGTHS[:, None] * sqrt_ratio, _CLASS_LENGTHS[None, :] / sqrt_ratio
        sentence_lengths = np.concatenate(
            [np.diff(source.character_offsets) * sqrt_ratio, np.diff(target.character_offsets) / sqrt_ratio]
        )
        shape = float(np.clip(sentence_lengths.mean() ** 2 / (sentence_lengths.var() + 1), 1, 5))
        mean_lengths = np.sqrt(source_lengths * target_lengths)
        ratio_scale = self.scale * _compute_scale_factor(mean_lengths)
        ratio_log_density = _compute_student_log_density(
            np.log(target_lengths / source_lengths) / ratio_scale
        ) - np.log(ratio_scale)

        def compute_gamma_log_density(length: NDArray[np.float64], sentence_count: int) -> NDArray[np.float64]:
            """Return the log density of log(`length`) for `sentence_count` sentences."""
            scaled = length * shape / sentence_lengths.mean()
            return sentence_count * shape * np.log(scaled) - scaled - math.lgamma(sentence_count * shape)

        table = np.zeros((len(BEAD_TYPES), len(_CLASS_LENGTHS), len(_CLASS_LENGTHS)))
        for bead_type, (a, b) in enumerate(BEAD_TYPES.tolist()):
            if a and b:
                # An outlier length is not evidence of a match, so the gamma term is capped.
                table[bead_type] = (
                    self.bonus
                    + ratio_log_density
                    + np.minimum(
                        compute_gamma_log_density(mean_lengths, max(a, b))
                        - compute_gamma_log_density(source_lengths, a)
                        - compute_gamma_log_density(target_lengths, b),
                        5,
                    )
                )
        bead_priors = _DEFAULT_BEAD_PRIORS if self.bead_priors is None else self.bead_priors
        return (table + np.log(bead_priors)[:, None, None]).astype(np.float32)


def fit_length_model(
    source: DocumentOutline, target: DocumentOutline, path: BeadPath, previous_model: SentenceLengthModel
) -> SentenceLengthModel:
    two_sided = mask_two_sided_beads(path)
    if not two_sided.any():
        return SentenceLengthModel(previous_model.log_ratio)
    source_lengths, target_lengths = (
        np.diff(source.character_offsets[path[:, 0]])[two_sided],
        np.diff(target.character_offsets[path[:, 1]])[two_sided],
    )
    ratios = np.log(target_lengths / source_lengths)
    log_ratio = float(np.median(ratios))
    # The median absolute value of a t-distributed variable is 0.73 of its scale.
    scale = (
        np.median(np.abs(ratios - log_ratio) / _compute_scale_factor(np.sqrt(source_lengths * target_lengths))) / 0.73
    )
    scale = (len(ratios) * scale + _PRIOR_BEAD_COUNT * _DEFAULT_SCALE) / (len(ratios) + _PRIOR_BEAD_COUNT)
    # A run of one-sided beads is one omission.
    counted_steps = np.diff(path, axis=0)[two_sided | np.append(True, two_sided[:-1])]
    bead_priors = (counted_steps[:, None] == BEAD_TYPES).all(axis=2).sum(
        axis=0
    ) + _PRIOR_BEAD_COUNT * _DEFAULT_BEAD_PRIORS
    bead_priors[_TWO_TO_TWO_TYPE] = _TWO_TO_TWO_PRIOR * bead_priors.sum()
    paragraph_scores = _estimate_paragraph_scores(source, target, path[1:][two_sided])
    return SentenceLengthModel(log_ratio, max(float(scale), 0.05), bead_priors / bead_priors.sum(), paragraph_scores)


def _estimate_paragraph_scores(
    source: DocumentOutline, target: DocumentOutline, bead_ends: BeadPath
) -> NDArray[np.float64]:
    observed_counts = np.zeros((2, 2))
    np.add.at(observed_counts, (source.paragraph_breaks[bead_ends[:, 0]], target.paragraph_breaks[bead_ends[:, 1]]), 1)
    independent_probabilities = (
        np.outer(observed_counts.sum(axis=1) + 0.5, observed_counts.sum(axis=0) + 0.5) / (len(bead_ends) + 1) ** 2
    )
    return np.log(
        (observed_counts + _PRIOR_BEAD_COUNT * independent_probabilities)
        / (len(bead_ends) + _PRIOR_BEAD_COUNT)
        / independent_probabilities
    )


def _compute_scale_factor(length: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.sqrt(0.4 + 60 / (length + 5))


def _compute_student_log_density(value: NDArray[np.float64]) -> NDArray[np.float64]:
    constant = (
        math.lgamma((_DEGREES_OF_FREEDOM + 1) / 2)
        - math.lgamma(_DEGREES_OF_FREEDOM / 2)
        - math.log(_DEGREES_OF_FREEDOM * math.pi) / 2
    )
    return constant - (_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(value**2 / _DEGREES_OF_FREEDOM)
