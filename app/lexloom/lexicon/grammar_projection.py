"""Infer a non-English side's function words, word families and parts of speech from its translations."""

import numpy as np

from lexloom.alignment.corpus import Corpus
from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.parts_of_speech import apply_given_parts_of_speech, infer_parts_of_speech
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.lexicon.word_evidence import collect_word_evidence
from lexloom.morphology.analyzer import analyze_words
from lexloom.morphology.corrections import apply_corrections
from lexloom.morphology.records import Analyses, MorphologySupervision
from lexloom.numeric.grouping import (
    BoolArray,
    FloatArray,
    UniquePairs,
    find_group_argmax,
    find_unique_pairs,
)

_MIN_FUNCTION_WORD_FRACTION = 0.0005
_MIN_FUNCTION_WORD_COUNT = 10


def infer_source_grammar(
    corpus: Corpus,
    token_links: LinkArrays,
    vocabulary: AnnotatedVocabulary,
    target_vocabulary: AnnotatedVocabulary,
    language: str,
    supervision: MorphologySupervision,
) -> None:
    """Set the function word flags, word families and parts of speech of the source `vocabulary` in place."""
    if vocabulary.is_english:
        if supervision.corrections and supervision.applies_corrections:
            analyses = Analyses(
                vocabulary.headword_keys,
                vocabulary.headwords,
                vocabulary.headword_sources,
                vocabulary.part_of_speech_hints,
            )
            vocabulary.assign_headwords(
                apply_corrections(vocabulary.keys, analyses, supervision.corrections, corpus.source.profile)
            )
        apply_given_parts_of_speech(vocabulary, supervision, corpus.source.profile)
        return
    links = token_links.to_word_ids(corpus)
    senses = find_unique_pairs(links.source, target_vocabulary.families[links.target])
    weight = senses.sum_values(links.confidence)
    content_weight = senses.sum_values(links.confidence * ~target_vocabulary.is_function_word[links.target])
    vocabulary.is_function_word = _detect_function_words(vocabulary, senses, weight, content_weight)
    evidence = collect_word_evidence(corpus, token_links, vocabulary, target_vocabulary)
    vocabulary.assign_headwords(analyze_words(evidence, language, supervision))
    vocabulary.parts_of_speech = infer_parts_of_speech(
        corpus, token_links, vocabulary, target_vocabulary, evidence.letters
    )
    apply_given_parts_of_speech(vocabulary, supervision, corpus.source.profile)


def _detect_function_words(
    vocabulary: AnnotatedVocabulary, senses: UniquePairs, weight: FloatArray, content_weight: FloatArray
) -> BoolArray:
    """Flag frequent words that are mostly linked to function words or have no dominant translation."""
    frequencies = vocabulary.frequencies
    is_frequent = frequencies >= max(_MIN_FUNCTION_WORD_COUNT, _MIN_FUNCTION_WORD_FRACTION * frequencies.sum())
    best_content_weight = np.append(content_weight, 0)[find_group_argmax(senses.first, content_weight, len(vocabulary))]
    total_content_weight, total_weight = (
        np.bincount(senses.first, values, len(vocabulary)) for values in (content_weight, weight)
    )
    is_diffuse = (best_content_weight < np.minimum(0.1 * frequencies, 0.35 * total_weight + 1)) & (
        total_content_weight < 0.3 * frequencies
    )
    return is_frequent & vocabulary.starts_with_letter & (is_diffuse | (total_content_weight < 0.4 * total_weight))
