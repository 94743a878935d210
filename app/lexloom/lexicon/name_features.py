"""Describe each word for the name perceptron: its capitals, those of its translations, and transliterations."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.cell_index import WordPairs
from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.alignment.joint.cognates import MAX_SIMILARITY, compute_orthographic_similarity
from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.surface_forms import mask_tokens_after_words
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.morphology import english
from lexloom.morphology.library import load_library
from lexloom.morphology.names import NameFeatures
from lexloom.numeric.grouping import (
    BoolArray,
    FloatArray,
    IdArray,
    Matrix,
    compute_offsets,
    find_group_argmax,
    find_unique_pairs,
    sum_within_groups,
)
from lexloom.text.characters import APOSTROPHES

_MAX_LOWER_CASE_LINK_FRACTION = 0.15
"""If more of the links to lower-case words are from capitalized ones, capitals mark all nouns or are arbitrary."""
_MIN_LOWER_CASE_LINKS = 50
_MAX_NAMES_PER_SENTENCE = 12
_LOWER_CASE_COLUMN = 3


class TokenCase(NamedTuple):
    """By token offset."""

    is_capitalized: BoolArray
    is_lower_case: BoolArray
    follows_word: BoolArray

    @property
    def is_inner_capital(self) -> BoolArray:
        return self.is_capitalized & self.follows_word


def classify_token_case(corpus_side: CorpusSide, is_word: BoolArray) -> TokenCase:
    initials = np.strings.lstrip(np.array(corpus_side.forms, "U2"), APOSTROPHES).astype("U1")
    is_capitalized, is_lower_case = np.strings.isupper(initials), np.strings.islower(initials)
    # Text that was converted to lower case has no letter case.
    is_lower_case &= is_capitalized.any()
    tokens = corpus_side.form_tokens
    return TokenCase(is_capitalized[tokens], is_lower_case[tokens], mask_tokens_after_words(corpus_side, is_word))


def extract_name_features(
    corpus: Corpus,
    links: LinkArrays,
    vocabularies: tuple[AnnotatedVocabulary, AnnotatedVocabulary],
    cases: tuple[TokenCase, TokenCase],
    language: str,
) -> NameFeatures:
    """Describe the source words. `links` holds token offsets, and the vocabularies have no terms yet."""
    (vocabulary, target), (case, target_case), word_links = vocabularies, cases, links.to_word_ids(corpus)
    word_count, families = len(vocabulary), vocabulary.families
    link_weights = np.bincount(word_links.source, links.confidence, word_count)
    family_weights = sum_within_groups(families, link_weights)

    def compute_link_fractions(mask: BoolArray) -> tuple[FloatArray, FloatArray]:
        """Return the smoothed fraction of each word's link weight in `mask`, and that of its family's."""
        weights = np.bincount(word_links.source[mask], links.confidence[mask], word_count)
        return weights / (link_weights + 0.1), sum_within_groups(families, weights) / (family_weights + 0.1)

    lengths = np.fromiter(map(len, vocabulary.keys), np.int64, word_count)
    frequencies = np.maximum(1, vocabulary.frequencies)
    counts = _stack_columns(True, np.log(frequencies) / 3, link_weights / frequencies, np.log(lengths + 1) / 2)
    is_target_lower = np.bincount(corpus.target.tokens[target_case.is_lower_case], minlength=len(target)) > 0
    is_name_link = target_case.is_capitalized[links.target] & ~target.is_function_word[word_links.target]
    translation_case = _stack_columns(
        target_case.is_lower_case.any() and _are_capitals_informative(links.swap_sides(), target_case, case),
        *compute_link_fractions(is_name_link & target_case.follows_word[links.target]),
        *compute_link_fractions(is_name_link & ~is_target_lower[word_links.target]),
        *compute_link_fractions(target_case.is_lower_case[links.target] & ~target.is_function_word[word_links.target]),
        *_compare_with_names(corpus, vocabulary, target, target_case, word_links, is_name_link),
    )
    english_masks = _list_english_masks(target) if target.is_english else np.zeros((5, len(target)), np.bool_)
    english_columns = (column for mask in english_masks for column in compute_link_fractions(mask[word_links.target]))
    letter_case = _describe_letter_case(corpus.source, vocabulary, case)
    if not _are_capitals_informative(links, case, target_case):
        letter_case[np.bincount(corpus.source.tokens[case.is_lower_case], minlength=word_count) == 0] = 0
    return NameFeatures(
        counts,
        letter_case,
        translation_case,
        _stack_columns(target.is_english and translation_case[:, 0].any(), *english_columns),
        _describe_library_entries(vocabulary, language, letter_case),
    )


def _stack_columns(is_available: BoolArray | bool | np.bool_, *columns: NDArray) -> Matrix:
    matrix = np.array([np.ones(len(columns[0])), *columns], np.float32)
    return (matrix * is_available).T


def _are_capitals_informative(links: LinkArrays, case: TokenCase, target_case: TokenCase) -> bool:
    is_selected = target_case.is_lower_case[links.target] & case.follows_word[links.source]
    capital_count = np.count_nonzero(case.is_capitalized[links.source] & is_selected)
    return bool(capital_count <= _MAX_LOWER_CASE_LINK_FRACTION * (is_selected.sum() + _MIN_LOWER_CASE_LINKS))


def _describe_letter_case(corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary, case: TokenCase) -> Matrix:
    precedes_capital, follows_capital = np.roll(case.is_inner_capital, -1), np.roll(case.is_inner_capital, 1)
    inner, lower, capitalized, before_capital, after_capital = (
        np.bincount(corpus_side.tokens[mask], minlength=len(vocabulary))
        for mask in (
            case.is_inner_capital,
            case.is_lower_case,
            case.is_capitalized,
            case.is_capitalized & precedes_capital,
            case.is_capitalized & follows_capital,
        )
    )
    totals = np.maximum(1, lower + capitalized)
    pooled_columns = [
        sum_within_groups(groups, counts) / sum_within_groups(groups, totals)
        for groups in (vocabulary.families, vocabulary.prefix_ids)
        for counts in (inner, lower)
    ]
    return _stack_columns(
        lower + capitalized > 0,
        inner / totals,
        inner > 0,
        lower / totals,
        lower > 0,
        before_capital / totals,
        after_capital / totals,
        np.fromiter(map(str.isupper, vocabulary.texts), np.bool_),
        np.array([not key.isalpha() for key in vocabulary.keys], np.bool_) & (capitalized > 0),
        *pooled_columns,
    )


def _list_english_masks(vocabulary: AnnotatedVocabulary) -> list[BoolArray]:
    parts_of_speech = np.array(vocabulary.parts_of_speech, object)
    is_common = np.fromiter(map(english.is_common_word, vocabulary.keys), np.bool_)
    is_proper_noun = parts_of_speech == "proper noun"
    is_capitalized = np.strings.isupper(np.array(vocabulary.texts, "U1"))
    return [
        is_proper_noun & ~is_common,
        is_proper_noun & is_common,
        is_capitalized & ~is_proper_noun,
        np.strings.endswith(np.array(vocabulary.keys, np.dtypes.StringDType()), "'s"),
        vocabulary.mask_keys(english.CALENDAR_WORDS) & is_capitalized,
    ]


def _compare_with_names(
    corpus: Corpus,
    vocabulary: AnnotatedVocabulary,
    target: AnnotatedVocabulary,
    target_case: TokenCase,
    word_links: LinkArrays,
    is_name_link: BoolArray,
) -> list[NDArray]:
    """Return each word's similarity to its main capitalized translation, and to any name of one of its pairs."""
    word_count = len(vocabulary)
    linked = find_unique_pairs(word_links.source[is_name_link], word_links.target[is_name_link])
    best = find_group_argmax(linked.first, linked.sum_values(word_links.confidence[is_name_link]), word_count)
    best = best[best >= 0]
    is_name = np.strings.isupper(np.array(target.texts, "U1")) & ~target.is_function_word
    words, names = _list_cooccurring_names(corpus, target_case.is_capitalized & is_name[corpus.target.tokens])
    pairs = find_unique_pairs(np.append(linked.first[best], words), np.append(linked.second[best], names))
    similarities = np.zeros((len(pairs.first), 2))
    if len(pairs.first):
        word_ids, pair_counts = np.unique(pairs.first, return_counts=True)
        name_ids, name_indices = np.unique(pairs.second, return_inverse=True)
        similarities += compute_orthographic_similarity(
            WordPairs(compute_offsets(pair_counts), name_indices.astype(np.uint32)),
            # The suffix makes identical words score as their transliterations do.
            [f"{vocabulary.keys[word_id]}'" for word_id in word_ids.tolist()],
            [target.keys[name_id] for name_id in name_ids.tolist()],
            None,
        )
    columns = np.zeros((4, word_count))
    columns[:2, linked.first[best]] = similarities[pairs.inverse[: len(best)]].T
    for column, values in zip(columns[2:], similarities.T, strict=True):
        np.maximum.at(column, pairs.first, values)
    return list((columns / MAX_SIMILARITY) ** 2)


def _list_cooccurring_names(corpus: Corpus, is_name_token: BoolArray) -> tuple[IdArray, IdArray]:
    """Pair each source word with the target names of the last sentence pair that has it."""
    pair_indices = np.zeros(len(corpus.source.words), np.int32)
    np.maximum.at(
        pair_indices, corpus.source.tokens, np.repeat(np.arange(len(corpus), dtype=np.int32), corpus.source.lengths)
    )
    name_offsets = compute_offsets(is_name_token)[corpus.target.offsets]
    counts = np.diff(name_offsets).clip(max=_MAX_NAMES_PER_SENTENCE)[pair_indices]
    words = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    indices = name_offsets[pair_indices][words] + np.arange(len(words)) - compute_offsets(counts)[words]
    return words, corpus.target.tokens[is_name_token][indices]


def _describe_library_entries(vocabulary: AnnotatedVocabulary, language: str, letter_case: Matrix) -> Matrix:
    """Whether the library has a lemma in lower case, or a capitalized one, for each spelling of a capitalized word."""
    columns = np.zeros((4, len(vocabulary)))
    is_cased = letter_case[:, 0] > 0
    is_candidate = is_cased & (letter_case[:, _LOWER_CASE_COLUMN] < 1)
    # A script without capitals has few candidates, for which loading a library is not worth the time.
    if library := load_library(language) if 2 * is_cased.sum() > len(is_cased) else None:
        texts = [vocabulary.texts[word_id] for word_id in np.flatnonzero(is_candidate).tolist()]
        for row, spellings in ((0, list(map(str.lower, texts))), (2, texts)):
            initials = np.array(library.find_lemmas(spellings), "U1")
            columns[row : row + 2, is_candidate] = np.strings.islower(initials), np.strings.isupper(initials)
    return _stack_columns(is_cased & bool(library), *columns)
