"""Dictionary support for each word pair of a corpus.

Corpus words match dictionary words by common prefix, which tolerates inflection and missing diacritics.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.cell_index import WordPairs
from lexloom.alignment.joint.vocabulary import JointVocabulary, normalize_spellings, to_code_points
from lexloom.formats.records import DictionaryRow
from lexloom.numeric.grouping import compute_offsets
from lexloom.numeric.kernel import lean_kernel
from lexloom.text.keys import to_word_key
from lexloom.text.profile import LanguageProfile, ProfilePair
from lexloom.text.tokenizer import is_word, tokenize_text

MAX_SUPPORT = 100
"""The support of a pair that the dictionary lists exactly."""
REJECTED_SUPPORT = -1

MIN_STEM_LENGTH = 3
MIN_MATCH_SCORE = 0.55
SEARCH_RADIUS = 12
"""The number of dictionary words compared on either side of a word's position in sort order."""
MAX_PHRASE_LENGTH = 3
"""A longer translation is a definition, and is weak evidence for any single word pair."""
PHRASE_WEIGHT = 0.7


class _WeightedEdges(NamedTuple):
    """A weighted bipartite graph in CSR form. Word w has the edges `offsets[w]` to `offsets[w + 1]`."""

    offsets: NDArray[np.int64]
    destinations: NDArray[np.int64]
    weights: NDArray[np.float32]


class _DictionaryColumn(NamedTuple):
    """The words of one dictionary column: their sorted normalized forms, and the id of each."""

    normalized_words: NDArray[np.str_]
    word_ids: NDArray[np.int64]


class IndexedDictionary(list[DictionaryRow]):
    """Dictionary rows whose index is built once and reused across alignment runs."""

    def __init__(self, rows: Iterable[DictionaryRow]) -> None:
        super().__init__(rows)
        self._indexes: dict[ProfilePair, tuple[_DictionaryColumn, _DictionaryColumn, _WeightedEdges]] = {}

    def get_index(self, profiles: ProfilePair) -> tuple[_DictionaryColumn, _DictionaryColumn, _WeightedEdges]:
        if profiles not in self._indexes:
            source, target, (headwords, glosses, weights) = _extract_word_pairs(self, profiles)
            edges = _build_edges(headwords, glosses, weights, len(source))
            self._indexes[profiles] = _build_column(source), _build_column(target), edges
        return self._indexes[profiles]


def compute_dictionary_support(
    word_pairs: WordPairs,
    source: JointVocabulary,
    target: JointVocabulary,
    dictionary: Sequence[DictionaryRow],
    rejected: Sequence[DictionaryRow],
    profiles: ProfilePair,
) -> NDArray[np.int8]:
    """Return 0 to MAX_SUPPORT per word pair, or REJECTED_SUPPORT. Rows of `rejected` match by exact key only."""
    support = np.zeros(len(word_pairs.target_ids), np.int8)
    indexed = dictionary if isinstance(dictionary, IndexedDictionary) else IndexedDictionary(dictionary)
    headwords, glosses, to_gloss = indexed.get_index(profiles)
    if len(to_gloss.destinations):
        source_words, matched_headwords, source_weights = _match_by_prefix(source, headwords)
        target_words, matched_glosses, target_weights = _match_by_prefix(target, glosses)
        _propagate_support(
            word_pairs,
            _build_edges(source_words, matched_headwords, source_weights, len(source.words)),
            to_gloss,
            _build_edges(matched_glosses, target_words, target_weights, len(glosses.word_ids)),
            np.zeros(len(target.words), np.float32),
            support,
        )
    if rejected:
        source_ids, target_ids = ({source_id: n for n, source_id in enumerate(side.words)} for side in (source, target))
        for row in rejected:
            source_id = source_ids.get(to_word_key(row.source, profiles[0]))
            target_id = target_ids.get(to_word_key(row.target, profiles[1]))
            if source_id is not None and target_id is not None:
                pair_range = slice(word_pairs.offsets[source_id], word_pairs.offsets[source_id + 1])
                support[pair_range][word_pairs.target_ids[pair_range] == target_id] = REJECTED_SUPPORT
    return support


class _ColumnTokenizer(dict[str, list[int]]):
    """Maps a column's texts to word ids, and tokenizes each distinct text only once."""

    def __init__(self, profile: LanguageProfile) -> None:
        self._profile = profile
        self.word_ids: dict[str, int] = {}

    def __missing__(self, text: str) -> list[int]:
        words = [text] if text.isalpha() else [token for token in tokenize_text(text, self._profile) if is_word(token)]
        self[text] = [self.word_ids.setdefault(to_word_key(word, self._profile), len(self.word_ids)) for word in words]
        return self[text]


def _extract_word_pairs(
    dictionary: Sequence[DictionaryRow], profiles: ProfilePair
) -> tuple[list[str], list[str], tuple[NDArray, NDArray, NDArray]]:
    """Return the words of each column, and the weighted word pairs that share a row."""
    source, target = map(_ColumnTokenizer, profiles)
    headwords, glosses, weights = [], [], []
    for row in dictionary:
        source_words, target_words = source[row.source], target[row.target]
        if len(source_words) <= MAX_PHRASE_LENGTH and len(target_words) <= MAX_PHRASE_LENGTH:
            for headword in source_words:
                for gloss in target_words:
                    headwords.append(headword)
                    glosses.append(gloss)
                    weights.append(PHRASE_WEIGHT ** (len(source_words) + len(target_words) - 2))
    columns = np.array(headwords, np.int64), np.array(glosses, np.int64), np.array(weights, np.float32)
    return list(source.word_ids), list(target.word_ids), columns


def _build_column(words: list[str]) -> _DictionaryColumn:
    normalized_words = normalize_spellings(words)
    order = np.argsort(normalized_words, kind="stable")
    return _DictionaryColumn(normalized_words[order], order)


def _match_by_prefix(vocabulary: JointVocabulary, column: _DictionaryColumn) -> tuple[NDArray, NDArray, NDArray]:
    """Return parallel arrays of corpus word ids, matching dictionary word ids and match scores."""
    normalized_words, order = column
    insertion_points = np.searchsorted(normalized_words, vocabulary.normalized_words)
    match_scores = np.zeros((len(insertion_points), 2 * SEARCH_RADIUS), np.float32)
    _score_prefix_matches(
        to_code_points(vocabulary.normalized_words), to_code_points(normalized_words), insertion_points, match_scores
    )
    words, window_offsets = np.nonzero(match_scores >= MIN_MATCH_SCORE)
    return words, order[insertion_points[words] + window_offsets - SEARCH_RADIUS], match_scores[words, window_offsets]


def _build_edges(origins: NDArray, destinations: NDArray, weights: NDArray, origin_count: int) -> _WeightedEdges:
    order = np.argsort(origins, kind="stable")
    return _WeightedEdges(
        compute_offsets(np.bincount(origins, minlength=origin_count)), destinations[order], weights[order]
    )


@lean_kernel
def _score_prefix_matches(
    words: NDArray[np.uint32],
    entries: NDArray[np.uint32],
    insertion_points: NDArray[np.int64],
    match_scores: NDArray[np.float32],
) -> None:
    """An unmatched suffix of the dictionary word is penalized twice as much as one of the corpus word."""
    for word in range(len(words)):
        for entry in range(
            max(0, insertion_points[word] - SEARCH_RADIUS), min(len(entries), insertion_points[word] + SEARCH_RADIUS)
        ):
            prefix_length = word_suffix_length = entry_suffix_length = 0
            for position in range(words.shape[1]):
                letter, entry_letter = words[word, position], entries[entry, position]
                if prefix_length == position and letter == entry_letter and letter:
                    prefix_length += 1
                else:
                    word_suffix_length += letter != 0
                    entry_suffix_length += entry_letter != 0
            is_number = ord("0") <= words[word, 0] <= ord("9")
            if prefix_length and (
                word_suffix_length + entry_suffix_length == 0 or (prefix_length >= MIN_STEM_LENGTH and not is_number)
            ):
                match_scores[word, entry - insertion_points[word] + SEARCH_RADIUS] = prefix_length / (
                    prefix_length + 0.5 * word_suffix_length + entry_suffix_length
                )


@lean_kernel
def _propagate_support(
    word_pairs: WordPairs,
    to_headword: _WeightedEdges,
    to_gloss: _WeightedEdges,
    to_target: _WeightedEdges,
    max_weights: NDArray[np.float32],
    support: NDArray[np.int8],
) -> None:
    """A pair's support is its maximum path weight: source word, headword, gloss, target word."""
    for word_id in range(len(word_pairs.offsets) - 1):
        for pair_id in range(word_pairs.offsets[word_id], word_pairs.offsets[word_id + 1]):
            max_weights[word_pairs.target_ids[pair_id]] = 0
        for headword_edge in range(to_headword.offsets[word_id], to_headword.offsets[word_id + 1]):
            headword = to_headword.destinations[headword_edge]
            for gloss_edge in range(to_gloss.offsets[headword], to_gloss.offsets[headword + 1]):
                gloss = to_gloss.destinations[gloss_edge]
                for target_edge in range(to_target.offsets[gloss], to_target.offsets[gloss + 1]):
                    weight = (
                        to_headword.weights[headword_edge]
                        * to_gloss.weights[gloss_edge]
                        * to_target.weights[target_edge]
                    )
                    max_weights[to_target.destinations[target_edge]] = max(
                        max_weights[to_target.destinations[target_edge]], weight
                    )
        for pair_id in range(word_pairs.offsets[word_id], word_pairs.offsets[word_id + 1]):
            support[pair_id] = int(MAX_SUPPORT * max_weights[word_pairs.target_ids[pair_id]] + 0.5)
