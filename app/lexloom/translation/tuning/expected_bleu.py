"""Tune the weights on held-out pairs by maximizing expected BLEU over n-best lists (Smith and Eisner 2006).

Each iteration decodes the pairs and merges the n-best lists with those of earlier iterations. The objective is log
corpus BLEU on the counts expected under P(translation) ∝ exp(SCORE_SCALE * score), minus an L2 penalty on the distance
from the initial weights. It is smooth and deterministic, and a small tuning set changes the weights only slightly.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.common.sides import SIDES
from lexloom.numeric.grouping import compute_offsets
from lexloom.numeric.kernel import kernel, map_parallel
from lexloom.translation.bitext import concatenate_ranges
from lexloom.translation.decoder.constraints import TranslationConstraints
from lexloom.translation.decoder.decoding import (
    TUNING_BEAM,
    PreparedSentence,
    compute_path_features,
    decode_sentence,
    prepare_sentence,
)
from lexloom.translation.decoder.features import FEATURE_INDEX, FEATURES, to_named_weights, to_weight_vector
from lexloom.translation.language_model import factors
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.tuning.word_penalty import adjust_word_penalty

ITERATIONS = 4
NBEST_SIZE = 100
MAX_TUNING_PAIRS = 2000
MAX_SOURCE_WORDS = 100
SCORE_SCALE = 3.0
L2_PENALTY = 3.0
"""The coefficient of the distance from the initial weights; divided by the number of pairs."""
PROXIMAL_PENALTY = 0.05
"""The coefficient of the distance from this iteration's weights, near which the n-best lists are valid."""
MIN_FEATURE_SCALE = 1.0
ADAM_STEPS, LEARNING_RATE = 50, 0.03
_REORDERING_SCALE_FACTOR = 3
"""N-best lists understate the variance of reordering in the search, so those weights take smaller steps."""
_BLEU_ORDER = 4
_BREVITY_SMOOTHING = 0.008


class _TuningPair(NamedTuple):
    sentence: PreparedSentence
    reference: NDArray[np.int32]


class _NbestList(NamedTuple):
    features: NDArray[np.float32]
    counts: NDArray[np.float32]
    """For each translation, its matching n-grams of each order, and then all its n-grams of each order."""


def tune_weights(
    model: PhraseBasedModel,
    pairs: Sequence[tuple[str, str]],
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> dict[str, float]:
    eligible_pairs = [
        (source, target)
        for source, target in (map(model.tokenize_text, pair, SIDES, strict=True) for pair in pairs)
        if 0 < len(source) <= MAX_SOURCE_WORDS and target
    ]
    if not eligible_pairs:
        raise InputError(f"Tuning needs pairs with words on both sides, and at most {MAX_SOURCE_WORDS} in the source.")
    progress("Tuning", 0)
    tuning_pairs = [
        _prepare_pair(model, *pair) for pair in eligible_pairs[:: -(-len(eligible_pairs) // MAX_TUNING_PAIRS)]
    ]
    reference_length = sum(len(pair.reference) for pair in tuning_pairs)
    sentences = [pair.sentence for pair in tuning_pairs]
    initial_weights = weights = adjust_word_penalty(
        model, to_weight_vector(model.weights), sentences, reference_length, threads
    )
    pool: list[_NbestList] = []
    for iteration in range(ITERATIONS):
        nbest_lists = map_parallel(partial(_decode_nbest, model, weights), tuning_pairs, threads)
        pool = list(map(_merge_nbest_lists, pool, nbest_lists, strict=True)) if pool else nbest_lists
        weights = _optimize_weights(pool, reference_length, initial_weights, weights)
        progress("Tuning", (iteration + 1) / ITERATIONS)
    return to_named_weights(adjust_word_penalty(model, weights, sentences, reference_length, threads))


def _compute_log_bleu_gradient(counts: NDArray[np.float64], reference_length: int) -> NDArray[np.float64]:
    """The brevity penalty is smoothed with tanh, and 0.1 is added to each count."""
    matches, totals = counts[:_BLEU_ORDER] + 0.1, counts[_BLEU_ORDER:] + 0.1
    is_short = (1 + np.tanh((reference_length / totals[0] - 1) / _BREVITY_SMOOTHING)) / 2
    gradient = np.concatenate([1 / matches, -1 / totals]) / _BLEU_ORDER
    gradient[_BLEU_ORDER] += is_short * reference_length / totals[0] ** 2
    return gradient


def _prepare_pair(model: PhraseBasedModel, source: list[str], target: list[str]) -> _TuningPair:
    # A copied unknown word matches any out-of-vocabulary word of the reference.
    reference = np.array(model.encode_target_words(target), np.int32)
    sentence = prepare_sentence(model, source, TranslationConstraints())
    # All the pairs' options are held at once, so keep only what scoring needs, in half precision.
    options = sentence.options._replace(
        rows=sentence.options.rows[:0].copy(),
        features=sentence.options.features.astype(np.float16),
        orientations=sentence.options.orientations.astype(np.float16),
    )
    return _TuningPair(sentence._replace(options=options), reference)


def _decode_nbest(model: PhraseBasedModel, weights: NDArray[np.float64], pair: _TuningPair) -> _NbestList:
    decoded = decode_sentence(model, pair.sentence, weights, NBEST_SIZE, TUNING_BEAM)
    options = pair.sentence.options
    path_options = decoded.lattice.hypotheses["option"][decoded.paths]
    lengths = np.diff(options.offsets)[path_options]
    words = options.symbols[
        concatenate_ranges(options.offsets[path_options].ravel(), lengths.ravel()), factors.WORD_FACTOR
    ]
    return _NbestList(
        compute_path_features(pair.sentence, decoded),
        compute_bleu_statistics(words, compute_offsets(lengths.sum(axis=1)), pair.reference),
    )


def _merge_nbest_lists(existing: _NbestList, added: _NbestList) -> _NbestList:
    features, counts = (
        np.concatenate([existing.features, added.features]),
        np.concatenate([existing.counts, added.counts]),
    )
    _, unique_rows = np.unique(
        np.einsum("tf,f->t", features, np.sqrt(np.arange(2.0, len(FEATURES) + 2))).round(3), return_index=True
    )
    return _NbestList(features[unique_rows], counts[unique_rows])


@kernel
def compute_bleu_statistics(
    words: NDArray[np.int32], offsets: NDArray[np.int64], reference: NDArray[np.int32]
) -> NDArray[np.float32]:
    """Return the clipped n-gram matches and the n-gram totals of each translation."""
    counts = np.zeros((len(offsets) - 1, 2 * _BLEU_ORDER), np.float32)
    matched_in_row = np.full((len(reference), _BLEU_ORDER), -1, np.int64)
    for row in range(len(counts)):
        end = offsets[row + 1]
        for i in range(offsets[row], end):
            matched_orders = 0
            for n in range(min(_BLEU_ORDER, end - i)):
                counts[row, _BLEU_ORDER + n] += 1
            for j in range(len(reference)):
                n = 0
                while n < _BLEU_ORDER and i + n < end and j + n < len(reference) and words[i + n] == reference[j + n]:
                    if matched_in_row[j, n] != row and not matched_orders >> n & 1:
                        matched_in_row[j, n], matched_orders = row, matched_orders | 1 << n
                        counts[row, n] += 1
                    n += 1
    return counts


def _optimize_weights(
    pool: Sequence[_NbestList],
    reference_length: int,
    initial_weights: NDArray[np.float64],
    weights: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Run Adam, with each weight's step divided by its feature's standard deviation."""
    features = np.concatenate([nbest.features - nbest.features.mean(axis=0) for nbest in pool])
    counts = np.concatenate([nbest.counts for nbest in pool])
    offsets = compute_offsets([len(nbest.counts) for nbest in pool])
    feature_scales = np.maximum(features[::7].std(axis=0), MIN_FEATURE_SCALE)
    feature_scales[[FEATURE_INDEX[name] for name in ("distortion", "disorder")]] *= _REORDERING_SCALE_FACTOR
    is_tunable = np.arange(len(FEATURES)) != FEATURE_INDEX["approved"]
    probabilities, mean, variance = (
        np.empty(len(features), np.float32),
        np.zeros(len(FEATURES)),
        np.zeros(len(FEATURES)),
    )
    previous_weights = weights
    for step in range(1, ADAM_STEPS + 1):
        expected = _compute_expected_counts(
            features, counts, offsets, (SCORE_SCALE * weights).astype(np.float32), probabilities
        )
        count_gradient = _compute_log_bleu_gradient(expected, reference_length)
        gradient = SCORE_SCALE * _compute_gradient(features, counts, offsets, probabilities, count_gradient)
        gradient -= feature_scales**2 * (
            L2_PENALTY / len(pool) * (weights - initial_weights) + PROXIMAL_PENALTY * (weights - previous_weights)
        )
        mean, variance = 0.8 * mean + 0.2 * gradient, 0.95 * variance + 0.05 * gradient**2
        direction = mean / (1 - 0.8**step) / (np.sqrt(variance / (1 - 0.95**step)) + 1e-9)
        weights = weights + LEARNING_RATE * (1 - step / (ADAM_STEPS + 1)) * is_tunable * direction / feature_scales
    # Restore the initial norm: scaling all weights would only sharpen the distribution and narrow the beam.
    norms = [np.linalg.norm((feature_scales * vector)[is_tunable]) for vector in (initial_weights, weights)]
    return np.where(is_tunable, weights * norms[0] / norms[1], weights)


@kernel
def _compute_expected_counts(
    features: NDArray[np.float32],
    counts: NDArray[np.float32],
    offsets: NDArray[np.int64],
    weights: NDArray[np.float32],
    probabilities: NDArray[np.float32],
) -> NDArray[np.float64]:
    """Fill in each translation's probability, and return the expected counts."""
    expected = np.zeros(2 * _BLEU_ORDER)
    for pair in range(len(offsets) - 1):
        max_score, total = -np.inf, 0.0
        for row in range(np.uint64(offsets[pair]), np.uint64(offsets[pair + 1])):
            score = np.float32(0)
            for k in range(np.uint64(len(weights))):
                score += features[row, k] * weights[k]
            probabilities[row], max_score = score, max(max_score, float(score))
        for row in range(offsets[pair], offsets[pair + 1]):
            probabilities[row] = np.exp(probabilities[row] - max_score) if probabilities[row] > max_score - 9 else 0
            total += probabilities[row]
        for row in range(offsets[pair], offsets[pair + 1]):
            if probabilities[row]:
                probabilities[row] /= total
                for k in range(2 * _BLEU_ORDER):
                    expected[k] += probabilities[row] * counts[row, k]
    return expected


@kernel
def _compute_gradient(
    features: NDArray[np.float32],
    counts: NDArray[np.float32],
    offsets: NDArray[np.int64],
    probabilities: NDArray[np.float32],
    count_gradient: NDArray[np.float64],
) -> NDArray[np.float64]:
    """The sum over pairs of the covariance between each feature and a translation's gain in log BLEU."""
    gradient, row_gains = np.zeros(features.shape[1]), np.zeros(len(probabilities))
    for pair in range(len(offsets) - 1):
        mean = 0.0
        for row in range(offsets[pair], offsets[pair + 1]):
            if probabilities[row]:
                for k in range(2 * _BLEU_ORDER):
                    row_gains[row] += count_gradient[k] * counts[row, k]
                mean += probabilities[row] * row_gains[row]
        for row in range(np.uint64(offsets[pair]), np.uint64(offsets[pair + 1])):
            if probabilities[row]:
                coefficient = probabilities[row] * (row_gains[row] - mean)
                for k in range(np.uint64(len(gradient))):
                    gradient[k] += coefficient * features[row, k]
    return gradient
