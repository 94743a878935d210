"""Statistics per sense: a source form with a target word family, so that `house` and `houses` pool their links."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus
from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.numeric.grouping import (
    BoolArray,
    FloatArray,
    IdArray,
    UniquePairs,
    compute_offsets,
    find_group_argmax,
    find_unique_pairs,
    sum_within_groups,
)
from lexloom.numeric.kernel import kernel

_MAX_SAMPLES_PER_WORD = 200
_SMOOTHING_PAIR_COUNT = 100
"""Added to the pair count, so that a tiny corpus does not give every word a high background rate."""


class SenseStatistics(NamedTuple):
    """Parallel arrays, by sense."""

    form: IdArray
    link_count: FloatArray
    weight: FloatArray
    """The links' confidences, summed."""
    votes: FloatArray
    frequency: FloatArray
    """The corpus frequency of the form."""
    prefix_weight: FloatArray
    """The translation's link weight from all forms with this form's prefix, per occurrence of those forms."""
    cooccurrence_rate: FloatArray
    """The fraction of the form's occurrences whose target sentence contains the translation, linked or not."""
    background_rate: FloatArray
    """The translation's occurrences per sentence pair, excluding co-occurrences with this form."""
    headword_length: FloatArray
    """Characters per word in the translation's headword."""
    is_class_mismatch: BoolArray
    """Whether a content word is translated by a function word."""
    is_function_word: BoolArray
    """Of the form."""


class _RaggedArray(NamedTuple):
    """Row n is `values[offsets[n]:offsets[n + 1]]`."""

    values: IdArray
    offsets: NDArray[np.int64]


def compute_sense_statistics(
    corpus: Corpus,
    senses: UniquePairs,
    word_links: LinkArrays,
    source: AnnotatedVocabulary,
    target: AnnotatedVocabulary,
) -> SenseStatistics:
    """`senses` pairs each link's form with its target's family."""
    link_count, weight = senses.sum_values(), senses.sum_values(word_links.confidence)
    form, family = senses.first, senses.second
    frequency = source.frequencies[form].astype(np.float64)
    prefix_id = source.prefix_ids[form]
    pooled_weight = sum_within_groups(find_unique_pairs(prefix_id, family).inverse, weight)
    family_frequency = np.bincount(target.families, target.frequencies)
    most_frequent_form = find_group_argmax(target.families, target.frequencies, len(family_frequency))[family]
    headword_length = np.array([len(key) / (1 + key.count(" ")) for key in target.headword_keys])
    # Terms are not in the token arrays, so their link count approximates their co-occurrence count.
    cooccurrence_rate = np.maximum(
        _estimate_cooccurrence_rates(corpus, senses, source, target), np.minimum(1, link_count / frequency)
    )
    return SenseStatistics(
        form,
        link_count,
        weight,
        senses.sum_values(word_links.vote),
        frequency,
        pooled_weight / np.bincount(source.prefix_ids, source.frequencies)[prefix_id],
        cooccurrence_rate,
        np.maximum(0, family_frequency[family] - cooccurrence_rate * frequency) / (len(corpus) + _SMOOTHING_PAIR_COUNT),
        headword_length[most_frequent_form],
        target.is_function_word[most_frequent_form] & ~source.is_function_word[form],
        source.is_function_word[form],
    )


def _estimate_cooccurrence_rates(
    corpus: Corpus, senses: UniquePairs, source: AnnotatedVocabulary, target: AnnotatedVocabulary
) -> FloatArray:
    frequencies = corpus.source.frequencies
    strides = frequencies // _MAX_SAMPLES_PER_WORD + 1
    sample_starts = compute_offsets((frequencies + strides - 1) // strides)
    samples = np.empty(sample_starts[-1], np.int32)
    _sample_pairs(
        corpus.source.tokens.copy(), corpus.source.offsets, strides, sample_starts, np.zeros_like(strides), samples
    )
    rates = np.zeros(len(senses.first))
    sense_starts = np.searchsorted(senses.first, np.arange(len(frequencies) + 1))
    _accumulate_cooccurrences(
        _RaggedArray(samples, sample_starts),
        _RaggedArray(senses.second, sense_starts),
        _RaggedArray(target.families[corpus.target.tokens], corpus.target.offsets),
        np.full(len(target), -1, np.int64),
        rates,
    )
    return rates


@kernel
def _sample_pairs(
    tokens: IdArray, offsets: NDArray, strides: NDArray, starts: NDArray, occurrence_counts: NDArray, samples: IdArray
) -> None:
    """For each word, record the sentence pair of every `strides[word]`-th occurrence."""
    for pair in range(len(offsets) - 1):
        for token_offset in range(offsets[pair], offsets[pair + 1]):
            word = tokens[token_offset]
            if occurrence_counts[word] % strides[word] == 0:
                samples[starts[word] + occurrence_counts[word] // strides[word]] = pair
            occurrence_counts[word] += 1


@kernel
def _accumulate_cooccurrences(
    samples_by_word: _RaggedArray,
    families_by_word: _RaggedArray,
    families_by_pair: _RaggedArray,
    last_sample: NDArray,
    rates: FloatArray,
) -> None:
    """For each sense, compute the fraction of its word's sampled pairs whose target contains its family."""
    (samples, sample_starts), (sense_families, sense_starts), (families, offsets) = (
        samples_by_word,
        families_by_word,
        families_by_pair,
    )
    for word in range(len(sense_starts) - 1):
        increment = 1 / max(1, sample_starts[word + 1] - sample_starts[word])
        for sample in range(sample_starts[word], sample_starts[word + 1]):
            for token_offset in range(offsets[samples[sample]], offsets[samples[sample] + 1]):
                last_sample[families[token_offset]] = sample
            for sense in range(sense_starts[word], sense_starts[word + 1]):
                if last_sample[sense_families[sense]] == sample:
                    rates[sense] += increment
