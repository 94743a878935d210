"""Rank the linked pairs of forms, one row per pair."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus
from lexloom.lexicon.glosses import get_min_confidence
from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.scoring import extract_confidence_features, predict_confidence, score_senses
from lexloom.lexicon.sense_statistics import compute_sense_statistics
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.numeric.grouping import (
    BoolArray,
    FloatArray,
    IdArray,
    find_group_argmax,
    find_unique_pairs,
    sum_within_groups,
)

_BASE_FORM_BONUS = 3
"""Within a target family, the headword ranks first unless another form has this many times its link weight."""
_MIN_OVERRIDING_CONFIDENCE = 0.8
"""A sense this confident displaces a doubtful first one, which would otherwise cap its confidence."""
_NOISE_CONFIDENCE_THRESHOLD = 0.1
_IDEAL_EXAMPLE_TOKENS = 10


class RankedSuggestions(NamedTuple):
    """Parallel arrays, in the order of `Suggestion`'s fields."""

    source: IdArray
    target: IdArray
    link_count: NDArray[np.int64]
    probability: FloatArray
    confidence: FloatArray
    rank: NDArray[np.int64]
    is_noise: BoolArray
    example_pair_index: IdArray


def rank_translations(
    corpus: Corpus, links: LinkArrays, source: AnnotatedVocabulary, target: AnnotatedVocabulary
) -> RankedSuggestions:
    """Return rows sorted by family, then form, then rank. `links` holds word ids."""
    rows = find_unique_pairs(links.source, links.target)
    count, weight = rows.sum_values(), rows.sum_values(links.confidence)
    senses = find_unique_pairs(rows.first, target.families[rows.second])
    statistics = compute_sense_statistics(
        corpus, senses._replace(inverse=senses.inverse[rows.inverse]), links, source, target
    )
    sense_scores = score_senses(statistics)
    is_base = target.is_base_form()[rows.second]
    sense_confidences = predict_confidence(extract_confidence_features(statistics, sense_scores))
    # The score chooses each form's first translation, and the confidence orders the others.
    best_senses = find_group_argmax(senses.first, sense_scores, len(source))
    best_senses, priorities = best_senses[best_senses >= 0], sense_confidences.copy()
    is_doubtful = sense_confidences < get_min_confidence(statistics.is_function_word, statistics.frequency)
    priorities[best_senses] = np.where(is_doubtful[best_senses], _MIN_OVERRIDING_CONFIDENCE, np.inf)
    form_ranks = _invert_permutation(_sort_forms(source))[senses.first]
    sense_ranks = _invert_permutation(np.lexsort((-priorities, form_ranks)))
    order = np.lexsort((-weight * np.where(is_base, _BASE_FORM_BONUS, 1), sense_ranks[senses.inverse]))
    forms, count = rows.first[order], count[order]
    is_first = np.diff(forms, prepend=-1) != 0
    ranks = np.arange(len(forms)) - np.flatnonzero(is_first)[np.cumsum(is_first) - 1]
    confidences = _compute_running_minimum(sense_confidences[senses.inverse[order]], is_first)
    is_noise = ~is_first & ((count == 1) | (confidences < _NOISE_CONFIDENCE_THRESHOLD))
    examples = links.pair[find_group_argmax(rows.inverse, _score_examples(corpus, links), len(count))]
    probability = count / sum_within_groups(forms, count)
    return RankedSuggestions(
        forms, rows.second[order], count, probability, confidences, ranks, is_noise, examples[order]
    )


def _sort_forms(vocabulary: AnnotatedVocabulary) -> NDArray[np.int64]:
    families, frequencies = vocabulary.families, vocabulary.frequencies
    return np.lexsort((-frequencies, families, -sum_within_groups(families, frequencies)))


def _invert_permutation(order: NDArray[np.int64]) -> NDArray[np.int64]:
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse


def _compute_running_minimum(confidences: FloatArray, is_first: BoolArray) -> FloatArray:
    """Return the running minimum per form, rounded to 0.001. Subtracting `group_offsets` resets it per form."""
    group_offsets = 1001 * np.cumsum(is_first)
    return (np.minimum.accumulate(np.rint(1000 * confidences) - group_offsets) + group_offsets) / 1000


def _score_examples(corpus: Corpus, links: LinkArrays) -> NDArray[np.float32]:
    """Score each link as an example: high confidence, and a pair length near `_IDEAL_EXAMPLE_TOKENS`."""
    lengths = np.maximum(corpus.source.lengths, corpus.target.lengths)
    length_penalty = np.abs(np.log((lengths + 1) / _IDEAL_EXAMPLE_TOKENS)).astype(np.float32)
    return 4 * links.confidence - length_penalty[links.pair]
