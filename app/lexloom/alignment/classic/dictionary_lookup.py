"""Alignment by dictionary lookup: two words are linked if the dictionary lists their roots as translations.

Single words are matched first, then bigrams and trigrams. Among competing matches the most confident wins, and ties go
to the one nearest the diagonal. Each part of a compound can be linked separately.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.classic.headword_matching import (
    MAX_PHRASE_LENGTH,
    WHOLE_WORD_MASK,
    HeadwordMatcher,
    HeadwordMatches,
)
from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH, Corpus
from lexloom.alignment.links import LINK_DTYPE, Alignment
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.progress import ProgressCallback
from lexloom.formats.records import DictionaryRow
from lexloom.morphology.english import is_english
from lexloom.numeric.grouping import compute_offsets
from lexloom.numeric.kernel import inline_kernel, kernel, map_parallel
from lexloom.text.keys import PhraseKeyCache

_BATCH_SIZE = 2000
_DISTANCE_WEIGHT = 0.5
_MAX_CANDIDATES = 8 * MAX_SENTENCE_LENGTH * MAX_SENTENCE_LENGTH


class _SideMatches(NamedTuple):
    """The headword matches on one side of a range of pairs."""

    offsets: NDArray[np.int64]
    matches: HeadwordMatches
    match_offsets: NDArray[np.int64]
    claimed_masks: NDArray[np.int64]
    """Per token of the range, the bit mask that links have claimed."""


class _TranslationIndex(NamedTuple):
    """Source term s translates to `target_terms[offsets[s]:offsets[s + 1]]`."""

    offsets: NDArray[np.int64]
    target_terms: NDArray[np.int64]
    target_term_count: int


def align_by_dictionary(
    corpus: Corpus,
    settings: AlignSettings,
    supervision: AlignmentSupervision,
    progress: ProgressCallback,
    existing_alignment: Alignment | None = None,
) -> Alignment:
    """Return the dictionary's links among the words that `existing_alignment` leaves unaligned."""
    progress("Finding roots", 0)
    rows = supervision.dictionary
    source_keys, target_keys = map(PhraseKeyCache, corpus.profiles)
    if rejected := {(source_keys[row.source], target_keys[row.target]) for row in supervision.rejected}:
        rows = [row for row in rows if (source_keys[row.source], target_keys[row.target]) not in rejected]
    source, target, entry_codes = _index_dictionary(corpus, settings, rows)
    entry_offsets = np.searchsorted(entry_codes, np.arange(len(source) + 1) * len(target))
    translations = _TranslationIndex(entry_offsets, entry_codes % max(len(target), 1), len(target))

    def link_range(start_index: int) -> tuple[NDArray[np.void], NDArray[np.int64]]:
        progress("Looking words up", 0.8 + 0.2 * start_index / len(corpus))
        end_index = min(start_index + _BATCH_SIZE, len(corpus))
        side_matches = []
        for side_name, side, matcher in (("source", corpus.source, source), ("target", corpus.target, target)):
            offsets, matches = side.offsets[start_index : end_index + 1], matcher.find_matches(start_index, end_index)
            claimed_masks = np.zeros(offsets[-1] - offsets[0], np.int64)
            if existing_alignment is not None:
                starts = np.repeat(
                    offsets[:-1] - offsets[0], np.diff(existing_alignment.offsets[start_index : end_index + 1])
                )
                claimed_masks[
                    starts
                    + existing_alignment.links[side_name][
                        existing_alignment.offsets[start_index] : existing_alignment.offsets[end_index]
                    ]
                ] = WHOLE_WORD_MASK
            side_matches.append(_SideMatches(offsets, matches, np.searchsorted(matches.starts, offsets), claimed_masks))
        # A word takes part in at most one match for each bit of its claim.
        links = np.empty(
            MAX_PHRASE_LENGTH * WHOLE_WORD_MASK.bit_length() * len(side_matches[0].claimed_masks), LINK_DTYPE
        )
        link_counts = np.zeros(end_index - start_index, np.int64)
        _link_matches(
            side_matches[0], side_matches[1], corpus.trainable[start_index:end_index], translations, links, link_counts
        )
        return links[: link_counts.sum()].copy(), link_counts

    links, link_counts = zip(
        *map_parallel(link_range, range(0, len(corpus), _BATCH_SIZE), settings.threads), strict=True
    )
    return Alignment(np.concatenate(links), compute_offsets(np.concatenate(link_counts)))


def _index_dictionary(
    corpus: Corpus, settings: AlignSettings, rows: Sequence[DictionaryRow]
) -> tuple[HeadwordMatcher, HeadwordMatcher, NDArray[np.int64]]:
    """Return both sides' matchers, and each usable row as source term x target term count + target term, sorted."""
    sides, languages = (corpus.source, corpus.target), (settings.source_lang, settings.target_lang)

    def build_matcher(column: int, rows: Sequence[DictionaryRow]) -> HeadwordMatcher:
        texts, parts_of_speech = [row[column] for row in rows], [row.part_of_speech for row in rows]
        return HeadwordMatcher(sides[column], languages[column], texts, parts_of_speech)

    # English lookup is fast, and filters out most of a large dictionary before the root search.
    first_column = int(is_english(settings.target_lang, corpus.target.words, corpus.target.frequencies))
    first_matcher = build_matcher(first_column, rows)
    attested = first_matcher.find_attested_rows()
    second_matcher = build_matcher(1 - first_column, list(compress(rows, attested)))
    matchers_and_terms = [
        (first_matcher, first_matcher.term_by_row[attested]),
        (second_matcher, second_matcher.term_by_row),
    ]
    (source, source_terms), (target, target_terms) = matchers_and_terms[::-1] if first_column else matchers_and_terms
    return source, target, np.unique((source_terms * len(target) + target_terms)[second_matcher.term_by_row >= 0])


@kernel
def _link_matches(
    source: _SideMatches,
    target: _SideMatches,
    trainable: NDArray[np.bool_],
    translations: _TranslationIndex,
    links: NDArray[np.void],
    link_counts: NDArray[np.int64],
) -> None:
    source_match_by_term = np.full(translations.target_term_count, -1, np.int64)
    candidates = np.empty((_MAX_CANDIDATES, 2), np.int64)
    scores = np.empty(_MAX_CANDIDATES, np.float64)
    confidences = np.zeros((MAX_SENTENCE_LENGTH, MAX_SENTENCE_LENGTH), np.float32)
    link_count = 0
    for pair_index in range(len(trainable)):
        if not trainable[pair_index]:
            continue
        source_start, target_start = source.offsets[pair_index], target.offsets[pair_index]
        source_length, target_length = (
            source.offsets[pair_index + 1] - source_start,
            target.offsets[pair_index + 1] - target_start,
        )
        candidate_count = 0
        for source_match in range(source.match_offsets[pair_index], source.match_offsets[pair_index + 1]):
            term = source.matches.terms[source_match]
            for entry in range(translations.offsets[term], translations.offsets[term + 1]):
                source_match_by_term[translations.target_terms[entry]] = source_match
            for target_match in range(target.match_offsets[pair_index], target.match_offsets[pair_index + 1]):
                if (
                    source_match_by_term[target.matches.terms[target_match]] == source_match
                    and candidate_count < _MAX_CANDIDATES
                ):
                    source_relative_position = (
                        source.matches.starts[source_match] - source_start + 0.5
                    ) / source_length
                    target_relative_position = (
                        target.matches.starts[target_match] - target_start + 0.5
                    ) / target_length
                    scores[candidate_count] = (
                        source.matches.confidences[source_match] * target.matches.confidences[target_match]
                        - _DISTANCE_WEIGHT * abs(source_relative_position - target_relative_position)
                        - 2 * (source.matches.lengths[source_match] + target.matches.lengths[target_match])
                    )
                    candidates[candidate_count, 0], candidates[candidate_count, 1] = source_match, target_match
                    candidate_count += 1
        while candidate_count:
            best_candidate = 0
            remaining_count = 0
            for candidate in range(candidate_count):
                source_match, target_match = candidates[candidate, 0], candidates[candidate, 1]
                if _is_unclaimed(source, source_match) and _is_unclaimed(target, target_match):
                    candidates[remaining_count, 0], candidates[remaining_count, 1] = source_match, target_match
                    scores[remaining_count] = scores[candidate]
                    if scores[remaining_count] > scores[best_candidate]:
                        best_candidate = remaining_count
                    remaining_count += 1
            candidate_count = remaining_count
            if candidate_count:
                source_match, target_match = candidates[best_candidate, 0], candidates[best_candidate, 1]
                confidence = source.matches.confidences[source_match] * target.matches.confidences[target_match]
                first_i, first_j = (
                    _claim_match(source, source_match) - source_start,
                    _claim_match(target, target_match) - target_start,
                )
                for i in range(first_i, first_i + source.matches.lengths[source_match]):
                    for j in range(first_j, first_j + target.matches.lengths[target_match]):
                        confidences[i, j] = max(confidence, confidences[i, j])
        for i in range(source_length):
            for j in range(target_length):
                if confidences[i, j] > 0:
                    link = links[link_count]
                    link["source"], link["target"], link["confidence"] = i, j, confidences[i, j]
                    confidences[i, j] = 0
                    link_count += 1
                    link_counts[pair_index] += 1


@inline_kernel
def _is_unclaimed(side: _SideMatches, match: int) -> bool:
    start_token = side.matches.starts[match] - side.offsets[0]
    claimed_mask = 0
    for token in range(start_token, start_token + side.matches.lengths[match]):
        claimed_mask |= side.claimed_masks[token]
    return claimed_mask & side.matches.masks[match] == 0


@inline_kernel
def _claim_match(side: _SideMatches, match: int) -> int:
    """Mark the tokens of `match` as claimed, and return the index of the first."""
    start_token = side.matches.starts[match] - side.offsets[0]
    for token in range(start_token, start_token + side.matches.lengths[match]):
        side.claimed_masks[token] |= side.matches.masks[match]
    return side.matches.starts[match]
