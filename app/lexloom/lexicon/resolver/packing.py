"""The packed layout of a run's suggestions: one bytes value per word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lexloom.lexicon.suggestions import LexiconWord
from lexloom.text.keys import to_search_key
from lexloom.text.tokenizer import is_word
lazy from lexloom.lexicon.builder import Lexicon
lazy from lexloom.lexicon.ranking import RankedSuggestions
lazy from lexloom.numeric.grouping import assign_ids, find_unique_pairs

_SUGGESTION_DTYPE = np.dtype(
    [("translation", "<i4"), ("links", "<i4"), ("confidence", "<f4"), ("is_noise", "?"), ("example", "<i8")]
)
"""One stored suggestion: the translation's word id, its statistics, and the id of an example pair."""
SUGGESTION_SIZE = _SUGGESTION_DTYPE.itemsize


def unpack_suggestions(packed: Sequence[bytes]) -> tuple[NDArray, NDArray]:
    """Return the concatenated suggestions of some words, best first per word, and each one's index in `packed`."""
    counts = np.fromiter(map(len, packed), np.int64) // _SUGGESTION_DTYPE.itemsize
    return np.frombuffer(b"".join(packed), _SUGGESTION_DTYPE), np.repeat(np.arange(len(packed)), counts)


def iter_packed_words(lexicon: Lexicon, is_target: bool, pair_ids: NDArray[np.int64]) -> Iterator[tuple]:
    """Yield the columns of `suggested_words` after the run and the side, for each word of one side."""
    words, translations = (lexicon.source_words, lexicon.target_words)[:: -1 if is_target else 1]
    words, translations = _add_missing_headwords(words), _add_missing_headwords(translations)
    form_ids, suggestions = _pack_suggestions(lexicon.get_ranked_suggestions(reverse=is_target), pair_ids)
    confidences = _compute_family_confidences(words, translations, form_ids, suggestions)
    packed, possible_variants = suggestions.tobytes(), lexicon.get_possible_variants(reverse=is_target)
    ends = np.searchsorted(form_ids, np.arange(len(words) + 1)) * _SUGGESTION_DTYPE.itemsize
    for word_id, (word, confidence, (start, end)) in enumerate(
        zip(words, confidences, pairwise(ends.tolist()), strict=True)
    ):
        if end > start or word.is_multi_word or is_word(word.key):
            text_columns = word.key, word.text, to_search_key(word.key), word.headword_key, word.part_of_speech
            details = word.headword_source, word.category, possible_variants.get(word.key, "")
            flags = int(word.is_function_word), int(word.is_multi_word)
            yield word_id, *text_columns, word.frequency, *flags, confidence, packed[start:end], *details


def _add_missing_headwords(words: list[LexiconWord]) -> list[LexiconWord]:
    """Make every headword a form of its own family, adding the lemmas that do not occur in the corpus."""
    keys, missing_headwords = {word.key for word in words}, []
    for word in sorted(words, key=lambda word: -word.frequency):
        if (key := word.headword_key) not in keys:
            keys.add(key)
            missing_headwords.append(replace(word, key=key, text=word.headword, frequency=0, headword_source=""))
    return words + missing_headwords


def _pack_suggestions(ranked: RankedSuggestions, pair_ids: NDArray[np.int64]) -> tuple[NDArray, NDArray]:
    """Return each suggestion's form id, in ascending order, and the suggestions in their stored layout."""
    columns = ranked.target, ranked.link_count, ranked.confidence, ranked.is_noise, pair_ids[ranked.example_pair_index]
    order = np.argsort(ranked.source, kind="stable")
    return ranked.source[order], np.rec.fromarrays(list(columns), dtype=_SUGGESTION_DTYPE)[order]


def _compute_family_confidences(
    words: list[LexiconWord], translations: list[LexiconWord], form_ids: NDArray, rows: NDArray
) -> list[float]:
    """For each word, return its family's highest frequency-weighted confidence in one translation."""
    families, translation_families = (
        assign_ids([word.headword_key for word in side]) for side in (words, translations)
    )
    frequencies = np.array([word.frequency for word in words], np.float64)
    senses = find_unique_pairs(form_ids, translation_families[rows["translation"]])
    confidence = np.zeros(len(senses.first))
    np.maximum.at(confidence, senses.inverse, rows["confidence"].astype(np.float64))
    pooled = find_unique_pairs(families[senses.first], senses.second)
    best_confidences = np.zeros(len(words))
    np.maximum.at(best_confidences, pooled.first, pooled.sum_values(confidence * frequencies[senses.first]))
    return (best_confidences[families] / np.maximum(1, np.bincount(families, frequencies)[families])).tolist()
