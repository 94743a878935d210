"""Summarize a side's links as the evidence from which `morphology` finds headwords."""

import numpy as np

from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.morphology.english import FUNCTION_WORDS
from lexloom.morphology.evidence import (
    CONTEXTS_PER_WORD,
    NOUN_CLASS,
    TRANSLATIONS_PER_WORD,
    WORD_CLASSES,
    Translations,
    WordEvidence,
)
from lexloom.morphology.tagger import TAG_IDS, TAGS
from lexloom.numeric.grouping import (
    BoolArray,
    IdArray,
    assign_ids,
    compute_offsets,
    find_group_argmax,
    find_unique_pairs,
    sum_within_groups,
)

_FUNCTION_WORD_LINK_WEIGHT = 0.2
_MIN_TRANSLATION_FRACTION = 0.1
_CLASS_BY_TAG = np.array([WORD_CLASSES.index(name) if name in WORD_CLASSES else 0 for name in TAGS])
_CLASS_BY_TAG[TAG_IDS["proper noun"]] = NOUN_CLASS
_ENDING_LENGTH, _ENDING_WEIGHT = 3, 0.5


def collect_word_evidence(
    corpus: Corpus, token_links: LinkArrays, vocabulary: AnnotatedVocabulary, target: AnnotatedVocabulary
) -> WordEvidence:
    """Describe the words of the source side. `token_links` holds token offsets."""
    links, word_count = token_links.to_word_ids(corpus), len(vocabulary)
    weights = links.confidence * np.where(target.is_function_word[links.target], _FUNCTION_WORD_LINK_WEIGHT, 1)
    link_weights = np.bincount(links.source, weights, word_count)
    fractions = weights / np.maximum(link_weights, 1e-9)[links.source]
    word_tags = np.array([TAG_IDS.get(name, 0) for name in target.parts_of_speech], np.int64)
    tags = target.token_tags[token_links.target] if target.is_english else word_tags[links.target]
    class_weights = np.bincount(
        links.source * len(WORD_CLASSES) + _CLASS_BY_TAG[tags], weights, word_count * len(WORD_CLASSES)
    )
    is_name_link = word_tags[links.target] == TAG_IDS["proper noun"]
    has_name_translation = np.bincount(links.source, fractions * is_name_link, word_count) > 0.5
    is_capitalized = np.array([text[:1].isupper() for text in vocabulary.texts], np.bool_)
    is_uncased = np.array([text[:1].upper() == text[:1].lower() for text in vocabulary.texts], np.bool_)
    is_content_token = (target.is_word & ~target.is_function_word)[corpus.target.tokens]
    translations = Translations(
        *_select_translations(links.source, target.families[links.target], fractions, word_count),
        link_weights.astype(np.float32),
        _sample_contexts(corpus.source),
        compute_offsets(is_content_token)[corpus.target.offsets],
        target.families[corpus.target.tokens[is_content_token]],
    )
    translation_keys = [""] * len(target)
    for family, key in zip(target.families.tolist(), target.headword_keys, strict=True):
        translation_keys[family] = key
    return WordEvidence(
        vocabulary.keys[:],
        vocabulary.texts[:],
        vocabulary.frequencies,
        (has_name_translation & (is_capitalized | is_uncased))
        | (is_capitalized & (link_weights == 0 if target.is_english else True)),
        vocabulary.is_function_word,
        _smooth_classes(vocabulary.keys, class_weights.reshape(word_count, len(WORD_CLASSES))),
        np.bincount(links.source, _is_uninflected(corpus.target, token_links.target, target), word_count),
        translations,
        translation_keys,
        *corpus.profiles,
    )


def _smooth_classes(keys: list[str], class_weights: np.ndarray) -> np.ndarray:
    """Return each word's class fractions, backed off to those of the other words with its ending."""
    totals = class_weights.sum(axis=1, keepdims=True)
    ending_ids, votes = assign_ids([key[-_ENDING_LENGTH:] for key in keys]), class_weights / totals.clip(1)
    ending_votes = np.stack([sum_within_groups(ending_ids, column) for column in votes.T], axis=1) - votes
    priors = ending_votes / (ending_votes.sum(axis=1, keepdims=True) + 1)
    return ((class_weights + _ENDING_WEIGHT * priors) / (totals + _ENDING_WEIGHT)).astype(np.float32)


def _select_translations(
    words: IdArray, families: IdArray, fractions: np.ndarray, word_count: int
) -> tuple[IdArray, np.ndarray]:
    senses = find_unique_pairs(words, families)
    remaining = np.append(senses.sum_values(fractions), 0)
    ids = np.full((word_count, TRANSLATIONS_PER_WORD), -1, np.int32)
    selected_fractions = np.zeros(ids.shape, np.float32)
    for rank in range(TRANSLATIONS_PER_WORD):
        best = find_group_argmax(senses.first, remaining[:-1], word_count)
        is_main = remaining[best] >= _MIN_TRANSLATION_FRACTION
        ids[is_main, rank], selected_fractions[is_main, rank] = senses.second[best[is_main]], remaining[best[is_main]]
        remaining[best] = 0
    return ids, selected_fractions


def _sample_contexts(corpus_side: CorpusSide) -> IdArray:
    """Return for each word one pair from each residue class of pair indices, or -1."""
    pair_indices = np.repeat(np.arange(len(corpus_side.lengths), dtype=np.int32), corpus_side.lengths)
    context_ids = np.full((len(corpus_side.words), CONTEXTS_PER_WORD), -1, np.int32)
    np.maximum.at(
        context_ids.ravel(), corpus_side.tokens * CONTEXTS_PER_WORD + pair_indices % CONTEXTS_PER_WORD, pair_indices
    )
    return context_ids


def _is_uninflected(corpus_side: CorpusSide, token_offsets: IdArray, vocabulary: AnnotatedVocabulary) -> BoolArray:
    """Whether each English token is a base form with no preposition, which the source might express as a case."""
    if not vocabulary.is_english:
        return np.ones(len(token_offsets), np.bool_)
    is_preposition = vocabulary.mask_keys(
        word for word, part_of_speech in FUNCTION_WORDS.items() if part_of_speech == "preposition"
    )
    previous_words, second_previous_words = (
        corpus_side.tokens.take(token_offsets - distance, mode="clip") for distance in (1, 2)
    )
    is_governed = is_preposition[previous_words] | (
        is_preposition[second_previous_words] & vocabulary.is_function_word[previous_words]
    )
    return (vocabulary.is_base_form() & ~vocabulary.is_function_word)[corpus_side.tokens[token_offsets]] & ~is_governed
