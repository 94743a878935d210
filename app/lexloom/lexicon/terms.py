"""Bilingual extraction of multi-word terms. Frequency is insufficient: the n-gram must be translated as a unit.

An n-gram of two to four tokens is a term when
- one word on the opposite side translates all of it, in most cases where it translates a part (`prime minister`); or
- it is cohesive, and is consistently aligned to another cohesive n-gram (`Holy Spirit`); or
- it translates such a term more than once.

The translations of a term are then read from the links of all its occurrences.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.lexicon.link_arrays import LinkArrays, compute_votes, iter_adjacent_tokens
from lexloom.lexicon.term_candidates import (
    HYPHENS,
    MAX_TERM_TOKENS,
    TermCandidates,
    find_repeated_ngrams,
    is_fragment,
    is_well_formed,
)
from lexloom.lexicon.term_forms import add_terms
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.numeric.grouping import (
    BoolArray,
    IdArray,
    concatenate_rows,
    find_group_argmax,
    find_unique_pairs,
    select_rows,
)

_MIN_OCCURRENCES = 3
_MIN_WORD_LINK_FRACTION = 0.6
_MIN_CANDIDATE_FRACTION = 0.3
_MIN_COHESION = 0.07
"""An n-gram's frequency divided by the geometric mean of its end words' frequencies."""
_MIN_COLLOCATION_FRACTION = 0.6
_TERM_COMPONENT_WEIGHT = 0.5
_MIN_TRANSLATION_COUNT = 2
_PARTIAL_TRANSLATION_WEIGHT = 0.5
"""Of a term's link to one word, where its words are linked to several that are no phrase."""


@dataclass(frozen=True)
class TermLinks:
    links: LinkArrays
    """By word id: from each source term to its translation, and from each source word that stands for a term."""
    reverse_links: LinkArrays
    in_source_term: BoolArray
    """Per word link, whether it joins a component of a source term to the term's single-word translation."""
    in_target_term: BoolArray

    def swap_sides(self) -> TermLinks:
        return TermLinks(self.reverse_links, self.links, self.in_target_term, self.in_source_term)

    def merge_word_links(self, word_links: LinkArrays) -> LinkArrays:
        """Add the term links. Drop word links into target terms, and down-weight those from source terms."""
        link_weights = np.where(self.in_source_term, np.float32(_TERM_COMPONENT_WEIGHT), np.float32(1))
        weighted_links = word_links._replace(
            confidence=link_weights * word_links.confidence, vote=link_weights * word_links.vote
        )
        return concatenate_rows(select_rows(weighted_links, ~self.in_target_term), self.links)


def find_terms(
    corpus: Corpus, links: LinkArrays, source: AnnotatedVocabulary, target: AnnotatedVocabulary
) -> TermLinks:
    """Add the terms to both vocabularies and return their links. `links` holds token offsets."""
    sides = _LinkedSide(corpus.source, source, links), _LinkedSide(corpus.target, target, links.swap_sides())
    single_word_matches = _find_single_word_matches(*sides), _find_single_word_matches(*sides[::-1])
    paired_candidates = _find_paired_candidates(*sides)
    type_ids = [
        np.concatenate([matched.type_id, paired.type_id])
        for (matched, _), paired in zip(single_word_matches, paired_candidates, strict=True)
    ]
    translating_types = [_find_translating_types(type_ids[n], sides[n], sides[1 - n]) for n in (1, 0)]
    occurrences = [
        linked_side.select_occurrences(np.concatenate(ids))
        for linked_side, *ids in zip(sides, type_ids, translating_types, strict=True)
    ]
    projections = [_project_terms(occurrences[n], sides[n], sides[1 - n]) for n in (0, 1)]
    term_ids, matched_ids, translation_ids = zip(
        *(sides[n].register_spans(occurrences[n], single_word_matches[n][0], projections[1 - n][0]) for n in (0, 1)),
        strict=True,
    )
    term_links, word_links, component_masks = [], [], []
    for n, linked_side in enumerate(sides):
        (matched, word_offsets), weights = single_word_matches[n], projections[n][1]
        is_linked = weights > 0
        links = linked_side.build_term_links(
            select_rows(occurrences[n], is_linked), term_ids[n][is_linked], translation_ids[1 - n]
        )
        term_links.append(
            links._replace(confidence=weights[is_linked] * links.confidence, vote=weights[is_linked] ** 2 * links.vote)
        )
        words = sides[1 - n].corpus_side.tokens[word_offsets]
        word_links.append(linked_side.build_term_links(matched, matched_ids[n], words).swap_sides())
        translation_offsets = np.full(len(linked_side.corpus_side.tokens), -1, np.int32)
        translation_offsets[matched.compute_token_offsets()] = word_offsets
        component_masks.append(translation_offsets[linked_side.links.source] == linked_side.links.target)
    return TermLinks(
        concatenate_rows(term_links[0], word_links[1]), concatenate_rows(term_links[1], word_links[0]), *component_masks
    )


class _LinkedSide:
    """A corpus side, with links whose `source` is on that side. `is_content` and `linked_offsets` are per token."""

    def __init__(self, corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary, links: LinkArrays) -> None:
        self.corpus_side, self.vocabulary, self.links = corpus_side, vocabulary, links
        self.family_frequencies = np.bincount(vocabulary.families, vocabulary.frequencies)
        self.is_hyphen = vocabulary.mask_keys(HYPHENS)
        """By word id."""
        self.is_content = (vocabulary.starts_with_letter & ~vocabulary.is_function_word)[corpus_side.tokens]
        self.best_links = find_group_argmax(links.source, links.confidence, len(corpus_side.tokens))
        """The index of each token's most confident link, or -1."""
        self.linked_offsets = np.where(self.is_content, np.append(links.target, np.int32(-1))[self.best_links], -1)
        """The opposite token offset of each content word's most confident link, or -1."""
        self.candidates = find_repeated_ngrams(corpus_side, vocabulary, self.is_content)

    def get_family_ids(self, token_offsets: IdArray) -> IdArray:
        return self.vocabulary.families[self.corpus_side.tokens[token_offsets]]

    def select_occurrences(self, type_ids: IdArray) -> TermCandidates:
        return select_rows(self.candidates, np.isin(self.candidates.type_id, type_ids))

    def register_spans(
        self, occurrences: TermCandidates, matched: TermCandidates, translations: TermCandidates
    ) -> list[IdArray]:
        """Add the spans of several tokens to the vocabulary. Return the word ids of each argument's spans."""
        spans = concatenate_rows(occurrences, matched, translations)
        word_ids, is_phrase = self.corpus_side.tokens[spans.start], spans.length > 1
        word_ids[is_phrase] = add_terms(
            select_rows(spans, is_phrase), len(occurrences.start), self.corpus_side, self.vocabulary
        )
        return np.split(word_ids, np.cumsum([len(occurrences.start), len(matched.start)]))

    def is_valid_term(self, candidates: TermCandidates) -> BoolArray:
        is_complete = ~is_fragment(candidates, self.corpus_side, self.vocabulary, self.is_content)
        return is_complete & is_well_formed(candidates, self.corpus_side, self.vocabulary)

    def select_cohesive_candidates(self) -> TermCandidates:
        candidates = select_rows(self.candidates, self.candidates.frequency >= _MIN_OCCURRENCES)
        first_frequency, last_frequency = (
            self.family_frequencies[self.get_family_ids(candidates.start + n)] for n in (0, candidates.length - 1)
        )
        candidates = select_rows(
            candidates, candidates.frequency >= _MIN_COHESION * np.sqrt(first_frequency * last_frequency)
        )
        return select_rows(candidates, self.is_valid_term(candidates))

    def find_collocated_tokens(self) -> BoolArray:
        """Flag tokens in a bigram that accounts for most occurrences of their word family."""
        candidates = select_rows(self.candidates, self.candidates.length == 2)
        is_collocated = np.zeros(len(self.corpus_side.tokens), np.bool_)
        for token_offsets in (candidates.start, candidates.start + 1):
            is_collocated[
                token_offsets[
                    candidates.frequency
                    >= _MIN_COLLOCATION_FRACTION * self.family_frequencies[self.get_family_ids(token_offsets)]
                ]
            ] = True
        return is_collocated

    def project_spans(self, candidates: TermCandidates) -> tuple[IdArray, IdArray]:
        """Return the first and last opposite offsets linked to each candidate's content words, or -1."""
        first, last = self.linked_offsets[candidates.start], self.linked_offsets[candidates.start]
        for step in range(1, MAX_TERM_TOKENS):
            linked_offsets = self.linked_offsets[candidates.start + np.minimum(step, candidates.length - 1)]
            np.copyto(first, linked_offsets, where=(first < 0) | ((linked_offsets >= 0) & (linked_offsets < first)))
            np.maximum(last, linked_offsets, out=last)
        return first, last

    def build_term_links(self, candidates: TermCandidates, terms: IdArray, translations: IdArray) -> LinkArrays:
        """Build one link per occurrence, with the maximum confidence of its tokens' links."""
        links = self.best_links[candidates.compute_token_offsets()]
        confidence = np.where(links < 0, 0, self.links.confidence[links]).max(axis=0)
        vote = compute_votes(
            terms, translations, confidence, iter_adjacent_tokens(self.corpus_side, candidates.start, candidates.length)
        )
        return LinkArrays(terms, translations, confidence, vote, self.links.pair[links.max(axis=0)])


def _project_terms(
    terms: TermCandidates, linked_side: _LinkedSide, opposite_side: _LinkedSide
) -> tuple[TermCandidates, NDArray[np.float32]]:
    """Return the opposite span of each linked occurrence, and a weight for every occurrence: 0 if it has no link.

    The span runs from the first to the last content word linked to the term. If it is too long, or has punctuation
    or the translation of another word inside, it shrinks to the word with the most confident link.
    """
    links, offsets, token_count = linked_side.links, terms.compute_token_offsets(), len(linked_side.is_content)
    is_in_term = np.zeros(token_count, np.bool_)
    is_in_term[offsets] = True
    links = select_rows(
        links, (is_in_term & linked_side.is_content)[links.source] & opposite_side.is_content[links.target]
    )
    first, last = np.full(token_count, np.iinfo(np.int32).max, np.int32), np.full(token_count, -1, np.int32)
    np.minimum.at(first, links.source, links.target)
    np.maximum.at(last, links.source, links.target)
    is_linked = last[offsets].max(axis=0) >= 0
    terms, offsets = select_rows(terms, is_linked), offsets[:, is_linked]
    start, end = first[offsets].min(axis=0), last[offsets].max(axis=0) + 1
    spans = TermCandidates(start, end - start, np.zeros_like(start), np.zeros_like(start))
    inner_offsets, vocabulary = spans.compute_token_offsets(), opposite_side.vocabulary
    origins = opposite_side.linked_offsets[inner_offsets]
    is_foreign = (origins >= 0) & ((origins < terms.start) | (origins >= terms.start + terms.length))
    is_foreign |= ~(vocabulary.is_word | opposite_side.is_hyphen)[opposite_side.corpus_side.tokens[inner_offsets]]
    is_phrase = (spans.length == 1) | ((spans.length <= MAX_TERM_TOKENS) & ~is_foreign.any(axis=0))
    best_links = find_group_argmax(links.source, links.confidence, token_count)[offsets]
    best_rows = np.where(best_links < 0, -1, links.confidence[best_links]).argmax(axis=0)
    best_offsets = links.target[best_links[best_rows, np.arange(len(start))]]
    weights = np.zeros(len(is_linked), np.float32)
    weights[is_linked] = np.where(is_phrase, 1, _PARTIAL_TRANSLATION_WEIGHT)
    return spans._replace(
        start=np.where(is_phrase, start, best_offsets), length=np.where(is_phrase, end - start, 1)
    ), weights


def _find_translating_types(type_ids: IdArray, linked_side: _LinkedSide, opposite_side: _LinkedSide) -> IdArray:
    """Return the types of the opposite side's valid candidates that repeatedly translate the terms of `type_ids`."""
    spans, _ = _project_terms(linked_side.select_occurrences(type_ids), linked_side, opposite_side)
    candidates = opposite_side.candidates
    matched_types = candidates.type_id[np.isin(_encode_spans(candidates), _encode_spans(spans))]
    types, counts = np.unique_counts(matched_types)
    candidates = opposite_side.select_occurrences(types[counts >= _MIN_TRANSLATION_COUNT])
    is_regular = np.bincount(matched_types)[candidates.type_id] >= _MIN_CANDIDATE_FRACTION * candidates.frequency
    return candidates.type_id[is_regular & opposite_side.is_valid_term(candidates)]


def _encode_spans(spans: TermCandidates) -> NDArray[np.int64]:
    return spans.start.astype(np.int64) * MAX_TERM_TOKENS + spans.length - 1


def _find_single_word_matches(linked_side: _LinkedSide, opposite_side: _LinkedSide) -> tuple[TermCandidates, IdArray]:
    """Return the candidates that are translated by a single word, and that word's token offset."""
    first, word_offsets = linked_side.project_spans(linked_side.candidates)
    is_single_word = (word_offsets >= 0) & (first == word_offsets)
    candidates, word_offsets = select_rows(linked_side.candidates, is_single_word), word_offsets[is_single_word]
    both_ends_linked = (linked_side.linked_offsets[candidates.start] >= 0) & (
        linked_side.linked_offsets[candidates.start + candidates.length - 1] >= 0
    )
    # If the word is part of a collocation, an unlinked end of the candidate probably translates its collocate.
    is_single_word = opposite_side.is_content[word_offsets] & (
        both_ends_linked | ~opposite_side.find_collocated_tokens()[word_offsets]
    )
    candidates, word_offsets, both_ends_linked = (
        select_rows(candidates, is_single_word),
        word_offsets[is_single_word],
        both_ends_linked[is_single_word],
    )
    translation_pairs = find_unique_pairs(candidates.type_id, opposite_side.get_family_ids(word_offsets))
    count, fully_linked_count = (
        translation_pairs.sum_values()[translation_pairs.inverse],
        translation_pairs.sum_values(both_ends_linked)[translation_pairs.inverse],
    )
    is_frequent = (count + fully_linked_count / 2 >= _MIN_OCCURRENCES) & (
        count >= _MIN_CANDIDATE_FRACTION * candidates.frequency
    )
    # An occurrence with both ends linked counts double.
    candidates, word_offsets, support = (
        select_rows(candidates, is_frequent),
        word_offsets[is_frequent],
        (count + fully_linked_count)[is_frequent],
    )
    is_accepted = support >= _MIN_WORD_LINK_FRACTION * _count_max_component_links(
        candidates, opposite_side.get_family_ids(word_offsets), linked_side, opposite_side
    )
    is_accepted &= linked_side.is_valid_term(candidates)
    candidates, word_offsets = select_rows(candidates, is_accepted), word_offsets[is_accepted]
    longest = find_group_argmax(word_offsets, candidates.length, word_offsets.max(initial=0) + 1)
    longest = longest[longest >= 0]
    return select_rows(candidates, longest), word_offsets[longest]


def _count_max_component_links(
    candidates: TermCandidates, family: IdArray, linked_side: _LinkedSide, opposite_side: _LinkedSide
) -> NDArray[np.int64]:
    """Return the maximum corpus-wide link count between `family` and a content word of each candidate."""
    token_offsets = candidates.compute_token_offsets()
    links = select_rows(
        linked_side.links, np.isin(opposite_side.get_family_ids(linked_side.links.target), family, kind="table")
    )
    family_pairs = find_unique_pairs(
        np.concatenate([linked_side.get_family_ids(links.source), linked_side.get_family_ids(token_offsets).ravel()]),
        np.concatenate([opposite_side.get_family_ids(links.target), np.tile(family, MAX_TERM_TOKENS)]),
    )
    link_pair_ids, token_pair_ids = np.split(family_pairs.inverse, [len(links.source)])
    link_counts = np.bincount(link_pair_ids, minlength=len(family_pairs.first))[token_pair_ids].reshape(
        token_offsets.shape
    )
    return np.where(linked_side.is_content[token_offsets], link_counts, 0).max(axis=0)


def _find_paired_candidates(source: _LinkedSide, target: _LinkedSide) -> tuple[TermCandidates, TermCandidates]:
    """Return cohesive source and target candidates whose spans project onto each other often enough."""
    candidates, target_candidates = source.select_cohesive_candidates(), target.select_cohesive_candidates()
    first, last = source.project_spans(candidates)
    _, source_indices, target_indices = np.intersect1d(
        np.where(last - first < MAX_TERM_TOKENS, first.astype(np.int64) * MAX_TERM_TOKENS + last - first, -1),
        _encode_spans(target_candidates),
        return_indices=True,
    )
    candidates, target_candidates = (
        select_rows(candidates, source_indices),
        select_rows(target_candidates, target_indices),
    )
    first, last = target.project_spans(target_candidates)
    is_mutual = (first >= candidates.start) & (last < candidates.start + candidates.length)
    candidates, target_candidates = select_rows(candidates, is_mutual), select_rows(target_candidates, is_mutual)
    type_pairs = find_unique_pairs(candidates.type_id, target_candidates.type_id)
    min_counts = np.maximum(
        _MIN_OCCURRENCES, _MIN_CANDIDATE_FRACTION * np.maximum(candidates.frequency, target_candidates.frequency)
    )
    is_consistent = type_pairs.sum_values()[type_pairs.inverse] >= min_counts
    return select_rows(candidates, is_consistent), select_rows(target_candidates, is_consistent)
