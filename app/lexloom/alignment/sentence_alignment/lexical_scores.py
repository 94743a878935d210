"""Lexical bead scores, from the translation models of the previous pass.

Each side's words are predicted from the other side's, relative to a background model. A sentence's own links are left
out of its predictions; otherwise every error of the previous pass would reinforce itself.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.sentence_alignment.beads import BEAD_TYPES, MAX_BEAD_SIZE, SearchBand, make_band
from lexloom.alignment.sentence_alignment.lexical_model import StemTranslationModel
from lexloom.alignment.sentence_alignment.stems import IntArray, StemmedSide
from lexloom.numeric.grouping import FloatArray
from lexloom.numeric.kernel import inline_kernel, kernel, map_parallel

MAX_TRANSLATED_FRACTION = 0.8
LEXICAL_WEIGHT = 0.25
"""Below 1, because the two directions are correlated and a sentence's words are not independent."""


def compute_lexical_scores(
    sides: Sequence[StemmedSide], models: Sequence[StemTranslationModel], band: SearchBand
) -> NDArray[np.float32]:
    """Return the lexical score by band cell and bead type."""
    source_count, target_count = len(band.low) - 1, int(band.high[-1]) - 1
    columns = np.arange(target_count + 1)
    transposed_band = make_band(
        band.high.searchsorted(columns, "right"), band.low.searchsorted(columns, "right"), source_count
    )
    # A bead that ends inside the band holds sentences up to two positions before it.
    padded_bands = (
        make_band(band.low - MAX_BEAD_SIZE, band.high, target_count),
        make_band(transposed_band.low - MAX_BEAD_SIZE, transposed_band.high, source_count),
    )
    log_ratios = map_parallel(
        lambda side: _compute_log_ratios(sides[side], sides[1 - side], models[side], padded_bands[side]), (0, 1)
    )
    scores = np.zeros((band.offsets[-1], len(BEAD_TYPES)), np.float32)
    _sum_bead_scores(band, padded_bands[0], padded_bands[1], log_ratios[0], log_ratios[1], BEAD_TYPES, scores)
    return scores * np.float32(LEXICAL_WEIGHT)


def _compute_log_ratios(
    given: StemmedSide, predicted: StemmedSide, model: StemTranslationModel, band: SearchBand
) -> NDArray[np.float32]:
    log_ratios = np.zeros((band.offsets[-1], MAX_BEAD_SIZE), np.float32)
    texts = (given.tokens, given.side.offsets), (predicted.tokens, predicted.side.offsets)
    scratch = np.zeros((len(predicted.stem_ids), MAX_BEAD_SIZE)), np.zeros(MAX_BEAD_SIZE), np.zeros(len(given.stem_ids))
    _fill_log_ratios(band, model, *texts, scratch, MAX_TRANSLATED_FRACTION, log_ratios)
    return log_ratios


@inline_kernel
def _accumulate_expected_counts(
    model: StemTranslationModel,
    words: IntArray,
    sentence_index: int,
    sentence_counts: FloatArray,
    expected_counts: FloatArray,
) -> float:
    """Add each stem's expected count in the translation of `words` to `expected_counts`, and return the total."""
    lexicon, sentence_links, total = model.lexicon, model.sentence_links, 0.0
    leave_out_weight = 1.0 if model.is_training_sentence[sentence_index] else 0.0
    for word in words:
        sentence_counts[word] += 1
    for word in words:
        inverse_count = 1 / (model.stem_counts[word] - leave_out_weight * sentence_counts[word])
        for link in range(lexicon.offsets[word], lexicon.offsets[word + 1]):
            expected_counts[lexicon.predicted[link]] += lexicon.weights[link] * inverse_count
            total += lexicon.weights[link] * inverse_count
    for link in range(sentence_links.offsets[sentence_index], sentence_links.offsets[sentence_index + 1]):
        word, stem = sentence_links.given[link], sentence_links.predicted[link]
        own_count = min(
            expected_counts[stem],
            sentence_links.weights[link] * sentence_counts[word] / (model.stem_counts[word] - sentence_counts[word]),
        )
        expected_counts[stem] -= own_count
        total -= own_count
    for word in words:
        sentence_counts[word] = 0
    return total


@kernel
def _fill_log_ratios(
    band: SearchBand,
    model: StemTranslationModel,
    given_text: tuple[IntArray, IntArray],
    predicted_text: tuple[IntArray, IntArray],
    scratch: tuple[FloatArray, FloatArray, FloatArray],
    max_translated_fraction: float,
    log_ratios: NDArray[np.float32],
) -> None:
    """Fill `log_ratios[(i, j), a - 1]` for the sentence before j, given the `a` sentences before i.

    It is the sum over words f of log(background weight + expected_counts[f] / expected length / P(f)).
    """
    (given, given_offsets), (predicted, predicted_offsets) = given_text, predicted_text
    lexicon, (expected_counts, totals, sentence_counts) = model.lexicon, scratch
    for i in range(1, len(band.low)):
        slot = i % MAX_BEAD_SIZE
        if i > MAX_BEAD_SIZE:
            for word in given[given_offsets[i - MAX_BEAD_SIZE - 1] : given_offsets[i - MAX_BEAD_SIZE]]:
                for link in range(lexicon.offsets[word], lexicon.offsets[word + 1]):
                    expected_counts[lexicon.predicted[link], slot] = 0
        words = given[given_offsets[i - 1] : given_offsets[i]]
        totals[slot] = _accumulate_expected_counts(model, words, i - 1, sentence_counts, expected_counts[:, slot])
        translated_count = 0.0
        for a in range(1, min(i, MAX_BEAD_SIZE) + 1):
            translated_count += totals[(i - a + 1) % MAX_BEAD_SIZE]
            length = (given_offsets[i] - given_offsets[i - a]) * model.length_ratio
            scale = 1 / max(length, translated_count / max_translated_fraction, 1.0)
            background_weight = 1 - translated_count * scale
            second_slot, third_slot = (i + 2) % MAX_BEAD_SIZE, (i + 1) % MAX_BEAD_SIZE
            second_weight, third_weight = (1.0 if a > 1 else 0.0), (1.0 if a > 2 else 0.0)
            for j in range(max(band.low[i], 1), band.high[i]):
                log_ratio, product = 0.0, 1.0
                for token in range(predicted_offsets[j - 1], predicted_offsets[j]):
                    stem = predicted[token]
                    count = (
                        expected_counts[stem, slot]
                        + second_weight * expected_counts[stem, second_slot]
                        + third_weight * expected_counts[stem, third_slot]
                    )
                    product *= background_weight + count * scale * model.inverse_background[token]
                    if not 1e-200 < product < 1e200:
                        log_ratio, product = log_ratio + np.log(product), 1.0
                log_ratios[band.offsets[i] + j - band.low[i], a - 1] = log_ratio + np.log(product)


@kernel
def _sum_bead_scores(
    band: SearchBand,
    source_band: SearchBand,
    target_band: SearchBand,
    target_log_ratios: NDArray[np.float32],
    source_log_ratios: NDArray[np.float32],
    bead_types: IntArray,
    scores: NDArray[np.float32],
) -> None:
    """A bead's score is the sum of each of its sentences' log ratio given all sentences of its other side."""
    for i in range(len(band.low)):
        for j in range(band.low[i], band.high[i]):
            for bead_type in range(len(bead_types)):
                a, b = bead_types[bead_type, 0], bead_types[bead_type, 1]
                if 0 < a <= i and 0 < b <= j:
                    score = 0.0
                    for offset in range(b):
                        score += target_log_ratios[source_band.offsets[i] + j - offset - source_band.low[i], a - 1]
                    for offset in range(a):
                        score += source_log_ratios[target_band.offsets[j] + i - offset - target_band.low[j], b - 1]
                    scores[band.offsets[i] + j - band.low[i], bead_type] = score
