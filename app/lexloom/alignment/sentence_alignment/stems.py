"""Prefix stemming of a document, and seed translation pairs between the stems of two documents."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import CorpusSide
from lexloom.alignment.joint.cognates import build_phonetic_keys
from lexloom.formats.records import DictionaryRow
from lexloom.morphology.prefixes import truncate_words
from lexloom.text.keys import compute_search_key, list_search_keys

STEM_LENGTH = 4
_MAX_COGNATE_GROUP_SIZE = 6

IntArray = NDArray[np.int64]


class StemmedSide(NamedTuple):
    side: CorpusSide
    tokens: IntArray
    stem_by_word: IntArray
    stem_ids: dict[str, int]


def stem_side(side: CorpusSide) -> StemmedSide:
    stem_ids: dict[str, int] = {}
    stem_by_word = np.array([stem_ids.setdefault(stem, len(stem_ids)) for stem in _stem_words(side.words)], np.int64)
    return StemmedSide(side, stem_by_word[side.tokens], stem_by_word, stem_ids)


def find_seed_pairs(source: StemmedSide, target: StemmedSide, dictionary: Sequence[DictionaryRow]) -> IntArray:
    """Return (source stem, target stem) rows for dictionary translations and cognates."""
    return np.array(
        sorted(_find_dictionary_pairs(source, target, dictionary) | _find_cognate_pairs(source, target)), np.int64
    ).reshape(-1, 2)


def _stem_words(words: Sequence[str]) -> list[str]:
    prefixes = truncate_words(map(compute_search_key, words), STEM_LENGTH)
    return [word if word.isdecimal() else prefix for word, prefix in zip(words, prefixes, strict=True)]


def _find_dictionary_pairs(
    source: StemmedSide, target: StemmedSide, dictionary: Sequence[DictionaryRow]
) -> set[tuple[int, int]]:
    """A phrase is represented by its longest word."""

    def find_stem_id(text: str, stems: StemmedSide) -> int | None:
        return stems.stem_ids.get(_stem_words([max(list_search_keys(text), key=len, default="")])[0])

    source_matches = (
        (source_stem, row) for row in dictionary if (source_stem := find_stem_id(row.source, source)) is not None
    )
    return {
        (source_stem, target_stem)
        for source_stem, row in source_matches
        if (target_stem := find_stem_id(row.target, target)) is not None
    }


def _find_cognate_pairs(source: StemmedSide, target: StemmedSide) -> set[tuple[int, int]]:
    """Match identical numbers, symbols and words, and words with the same initial consonants in any script."""
    groups: dict[object, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for side, stems in enumerate((source, target)):
        consonants = build_phonetic_keys(stems.side.words).letters[:, 1, :4]
        for word, stem, consonant_prefix in zip(
            stems.side.words, stems.stem_by_word.tolist(), map(bytes, consonants), strict=True
        ):
            if len(word) > 3 or not word.isalpha():
                groups[word][side].add(stem)
            if consonant_prefix[2] and not word.isdecimal():
                groups[consonant_prefix][side].add(stem)
    small_groups = (group for group in groups.values() if max(map(len, group)) <= _MAX_COGNATE_GROUP_SIZE)
    return {
        (source_stem, target_stem)
        for source_stems, target_stems in small_groups
        for source_stem in source_stems
        for target_stem in target_stems
    }
