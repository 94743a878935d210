"""Pairs of words that may be forms of one lexeme, and the features from which a classifier decides that.

The *stem* of a pair is its longest common substring, and an *alternation* is the two remainders at one edge of it:
`menulis` and `ditulis` have the stem `ulis` and the alternation `men`/`dit`. An alternation is inflectional if it
recurs in pairs that share a translation. Features treat both edges alike, so they suit prefixes as well as suffixes.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.evidence import (
    CONTEXTS_PER_WORD,
    MAX_WORD_LENGTH,
    NOUN_CLASS,
    VERB_CLASS,
    Translations,
    WordEvidence,
)
from lexloom.numeric.grouping import IdArray, Matrix, assign_ids, compute_offsets
from lexloom.numeric.hashing import HASH_SEED, find_slot, update_hash
from lexloom.numeric.kernel import inline_kernel, kernel, lean_kernel

MIN_STEM_LENGTH = 2
_TRANSLATION_WINDOWS = 7, 3
"""How many following words of the same translation each word is paired with, sorted by start and by end."""
_VOCABULARY_WINDOWS = 4, 1
"""The same for the whole vocabulary."""
_LARGE_VOCABULARY_SIZE = 30_000
"""Above this, windows are halved: families are dense enough to be connected by near neighbors."""
_REFERENCE_VOCABULARY_SIZE = 7_500
"""Counts are scaled to the size of the training corpora."""
_TRANSLATION_PREFIX_LENGTH = 4

# The hashed keys of a pair. The major edge is the one with more differing letters.
_KEY_COUNT = 12
_STEM, _MAJOR_SHORT, _MAJOR_LONG, _MINOR_SHORT, _MINOR_LONG = range(5)
"""The stem, and the shorter and the longer affix of each edge."""
_MAJOR, _MINOR, _EDIT = range(5, 8)
"""The alternation of each edge, and of both."""
_OUTER_LETTER, _INNER_LETTER, _INNER_TRIGRAM, _OUTER_BIGRAM = range(8, _KEY_COUNT)
"""Parts of the major affixes, next to the word boundary or to the stem. They recur where whole affixes are rare."""


class _Feature(IntEnum):
    """Columns of the features, in the order of the stored weights."""

    STEM_LENGTH = 0
    STEM_FRACTION = 1
    SHORT_AFFIX_LENGTH = 2
    LONG_AFFIX_LENGTH = 3
    IS_EXTENSION = 4
    HAS_MINOR_EDGE = 5
    MINOR_EDGE_LENGTH = 6
    TRANSLATION_OVERLAP = 7
    SHARES_TRANSLATION = 8
    TRANSLATION_PREFIX_OVERLAP = 9
    MAX_CONTEXT_SUPPORT = 10
    MIN_CONTEXT_SUPPORT = 11
    SHARED_CONTEXT_RARITY = 12
    CLASS_OVERLAP = 13
    MIN_LINK_WEIGHT = 14
    MAX_LINK_WEIGHT = 15
    MIN_FREQUENCY = 16
    IS_NAME_MISMATCH = 17
    VERB_OVERLAP = 18
    NOUN_OVERLAP = 19
    FIRST_RECURRENCE = 20
    """Two columns for each key."""
    MIN_DEGREE = 44
    MAX_DEGREE = 45
    BEST_PAIR_MARGIN = 46
    INITIAL_PROBABILITY = 47


FEATURE_COUNT = max(_Feature) + 1


class WordPairs(NamedTuple):
    first: IdArray
    second: IdArray
    keys: IdArray
    """By pair and key, an index into tables of `key_count` counts. Index 0 is an edge without an alternation."""
    key_count: int
    features: Matrix


class _WordArrays(NamedTuple):
    code_points: NDArray[np.uint32]
    offsets: NDArray[np.int64]
    log_frequencies: NDArray[np.float32]
    class_fractions: NDArray[np.float32]
    is_name: NDArray[np.bool_]
    translation_prefixes: IdArray
    translation_rarities: NDArray[np.float32]


def list_word_pairs(evidence: WordEvidence) -> WordPairs:
    """Return the pairs that share a stem and are near in spelling, overall or among the words of one translation."""
    translations = evidence.translations
    context_counts = np.bincount(translations.context_tokens, minlength=len(evidence.translation_keys))
    words = _WordArrays(
        np.frombuffer(bytearray("".join(evidence.letters), "utf-32-le", "surrogatepass"), np.uint32),
        compute_offsets(evidence.lengths),
        np.log(evidence.frequencies.clip(1, 200), dtype=np.float32),
        evidence.class_fractions,
        evidence.is_name,
        assign_ids([key[:_TRANSLATION_PREFIX_LENGTH] for key in evidence.translation_keys]),
        (np.log(len(translations.context_offsets) / (context_counts + 1)).clip(0, 6) / 6).astype(np.float32),
    )
    first, second = _list_neighbors(evidence)
    stems = np.zeros((len(first), 3), np.int32)
    _find_stems(words, first, second, stems)
    min_lengths = np.minimum(evidence.lengths[first], evidence.lengths[second])
    is_similar = (stems[:, 2] >= np.minimum(min_lengths, MIN_STEM_LENGTH + 1).clip(MIN_STEM_LENGTH)) & (
        5 * stems[:, 2] >= 2 * min_lengths
    )
    first, second, stems = first[is_similar], second[is_similar], stems[is_similar]
    features, keys = np.zeros((len(first), FEATURE_COUNT), np.float32), np.zeros((len(first), _KEY_COUNT), np.int32)
    slots, slot_ids = np.zeros(_KEY_COUNT * len(first) + 1, np.uint64), np.zeros(_KEY_COUNT * len(first) + 1, np.int32)
    key_count = _extract_spelling_features(words, first, second, stems, slots, slot_ids, keys, features)
    _extract_translation_features(
        words, translations, first, second, np.full(len(context_counts), -1, np.int32), features
    )
    pairs = WordPairs(first, second, keys, key_count, features)
    scale = min(1.0, (_REFERENCE_VOCABULARY_SIZE / max(len(evidence), 1)) ** 0.8)
    _accumulate_recurrences(
        pairs, np.minimum(1, 2 * features[:, _Feature.TRANSLATION_OVERLAP]), np.float32(scale), len(evidence)
    )
    return pairs


def _list_neighbors(evidence: WordEvidence) -> tuple[IdArray, IdArray]:
    word_ids = np.flatnonzero(evidence.is_analyzable & ~evidence.is_function_word).tolist()
    divisor = 2 if len(word_ids) > _LARGE_VOCABULARY_SIZE else 1
    packed_pairs = [np.zeros(0, np.int64)]
    for letters, translation_window, vocabulary_window in zip(
        (evidence.letters, [word[::-1] for word in evidence.letters]),
        _TRANSLATION_WINDOWS,
        _VOCABULARY_WINDOWS,
        strict=True,
    ):
        order = np.array(sorted(word_ids, key=letters.__getitem__), np.int64)
        rows, columns = np.nonzero(evidence.translations.ids[order] >= 0)
        translation_ids = evidence.translations.ids[order[rows], columns]
        by_translation = np.argsort(translation_ids, kind="stable")
        for members, groups, window in (
            (order, np.zeros(len(order)), vocabulary_window),
            (order[rows[by_translation]], translation_ids[by_translation], translation_window),
        ):
            for distance in range(1, window // divisor + 1):
                is_same_group = groups[distance:] == groups[:-distance]
                first, second = members[distance:][is_same_group], members[:-distance][is_same_group]
                packed_pairs.append(np.minimum(first, second) << 32 | np.maximum(first, second))
    packed = np.sort(np.concatenate(packed_pairs))
    packed = packed[np.diff(packed, prepend=-1) != 0]
    return (packed >> 32).astype(np.int32), packed.astype(np.int32)


@kernel
def _find_stems(words: _WordArrays, first: IdArray, second: IdArray, stems: IdArray) -> None:
    """Store each pair's longest common substring as its start in both words and its length."""
    code_points, offsets = words.code_points, words.offsets
    run_lengths = np.zeros(MAX_WORD_LENGTH + 1, np.int32)
    for pair in range(len(first)):
        first_start, second_start = offsets[first[pair]], offsets[second[pair]]
        first_length, second_length = offsets[first[pair] + 1] - first_start, offsets[second[pair] + 1] - second_start
        min_length, length = min(first_length, second_length), 0
        while length < min_length and code_points[first_start + length] == code_points[second_start + length]:
            length += 1
        stems[pair, 2] = length
        if 2 * length >= min_length:
            continue
        run_lengths[: second_length + 1] = 0
        for i in range(first_length):
            for j in range(second_length, 0, -1):
                is_equal = code_points[first_start + i] == code_points[second_start + j - 1]
                run_lengths[j] = run_lengths[j - 1] + 1 if is_equal else 0
                if run_lengths[j] > length:
                    length = run_lengths[j]
                    stems[pair, 0], stems[pair, 1], stems[pair, 2] = i + 1 - length, j - length, length


@inline_kernel
def _hash_span(code_points: NDArray[np.uint32], start: int, end: int, salt: int) -> np.uint64:
    digest = update_hash(HASH_SEED, salt)
    for offset in range(start, end):
        digest = update_hash(digest, code_points[offset])
    return digest


@kernel
def _extract_spelling_features(
    words: _WordArrays,
    first: IdArray,
    second: IdArray,
    stems: IdArray,
    slots: NDArray[np.uint64],
    slot_ids: IdArray,
    keys: IdArray,
    features: Matrix,
) -> int:
    """Set the features of spelling and `keys`; return the number of distinct keys."""
    code_points, offsets, key_count = words.code_points, words.offsets, 1
    hashes, lengths = np.zeros(_KEY_COUNT, np.uint64), np.zeros((2, 2), np.int64)
    affix_hashes = np.zeros((2, 2), np.uint64)
    for pair in range(len(first)):
        stem_length, stem_start = stems[pair, 2], 0
        for member in range(2):
            word = second[pair] if member else first[pair]
            stem_start = offsets[word] + stems[pair, member]
            lengths[0, member], lengths[1, member] = stems[pair, member], offsets[word + 1] - stem_start - stem_length
            affix_hashes[0, member] = _hash_span(code_points, offsets[word], stem_start, 0)
            affix_hashes[1, member] = _hash_span(code_points, stem_start + stem_length, offsets[word + 1], 1)
        major = int(lengths[1, 0] + lengths[1, 1] >= lengths[0, 0] + lengths[0, 1])
        minor, short = 1 - major, int(lengths[major, 1] < lengths[major, 0])
        hashes[_STEM] = _hash_span(code_points, stem_start, stem_start + stem_length, 2)
        hashes[_MAJOR_SHORT], hashes[_MAJOR_LONG] = affix_hashes[major, short], affix_hashes[major, 1 - short]
        minor_short = int(lengths[minor, 1] < lengths[minor, 0])
        hashes[_MINOR_SHORT] = affix_hashes[minor, minor_short]
        hashes[_MINOR_LONG] = affix_hashes[minor, 1 - minor_short]
        hashes[_MAJOR] = hashes[_MAJOR_SHORT] + hashes[_MAJOR_LONG]
        hashes[_MINOR] = hashes[_MINOR_SHORT] + hashes[_MINOR_LONG]
        hashes[_EDIT] = hashes[_MAJOR] + hashes[_MINOR]
        for column in (_OUTER_LETTER, _INNER_LETTER, _OUTER_BIGRAM):
            hashes[column] = 0
        for member in range(2):
            word = second[pair] if member else first[pair]
            start, end, length = offsets[word], offsets[word + 1], lengths[major, member]
            for column, size in ((_OUTER_LETTER, 1), (_OUTER_BIGRAM, 2)):
                outer = end - size if major else start
                hashes[column] += _hash_span(code_points, outer, outer + size, 2 * column + major)
            inner = end - length if major else start + length - min(length, 1)
            hashes[_INNER_LETTER] += _hash_span(code_points, inner, inner + min(length, 1), 2 * _INNER_LETTER + major)
            if member != short:
                inner = end - length if major else start + length - min(length, 3)
                hashes[_INNER_TRIGRAM] = _hash_span(
                    code_points, inner, inner + min(length, 3), 2 * _INNER_TRIGRAM + major
                )
        minor_length = lengths[minor, 0] + lengths[minor, 1]
        for column in range(_KEY_COUNT):
            if minor_length or column not in (_MINOR_SHORT, _MINOR_LONG, _MINOR, _EDIT):
                slot = find_slot(slots, hashes[column])
                if not slots[slot]:
                    slots[slot], slot_ids[slot] = hashes[column], key_count
                    key_count += 1
                keys[pair, column] = slot_ids[slot]
        first_remainder, second_remainder = lengths[0, 0] + lengths[1, 0], lengths[0, 1] + lengths[1, 1]
        features[pair, _Feature.STEM_LENGTH.value] = min(stem_length, 10) / 5
        features[pair, _Feature.STEM_FRACTION.value] = stem_length / (
            stem_length + min(first_remainder, second_remainder)
        )
        features[pair, _Feature.SHORT_AFFIX_LENGTH.value] = min(lengths[major, short], 6) / 3
        features[pair, _Feature.LONG_AFFIX_LENGTH.value] = min(lengths[major, 1 - short], 10) / 4
        features[pair, _Feature.IS_EXTENSION.value] = lengths[major, short] == 0
        features[pair, _Feature.HAS_MINOR_EDGE.value] = minor_length > 0
        features[pair, _Feature.MINOR_EDGE_LENGTH.value] = min(minor_length, 8) / 4
    return key_count


@lean_kernel
def _extract_translation_features(
    words: _WordArrays,
    translations: Translations,
    first: IdArray,
    second: IdArray,
    last_context_word: IdArray,
    features: Matrix,
) -> None:
    """Set the features of translations and frequencies. `first` is sorted, so its contexts are marked once per word."""
    ids, fractions, link_weights = translations.ids, translations.fractions, translations.link_weights
    context_offsets, context_tokens = translations.context_offsets, translations.context_tokens
    for pair in range(len(first)):
        word, other = first[pair], second[pair]
        if not pair or word != first[pair - 1]:
            for slot in range(CONTEXTS_PER_WORD):
                context = translations.context_ids[word, slot]
                if context >= 0:
                    for offset in range(context_offsets[context], context_offsets[context + 1]):
                        last_context_word[context_tokens[offset]] = word
        overlap = prefix_overlap = forward_support = backward_support = shared_rarity = class_overlap = np.float32(0)
        for slot in range(CONTEXTS_PER_WORD):
            context = translations.context_ids[other, slot]
            if context >= 0:
                for offset in range(context_offsets[context], context_offsets[context + 1]):
                    token = context_tokens[offset]
                    if last_context_word[token] == word:
                        shared_rarity = max(shared_rarity, words.translation_rarities[token])
                    if token == ids[word, 0]:
                        forward_support = words.translation_rarities[token]
        if ids[other, 0] >= 0 and last_context_word[ids[other, 0]] == word:
            backward_support = words.translation_rarities[ids[other, 0]]
        for i in range(ids.shape[1]):
            for j in range(ids.shape[1]):
                if ids[word, i] >= 0 and ids[other, j] >= 0:
                    fraction = min(fractions[word, i], fractions[other, j])
                    if ids[word, i] == ids[other, j]:
                        overlap += fraction
                    elif words.translation_prefixes[ids[word, i]] == words.translation_prefixes[ids[other, j]]:
                        prefix_overlap = max(prefix_overlap, fraction)
        for word_class in range(1, words.class_fractions.shape[1]):
            class_overlap += min(words.class_fractions[word, word_class], words.class_fractions[other, word_class])
        (
            features[pair, _Feature.TRANSLATION_OVERLAP.value],
            features[pair, _Feature.SHARES_TRANSLATION.value],
            features[pair, _Feature.TRANSLATION_PREFIX_OVERLAP.value],
        ) = overlap, overlap > 0, prefix_overlap
        features[pair, _Feature.MAX_CONTEXT_SUPPORT.value] = max(forward_support, backward_support)
        features[pair, _Feature.MIN_CONTEXT_SUPPORT.value] = min(forward_support, backward_support)
        features[pair, _Feature.SHARED_CONTEXT_RARITY.value], features[pair, _Feature.CLASS_OVERLAP.value] = (
            shared_rarity,
            class_overlap,
        )
        features[pair, _Feature.MIN_LINK_WEIGHT.value] = np.log1p(min(link_weights[word], link_weights[other], 10))
        features[pair, _Feature.MAX_LINK_WEIGHT.value] = (
            np.log1p(min(max(link_weights[word], link_weights[other]), 30)) / 2
        )
        features[pair, _Feature.MIN_FREQUENCY.value] = (
            min(words.log_frequencies[word], words.log_frequencies[other]) / 3
        )
        features[pair, _Feature.IS_NAME_MISMATCH.value] = words.is_name[word] != words.is_name[other]
        features[pair, _Feature.VERB_OVERLAP.value] = min(
            words.class_fractions[word, VERB_CLASS], words.class_fractions[other, VERB_CLASS]
        )
        features[pair, _Feature.NOUN_OVERLAP.value] = min(
            words.class_fractions[word, NOUN_CLASS], words.class_fractions[other, NOUN_CLASS]
        )


@kernel
def _accumulate_recurrences(
    pairs: WordPairs, probabilities: NDArray[np.float32], scale: np.float32, word_count: int
) -> None:
    """Per key, excluding the pair itself: the log of the related pairs, and their fraction of all pairs."""
    counts = np.zeros((pairs.key_count, 2), np.float32)
    degrees, maxima = np.zeros(word_count, np.float32), np.zeros(word_count, np.float32)
    for pair in range(len(probabilities)):
        for word in (pairs.first[pair], pairs.second[pair]):
            degrees[word] += probabilities[pair]
            maxima[word] = max(maxima[word], probabilities[pair])
        for column in range(_KEY_COUNT):
            counts[pairs.keys[pair, column], 0] += probabilities[pair]
            counts[pairs.keys[pair, column], 1] += 1
    for pair in range(len(probabilities)):
        for column in range(_KEY_COUNT):
            key = pairs.keys[pair, column]
            if key:
                related_count = max(counts[key, 0] - probabilities[pair], np.float32(0))
                scaled_count = min(related_count, 10) if column == _STEM else scale * related_count
                pairs.features[pair, _Feature.FIRST_RECURRENCE.value + 2 * column] = np.log1p(scaled_count) / 3
                pairs.features[pair, _Feature.FIRST_RECURRENCE.value + 2 * column + 1] = (
                    2 * related_count / (counts[key, 1] + 1)
                )
        word, other = pairs.first[pair], pairs.second[pair]
        pairs.features[pair, _Feature.MIN_DEGREE.value] = (
            min(min(degrees[word], degrees[other]) - probabilities[pair], 4) / 2
        )
        pairs.features[pair, _Feature.MAX_DEGREE.value] = (
            min(max(degrees[word], degrees[other]) - probabilities[pair], 4) / 2
        )
        pairs.features[pair, _Feature.BEST_PAIR_MARGIN.value] = min(maxima[word], maxima[other]) - probabilities[pair]
        pairs.features[pair, _Feature.INITIAL_PROBABILITY.value] = probabilities[pair]
