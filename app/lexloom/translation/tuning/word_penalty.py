"""Calibrate the word penalty (the `words` weight), so that output length matches reference length.

The best value depends on the language pair, and an error in it costs more than errors in all other weights.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import map_parallel
from lexloom.translation.decoder.constraints import TranslationConstraints
from lexloom.translation.decoder.decoding import TUNING_BEAM, PreparedSentence, decode_sentence, prepare_sentence
from lexloom.translation.decoder.features import FEATURE_INDEX, to_named_weights, to_weight_vector
from lexloom.translation.model import PhraseBasedModel

MAX_CALIBRATION_PAIRS, CALIBRATION_FRACTION, MAX_CALIBRATION_WORDS = 120, 0.1, 50
ITERATIONS = 3
LOG_LENGTH_SLOPE = 0.25
"""The approximate derivative of log output length with respect to the weight."""
MAX_STEP = 0.6
_PRIOR_WORDS = 100
"""Added to both lengths, so that a few short sentences change the weight only slightly."""


def select_calibration_pairs(source_lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Select the pairs to hold out from the n-gram models and the joint model for calibration."""
    short_pairs = np.flatnonzero(source_lengths <= MAX_CALIBRATION_WORDS)
    count = min(MAX_CALIBRATION_PAIRS, int(CALIBRATION_FRACTION * len(short_pairs)))
    return short_pairs[np.arange(count) * len(short_pairs) // max(count, 1)]


def calibrate_word_penalty(
    model: PhraseBasedModel, calibration_pairs: NDArray[np.int64], threads: int | None
) -> dict[str, float]:
    """Return weights calibrated by leave-one-out decoding: a pair's singleton phrases are excluded."""
    bitext = model.bitext
    sentences = [
        prepare_sentence(model, model.get_source_words(start, end), TranslationConstraints(), range(start, end))
        for start, end in bitext.source_offsets[calibration_pairs[:, None] + (0, 1)].tolist()
    ]
    weights = to_weight_vector(model.weights)
    for _ in range(ITERATIONS):
        weights = adjust_word_penalty(
            model, weights, sentences, np.diff(bitext.target_offsets)[calibration_pairs].sum(), threads
        )
    return to_named_weights(weights)


def adjust_word_penalty(
    model: PhraseBasedModel,
    weights: NDArray[np.float64],
    sentences: Sequence[PreparedSentence],
    reference_length: int,
    threads: int | None,
) -> NDArray[np.float64]:
    """Update the word penalty once, toward a total output of `reference_length` words."""

    def count_output_words(sentence: PreparedSentence) -> int:
        return np.diff(sentence.options.offsets)[
            decode_sentence(model, sentence, weights, 1, TUNING_BEAM).list_path_options(0)
        ].sum()

    ratio = (sum(map_parallel(count_output_words, sentences, threads)) + _PRIOR_WORDS) / (
        reference_length + _PRIOR_WORDS
    )
    adjusted_weights = weights.copy()
    adjusted_weights[FEATURE_INDEX["words"]] -= np.clip(np.log(ratio) / LOG_LENGTH_SLOPE, -MAX_STEP, MAX_STEP)
    return adjusted_weights
