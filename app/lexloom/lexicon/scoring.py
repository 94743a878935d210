"""The ranking score and the calibrated confidence of each sense."""

import numpy as np

from lexloom.lexicon.sense_statistics import SenseStatistics
from lexloom.numeric.grouping import FloatArray, sum_within_groups

CONFIDENCE_WEIGHTS = np.array([0.84, 0.21, 0.72, 0.67, 0.42, 0.5, 0.13, 0.47, 0.29, -1.18, 0.66, 0.24, 1.08])
"""Logistic regression weights. `benchmarks.lexicon_confidence` fits them to CzEnAli (ÚFAL, Charles University)."""
_LOGIT_PENALTY = 0.5
"""Subtracted from the logit: the aligner was also trained on CzEnAli, and is less accurate on other data."""
_MAX_LINK_COUNT = 10
_RARE_LINK_RATE = 0.05
"""Below this many links per occurrence, the log odds fall with a slope of their own."""


def score_senses(statistics: SenseStatistics) -> FloatArray:
    """Return a product of smoothed statistics; the additive constants keep every factor above zero.

    A high `background_rate` is penalized, because frequent words attract spurious links. Dividing by `headword_length`
    prefers the shorter of two similar translations: `coast` before `coastal`.
    """
    link_score = (statistics.votes + 0.3) ** 2.5 * (statistics.weight + 0.3) ** 0.25
    context_score = ((statistics.prefix_weight + 0.02) * (statistics.cooccurrence_rate + 0.05)) ** 0.6
    return link_score * context_score / (1 + 30 * statistics.background_rate) ** 1.4 / statistics.headword_length


def extract_confidence_features(statistics: SenseStatistics, sense_scores: FloatArray) -> FloatArray:
    """One row for each sense."""
    mean_link_confidence = np.clip(statistics.weight / statistics.link_count, 0.02, 0.98)
    log_link_rate = np.log(np.minimum(statistics.link_count / statistics.frequency, 1))
    return np.column_stack(
        [
            np.ones(len(sense_scores)),
            np.log(sense_scores / sum_within_groups(statistics.form, sense_scores) + 1e-4),
            np.log(mean_link_confidence / (1 - mean_link_confidence)),
            np.log(np.minimum(statistics.link_count, _MAX_LINK_COUNT)),
            np.log(np.minimum(statistics.votes, _MAX_LINK_COUNT) + 0.3),
            log_link_rate,
            np.log(statistics.prefix_weight + 0.02),
            np.log(statistics.cooccurrence_rate + 0.05),
            np.log(1 + 30 * statistics.background_rate),
            statistics.is_class_mismatch,
            statistics.is_function_word,
            statistics.is_function_word * log_link_rate,
            np.minimum(log_link_rate - np.log(_RARE_LINK_RATE), 0),
        ]
    )


def predict_confidence(features: FloatArray) -> FloatArray:
    # Use `sum` rather than a matrix product: threaded BLAS is not bit-reproducible.
    return 1 / (1 + np.exp(_LOGIT_PENALTY - (features * CONFIDENCE_WEIGHTS).sum(axis=1)))
