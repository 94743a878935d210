"""Set the category of every word of both sides, from the links."""

import numpy as np

from lexloom.alignment.corpus import Corpus
from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.name_features import classify_token_case, extract_name_features
from lexloom.lexicon.parts_of_speech import LISTED_CLOSED_CLASSES
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.morphology import english
from lexloom.morphology.categories import assign_categories
from lexloom.morphology.foreign_words import mask_foreign_words
from lexloom.morphology.library import load_library
from lexloom.morphology.names import mask_names
from lexloom.numeric.grouping import BoolArray, find_unique_pairs, sum_within_groups

_MIN_FUNCTION_WEIGHT, _MIN_LINK_RATE, _MAX_CONTENT_FRACTION = 3, 0.25, 0.3
_MIN_PARTICLE_COUNT, _MIN_PARTICLE_FRACTION, _MAX_PARTICLE_SENSE_RATE = 50, 0.001, 0.05
"""A particle is frequent, and no content word translates more than this fraction of its occurrences."""
_MIN_COPIED_FRACTION = 0.3
"""Of a word's occurrences."""


def categorize_words(
    corpus: Corpus,
    links: LinkArrays,
    vocabularies: tuple[AnnotatedVocabulary, AnnotatedVocabulary],
    languages: tuple[str, str],
) -> None:
    """Set `categories` of both `vocabularies`, which have no terms yet. `links` holds token offsets."""
    cases = (
        classify_token_case(corpus.source, vocabularies[0].is_word),
        classify_token_case(corpus.target, vocabularies[1].is_word),
    )
    directions = (
        (corpus, links, vocabularies, cases, languages[0]),
        (corpus.swap_sides(), links.swap_sides(), vocabularies[::-1], cases[::-1], languages[1]),
    )
    names = [
        _mask_english_names(vocabulary)
        if vocabulary.is_english
        else _include_inflected_names(mask_names(extract_name_features(*direction)), vocabulary) & vocabulary.is_word
        for vocabulary, direction in zip(vocabularies, directions, strict=True)
    ]
    word_links = links.to_word_ids(corpus)
    copied = _mask_copied_words(word_links, *vocabularies)
    candidates = [
        vocabulary.starts_with_letter & vocabulary.is_word & ~is_name
        for vocabulary, is_name in zip(vocabularies, names, strict=True)
    ]
    for side, vocabulary in enumerate(vocabularies):
        opposite_ids = np.flatnonzero(candidates[1 - side] & ~copied[1 - side]).tolist()
        opposite_keys = [vocabularies[1 - side].keys[word_id] for word_id in opposite_ids]
        is_foreign = mask_foreign_words(vocabulary.keys, candidates[side], copied[side], opposite_keys)
        foreign_ids = np.flatnonzero(is_foreign)
        is_foreign[foreign_ids] = ~_mask_listed_words(vocabulary, foreign_ids.tolist(), languages[side])
        side_links = word_links.swap_sides() if side else word_links
        is_function_word = _mask_function_words(side_links, vocabulary, vocabularies[1 - side]) & ~is_foreign
        vocabulary.categories = assign_categories(vocabulary.keys, is_function_word, names[side], is_foreign)


def _mask_english_names(vocabulary: AnnotatedVocabulary) -> BoolArray:
    is_proper_noun = np.array(vocabulary.parts_of_speech, object) == "proper noun"
    return is_proper_noun & ~vocabulary.mask_keys(english.CALENDAR_WORDS)


def _include_inflected_names(is_name: BoolArray, vocabulary: AnnotatedVocabulary) -> BoolArray:
    """Add to `is_name` the proper nouns whose headword it flags. A suffix makes a form less like its translation."""
    has_name_headword = sum_within_groups(vocabulary.families, is_name & vocabulary.is_base_form()) > 0
    return is_name | (has_name_headword & (np.array(vocabulary.parts_of_speech, object) == "proper noun"))


def _mask_function_words(
    word_links: LinkArrays, vocabulary: AnnotatedVocabulary, target: AnnotatedVocabulary
) -> BoolArray:
    """Flag frequent function words that have no main content translation, families linked to function words,
    particles, and the closed classes that a profile or dictionary lists.
    """
    if vocabulary.is_english:
        return vocabulary.is_function_word
    is_content = ~target.is_function_word[word_links.target]
    weights, content_weights = (
        np.bincount(word_links.source, word_links.confidence * mask, len(vocabulary)) for mask in (True, is_content)
    )
    frequencies = vocabulary.frequencies
    is_frequent = frequencies >= max(_MIN_PARTICLE_COUNT, _MIN_PARTICLE_FRACTION * frequencies.sum())
    is_selected = is_content & (vocabulary.is_function_word | is_frequent)[word_links.source]
    senses = find_unique_pairs(word_links.source[is_selected], target.families[word_links.target[is_selected]])
    best_content_weights = np.zeros(len(vocabulary))
    np.maximum.at(best_content_weights, senses.first, senses.sum_values(word_links.confidence[is_selected]))
    family_weights, family_content_weights, family_frequencies = (
        sum_within_groups(vocabulary.families, values) for values in (weights, content_weights, vocabulary.frequencies)
    )
    is_function_family = (family_weights >= np.maximum(_MIN_FUNCTION_WEIGHT, _MIN_LINK_RATE * family_frequencies)) & (
        family_content_weights <= _MAX_CONTENT_FRACTION * family_weights
    )
    is_particle = is_frequent & (best_content_weights <= _MAX_PARTICLE_SENSE_RATE * frequencies)
    is_closed_class = np.isin(np.array(vocabulary.part_of_speech_hints, object), LISTED_CLOSED_CLASSES)
    return (
        is_closed_class
        | (is_particle & vocabulary.starts_with_letter)
        | (vocabulary.is_function_word & (best_content_weights <= _MAX_CONTENT_FRACTION * weights))
        | (is_function_family & (2 * content_weights <= weights))
    )


def _mask_copied_words(
    word_links: LinkArrays, source: AnnotatedVocabulary, target: AnnotatedVocabulary
) -> tuple[BoolArray, BoolArray]:
    """Flag, on each side, the words that are often linked to the same key."""
    target_ids = {key: word_id for word_id, key in enumerate(target.keys)}
    identical_ids = np.array([target_ids.get(key, -1) for key in source.keys], np.int32)
    is_copy = identical_ids[word_links.source] == word_links.target
    is_source_copied, is_target_copied = (
        np.bincount(words[is_copy], minlength=len(vocabulary)) >= _MIN_COPIED_FRACTION * vocabulary.frequencies
        for words, vocabulary in ((word_links.source, source), (word_links.target, target))
    )
    return is_source_copied, is_target_copied


def _mask_listed_words(vocabulary: AnnotatedVocabulary, word_ids: list[int], language: str) -> BoolArray:
    """Flag those of `word_ids` that a dictionary, a person or a library has as words of the language."""
    is_listed = np.array([vocabulary.headword_sources[i] in ("person", "dictionary") for i in word_ids], np.bool_)
    if vocabulary.is_english:
        return is_listed | np.array([english.is_common_word(vocabulary.keys[i]) for i in word_ids], np.bool_)
    if library := load_library(language):
        return is_listed | (np.array(library.find_lemmas([vocabulary.texts[i] for i in word_ids]), "U1") != "")
    return is_listed
