"""Candidates for multi-word terms: n-grams that recur on one side of the corpus."""

from typing import NamedTuple

import numpy as np

from lexloom.alignment.corpus import CorpusSide
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.numeric.grouping import (
    BoolArray,
    IdArray,
    concatenate_rows,
    find_unique_pairs,
    select_rows,
)

MAX_TERM_TOKENS = 4
HYPHENS = ("-", "‐", "‑")
_NOMINAL_CLASSES = ("noun", "adjective", "numeral", "")
PARTICLES = ("up", "down", "out", "off", "away", "back", "forth", "aside", "together")
_PARTICIPLE_SUFFIXES = ("ed", "ing", "en", "nt")
_MIN_FRAGMENT_FRACTION = 0.8


class TermCandidates(NamedTuple):
    """N-gram occurrences, as parallel arrays. N-grams with the same sequence of word families share a `type_id`."""

    start: IdArray
    length: IdArray
    type_id: IdArray
    frequency: IdArray
    """The corpus frequency of the type."""

    def compute_token_offsets(self) -> IdArray:
        """Row n holds the offset of each candidate's token n, or of its last token if it is shorter."""
        return self.start + np.minimum(np.arange(MAX_TERM_TOKENS, dtype=np.int32)[:, None], self.length - 1)


def find_repeated_ngrams(
    corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary, is_content: BoolArray
) -> TermCandidates:
    """Find n-grams that occur at least twice and have a content word at each end. `is_content` is per token."""
    families = vocabulary.families[corpus_side.tokens]
    can_continue = np.append((vocabulary.is_word | vocabulary.mask_keys(HYPHENS))[corpus_side.tokens], False)
    can_continue[corpus_side.offsets] = False
    start = np.flatnonzero(is_content).astype(np.int32)
    type_id, type_count, candidates_by_length = families[start], 0, []
    for length in range(2, MAX_TERM_TOKENS + 1):
        can_extend = can_continue[start + length - 1]
        start = start[can_extend]
        ngram_types = find_unique_pairs(type_id[can_extend], families[start + length - 1])
        frequency = ngram_types.sum_values().astype(np.int32)[ngram_types.inverse]
        is_repeated = frequency > 1
        start, type_id = start[is_repeated], ngram_types.inverse[is_repeated]
        candidates = TermCandidates(start, np.full_like(start, length), type_id + type_count, frequency[is_repeated])
        candidates_by_length.append(select_rows(candidates, is_content[start + length - 1]))
        type_count += len(ngram_types.first)
    return concatenate_rows(*candidates_by_length)


def is_fragment(
    candidates: TermCandidates, corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary, is_content: BoolArray
) -> BoolArray:
    """Whether a candidate's type nearly always has the same adjacent content word: `Des` for `Moines Register`."""
    pair = np.searchsorted(corpus_side.offsets, candidates.start, side="right") - 1
    is_fragment_type = np.zeros(candidates.type_id.max(initial=0) + 1, np.bool_)
    totals = np.bincount(candidates.type_id)
    for adjacent_offsets in (candidates.start - 1, candidates.start + candidates.length):
        has_neighbor = (adjacent_offsets >= corpus_side.offsets[pair]) & (
            adjacent_offsets < corpus_side.offsets[pair + 1]
        )
        has_neighbor[has_neighbor] = is_content[adjacent_offsets[has_neighbor]]
        neighbors = find_unique_pairs(
            candidates.type_id[has_neighbor], vocabulary.families[corpus_side.tokens[adjacent_offsets[has_neighbor]]]
        )
        is_fragment_type[
            neighbors.first[neighbors.sum_values() >= np.maximum(2, _MIN_FRAGMENT_FRACTION * totals[neighbors.first])]
        ] = True
    return is_fragment_type[candidates.type_id]


def is_well_formed(candidates: TermCandidates, corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary) -> BoolArray:
    """In English: a noun phrase, a name, a verb with its particle, or a hyphenated word (Justeson and Katz 1995)."""
    if not vocabulary.is_english:
        return np.ones(len(candidates.start), np.bool_)
    words = corpus_side.tokens[candidates.compute_token_offsets()]
    forms = corpus_side.form_tokens[candidates.compute_token_offsets()]
    is_connector = vocabulary.mask_keys(("of", *HYPHENS))[words]
    parts_of_speech = np.array(vocabulary.parts_of_speech, np.str_)
    is_capitalized = np.array([form[:1].isupper() for form in corpus_side.forms], np.bool_)[forms]
    is_participle = (parts_of_speech == "verb") & np.array(
        [key.endswith(_PARTICIPLE_SUFFIXES) for key in vocabulary.keys], np.bool_
    )
    is_nominal = np.isin(parts_of_speech, _NOMINAL_CLASSES)[words] & ~is_capitalized
    is_nominal[0] = np.isin(parts_of_speech, _NOMINAL_CLASSES)[words[0]]
    is_nominal[0] |= is_participle[words[0]] & (candidates.length == 2)
    is_hyphenated = vocabulary.mask_keys(HYPHENS)[words[1]] & (candidates.length == 3)
    is_phrasal = (
        (parts_of_speech == "verb")[words[0]] & vocabulary.mask_keys(PARTICLES)[words[1]] & (candidates.length == 2)
    )
    return (
        (is_nominal | is_connector).all(axis=0)
        | (is_capitalized | is_connector).all(axis=0)
        | is_hyphenated
        | is_phrasal
    )
