"""Orthographic similarity after transliteration to Latin letters, for names, numbers, loanwords and cognates.

Words are compared by longest common subsequence (LCS; bit-parallel, Hyyrö 2004) twice: on a phonetic key, and on its
consonants only, because vowels change most in loanwords and Indic scripts have an unwritten inherent vowel.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from lexloom.alignment.cell_index import WordPairs
from lexloom.numeric.grouping import partition_by_size
from lexloom.numeric.kernel import get_default_thread_count, inline_kernel, lean_kernel, map_parallel

MAX_LETTERS, MAX_CONSONANTS = 12, 8
"""Keys are truncated to these lengths."""
MAX_SIMILARITY = 255
"""The similarity of identical words."""

_DIGRAPHS = (("ph", "f"), ("wh", "f"), ("x", "ks"), ("ce", "se"), ("ci", "si"), ("cy", "si"), ("tion", "sion"))
_ASPIRATION = re.compile(r"(?<=[bcdgjkstz])h")
_DOUBLED_LETTER = re.compile(r"([a-z])(?=\1)")
_PHONETIC_TABLE = str.maketrans("cqwyjz", "kkviis", "'`")
_CONSONANT_TABLE = str.maketrans("bdgf", "ptkp", "aeiouh")
_POPCOUNT = np.array([byte.bit_count() for byte in range(256)], np.uint8)


class PhoneticKeys(NamedTuple):
    """Per word, its phonetic key (form 0) and its consonant key (form 1)."""

    letters: NDArray[np.uint8]
    """By word, form and position."""
    lengths: NDArray[np.uint8]


def build_phonetic_keys(words: Sequence[str]) -> PhoneticKeys:
    # Transforming one joined string is much faster than transforming each word.
    text = "\n".join(word[: MAX_LETTERS + 4].replace("\n", " ") for word in words)
    text = text.translate({ord(letter): anyascii(letter).lower().replace("\n", "") for letter in set(text) - {"\n"}})
    for digraph, replacement in _DIGRAPHS:
        text = text.replace(digraph, replacement)
    phonetic_text = _DOUBLED_LETTER.sub("", _ASPIRATION.sub("", text).translate(_PHONETIC_TABLE))
    forms = np.array(
        [phonetic_text.split("\n"), phonetic_text.translate(_CONSONANT_TABLE).split("\n")], f"S{MAX_LETTERS}"
    ).T.copy()
    letters = forms.view(np.uint8).reshape(-1, 2, MAX_LETTERS)
    letters[:, 1, MAX_CONSONANTS:] = 0
    return PhoneticKeys(letters, np.count_nonzero(letters, axis=2).astype(np.uint8))


def compute_orthographic_similarity(
    word_pairs: WordPairs, source_words: Sequence[str], target_words: Sequence[str], threads: int | None
) -> NDArray[np.uint8]:
    """Return the phonetic and consonant similarity of every word pair, from 0 to MAX_SIMILARITY."""
    source, target = build_phonetic_keys(source_words), build_phonetic_keys(target_words)
    target_ids = {word: word_id for word_id, word in enumerate(target_words)}
    identical_ids = np.array([target_ids.get(word, -1) for word in source_words], np.int64)
    similarities = np.empty((len(word_pairs.target_ids), 2), np.uint8)

    def compare_range(word_range: tuple[int, int]) -> None:
        _compare_word_pairs(
            word_pairs, word_range, source, target, identical_ids, np.zeros((2, 256), np.uint32), similarities
        )

    map_parallel(compare_range, partition_by_size(word_pairs.offsets, threads or get_default_thread_count()), threads)
    return similarities


@lean_kernel
def _compare_word_pairs(
    word_pairs: WordPairs,
    word_range: tuple[int, int],
    source: PhoneticKeys,
    target: PhoneticKeys,
    identical_ids: NDArray[np.int64],
    position_masks: NDArray[np.uint32],
    similarities: NDArray[np.uint8],
) -> None:
    """`position_masks` holds, per letter, a bit mask of its positions in the source word."""
    for word_id in range(*word_range):
        for form in range(2):
            for position in range(source.lengths[word_id, form]):
                position_masks[form, source.letters[word_id, form, position]] |= 1 << position
        for pair_id in range(np.uint64(word_pairs.offsets[word_id]), np.uint64(word_pairs.offsets[word_id + 1])):
            target_id = word_pairs.target_ids[pair_id]
            phonetic_state = consonant_state = 0xFFFF
            for position in range(MAX_LETTERS):
                phonetic_state = _advance_lcs(phonetic_state, position_masks[0, target.letters[target_id, 0, position]])
            for position in range(MAX_CONSONANTS):
                consonant_state = _advance_lcs(
                    consonant_state, position_masks[1, target.letters[target_id, 1, position]]
                )
            similarities[pair_id, 0] = _compute_lcs_ratio(
                phonetic_state, source.lengths[word_id, 0] + target.lengths[target_id, 0], 1.0
            )
            similarities[pair_id, 1] = _compute_lcs_ratio(
                consonant_state, source.lengths[word_id, 1] + target.lengths[target_id, 1], 1.5
            )
            if target_id == identical_ids[word_id]:
                similarities[pair_id, 0] = similarities[pair_id, 1] = MAX_SIMILARITY
        for form in range(2):
            for position in range(source.lengths[word_id, form]):
                position_masks[form, source.letters[word_id, form, position]] = 0


@inline_kernel
def _advance_lcs(state: int, position_mask: int) -> int:
    """Consume one letter of the target word. The number of 0 bits in the state is the LCS length."""
    matches = state & position_mask
    return (state + matches) | (state - matches)


@inline_kernel
def _compute_lcs_ratio(state: int, total_length: int, smoothing: float) -> int:
    """Return 2 * LCS length / `total_length`, scaled. `smoothing` penalizes short words, which match by chance."""
    lcs_length = 16 - _POPCOUNT[state & 255] - _POPCOUNT[(state >> 8) & 255]
    return int(np.float32(2 * MAX_SIMILARITY * lcs_length) / np.float32(total_length + smoothing))
