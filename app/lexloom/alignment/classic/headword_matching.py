"""Headword matching in one side of a corpus: by surface form, root, compound part or short phrase."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import CorpusSide
from lexloom.morphology import english
from lexloom.morphology.roots import RootFinder
from lexloom.numeric.grouping import compute_offsets
from lexloom.text.keys import compute_search_key, to_phrase_key
lazy from lexloom.morphology.analyzer import find_known_headwords

MAX_PHRASE_LENGTH = 3
WHOLE_WORD_MASK = 0xFF
"""A match claims bits of its token's 8-bit mask: all of them, or one per compound part."""

# The confidence of each type of analysis. A match's confidence is the product over its words.
_EXACT_CONFIDENCE, _VARIANT_CONFIDENCE, _ROOT_CONFIDENCE = 1.0, 0.95, 0.9
_COMPOUND_CONFIDENCE, _RELATED_CONFIDENCE, _POS_MISMATCH_CONFIDENCE = 0.8, 0.7, 0.6
_MAX_RELATED_FORMS = 8
_GLOSS_PREFIXES = {"to", "a", "an", "the"}
_POS_BY_LABEL = frozendict(
    dict.fromkeys(("n", "noun"), "noun")
    | dict.fromkeys(("v", "vb", "vi", "vt", "verb"), "verb")
    | dict.fromkeys(("a", "adj", "adjective"), "adjective")
    | dict.fromkeys(("adv", "adverb"), "adverb")
)


class HeadwordMatches(NamedTuple):
    """Headword occurrences, sorted by first token."""

    starts: NDArray[np.int64]
    """Indices into the side's tokens."""
    lengths: NDArray[np.int64]
    terms: NDArray[np.int64]
    masks: NDArray[np.int64]
    confidences: NDArray[np.float64]


class HeadwordMatcher:
    """Maps one dictionary column to term ids, and matches the terms against one side of a corpus."""

    def __init__(self, side: CorpusSide, language: str, texts: Sequence[str], parts_of_speech: Sequence[str]) -> None:
        self._side, self._language = side, language
        self._frequencies = dict(zip(side.words, side.frequencies.tolist(), strict=True))
        self._is_english = english.is_english(language, side.words, side.frequencies)
        self._word_terms: dict[str, dict[str, int]] = {}
        """Term id by word and part of speech; "" matches any part of speech."""
        self._phrase_terms: dict[tuple[int, int], int] = {}
        """Trie transitions: term id by (prefix term, next word's term)."""
        self._term_count = 0
        rows = list(zip(texts, parts_of_speech, strict=True))
        terms = {row: self._add_term(*row) for row in dict.fromkeys(rows)}
        self.term_by_row = np.array([terms[row] for row in rows], np.int64)
        """-1 for a row that is empty or too long."""

        analyses = [self._analyze_word(word) for word in side.words]
        self._analysis_offsets = compute_offsets([*map(len, analyses)])
        self._analyses = np.array([analysis for word_analyses in analyses for analysis in word_analyses]).reshape(-1, 3)
        transitions = sorted(
            (prefix_term * self._term_count + word_term, term)
            for (prefix_term, word_term), term in self._phrase_terms.items()
        )
        self._transition_keys, self._transition_terms = np.array(
            [*transitions, (self._term_count**2, -1)], np.int64
        ).T.copy()

    def __len__(self) -> int:
        return self._term_count

    def find_attested_rows(self) -> NDArray[np.bool_]:
        """Return a mask of the rows whose words all occur in the corpus."""
        attested = np.zeros(self._term_count + 1, np.bool_)
        attested[self._analyses[:, 0].astype(np.int64)] = True
        for (prefix_term, word_term), term in self._phrase_terms.items():
            attested[term] = attested[prefix_term] and attested[word_term]
        return attested[self.term_by_row]

    def find_matches(self, first_pair: int, end_pair: int) -> HeadwordMatches:
        """Return every match in the pairs from `first_pair` up to `end_pair`."""
        offsets = self._side.offsets
        tokens = np.arange(offsets[first_pair], offsets[end_pair])
        owner_indices, terms, masks, confidences = self._gather_analyses(tokens)
        matches_by_length = [HeadwordMatches(tokens[owner_indices], np.ones_like(terms), terms, masks, confidences)]
        for length in range(1, MAX_PHRASE_LENGTH):
            prefixes = matches_by_length[-1]
            sentence_ends = offsets[np.searchsorted(offsets, prefixes.starts, "right")]
            extensible = np.flatnonzero(
                (prefixes.starts + length < sentence_ends) & (prefixes.masks == WHOLE_WORD_MASK)
            )
            owner_indices, terms, masks, confidences = self._gather_analyses(prefixes.starts[extensible] + length)
            owner_indices = extensible[owner_indices]
            keys = prefixes.terms[owner_indices] * self._term_count + terms
            transitions = np.searchsorted(self._transition_keys, keys)
            extensions = HeadwordMatches(
                prefixes.starts[owner_indices],
                prefixes.lengths[owner_indices] + 1,
                self._transition_terms[transitions],
                masks,
                prefixes.confidences[owner_indices] * confidences,
            )
            is_listed = (self._transition_keys[transitions] == keys) & (masks == WHOLE_WORD_MASK)
            matches_by_length.append(HeadwordMatches(*(column[is_listed] for column in extensions)))
        columns = [np.concatenate(column) for column in zip(*matches_by_length, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        return HeadwordMatches(*(column[order] for column in columns))

    def _gather_analyses(self, tokens: NDArray[np.int64]) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        """Return, for every analysis of `tokens`: its index into `tokens`, term id, bit mask and confidence."""
        words = self._side.tokens[tokens]
        counts = self._analysis_offsets[words + 1] - self._analysis_offsets[words]
        owner_indices = np.repeat(np.arange(len(tokens)), counts)
        rows = (
            np.arange(len(owner_indices)) + (self._analysis_offsets[words] - np.cumsum(counts) + counts)[owner_indices]
        )
        terms, masks, confidences = self._analyses[rows].T
        return owner_indices, terms.astype(np.int64), masks.astype(np.int64), confidences

    def _add_term(self, text: str, part_of_speech: str) -> int:
        words = to_phrase_key(text, self._side.profile).split()
        if self._is_english and len(words) > 1 and words[0] in _GLOSS_PREFIXES:
            del words[0]
        if not 0 < len(words) <= MAX_PHRASE_LENGTH:
            return -1
        label = next(iter(part_of_speech.lower().replace(".", " ").split()), "")
        pos = _POS_BY_LABEL.get(label, "") if self._is_english and len(words) == 1 else ""
        term = self._assign_term_id(self._word_terms.setdefault(words[0], {}), pos)
        for word in words[1:]:
            term = self._assign_term_id(
                self._phrase_terms, (term, self._assign_term_id(self._word_terms.setdefault(word, {}), ""))
            )
        return term

    def _assign_term_id(self, table: dict, key: object) -> int:
        if key not in table:
            table[key] = self._term_count
            self._term_count += 1
        return table[key]

    def _analyze_word(self, word: str) -> list[tuple[int, int, float]]:
        max_confidences: dict[tuple[int, int], float] = {}
        for term, mask, confidence in (
            self._iter_english_analyses(word) if self._is_english else self._iter_root_analyses(word)
        ):
            max_confidences[term, mask] = max(confidence, max_confidences.get((term, mask), 0))
        return [(term, mask, confidence) for (term, mask), confidence in max_confidences.items()]

    def _iter_english_analyses(self, word: str) -> Iterator[tuple[int, int, float]]:
        """`saw` is the verb `see` or the noun `saw`, but never the noun `see`."""
        lemmas = english.lookup_lemmas(word)
        for pos, term in self._word_terms.get(word, {}).items():
            pos_matches = not pos or not lemmas or pos in lemmas
            yield term, WHOLE_WORD_MASK, _EXACT_CONFIDENCE if pos_matches else _POS_MISMATCH_CONFIDENCE
        for pos, lemma in lemmas.items():
            for listed_pos, term in self._word_terms.get(lemma, {}).items():
                if listed_pos in ("", pos):
                    yield term, WHOLE_WORD_MASK, _ROOT_CONFIDENCE

    def _iter_root_analyses(self, word: str) -> Iterator[tuple[int, int, float]]:
        yield from ((term, WHOLE_WORD_MASK, confidence) for term, confidence in self._iter_root_terms(word))
        if word not in self._word_terms and len(parts := self._root_finder.split_compound(word)) > 1:
            for part_index, part in enumerate(parts[: WHOLE_WORD_MASK.bit_length()]):
                yield from (
                    (term, 1 << part_index, _COMPOUND_CONFIDENCE * confidence)
                    for term, confidence in self._iter_root_terms(part)
                )

    def _iter_root_terms(self, word: str) -> Iterator[tuple[int, float]]:
        candidates = [(word, _EXACT_CONFIDENCE)]
        # If the corpus has both `keke` and `kēkē`, they are distinct words.
        spellings = self._spellings_by_search_key.get(compute_search_key(word), ())
        candidates += [
            (variant, _VARIANT_CONFIDENCE)
            for variant in spellings
            if word not in self._word_terms or variant not in self._frequencies
        ]
        candidates += [(root, _ROOT_CONFIDENCE) for root in self._root_finder.find_roots(word)]
        candidates += [
            (variant, _RELATED_CONFIDENCE)
            for variant in self._headword_root_finder.find_related_words(word)[:_MAX_RELATED_FORMS]
        ]
        return ((self._word_terms[root][""], confidence) for root, confidence in candidates if root in self._word_terms)

    @cached_property
    def _spellings_by_search_key(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for word in self._word_terms:
            spellings.setdefault(compute_search_key(word), []).append(word)
        return spellings

    @cached_property
    def _root_finder(self) -> RootFinder:
        headwords = find_known_headwords(self._side.words, self._language, list(self._word_terms))
        return RootFinder(dict.fromkeys(self._word_terms, 1) | self._frequencies, headwords)

    @cached_property
    def _headword_root_finder(self) -> RootFinder:
        return RootFinder({word: self._frequencies.get(word, 0) for word in self._word_terms})
